"""What a scoreboard of runs leaves unjudged, and what its retrieval does for the answers."""

from collections.abc import Sequence

import pandas as pd

from ..analysis.downstream import Downstream, answers
from ..analysis.pooled_runs import PooledRuns
from ..analysis.unknown import cut_of, scenarios, unjudged
from ..errors import InputError
from ..io.answers import has_answers
from ..io.parts import Part
from ..notes import Note
from ..sources.run import Run
from .board import Board

_MOST_UNASKED = 1_000_000  # results in a run's tops, for a warning that nobody waits for


def cut_measures(board: Board) -> list[str]:
    """Those that the scenarios apply to, the leading one first."""
    if not all(isinstance(source, Run) for source in board.sources.values()):
        return []
    labels = dict.fromkeys([board.leading_measure, *board.measures])
    return [label for label in labels if cut_of(label)]


def unjudged_table(board: Board, label: str) -> pd.DataFrame:
    settings = board.rows[0].settings
    return board.remembered((unjudged, label), lambda: unjudged(board.sources, label, **settings))


def reversals(board: Board) -> list[Note]:
    """Warnings, on the leading measure, that the unjudged could change the order of systems."""
    first = board.rows[0]
    cuts = {label: min(cut_of(label) or 0, first.source.longest) for label in cut_measures(board)}
    labels = [m for m, k in cuts.items() if k * len(first.source.query_ids) <= _MOST_UNASKED]
    if len(board.systems) < 2 or not labels:
        return []

    def find() -> pd.DataFrame:
        if first.conventions.unjudged == "drop":
            return unjudged_table(board, labels[0])
        pooled_runs = PooledRuns.of(board.sources, cut_of(labels[0]) or 1, first.conventions)
        return scenarios(pooled_runs, labels[0])

    try:
        return [
            *map(Note.warning, board.remembered((scenarios, labels[0]), find).attrs["warnings"])
        ]
    except InputError as error:
        return [Note.warning(f"The unjudged documents could not be weighed. {error}")]


def any_answers(board: Board, tables: Sequence[Part]) -> bool:
    return bool(tables) or any(one.log and has_answers(one.log) for one in board.sources.values())


def downstream(board: Board, tables: Sequence[Part], baseline: str | None) -> Downstream:
    k, settings = max(board.request.ks), board.rows[0].settings
    return board.remembered(
        (answers, *tables, k, *board.measures, baseline),
        lambda: answers(board.sources, tables, k, board.measures, baseline=baseline, **settings),
    )


def downstream_tables(found: Downstream) -> dict[str, pd.DataFrame]:
    tables = {f"answer_{name}": getattr(found, name) for name in found._fields if name != "notes"}
    return {name: table for name, table in tables.items() if len(table)}


def unjudged_tables(board: Board, labels: Sequence[str]) -> pd.DataFrame:
    found = {label: unjudged_table(board, label) for label in labels}
    return pd.concat(found, names=["measure"]).reset_index(0)


def further_findings(
    board: Board, tables: Sequence[Part], baseline: str | None
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Whichever of the two views applies, for a report; with notes on what could not be had."""
    found, notes = {}, []
    try:
        if labels := cut_measures(board)[:1]:
            found["unjudged"] = unjudged_tables(board, labels)
        if any_answers(board, tables):
            outcome = downstream(board, tables, baseline)
            found |= downstream_tables(outcome)
            notes += outcome.notes
    except InputError as error:
        notes.append(str(error))
    return found, notes
