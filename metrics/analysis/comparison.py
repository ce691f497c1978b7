"""Is one system better than another?"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import reduce
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from ..engine.result import QueryValues, Result
from ..engine.rows import cut_short
from ..errors import InputError
from ..formatting import format_value, one_of, pluralize, preview_list, quoted
from ..ids import are_among
from ..measures.names import listed, parse_measure
from ..ragged import Array
from ..results import Results
from ..settings import Comparison
from ..statistics.intervals import ALPHA, t_interval
from ..statistics.paired import CORRECTIONS, TESTS, holm, p_value, sample_needed

BETTER, WORSE, UNCLEAR = "better", "worse", "unclear"

# Equal values that were summed in another order must count as a tie.
TIE_DECIMALS = 12
_NOT_FOUND = 100  # deeper than the logarithm of any rank


class ComparisonTable(pd.DataFrame):
    """A data frame that prints its p-values, where pandas would hide the middle columns."""

    def _in_brief(self) -> pd.DataFrame:
        first = ("system", "baseline", "direction", "measure", "difference", "low", "high")
        last = ("wins", "ties", "losses", "p_value", "p_adjusted", "outcome")
        return pd.DataFrame(self)[[name for name in (*first, *last) if name in self]]

    def __repr__(self) -> str:
        return self._in_brief().to_string(float_format=lambda value: f"{value:.4g}")

    def _repr_html_(self) -> str:
        return self._in_brief().join(self.filter(["verdict"])).to_html()


def compare(
    results: Mapping[str, Result],
    baseline: str | None = None,
    measures: str | Iterable[str] | None = None,
    *,
    test: str = "t",
    correction: str = "holm",
    seed: int = 0,
) -> pd.DataFrame:
    """Compare each system with ``baseline``, or all pairs, on the queries that both have.

    ``test`` is ``"t"``, ``"randomisation"`` or ``"wilcoxon"``; all are paired by query id, and
    two-sided. ``correction`` is ``"holm"``, over the pairs of each measure, or ``"none"``.

    There is a row for each pair and measure. ``difference`` is the system less the baseline, with
    the 95% t interval ``low`` to ``high``. ``p_value`` is the test's own; ``p_adjusted`` is after
    the correction, and decides ``outcome``: better, worse or unclear. ``verdict`` says it in
    words, and ``attrs["notes"]`` says what was left out. Only results with the same queries and
    judgments are compared; if no two have them, that raises.

    >>> from rankscope import metrics
    >>> qrels = {"q1": ["a"], "q2": ["a"], "q3": ["a"]}
    >>> old = {"q1": ["x", "a"], "q2": ["x"], "q3": ["a"]}
    >>> runs = {"old": old, "new": qrels}
    >>> results = {name: metrics.evaluate(metrics.Run(runs[name], qrels), "RR") for name in runs}
    >>> metrics.compare(results, baseline="old")[["system", "difference", "wins", "outcome"]]
      system  difference  wins  outcome
    0    new         0.5     2  unclear
    """
    test = _chosen("test", str(test).lower().replace("ization", "isation"), TESTS)
    correction = _chosen("correction", str(correction).lower(), CORRECTIONS)
    wanted = pairs_of(results, baseline)
    labels, notes = _comparable_measures(results, measures)
    rows = []
    for label in labels:
        unlike = {(a, b): why_unlike(results[a], results[b], label) for a, b in wanted}
        notes += [f"{a} and {b} are not compared: {why}." for (a, b), why in unlike.items() if why]
        pairs = [pair for pair in wanted if not unlike[pair]]
        paired = [differences(results[base], results[name], label) for name, base in pairs]
        units = [_units(results[base], t) for (_, base), t in zip(pairs, paired, strict=True)]
        raw = np.array([p_value(unit[2], test, seed) for unit in units])
        adjusted = holm(raw) if correction == "holm" else raw
        for at, (name, base) in enumerate(pairs):
            row = {"system": name, "baseline": base, "measure": label, "queries": len(paired[at])}
            row |= _figures(label, paired[at], units[at], raw[at], adjusted[at])
            unit = "query" if results[base].detail.classes is None else "class"
            rows.append(row | {"verdict": _verdict(row, len(units[at][2]), unit)})
    if not rows:
        raise InputError(notes[-1])
    for name, base in dict.fromkeys((str(r["system"]), str(r["baseline"])) for r in rows):
        notes += _pair_notes({base: results[base], name: results[name]})
    table = ComparisonTable(rows)
    table.attrs["notes"] = list(dict.fromkeys(notes))
    return table


def baselines(board: Results, name: str | None) -> list[str | None]:
    """Return the system of that name; or else the one that it is in each dataset."""
    systems = [row.system for row in board.rows if row.factors["system"] == name]
    return [name] if name in board.systems or not systems else list(dict.fromkeys(systems))


def board_comparisons(
    board: Results,
    comparison: Comparison,
    measures: str | Iterable[str] | None = None,
    direction: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Return the table of :func:`compare` in each direction, or in one."""
    tables = []
    notes = []
    named = baselines(board, comparison.baseline)
    for toward, baseline in product([direction] if direction else board.directions, named):
        results = (board.like(baseline) if len(named) > 1 else board).results(toward)
        method: dict[str, Any] = vars(comparison) | {"baseline": baseline}
        table = compare(results, measures=measures, seed=seed, **method)
        notes += table.attrs.pop("notes")
        table.insert(2, "direction", toward)
        tables.append(table)
    table = ComparisonTable(pd.concat(tables, ignore_index=True))
    table.attrs["notes"] = list(dict.fromkeys(notes))
    return table


def by_gain(baseline: Result, system: Result, label: str) -> pd.DataFrame:
    """Return the paired queries, from the worst regression to the greatest gain."""
    table = differences(baseline, system, label)
    table["gain"] = table["difference"] * parse_measure(label).sign
    # Recall@1 changes by 1 or not at all, so how far the first relevant item moved settles ties.
    before, after = (_depths(result).reindex(table.index) for result in (baseline, system))
    return table.iloc[np.lexsort((before - after, table["gain"]))]


def _depths(result: Result) -> "pd.Series[float]":
    ranks = 1.0 if result.detail.ranks is None else result.detail.ranks
    return pd.Series(np.log(ranks), result.detail.index).fillna(_NOT_FOUND)


def pairs_of(results: Mapping[str, Result], baseline: str | None) -> list[tuple[str, str]]:
    """Return (system, baseline) names."""
    if not isinstance(results, Mapping) or not all(isinstance(r, Result) for r in results.values()):
        raise InputError("To compare, give a mapping from each system's name to its Result.")
    if len(results) < 2:
        raise InputError(f"A comparison needs two systems, but there is {preview_list(results)}.")
    if baseline is None:
        return [(later, earlier) for earlier, later in combinations(results, 2)]
    if baseline not in results:
        raise InputError(
            f"The baseline {quoted(baseline)} is none of the systems: {preview_list(results, 12)}."
        )
    return [(name, baseline) for name in results if name != baseline]


def why_unlike(first: Result, other: Result, label: str) -> str | None:
    """Return why two results cannot be held against each other on a measure, if they cannot."""
    if first.digest != other.digest:
        return "they have different queries or judgments, or search in different directions"
    cuts = {cut_short(result, label) for result in (first, other)}
    if len(cuts) > 1:
        return f"one lists only its top {min(filter(None, cuts)):,}, and {label} looks deeper"
    return None


def values_by_id(result: Result, label: str) -> "pd.Series[float]":
    ids = result.detail.index
    if not ids.is_unique:
        raise InputError(
            f"Several queries have the id {quoted(ids[ids.duplicated()][0])}, so they cannot be "
            "paired. Give each its own."
        )
    return pd.Series(result.detail.values[label], index=ids)


def differences(baseline: Result, system: Result, label: str) -> pd.DataFrame:
    """Return the queries that have a value in both, by id, in the baseline's order."""
    ids = baseline.detail.index
    before, after = (values_by_id(r, label).reindex(ids).to_numpy() for r in (baseline, system))
    change = (after - before).round(TIE_DECIMALS) + 0.0
    table = pd.DataFrame({"baseline": before, "system": after, "difference": change}, ids)
    return table[~np.isnan(change)]


def paired_means(baseline: Result, system: Result, label: str) -> tuple[float, float]:
    """Return the mean of each over the queries that have a value in both."""
    before, after, _ = _units(baseline, differences(baseline, system, label))
    return (float(before.mean()), float(after.mean())) if len(before) else (math.nan, math.nan)


def on_queries(run: Result, queries: Array) -> Result:
    """Return a run's result on these queries alone. One that it lacks counts as 0."""
    is_missing = are_among(queries, run.missing)
    means = {}
    values = {}
    for label, mean in run.means.items():
        measure = parse_measure(label)
        of_run = values_by_id(run, label).reindex(queries)
        of_run = of_run.mask(is_missing, 0 if measure.sign > 0 else math.nan)
        average = of_run.median() if measure.definition.by_median else of_run.mean()
        means[label] = math.nan if math.isnan(mean) else average
        values[label] = of_run.to_numpy()
    relevant = pd.Series(run.detail.relevant, run.detail.names).reindex(queries, fill_value=0)
    detail = QueryValues(queries, relevant.to_numpy(), None, values, None)
    return replace(run, means=means, queries=len(queries), detail=detail)


def shared_queries(results: Iterable[Result]) -> Array:
    shared: Array = reduce(np.intersect1d, (result.detail.names for result in results))
    return shared


def _chosen(what: str, name: str, known: Mapping[str, object]) -> str:
    if name not in known:
        raise InputError(f"{what} must be {one_of(list(known))}, not {quoted(name)}.")
    return name


def _comparable_measures(
    results: Mapping[str, Result], measures: str | Iterable[str] | None
) -> tuple[list[str], list[str]]:
    first = next(iter(results.values()))
    shared = [label for label in first.means if all(label in r.means for r in results.values())]
    labels = shared if measures is None else listed(measures)
    if absent := [label for label in labels if label not in shared]:
        raise InputError(
            f"Not every system has {preview_list(absent)}. All have {preview_list(shared, 12)}."
        )
    undefined = [m for m in labels if any(math.isnan(r.means[m]) for r in results.values())]
    unpaired = [label for label in labels if not parse_measure(label).is_paired]
    notes = [
        f"Not compared, {why}: {', '.join(which)}."
        for which, why in (
            (unpaired, "being no mean over queries"),
            (undefined, "being not available for every system"),
        )
        if which
    ]
    if not (usable := [label for label in labels if label not in (*undefined, *unpaired)]):
        raise InputError(" ".join(["The systems have no measure to compare on.", *notes]))
    return usable, notes


def _units(baseline: Result, paired: pd.DataFrame) -> list[Array]:
    """Return the columns of :func:`differences`, by class if the means are."""
    whole = paired.reindex(baseline.detail.index)
    return [baseline.detail.units(whole[column].to_numpy()) for column in paired]


def _figures(
    label: str, paired: pd.DataFrame, units: list[Array], raw: float, adjusted: float
) -> dict[str, Any]:
    before, after, change = units
    means = [float(part.mean()) if len(part) else math.nan for part in (before, after)]
    difference = round(means[1] - means[0], TIE_DECIMALS + 3) if change.any() else means[0] * 0
    gains = parse_measure(label).sign * paired["difference"].to_numpy()
    outcome = UNCLEAR
    if adjusted < ALPHA and difference:
        outcome = BETTER if parse_measure(label).sign * difference > 0 else WORSE
    return {
        "baseline_mean": means[0],
        "system_mean": means[1],
        "difference": difference,
        **t_interval(change)._asdict(),
        "wins": int((gains > 0).sum()),
        "ties": int((gains == 0).sum()),
        "losses": int((gains < 0).sum()),
        "p_value": float(raw),
        "p_adjusted": float(adjusted),
        "outcome": outcome,
        "needed": sample_needed(change),
    }


def p_text(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else format_value(p)


def p_equals(p: float) -> str:
    return f"p {p_text(p)}" if p < 0.0001 else f"p = {p_text(p)}"


def signed(value: float, decimals: int = 4) -> str:
    text = format_value(abs(value), decimals)
    return text if math.isnan(value) or not value else f"{'+' if value > 0 else '−'}{text}"


def _verdict(row: Mapping[str, Any], units: int, unit: str) -> str:
    change = f"{signed(row['difference'])} {row['measure']}"
    sample = pluralize(units, unit)
    p = p_equals(row["p_adjusted"])
    if not units:
        return f"No query has a value of {row['measure']} in both."
    if row["ties"] == row["queries"]:
        return f"The same {row['measure']} on every query."
    if units == 1:
        return f"{change}, but one {unit} cannot show a difference."
    if row["outcome"] != UNCLEAR:
        return f"{change}: {row['outcome']}, by more than chance on {sample} ({p})."
    verdict = f"{change}; {sample} cannot tell this from zero ({p})"
    if row["p_value"] < ALPHA <= row["p_adjusted"]:
        return f"{verdict}, once corrected for the other pairs."
    if row["needed"] > units:
        rough = float(f"{row['needed']:.2g}")
        return f"{verdict}; that would take about {pluralize(int(max(rough, units + 1)), unit)}."
    return f"{verdict}."


def _pair_notes(pair: Mapping[str, Result]) -> list[str]:
    (base, first), (name, second) = pair.items()
    ids = {key: result.detail.index for key, result in pair.items()}
    shared = ids[base].intersection(ids[name])
    if shared.empty:
        raise InputError(
            f"{name} and {base} have no query id in common: one has {preview_list(ids[name], 3)}; "
            f"the other {preview_list(ids[base], 3)}."
        )
    alone = [
        f"{len(unshared):,} that only {key} has ({preview_list(unshared, 3)})"
        for key in pair
        if len(unshared := ids[key].difference(shared, sort=False))
    ]
    notes = []
    if alone:
        notes.append(
            f"{name} and {base} were compared on the {pluralize(len(shared), 'query')} that both "
            f"have, without {' and '.join(alone)}."
        )
    if differing := [k for k, v in first.settings.items() if second.settings.get(k, v) != v]:
        notes.append(f"{name} and {base} were evaluated differently: in {', '.join(differing)}.")
    return notes
