"""Figures of two or more systems, query by query. A point's ``customdata`` is its query's id."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..analysis.comparison import BETTER, UNCLEAR, WORSE, values_by_id
from ..charts.theme import (
    GAIN,
    LOSS,
    NEUTRAL,
    SCALE,
    log_axis,
    named_ticks,
    new_figure,
    plot_text,
    whiskers,
)
from ..engine.result import Result
from ..formatting import shortened
from ..measures.names import parse_measure
from ..ragged import Array

MOST_BARS = 600
MOST_POINTS = 2000
MOST_COLUMNS = 400

_STYLES = {
    BETTER: {"color": GAIN, "symbol": "triangle-up"},
    WORSE: {"color": LOSS, "symbol": "triangle-down"},
    UNCLEAR: {"color": NEUTRAL, "symbol": "circle"},
}
_ZERO = {"zeroline": True, "zerolinecolor": NEUTRAL, "zerolinewidth": 1.5}
_STAYS_BRIGHT = {"marker": {"opacity": 1}}


def interval_figure(table: pd.DataFrame) -> go.Figure:
    """Return one measure's rows of :func:`compare`."""
    table = table.reset_index(drop=True)
    figure = new_figure(
        f"Difference in {plot_text(table['measure'][0])}, with its 95% interval", ""
    )
    for outcome, rows in table.groupby("outcome"):
        style = _STYLES[str(outcome)]
        figure.add_scatter(
            x=rows["difference"].tolist(),
            y=rows.index.tolist(),
            error_x=whiskers(rows["difference"], rows["low"], rows["high"]),
            mode="markers",
            marker=style | {"size": 12},
            name=str(outcome),
            hovertemplate="%{x:+.4f}",
        )
    pairs = [f"{system} − {other}" for system, other in table[["system", "baseline"]].to_numpy()]
    figure.update_xaxes(rangemode="tozero", **_ZERO)
    figure.update_yaxes(range=[len(table) - 0.5, -0.5], zeroline=False, **named_ticks(pairs))
    return figure


def _kinds(gains: pd.DataFrame) -> dict[str, tuple[str, Array]]:
    gain = gains["gain"].to_numpy()
    return {"loses": (WORSE, gain < 0), "ties": (UNCLEAR, gain == 0), "wins": (BETTER, gain > 0)}


def difference_figure(gains: pd.DataFrame, label: str) -> go.Figure:
    """Draw each query's difference; of many, evenly spaced ones with the two extremes."""
    drawn = np.unique(np.linspace(0, len(gains) - 1, MOST_BARS).round().astype(np.int64))
    figure = new_figure(
        "Queries, from the worst loss to the greatest gain",
        f"Difference in {plot_text(label)}",
        barmode="overlay",
    )
    for name, (outcome, chosen) in _kinds(gains).items():
        at = drawn[chosen[drawn]]
        figure.add_bar(
            x=at + 1,
            y=gains["difference"].to_numpy()[at],
            width=(len(gains) / len(drawn)) * (0.85 if len(drawn) < 100 else 1.05),
            marker={"color": _STYLES[outcome]["color"], "line": {"width": 0}},
            name=f"{name} {chosen.sum():,}",
            hovertemplate="%{hovertext}: <b>%{y:+.4f}</b><extra></extra>",
            **_queries(gains.index[at]),
        )
    figure.update_yaxes(autorange=True if parse_measure(label).sign > 0 else "reversed", **_ZERO)
    return figure


def scatter_figure(gains: pd.DataFrame, baseline: str, system: str, label: str) -> go.Figure:
    """Queries with the same two values are one larger point. Of many, the extremes always stay."""
    values = gains[["baseline", "system"]].to_numpy()
    _, first, count = np.unique(values, axis=0, return_index=True, return_counts=True)
    order = np.argsort(first)
    if len(order) > MOST_POINTS:
        spaced = np.linspace(0, len(order) - 1, MOST_POINTS - 400).astype(np.int64)
        order = np.unique(np.concatenate([order[:200], order[spaced], order[-200:]]))
    first, count = first[order], count[order]
    titles = (plot_text(f"{label} of {shortened(name)}") for name in (baseline, system))
    figure = new_figure(*titles, showlegend=False)
    for outcome, chosen in _kinds(gains).values():
        at, many = first[chosen[first]], count[chosen[first]]
        figure.add_scatter(
            x=values[at, 0],
            y=values[at, 1],
            mode="markers",
            marker=_STYLES[outcome] | {"size": 8 + 2 * np.log(many), "opacity": 0.75},
            text=[f" and {n - 1:,} more" if n > 1 else "" for n in many.tolist()],
            hovertemplate="%{hovertext}%{text}: %{x:.4f} → <b>%{y:.4f}</b><extra></extra>",
            **_queries(gains.index[at]),
        )
    ends = [float(values.min()), float(values.max())]
    line = {"color": NEUTRAL, "width": 1, "dash": "dot"}
    figure.add_scatter(x=ends, y=ends, mode="lines", line=line, hoverinfo="skip")
    if parse_measure(label).is_rank:
        figure.update_xaxes(**log_axis(ends[1])).update_yaxes(**log_axis(ends[1]))
    return figure


def _queries(ids: "pd.Index[str]") -> dict[str, object]:
    hover = [plot_text(shortened(query)) for query in ids]
    return {
        "customdata": [[query] for query in ids],
        "hovertext": hover,
        "unselected": _STAYS_BRIGHT,
    }


def heat_figure(results: Mapping[str, Result], label: str) -> go.Figure:
    """Return systems × queries, the hardest first.

    Of many queries, a column is the mean of neighbours.
    """
    sign = parse_measure(label).sign
    table = pd.DataFrame({name: values_by_id(result, label) for name, result in results.items()})
    keys = [*table.to_numpy().T[::-1], table.mean(axis=1).to_numpy()]
    table = table.iloc[np.lexsort([sign * key for key in keys])]
    column = np.arange(len(table)) * min(MOST_COLUMNS, len(table)) // len(table)
    firsts, sizes = np.unique(column, return_index=True, return_counts=True)[1:]
    names = [
        plot_text(shortened(table.index[at])) + (f" and {size - 1:,} more" if size > 1 else "")
        for at, size in zip(firsts.tolist(), sizes.tolist(), strict=True)
    ]
    figure = new_figure("Queries, from the hardest to the easiest", "")
    figure.add_heatmap(
        x=np.append(firsts, len(table)) + 0.5,
        z=table.groupby(column).mean().to_numpy().T,
        hovertext=[names] * len(results),
        colorscale=SCALE,
        reversescale=sign < 0,
        colorbar={"title": {"text": plot_text(label)}, "thickness": 12},
        hovertemplate="%{hovertext}: <b>%{z:.4f}</b><extra></extra>",
        ygap=3,
    )
    figure.update_layout(margin={"t": 10})
    figure.update_yaxes(autorange="reversed", showgrid=False, **named_ticks(list(results)))
    return figure
