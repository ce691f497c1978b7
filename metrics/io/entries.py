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
from ..notes import Note, Remedy
from ..ragged import Array
from . import limits
from .arrays import check_text_column
from .entry_checks import account, check_roles
from .entry_columns import QRELS, RUN, UNNAMED, choices_of, find_roles, rank_or_score
from .entry_lists import Log, as_table, flattened
from .formulas import unescaped
from .grades import grades_in
from .headers import NO_FIELD, choose_columns, has_header
from .order import is_later_stage, is_worst_first, second_scores, worst_first
from .parts import Part, once
from .pieces import check_understood
from .table import Column, Table, blanks_in, texts_of
from .table import coded as coded

_ENTRY_BYTES = 32
_WITHOUT_NUMBERS = {
    RUN: "score or rank, so its documents rank in the order listed",
    QRELS: "grade, so all its documents are taken as relevant",
}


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
    text: Column | None = None  # of each document, where a log has it
    are_distances: bool = False  # as the file has them; ``value`` is then their negative
    of_results: bool = False  # judgments that are flags or grades on a ranking


@once
def read_run(part: Part) -> Entries:
    if isinstance(part.content, Log) and part.content.path == part.content.roles.get("relevant"):
        raise InputError(
            f"{part.name} lists the relevant documents, but no field is known as the results. If "
            "one holds them, ",
            choose_columns(part.name, "results"),
            ".",
        )
    entries, table = _read(part, RUN)
    entries = replace(entries, notes=(*entries.notes, *second_scores(part, entries, table)))
    is_listed = isinstance(part.content, Log) and not any(
        isinstance(one, Mapping) for one in part.content.values()
    )
    if is_listed and not is_later_stage(part, entries):
        entries = _in_order_of_log(part, entries)
    elif is_worst_first(part, entries):
        entries = replace(entries, notes=(*entries.notes, worst_first(part, entries, table)))
    return _of_documents(part, entries)


@once
def read_qrels(part: Part) -> Entries:
    return unique_judgments(part)


def unique_judgments(part: Part, exported: bool = False) -> Entries:
    """Each (query, document) pair once. ``exported`` says that the table began as our CSV."""
    entries, table = _read(part, QRELS, exported)
    log = part.content if isinstance(part.content, Log) else Log()
    if log.is_ranking and "grade" not in dict(entries.roles):
        raise InputError(
            f"{part.name} holds what a system returned, and a ranking cannot judge itself. Give "
            f"the qrels too. If {log.path} does list the relevant documents, ",
            Remedy("columns", {"relevant": log.path}, part.name),
            ".",
        )
    of_results = log.of_results or (part.piece == QRELS and not log)
    if of_results:
        note = f"{part.name}: only the listed results are judged."
        notes = (*entries.notes, note)
        entries = replace(_of_documents(part, entries), notes=notes, of_results=True)
    query, doc = entries.query, entries.doc
    grade = np.ones(len(query)) if entries.value is None else entries.value
    if len(odd := np.flatnonzero(np.isinf(grade))):
        where = table.where(odd[0]) if table else f"document {quoted(doc[odd[0]])}"
        raise InputError(f"{part.name}, {where} has an infinite grade.")
    first = ragged.first_of_equals(query, coded(doc)[1])
    if of_results and (part.read_options.chunk_separator or "doc" in choices_of(part)):
        np.maximum.at(
            grade := grade.copy(), first, grade
        )  # a document is as good as its best chunk
        grade = grade[first]
    if len(clash := np.flatnonzero(grade != grade[first])):
        rows = int(first[clash[0]]), int(clash[0])
        both = [f"{grade[row]:g}" + (f" ({table.where(row)})" if table else "") for row in rows]
        raise InputError(
            f"{part.name} gives the query {quoted(entries.queries[query[rows[0]]])} and the "
            f"document {quoted(doc[rows[0]])} two grades: {both[0]} and {both[1]}. Keep one."
        )
    kept, notes = np.unique(first), entries.notes
    if (repeats := len(query) - len(kept)) and not of_results:
        notes += (f"{part.name}: {counted(repeats, 'repeated judgment')} counted once.",)
    return replace(
        entries, query=query[kept], doc=doc.take(kept), value=grade[kept], notes=notes, text=None
    )


def table_of(part: Part, kind: str) -> Table | None:
    """A row for each entry, under its header. None for a mapping to bare ids or numbers."""
    check_understood(part)
    if isinstance(part.content, Mapping):
        return as_table(part.name, part.content)
    table = _as_table(part.name, part.content, kind)
    if has_header(part, table):
        table = table.with_header(part.name)
    table.require_even(part.name)
    return table


def _read(part: Part, kind: str, exported: bool = False) -> tuple[Entries, Table | None]:
    if isinstance(part.content, Entries):
        return part.content, None
    name, table = part.name, table_of(part, kind)
    if table is None:
        lengths, doc, value = flattened(name, part.content, kind)
        queries, query = coded(texts_of(list(part.content)))
        check_text_column(name, queries)
        notes = (*part.notes, *account(part, None, {}))
        query = np.repeat(query.astype(np.int32), lengths)
        return Entries(name, queries, query, doc, value, notes=notes), None

    limits.check_items(name, len(table), _ENTRY_BYTES)
    roles = find_roles(part, table, kind)
    check_roles(part, table, roles, kind)
    of_log = part.content.notes if isinstance(part.content, Log) else ()
    notes = (*part.notes, *of_log, *account(part, table, roles))
    doc = table.ids(name, roles["doc"]) if "doc" in roles else _row_numbers(table)
    if "grade" in roles and (blank := blanks_in(table.texts(roles["grade"]))):
        if blank == len(table):
            raise InputError(f"{name} has no grades yet. Fill in the column of grades.")
        notes += (f"{name}: {counted(blank, 'pair')} with no grade, left unjudged.",)
        filled = np.asarray(pc.not_equal(table.texts(roles["grade"]), ""))
        table, doc = table.rows(filled), doc.filter(filled)
    queries, query = _queries(part, table, roles["query"])
    numbers = {
        role: grades_in(part, table, at) if role == "grade" else _numbers(name, table, role, at)
        for role, at in roles.items()
        if role not in ("query", "doc", "system", "text")
    }
    if UNNAMED in numbers:
        role = rank_or_score(name, query, numbers[UNNAMED])
        numbers[role], roles[role] = numbers[UNNAMED], roles.pop(UNNAMED)
        notes += (f"{name}: the third column was read as a {role}.",)
    elif not numbers and not isinstance(part.content, Mapping):
        notes += (f"{name} gives no {_WITHOUT_NUMBERS[kind]}.",)
    value = numbers.get("grade", numbers.get("score"))
    are_distances = value is None and "distance" in numbers
    if are_distances:
        value = -numbers["distance"]
    if exported or (part.form == "CSV" and {"query_id", "doc_id"} <= set(table.names or [])):
        queries, number = coded(unescaped(queries))
        query, doc = number.astype(query.dtype)[query], unescaped(doc)
    text = table.texts(roles["text"]) if "text" in roles else None
    if text is not None and roles["text"] == roles["doc"] and kind == RUN:
        notes += (f"{name}: passages are matched by their whole text.",)
    rank, played = numbers.get("rank"), tuple(roles.items())
    return Entries(
        name, queries, query, doc, value, rank, played, notes, text, are_distances
    ), table


def _row_numbers(table: Table) -> Column:
    return pa.array(np.arange(1, len(table) + 1)).cast(pa.string())


def _queries(part: Part, table: Table, column: int) -> tuple[Column, Array]:
    """A mapping also names the queries whose lists are empty."""
    queries, query = table.coded_ids(part.name, column)
    if isinstance(part.content, Mapping):
        every = coded(texts_of(list(part.content)))[0]
        queries, query = every, np.asarray(pc.index_in(queries, every))[query]
    check_text_column(part.name, queries)
    return queries, query


def _in_order_of_log(part: Part, entries: Entries) -> Entries:
    """A log's order is what the system returned, which tells what its scores are."""
    if entries.value is None:
        return entries
    name, query, rank = part.name, entries.query, entries.rank
    order = slice(None) if rank is None else np.lexsort((rank, query))
    follows = np.diff(query[order]) == 0
    if rank is not None:
        follows &= np.diff(rank[order]) > 0
    score = entries.value[order]
    rises, falls = follows & (score[1:] > score[:-1]), follows & (score[1:] < score[:-1])
    if not rises.any():
        return entries
    where = counted(len(np.unique(query[order][1:][rises])), "query")
    is_open = part.form and not entries.are_distances and "score" not in choices_of(part)
    if is_open and not falls.any():
        note = Note(f"{name}: its scores rise along every list, so they were read as distances.")
        entries = replace(entries, value=-entries.value, are_distances=True)
    elif rank is not None:
        note = Note.warning(
            f"{name}: the scores contradict the ranks in {where}. The ranks were followed."
        )
        entries = replace(entries, value=None, are_distances=False)
    else:
        role = "distance" if entries.are_distances else "score"
        keep = Note(" To keep the order, ", Remedy("columns", {role: NO_FIELD}, name), ".")
        note = Note.warning(
            f"{name}: the {role}s contradict the order of the results in {where}, and were "
            "followed.",
            keep if entries.roles and part.form else "",
        )
    return replace(entries, notes=(*entries.notes, note))


def _of_documents(part: Part, entries: Entries) -> Entries:
    """Each chunk as its document: its id up to the last separator."""
    separator = part.read_options.chunk_separator
    if separator is None:
        return entries
    halves = pc.split_pattern(entries.doc, separator, max_splits=1, reverse=True)
    if pc.any(pc.match_substring(entries.doc, separator)).as_py():
        note = f"{part.name}: ids are cut at their last {quoted(separator)}."
    else:
        note = f"{part.name}: no id holds the chunk separator {quoted(separator)}."
    return replace(entries, doc=pc.list_element(halves, 0), notes=(*entries.notes, note))


def _numbers(name: str, table: Table, role: str, column: int) -> Array:
    values = table.numbers(name, [column])[:, 0]
    if role == "rank" and values.dtype == np.int32:
        return values
    values = values.astype(np.float64, copy=False)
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
