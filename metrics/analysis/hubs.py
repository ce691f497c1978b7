"""The gallery items that turn up for many queries, right or wrong."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts.theme import NEUTRAL, new_figure
from ..engine.blocks import Progress
from ..errors import InputError
from ..formatting import pluralize, shortened
from ..measures.names import checked_k
from ..results import Results
from ..sources.base import Source
from .definition import Analysis, Finding, FindingTable, Focus, for_row
from .tops import tops_of

_MOST_SHOWN = 50


def hubs(
    source: Source,
    k: int = 10,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """Return each gallery item, by the number of top-``k`` lists that it is in, the most first.

    ``wrong`` counts the lists of queries that it is not relevant to. The index is its place in the
    gallery.

    >>> from rankscope import metrics
    >>> source = metrics.Matrix([[0.9, 0.1], [0.8, 0.2]])
    >>> metrics.analysis.hubs(source, 1).values.tolist()
    [['0', 2, 1], ['1', 0, 0]]
    """
    if not (size := source.gallery_size):
        raise InputError(f"{source.name} has no gallery, so no hubs.")
    tops = tops_of(
        source, source.resolve_conventions(preset, conventions)[1], checked_k(k), progress
    )
    columns = {
        "item": source.item_ids(np.arange(size)).to_pandas(),
        "lists": np.bincount(tops.item, minlength=size),
        "wrong": np.bincount(tops.item[tops.grade == 0], minlength=size),
    }
    return pd.DataFrame(columns).sort_values("lists", ascending=False, kind="stable")


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    row = focus.row_of(board)
    k = max(board.settings.ks)
    table = for_row(board, row, hubs, k, progress=progress)
    lists = table["lists"]
    top = table.head(_MOST_SHOWN)

    def excerpt() -> pd.DataFrame:
        captions = board.extras.captions.of_items(row.source, top.index.to_numpy())
        shown = pd.DataFrame(captions, index=top.index)[["picture", "text"]]
        return shown.dropna(axis=1, how="all").join(top)

    headings = {"lists": f"Top-{k} lists", "wrong": "Of them, not relevant"}
    caption = f"The first {pluralize(len(top), 'item')}. The download has all."
    text, _ = board.extras.captions.of_items(row.source, top.index.to_numpy()[:1])[0]
    hub = top.iloc[0]
    name = f"“{shortened(text)}”" if text else f"item {shortened(hub['item'])}"
    return Finding(
        f"The greatest hub is {name}: it is in the top {k} of {pluralize(hub['lists'], 'query')}, "
        f"and wrong for {hub['wrong']:,} of them.",
        [FindingTable("hubs", table, caption, headings=headings, excerpt=excerpt)],
        {"hubs": lambda: _figure(lists, k)},
        detail=f"An even spread would put each item in {lists.mean():,.1f} lists. "
        f"{(lists == 0).mean():.0%} of the gallery is in none.",
    )


def _figure(lists: "pd.Series[int]", k: int) -> go.Figure:
    sizes, items = np.unique(lists, return_counts=True)
    figure = new_figure(
        f"The number of top-{k} lists that an item is in", "Items", showlegend=False
    )
    hover = "%{y:,} items in %{x:,} lists<extra></extra>"
    return figure.add_bar(x=sizes, y=items, marker_color=NEUTRAL, hovertemplate=hover)


HUBS = Analysis(
    "hubs",
    "Hubs",
    "a gallery, which a run lacks",
    lambda board: all(source.gallery_size for source in board.sources.values()),
    _find,
    per=("system", "direction"),
    shows=lambda board, focus: focus.row_of(board).source.longest > max(board.settings.ks),
)
