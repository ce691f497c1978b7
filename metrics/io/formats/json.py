"""JSON and JSON Lines: parse them, and find the values inside any wrapping."""

import json
import re
from collections import Counter
from functools import partial
from typing import Any

from ... import memory
from ...errors import InputError
from ...formatting import quoted
from .. import limits, records
from ..files import Bytes, File
from ..headers import field_for, id_field
from ..parts import Part
from ..table import key_of
from .base import Format, split_into_parts
from .delimited import check_line_length
from .json_corpus import corpus_in

_OPENING = re.compile(
    rb'(?:\s*(?:#|//)[^\n]*\n)*\s*(?:\{\s*(?:["\'}]|$)|\[\s*(?:[\[\]{"\'\d-]|NaN|$))'
)
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//).*$", re.M)
_LONE_SURROGATE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.I)
_NEXT_VALUE = re.compile(r"\S")
_METADATA = {"mtebmodelmeta", "meta", "metadata", "info", "config", "summary", "settings", "metric"}
_CONTAINERS = {"data", "rows", "records", "items", "results", "examples", "samples", "cases"}
_KEY = "query_id"  # the field that the keys of a mapping become
_LARGE = 1 << 20  # bytes, from which a run or a corpus is read a piece at a time
_COPIES_AS_OBJECTS = 8  # the memory that Python's values take on top, in sizes of the file


def _read(file: File) -> list[Part]:
    name, data = file.name, file.data
    if len(data) >= _LARGE and (contents := _large_contents(name, data)):
        return split_into_parts(name, "JSON", contents)
    with memory.reserved(f"Reading {name}", _COPIES_AS_OBJECTS * len(data)):
        return split_into_parts(name, "JSON", contents_of(name, _parsed(name, data)))


def _large_contents(name: str, data: Bytes) -> dict[str, Any] | None:
    """The common large files, without a Python object for each of their values."""
    from .json_scores import contents_with_scores  # late, for its library

    if corpus := corpus_in(name, data, partial(_values, name)):
        return {"": corpus}
    return contents_with_scores(data, _LARGE, partial(_parsed, name), partial(contents_of, name))


def contents_of(name: str, value: Any) -> dict[str, Any]:
    """Nested lists and dicts by member name: one, or several where the value bundles them."""
    limits.NESTING.check(_depth(value), f"{name} is nested too deeply")
    if not value:
        raise InputError(f"{name} is empty: it holds no values.")
    members = _members(value, ())
    limits.check_members(name, len(members))
    contents = {member: _as_records(name, one) or one for member, one in members.items()}
    return contents if len(contents) > 1 else {"": next(iter(contents.values()))}


def _as_records(name: str, value: Any) -> Any:
    """Records, however they are laid out: in a list, alone, by column, or by their query's id."""
    if records.is_one_record(value) or records.is_records(value):
        return records.from_records(name, [value] if isinstance(value, dict) else value)
    if not isinstance(value, dict):
        return None
    if _is_by_column(value):
        rows = zip(*value.values(), strict=True)
        return records.Records([dict(zip(value, row, strict=True)) for row in rows])
    if _is_by_query(value):
        rows_by_id = [{_KEY: key} | row | {_KEY: key} for key, row in value.items()]
        return records.Records(rows_by_id, value)
    if records.is_records(_first(value)):
        return records.Records([{_KEY: key, "documents": one} for key, one in value.items()], value)
    return None


def _has_lists(record: Any) -> bool:
    """True for a record with a list of documents, and not of whole queries."""
    lists = [key for key, one in record.items() if isinstance(one, list) and not _of_queries(one)]
    return any(field_for(role, lists) for role in ("results", "relevant"))


def _of_queries(values: list[Any]) -> bool:
    inner = _first(values)
    if not isinstance(inner, dict):
        return False
    return any(
        re.match("q(uery|id|uestion)|userinput", key_of(key)) for key in inner
    ) or _has_lists(inner)


def _is_by_column(value: dict[str, Any]) -> bool:
    lengths = {len(one) if isinstance(one, list) else 0 for one in value.values()}
    if len(lengths) > 1 or 0 in lengths or not (query := field_for("query", value)):
        return False
    first = {key: one[0] for key, one in value.items()}
    return len(query) > 1 and _has_lists(first) and not isinstance(first.get(query), list | dict)


def _is_by_query(value: dict[str, Any]) -> bool:
    """As Pyserini writes it: each query's id, and a record of lists and plain values."""
    if not all(isinstance(one, dict) for one in value.values()):
        return False
    first = _first(value) or {}
    lists = [one for one in first.values() if isinstance(one, list)]
    mixed = any(isinstance(one, str) for one in first.values()) and any(
        records.is_records(one) and not _of_queries(one) for one in lists
    )
    return mixed or _has_lists(first)


def _parsed(name: str, data: Bytes) -> Any:
    values = _values(name, data)
    return values[0] if len(values) == 1 else values


def _values(name: str, data: Bytes) -> list[Any]:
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
    return values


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
    if not isinstance(value, dict) or records.is_one_record(value):
        return False
    if _is_by_column(value) or _is_by_query(value):
        return False
    for key, entry in list(value.items())[:16]:
        inner = _first(entry) if isinstance(entry, dict | list) else None
        if isinstance(entry, dict) and isinstance(inner, dict | list):
            return True
        if isinstance(entry, list) and isinstance(inner, list):
            return not any(isinstance(cell, str) for cell in inner[:1])  # [id, score] pairs
        if isinstance(entry, list) and isinstance(inner, dict):
            # Among the lists of queries, no entry is a plain value or a record.
            if _of_queries(entry) or not all(isinstance(v, list | None) for v in value.values()):
                return True
            lists = [one for one in inner.values() if isinstance(one, list | dict)]
            of_records = (lists and not id_field(inner)) or any(map(records.is_records, lists))
            return len(value) == 1 and bool(of_records or key_of(key) in _CONTAINERS)
    return False


def _members(value: Any, path: tuple[str, ...]) -> dict[str, Any]:
    if not _is_wrapper(value) or len(path) > limits.NESTING.value:
        return {"/".join(path): value}
    members: dict[str, Any] = {}
    has_records = any(map(records.is_records, value.values()))
    for key, entry in value.items():
        is_summary = (
            has_records
            and isinstance(entry, dict)
            and not isinstance(_first(entry), str | list | dict)
        )
        if (
            isinstance(entry, dict | list)
            and entry
            and key_of(key) not in _METADATA
            and not is_summary
        ):
            members |= _members(entry, (*path, key))
    return members or {"/".join(path): value}


FORMAT = Format(lambda file: bool(_OPENING.match(file.data)), _read, is_text=True)
