"""What a cell's text may be: a sentence, a formula, or a list such as ``['a', 'b']`` or ``a|b``."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import quoted

SEPARATORS = "|;\n,"  # in order of preference: a comma may well be inside an id

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_NUMPY_TEXTS = re.compile(rf"\[\s*{_QUOTED}(?:\s+{_QUOTED})+\s*\]")
_NUMPY_SCALAR = re.compile(rf"({_QUOTED})|np\.\w+\(({_QUOTED}|[^()]*)\)")
_SPACED_IDS = re.compile(r"[^\s|;,]+(?:(?: ?[|;\n]|, )\s*[^\s|;,]+)+")
_FEWEST_WORDS = 3
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|(?<!\S)\W*[^\W\d_]+(?:['’-]\w+)*\W*(?!\S)")
_BRACKETS = ("[]", "{}", "()")
_SAMPLE = 200
# Text that already has such apostrophes gets one more, so that removing one is always right.
_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"
NEEDS_ESCAPE = re.compile(rf"^(?![+-]?\d+\.?\d*$)(?={_FORMULA})")


def is_prose(texts: Sequence[str]) -> bool:
    """True for sentences, as against ids, class names and rows of numbers."""
    words = sum(len(_WORD.findall(text)) for text in texts)
    wordy = len(texts) > 0 and words >= _FEWEST_WORDS * len(texts)
    return wordy and words > 0.6 * sum(len(text.split()) for text in texts)


def unquoted(cells: pa.Array) -> pa.Array:
    """Take off the quotation marks that a CSV writer puts around a text that holds some."""
    cells = pc.utf8_trim_whitespace(cells)
    wrapped = pc.match_substring_regex(cells, r'^"([^"]|"")*"$')
    if not pc.any(wrapped).as_py():
        return cells
    inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(wrapped, inner, cells)


def unescaped(cells: pa.Array) -> pa.Array:
    """Take off the apostrophe that keeps a spreadsheet from running an exported text."""
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")


def is_bracketed(cells: Sequence[str]) -> bool:
    """True if all that are filled begin and end as a list or a record does."""
    return any(cells) and all(cell[0] + cell[-1] in _BRACKETS for cell in cells if cell)


def separator_of(cells: Sequence[str]) -> str | None:
    return next((mark for mark in SEPARATORS if any(mark in cell for cell in cells)), None)


def list_separator(cells: Sequence[str]) -> str | None:
    """Return the mark between the ids of each cell. The commas of a sentence are no such mark."""
    sample = cells[:_SAMPLE]
    if (mark := separator_of(cells)) is None:
        words = [word for cell in sample for word in cell.split()]
        are_spaced_ids = len(words) > len(sample) and all(re.search(r"\d", word) for word in words)
        return " " if are_spaced_ids else None
    has_spaces = any(" " in piece for pieces in divided(sample, mark) for piece in pieces)
    return None if mark != "|" and has_spaces and is_prose(sample) else mark


def hold_lists(cells: Sequence[str]) -> bool:
    return is_bracketed(cells) or list_separator(cells) is not None


def divided(cells: Sequence[str], separator: str | None) -> list[list[str]]:
    """Without a separator, each cell is a list of one."""

    def split(cell: str) -> list[str]:
        if separator and _SPACED_IDS.fullmatch(cell):  # people mix their separators
            return re.split(r"[|;\n]|, ", cell)
        return cell.split(separator) if separator else [cell]

    return [[piece.strip() for piece in split(cell) if piece.strip()] for cell in cells]


def unbracketed(place: str, cell: str) -> Any:
    """Return the list in a cell, as JSON, Python or NumPy prints it.

    Only plain values are built, and nothing is run.
    """
    if not cell:
        return None
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    text = _NUMPY_SCALAR.sub(lambda match: match[1] or match[2], cell)
    if _NUMPY_TEXTS.fullmatch(text):  # with no commas, Python would join them into one text
        text = f"[{', '.join(re.findall(_QUOTED, text))}]"
    if not re.search(r"""['"\[{(]""", text[1:-1]) and ":" not in text:
        values = re.split(r"\s*,\s*" if "," in text else r"\s+", text[1:-1].strip())
        if "..." not in values:
            return [value for value in values if value]
    unreadable = suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError)
    with unreadable, warnings.catch_warnings(action="ignore"):
        value = ast.literal_eval(text)
        if isinstance(value, list | tuple | dict) and ... not in value:
            return list(value) if isinstance(value, tuple) else value
    raise InputError(
        f"{place} holds {quoted(cell)}, which is not a whole list of plain values. Write each "
        "cell with json.dumps."
    )
