"""Find the data sets inside nested lists and dicts, as JSON has them, and name them by key."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

from ..errors import InputError
from ..formatting import preview_list
from . import limits
from .fields import field_for, id_field
from .formats.base import NumbersByKey
from .records import Records, from_records, is_records
from .table import key_of
from .truth_layouts import has_named_lists

_METADATA = {"mtebmodelmeta", "meta", "metadata", "info", "config", "summary", "settings", "metric"}
_CONTAINERS = {"data", "rows", "records", "items", "results", "examples", "samples", "cases"}
_KEY = "query_id"  # the field that the keys of a mapping become
_SAMPLE = 16
# Karpathy's annotations, as BLIP and as he himself wrote them: the picture, and its captions.
_ANNOTATIONS = (("image", "caption"), ("filename", "sentences"), ("video", "caption"))


def datasets_in(name: str, value: Any) -> dict[str, Any]:
    """Return one data set, named "", or several where the value bundles them."""
    limits.check_depth(name, _depth(value))
    if not value:
        raise InputError(f"{name} is empty: it holds no values.")
    members = _members(value, ())
    limits.check_members(name, len(members))
    if len(members) > 1:
        members = _with_questions(members)
        return {member: _as_records(name, inner) or inner for member, inner in members.items()}
    (only,) = members.values()
    return _annotations(name, only) or {"": _as_records(name, only) or only}


def _with_questions(members: dict[str, Any]) -> dict[str, Any]:
    """LlamaIndex keeps the questions apart from their documents, and a log may name either."""
    questions, relevant = members.get("queries"), members.get("relevant_docs")
    if not (isinstance(questions, dict) and isinstance(relevant, dict)):
        return members
    rows = [
        {_KEY: q, "question": questions.get(q), "relevant": docs} for q, docs in relevant.items()
    ]
    return members | {"relevant_docs": rows}


def _first(value: Any) -> Any:
    """Return the first entry that holds something, which stands for the rest."""
    entries = value.values() if isinstance(value, Mapping) else value
    return next((e for e in entries if e or not isinstance(e, list | dict | None)), None)


def _depth(value: Any) -> int:
    depth = 0
    while isinstance(value, dict | list):
        depth += 1
        value = _first(value)
    return depth


def _members(value: Any, path: tuple[str, ...]) -> dict[str, Any]:
    if not _is_wrapper(value) or len(path) > limits.NESTING.value:
        return {"/".join(path): value}
    members: dict[str, Any] = {}
    has_records = any(map(is_records, value.values()))
    for key, entry in value.items():
        if not (isinstance(entry, Mapping | list) and entry) or key_of(key) in _METADATA:
            continue
        is_summary = isinstance(entry, dict) and not isinstance(_first(entry), str | list | dict)
        if not (has_records and is_summary):
            members |= _members(entry, (*path, key))
    return members or {"/".join(path): value}


def _is_wrapper(value: Any) -> bool:
    """True for a dict of whole data sets; false for one whose keys are queries or fields."""
    if not isinstance(value, dict) or has_named_lists(_first(value)):
        return False
    if _is_one_record(value) or _is_by_column(value) or _is_by_query(value):
        return False
    for key, entry in islice(value.items(), _SAMPLE):
        if isinstance(entry, NumbersByKey):
            return True
        inner = _first(entry) if isinstance(entry, dict | list) else None
        if isinstance(entry, dict):
            if isinstance(inner, Mapping | list) or any(map(is_records, entry.values())):
                return True
        elif has_named_lists(inner):
            return True
        elif isinstance(inner, list):
            return not any(isinstance(cell, str) for cell in inner[:1])  # [id, score] pairs
        elif isinstance(inner, dict):
            # Among the lists of queries, no entry is a plain value or a record.
            if _are_queries(entry) or not all(isinstance(v, list | None) for v in value.values()):
                return True
            lists = [field for field in inner.values() if isinstance(field, list | dict)]
            of_records = (lists and not id_field(inner)) or any(map(is_records, lists))
            return len(value) == 1 and bool(of_records or key_of(key) in _CONTAINERS)
    return False


def _as_records(name: str, value: Any) -> Any:
    """Return records, however they are laid out: in a list, alone, by column, or by query."""
    if not isinstance(value, dict | list) or has_named_lists(_first(value)):
        return None
    if isinstance(value, list):
        return from_records(name, value) if is_records(value) else None
    if _is_by_column(value):
        columns = _columns(value)
        return Records(
            [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        )
    if _is_one_record(value):
        return Records([value])
    if _is_by_query(value):
        return Records([{_KEY: key} | row | {_KEY: key} for key, row in value.items()], value)
    if is_records(_first(value)):
        return Records([{_KEY: key, "documents": docs} for key, docs in value.items()], value)
    return None


def _is_one_record(value: dict[str, Any]) -> bool:
    """True for JSON Lines with a single line."""
    key = field_for("query", value)
    return key is not None and len(value) > 1 and not isinstance(value[key], list | Mapping)


def _lists_documents(record: Mapping[str, Any]) -> bool:
    lists = [key for key, v in record.items() if isinstance(v, list) and not _are_queries(v)]
    return any(field_for(role, lists) for role in ("results", "relevant"))


def _are_queries(values: list[Any]) -> bool:
    record = _first(values)
    if not isinstance(record, dict):
        return False
    names_a_query = any(re.match("q(uery|id|uestion)|userinput", key_of(key)) for key in record)
    inner = (value for value in record.values() if isinstance(value, dict))
    return names_a_query or any(map(_lists_documents, (record, *inner)))


def _columns(value: dict[str, Any]) -> dict[str, list[Any]]:
    """Return the columns of Chroma's reply, without its list of fields and those that are empty."""
    return {key: column for key, column in value.items() if column and key != "included"}


def _is_by_column(value: dict[str, Any]) -> bool:
    if len(value) > 4 * _SAMPLE:
        return False
    columns = _columns(value)
    lengths = {len(column) if isinstance(column, list) else 0 for column in columns.values()}
    if len(lengths) != 1 or 0 in lengths:
        return False
    first = {key: column[0] for key, column in columns.items()}
    if query := field_for("query", first):
        is_id = len(query) > 1 and not isinstance(first[query], list | dict)
        return is_id and (_lists_documents(first) or isinstance(first.get("ids"), list))
    ids = first.get("ids")
    return "distances" in first and isinstance(ids, list) and isinstance(_first(ids), str)


def _is_by_query(value: dict[str, Any]) -> bool:
    """True if each query's id leads to a record of lists and plain values, as in Pyserini."""
    if not all(isinstance(record, dict) for record in value.values()):
        return False
    record = _first(value) or {}
    has_text = any(isinstance(field, str) for field in record.values())
    has_records = any(is_records(field) and not _are_queries(field) for field in record.values())
    return (has_text and has_records) or _lists_documents(record)


def _annotations(name: str, records: Any) -> dict[str, Any] | None:
    """Return the pictures' ids, their captions and the ground truth, all in the file's order."""
    if not is_records(records):
        return None
    for picture, captions in _ANNOTATIONS:
        if all(picture in r and isinstance(r.get(captions), list) for r in records):
            break
    else:
        return None
    splits = {str(record.get("split")) for record in records}
    if len(splits) > 1 and "test" not in splits:
        raise InputError(
            f"{name} has the splits {preview_list(sorted(splits))}. Save one of them alone."
        )
    records = [record for record in records if len(splits) == 1 or record.get("split") == "test"]
    texts: list[str] = []
    truth = []
    for record in records:
        of_picture = [str(c.get("raw", "") if isinstance(c, dict) else c) for c in record[captions]]
        truth.append(list(range(len(texts), len(texts) + len(of_picture))))
        texts += of_picture
    if not any(" " in text for text in texts[:200]):  # they are the ids of captions
        return None
    side = "video" if picture == "video" else "image"
    return {f"{side}_ids": [str(r[picture]) for r in records], "captions": texts, "truth": truth}
