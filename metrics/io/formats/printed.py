"""What Python, NumPy and PyTorch print. It is parsed as literals, and never run."""

import ast
import json
import math
import re
from contextlib import suppress
from typing import Any

from ...errors import InputError
from ...formatting import quoted
from ..files import File
from .base import Format, Parsed, Unordered

PRINTED_FORM = "printed by Python"
_LONGEST = 1 << 20  # bytes
_WRAPPERS = re.compile(r"tensor|(as)?array|matrix|(u?int|float|bfloat)\d+|str_|bool_?", re.I)
_OPENING = re.compile(rb"\s*(\w+\s*=\s*)?([\w.]+\()*[\[{(]")
_CUT_FRAME = re.compile(rb"\s\.\.\.?\s.*\n\[\d+ rows x \d+ columns\]\s*$", re.S)
_GRADIENT = re.compile(r",\s*grad_fn=<\w+>")
# NumPy's print has spaces where Python has commas.
_TEXT_OR_GAP = re.compile(r"""('[^']*'|"[^"]*")|(?<=[\w.\]'])(\s+)(?=[-\w.\['])""")
_NAMES = {"nan": math.nan, "inf": math.inf}


def _value(name: str, node: ast.AST) -> Any:
    """Raise a ValueError for whatever is no literal."""
    match node:
        case ast.Constant(value) if value is Ellipsis:
            raise _cut_short(name)
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.Name(word) if word in _NAMES:
            return _NAMES[word]
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(name, operand)
        case ast.Set(items):
            return Unordered(_value(name, item) for item in items)
        case ast.List(items) | ast.Tuple(items):
            return [_value(name, item) for item in items]
        case ast.Dict(keys, values):
            names = [str(_value(name, key or ast.Pass())) for key in keys]
            if len(set(names)) < len(names):
                twice = next(key for key in names if names.count(key) > 1)
                raise InputError(f"{name} gives the key {quoted(twice)} twice.")
            return {key: _value(name, value) for key, value in zip(names, values, strict=True)}
        case ast.Call(ast.Name(word) | ast.Attribute(_, word), [inner]) if _WRAPPERS.fullmatch(
            word
        ):
            return _value(name, inner)
        case ast.Module([ast.Expr(inner) | ast.Assign(_, inner)]):
            return _value(name, inner)
        case ast.Module(lines) if all(isinstance(line, ast.Expr) for line in lines):
            return [_value(name, ast.Module([line], [])) for line in lines]
        case ast.Module(lines):
            return dict(_assignment(name, line) for line in lines)
    raise ValueError


def _assignment(name: str, line: ast.AST) -> tuple[str, Any]:
    match line:
        case ast.Assign([ast.Name(variable)], value):
            return variable, _value(name, value)
    raise ValueError


def _cut_short(name: str) -> InputError:
    return InputError(
        f'{name} is a print that was cut short: "..." stands for values that are left out. Paste '
        "what x.tolist() prints, or save it with numpy.save and drop the file."
    )


def _printed(file: File) -> Any:
    """Return the value, or several as a list or by their names; or None if it is no such print."""
    text = _GRADIENT.sub("", str(file.data, "utf-8")).strip()
    if "," not in text:
        text = _TEXT_OR_GAP.sub(lambda match: match[1] or f",{match[2]}", text)
    try:
        return _value(file.name, ast.parse(text))
    except InputError:
        raise
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None


def _begins_as_json(file: File) -> bool:
    with suppress(ValueError, RecursionError):
        return bool(json.JSONDecoder().raw_decode(str(file.data, "utf-8").lstrip()))
    return False


def _recognises(file: File) -> bool:
    if len(file.data) > _LONGEST:
        return False
    if file.data[-20:].rstrip().endswith(b"columns]") and _CUT_FRAME.search(file.data[-4096:]):
        raise _cut_short(file.name)
    return bool(_OPENING.match(file.data)) and not _begins_as_json(file) and bool(_printed(file))


PRINTED = Format(_recognises, lambda file: Parsed(PRINTED_FORM, _printed(file)))
