"""How a number came about: one query's value, and then the mean of all."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..conventions import SWITCHES
from ..engine.rows import Row
from ..formatting import ordinal, pluralize, preview_list
from ..measures.arithmetic import Step, added, divided, number, steps_of
from ..measures.names import parse_measure
from ..measures.view import HitsView
from ..ranking.hits import Needs
from ..results import Results
from ..sources.base import Source
from ..sources.run import Run
from .query import RELEVANT, UNJUDGED, query_number

_MOST_TIES = 2
_MOST_QUERIES, _MOST_RESULTS = 6, 12  # of a tiny input


class Working(NamedTuple):
    remarks: list[str]  # on how the list got its order
    steps: list[Step]


def is_tiny(board: Results) -> bool:
    """True if every query's whole list fits on a screen."""
    return not board.is_grid and all(_fits(row.source) for row in board.main_rows)


def _fits(source: Source) -> bool:
    """Queries whose ids repeat cannot be shown."""
    queries = len(source.query_ids)
    is_small = queries <= _MOST_QUERIES and source.longest <= _MOST_RESULTS
    return is_small and len(set(source.query_names)) == queries


def workable_measures(board: Results) -> list[str]:
    """Return the board's measures that have a value for a query, and then the other common ones."""
    k = max(board.settings.ks)
    names = ["Recall", "Success", "P", "RR", "AP", "nDCG", "ACG", "WAP"]
    own = [label for label in board.measures if not parse_measure(label).parts]
    present = {parse_measure(label).name for label in own}
    conventions = board.rows[0].conventions
    others = (parse_measure(f"{name}@{k}") for name in names if name not in present)
    is_averaged = conventions.ties == "expected"
    return [*own, *(m.label for m in others if not is_averaged or m.tie_cases(conventions))]


def working_of(row: Row, query: str, label: str, listed: pd.DataFrame) -> Working:
    """``listed`` is the part of the query's ranking that the reader sees."""
    source, measure = row.source.current(), parse_measure(label)
    at = query_number(source, query)
    remarks = [*_on_repeats(source.repeats_of(at)), *_on_ties(row, listed)]
    if (listed["status"] == UNJUDGED).any():
        remarks.append("An unjudged result counts as not relevant.")
    if query not in row.result.detail.names:
        return Working(
            remarks, [Step(f"It is left out of the mean, as {_why_left_out(row, query)}.")]
        )
    needs = Needs() | measure.needs(row.conventions)
    (hits,) = source.hits(slice(at, at + 1), row.conventions, needs)
    steps = steps_of(measure, HitsView(hits, row.conventions), source.grades)
    if np.isnan(row.result.detail.values[label][row.result.detail.names == query]).all():
        steps.append(Step(f"It is left out of the mean of {label}."))
    return Working(remarks, steps)


def _why_left_out(row: Row, query: str) -> str:
    return "the run lacks it" if query in row.result.missing else "nothing is judged relevant to it"


def _on_repeats(repeats: list[str]) -> list[str]:
    if not repeats:
        return []
    return [
        f"{preview_list(dict.fromkeys(repeats))} came more than once. Only the first counts, and "
        "the later results move up."
    ]


def _on_ties(row: Row, listed: pd.DataFrame) -> list[str]:
    """Only a tie with a relevant item in it can change a value."""
    tied = listed[(listed["tie_to"] > listed["tie_from"]).fillna(False)]
    groups = tied[tied["status"] == RELEVANT].drop_duplicates("tie_from").head(_MOST_TIES)
    rule = f"They go by {SWITCHES['ties'].meanings[row.conventions.ties]}"
    if row.conventions.ties == "index":
        is_run = isinstance(row.source, Run)
        rule = (
            "They keep the run's own order" if is_run else "The one with the lower index goes first"
        )
    elif row.conventions.ties == "expected":
        rule = "They are listed by index, and every order of them counts alike"
    return [
        f"The {ordinal(first)} {'and' if last == first + 1 else 'to'} {ordinal(last)} tie at "
        f"{score:g}. {rule}."
        for first, last, score in groups[["tie_from", "tie_to", "score"]].to_numpy()
    ]


def mean_of(row: Row, label: str) -> Step:
    """Return how the queries' values make the reported one."""
    result = row.result
    detail, mean = result.detail, result.means[label]
    if np.isnan(mean):
        return Step(f"{label} is not available, as some queries have no value.")
    units = detail.units(detail.values[label])
    counted = int(np.count_nonzero(~np.isnan(detail.values[label])))
    queries = pluralize(counted, "query")
    group = "class" if row.conventions.average == "classes" else "fold"
    is_grouped = group == "class" or row.conventions.folds > 1
    if parse_measure(label).definition.by_median:
        within = f", in each {group}, and then the mean of those" if is_grouped else ""
        return Step(f"{label} is the middle value of {queries}{within}.", "", mean)
    if not len(units):
        return Step("No query counts.", "", mean)
    words = f"{label} is the mean over {queries}."
    if row.conventions.folds > 1:
        return Step(f"{label} is the mean of each fold's mean over its queries.", "", mean)
    if is_grouped:
        words = f"{label} is the mean over {pluralize(len(units), 'class')}, each of its queries."
    total = added(map(number, units))
    if "…" in total:
        total = number(units.sum())
        words += " That is the sum of their values, divided by their number."
    return Step(words, divided(total, len(units)), mean)
