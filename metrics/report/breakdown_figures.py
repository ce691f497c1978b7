"""Figures of slices, score distributions and confusions."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .board import Board
from .theme import GAIN, NEUTRAL, SCALE, colour_of, literal, named_ticks, new_figure, whiskers

MOST_SLICES = 40


def slice_figure(board: Board, table: pd.DataFrame, by: str, label: str) -> go.Figure:
    """Of many slices, the largest."""
    sizes = table.groupby("slice", sort=False)["queries"].max()
    names = sizes.index[sizes.index.isin(sizes.nlargest(MOST_SLICES).index)]
    figure = new_figure(literal(by), f"{literal(label)}, with its 95% interval")
    for number, system in enumerate(board.systems):
        rows = table[table["system"] == system].set_index("slice").reindex(names)
        figure.add_scatter(
            x=np.arange(len(names)) + 0.6 * ((number + 0.5) / len(board.systems) - 0.5),
            y=rows["mean"].tolist(),
            error_y=whiskers(rows["mean"], rows["low"], rows["high"]),
            customdata=rows["queries"].tolist(),
            hovertext=[literal(name) for name in names],
            name=literal(system),
            mode="markers",
            marker={"color": colour_of(board, system), "size": 9},
            hovertemplate="%{hovertext}: <b>%{y:.4f}</b> on %{customdata:,} queries",
        )
    figure.update_xaxes(range=[-0.5, len(names) - 0.5], **named_ticks(names.tolist()))
    return figure


def distribution_figure(table: pd.DataFrame, score_name: str) -> go.Figure:
    figure = new_figure(score_name, "Share of the pairs", barmode="overlay", bargap=0)
    for column, colour, pattern in (("other", NEUTRAL, ""), ("relevant", GAIN, "/")):
        figure.add_bar(
            x=((table["low"] + table["high"]) / 2).to_numpy(),
            y=table[column].to_numpy(),
            name=f"{column} items",
            marker={"color": colour, "opacity": 0.6, "pattern": {"shape": pattern}},
            hovertemplate="%{x:.4g}: <b>%{y:.2%}</b>",
        )
    return figure.update_yaxes(tickformat=".0%")


def confusion_figure(table: pd.DataFrame) -> go.Figure:
    """Of many classes, those in the largest confusions."""
    involved = pd.unique(table[["class", "returned"]].to_numpy().ravel())[:MOST_SLICES]
    names = sorted(involved.tolist(), key=lambda name: (name.isdecimal() and len(name), name))
    shares = table.set_index(["class", "returned"])["share"].unstack()
    figure = new_figure("Class returned in error", "Class of the query", margin={"t": 10})
    figure.add_heatmap(
        z=shares.reindex(index=names, columns=names).fillna(0).to_numpy(),
        colorscale=SCALE,
        colorbar={"title": {"text": "Share"}, "thickness": 12, "tickformat": ".0%"},
        hovertext=[[literal(f"{other} for {one}") for other in names] for one in names],
        hovertemplate="%{hovertext}: <b>%{z:.1%}</b><extra></extra>",
        xgap=1,
        ygap=1,
    )
    figure.update_xaxes(**named_ticks(names))
    return figure.update_yaxes(autorange="reversed", showgrid=False, **named_ticks(names))


def latency_figure(board: Board, quality: pd.DataFrame) -> go.Figure:
    figure = new_figure("Latency: the median ●, and the 95th percentile ▶", "Mean answer score")
    for _, row in quality.iterrows():
        mean = pd.Series([row["answer"], np.nan])
        figure.add_scatter(
            x=[row["median_latency"], row["p95_latency"]],
            y=[row["answer"]] * 2,
            error_y=whiskers(mean, row["low"], row["high"]),
            name=literal(row["system"]),
            marker={"symbol": ["circle", "triangle-right"], "size": 11},
            line={"color": colour_of(board, row["system"]), "width": 1},
            hovertemplate="<b>%{y:.4f}</b> at %{x:.4g}",
        )
    return figure.update_xaxes(rangemode="tozero")


def evidence_figure(board: Board, evidence: pd.DataFrame) -> go.Figure:
    table = evidence.rename(columns={"evidence": "slice", "answer": "mean"})
    return slice_figure(board, table, "A relevant item is", "Answer score")
