"""What all figures share: colours, layout, and a way to show users' text as it is."""

import html
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from ..formatting import shortened

# Okabe and Ito's colours, less the black and yellow that vanish on a dark or a light page; then
# five from the hues that they leave free.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#8C8C8C"),
    *("#8256D0", "#9DB300", "#9C6644", "#D6204B", "#3CCFB4"),
)
GAIN, LOSS, NEUTRAL = "#009E73", "#D55E00", "#8C8C8C"
SCALE = ((0, "rgba(0,114,178,0.06)"), (1, "rgba(0,114,178,1)"))

_MARKERS = (
    *("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "cross", "star"),
    *("triangle-left", "triangle-right", "hourglass", "bowtie"),
)
_MOST_ABOVE = 4  # names that fit above a plot
_LETTERS_ABOVE = 120
_LETTERS_ASIDE = 34


class Style(NamedTuple):
    colour: str
    marker: str
    round: int  # how often the colours had run out before it


def styles_of(systems: Sequence[str]) -> dict[str, Style]:
    """Each system keeps one colour and marker in every table and figure."""
    return {
        name: Style(PALETTE[at % len(PALETTE)], _MARKERS[at % len(_MARKERS)], at // len(PALETTE))
        for at, name in enumerate(systems)
    }


def new_figure(x_title: str, y_title: str, **layout: Any) -> go.Figure:
    usual = {
        "showlegend": True,
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "hoverlabel": {"namelength": -1},
        "xaxis": {"title": {"text": x_title}, "automargin": True},
        "yaxis": {"title": {"text": y_title}, "automargin": True},
    }
    return go.Figure(layout=usual | layout)


def with_legend_aside(figure: go.Figure) -> go.Figure:
    """Many or long names go to the side, where they wrap and scroll, and take no height."""
    names = {trace.name for trace in figure.data if trace.name}
    if len(names) <= _MOST_ABOVE and sum(map(len, names)) <= _LETTERS_ABOVE:
        return figure
    for trace in figure.select_traces(lambda trace: trace.name):
        trace.name = "<br>".join(map(plot_text, _wrapped(html.unescape(trace.name))))
    side = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top", "tracegroupgap": 0}
    return figure.update_layout(legend=side | {"font": {"size": 11}})


def _wrapped(name: str) -> list[str]:
    """A file's name has no spaces, so its lines may also end after any other joint."""
    lines = [""]
    for piece in re.findall(rf"[^\s_/-]{{1,{_LETTERS_ASIDE}}}[\s_/-]?|[\s_/-]", name):
        if lines[-1] and len(lines[-1] + piece) > _LETTERS_ASIDE:
            lines.append("")
        lines[-1] += piece
    return lines


def plot_text(text: object) -> str:
    """Plotly reads tags in names, and expands %{…} in them."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def code_point(sign: str) -> str:
    """Return what stands in print for a sign that no font at hand has."""
    return f"[U+{ord(sign):04X}]"


def log_axis(reach: float) -> dict[str, Any]:
    """Return an axis from 1 up, with round numbers written in full.

    Left to itself, a log axis labels 20 as a small 2.
    """
    steps = (1, 2, 5) if reach <= 1000 else (1,)
    ticks = [k for power in range(12) for step in steps if (k := step * 10**power) <= reach]
    return {"type": "log", "tickvals": ticks, "tickformat": ","}


def named_ticks(names: list[str]) -> dict[str, Any]:
    """Return an axis of numbered places with names, since names may repeat or look like numbers."""
    texts = [plot_text(shortened(name)) for name in names]
    return {"tickmode": "array", "tickvals": list(range(len(names))), "ticktext": texts}


def whiskers(middle: Any, low: Any, high: Any) -> dict[str, Any]:
    above, below = (high - middle).tolist(), (middle - low).tolist()
    return {"type": "data", "array": above, "arrayminus": below, "thickness": 1.6, "width": 3}
