"""The results in a sentence: who leads, by how much, and whether that is more than chance."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..engine.result import Result
from ..engine.rows import Row, cut_short
from ..errors import InputError
from ..formatting import pluralize
from ..measures.names import parse_measure, what_it_tells
from ..ragged import Array
from ..results import Results
from ..statistics.intervals import ALPHA
from ..statistics.paired import p_value
from .comparison import BETTER, TIE_DECIMALS, compare, on_queries, p_equals, shared_queries

_MOST_LINES = 2
_MOST_NAMED = 2
_FEWEST_TO_DOUBT = 7  # queries; with fewer, it goes without saying that it could be chance


class Headline(NamedTuple):
    """It may hold users' text."""

    claim: str  # what a page sets in bold
    rest: str = "."
    scope: str = ""  # the direction or the systems that it is about, if that needs saying
    row: Row | None = None  # the one that leads, or the only one

    def __str__(self) -> str:
        return f"{self.scope}: {self.claim}{self.rest}" if self.scope else self.claim + self.rest


def headlines(
    board: Results, label: str | None = None, percent: bool = False, test: str = "t"
) -> list[Headline]:
    """Return a headline for each direction, on a measure: by default, the leading one."""
    label = label or board.leading_measure
    is_sum = bool(parse_measure(label).parts)
    directions: dict[str, list[Row]] = {}
    for row in board.main_rows:
        if row.direction == board.directions[0] or not is_sum:
            directions.setdefault(row.arrow, []).append(row)
    if len(directions) > _MOST_LINES:
        return [_no_verdict(label)]
    lines = []
    for arrow, rows in directions.items():
        is_named = board.has_directions or arrow != rows[0].source.arrow
        line = _of_one_direction(board, rows, label, percent, test)
        scope = [arrow if is_named and not is_sum else "", line.scope]
        rest = line.rest + _on_reported(board, rows, label, percent)
        lines.append(line._replace(scope=", ".join(filter(None, scope)), rest=rest))
    return lines


def meaning_of(board: Results, lines: Sequence[Headline], label: str) -> str:
    """Return what the verdict means to someone who does not know the measure."""
    measure = parse_measure(label)
    k = measure.k if measure.k and measure.is_cut else max(board.settings.ks)
    sentences = []
    for at, line in enumerate(lines):
        if line.row:
            subject = "It" if len(lines) == 1 else f"{'The other way, ' * at}{line.row.system}"
            sentences.append(f"{subject} {_in_plain_words(board, line.row, k)}.")
    conventions = board.rows[0].conventions
    question = what_it_tells(label, conventions)
    is_said = sentences and question == what_it_tells(f"Success@{k}", conventions)
    if question and not is_said:
        sentences.append(f"{label} asks: {question[0].lower()}{question[1:]}")
    return " ".join(sentences)


def _in_plain_words(board: Results, row: Row, k: int) -> str:
    """With labels, nearly every query has some right answer, so their number says more."""
    k = min(k, row.source.longest) if board.of_runs else k
    counts_them = row.source.has_labels and row.source.default_preset == "hashing"
    label = f"{'P' if counts_them else 'Success'}@{k}"
    result = board.with_measures([label]).results(row.direction)[row.system]
    if counts_them:
        return f"fills {result.means[label]:.0%} of its top {k:,} with right answers, on average"
    values = result.detail.values[label]
    found = float(np.nansum(values))
    count = f"{found:,.0f}" if found.is_integer() else f"about {found:,.1f}"
    where = "puts a right answer first" if k == 1 else f"finds a right answer in the top {k:,}"
    return f"{where} for {count} of {pluralize(int((~np.isnan(values)).sum()), 'query')}"


def _on_reported(board: Results, rows: Sequence[Row], label: str, percent: bool) -> str:
    """Return an aside on a published figure that beats them all."""
    ahead = board.best.get(label, set())
    if any(row in ahead for row in rows):
        return ""
    for reported in board.reported:
        if reported in ahead and reported.peer in rows:
            figure = parse_measure(label).format(reported.mean(label), percent)
            return f" {reported.name}'s published {figure} is better still."
    return ""


def _no_verdict(label: str) -> Headline:
    return Headline("No system is named the best", f", as their values of {label} do not compare.")


def _of_one_direction(
    board: Results, rows: Sequence[Row], label: str, percent: bool, test: str
) -> Headline:
    groups: dict[Hashable, list[Row]] = {}
    for row in rows:
        if not math.isnan(row.result.means[label]):
            groups.setdefault((row.evaluated, cut_short(row.result, label)), []).append(row)
    if not groups:
        return Headline(f"{label} is not available", f"{on_missing(rows, label, percent)}.")
    if len(rows) == 1:
        line = _against_chance(rows[0], label, percent)
        whose = f" for {rows[0].system}" if len(board.systems) > 1 else ""
        return line._replace(claim=line.claim + whose, row=rows[0])
    most, *others = sorted(groups.values(), key=len, reverse=True)
    share_judgments = len({row.result.digest for row in rows}) == 1
    differ_in_queries = any(row.evaluated != most[0].evaluated for row in rows)
    some_lack_queries = any(row.result.missing for row in rows)
    has_no_majority = len(most) == 1 or any(len(group) == len(most) for group in others)
    if has_no_majority or (share_judgments and differ_in_queries and some_lack_queries):
        return _on_shared_queries(board, rows, label, percent, test)
    scope = f"Of the {len(most)} systems that compare" if len(most) < len(rows) else ""
    return _lead(board, most, label, percent, test)._replace(scope=scope)


def _on_shared_queries(
    board: Results, rows: Sequence[Row], label: str, percent: bool, test: str
) -> Headline:
    """Runs that each leave out their missing queries still compare on those that all have."""
    results = [row.result for row in rows]
    alike = len({result.digest for result in results}) == 1 and any(r.missing for r in results)
    if not alike or any(math.isnan(result.means[label]) for result in results):
        return _no_verdict(label)
    shared = shared_queries(results)
    if not len(shared):
        return _no_verdict(label)
    narrowed = [replace(row, result=on_queries(row.result, shared)) for row in rows]
    scope = f"On the {pluralize(len(shared), 'query')} that every run has"
    return _lead(board, narrowed, label, percent, test)._replace(scope=scope)


def _lead(board: Results, rows: Sequence[Row], label: str, percent: bool, test: str) -> Headline:
    measure = parse_measure(label)
    ranked = sorted(rows, key=lambda row: -measure.sign * row.result.means[label])
    first, second, *_ = ranked
    best = first.result.means[label]
    missing = on_missing(ranked, label, percent)
    gap = round(abs(best - second.result.means[label]), TIE_DECIMALS)
    if not gap:
        claim = f"{first.system} and {second.system} are level on {label}"
        return Headline(claim, f", at {measure.format(best, percent)}{missing}.")
    margin = measure.format(gap, percent)
    if not float(margin):
        margin = "barely"
    elif percent and measure.is_share:
        margin += " points"
    verdict = "This measure has no test against chance."
    if measure.is_paired:
        key = _tested, first.system, second.system, first.direction, label, test
        verdict = board.cached(key, lambda: _tested(first, second, label, test))
    claim = f"{first.system} leads on {label}"
    return Headline(claim, f", {margin} ahead of {second.system}{missing}. {verdict}", row=first)


def on_missing(rows: Sequence[Row], label: str, percent: bool) -> str:
    """Return an aside on the runs that lack judged queries, with what each scores on the rest."""
    lacking = [row for row in rows if row.result.unanswered.any()]
    clauses = [
        f"{row.system if len(rows) > 1 else 'it'} {_lacks(row.result, label, percent)}"
        for row in lacking[:_MOST_NAMED]
    ]
    if more := len(lacking[_MOST_NAMED:]):
        clauses.append(f"queries are missing from {pluralize(more, 'more run')}")
    return f" ({'; '.join(clauses)})" if clauses else ""


def _lacks(result: Result, label: str, percent: bool) -> str:
    missing = int(result.unanswered.sum())
    measure = parse_measure(label)
    count = "counts" if missing == 1 else "count"
    clause = f"lacks {missing:,} of {result.queries:,} queries, which {count} as 0"
    rest = result.detail.units(np.where(result.unanswered, np.nan, result.detail.values[label]))
    if not len(rest) or measure.is_rank:
        return clause
    return f"{clause}, and scores {measure.format(rest.mean(), percent)} on the other {len(rest):,}"


def _over_all_orders(result: Result) -> Result:
    """Return it with each query's mean over all orders of its ties, which luck cannot lift."""
    detail = result.detail
    return replace(result, detail=replace(detail, values=detail.values | detail.expected))


def _tested(first: Row, second: Row, label: str, test: str) -> str:
    results = {row.system: row.result for row in (first, second)}
    try:
        outcome = compare(results, second.system, label, test=test).iloc[0]
    except InputError:  # the ids repeat, which a comparison explains when it is asked for
        return "Their queries cannot be paired for a test."
    if math.isnan(outcome["p_value"]):
        return "There are too few queries for a test."
    if outcome["outcome"] != BETTER:
        return f"That could be chance ({p_equals(outcome['p_value'])})."
    if any(label in result.detail.expected for result in results.values()):
        averaged = {name: _over_all_orders(result) for name, result in results.items()}
        if compare(averaged, second.system, label, test=test)["outcome"].iat[0] != BETTER:
            return "That could come from the order of tied items alone."
    return f"That is more than chance ({p_equals(outcome['p_value'])})."


def _against_chance(row: Row, label: str, percent: bool) -> Headline:
    measure = parse_measure(label)
    detail = _over_all_orders(row.result).detail
    claim = f"{label} is {measure.format(row.result.means[label], percent)}"
    if row.source.gallery_size is None:
        return Headline(claim, f"{on_missing([row], label, percent)}.")
    if (by_chance := chance_values(row, label)) is None:
        return Headline(claim)
    values = detail.values[label]
    level = float(detail.units(np.where(np.isnan(values), np.nan, by_chance)).mean())
    gains = measure.sign * detail.units(values - by_chance).round(TIE_DECIMALS)
    shown = measure.format(level, percent)
    if level and not float(shown):
        shown = "next to nothing"
    elif not is_exact(row):
        shown = f"about {shown}"
    verdict = "The difference could be chance."
    if label in detail.expected:
        averaged = measure.format(detail.units(values).mean(), percent)
        verdict = f"Over all the orders of its ties it is {averaged}, which could be chance."
    if len(gains) < _FEWEST_TO_DOUBT:
        verdict = ""
    if gains.mean() > 0 and (p := p_value(gains, "t", 0)) < ALPHA:
        verdict = f"That is better than chance ({p_equals(p)})."
    return Headline(claim, f", where a random order gives {shown}. {verdict}".strip())


def is_exact(row: Row) -> bool:
    """Conventions that remove some items leave each query a gallery of a slightly other size."""
    conventions = row.conventions
    return conventions.identical == conventions.cameras == conventions.unjudged == "keep"


def chance_values(row: Row, label: str) -> Array | None:
    """Return what a random order gives each evaluated query.

    None with no gallery of a known size, or with no closed form.
    """
    measure = parse_measure(label)
    size = row.source.gallery_size
    if not size or measure.parts or "level" in dict(measure.fixed) or cut_short(row.result, label):
        return None
    conventions = measure.under(row.conventions)
    size = max(size // conventions.folds - (conventions.identical != "keep"), 1)
    k = min(measure.k or size, size)
    relevant = np.minimum(row.result.detail.relevant, size)
    if conventions.neighbours == "first":
        relevant = np.minimum(relevant, k)
    some = np.maximum(relevant, 1)
    capped = np.minimum(some, k)
    match measure.name, conventions.recall, conventions.ap:
        case ("Success", _, _) | ("Recall", "any", _):
            values = _any_hit(size, some, k)
        case "Recall", kind, _:
            values = k * some / size / (capped if kind == "capped" else some)
        case "P", _, _:
            values = some / size
        case "AP", _, kind if kind in ("relevant", "capped") or (kind == "found" and k == size):
            values = _precision_sum(size, some, k) / (capped if kind == "capped" else some)
        case "MeanRank", _, _:
            values = (size + 1) / (some + 1)
        case _:
            return None
    return np.where(relevant > 0, values, 0.0)


def _any_hit(size: int, relevant: Array, k: int) -> Array:
    """Return one less the chance that all k are drawn from the irrelevant items."""
    from scipy.special import gammaln

    others = size - relevant
    ways = gammaln(others + 1) - gammaln(np.maximum(others - k, 0) + 1)
    return np.where(others < k, 1.0, -np.expm1(ways - gammaln(size + 1) + gammaln(size - k + 1)))


def _precision_sum(size: int, relevant: Array, k: int) -> Array:
    """Place i holds a hit with the chance r/n, and each place above it then with (r−1)/(n−1)."""
    harmonic = (1 / np.arange(1, k + 1)).sum()
    total: Array = relevant / size * (harmonic + (k - harmonic) * (relevant - 1) / max(size - 1, 1))
    return total
