"""Results that a log does not hold as one plain list, rewritten as a list of records."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from .cells import is_prose
from .headers import field_for, fields_for, id_field
from .records import Fields
from .table import id_of, key_of

_SAMPLE = 200
_POINTERS = ("index", "idx")
# What Chroma returns for each of its ``ids``, and what one such value is.
_BY_COLUMN = {"distances": "distance", "documents": "text", "metadatas": "metadata", "uris": "uri"}


def join_pairs(values: Fields) -> None:
    """``[document, score]``, as a vector store's search with scores returns it."""
    for path, column in values.items():
        if _is_pair(_first_item(column)) and all(map(_is_pair, _items(column))):
            values[path] = [row and [{**doc, "score": n} for doc, n in row] for row in column]


def join_columns(values: Fields, results: str | None) -> str | None:
    """Chroma's list for each field, itself inside a list of one query. Gives the joined path."""
    path = next((one for one in values if one.rpartition(".")[2] == "ids"), None)
    if path is None or results not in (None, path):
        return None
    prefix, ids = path.removesuffix("ids"), _unwrapped(values[path])
    is_search = ids is not values[path] or f"{prefix}distances" in values
    if not is_search or not _are_lists(ids) or isinstance(_first_item(ids), list | Mapping):
        return None
    rows = [[{"id": one} for one in row or ()] for row in ids]
    for plural, name in _BY_COLUMN.items():
        column = _unwrapped(values.get(prefix + plural, []))
        if _are_lists(column) and [len(row or ()) for row in column] == [*map(len, rows)]:
            for record, value in zip(chain(*rows), _items(column), strict=True):
                record[name] = value
            del values[prefix + plural]
    values[path] = rows
    return path


def follow_pointers(values: Fields, chosen: Mapping[str, str]) -> dict[str, str]:
    """A reranker names each result by its place in the list that it was sent.

    Gives, for each list that did so, a sentence that says how it was read.
    """
    said = {}
    for path, column in values.items():
        first = _first_item(column)
        key = id_field(list(map(str, first))) if isinstance(first, Mapping) else None
        if key is None or key_of(key) not in _POINTERS or chosen.get("doc") == key:
            continue
        if sent := _list_pointed_into(values, path, key, chosen):
            title = "text" if _are_texts(values[sent]) else "doc_id"
            title = sent if chosen.get("doc") == sent else title
            values[path] = [
                row and [_result(one, key, docs[one[key]], title) for one in row]
                for row, docs in zip(column, values[sent], strict=True)
            ]
            said[path] = f"each {key} under {path} was read as a place in {sent}, from 0."
    return said


def _list_pointed_into(
    values: Fields, path: str, key: str, chosen: Mapping[str, str]
) -> str | None:
    def fits(other: str) -> bool:
        return all(
            isinstance(one, Mapping)
            and type(one.get(key)) is int
            and 0 <= one[key] < len(docs or ())
            for row, docs in zip(values[path], values[other], strict=True)
            for one in row or ()
        )

    taken = {path, chosen.get("relevant"), *fields_for("relevant", values)}
    lists = [
        other
        for other, column in values.items()
        if other not in taken and isinstance(_first_item(column), str | int | Mapping)
    ]
    known = fields_for("results", lists)
    lists.sort(
        key=lambda one: (one != chosen.get("doc"), _are_texts(values[one]), one not in known)
    )
    if not _are_lists(values[path]):
        return None
    return next((one for one in lists if _are_lists(values[one]) and fits(one)), None)


def _result(pointer: Mapping[str, Any], key: str, doc: Any, title: str) -> dict[str, Any]:
    """The document, without the numbers that the earlier stage gave it."""
    fields = doc if isinstance(doc, Mapping) else {title: doc}
    earlier = {field_for(role, map(str, fields)) for role in ("rank", "score", "distance")}
    kept = {name: value for name, value in fields.items() if name not in earlier}
    return {name: value for name, value in pointer.items() if name != key} | kept


def _are_lists(column: list[Any]) -> bool:
    return all(isinstance(row, list | None) for row in column)


def _are_texts(column: list[Any]) -> bool:
    rows = (row for row in column[:_SAMPLE] if isinstance(row, list) and row)
    return is_prose([id_of(row[0]) for row in rows if not isinstance(row[0], Mapping)])


def _items(column: list[Any]) -> list[Any]:
    return [one for row in column if row for one in (row if isinstance(row, list) else [row])]


def _first_item(column: list[Any]) -> Any:
    row = next(filter(None, column), None)
    return row[0] if isinstance(row, list) else None


def _is_pair(item: Any) -> bool:
    is_two = isinstance(item, list | tuple) and len(item) == 2
    return is_two and isinstance(item[0], Mapping) and isinstance(item[1], int | float)


def _unwrapped(column: list[Any]) -> list[Any]:
    filled = [row for row in column if row]
    if filled and all(type(row) is list and [*map(type, row)] == [list] for row in filled):
        return [row[0] if row else row for row in column]
    return column
