"""Plots of a table: means with their intervals, and a heat map."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .theme import SCALE, Style, named_ticks, new_figure, plot_text, whiskers, with_legend_aside

MOST_GROUPS = 40
_FEW_ROWS = 6
_MOST_WRITTEN = 14  # rows or columns of a heat map whose cells have room for a figure
_OPAQUE = ((0, "#DCEBF5"), (1, "#0072B2"))  # so that Plotly can pick a legible colour for a figure


def means_figure(
    table: pd.DataFrame, styles: Mapping[str, Style], x_title: str, y_title: str
) -> go.Figure:
    """Draw a point for each ``system`` and ``group``: its ``mean``, from ``low`` to ``high``.

    Of many groups, those with the most ``queries`` are drawn.
    """
    sizes = table.groupby("group", sort=False)["queries"].max()
    names = sizes.index[sizes.index.isin(sizes.nlargest(MOST_GROUPS).index)]
    bounded = "low" in table
    systems = list(table["system"].unique())
    title = f"{y_title}, with its 95% interval" if bounded else y_title
    figure = new_figure(plot_text(x_title), plot_text(title))
    for number, system in enumerate(systems):
        rows = table[table["system"] == system].set_index("group").reindex(names)
        figure.add_scatter(
            x=np.arange(len(names)) + 0.6 * ((number + 0.5) / len(systems) - 0.5),
            y=rows["mean"].tolist(),
            error_y=whiskers(rows["mean"], rows["low"], rows["high"]) if bounded else None,
            customdata=rows["queries"].tolist(),
            hovertext=[plot_text(name) for name in names],
            name=plot_text(system),
            mode="markers",
            marker={"color": styles[system].colour, "symbol": styles[system].marker, "size": 9},
            hovertemplate="%{hovertext}: <b>%{y:.4f}</b> on %{customdata:,} queries",
        )
    figure.update_xaxes(range=[-0.5, len(names) - 0.5], **named_ticks(names.tolist()))
    return with_legend_aside(figure)


def shares_figure(shares: pd.DataFrame, x_title: str, y_title: str, joint: str) -> go.Figure:
    """Return a table of shares as a heat map.

    Hover names a cell by its column, ``joint`` and its row.
    """
    rows, columns = [*map(str, shares.index)], [*map(str, shares.columns)]
    figure = new_figure(x_title, y_title, margin={"t": 10})
    is_written = max(shares.shape) <= _MOST_WRITTEN
    figure.add_heatmap(
        z=shares.to_numpy(),
        zmin=0,
        colorscale=_OPAQUE if is_written else SCALE,
        colorbar={"title": {"text": "Share"}, "thickness": 12, "tickformat": ".0%"},
        hovertext=[[plot_text(f"{column} {joint} {row}") for column in columns] for row in rows],
        hovertemplate="%{hovertext}: <b>%{z:.1%}</b><extra></extra>",
        hoverongaps=False,
        xgap=1,
        ygap=1,
        texttemplate="%{z:.0%}" if is_written else None,
    )
    if len(rows) > _FEW_ROWS:  # the names under it then slant, and take room
        figure.update_layout(height=min(200 + 30 * len(rows), 900), xaxis_tickangle=-40)
    figure.update_xaxes(**named_ticks(columns))
    return figure.update_yaxes(
        autorange="reversed", showgrid=False, zeroline=False, **named_ticks(rows)
    )
