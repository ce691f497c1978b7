"""A measure against a number that the systems differ in, such as the epoch or the code length."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING

import plotly.graph_objects as go

from ..charts.theme import literal, new_figure, styles_of
from ..engine.blocks import Progress
from ..inputs.factors import DATASET, DIRECTION, MEASURE, SEED
from ..measures.names import parse_measure
from .definition import Analysis, Finding, Focus, Table
from .pivot import Layout, Pivot, filtered, numeric, pivot_of, varying

if TYPE_CHECKING:
    from ..scoreboard import Scoreboard

_MOST_TICKS = 12


def sweep_of(board: "Scoreboard", factor: str, layout: Layout) -> Pivot:
    """A line in each row, with the factor across. Seeds and datasets are averaged."""
    lines = [
        name for name in varying(filtered(board, layout)) if name not in (factor, SEED, DATASET)
    ]
    return pivot_of(
        board, Layout(tuple(lines or [MEASURE]), (factor,), layout.measures[:1], layout.only)
    )


def best_point(sweep: Pivot) -> str:
    """In words, for each direction."""
    (factor,), measure = sweep.layout.columns or (), parse_measure(sweep.layout.measures[0])
    titles, sentences = dict(zip(sweep.row_keys, sweep.headings(False), strict=True)), []
    points = {place: cell for place, cell in sweep.cells.items() if not math.isnan(cell.mean)}
    for direction in dict.fromkeys(cell.rows[0].factors.get(DIRECTION) for cell in points.values()):
        own = [p for p, cell in points.items() if cell.rows[0].factors.get(DIRECTION) == direction]
        line, (value,) = best = max(own, key=lambda place: measure.sign * points[place].mean)
        where = f", for {', '.join(titles[line])}" if len(titles) > 1 else ""
        figure = f"{measure.label} {measure.format(points[best].mean)}"
        if len({points[place].task for place in own}) > 1:
            return f"The points have different queries or judgments, so no {factor} is named best."
        sentences.append(f"{sweep.title(factor, value)} is best{where}: {figure}.")
    return " ".join(sentences) or f"No {factor} has a value on every dataset."


def sweep_figure(sweep: Pivot) -> go.Figure:
    (factor,), label = sweep.layout.columns or (), sweep.layout.measures[0]
    means, deviations, styles = sweep.frame(), sweep.frame("std"), styles_of(sweep.row_titles)
    figure = new_figure(literal(factor), literal(label), showlegend=len(styles) > 1)
    for at, (title, style) in enumerate(styles.items()):
        figure.add_scatter(
            x=means.columns.tolist(),
            y=means.iloc[at].tolist(),
            error_y={"array": deviations.iloc[at].tolist(), "thickness": 1.2, "width": 3},
            name=literal(title),
            mode="lines+markers",
            line={"color": style.colour},
            marker={"symbol": style.marker, "size": 8},
            hovertemplate="%{x}: <b>%{y:.4f}</b>",
        )
    steps = means.columns.tolist()
    doubling = len(steps) > 2 and steps[0] > 0 and all(b >= 2 * a for a, b in pairwise(steps))
    ticks = steps if len(steps) <= _MOST_TICKS else None
    return figure.update_xaxes(type="log" if doubling else "linear", tickvals=ticks)


def _find(board: "Scoreboard", focus: Focus, progress: Progress | None) -> Finding:
    sweep = sweep_of(board, focus.by, Layout(measures=(focus.measure,)))
    table = sweep.records().drop(columns=["measure", "best", "outcome"])
    return Finding(
        best_point(sweep),
        [Table("sweep", table, " ".join(sweep.legend()))],
        {"sweep": lambda: sweep_figure(sweep)},
        sweep.notes,
    )


SWEEP = Analysis(
    "sweep",
    "Sweep",
    "systems that differ in a number, such as the epoch or the bits",
    lambda board: numeric(filtered(board, Layout())),
    _find,
    per=("measure",),
    picks=("by",),
    measures=lambda board: board.measures,
    bys=lambda board, focus: numeric(filtered(board, Layout())),
    apart=True,
    in_report=True,
)
