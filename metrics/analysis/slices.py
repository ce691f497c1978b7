"""A measure on parts of the queries."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts.plots import MOST_GROUPS, means_figure
from ..charts.theme import LOSS, plot_text
from ..engine.blocks import Progress
from ..engine.result import Result
from ..engine.rows import Row
from ..errors import InputError
from ..formatting import pluralize, preview_list
from ..ids import are_among
from ..inputs.extras import RELEVANT
from ..measures.names import parse_measure
from ..ragged import Array
from ..results import Results
from ..sources.base import Source
from ..statistics.intervals import ALPHA, bounds_from_sums, t_margin
from ..statistics.paired import holm, t_tests
from .comparison import (
    TIE_DECIMALS,
    differences,
    p_equals,
    pairs_of,
    signed,
    values_by_id,
    why_unlike,
)
from .definition import Analysis, Finding, FindingTable, Focus

T = TypeVar("T")
NO_VALUE = "(no value)"

_MOST_EXACT_NUMBERS = 12
_BANDS = 5
_FEWEST_TO_NAME = 3  # queries; a smaller slice is weak by luck


def slices(
    results: Mapping[str, Result], measure: str, by: Any = None, baseline: str | None = None
) -> pd.DataFrame:
    """Return a measure's mean, count and 95% interval, for each system and slice of the queries.

    ``by`` maps query ids to values: a dict or a Series, in which an id may come several times. A
    source with labels gives its classes; None gives the numbers of relevant items. More than 12
    distinct numbers are put in five bands. With a ``baseline``, each row also has its paired
    difference from it, with an interval, and in ``p_adjusted`` the p-value of a t-test after
    Holm's correction over all the rows.

    >>> from rankscope import metrics
    >>> source = metrics.Run({"q1": ["a"], "q2": ["x", "a"]}, {"q1": ["a"], "q2": ["a"]})
    >>> results = {"run": metrics.evaluate(source, "RR")}
    >>> metrics.analysis.slices(results, "RR", {"q1": "en", "q2": "fr"})[["slice", "mean"]]
      slice  mean
    0    en   1.0
    1    fr   0.5
    """
    if (
        not all(measure in result.means for result in results.values())
        or not parse_measure(measure).is_paired
    ):
        raise InputError(f"Slices need a mean over queries that every system has, not {measure}.")
    if baseline is not None:
        pairs_of(results, baseline)
    ids = pd.Index(np.concatenate([r.detail.names for r in results.values()])).unique()
    names = _named(_values(results, by, ids), ids)
    definition = parse_measure(measure).definition
    tables = []
    for system, result in results.items():
        values = values_by_id(result, measure)
        if np.isnan(result.means[measure]):
            values[:] = np.nan  # the queries that do have a value are the easy ones
        groups = _grouped(values, names)
        squares = _grouped(values**2, names).sum()
        table = pd.DataFrame({"system": system, "queries": groups.count(), "mean": groups.mean()})
        sums = (part.to_numpy() for part in (groups.sum(), groups.count(), squares))
        low, high = bounds_from_sums(next(sums), next(sums), next(sums), definition.is_share)
        table["low"] = np.maximum(low, definition.is_rank)
        table["high"] = high
        if baseline not in (None, system) and not why_unlike(
            results[str(baseline)], result, measure
        ):
            paired = differences(results[str(baseline)], result, measure)["difference"]
            changes = _grouped(paired, names)
            variance, number = changes.var().to_numpy(), changes.count().to_numpy()
            margin = t_margin(variance, number)
            table["difference"] = change = changes.mean()
            table["difference_low"], table["difference_high"] = change - margin, change + margin
            table["p_adjusted"] = t_tests(change.to_numpy(), variance, number)
        tables.append(table.rename_axis("slice").reset_index())
    table = pd.concat(tables).sort_values("slice", kind="stable", ignore_index=True)
    if "p_adjusted" in table:
        table["p_adjusted"] = holm(table["p_adjusted"].to_numpy())
    return table.astype({"slice": str})


def _grouped(values: "pd.Series[float]", names: "pd.Series[Any]") -> Any:
    return pd.Series(values.reindex(names.index).to_numpy()).groupby(names.array, observed=False)


def _values(results: Mapping[str, Result], by: Any, ids: "pd.Index[str]") -> "pd.Series[Any]":
    if by is None:
        counts = pd.concat(pd.Series(r.detail.relevant, r.detail.names) for r in results.values())
        return counts[~counts.index.duplicated()]
    if isinstance(by, Source):
        if (classes := by.query_classes()) is None:
            raise InputError(f"{by.name} has no labels to slice by.")
        query, name = classes
        by = pd.Series(pd.Categorical(name), by.query_ids[query])
    values = pd.Series(by)
    values.index = values.index.astype(str)
    if not (known := are_among(values.index, ids)).any():
        raise InputError(
            f"The slices name other queries ({preview_list(values.index, 3)}) than the results "
            f"({preview_list(ids, 3)})."
        )
    return values[known].dropna()


def _named(values: "pd.Series[Any]", ids: "pd.Index[str]") -> "pd.Series[Any]":
    """Return each value's slice, as categories in the order to show.

    Every query is in one at least.
    """
    if values.dtype.kind in "iuf":
        code, titles = _bands(values.to_numpy(dtype=np.float64))
    else:
        texts = values if isinstance(values.dtype, pd.CategoricalDtype) else values.astype(str)
        code, distinct = pd.factorize(texts, sort=True)
        titles = list(map(str, distinct))
    if len(rest := ids.difference(values.index)):
        titles = list(dict.fromkeys([*titles, NO_VALUE]))
        code = np.append(code, np.full(len(rest), titles.index(NO_VALUE)))
    return pd.Series(pd.Categorical.from_codes(code, pd.Index(titles)), values.index.append(rest))


def _bands(numbers: Array) -> tuple[Array, list[str]]:
    """Return bands of about equal counts, each named by its lowest and highest number."""
    distinct = tops = np.unique(numbers)
    if len(distinct) > _MOST_EXACT_NUMBERS:
        tops = np.unique(np.quantile(numbers, np.arange(1, _BANDS + 1) / _BANDS, method="lower"))
    bottoms = distinct[np.append(0, np.searchsorted(distinct, tops[:-1]) + 1)[: len(tops)]]
    titles = [
        f"{low:.15g}" if low == high else f"{low:.10g} to {high:.10g}"
        for low, high in zip(bottoms, tops, strict=True)
    ]
    return np.searchsorted(tops, numbers), titles


def members(board: Results, row: Row, by: str) -> "pd.Series[Any]":
    """Return each evaluated query's slice, by its id.

    A query with several labels comes several times.
    """

    def find() -> "pd.Series[Any]":
        ids = pd.Index(row.result.detail.names, dtype=str).unique()
        return _named(_values({"": row.result}, board.extras.slicers(row.source)[by], ids), ids)

    return _once(board, row, (members, by), find)


def _once(board: Results, row: Row, what: Hashable, find: Callable[[], T]) -> T:
    key = what, row.conventions, *board.measures, *board.extras.tables
    return board.cache.cached(row.source, key, find)


def useful_slicers(board: Results, row: Row) -> list[str]:
    """Return those that split the queries: not into one slice, and not into a slice for each."""

    def splits(by: str) -> bool:
        try:
            sizes = members(board, row, by).value_counts()
        except InputError:
            return False
        return bool((sizes > 0).sum() > 1 and (sizes.max() > 1 or len(sizes) <= _BANDS))

    def find() -> list[str]:
        names = list(board.extras.slicers(row.source))
        return [by for by in names[: names.index(RELEVANT) + 1] if splits(by)]

    return _once(board, row, useful_slicers, find)


def weakest_slice(board: Results, row: Row, label: str, by: str = "") -> str:
    """Return in words where one system does worst: by the first useful field, if none is named."""
    if by not in board.extras.slicers(row.source):
        by = next(iter(useful_slicers(board, row)), "")
    if not by or label not in board.paired_measures:
        return ""
    table = slices({row.system: row.result}, label, board.extras.slicers(row.source)[by])
    measure = parse_measure(label)
    sizeable = table[table["queries"] >= min(_FEWEST_TO_NAME, table["queries"].max())]
    worst = sizeable.sort_values("mean", ascending=measure.sign > 0, kind="stable").iloc[0]
    overall = row.result.means[label]
    if round(measure.sign * (worst["mean"] - overall), TIE_DECIMALS) >= 0:
        return ""
    where = f"By {by}, it is weakest on “{worst['slice']}”"
    if by == RELEVANT:
        where = f"It is weakest where the number of right answers is {worst['slice']}"
    return (
        f"{where}: {label} is {measure.format(worst['mean'])} "
        f"on {pluralize(worst['queries'], 'query')}, against {measure.format(overall)} on all."
    )


def _group_options(board: Results, focus: Focus) -> list[str]:
    return list(board.extras.slicers(focus.row_of(board).source))


def _shows(board: Results, focus: Focus) -> bool:
    return focus.by in useful_slicers(board, focus.row_of(board))


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    label = focus.measure
    by = board.extras.slicers(focus.row_of(board).source)[focus.by]
    baseline = focus.baseline if focus.baseline and len(board.systems) > 1 else None
    table = slices(board.results(focus.direction), label, by, baseline)
    caption = ""
    if "difference" in table:
        caption = f"Differences are paired, from {focus.baseline}. p has Holm's correction."
    sentence, detail, named = _conclusion(table, focus)
    if table["slice"].nunique() > MOST_GROUPS:
        detail += f" The plot shows the {MOST_GROUPS} largest slices."

    def figure() -> go.Figure:
        points = table.rename(columns={"slice": "group"})
        drawn = means_figure(points, board.styles, focus.by.capitalize(), label)
        if plot_text(named) in (names := list(drawn.data[0].hovertext)):
            at = names.index(plot_text(named))
            drawn.add_vrect(at - 0.5, at + 0.5, fillcolor=LOSS, opacity=0.1, line_width=0)
        return drawn

    headings = {"slice": focus.by.capitalize()}
    return Finding(
        sentence,
        [FindingTable("slices", table, caption, headings=headings)],
        {"slices": figure},
        detail=detail,
    )


def _conclusion(table: pd.DataFrame, focus: Focus) -> tuple[str, str, str]:
    """Return the sentence, what backs it, and the slice that it names."""
    label = focus.measure
    measure = parse_measure(focus.measure)
    means = table.groupby("slice", sort=False)["mean"].mean().dropna()
    if len(means) < 2:
        return f"By {focus.by}, all the queries with a value are in one slice.", "", ""
    order = (means * measure.sign).sort_values(kind="stable").index
    hardest, easiest = order[0], order[-1]
    whose = ", averaged over the systems" if table["system"].nunique() > 1 else ""
    spread = (
        f"The hardest slice by {focus.by} is “{hardest}”: {label} is "
        f"{measure.format(means[hardest])} there, against {measure.format(means[easiest])} for "
        f"“{easiest}”{whose}."
    )
    if means[hardest] == means[easiest]:
        spread = f"{label} is the same in every slice by {focus.by}{whose}."
        hardest = ""
    if "difference" not in table:
        return spread, "", hardest
    gain = table["difference"] * measure.sign
    losses = table.assign(unsure=~(table["p_adjusted"] < ALPHA), gain=gain)[gain < 0]
    if losses.empty:
        return f"No slice got worse than with {focus.baseline}.", spread, hardest
    # A loss that is sure comes before a larger one on a handful of queries.
    worst = losses.sort_values(["unsure", "gain"], kind="stable").iloc[0]
    loss = f"{signed(worst['difference'])} {label} on {pluralize(worst['queries'], 'query')}"
    if worst["unsure"]:
        sentence = (
            f"No slice got clearly worse than with {focus.baseline}. The largest drop is "
            f"{worst['system']}'s on “{worst['slice']}”: {loss}, which may be chance."
        )
        return sentence, spread, worst["slice"]
    bounds = f"{signed(worst['difference_low'])} to {signed(worst['difference_high'])}"
    return (
        f"{worst['system']} got worse than {focus.baseline} on “{worst['slice']}”: {loss}.",
        f"Its 95% interval is {bounds}, and {p_equals(worst['p_adjusted'])} after Holm's "
        f"correction over {table['p_adjusted'].count():,} tests. {spread}",
        worst["slice"],
    )


SLICES = Analysis(
    "slices",
    "Slices",
    "a measure that is a mean over queries",
    lambda board: board.paired_measures,
    _find,
    per=("direction", "measure"),
    picks=("by",),
    by_title="Slice by",
    by_help="To slice by anything else, add a table with a query_id column, named attributes.csv.",
    group_options=_group_options,
    shows=_shows,
    has_baseline=True,
    in_report=True,
)
