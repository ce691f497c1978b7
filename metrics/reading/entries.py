"""Runs and qrels: both are (query, document, number) entries."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from .. import ragged
from ..errors import InputError
from ..phrases import a_few, counted, quoted
from ..ragged import Array
from .headers import chosen_column, column_for
from .parts import Part, how_to, once
from .table import Column, Table, id_of, is_number, texts_of

RUN, QRELS = "run", "qrels"

_ITERATION = re.compile(r"[Qq]?0|\d+\.\d+")
_SWAPPED = "Are the run and the qrels swapped?"


@dataclass(frozen=True, eq=False)
class Entries:
    name: str
    queries: Column  # the distinct query ids, in order of appearance
    query: Array  # each entry's index among them
    doc: Column
    value: Array | None  # a run's score, higher first; the grade in qrels
    rank: Array | None = None
    roles: tuple[tuple[str, int], ...] = ()  # the table column that each came from
    notes: tuple[str, ...] = ()


@once
def read_run(part: Part) -> Entries:
    return _read(part, RUN)[0]


@once
def read_qrels(part: Part) -> Entries:
    """Judgments, each (query, document) pair once."""
    entries, table = _read(part, QRELS)
    grade = np.ones(len(entries.query)) if entries.value is None else entries.value
    if not np.isfinite(grade).all():
        raise InputError(f"{part.name} holds an infinite grade.")
    doc = coded(entries.doc)[1]
    order = np.lexsort((doc, entries.query))
    starts = ragged.run_starts(entries.query[order], doc[order])
    first = np.repeat(order[starts], np.diff(starts, append=len(order)))
    if len(clash := np.flatnonzero(grade[order] != grade[first])):
        one, other = int(first[clash[0]]), int(order[clash[0]])
        lines = [f" ({table.where(row)})" if table else "" for row in (one, other)]
        raise InputError(
            f"{part.name} gives the query {quoted(entries.queries[entries.query[one]].as_py())} and "
            f"the document {quoted(entries.doc[one].as_py())} two grades: {grade[one]:g}{lines[0]} "
            f"and {grade[other]:g}{lines[1]}. Keep one."
        )
    kept, notes = np.sort(order[starts]), entries.notes
    if repeats := len(order) - len(kept):
        notes += (f"{part.name}: {counted(repeats, 'repeated judgment')} counted once.",)
    return Entries(
        part.name,
        entries.queries,
        entries.query[kept],
        entries.doc.take(kept),
        grade[kept],
        roles=entries.roles,
        notes=notes,
    )


def coded(ids: Column) -> tuple[Column, Array]:
    """The distinct ids in order of appearance, and each id's index among them."""
    encoded = pa.chunked_array([ids]) if isinstance(ids, pa.Array) else ids
    encoded = encoded.dictionary_encode().combine_chunks()
    return encoded.dictionary.cast(pa.string()), np.asarray(encoded.indices, dtype=np.int64)


def _read(part: Part, kind: str) -> tuple[Entries, Table | None]:
    content = part.content
    if isinstance(content, Mapping):
        return _from_mapping(part, content, kind), None
    rows = (
        content.tolist()
        if isinstance(content, np.ndarray) and content.dtype.kind in "OU"
        else content
    )
    if isinstance(rows, list | tuple) and rows and all(isinstance(r, list | tuple) for r in rows):
        if len({len(row) for row in rows}) == 1 and 2 <= len(rows[0]) <= 6:
            content = Table.of_values(zip(*rows, strict=True))
    if not isinstance(content, Table):
        raise InputError(
            f"{part.name} holds no query ids, so it is not {'a run' if kind == RUN else 'qrels'}. "
            "Give a table with query and document columns, or a mapping from query to documents."
        )

    table, roles, notes = columns_of(part, content, kind)
    table.require_even(part.name)
    queries, query = coded(table.ids(part.name, roles["query"]))
    numbers = {
        role: table.numbers(part.name, [column])[:, 0]
        for role, column in roles.items()
        if role not in ("query", "doc")
    }
    if "unnamed" in numbers:
        role = _rank_or_score(part.name, query, numbers["unnamed"])
        numbers[role], roles[role] = numbers["unnamed"], roles.pop("unnamed")
        notes += (f"{part.name}: the third column was read as a {role}.",)
    value = numbers.get("grade", numbers.get("score"))
    if value is None and "distance" in numbers:
        value = -numbers["distance"].astype(np.float64)
    entries = Entries(
        part.name,
        queries,
        query,
        table.ids(part.name, roles["doc"]),
        None if value is None else value.astype(np.float64, copy=False),
        numbers.get("rank"),
        tuple(roles.items()),
        part.notes + notes,
    )
    return entries, table


def has_header(part: Part, table: Table) -> bool:
    if table.names is not None or part.fixes.header is not None:
        return table.names is not None or bool(part.fixes.header)
    top, *rest = table.head(3)
    if any(map(is_number, top[2:])):
        return False
    named = None not in (column_for("query", top), column_for("doc", top))
    return (
        named
        or any(choice in top for _, choice in part.fixes.columns if not choice.isdecimal())
        or (bool(rest) and all(any(map(is_number, row[2:])) for row in rest) and all(top[1:]))
    )


def columns_of(
    part: Part, table: Table, kind: str
) -> tuple[Table, dict[str, int], tuple[str, ...]]:
    """The table under its header, and the column for each role."""
    name = part.name
    if has_header(part, table):
        table = table.with_header(name)
    chosen = {
        role: chosen_column(name, table.names, table.width, c) for role, c in part.fixes.columns
    }
    wanted = (
        ("query", "doc", "rank", "score", "distance") if kind == RUN else ("query", "doc", "grade")
    )
    if table.names is None or table.names == [str(n) for n in range(table.width)]:
        roles = (
            {"query": 0, "doc": 1}
            if {"query", "doc"} <= set(chosen)
            else _by_position(name, table, kind)
        )
        if set(chosen) - {"query", "doc"}:
            roles.pop("unnamed", None)
    else:
        roles = {role: at for role in wanted if (at := column_for(role, table.names)) is not None}
        if (
            kind == QRELS
            and "grade" not in roles
            and (at := column_for("score", table.names)) is not None
        ):
            roles["grade"] = at  # as BEIR names it
    if "distance" in chosen:
        roles.pop("score", None)
    roles = {role: at for role, at in roles.items() if at not in chosen.values()}
    roles |= {role: at for role, at in chosen.items() if role in wanted}
    if table.names is not None:
        _check_named(part, table, roles, kind)
    if not {"query", "doc"} <= set(roles):
        raise InputError(f"{name} needs a query column and a document column: {how_to('columns')}.")
    notes: tuple[str, ...] = ()
    if len(roles) == 2:
        meaning = "ranked in the order listed" if kind == RUN else "all taken as relevant"
        notes = (
            f"{name} gives no {'score or rank' if kind == RUN else 'grade'}, so its documents are {meaning}.",
        )
    return table, roles, notes


def _check_named(part: Part, table: Table, roles: dict[str, int], kind: str) -> None:
    names = table.names or []
    for role, usual in (("query", "query_id"), ("doc", "doc_id")):
        if role not in roles:
            raise InputError(
                f"{part.name} has no column that is known as the {role}: it has {a_few(names, 12)}. "
                f"Name one {usual}, or {how_to('columns')}."
            )
    if part.fixes.columns:
        return
    if (
        kind == QRELS
        and column_for("rank", names) is not None
        and column_for("grade", names) is None
    ):
        raise InputError(f"{part.name} has a rank column, as a run has. {_SWAPPED}")
    if len(roles) == 2:
        if kind == RUN and column_for("grade", names) is not None:
            raise InputError(f"{part.name} has grades but no scores, as qrels have. {_SWAPPED}")
        row = table.head(1)[0]
        spare = [n for at, n in enumerate(names) if at not in roles.values() and is_number(row[at])]
        spare = [n for n in spare if n and column_for("id", [n]) is None]
        if spare:
            meaning = "score or rank" if kind == RUN else "grade"
            raise InputError(
                f"{part.name} has numbers under {a_few(spare)}, but no column known as the {meaning}. "
                f"Rename it, or {how_to('columns')}."
            )


def _by_position(name: str, table: Table, kind: str) -> dict[str, int]:
    table.require_even(name)
    width = table.width
    trec = width >= 4 and is_trec(table)
    if width == 2:
        return {"query": 0, "doc": 1}
    if kind == QRELS:
        if width == 3:
            return {"query": 0, "doc": 1, "grade": 2}
        if width == 4:
            return {"query": 0, "doc": 2, "grade": 3}
        hint = f" {_SWAPPED}" if width in (5, 6) else ""
        raise InputError(
            f"{name} has {counted(width, 'column')}, but qrels have 4: query, 0, document, grade.{hint}"
        )
    if width == 3:
        return {"query": 0, "doc": 1, "unnamed": 2}
    if width == 6 or (width >= 5 and trec):
        return {"query": 0, "doc": 2, "rank": 3, "score": 4}
    hint = f" {_SWAPPED}" if trec else f" To say which is which, {how_to('columns')}."
    raise InputError(
        f"{name} has {counted(width, 'column')}, but a run has 6: query, Q0, document, rank, score, "
        f"name.{hint if width > 1 else ''}"
    )


def is_trec(table: Table) -> bool:
    second = table.texts(1, 50).to_pylist()
    return all(_ITERATION.fullmatch(cell) for cell in second) or (
        len(second) > 1 and len(set(second)) == 1
    )


def _rank_or_score(name: str, query: Array, numbers: Array) -> str:
    """MS MARCO's third column is a rank, lower first; others write a score there, higher first."""
    if (numbers != np.rint(numbers)).any() or numbers.min() < 0:
        return "score"
    steps = np.diff(numbers)[query[1:] == query[:-1]]
    falls = len(steps) and (steps <= 0).all()
    order = np.lexsort((numbers, query))
    starts = ragged.run_starts(query[order])
    distinct = len(ragged.run_starts(query[order], numbers[order])) == len(numbers)
    if distinct and not falls and np.median(numbers[order][starts]) <= 1:
        return "rank"
    if falls and numbers.max() > np.diff(starts, append=len(numbers)).max() and numbers.max() > 5:
        return "score"
    raise InputError(
        f"The third column of {name} ({a_few(f'{n:g}' for n in numbers[:6])}) could be a rank or a score"
        + (". If these are grades, the run and the qrels are swapped" if not distinct else "")
        + f". To say which, add a header, or {how_to('columns')}."
    )


def _from_mapping(part: Part, content: Mapping[Any, Any], kind: str) -> Entries:
    docs: list[Any] = []
    values: list[Any] = []
    lengths = []
    for query, entry in content.items():
        listed, numbers = _documents(part.name, query, entry, kind)
        docs += listed
        values += numbers
        lengths.append(len(listed))
    queries, query_of_key = coded(texts_of(list(content)))
    query, doc = np.repeat(query_of_key, lengths), texts_of(docs)

    def at(index: int) -> str:
        return f"{part.name}, query {quoted(queries[query[index]].as_py())}"

    if doc.null_count or "" in docs:
        raise InputError(
            f"{at(next(n for n, d in enumerate(docs) if d in (None, '')))} lists a document with no id."
        )
    value = None
    if any(number is not _UNGIVEN for number in values):
        what = "score" if kind == RUN else "grade"
        numbers = [1 if kind == QRELS and number is _UNGIVEN else number for number in values]
        value = _floats(numbers)
        if len(odd := np.flatnonzero(np.isnan(value))):
            found = "nothing" if numbers[odd[0]] in (_UNGIVEN, None) else quoted(numbers[odd[0]])
            raise InputError(
                f"{at(odd[0])}, document {quoted(docs[odd[0]])} has {found} where a {what} belongs"
                f"{' (NaN cannot be ranked)' if found.lower() == quoted('nan') else ''}."
            )
    return Entries(part.name, queries, query, doc, value, notes=part.notes)


_UNGIVEN = object()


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


def _documents(name: str, query: object, entry: Any, kind: str) -> tuple[list[Any], list[Any]]:
    """One query's documents, and the score or grade of each."""
    if isinstance(entry, Mapping):
        return list(entry), list(entry.values())
    if isinstance(entry, Set) and kind == RUN and len(entry) > 1:
        raise InputError(
            f"{name}, query {quoted(query)} is a set, which has no order. Give a list."
        )
    if entry is None or isinstance(entry, str | int) or not hasattr(entry, "__iter__"):
        entry = [] if entry is None else [entry]
    listed = entry.tolist() if hasattr(entry, "tolist") else list(entry)
    if not {type(item) for item in listed} - {str, int}:
        return listed, [_UNGIVEN] * len(listed)
    pairs = [_document(name, query, item, kind) for item in listed]
    if all(
        isinstance(item, Mapping) and column_for("rank", list(item)) is not None for item in listed
    ):
        ranks = _floats(
            [list(item.values())[column_for("rank", list(item)) or 0] for item in listed]
        )
        pairs = [pairs[index] for index in np.argsort(ranks, kind="stable")]
    return [doc for doc, _ in pairs], [value for _, value in pairs]


def _document(name: str, query: object, item: Any, kind: str) -> tuple[Any, Any]:
    if isinstance(item, Mapping):
        fields, cells = list(item), list(item.values())
        doc = next(
            (at for role in ("doc", "id") if (at := column_for(role, fields)) is not None), None
        )
        own = column_for("id", fields)
        if own is not None and doc is not None and "id" not in str(fields[doc]).lower():
            doc = own  # {"id": …, "document": its text}
        roles = ("score",) if kind == RUN else ("grade", "score")
        value = next((at for role in roles if (at := column_for(role, fields)) is not None), None)
        if doc is not None:
            return id_of(cells[doc]), _UNGIVEN if value is None else cells[value]
    elif not isinstance(item, list | tuple):
        return id_of(item), _UNGIVEN
    elif len(item) == 2 and not isinstance(item[0], list | dict):
        return id_of(item[0]), item[1]
    raise InputError(
        f"{name}, query {quoted(query)} lists {quoted(item)}, where a document id belongs."
    )
