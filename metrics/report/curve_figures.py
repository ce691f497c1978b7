"""A scoreboard's curves and ranks as Plotly figures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts.theme import literal, new_figure
from ..engine.job import Job
from ..engine.rows import Row
from ..engine.sensitivity import is_allowed
from ..measures.curves import CURVES
from ..ragged import Array
from .tables import BAND_COLUMNS, rank_column, rank_histogram

if TYPE_CHECKING:
    from ..scoreboard import Scoreboard

# Worked out along with the means, so that they are there at once.
USUAL_CURVES = ("precision", "recall")
_EXACT_POINTS = 1000
_SPACED_POINTS = 500
_MOST_MARKERS = 25
_AXIS_TITLES = {"R": "R (results retrieved)", "K": "K (results retrieved)"}


def possible_curves(board: "Scoreboard") -> dict[str, str]:
    """The titles of the curves that have a meaning for every system, under its conventions."""
    return {
        name: curve.title
        for name, curve in CURVES.items()
        if all(
            is_allowed(row.source, Job((), "", row.conventions, (name,))) for row in board.main_rows
        )
    }


def has_tie_band(board: "Scoreboard") -> bool:
    curves = (
        row.result.curves["precision"] for row in board.rows if "precision" in row.result.curves
    )
    return any((curve["Best"] > curve["Worst"] + 5e-5).any() for curve in curves)


def curve_figure(
    board: "Scoreboard", name: str, log_axis: bool = False, tie_band: bool = False
) -> go.Figure:
    figure = new_figure("", "")
    for row in board.main_rows:
        whole = row.result.curves[name]
        table = whole.iloc[_drawn(len(whole))]
        along, *columns = (str(column) for column in table if column not in BAND_COLUMNS)
        x, y = columns if len(columns) == 2 else (along, columns[0])
        colour, label = board.styles[row.system].colour, literal(board.label(row))
        if tie_band and "Worst" in table:
            _shade(figure, table[[x, "Worst", "Best"]], colour, label)
        if "Low" in table:
            _shade(figure, whole[[x, "Low", "High"]].dropna(), colour, label)
        point = f" at {along} %{{customdata:,}}, {x} %{{x:.4f}}" if x != along else ""
        figure.add_scatter(
            x=table[x].to_numpy(),
            y=table[y].to_numpy(),
            customdata=table[along].to_numpy() if point else None,
            name=label,
            meta=[label],
            legendgroup=label,
            mode="lines+markers" if len(table) <= _MOST_MARKERS else "lines",
            marker={"symbol": board.styles[row.system].marker},
            line={"color": colour, "width": 2.2, "dash": _dash(board, row)},
            hovertemplate=f"%{{meta[0]}}: <b>%{{y:.4f}}</b>{point}<extra></extra>",
        )
    by_rank = x in _AXIS_TITLES
    title = CURVES[name].title if "@" in CURVES[name].title else y
    figure.update_layout(hovermode="x unified" if x == along else "closest")
    figure.update_xaxes(title=_AXIS_TITLES.get(x, x), hoverformat=",")
    if log_axis and by_rank:
        ticks = np.outer(10 ** np.arange(12), [1, 2, 5] if table[x].max() <= 1000 else [1]).ravel()
        figure.update_xaxes(type="log", tickvals=ticks, tickformat=",")
    figure.update_yaxes(title=title, rangemode="tozero")
    return figure


def _shade(figure: go.Figure, table: pd.DataFrame, colour: str, label: str) -> None:
    x, low, high = table.to_numpy().T
    figure.add_scatter(
        x=np.concatenate([x, x[::-1]]),
        y=np.concatenate([high, low[::-1]]),
        fill="toself",
        fillcolor=colour,
        opacity=0.18,
        mode="none",
        hoverinfo="skip",
        legendgroup=label,
        showlegend=False,
    )


def rank_figure(board: "Scoreboard", rows: Sequence[Row], first_rank: int) -> go.Figure:
    counts = rank_histogram(rows, first_rank)
    title = f"{rank_column(first_rank)} of the first relevant item"
    figure = new_figure(title, "Queries", hovermode="x unified", barmode="group")
    for index, row in enumerate(rows):
        label = literal(row.system)
        figure.add_bar(
            x=counts.index.tolist(),
            y=counts[index].tolist(),
            name=label,
            meta=[label],
            marker_color=board.styles[row.system].colour,
            hovertemplate="%{meta[0]}: <b>%{y:,}</b><extra></extra>",
        )
    return figure.update_xaxes(type="category")


def _dash(board: "Scoreboard", row: Row) -> str:
    """Dashes tell the directions apart, and the systems once the colours run out."""
    round_of_colours = board.styles[row.system].round
    second_direction = row.direction != board.rows[0].direction
    return ("solid", "dot", "dash", "dashdot")[(2 * round_of_colours + second_direction) % 4]


def _drawn(points: int) -> Array:
    """Which points to draw: all the first, then enough for a linear or a log axis."""
    if points <= _EXACT_POINTS + 2 * _SPACED_POINTS:
        return np.arange(points)
    spaced = [space(_EXACT_POINTS, points, _SPACED_POINTS) for space in (np.linspace, np.geomspace)]
    round_numbers = np.outer(10 ** np.arange(3, 12), np.arange(1, 10)).ravel()
    ranks = np.concatenate([np.arange(1, _EXACT_POINTS), *map(np.rint, spaced), round_numbers])
    return np.unique(ranks[ranks <= points]).astype(np.int64) - 1
