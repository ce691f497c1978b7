"""Judgments that add to the qrels, such as a pool that was graded elsewhere."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import pluralize, preview_list, quoted
from ..notes import Note
from ..ragged import Array
from .doubts import GUESSES
from .fields import column_for, field_for, has_header
from .parts import NUMBER, QRELS, Part, once
from .pieces import listing_of, whole_of
from .runs import Entries, judgments_in, read_qrels
from .table import Column, Table, blanks_in, factorize, is_number, joined

MODEL_LABELLED = "model-labelled"
ALLOWED = "allowed_grades"  # the column in which a pool's file says which grades it takes
_SAMPLE = 50
_IS_POOL = re.compile("pool|judged", re.I)
_OF_THE_FORM = ("query_id", "doc_id", "query_text", "doc_text", ALLOWED)


@once
def read_judgments(part: Part) -> Entries:
    """Read them as qrels that must have grades, and may say who gave them."""
    if not isinstance(part.content, Table):
        return read_qrels(part)
    listing = listing_of(part, QRELS)
    table, roles = listing.table, listing.roles
    graded = next((roles[role][0] for role in ("grade", NUMBER, "score") if role in roles), None)
    is_form = any(name in table.fields for name in _OF_THE_FORM[2:]) or _IS_POOL.search(part.name)
    if graded is None and {"query", "doc"} <= roles.keys() and is_form:
        raise InputError(f"{part.name} has no grades yet. Fill in a column named grade.")
    entries = judgments_in(part, is_exported=True)
    if ALLOWED in table.fields:
        _check_allowed(entries, next(filter(None, table.field(ALLOWED).to_pylist()), ""))
    notes = tuple(note for note in entries.notes if Note.of(note).topic != GUESSES)
    if graded and (source := field_for("source", table.fields)):
        sources = table.field(source).filter(pc.not_equal(table.field(graded), ""))
        if by_model := pc.sum(pc.starts_with(sources, MODEL_LABELLED)).as_py():
            notes += (f"{part.name}: {by_model:,} of its grades are {MODEL_LABELLED}.",)
    return replace(entries, notes=notes)


def _check_allowed(entries: Entries, scale: str) -> None:
    """The scale reads like ``0 = Not relevant | 1 = Relevant``."""
    allowed = [float(grade) for grade in re.findall(r"(\d+\.?\d*(?:e[-+]\d+)?) =", scale)]
    grades = np.asarray(entries.value)
    odd = np.flatnonzero(~np.isclose(grades[:, None], allowed).any(axis=1))
    if allowed and len(odd):
        query, doc = entries.queries[entries.query[odd[0]]], entries.doc[odd[0]]
        raise InputError(
            f"{entries.name} gives the query {quoted(query)} and the document {quoted(doc)} a "
            f"grade of {grades[odd[0]]:g}, but its column {ALLOWED} says {scale}. Correct "
            f"{pluralize(len(odd), 'grade')}."
        )


def no_common_query(name: str, queries: Iterable[str], known: Iterable[str]) -> InputError:
    return InputError(
        f"{name} has no query in common with the runs or the qrels, so it is meant for others. It "
        f"has {preview_list(queries, 3)}; they have {preview_list(known, 3)}."
    )


def holds_grades(part: Part) -> bool:
    """True for qrels, and for a pool in which anything is filled in."""
    if not isinstance(table := whole_of(part).content, Table):
        return False
    if not has_header(part, table):  # by most of its lines, as an untidy one must not undo that
        rows = [[*filter(None, row)] for row in table.head(_SAMPLE)]
        return 2 * sum(len(row) == 4 and is_number(row[3]) for row in rows) > len(rows)
    table = table.with_header(part.name)
    names = list(table.names or [])
    query, doc, grade = (column_for(role, names) for role in ("query", "doc", "grade"))
    columns = [] if query is None or doc is None or grade is None else [grade]
    if ALLOWED in names:  # a judge may have added a column of their own to the form
        columns = [at for at, name in enumerate(names) if name not in _OF_THE_FORM]
    return any(blanks_in(table.texts(at)) < len(table) for at in columns)


def merged(qrels: Entries, additions: Sequence[Entries]) -> Entries:
    """The later grade of a pair wins."""
    for at, more in enumerate(additions):
        queries, query, pair = _pairs(qrels, more)
        grade = np.concatenate([np.asarray(qrels.value), np.asarray(more.value)])
        old, new = np.split(pair, [len(qrels.query)])
        kept = np.flatnonzero(np.append(~np.isin(old, new), np.ones(len(new), dtype=bool)))
        note = f"{more.name} adds {pluralize(len(kept) - len(old), 'judgment')} to {qrels.name}"
        if changed := _clashes(qrels, more, pair):
            note += f", and changes {changed:,}"
        doc = joined([qrels.doc, more.doc]).take(kept).cast(pa.string())
        notes = (*qrels.notes, f"{note}.", *more.notes)
        notes += tuple(
            Note.warning(
                f"{earlier.name} and {more.name} give different grades to "
                f"{pluralize(disputed, 'pair')}, and the later file counts. To see those pairs and "
                "settle them, add both files to a judging set."
            )
            for earlier in additions[:at]
            if (disputed := clashes(earlier, more))
        )
        top, high = (np.max(np.asarray(side.value), initial=0) for side in (qrels, more))
        if high > top > 0:
            notes += (
                Note.warning(
                    f"{more.name} has a grade of {high:g}, but the grades of {qrels.name} end at "
                    f"{top:g}. If that is a slip, correct it: it changes the scale."
                ),
            )
        entries = Entries(qrels.name, queries, query[kept], doc, grade[kept], notes=notes)
        qrels = replace(entries, of_results=qrels.of_results, by_text=qrels.by_text)
    return qrels


def clashes(first: Entries, other: Entries) -> int:
    """Count the pairs to which the two give different grades."""
    return _clashes(first, other, _pairs(first, other)[2])


def agree(first: Entries, other: Entries) -> bool:
    """True if two logs' judgments overlap, and are the same wherever they do.

    Flags on results overlap in the pairs that both list, and any others in whole queries.
    """
    _, query, pair = _pairs(first, other)
    mine, theirs = slice(len(first.query)), slice(len(first.query), None)
    is_shared = np.isin(pair, np.intersect1d(pair[mine], pair[theirs]))
    if not is_shared.any() or _clashes(first, other, pair) or first.of_results != other.of_results:
        return False
    is_relevant = np.concatenate([np.asarray(first.value), np.asarray(other.value)]) > 0
    in_shared_query = np.isin(query, np.intersect1d(query[mine], query[theirs]))
    return first.of_results or bool(is_shared[is_relevant & in_shared_query].all())


def _clashes(first: Entries, other: Entries, pair: Array) -> int:
    pairs = np.split(pair, [len(first.query)])
    _, mine, theirs = np.intersect1d(pairs[0], pairs[1], return_indices=True)
    return int((np.asarray(first.value)[mine] != np.asarray(other.value)[theirs]).sum())


def _pairs(first: Entries, other: Entries) -> tuple[Column, Array, Array]:
    """Return the query ids of both; and each entry's query, and its pair, as numbers."""
    queries, number = factorize(joined([first.queries, other.queries]))
    query = number[np.append(first.query, other.query + len(first.queries))]
    docs, doc = factorize(joined([first.doc, other.doc]))
    return queries, query, query * len(docs) + doc
