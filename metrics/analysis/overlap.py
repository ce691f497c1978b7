"""How much of their top results two systems have in common."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import ragged
from ..charts.plots import shares_figure
from ..charts.theme import PALETTE, new_figure
from ..engine.blocks import Progress, share_of
from ..measures.names import checked_k
from ..results import Results
from ..sources.base import Source
from .definition import COMPARE, Analysis, Finding, FindingTable, Focus
from .tops import named_tops, numbered_pairs


def overlap(
    sources: Mapping[str, Source],
    k: int = 10,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """Return the share of their top ``k`` that each pair of systems has in common.

    It is the mean over the queries that both rank. Where both lists are shorter than ``k``, the
    longer counts as the whole.

    >>> from rankscope import metrics
    >>> one, two = (metrics.Run({"q": docs}, {"q": ["a"]}) for docs in (["a", "b"], ["c", "a"]))
    >>> metrics.analysis.overlap({"one": one, "two": two}, 2)["overlap"].tolist()
    [0.5]
    """
    tables = named_tops(list(sources.values()), checked_k(k), preset, conventions, progress)
    queries, docs, pairs = numbered_pairs(tables)
    distinct, pair = np.unique(np.concatenate(pairs), return_inverse=True)
    ends = ragged.offsets_of(np.array([len(listed) for listed in pairs]))
    shape = len(sources), len(queries)
    cell = ragged.owners(ends) * len(queries) + distinct[pair] // max(len(docs), 1)
    lengths = np.bincount(cell, minlength=math.prod(shape)).reshape(shape)
    names = list(sources)
    rows = []
    for at, system in enumerate(names):
        is_listed = np.zeros(len(distinct), dtype=bool)
        is_listed[pair[ends[at] : ends[at + 1]]] = True
        later = slice(ends[at + 1], None)
        common = np.bincount(cell[later][is_listed[pair[later]]], minlength=lengths.size)
        for other in range(at + 1, len(names)):
            both = np.minimum(lengths[at], lengths[other]) > 0
            shares = common.reshape(shape)[other, both] / lengths[[at, other]].max(axis=0)[both]
            mean = float(shares.mean()) if both.any() else np.nan
            rows.append((system, names[other], len(shares), mean))
    return pd.DataFrame(rows, columns=["system", "other", "queries", "overlap"])


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    rows = board.rows_in(focus.direction)
    ks = board.settings.ks
    sources = {name: row.source for name, row in rows.items()}
    keywords = board.rows[0].keywords

    def at_each_k() -> pd.DataFrame:
        tables = [
            overlap(sources, k, progress=share_of(progress, at, len(ks)), **keywords)
            for at, k in enumerate(ks)
        ]
        shares = {f"Overlap@{k}": table["overlap"] for k, table in zip(ks, tables, strict=True)}
        return tables[0].drop(columns="overlap").assign(**shares)

    table = board.cached((overlap, focus.direction, ks), at_each_k)
    column = f"Overlap@{max(ks)}"
    closest = table.sort_values(column, ascending=False).iloc[0]
    caption = "The share of their top K that two systems have in common, on average."
    formats = {f"Overlap@{k}": "{:.1%}".format for k in ks}
    return Finding(
        f"{closest['system']} and {closest['other']} share {closest[column]:.0%} of their top "
        f"{max(ks)}{', the most of any pair' if len(table) > 1 else ''}.",
        [FindingTable("overlap", table, caption, formats=formats)],
        {"overlap": lambda: _figure(table, column, board.systems)},
        detail="The less two good systems share, the more they may gain from being combined.",
    )


def _figure(table: pd.DataFrame, column: str, systems: list[str]) -> go.Figure:
    if len(table) == 1:  # a matrix would hold one number, twice
        shares = table.filter(like="Overlap@").iloc[0]
        figure = new_figure("", "Results in common", showlegend=False).add_bar(
            x=[str(name).replace("Overlap@", "Top ") for name in shares.index],
            y=shares.tolist(),
            width=0.4,
            marker_color=PALETTE[0],
            texttemplate="%{y:.0%}",
            hoverinfo="skip",
        )
        return figure.update_yaxes(range=[0, 1], tickformat=".0%")
    half = table.set_index(["system", "other"])[column].unstack().reindex(systems, columns=systems)
    return shares_figure(half.fillna(half.T), "", "", "and")


OVERLAP = Analysis(
    "overlap",
    "Overlap",
    "two or more systems with the same queries and judgments",
    lambda board: len(board.systems) > 1,
    _find,
    per=("direction",),
    tab=COMPARE,
)
