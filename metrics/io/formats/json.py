"""JSON and JSON Lines: parse them, and find the values inside any wrapping."""

import json
import re
from collections import Counter
from typing import Any

from ...errors import InputError
from ...formatting import quoted
from .. import limits, records
from ..files import Bytes, File
from ..parts import Part
from ..table import key_of
from .base import Format, split_into_parts
from .delimited import check_line_length

_OPENING = re.compile(
    rb'(?:\s*(?:#|//)[^\n]*\n)*\s*(?:\{\s*(?:["\'}]|$)|\[\s*(?:[\[\]{"\'\d-]|NaN|$))'
)
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//).*$", re.M)
_LONE_SURROGATE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.I)
_NEXT_VALUE = re.compile(r"\S")
_METADATA = {"mtebmodelmeta", "meta", "metadata", "info", "config"}


def _read(file: File) -> list[Part]:
    contents: dict[str, Any] = {}
    for member, value in _values(file.name, file.data).items():
        rows = [value] if records.is_one_record(value) else value
        inner = records.from_records(file.name, rows) if records.is_records(rows) else {"": value}
        contents |= {":".join(filter(None, [member, key])): v for key, v in inner.items()}
    return split_into_parts(file.name, "JSON", contents)


def _values(name: str, data: Bytes) -> dict[str, Any]:
    """The file's values by member name: one, or several where it bundles them."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs) and any(mapping[key] != value for key, value in pairs):
            key = Counter(key for key, value in pairs if mapping[key] != value).most_common(1)[0][0]
            raise InputError(f"{name} gives the key {quoted(key)} twice, with different values.")
        return mapping

    text = str(data, "utf-8")
    if "#" in text or "//" in text:
        text = _COMMENT_LINE.sub("", text)
    if "\\ud" in text or "\\uD" in text:  # half a character cannot be shown, so keep its escape
        text = _LONE_SURROGATE.sub(lambda match: f"\\{match[1]}" if match[1] else match[0], text)
    limits.check_items(name, text.count("[") + text.count("{"))
    decoder = json.JSONDecoder(object_pairs_hook=without_repeats)
    values: list[Any] = []
    at = 0
    try:
        while start := _NEXT_VALUE.search(text, at):
            if len(values) == 1:
                check_line_length(name, data)
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except RecursionError:
        limits.NESTING.check(float("inf"), f"{name} is nested too deeply")
    except json.JSONDecodeError as error:
        hint = "" if text[error.pos :].strip() else " Is it cut short?"
        raise InputError(
            f"{name}, line {error.lineno:,}, column {error.colno:,} is not valid JSON: "
            f"{error.msg}.{hint}"
        ) from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{name} holds a number with too many digits.") from error

    value = values[0] if len(values) == 1 else values
    limits.NESTING.check(_depth(value), f"{name} is nested too deeply")
    if not value:
        raise InputError(f"{name} is empty: it holds no values.")
    members = _members(value, ())
    limits.check_members(name, len(members))
    return members if len(members) > 1 else {"": next(iter(members.values()))}


def _first(value: Any) -> Any:
    """The first entry that holds something, which stands for the rest."""
    entries = value.values() if isinstance(value, dict) else value
    return next((entry for entry in entries if entry not in ([], {}, None)), None)


def _depth(value: Any) -> int:
    depth = 0
    while isinstance(value, dict | list):
        depth, value = depth + 1, _first(value)
    return depth


def _is_wrapper(value: Any) -> bool:
    """True for a dict of whole data sets; false for one whose keys are queries."""
    if not isinstance(value, dict):
        return False
    for entry in list(value.values())[:16]:
        inner = _first(entry) if isinstance(entry, dict | list) else None
        if isinstance(entry, dict) and isinstance(inner, dict | list):
            return True
        if isinstance(entry, list) and isinstance(inner, list):
            return not any(isinstance(cell, str) for cell in inner[:1])  # [id, score] pairs
        if isinstance(entry, list) and isinstance(inner, dict):
            return any(re.match("q(uery|id|uestion)", key_of(key)) for key in inner)
    return False


def _members(value: Any, path: tuple[str, ...]) -> dict[str, Any]:
    if not _is_wrapper(value) or len(path) > limits.NESTING.value:
        return {"/".join(path): value}
    members: dict[str, Any] = {}
    for key, entry in value.items():
        if isinstance(entry, dict | list) and entry and key_of(key) not in _METADATA:
            members |= _members(entry, (*path, key))
    return members or {"/".join(path): value}


FORMAT = Format(lambda file: bool(_OPENING.match(file.data)), _read, is_text=True, copies=12)
