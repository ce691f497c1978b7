"""A scoreboard as Plotly figures."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..measures.curves import CURVES
from ..ragged import Array
from .board import Board, Row
from .tables import rank_column, rank_histogram

# Okabe and Ito's colours, less the black and yellow that vanish on a dark or a light page.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#8C8C8C")

_EXACT_POINTS = 1000
_SPACED_POINTS = 500
_MOST_MARKERS = 25
_AXIS_TITLES = {"R": "R (results retrieved)", "K": "K (results retrieved)"}


def colour_of(board: Board, system: str) -> str:
    return PALETTE[board.systems.index(system) % len(PALETTE)]


def curve_figure(
    board: Board, name: str, log_axis: bool = False, tie_band: bool = False
) -> go.Figure:
    figure = go.Figure()
    for row in board.main_rows:
        table = row.result.curves[name]
        table = table.iloc[_drawn(len(table))]
        along, *columns = (str(column) for column in table if column not in ("Worst", "Best"))
        x, y = columns if len(columns) == 2 else (along, columns[0])
        colour, label = colour_of(board, row.system), _literal(board.label(row))
        if tie_band and "Worst" in table:
            figure.add_scatter(
                x=np.concatenate([table[x], table[x][::-1]]),
                y=np.concatenate([table["Best"], table["Worst"][::-1]]),
                fill="toself",
                fillcolor=colour,
                opacity=0.18,
                mode="none",
                hoverinfo="skip",
                legendgroup=label,
                showlegend=False,
            )
        point = f" at {along} %{{customdata:,}}, {x} %{{x:.4f}}" if x != along else ""
        figure.add_scatter(
            x=table[x].to_numpy(),
            y=table[y].to_numpy(),
            customdata=table[along].to_numpy() if point else None,
            name=label,
            meta=[label],
            legendgroup=label,
            mode="lines+markers" if len(table) <= _MOST_MARKERS else "lines",
            line={"color": colour, "width": 2.2, "dash": _dash(board, row)},
            hovertemplate=f"%{{meta[0]}}: <b>%{{y:.4f}}</b>{point}<extra></extra>",
        )
    by_rank = x in _AXIS_TITLES
    title = CURVES[name].title if "@" in CURVES[name].title else y
    figure.update_layout(**_layout(), hovermode="x unified" if x == along else "closest")
    figure.update_xaxes(title=_AXIS_TITLES.get(x, x), hoverformat=",")
    if log_axis and by_rank:
        ticks = np.outer(10 ** np.arange(12), [1, 2, 5] if table[x].max() <= 1000 else [1]).ravel()
        figure.update_xaxes(type="log", tickvals=ticks, tickformat=",")
    figure.update_yaxes(title=title, rangemode="tozero")
    return figure


def rank_figure(board: Board, rows: Sequence[Row], first_rank: int) -> go.Figure:
    counts = rank_histogram(rows, first_rank)
    figure = go.Figure()
    for index, row in enumerate(rows):
        label = _literal(row.system)
        figure.add_bar(
            x=counts.index.tolist(),
            y=counts[index].tolist(),
            name=label,
            meta=[label],
            marker_color=colour_of(board, row.system),
            hovertemplate="%{meta[0]}: <b>%{y:,}</b><extra></extra>",
        )
    figure.update_layout(**_layout(), hovermode="x unified", barmode="group")
    figure.update_xaxes(
        title=f"{rank_column(first_rank)} of the first relevant item", type="category"
    )
    figure.update_yaxes(title="Queries")
    return figure


def _layout() -> dict[str, Any]:
    return {
        "showlegend": True,
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        "margin": {"l": 10, "r": 10, "t": 40, "b": 10},
        "hoverlabel": {"namelength": -1},
    }


def _dash(board: Board, row: Row) -> str:
    """Dashes tell the directions apart, and the systems once the colours run out."""
    round_of_colours = board.systems.index(row.system) // len(PALETTE)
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


def _literal(text: str) -> str:
    """Plotly reads tags in names, and expands %{…} in them."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")
