"""Bring a run and its qrels together where they do not name their documents alike."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import counted, quoted
from ..notes import Note, Remedy
from .entries import Entries, read_qrels, read_run, table_of
from .entry_checks import spare_columns
from .entry_columns import RUN
from .formats.letor import FORM as LEARNING_TO_RANK
from .grid import numbers_in
from .parts import Part
from .table import Column, Table, is_number

_SAMPLE = 5000
_NUMBERED = r".[\W_](?i:chunk|part|page|passage|[cp])?[\W_]?\d+$"


def scores_by_row(run: Part, qrels: Part) -> Entries | None:
    """A ranker's scores, one for each row of a learning-to-rank file."""
    content = run.content
    if qrels.form != LEARNING_TO_RANK:
        return None
    if isinstance(content, Table) and content.width == 1:
        table = content if is_number(content.head(1)[0][0]) else content.with_header(run.name)
        scores = table.numbers(run.name, [0])[:, 0]
    elif isinstance(content, np.ndarray | list) and np.ndim(content[:1]) == 1:
        scores = numbers_in(run.name, content)
    else:
        return None
    rows = read_qrels(qrels)
    if len(scores) != len(rows.query) or np.isnan(scores).any():
        raise InputError(
            f"{run.name} has {counted(int((~np.isnan(scores)).sum()), 'score')}, but {qrels.name} "
            f"has {counted(len(rows.query), 'document')}. Give one score for each, in their order."
        )
    note = f"{run.name}: its scores were matched to the rows of {qrels.name} in order."
    return replace(
        rows, name=run.name, value=scores.astype(np.float64), roles=(), notes=(*run.notes, note)
    )


def way_to_match(run: Part, judged: Column) -> Note:
    """The field, or the cut of the ids, that would give a run the documents of the qrels."""
    if not run.form:
        return Note()
    with suppress(InputError):
        entries, known = read_run(run), set(pc.unique(judged).to_pylist())
        ids = entries.doc.slice(0, _SAMPLE).to_pylist()
        if separator := _separator(ids, known):
            remedy = Remedy("chunk_separator", separator, run.name)
            return Note(" If the run lists chunks of those documents, ", remedy, ".")
        table = table_of(run, RUN)
        for name, at in spare_columns(table, dict(entries.roles)).items() if table else ():
            if table and known.intersection(table.texts(at, _SAMPLE).to_pylist()):
                remedy = Remedy("columns", {"doc": name}, run.name)
                return Note(f" The field {quoted(name)} has their ids, so ", remedy, ".")
    return Note()


def chunks_among(run: Part, listed: Column, judged: Column) -> Note | None:
    """For a run that names some documents as the qrels do, and others by their numbered chunks."""
    if not run.form or run.read_options.chunk_separator:
        return None
    ids = listed.slice(0, _SAMPLE // 5)
    numbered = ids.filter(pc.match_substring_regex(ids, _NUMBERED)).to_pylist()
    known = set(judged.slice(0, _SAMPLE).to_pylist()) if numbered else set()
    for one in numbered:
        separator = None if one in known else _separator([one], known)
        # Judged ids that hold the separator would be cut too, so it marks no chunks.
        if separator and not any(separator in doc for doc in known):
            return Note.warning(
                f"{run.name} lists ids such as {quoted(one)}, which do not count as the judged "
                f"{quoted(one.rpartition(separator)[0])}. If they are chunks of such documents, ",
                Remedy("chunk_separator", separator, run.name),
                ".",
            )
        if separator:
            break
    return None


def _separator(ids: list[str], known: set[str]) -> str | None:
    """What stands between a known document's id and the chunk's own name or number."""
    for one in ids:
        for mark in reversed(list(re.finditer(r"[\W_]", one))):
            if one[: mark.start()] in known:
                rest = one[mark.start() :]
                starts = (rest[:n] for n in range(1, len(rest) + 1))
                return next(start for start in starts if one.rfind(start) == mark.start())
    return None
