"""How much of a score rests on documents that nobody judged, and which to judge first."""

from collections.abc import Mapping
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from ..engine.evaluation import evaluate
from ..errors import InputError
from ..formatting import format_value
from ..measures.definitions import log_discount
from ..measures.names import checked_k, parse_measure
from ..measures.ties import CASES
from ..measures.view import exponential_gain
from ..sources.base import Source
from .comparison import TIE_DECIMALS
from .pooled_runs import PAIR, PooledRuns, runs_among

USUAL_DEPTH, DEPTH_FOR_A_BUDGET = 10, 100


def cut_of(label: str) -> int | None:
    """The K of a measure that looks at the top K alone, and at grades."""
    measure = parse_measure(label)
    return measure.k if measure.is_cut and not measure.definition.of_coverage else None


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
    settled = next(iter(runs.values())).resolve_conventions(preset, conventions)[1]
    whole = parse_measure(measure).needs(settled).depth is None
    table = scenarios(PooledRuns.of(runs, k, settled, whole), measure)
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


def scenarios(pooled_runs: PooledRuns, measure: str) -> pd.DataFrame:
    unknown, top = pooled_runs.unjudged(), pooled_runs.top_grade
    now = pooled_runs.own_means([measure, f"Judged@{pooled_runs.depth}"])
    best, warnings = [], []
    for system in pooled_runs.systems:
        own = unknown[unknown["system"] == system].assign(grade=top)
        means = pooled_runs.own_means([measure], own)[measure] if len(own) else now[measure]
        case = f"the {len(own):,} unjudged in {system}'s top {pooled_runs.depth} had grade {top:g}"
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
        f"If {case}, {one} would pass {other}: {measure} {format_value(then[one])} against "
        f"{format_value(then[other])}."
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
