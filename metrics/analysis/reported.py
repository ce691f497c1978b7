"""Published figures as rows of a leaderboard or a summary, beside those that were evaluated."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import pandas as pd

from ..engine.rows import Row
from ..formatting import one_of, preview_list
from ..inputs.factors import CHECKPOINTS, DIRECTION, MEASURE, Value
from ..inputs.reported import REPORTED, ReportedRow
from ..measures.names import parse_measure
from ..notes import Note
from ..results import Results
from .layout import Layout, varying
from .pivot import Cell, Key, Pivot, pivot_of, with_best

_NO_VALUE = ""  # of a factor that a published row does not have


def marked(name: str) -> str:
    return f"{name} ({REPORTED})"


def headings_for(board: Results, measures: Sequence[str]) -> list[str]:
    """Return those of a table of published figures that would fill these measures' columns."""
    tasks = [n for n in varying(board.main_rows) if n in (board.kinds.dataset, "bits", "dims")]
    arrows = list(dict.fromkeys(row.arrow for row in board.main_rows))
    sums = [label for label in measures if parse_measure(label).parts]
    directed = [
        f"{arrow.replace(' ', '')} {label}" if len(arrows) > 1 else label
        for arrow in arrows
        for label in measures
        if label not in sums
    ]
    return ["name", *tasks, *directed, *sums]


def by_method(board: Results) -> dict[str, list[ReportedRow | None]]:
    """Return each published method's row in each of the board's directions, by its title."""
    rows = {(row.title, row.peer.direction): row for row in board.reported}
    return {
        title: [rows.get((title, direction)) for direction in board.directions] for title, _ in rows
    }


def with_reported_means(board: Results, table: pd.DataFrame) -> pd.DataFrame:
    """Return a table that has a row for each of the board's, with the published ones after it."""
    if not board.reported:
        return table
    reported = pd.DataFrame(
        {**row.factors, **board.key_of(row.peer), "system": row.name}
        | {label: row.mean(label) for label in board.measures}
        for row in board.reported
    )
    whole_numbers = {name: "Int64" for name in table if table[name].dtype.kind == "i"}
    own = table.astype(whole_numbers).assign(**{REPORTED: False})
    reported = reported[[name for name in table if name in reported]].assign(**{REPORTED: True})
    return pd.concat([own, reported], ignore_index=True)


def leaderboard(board: Results, layout: Layout) -> Pivot:
    """Return the pivot, with the published figures above its own rows."""
    pivot = pivot_of(board, layout)
    by_key: dict[Key, list[ReportedRow]] = {}
    names = {}
    for reported in board.reported:
        key = _key_of(reported, pivot)
        by_key.setdefault(key, []).append(reported)
        names[key] = reported.name
    cells = {
        (key, column): cell
        for key, reported in by_key.items()
        for column in pivot.column_keys
        if (cell := _cell(pivot, column, reported))
    }
    placed = {key: names[key] for key, _ in cells}
    notes = list(pivot.notes)
    if absent := [name for name in dict.fromkeys(names.values()) if name not in placed.values()]:
        shown = (*pivot.layout.rows[1:], *(pivot.layout.columns or ()))
        wanted = one_of(list(dict.fromkeys([MEASURE, *shown])))
        notes.append(
            Note(f"The published figures of {preview_list(absent)} are for no {wanted} shown here.")
        )
    if not cells:
        return replace(pivot, notes=notes)
    return replace(
        pivot,
        row_keys=[*placed, *pivot.row_keys],
        cells=with_best(cells | pivot.cells),
        reported=placed,
        notes=notes,
    )


def _key_of(reported: ReportedRow, pivot: Pivot) -> Key:
    """Its name stands for the first factor down that it has no value of."""
    down = pivot.layout.rows
    key = [reported.factors.get(name, _NO_VALUE) for name in down]
    if _NO_VALUE in key:
        key[key.index(_NO_VALUE)] = marked(reported.name)
    else:
        key[-1] = marked(f"{reported.name}, {pivot.title(down[-1], key[-1])}")
    return tuple(key)


def _cell(pivot: Pivot, column: Key, reported: Sequence[ReportedRow]) -> Cell | None:
    """Return the mean of the figures for all that an evaluated cell of its column is a mean of."""
    across = pivot.layout.columns or ()
    given = {name for row in reported for name in row.factors}
    # A published figure is that of a finished training, whichever checkpoint it is held against.
    if any(name not in (*given, *CHECKPOINTS, MEASURE) for name in across):
        return None
    down = {name: value for name, value in reported[0].factors.items() if name in pivot.layout.rows}
    in_column = (pivot.cells.get((row, column)) for row in pivot.row_keys)
    peers = (cell for cell in in_column if cell and not cell.lacking and _has(cell.rows[0], down))
    if (peer := next(peers, None)) is None:
        return None
    if parse_measure(peer.measure).parts:
        given.discard(DIRECTION)
    tasks = {tuple((name, row.factors[name]) for name in given) for row in peer.rows}
    values = [_mean(reported, dict(task), peer.measure) for task in tasks]
    if math.isnan(mean := fmean(values)):
        return None
    return Cell(peer.measure, (), mean, math.nan, peer.task, peer.judged_by)


def _has(row: Row | ReportedRow, factors: Mapping[str, Value]) -> bool:
    return factors.items() <= row.factors.items()


def _mean(reported: Sequence[ReportedRow], task: Mapping[str, Value], label: str) -> float:
    return next((row.mean(label) for row in reported if _has(row, task)), math.nan)
