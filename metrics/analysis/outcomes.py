"""Plots of paired differences, in which a sure gain or loss has its own colour and shape."""

import pandas as pd
import plotly.graph_objects as go

from ..charts.theme import GAIN, LOSS, NEUTRAL, named_ticks, new_figure, plot_text, whiskers
from .comparison import BETTER, WORSE, signed

_COLOURS = {BETTER: GAIN, WORSE: LOSS}
_SHAPES = {BETTER: "triangle-up", WORSE: "triangle-down"}


def markers(table: pd.DataFrame) -> dict[str, object]:
    return {
        "color": [_COLOURS.get(outcome, NEUTRAL) for outcome in table["outcome"]],
        "symbol": [_SHAPES.get(outcome, "circle") for outcome in table["outcome"]],
        "size": 14,
    }


def differences_figure(table: pd.DataFrame, names: str, title: str) -> go.Figure:
    """Return a row for each ``difference``, from ``low`` to ``high``, named by ``names``."""
    figure = new_figure(
        plot_text(f"{title}, with its 95% interval"),
        "",
        showlegend=False,
        height=100 + 52 * len(table),
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )
    figure.add_scatter(
        x=table["difference"].tolist(),
        error_x=whiskers(table["difference"], table["low"], table["high"]) | {"color": NEUTRAL},
        mode="markers+text",
        text=[signed(value) for value in table["difference"]],
        textposition="top center",
        marker=markers(table),
        hovertemplate="%{x:+.4f}<extra></extra>",
    )
    figure.add_vline(0, line={"color": NEUTRAL, "width": 1.5})
    ticks = named_ticks(table[names].tolist())
    return figure.update_yaxes(range=[len(table) - 0.5, -0.7], zeroline=False, **ticks)
