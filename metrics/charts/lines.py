"""A figure of lines in panels, described once. Plotly draws it here, and Matplotlib in paper.py."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from ..formatting import shortened
from ..ragged import Array
from .theme import Style, new_figure, plot_text, with_legend_aside

Limits = tuple[float | None, float | None]  # None leaves that end to the data
MOST_MARKERS = 25  # points of a line that can each have one
_DASHES = ("solid", "dot", "dash", "dashdot")
_MARKERS_APART = 6  # on a longer line, where there are too many for colour alone
_MOST_BY_COLOUR = 4
_PANEL_HEIGHT = 250


class Band(NamedTuple):
    x: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Line:
    name: str  # lines of one name, in different panels, share an entry in the legend
    style: Style
    dash: int
    x: Array
    y: Array
    bands: Sequence[Band] = ()
    errors: Array | None = None
    along: Array | None = None  # what the points stand for, where that is not x


@dataclass(frozen=True)
class Chart:
    x_title: str
    y_title: str
    panels: dict[str, list[Line]]  # by title, which is empty for a single plot
    across: int = 3  # the most panels in a row
    along: str = ""
    log: bool = False
    ticks: Sequence[float] | None = None
    from_zero: bool = False
    x_limits: Limits = (None, None)
    y_limits: Limits = (None, None)
    caption: str = ""  # what all the lines are of, and what each is the mean of
    notes: Sequence[str] = ()

    @property
    def lines(self) -> list[Line]:
        return [line for lines in self.panels.values() for line in lines]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(line.name for line in self.lines))

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns of panels."""
        columns = min(self.across, len(self.panels))
        return math.ceil(len(self.panels) / columns), columns


def plotly_figure(chart: Chart) -> go.Figure:
    figure = new_figure("", "", hovermode="closest" if chart.along else "x unified")
    traces: list[dict[str, Any]] = []
    named: set[str] = set()
    is_crowded = len(chart.names) > _MOST_BY_COLOUR
    for at, lines in enumerate(chart.panels.values()):
        axes = {"xaxis": f"x{_number(at)}", "yaxis": f"y{_number(at)}"} if at else {}
        for line in lines:
            traces += [_shade(band, line) | axes for band in line.bands]
            of_line = [_trace(chart, line)]
            if is_crowded and len(line.x) > MOST_MARKERS:
                of_line.append(_markers(chart, line))
            traces += [trace | axes | {"showlegend": False} for trace in of_line]
            traces[-1]["showlegend"] = line.name not in named
            named.add(line.name)
    figure.add_traces(traces)
    is_aside = with_legend_aside(figure).layout.legend.orientation == "v"
    if is_aside:
        figure.update_layout(margin={"t": 30 if any(chart.panels) or chart.caption else 10})
    elif any(chart.panels):
        figure.update_layout(margin={"t": 60})
        figure.update_layout(legend={"yref": "container", "y": 1, "yanchor": "top"})
    return figure.update_layout(_axes(chart), legend_title_text=plot_text(chart.caption) or None)


def _number(at: int) -> str:
    return str(at + 1) if at else ""


def _axes(chart: Chart) -> dict[str, Any]:
    rows, columns = chart.shape
    x_axis: dict[str, Any] = {"type": "log" if chart.log else "linear", "tickvals": chart.ticks}
    if chart.log and chart.ticks is None:
        reach = max(line.x.max() for line in chart.lines)
        steps = [1, 2, 5] if reach <= 1000 and columns == 1 else [1]
        x_axis |= {"tickvals": np.outer(10 ** np.arange(12), steps).ravel(), "tickformat": ","}
    gap_x, gap_y = 0.1 / columns, 0.26 / rows
    width, height = (1 + gap_x) / columns, (1 + gap_y) / rows
    layout: dict[str, Any] = {"annotations": []}
    for at, title in enumerate(chart.panels):
        row, column = divmod(at, columns)
        number = _number(at)
        left, top = column * width, 1 - row * height
        layout[f"xaxis{number}"] = x_axis | {
            "title": {
                "text": plot_text(chart.x_title) if at + columns >= len(chart.panels) else ""
            },
            "domain": [left, min(left + width - gap_x, 1)],
            "anchor": f"y{number}",
            "hoverformat": ",",
            "automargin": True,
        }
        layout[f"yaxis{number}"] = {
            "title": {"text": "" if column else plot_text(chart.y_title)},
            "domain": [max(top - height + gap_y, 0), top],
            "anchor": f"x{number}",
            "matches": f"y{_number(at - column)}" if column else None,
            "showticklabels": not column,
            "rangemode": "tozero" if chart.from_zero else "normal",
            "automargin": True,
        }
        if title:
            place = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0.5, "y": 1}
            text = {"text": plot_text(shortened(title)), "yanchor": "bottom", "showarrow": False}
            layout["annotations"].append(place | text)
    return layout | ({"height": 60 + _PANEL_HEIGHT * rows} if rows > 1 else {})


def _trace(chart: Chart, line: Line) -> dict[str, Any]:
    name = plot_text(line.name)
    point = (
        f" at {chart.along} %{{customdata:,}}, {chart.x_title} %{{x:.4f}}" if chart.along else ""
    )
    errors = {"array": line.errors, "thickness": 1.2, "width": 3}
    return {
        "type": "scatter",
        "x": line.x,
        "y": line.y,
        "error_y": None if line.errors is None else errors,
        "customdata": line.along,
        "name": name,
        "meta": [name],
        "legendgroup": name,
        "mode": "lines+markers" if len(line.x) <= MOST_MARKERS else "lines",
        "marker": {"symbol": line.style.marker, "size": 7},
        "line": {"color": line.style.colour, "width": 2.2, "dash": _DASHES[line.dash % 4]},
        "hovertemplate": f"%{{meta[0]}}: <b>%{{y:.4f}}</b>{point}<extra></extra>",
    }


def _markers(chart: Chart, line: Line) -> dict[str, Any]:
    """Return a few points of a long line, evenly along the axis, with gaps between them."""
    space = np.geomspace if chart.log and line.x[0] > 0 else np.linspace
    marked = np.searchsorted(line.x, space(line.x[0], line.x[-1], _MARKERS_APART))
    x, y = (
        coordinates[marked.clip(max=len(coordinates) - 1).repeat(2)].astype(float)
        for coordinates in (line.x, line.y)
    )
    y[1::2] = np.nan
    few = _trace(chart, replace(line, x=x, y=y, errors=None, along=None))
    return few | {"hovertemplate": None, "hoverinfo": "skip"}


def _shade(band: Band, line: Line) -> dict[str, Any]:
    return {
        "type": "scatter",
        "x": np.concatenate([band.x, band.x[::-1]]),
        "y": np.concatenate([band.high, band.low[::-1]]),
        "fill": "toself",
        "fillcolor": line.style.colour,
        "opacity": 0.18,
        "mode": "none",
        "hoverinfo": "skip",
        "legendgroup": plot_text(line.name),
        "showlegend": False,
    }
