"""A log: a record for each query, with its lists of documents brought into one plain shape."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from .. import ragged
from ..errors import InputError
from ..formatting import quoted
from ..lazy import lazy
from ..ragged import Array
from . import cells, limits
from .fields import field_for, fields_for, has_header, id_field
from .formats.base import NumbersByKey, Unordered
from .parts import NO_FIELD, QRELS, RUN, Part
from .records import Fields, Records, column_of, fields_of, is_nested
from .table import Column, Table, blanks_in, id_of, key_of, texts_of, without_decimal_zeros

SAMPLE = 200
WIDEST = 64  # columns; a wider table is one of numbers
PAIRED_NUMBER = "score"  # the field of the number in a (document, number) pair or a mapping
_POINTERS = ("index", "idx")
# What Chroma returns for each of its ``ids``, and what one such value is.
_BY_COLUMN = {"distances": "distance", "documents": "text", "metadatas": "metadata", "uris": "uri"}


@dataclass(eq=False)
class Log:
    name: str
    values: Fields
    searched: str | None = None  # a list whose shape shows that a search returned it
    notes: dict[str, str] = field(default_factory=dict)  # on how each list was read
    _documents: dict[object, Table] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    @lazy
    def lists(self) -> list[str]:
        return [path for path, values in self.values.items() if is_nested(values)]

    @lazy
    def plain(self) -> list[str]:
        return [path for path in self.values if path not in self.lists]

    def texts(self, *paths: str) -> list[str]:
        """Return each record's value; or, of several fields, their values with spaces between."""
        rows = zip(*(self.values[path] for path in paths), strict=True)
        return [" ".join(map(id_of, row)) for row in rows]

    def lengths(self, path: str) -> list[int]:
        return [len(_as_list(value)) for value in self.values[path]]

    def documents(self, path: str, kind: str, beside: Sequence[str] = ()) -> Table:
        """Return a row for each document of a list. Its line is its record's number."""
        key = path, kind, tuple(beside)
        if key not in self._documents:
            columns = self._columns(path, kind)
            for other in beside:
                if isinstance(_first_item(self.values[other]), Mapping):
                    of_other = self._columns(other, kind).items()
                    columns |= {f"{other}.{name}": column for name, column in of_other}
                else:
                    columns.setdefault(other, column_of(_items(self.values[other])))
            lines = np.repeat(np.arange(1, len(self) + 1), self.lengths(path))
            self._documents[key] = Table([*columns.values()], [*columns], lines, "record")
        return self._documents[key]

    def _columns(self, path: str, kind: str) -> dict[str, Column]:
        lists = [None if value == "" else value for value in self.values[path]]
        if not isinstance(_first_item(lists), Mapping):
            places = [f"record {number:,}" for number in range(1, len(lists) + 1)]
            _, docs, numbers = flattened(self.name, places, lists, kind)
            return {path: docs} if numbers is None else {path: docs, PAIRED_NUMBER: numbers}
        items = _items(lists)
        for item in items:
            if not isinstance(item, Mapping):
                raise InputError(f"{self.name} lists {quoted(item)} under {path}, among records.")
        fields = fields_of(self.name, items).items()
        filled = {
            name: column_of(values) for name, values in fields if any(v is not None for v in values)
        }
        return filled or {path: pa.repeat("", len(items))}

    def is_ordered(self, path: str) -> bool:
        return not any(isinstance(value, Mapping | Unordered) for value in self.values[path])

    def ids_in(self, path: str) -> list[set[str]]:
        """Return the documents of the first records. One with no known id goes by its texts."""
        return [{*chain(*map(_ids_of, _as_list(v)))} - {""} for v in self.values[path][:SAMPLE]]


def _ids_of(item: Any) -> list[str]:
    if not isinstance(item, Mapping):
        return [id_of(item[0] if isinstance(item, list | tuple) and item else item)]
    key = id_field([str(name) for name, value in item.items() if value is not None])
    return [id_of(item.get(key))] if key else [v for v in item.values() if isinstance(v, str)]


def log_in(whole: Part) -> Log | None:
    """Return records, or a table with lists in its cells, as a log. It may yet prove to be none."""
    chosen = whole.chosen
    choices = (chosen.get(role, NO_FIELD) for role in ("results", "relevant"))
    lists = [path for choice in choices for path in choice.split(",") if path != NO_FIELD]
    if isinstance(whole.content, Records):
        values = fields_of(whole.name, whole.content.rows, lists)
    elif table := _table_with_lists(whole, lists):
        values = _unpacked(whole.name, table, lists)
    else:
        return None
    if not values:
        return None
    _split_cells(whole, values, lists)
    _join_pairs(values)
    searched = _join_columns(values, chosen.get("results"))
    return Log(whole.name, values, searched, _follow_pointers(values, chosen))


def names_documents(path: str) -> bool:
    return any(word in key_of(path) for word in ("id", "doc", "chunk", "source", "passage", "file"))


def _table_with_lists(whole: Part, chosen_lists: Sequence[str]) -> Table | None:
    table: Table = whole.content
    if len(table) < (1 if table.names else 2):
        return None
    if not chosen_lists and not (1 < table.width < WIDEST and has_header(whole, table)):
        return None
    if has_header(whole, table):
        table = table.with_header(whole.name)
    if chosen_lists:
        return table
    names = table.fields
    head = {name: table.field(name, SAMPLE).to_pylist() for name in names}
    bracketed = [name for name in names if cells.is_bracketed(head[name])]
    if field_for("results", bracketed) or field_for("relevant", bracketed):
        return table
    if field_for("doc", names) or "doc" in whole.chosen:  # a row for each result
        return None
    has_gold = any(map(names_documents, fields_for("relevant", names)))
    has_results = any(cells.hold_lists(head[name]) for name in fields_for("results", names))
    is_keyed = field_for("query", names) or "query" in whole.chosen or len(bracketed) > 1
    return table if has_gold or has_results or (bracketed and is_keyed) else None


def _unpacked(name: str, table: Table, lists: Sequence[str]) -> Fields:
    """Return a table's fields, with the lists and records in its cells read."""
    limits.check_items(name, len(table) * table.width)
    if table.widths is not None and table.widths.max() > sum(map(bool, table.names or "")) + 1 > 1:
        table.require_even(name)
    columns: Fields = {}
    for at, title in enumerate(table.fields):
        texts = columns[title] = without_decimal_zeros(table.texts(at)).to_pylist()
        if cells.is_bracketed(texts):
            places = (f"{name}, {table.where(row, at)}" for row in range(len(texts)))
            try:
                columns[title] = [*map(cells.unbracketed, places, texts)]
            except InputError:
                if title in lists or any(field_for(r, [title]) for r in ("results", "relevant")):
                    raise
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return fields_of(name, rows, lists)


def _split_cells(whole: Part, values: Fields, chosen_lists: Sequence[str]) -> None:
    """Make lists of the texts that hold several ids or scores, such as ``a | b``."""
    plain = [path for path, column in values.items() if not is_nested(column)]
    known = [*fields_for("relevant", plain), *fields_for("scores", plain)]
    if "results" not in whole.chosen and not field_for("doc", plain):
        known += fields_for("results", plain)
    for path in (path for path in plain if path in (*chosen_lists, *known)):
        texts = [*map(id_of, values[path])]
        if cells.is_bracketed(texts):
            values[path] = [cells.unbracketed(f"{whole.name}, {path}", text) for text in texts]
        elif separator := cells.list_separator(texts):
            values[path] = cells.divided(texts, separator)


def _join_pairs(values: Fields) -> None:
    """Make a record of each ``[document, score]``, as a vector store's search returns it."""

    def is_pair(item: Any) -> bool:
        is_two = isinstance(item, list | tuple) and len(item) == 2
        return is_two and isinstance(item[0], Mapping) and isinstance(item[1], int | float)

    for path, column in values.items():
        if is_pair(_first_item(column)) and all(map(is_pair, _items(column))):
            values[path] = [row and [{**doc, PAIRED_NUMBER: n} for doc, n in row] for row in column]


def _join_columns(values: Fields, results: str | None) -> str | None:
    """Make records of Chroma's list for each field. Return their path."""
    path = next((path for path in values if path.rpartition(".")[2] == "ids"), None)
    if path is None or results not in (None, path):
        return None
    prefix = path.removesuffix("ids")
    ids = _unwrapped(values[path])
    is_search = ids is not values[path] or f"{prefix}distances" in values
    if not is_search or not _are_lists(ids) or isinstance(_first_item(ids), list | Mapping):
        return None
    rows = [[{"id": doc} for doc in row or ()] for row in ids]
    for plural, name in _BY_COLUMN.items():
        column = _unwrapped(values.get(prefix + plural, []))
        if _are_lists(column) and [len(row or ()) for row in column] == [*map(len, rows)]:
            for record, value in zip(chain(*rows), _items(column), strict=True):
                record[name] = value
            del values[prefix + plural]
    values[path] = rows
    return path


def _unwrapped(column: list[Any]) -> list[Any]:
    filled = [row for row in column if row]
    if filled and all(type(row) is list and [*map(type, row)] == [list] for row in filled):
        return [row[0] if row else row for row in column]
    return column


def _follow_pointers(values: Fields, chosen: Mapping[str, str]) -> dict[str, str]:
    """A reranker names each result by its place in the list that it was sent. Return notes."""
    notes = {}
    for path, column in values.items():
        first = _first_item(column)
        key = id_field([*map(str, first)]) if isinstance(first, Mapping) else None
        if key is None or key_of(key) not in _POINTERS or chosen.get("doc") == key:
            continue
        if sent := _list_pointed_into(values, path, key, chosen):
            title = "text" if _are_texts(values[sent]) else "doc_id"
            title = sent if chosen.get("doc") == sent else title
            values[path] = [
                row and [_pointed_at(pointer, key, docs[pointer[key]], title) for pointer in row]
                for row, docs in zip(column, values[sent], strict=True)
            ]
            notes[path] = f"each {key} under {path} was read as a place in {sent}, from 0."
    return notes


def _list_pointed_into(
    values: Fields, path: str, key: str, chosen: Mapping[str, str]
) -> str | None:
    def fits(other: str) -> bool:
        return _are_lists(values[other]) and all(
            isinstance(pointer, Mapping)
            and pointer.get(key) in range(len(docs or ()))
            and type(pointer[key]) is int
            for row, docs in zip(values[path], values[other], strict=True)
            for pointer in row or ()
        )

    def unlikeliness(other: str) -> tuple[bool, ...]:
        is_known = bool(fields_for("results", [other]))
        return other != chosen.get("doc"), _are_texts(values[other]), not is_known

    taken = {path, chosen.get("relevant"), *fields_for("relevant", values)}
    lists = [p for p in values if isinstance(_first_item(values[p]), str | int | Mapping)]
    lists = sorted((other for other in lists if other not in taken), key=unlikeliness)
    return next(filter(fits, lists), None) if _are_lists(values[path]) else None


def _pointed_at(pointer: Mapping[str, Any], key: str, doc: Any, title: str) -> dict[str, Any]:
    """Return the document, without the numbers that the earlier stage gave it."""
    fields = doc if isinstance(doc, Mapping) else {title: doc}
    earlier = {field_for(role, map(str, fields)) for role in ("rank", "score", "distance")}
    kept = {name: value for name, value in fields.items() if name not in earlier}
    return {name: value for name, value in pointer.items() if name != key} | kept


def _are_lists(column: list[Any]) -> bool:
    return all(isinstance(row, list | None) for row in column)


def _are_texts(column: list[Any]) -> bool:
    rows = (row for row in column[:SAMPLE] if isinstance(row, list) and row)
    return cells.is_prose([id_of(row[0]) for row in rows if not isinstance(row[0], Mapping)])


def _as_list(value: Any) -> Any:
    if isinstance(value, list | tuple | Mapping):
        return value
    return [] if value is None or value == "" else [value]


def _items(column: list[Any]) -> list[Any]:
    return list(chain.from_iterable(map(_as_list, column)))


def _first_item(column: list[Any]) -> Any:
    row = next((row for row in column if isinstance(row, list | tuple) and row), None)
    return row and row[0]


def flattened(
    name: str, places: Sequence[str], lists: Any, kind: str
) -> tuple[Array, Column, Column | None]:
    """Return each list's length, all their documents, and any scores or grades that they have."""
    numbers: Array | None
    if isinstance(lists, NumbersByKey):
        lengths = np.array([span.stop - span.start for span in lists.spans.values()])
        ids, numbers = lists.inner_keys, lists.numbers
    else:
        docs: list[Any] = []
        given: list[Any] = []
        counts = []
        for place, entry in zip(places, lists, strict=True):
            own_docs, own_numbers = _documents(f"{name}, {place}", entry, kind)
            docs += own_docs
            given += own_numbers
            counts.append(len(own_docs))
        lengths = np.array(counts, dtype=np.int64)
        ids = texts_of(docs).fill_null("")
        is_bare = all(number is ... for number in given)
        numbers = None if is_bare else _floats(given, 1 if kind == QRELS else np.nan)

    def place_of(index: int) -> str:
        return f"{name}, {places[ragged.owners(ragged.offsets_of(lengths))[index]]}"

    if blanks_in(ids):
        raise InputError(f"{place_of(ids.to_pylist().index(''))} lists a document with no id.")
    if numbers is not None and np.isnan(numbers).any():
        index = int(np.isnan(numbers).argmax())
        held = "nothing" if given[index] in (..., None) else quoted(given[index])
        raise InputError(
            f"{place_of(index)}, document {quoted(ids[index])} has {held.replace('nan', 'NaN')} "
            f"where a {'score' if kind == RUN else 'grade'} belongs."
        )
    return lengths, ids, None if numbers is None else pa.array(numbers)


def _floats(values: list[Any], ungiven: float) -> Array:
    """Return NaN wherever a value is not a number."""

    def number(value: Any) -> float:
        try:
            return ungiven if value is ... else float(value)
        except (TypeError, ValueError, OverflowError):
            return np.nan

    try:
        return np.fromiter(values, np.float64, len(values))
    except (TypeError, ValueError, OverflowError):
        return np.array([*map(number, values)])


def _documents(place: str, entry: Any, kind: str) -> tuple[list[Any], list[Any]]:
    """Return one query's documents, and the score or grade of each, or else ``...``."""
    if isinstance(entry, Mapping):
        return list(entry), list(entry.values())
    if isinstance(entry, Set | Unordered) and kind == RUN and len(entry) > 1:
        raise InputError(f"{place} is a set, which has no order. Give a list.")
    if isinstance(entry, str) or not hasattr(entry, "__iter__"):
        entry = [] if entry is None else [entry]
    listed = entry.tolist() if hasattr(entry, "tolist") else list(entry)
    if set(map(type, listed)) <= {str, int}:
        return listed, [...] * len(listed)
    pairs = [_document(place, item, kind) for item in listed]
    return [doc for doc, _ in pairs], [number for _, number in pairs]


def _document(place: str, item: Any, kind: str) -> tuple[str, Any]:
    if not isinstance(item, list | tuple | Mapping):
        return id_of(item), ...
    if isinstance(item, Mapping) or not item or isinstance(item[0], list | dict):
        raise InputError(f"{place} lists {quoted(item)}, where a document id belongs.")
    if len(item) == 1 and kind == QRELS:  # a group of one id
        return id_of(item[0]), ...
    if kind == QRELS and all(isinstance(value, str) for value in item):
        raise InputError(
            f"{place} lists {quoted(item)}, which may be a group of ids that stand for each other. "
            "Give one flat list of ids, or write each grade as a number without quotation marks."
        )
    if len(item) != 2:
        raise InputError(f"{place} lists {quoted(item)}, where a document id belongs.")
    return id_of(item[0]), item[1]
