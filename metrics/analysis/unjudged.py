"""How much of each run's score rests on documents that nobody judged."""

from collections.abc import Mapping
from itertools import permutations
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..charts.plots import means_figure
from ..engine.blocks import Progress
from ..engine.evaluation import evaluate
from ..errors import InputError
from ..formatting import format_value
from ..measures.names import parse_measure
from ..notes import Note
from ..sources.base import Source
from .comparison import TIE_DECIMALS
from .definition import Analysis, Finding, Focus, Table
from .pooled_runs import PooledRuns, runs_among

if TYPE_CHECKING:
    from ..scoreboard import Scoreboard


_MOST_UNASKED = 1_000_000  # results in a run's tops, for a warning that nobody waits for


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


def _cut_measures(board: "Scoreboard") -> list[str]:
    """Those that the scenarios apply to, the leading one first."""
    labels = dict.fromkeys([board.leading_measure, *board.measures])
    return [label for label in labels if cut_of(label)]


def _table(board: "Scoreboard", label: str) -> pd.DataFrame:
    keywords = board.rows[0].keywords
    return board.cached((unjudged, label), lambda: unjudged(board.sources, label, **keywords))


def reversals(board: "Scoreboard") -> list[Note]:
    """Warnings, on the leading measure, that the unjudged could change the order of systems."""
    board = board.like()
    first = board.rows[0]
    cuts = {label: min(cut_of(label) or 0, first.source.longest) for label in _cut_measures(board)}
    labels = [m for m, k in cuts.items() if k * len(first.source.query_ids) <= _MOST_UNASKED]
    if len(board.systems) < 2 or not (labels and board.of_runs):
        return []

    def find() -> pd.DataFrame:
        if first.conventions.unjudged == "drop":
            return _table(board, labels[0])
        pooled_runs = PooledRuns.of(board.sources, cut_of(labels[0]) or 1, first.conventions)
        return scenarios(pooled_runs, labels[0])

    try:
        return [*map(Note.warning, board.cached((scenarios, labels[0]), find).attrs["warnings"])]
    except InputError as error:
        return [Note.warning("The unjudged documents could not be weighed. ", error.note)]


def _find(board: "Scoreboard", focus: Focus, progress: Progress | None) -> Finding:
    table, k = _table(board, focus.measure), cut_of(focus.measure)
    least = table.sort_values("judged").iloc[0]
    headings = {
        "judged": f"Judged@{k}",
        "judged_only": "On judged documents only",
        "if_irrelevant": "If the unjudged are irrelevant",
        "if_top_grade": "If they have the top grade",
    }
    caption = (
        "A scenario grades that run's own unjudged top K. The two are not bounds, since new "
        "judgments also change the ideal."
    )
    points = table.drop(columns="judged").rename(columns=headings)
    points = points.melt("system", var_name="group", value_name="mean")
    points["queries"] = points["system"].map({r.system: r.result.queries for r in board.main_rows})
    return Finding(
        f"{1 - least['judged']:.0%} of {least['system']}'s top {k} is unjudged"
        f"{', the most of any run' if len(table) > 1 else ''}.",
        [Table("unjudged", table, caption, headings=headings)],
        {"unjudged": lambda: means_figure(points, board.styles, "", focus.measure)},
        [*map(Note.warning, table.attrs["warnings"])],
    )


UNJUDGED = Analysis(
    "unjudged",
    "Unjudged",
    "runs",
    lambda board: board.of_runs,
    _find,
    per=("measure",),
    measures=lambda board: _cut_measures(board) or [f"nDCG@{max(board.settings.ks)}"],
    in_report=True,
)
