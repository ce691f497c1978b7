"""How much of a score rests on documents that nobody judged, and which to judge first."""

from collections.abc import Mapping
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from ..engine.evaluation import evaluate
from ..errors import InputError
from ..measures.definitions import Cut, log_discount
from ..measures.names import checked_k, is_rsum, parse_measure
from ..measures.view import exponential_gain
from ..phrases import figure
from ..sources.base import Source
from .comparison import TIE_DECIMALS
from .shortlist import PAIR, Shortlist, runs_among

USUAL_DEPTH, DEPTH_FOR_A_BUDGET = 10, 100


def cut_of(label: str) -> int | None:
    """The K of a measure that looks at the top K alone, and at grades."""
    if is_rsum(label):
        return None
    measure = parse_measure(label)
    return None if measure.name == "Judged" or measure.definition.cut is Cut.RADIUS else measure.k


def unjudged(
    sources: Mapping[str, Source],
    measure: str = "nDCG@10",
    preset: str | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """For each run, the share of its top K that is ``judged``, and its score in three cases.

    ``judged_only`` drops the unjudged documents before the cut. ``if_irrelevant`` and
    ``if_top_grade`` give the run's own unjudged top K that grade. They are scenarios, not bounds,
    as new judgments also change the ideal. ``attrs["warnings"]`` names each pair of systems whose
    order a scenario reverses, when both are scored under it.

    >>> from rankscope import metrics
    >>> source = metrics.Run({"q": ["new", "a"]}, {"q": ["a"]})
    >>> metrics.analysis.unjudged({"mine": source}, "P@2").values.tolist()
    [['mine', 0.5, 0.5, 0.5, 1.0]]
    """
    runs = runs_among(sources)
    if (k := cut_of(measure)) is None:
        raise InputError(
            f"The scenarios need a measure with a cut, such as nDCG@10, not {measure}."
        )
    settled = next(iter(runs.values())).settle(preset, conventions)[1]
    table = scenarios(Shortlist.of(runs, k, settled), measure)
    dropped: dict[str, Any] = conventions | {"unjudged": "drop"}
    only = [evaluate(run, measure, preset, **dropped).means[measure] for run in runs.values()]
    table.insert(2, "judged_only", only)
    if settled.unjudged == "drop":
        now, otherwise = (table.set_index("system")[c] for c in ("judged_only", "if_irrelevant"))
        case = "the unjudged documents counted as irrelevant"
        table.attrs["warnings"] = (
            _reversals(now, otherwise, case, measure) + table.attrs["warnings"]
        )
    return table


def scenarios(shortlist: Shortlist, measure: str) -> pd.DataFrame:
    unknown, top = shortlist.unjudged(), shortlist.top_grade
    now = shortlist.means([measure, f"Judged@{shortlist.depth}"])
    best, warnings = [], []
    for system in shortlist.systems:
        own = unknown[unknown["system"] == system].assign(grade=top)
        means = shortlist.means([measure], own)[measure] if len(own) else now[measure]
        case = f"the {len(own):,} unjudged in {system}'s top {shortlist.depth} had grade {top:g}"
        best.append(means[system])
        warnings += _reversals(now[measure], means, case, measure, system)
    columns = {"judged": now.iloc[:, 1], "if_irrelevant": now[measure], "if_top_grade": best}
    table = pd.DataFrame(columns).reset_index()
    table.attrs["warnings"] = warnings
    return table


def _reversals(
    now: "pd.Series[float]", then: "pd.Series[float]", case: str, measure: str, own: str = ""
) -> list[str]:
    before, after = now.round(TIE_DECIMALS), then.round(TIE_DECIMALS)
    return [
        f"If {case}, {one} would pass {other}: {measure} {figure(then[one])} against "
        f"{figure(then[other])}."
        for one, other in permutations(now.index, 2)
        if before[one] < before[other] and after[one] > after[other] and own in ("", one, other)
    ]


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
    return pooled(shortlist_for(sources, depth, budget, preset, conventions), budget, all_queries)


def shortlist_for(
    sources: Mapping[str, Source],
    depth: int | None,
    budget: int | None,
    preset: str | None,
    changes: Mapping[str, object],
) -> Shortlist:
    if depth is None:
        depth = USUAL_DEPTH if budget is None else DEPTH_FOR_A_BUDGET
    conventions = next(iter(runs_among(sources).values())).settle(preset, changes)[1]
    return Shortlist.of(sources, checked_k(depth, "The depth"), conventions)


def pooled(shortlist: Shortlist, budget: int | None, all_queries: bool = False) -> pd.DataFrame:
    """By how much a top grade would add to one system's nDCG and not to another's; then to any."""
    unknown, gain = shortlist.unjudged(all_queries), np.array([shortlist.top_grade])
    gain = gain if shortlist.conventions.gain == "linear" else exponential_gain(gain)
    ideal = np.fmax(shortlist.ideal_dcg().reindex(unknown["query_id"]).to_numpy(), gain)
    unknown["stake"] = log_discount(unknown["rank"].to_numpy()) * gain / ideal
    stakes = unknown.groupby(PAIR, sort=False)["stake"].agg(["max", "min", "size"])
    lowest = stakes["min"].where(stakes["size"] == len(shortlist.systems), 0)
    stakes["spread"] = (stakes["max"] - lowest).round(TIE_DECIMALS)
    # Equal stakes go by id, as the order of the runs would tell a judge which found what.
    order = stakes.reset_index().sort_values(
        ["spread", "max", *PAIR], ascending=[False] * 2 + [True] * 2
    )
    most = None if budget is None else checked_k(budget, "The budget")
    return order[PAIR].iloc[:most].reset_index(drop=True)
