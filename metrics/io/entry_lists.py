"""A run or qrels written as a mapping from each query to its documents."""

from collections.abc import Mapping, Sequence, Set
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..formatting import quoted
from ..ragged import Array
from .records import as_text, fields_of, is_nested
from .table import Column, Table, id_of, texts_of

RUN, QRELS = "run", "qrels"

_UNGIVEN = object()


class Log(dict[str, Any]):
    """One list of a log's records by query, with what else those records say."""

    def __init__(self, lists: Mapping[str, Any] | None = None) -> None:
        super().__init__(lists or {})
        self.path = ""  # of the lists in a record
        self.lines: list[int] | None = None  # each query's record, from 1
        self.beside: dict[str, list[Any]] = {}  # other lists, with a value for each document
        self.chosen: dict[str, str] = {}  # the user's choices among the fields of its documents
        self.roles: dict[str, str] = {}  # of the fields of a record
        self.unused: list[str] = []
        self.notes: tuple[str, ...] = ()
        self.fields: Table | None = None  # a row of plain values for each query
        self.query_texts: dict[str, str] = {}
        self.is_ranking = False  # by its name, and so no judgments
        self.of_results = False  # judgments that are flags on a ranking
        self.by_text = False  # equal texts are the same passage


class Flat(NamedTuple):
    lengths: Array  # the number of documents of each query
    doc: Column
    value: Array | None  # the score or grade of each


class Flattened(Mapping[str, Any]):
    """Numbers by query and document that are already held as arrays."""

    flat: Flat


def is_listed(content: Any) -> bool:
    return isinstance(content, Mapping)


def as_table(name: str, content: Mapping[Any, Any]) -> Table | None:
    """A row for each document, if documents have fields. The first column is the query."""
    if isinstance(content, Flattened):
        return None
    log = content if isinstance(content, Log) else Log()
    firsts = (one[0] for one in content.values() if isinstance(one, list | tuple) and one)
    of_records = isinstance(next(firsts, None), Mapping)
    if not (of_records or log.beside):
        return None
    lists = [_as_list(one) for one in content.values()]
    items, lengths = list(chain.from_iterable(lists)), [*map(len, lists)]
    query = np.repeat(np.arange(len(lists)), lengths)
    if not items or (not of_records and is_nested(items)):
        return None
    if of_records and not all(isinstance(item, Mapping) for item in items):
        at = next(at for at, item in enumerate(items) if not isinstance(item, Mapping))
        raise InputError(
            f"{name}, query {quoted(list(content)[query[at]])} lists {quoted(items[at])} among "
            "records with fields."
        )
    fields = fields_of(name, items) if of_records else {log.path: items}
    for path, values in log.beside.items():
        fields.setdefault(path, list(chain.from_iterable(one or () for one in values)))
    filled = {
        p: v for p, v in fields.items() if any(x is not None for x in v) and len(v) == len(items)
    }
    return Table(
        [texts_of(list(content)).take(query), *map(_column, filled.values())],
        ["", *filled],
        np.asarray(log.lines or range(1, len(lists) + 1))[query],
        "record",
    )


def _as_list(entry: Any) -> Sequence[Any]:
    return entry if isinstance(entry, list | tuple) else [] if entry is None else [entry]


def _column(values: list[Any]) -> Column:
    if set(map(type, values)) == {float}:
        return pa.array(values, pa.float64())
    return texts_of([*map(as_text, values)] if is_nested(values) else values).fill_null("")


def flattened(name: str, content: Mapping[Any, Any], kind: str) -> Flat:
    if isinstance(content, Flattened):
        return content.flat
    docs: list[Any] = []
    values: list[Any] = []
    counts = []
    for query, entry in content.items():
        listed, numbers = _documents(f"{name}, query {quoted(query)}", entry, kind)
        docs += listed
        values += numbers
        counts.append(len(listed))
    lengths, doc = np.array(counts, dtype=np.int64), texts_of(docs)

    def place(index: int) -> str:
        query = list(content)[np.searchsorted(lengths.cumsum(), index, side="right")]
        return f"{name}, query {quoted(query)}"

    if doc.null_count or "" in docs:
        index = next(index for index, one in enumerate(docs) if one in (None, ""))
        raise InputError(f"{place(index)} lists a document with no id.")
    if all(value is _UNGIVEN for value in values):
        return Flat(lengths, doc, None)
    numbers_read = _floats([1 if v is _UNGIVEN else v for v in values] if kind == QRELS else values)
    if np.isnan(numbers_read).any():
        index = int(np.isnan(numbers_read).argmax())
        found = (
            "nothing"
            if values[index] is _UNGIVEN or values[index] is None
            else quoted(values[index])
        )
        raise InputError(
            f"{place(index)}, document {quoted(docs[index])} has {found.replace('nan', 'NaN')} "
            f"where a {'score' if kind == RUN else 'grade'} belongs."
        )
    return Flat(lengths, doc, numbers_read)


def _floats(values: list[Any]) -> Array:
    """NaN wherever a value is not a number."""

    def number(value: Any) -> float:
        try:
            return float(value)
        except (TypeError, ValueError, OverflowError):
            return np.nan

    try:
        return np.fromiter(values, np.float64, len(values))
    except (TypeError, ValueError, OverflowError):
        return np.array([number(value) for value in values])


def _documents(place: str, entry: Any, kind: str) -> tuple[list[Any], list[Any]]:
    """One query's documents, and the score or grade of each."""
    if isinstance(entry, Mapping):
        return list(entry), list(entry.values())
    if isinstance(entry, Set) and kind == RUN and len(entry) > 1:
        raise InputError(f"{place} is a set, which has no order. Give a list.")
    if isinstance(entry, str) or not hasattr(entry, "__iter__"):
        entry = [] if entry is None else [entry]
    listed = entry.tolist() if hasattr(entry, "tolist") else list(entry)
    if set(map(type, listed)) <= {str, int}:
        return listed, [_UNGIVEN] * len(listed)
    pairs = [_document(place, item, kind) for item in listed]
    return [doc for doc, _ in pairs], [value for _, value in pairs]


def _document(place: str, item: Any, kind: str) -> tuple[str, Any]:
    if not isinstance(item, list | tuple | Mapping):
        return id_of(item), _UNGIVEN
    if not isinstance(item, Mapping) and kind == QRELS and all(isinstance(v, str) for v in item):
        raise InputError(
            f"{place} lists {quoted(item)}, which may be a group of ids that stand for each other. "
            "Give one flat list of ids, or write each grade as a number without quotation marks."
        )
    if not isinstance(item, Mapping) and len(item) == 2 and not isinstance(item[0], list | dict):
        return id_of(item[0]), item[1]
    raise InputError(f"{place} lists {quoted(item)}, where a document id belongs.")
