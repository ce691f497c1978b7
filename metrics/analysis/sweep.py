"""A measure against a number that the systems differ in, such as the epoch or the code length."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from ..charts.lines import Chart, Line, plotly_figure
from ..charts.theme import styles_of
from ..engine.blocks import Progress
from ..inputs.factors import DIRECTION, MEASURE
from ..measures.names import parse_measure
from ..results import Results
from .checkpoints import BEST
from .definition import COMPARE, Analysis, Finding, FindingTable, Focus
from .layout import Layout, best_of, filtered, numeric, varying
from .pivot import Pivot, panel_columns, pivot_of

_MOST_TICKS = 12


def sweep_of(board: Results, factor: str, layout: Layout, apart: Sequence[str] = ()) -> Pivot:
    """Return a line in each row, with the factor across.

    Seeds and datasets are averaged, unless apart.
    """
    averaged = (
        board.kinds.seed,
        board.kinds.dataset,
        *([DIRECTION] if layout.average_directions else []),
    )
    to_pick = [name for name in best_of(board, layout) if name != factor]
    only = tuple(kept for kept in layout.only if kept != (factor, (BEST,)))
    hidden = (factor, *averaged, *to_pick)
    lines = [name for name in varying(filtered(board, layout)) if name not in hidden]
    sweep = replace(
        layout,
        rows=tuple(dict.fromkeys([*apart, *lines])) or (MEASURE,),
        columns=(factor,),
        measures=layout.measures[:1],
        only=only,
        baseline=None,
        mean_over_datasets=False,
    )
    return pivot_of(board, sweep)


def best_point(sweep: Pivot) -> str:
    """Return the best point of each direction, in words."""
    (factor,) = sweep.layout.columns or ()
    measure = parse_measure(sweep.layout.measures[0])
    titles = dict(zip(sweep.row_keys, sweep.headings(False), strict=True))
    sentences = []
    points = {place: cell for place, cell in sweep.cells.items() if not math.isnan(cell.mean)}
    for direction in dict.fromkeys(cell.rows[0].factors.get(DIRECTION) for cell in points.values()):
        places = [
            p for p, cell in points.items() if cell.rows[0].factors.get(DIRECTION) == direction
        ]
        line, (value,) = best = max(places, key=lambda place: measure.sign * points[place].mean)
        named = dict(zip(sweep.layout.rows, titles[line], strict=False))
        toward = f"For {named.pop(DIRECTION)}, the" if DIRECTION in named else "The"
        whose = f"{', '.join(named.values())} at " if named and len(titles) > 1 else ""
        figure = f"{measure.label} is {measure.format(points[best].mean)}"
        if len({points[place].task for place in places}) > 1:
            return f"The points have different queries or judgments, so no {factor} is named best."
        sentences.append(f"{toward} best is {whose}{sweep.title(factor, value)}, where {figure}.")
    return " ".join(sentences) or f"No {factor} has a value on every dataset."


def sweep_chart(sweep: Pivot, panels: Sequence[str] | None = None) -> Chart:
    """``panels`` are some of its rows' factors; by default, the direction."""
    (factor,) = sweep.layout.columns or ()
    label = sweep.layout.measures[0]
    down = sweep.layout.rows
    panels = [name for name in down if name == DIRECTION] if panels is None else panels
    means = sweep.frame()
    deviations = sweep.frame("std").to_numpy()
    titles = [dict(zip(down, headings, strict=True)) for headings in sweep.headings(False)]
    names = [
        " / ".join(by_factor[n] for n in down if n not in panels) or label for by_factor in titles
    ]
    steps: list[float] = means.columns.to_numpy().tolist()
    styles = styles_of(list(dict.fromkeys(names)))
    drawn: dict[str, list[Line]] = {}
    for factor_titles, name, y, errors in zip(
        titles, names, means.to_numpy(), deviations, strict=True
    ):
        spread = None if np.isnan(errors).all() else errors
        line = Line(name, styles[name], styles[name].round, np.array(steps), y, errors=spread)
        drawn.setdefault(", ".join(factor_titles[n] for n in panels), []).append(line)
    return Chart(
        factor,
        label,
        drawn,
        panel_columns(sweep, panels),
        log=len(steps) > 2 and steps[0] > 0 and all(b >= 2 * a for a, b in pairwise(steps)),
        ticks=steps if len(steps) <= _MOST_TICKS else None,
        caption=f"mean over {' and '.join(sweep.averaged)}, ± deviation" if sweep.averaged else "",
        notes=sweep.notes,
    )


def sweep_figure(sweep: Pivot) -> go.Figure:
    chart = sweep_chart(sweep)
    return plotly_figure(chart).update_layout(showlegend=len(chart.names) > 1)


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    sweep = sweep_of(board, focus.by, Layout(measures=(focus.measure,)))
    table = sweep.records().drop(columns=["measure", "best", "outcome"])
    return Finding(
        best_point(sweep),
        [FindingTable("sweep", table, " ".join(sweep.legend()))],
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
    group_options=lambda board, focus: numeric(filtered(board, Layout())),
    apart=True,
    in_report=True,
    tab=COMPARE,
)
