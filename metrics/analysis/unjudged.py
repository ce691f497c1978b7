"""How much of each run's score rests on documents that nobody judged."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any

import pandas as pd

from ..charts.plots import means_figure
from ..engine.blocks import Progress
from ..engine.evaluation import evaluate
from ..engine.rows import Row
from ..engine.sensitivity import means_under
from ..errors import InputError
from ..formatting import format_value
from ..measures.names import parse_measure
from ..notes import Note
from ..results import Results
from ..sources.base import Source
from ..sources.run import Run
from .comparison import TIE_DECIMALS
from .definition import Analysis, Finding, FindingTable, Focus
from .pooling import PooledRuns, runs_among

_LEAST_GAP = 0.1  # in Judged@K, below which two systems are held back about alike
_MOST_SCENARIOS = 3
_MOST_IN_ALL_PAIRS = 8  # runs
_MOST_UNASKED = 1_000_000  # results in the runs' tops, for work that nobody asked for


def cut_of(label: str) -> int | None:
    """Return the K of a measure that looks at the top K alone, and at grades."""
    measure = parse_measure(label)
    return measure.k if measure.is_cut and not measure.definition.of_coverage else None


def unjudged(
    sources: Mapping[str, Source],
    measure: str = "nDCG@10",
    preset: str | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """Return each run's share of its top K that is ``judged``, and its score in three cases.

    ``judged_only`` drops the unjudged documents before the cut. ``if_irrelevant`` and
    ``if_top_grade`` give the run's own unjudged top K that grade. They are scenarios, not bounds,
    as new judgments also change the ideal. ``attrs["warnings"]`` names each pair of systems whose
    order a scenario reverses, when both are scored under it. Of more than 8 runs, each is held
    only against the next better one and the best.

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
    unknown = pooled_runs.unjudged()
    top = pooled_runs.top_grade
    now = pooled_runs.own_means([measure, f"Judged@{pooled_runs.depth}"])
    best, warnings = [], []
    for system in pooled_runs.systems:
        of_system = unknown[unknown["system"] == system].assign(grade=top)
        rivals = _rivals(now[measure], system)
        means = before = now[measure][rivals]
        if len(of_system):
            means = pooled_runs.own_means([measure], of_system, rivals)[measure]
        place = f"{system}'s top {pooled_runs.depth}"
        case = f"the {len(of_system):,} unjudged in {place} had grade {top:g}"
        best.append(means[system])
        warnings += _reversals(before, means, case, measure, system)
    columns = {"judged": now.iloc[:, 1], "if_irrelevant": now[measure], "if_top_grade": best}
    table = pd.DataFrame(columns).reset_index()
    table.attrs["warnings"] = warnings
    table.attrs["unjudged"] = pooled_runs.shares_of(unknown).to_dict()
    return table


def _rivals(means: "pd.Series[float]", system: str) -> list[str]:
    """Return who is scored under its scenario: of many, itself, the next better and the best."""
    if len(means) <= _MOST_IN_ALL_PAIRS:
        return list(means.index)
    ahead = means[means.round(TIE_DECIMALS) > round(means[system], TIE_DECIMALS)]
    others = [str(ahead.idxmin()), str(ahead.idxmax())] if len(ahead) else []
    return list(dict.fromkeys([system, *others]))


def _reversals(
    now: "pd.Series[float]", then: "pd.Series[float]", case: str, measure: str, subject: str = ""
) -> list[str]:
    before, after = now.round(TIE_DECIMALS), then.round(TIE_DECIMALS)
    return [
        f"If {case}, {trailing} would pass {other}: {measure} {format_value(then[trailing])} "
        f"against {format_value(then[other])}."
        for trailing, other in permutations(now.index, 2)
        if before[trailing] < before[other]
        and after[trailing] > after[other]
        and subject in ("", trailing, other)
    ]


def _cut_measures(board: Results) -> list[str]:
    """Return those that the scenarios apply to, the leading one first."""
    labels = dict.fromkeys([board.leading_measure, *board.measures])
    return [label for label in labels if cut_of(label)]


def _table(board: Results, label: str) -> pd.DataFrame:
    keywords = board.rows[0].keywords
    return board.cached((unjudged, label), lambda: unjudged(board.sources, label, **keywords))


def reversals(board: Results) -> list[Note]:
    """Return a warning if a system may trail only because fewer of its results are judged.

    Qrels that list only relevant documents get none, as unjudged is then their word for irrelevant.
    """
    first = board.rows[0]
    rows = [row for row in board.main_rows if row.evaluated == first.evaluated]
    cuts = {label: min(cut_of(label) or 0, first.source.longest) for label in _cut_measures(board)}
    labels = [m for m, k in cuts.items() if k * len(first.source.query_ids) <= _MOST_UNASKED]
    if len(rows) < 2 or not (labels and board.of_runs) or first.conventions.unjudged == "drop":
        return []

    def find() -> list[Note]:
        return _clearest_reversal(board, rows, labels[0]) if _lists_irrelevant(first) else []

    try:
        return board.cached((reversals, labels[0]), find)
    except InputError as error:
        text = "The unjudged documents could not be weighed. "
        return [Note.warning(text, error.note)]


def _lists_irrelevant(row: Row) -> bool:
    if not isinstance(row.source, Run):
        return False
    grades = row.source.qrels.value
    if grades is None:
        return False
    return bool((grades == 0 if row.conventions.negative == "unjudged" else grades <= 0).any())


def _judged(board: Results, row: Row, k: int) -> float:
    label = f"Judged@{k}"
    trial = (label,), replace(row.conventions, unjudged="keep")
    find = partial(means_under, row.source, [trial], None, board.cache)
    return board.cache.cached(row.source, trial, find)[0][label]


def _deepest_cut(board: Results) -> int:
    return max([*board.settings.ks, *filter(None, map(cut_of, board.measures))])


def _has_unjudged(board: Results, focus: Focus) -> bool:
    return any(_judged(board, row, _deepest_cut(board)) < 1 for row in board.main_rows)


def _is_costly(board: Results) -> bool:
    k = _deepest_cut(board)
    tops = (min(k, run.longest) * len(run.query_ids) for run in board.sources.values())
    return sum(tops) > _MOST_UNASKED


def _clearest_reversal(board: Results, rows: list[Row], label: str) -> list[Note]:
    """Only one scenario is worked out: for the system whose holes most outweigh how it trails."""
    k = cut_of(label) or 1
    conventions = rows[0].conventions
    judged = {row.system: _judged(board, row, k) for row in rows}
    means = {row.system: row.result.means[label] for row in rows}
    margins = {
        (trailing, other): holes - lag
        for trailing, other in permutations(judged, 2)
        if (lag := round(means[other] - means[trailing], TIE_DECIMALS)) > 0
        and (holes := round(judged[other] - judged[trailing], TIE_DECIMALS)) >= _LEAST_GAP
    }
    if not margins:
        return []
    behind, other = max(margins, key=margins.__getitem__)
    pooled_runs = PooledRuns.of(
        {name: board.sources[name] for name in (behind, other)}, k, conventions
    )
    unknown = pooled_runs.unjudged()
    top = pooled_runs.top_grade
    then = pooled_runs.own_means([label], unknown[unknown["system"] == behind].assign(grade=top))[
        label
    ]
    if round(then[behind] - then[other], TIE_DECIMALS) <= 0:
        return []
    text = (
        f"Unjudged documents could change the order. {judged[behind]:.0%} of {behind}'s top {k} is "
        f"judged, against {judged[other]:.0%} for {other}, which it would pass on {label} if the "
        f"rest had grade {top:g}."
    )
    return [Note.warning(text)]


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    table = _table(board, focus.measure)
    k = cut_of(focus.measure)
    shares = table.attrs["unjudged"]  # not 1 − Judged@k, which counts an empty list as unjudged
    most = max(shares, key=shares.get)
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
    reversing = table.attrs["warnings"] if _lists_irrelevant(board.rows[0]) else []
    return Finding(
        f"{shares[most]:.0%} of {most}'s top {k} is unjudged"
        f"{', the most of any run' if len(table) > 1 else ''}.",
        [FindingTable("unjudged", table, caption, headings=headings)],
        {"unjudged": lambda: means_figure(points, board.styles, "", focus.measure)},
        [*reversals(board), *_a_few_scenarios(reversing)],
    )


def _a_few_scenarios(lines: list[str]) -> list[str]:
    if len(lines) <= _MOST_SCENARIOS + 1:
        return lines
    rest = f"The scenarios reverse at least {len(lines) - _MOST_SCENARIOS:,} more pairs."
    return [*lines[:_MOST_SCENARIOS], rest]


UNJUDGED = Analysis(
    "unjudged",
    "Unjudged",
    "runs",
    lambda board: board.of_runs,
    _find,
    per=("measure",),
    measures=lambda board: _cut_measures(board) or [f"nDCG@{max(board.settings.ks)}"],
    in_report=True,
    suits_a_report=lambda board: _lists_irrelevant(board.rows[0]),
    is_costly=_is_costly,
    shows=_has_unjudged,
)
