"""Judgments that add to the qrels, such as a pool that was graded elsewhere."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import counted
from ..ragged import Array
from .entries import Entries, coded, read_qrels, unique_judgments
from .entry_columns import QRELS, columns_of
from .headers import column_for
from .parts import Part, once
from .table import Column, Table, joined

MODEL_LABELLED = "model-labelled"


@once
def read_judgments(part: Part) -> Entries:
    """As qrels, but a pair with a blank grade stays unjudged."""
    if not isinstance(part.content, Table):
        return read_qrels(part)
    table, roles = columns_of(part, part.content, QRELS)
    filled = np.zeros(len(table), dtype=bool)
    if "grade" in roles:
        filled = np.asarray(pc.not_equal(table.texts(roles["grade"]), ""))
    if not filled.any():
        raise InputError(f"{part.name} has no grades yet. Fill in a column named grade.")
    notes = part.notes
    if blank := int((~filled).sum()):
        notes += (f"{part.name}: {counted(blank, 'pair')} with no grade, left unjudged.",)
    table = table.rows(filled)
    if (source := column_for("source", table.names or [])) is not None:
        by_model = pc.sum(pc.starts_with(table.texts(source), MODEL_LABELLED)).as_py()
        if by_model:
            notes += (f"{part.name}: {by_model:,} of its grades are {MODEL_LABELLED}.",)
    read_options = replace(part.read_options, header=table.names is not None)
    graded = replace(part, content=table, notes=notes, read_options=read_options)
    return unique_judgments(graded, exported=True)


def merged(qrels: Entries, additions: Sequence[Entries]) -> Entries:
    """The later grade of a pair wins."""
    for more in additions:
        queries, query, pair = _pairs(qrels, more)
        grade = np.concatenate([np.asarray(qrels.value), np.asarray(more.value)])
        old, new = np.split(pair, [len(qrels.query)])
        kept = np.flatnonzero(np.append(~np.isin(old, new), np.ones(len(new), dtype=bool)))
        note = f"{more.name} adds {counted(len(kept) - len(old), 'judgment')} to {qrels.name}"
        if changed := _clashes(qrels, more, pair):
            note += f", and changes {changed:,}"
        doc = joined([qrels.doc, more.doc]).take(kept).cast(pa.string())
        notes = (*qrels.notes, f"{note}.", *more.notes)
        qrels = Entries(qrels.name, queries, query[kept], doc, grade[kept], notes=notes)
    return qrels


def clashes(one: Entries, other: Entries) -> int:
    """The pairs to which the two give different grades."""
    return _clashes(one, other, _pairs(one, other)[2])


def _clashes(one: Entries, other: Entries, pair: Array) -> int:
    pairs = np.split(pair, [len(one.query)])
    _, mine, theirs = np.intersect1d(pairs[0], pairs[1], return_indices=True)
    return int((np.asarray(one.value)[mine] != np.asarray(other.value)[theirs]).sum())


def _pairs(one: Entries, other: Entries) -> tuple[Column, Array, Array]:
    """The query ids of both; and each entry's query, and its pair, as numbers."""
    queries, number = coded(joined([one.queries, other.queries]))
    query = number[np.append(one.query, other.query + len(one.queries))]
    docs, doc = coded(joined([one.doc, other.doc]))
    return queries, query, query * len(docs) + doc
