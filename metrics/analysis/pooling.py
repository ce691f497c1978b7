"""The unjudged pairs in the runs' tops, and which of them to judge first."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..measures.definitions import log_discount
from ..measures.names import checked_k
from ..measures.ties import CASES
from ..measures.view import exponential_gain
from ..sources.base import Source
from .comparison import TIE_DECIMALS
from .pooled_runs import PAIR, PooledRuns, runs_among

USUAL_DEPTH, DEPTH_FOR_A_BUDGET = 10, 100


def pool(
    sources: Mapping[str, Source],
    depth: int | None = None,
    preset: str | None = None,
    *,
    budget: int | None = None,
    all_queries: bool = False,
    **conventions: Any,
) -> pd.DataFrame:
    """The unjudged pairs in the runs' tops, those that could move the comparison most first.

    ``depth`` is 10, or 100 with a ``budget`` of pairs. Queries with no judgment at all are left
    out, unless ``all_queries``.

    >>> from rankscope import metrics
    >>> one, two = (metrics.Run({"q": docs}, {"q": ["a"]}) for docs in (["b", "c"], ["b", "a"]))
    >>> metrics.analysis.pool({"one": one, "two": two}).values.tolist()
    [['q', 'c'], ['q', 'b']]
    """
    return pooled(pooled_runs_for(sources, depth, budget, preset, conventions), budget, all_queries)


def pooled_runs_for(
    sources: Mapping[str, Source],
    depth: int | None,
    budget: int | None,
    preset: str | None,
    changes: Mapping[str, object],
) -> PooledRuns:
    if depth is None:
        depth = USUAL_DEPTH if budget is None else DEPTH_FOR_A_BUDGET
    conventions = next(iter(runs_among(sources).values())).resolve_conventions(preset, changes)[1]
    if conventions.ties in CASES:  # a pool takes exactly `depth` documents from each run
        conventions = conventions.changed({"ties": "index"})
    return PooledRuns.of(sources, checked_k(depth, "The depth"), conventions)


def pooled(pooled_runs: PooledRuns, budget: int | None, all_queries: bool = False) -> pd.DataFrame:
    """By how much a top grade would add to one system's nDCG and not to another's; then to any."""
    unknown, gain = pooled_runs.unjudged(all_queries), np.array([pooled_runs.top_grade])
    gain = gain if pooled_runs.conventions.gain == "linear" else exponential_gain(gain)
    ideal = np.fmax(pooled_runs.ideal_dcg().reindex(unknown["query_id"]).to_numpy(), gain)
    unknown["stake"] = log_discount(unknown["rank"].to_numpy()) * gain / ideal
    stakes = unknown.groupby(PAIR, sort=False)["stake"].agg(["max", "min", "size"])
    lowest = stakes["min"].where(stakes["size"] == len(pooled_runs.systems), 0)
    stakes["spread"] = (stakes["max"] - lowest).round(TIE_DECIMALS)
    # Equal stakes go by id, as the order of the runs would tell a judge which found what.
    order = stakes.reset_index().sort_values(
        ["spread", "max", *PAIR], ascending=[False] * 2 + [True] * 2
    )
    most = None if budget is None else checked_k(budget, "The budget")
    return order[PAIR].iloc[:most].reset_index(drop=True)
