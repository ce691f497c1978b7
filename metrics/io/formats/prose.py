"""Text files whose lines are sentences, in which commas and quotation marks are only themselves."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ..files import Bytes, File
from ..parts import Part
from ..table import Table
from .base import Format, split_into_parts
from .delimited import check_line_length, csv

_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 18, 60
_FEWEST_WORDS = 3
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|(?<!\S)\W*[^\W\d_]+(?:['’-]\w+)*\W*(?!\S)")
_NUMBERED = r"^\d+[: ]"


def is_prose(texts: Sequence[str]) -> bool:
    """True for sentences, as against ids, class names and rows of numbers."""
    words = sum(len(_WORD.findall(text)) for text in texts)
    wordy = words >= _FEWEST_WORDS * len(texts) > 0
    return wordy and words > 0.6 * sum(len(text.split()) for text in texts)


def _first_lines(data: Bytes) -> list[str]:
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    return [line for line in sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]


def _recognises(file: File) -> bool:
    lines = _first_lines(file.data)
    tabs = {line.count("\t") for line in lines}
    if tabs not in ({0}, {1}) or not is_prose([line.split("\t")[-1] for line in lines]):
        return False
    if tabs == {0} and _is_table(lines):
        return False
    # A quoted value may run over a line end.
    return not any(re.search(r'(^|\t)"[^"]*$', line) for line in lines)


def _read(file: File) -> list[Part]:
    check_line_length(file.name, file.data)
    return split_into_parts(file.name, "text", {"": _table(file.data)})


def _table(data: Bytes) -> Table:
    """Of an id and a text on each line, or of a text alone."""
    lines = _first_lines(data)
    cells = pc.split_pattern(pa.array([data[:].rstrip()], pa.large_string()), "\n").flatten()
    pattern = None
    if "\t" in lines[0]:
        pattern = r"^(?P<id>[^\t]*)\t?(?P<text>.*)$"
    elif len({n[0] for line in lines if (n := re.match(_NUMBERED, line))}) == len(lines) > 2:
        pattern = r"^(?P<id>\d*)[: ]?(?P<text>.*)$"
    if pattern is None:
        return Table([_unquoted(cells)], unit="line")
    table = Table([*map(_unquoted, pc.extract_regex(cells, pattern).flatten())], unit="line")
    return table.rows(pc.not_equal(pc.utf8_trim_whitespace(cells), "").to_numpy(False))


def _is_table(lines: list[str]) -> bool:
    """True if a separator divides nearly every line alike, and not as a sentence's commas do."""
    for delimiter in ",;|":
        rows = list(csv.reader(lines[len(lines) > 2 :], delimiter=delimiter))
        divided = [len(row) > 1 and " " not in row[0].strip() for row in rows]
        named = sum(len(row) > 1 and not row[1].startswith(" ") for row in rows)
        if max(sum(divided), named) > 0.7 * len(rows):
            return True
    return False


def _unquoted(cells: pa.Array) -> pa.Array:
    """Without the quotation marks that a CSV writer puts around a text that holds some."""
    cells = pc.utf8_trim_whitespace(cells)
    wrapped = pc.match_substring_regex(cells, r'^"([^"]|"")*"$')
    if not pc.any(wrapped).as_py():
        return cells
    inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(wrapped, inner, cells)


FORMAT = Format(_recognises, _read, is_text=True)
