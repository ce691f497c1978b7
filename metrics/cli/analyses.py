"""The tables that ``--slice``, ``--show`` and ``--analyse`` ask for."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from .. import analysis
from ..engine.blocks import Progress
from ..errors import InputError
from ..formatting import one_of, quoted
from ..inputs.extras import Extras
from ..report import tables
from ..report.board import Board
from ..report.comparisons import comparable_measures
from ..report.likeness import overlaps, with_fusion
from ..report.query_view import query_view
from ..report.unknowns import cut_measures, downstream, downstream_tables, unjudged_tables


def more_tables(
    board: Board,
    extras: Extras,
    baseline: str | None,
    options: Mapping[str, Any],
    progress: Progress | None,
    notes: list[str],
) -> dict[str, pd.DataFrame]:
    """It adds its own to the ``notes``."""
    k = max(board.request.ks)

    def by_row(find: Callable[..., pd.DataFrame], *arguments: int) -> pd.DataFrame:
        found = [
            (row, find(row.source, *arguments, progress=progress, **row.settings))
            for row in board.main_rows
        ]
        return tables.stacked(board, found)

    analyses: dict[str, Callable[[], pd.DataFrame]] = {
        "intervals": lambda: tables.intervals(board),
        "overlap": lambda: _by_direction(board, lambda way: overlaps(board, way, progress)),
        "fusion": lambda: tables.summary(with_fusion(board)[0]),
        "unjudged": lambda: unjudged_tables(board, cut_measures(board) or [f"nDCG@{k}"]),
        "scores": lambda: by_row(analysis.score_distribution),
        "hubs": lambda: by_row(analysis.hubs, k),
        "confusions": lambda: by_row(analysis.confusions, k),
    }
    found = {name: analyses[name]() for name in options["analyse"] if name != "answers"}
    if options["answers"] or "answers" in options["analyse"]:
        answers = downstream(board, extras.answers, baseline)
        found |= downstream_tables(answers)
        notes += answers.notes
    if by := options["slice"]:
        found["slices"] = _by_direction(
            board, lambda way: _slices(board, way, extras, by, baseline)
        )
    if options["show"] is not None:
        found["ranking"] = _ranking(board, extras, options["show"], k)
    return found


def _by_direction(board: Board, find: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
    found = {direction: find(direction) for direction in board.directions}
    table = pd.concat(found, names=["direction"]).reset_index(0, drop=not board.has_directions)
    return table.reset_index(drop=True)


def _slices(board: Board, way: str, extras: Extras, by: str, baseline: str | None) -> pd.DataFrame:
    slicers = extras.slicers(board.rows_in(way)[board.systems[0]].source)
    name = next((name for name in slicers if by in (name, name.removesuffix(" items"))), None)
    if name is None:
        raise InputError(f"There is no {quoted(by)} to slice by. Choose {one_of(list(slicers))}.")
    if not (labels := comparable_measures(board)):
        raise InputError("Slices need a measure that is a mean over queries.")
    found = {m: analysis.slices(board.results(way), m, slicers[name], baseline) for m in labels}
    return pd.concat(found, names=["measure"]).reset_index(0)


def _ranking(board: Board, extras: Extras, query: str, k: int) -> pd.DataFrame:
    _, panels = query_view(
        list(board.rows_in(board.directions[0]).values()), query, k, extras.captions
    )
    found = []
    for panel in panels:
        table, texts = panel.table.drop(columns="top"), [text or "" for text, _ in panel.captions]
        found.append(
            (panel.row, (table.assign(text=texts) if any(texts) else table).reset_index(drop=True))
        )
    return tables.stacked(board, found)
