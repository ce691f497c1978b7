"""Runs and qrels: both are (query, document, number) entries."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import ragged
from ..errors import InputError
from ..formatting import counted, quoted
from ..ragged import Array
from . import limits
from .arrays import check_text_column
from .entry_columns import QRELS, RUN, UNNAMED, columns_of, rank_or_score
from .entry_lists import flattened
from .formulas import unescaped
from .parts import Part, once
from .table import Column, Table, joined, texts_of

_ENTRY_BYTES = 32


@dataclass(frozen=True, eq=False)
class Entries:
    name: str
    queries: Column  # the distinct query ids, in order of appearance
    query: Array  # each entry's index among them
    doc: Column
    value: Array | None  # a run's score, higher first; the grade in qrels
    rank: Array | None = None
    roles: tuple[tuple[str, int], ...] = ()  # the table column that each field came from
    notes: tuple[str, ...] = ()


@once
def read_run(part: Part) -> Entries:
    return _read(part, RUN)[0]


@once
def read_qrels(part: Part) -> Entries:
    return unique_judgments(part)


def unique_judgments(part: Part, exported: bool = False) -> Entries:
    """Each (query, document) pair once. ``exported`` says that the table began as our CSV."""
    entries, table = _read(part, QRELS, exported)
    query, doc = entries.query, entries.doc
    grade = np.ones(len(query)) if entries.value is None else entries.value
    if len(odd := np.flatnonzero(np.isinf(grade))):
        where = table.where(odd[0]) if table else f"document {quoted(doc[odd[0]])}"
        raise InputError(f"{part.name}, {where} has an infinite grade.")
    first = ragged.first_of_equals(query, coded(doc)[1])
    if len(clash := np.flatnonzero(grade != grade[first])):
        rows = int(first[clash[0]]), int(clash[0])
        both = [f"{grade[row]:g}" + (f" ({table.where(row)})" if table else "") for row in rows]
        raise InputError(
            f"{part.name} gives the query {quoted(entries.queries[query[rows[0]]])} and the "
            f"document {quoted(doc[rows[0]])} two grades: {both[0]} and {both[1]}. Keep one."
        )
    kept, notes = np.unique(first), entries.notes
    if repeats := len(query) - len(kept):
        notes += (f"{part.name}: {counted(repeats, 'repeated judgment')} counted once.",)
    return replace(entries, query=query[kept], doc=doc.take(kept), value=grade[kept], notes=notes)


def coded(ids: Column) -> tuple[Column, Array]:
    """The distinct ids in order of appearance, and each id's index among them."""
    encoded = joined([ids]).dictionary_encode().combine_chunks()
    return encoded.dictionary.cast(pa.string()), np.asarray(encoded.indices, dtype=np.int64)


def _coded_in_runs(ids: Column) -> tuple[Column, Array]:
    """As :func:`coded`, for ids that mostly repeat the one before."""
    starts = np.append(0, np.flatnonzero(np.asarray(pc.not_equal(ids[1:], ids[:-1]))) + 1)
    marks = np.zeros(len(ids), dtype=bool)
    marks[starts] = True
    distinct, number = coded(ids.filter(marks))
    return distinct, ragged.each(number.astype(np.int32), np.append(starts, len(ids)))


def _read(part: Part, kind: str, exported: bool = False) -> tuple[Entries, Table | None]:
    if isinstance(part.content, Entries):
        return part.content, None
    if isinstance(part.content, Mapping):
        lengths, doc, value = flattened(part.name, part.content, kind)
        queries, query = coded(texts_of(list(part.content)))
        check_text_column(part.name, queries)
        return Entries(
            part.name, queries, np.repeat(query, lengths), doc, value, notes=part.notes
        ), None

    name, notes = part.name, part.notes
    table, roles = columns_of(part, _as_table(name, part.content, kind), kind)
    limits.check_items(name, len(table), _ENTRY_BYTES)
    queries, query = _coded_in_runs(table.ids(name, roles["query"]))
    check_text_column(name, queries)
    numbers = {
        role: _numbers(name, table, role, column)
        for role, column in roles.items()
        if role not in ("query", "doc")
    }
    if UNNAMED in numbers:
        role = rank_or_score(name, query, numbers[UNNAMED])
        numbers[role], roles[role] = numbers[UNNAMED], roles.pop(UNNAMED)
        notes += (f"{name}: the third column was read as a {role}.",)
    elif not numbers and kind == RUN:
        notes += (f"{name} gives no score or rank, so its documents rank in the order listed.",)
    elif not numbers:
        notes += (f"{name} gives no grade, so all its documents are taken as relevant.",)
    value = numbers.get("grade", numbers.get("score"))
    if value is None and "distance" in numbers:
        value = -numbers["distance"]
    doc, rank = table.ids(name, roles["doc"]), numbers.get("rank")
    if exported or (part.form == "CSV" and {"query_id", "doc_id"} <= set(table.names or [])):
        queries, number = coded(unescaped(queries))
        query, doc = number.astype(query.dtype)[query], unescaped(doc)
    return Entries(name, queries, query, doc, value, rank, tuple(roles.items()), notes), table


def _numbers(name: str, table: Table, role: str, column: int) -> Array:
    values = table.numbers(name, [column])[:, 0].astype(np.float64, copy=False)
    if role == "rank" and max(values.max(), -values.min()) < 1 << 24:
        narrow = values.astype(np.float32)  # half the memory, for a column that is only compared
        return narrow if (narrow == values).all() else values
    return values


def _as_table(name: str, content: Any, kind: str) -> Table:
    if isinstance(content, Table):
        return content
    is_text_array = isinstance(content, np.ndarray) and content.dtype.kind in "OU"
    rows = content.tolist() if is_text_array else content
    if isinstance(rows, list | tuple) and all(isinstance(row, list | tuple) for row in rows):
        widths = set(map(len, rows))
        if len(widths) == 1 and 2 <= min(widths) <= 6:
            return Table.of_values(zip(*rows, strict=True))
    raise InputError(
        f"{name} holds no query ids, so it is not {'a run' if kind == RUN else 'qrels'}. "
        "Give a table with query and document columns, or a mapping from query to documents."
    )
