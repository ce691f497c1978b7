"""A run or qrels written as a mapping from each query to its documents."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from ..errors import InputError
from ..formatting import quoted
from ..ragged import Array
from .entry_columns import QRELS, RUN
from .headers import field_for, id_field
from .table import Column, id_of, texts_of

_UNGIVEN = object()


def flattened(
    name: str, content: Mapping[Any, Any], kind: str
) -> tuple[Array, Column, Array | None]:
    """The number of documents of each query; all the documents; and their scores or grades."""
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
        return lengths, doc, None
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
    return lengths, doc, numbers_read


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
    if all(isinstance(item, Mapping) and field_for("rank", item) for item in listed):
        ranks = _floats([item[field_for("rank", item)] for item in listed])
        listed = [listed[index] for index in np.argsort(ranks, kind="stable")]
    pairs = [_document(place, item, kind) for item in listed]
    return [doc for doc, _ in pairs], [value for _, value in pairs]


def _document(place: str, item: Any, kind: str) -> tuple[str, Any]:
    if isinstance(item, Mapping):
        value = (kind == QRELS and field_for("grade", item)) or field_for("score", item)
        if doc := id_field(item):
            return id_of(item[doc]), item[value] if value else _UNGIVEN
    elif not isinstance(item, list | tuple):
        return id_of(item), _UNGIVEN
    elif len(item) == 2 and not isinstance(item[0], list | dict):
        return id_of(item[0]), item[1]
    raise InputError(f"{place} lists {quoted(item)}, where a document id belongs.")
