"""A measure's arithmetic for one query, in words and numbers.

The measure's own formula gives the value and the two sides of its division. This module only words
them, and lists the hits that their sums run over.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..conventions import SWITCHES
from ..formatting import ordinal, pluralize, preview_list
from ..ragged import Array
from .definitions import grades_so_far, log_discount
from .names import Measure
from .orders import Order
from .ties import EXPECTED
from .view import HitsView

_MOST_TERMS = 12


class Step(NamedTuple):
    words: str
    sum: str = ""  # such as "1 ÷ 3"
    value: float = math.nan  # what that comes to
    halfway: str = ""  # the sum with its terms worked out

    @property
    def equation(self) -> str:
        result = "" if math.isnan(self.value) else number(self.value)
        return " = ".join(dict.fromkeys(filter(None, [self.sum, self.halfway, result])))


def number(value: float) -> str:
    return f"{value:,.4f}".rstrip("0").rstrip(".")


def added(terms: Iterable[str]) -> str:
    first = list(islice(terms, _MOST_TERMS + 1))
    return " + ".join([*first[:_MOST_TERMS], "…"] if len(first) > _MOST_TERMS else first) or "0"


def divided(total: str, count: float) -> str:
    return f"({total}) ÷ {number(count)}" if " " in total else f"{total} ÷ {number(count)}"


class _Watched(HitsView):
    """Keeps what a formula divides."""

    sides = math.nan, math.nan

    def ratio(self, numerator: Array, denominator: Array) -> Array:
        self.sides = float(numerator.item()), float(denominator.item())
        return super().ratio(numerator, denominator)


@dataclass(frozen=True)
class _Worked:
    measure: Measure
    view: _Watched
    value: float

    @property
    def top(self) -> str:
        return self.measure.top

    def hits(self, order: Order) -> list[tuple[int, float]]:
        """Return the position and the grade of each hit within the cut."""
        hits = order.definite().hits
        within = hits.position <= self.measure.cut.item()
        return list(zip(hits.position[within].tolist(), hits.grade[within].tolist(), strict=True))

    def division(self, words: str) -> Step:
        return self.mean(words, number(self.view.sides[0]), self.view.sides[1])

    def mean(self, words: str, total: str, count: float) -> Step:
        if not count:
            return Step(f"{words} With nothing to divide by, it is 0.", "", self.value)
        return Step(words, divided(total, count), self.value)


def steps_of(measure: Measure, view: HitsView, grades: Array) -> list[Step]:
    """``view`` holds one query. The last step comes to its value."""
    seen = measure.seeing(view)
    watched = _Watched.of(seen)
    value = measure.definition.formula(watched, measure.cut, **measure.parameters_for(grades))
    worked = _Worked(measure, watched, float(value.item()))
    if math.isnan(worked.value):
        return [
            Step(f"{measure.label} has no value, as it needs a relevant item that is not ranked.")
        ]
    if watched.case == EXPECTED:
        return _briefly(worked, "Its ties have no one order, so this is the mean over all of them.")
    if explain := _EXPLAINED.get(measure.name):
        return explain(worked)
    return _briefly(worked, measure.definition.description)


def _briefly(worked: _Worked, words: str) -> list[Step]:
    divides = not math.isnan(worked.view.sides[0])
    return [worked.division(words) if divides else Step(words, "", worked.value)]


def _are(count: float) -> str:
    return "is" if count == 1 else "are"


def _recall(worked: _Worked) -> list[Step]:
    if worked.view.conventions.recall == "any":
        return _first_hit(worked)
    found, wanted = worked.view.sides
    relevant = int(worked.view.all_relevant.item())
    words = (
        f"{number(found)} of {pluralize(relevant, 'relevant item')} {_are(found)} in {worked.top}"
    )
    room = "" if wanted == relevant else f", which has room for {number(wanted)}"
    return [worked.division(f"{words}{room}.")]


def _first(worked: _Worked) -> tuple[int | None, str]:
    """Return the position of the first relevant item, and a sentence on it that lacks its end."""
    positions = worked.view.relevant.definite().hits.position
    if not len(positions):
        return None, "No relevant item is ranked"
    first = int(positions[0])
    words = f"The first relevant item is {ordinal(first)}"
    if not worked.measure.is_cut:
        return first, words
    if worked.value:
        return first, f"{words}, within {worked.top}"
    return None, f"{words}, outside {worked.top}"


def _first_hit(worked: _Worked) -> list[Step]:
    return [Step(f"{_first(worked)[1]}.", "", worked.value)]


def _reciprocal_rank(worked: _Worked) -> list[Step]:
    first, words = _first(worked)
    return [Step(f"{words}.", f"1 ÷ {first:,}" if first else "", worked.value)]


def _precision(worked: _Worked) -> list[Step]:
    found, places = worked.view.sides
    return [worked.division(f"{number(found)} of the top {number(places)} {_are(found)} relevant.")]


def _average_precision(worked: _Worked) -> list[Step]:
    kind = worked.view.conventions.ap
    rule = SWITCHES["ap"].meanings[kind].replace("the top K", worked.top)
    if kind in ("first", "trapezoid"):
        return _briefly(worked, f"It is {rule}.")
    if kind == "found" and worked.view.case:  # its extreme may leave tied hits outside the cut
        return _briefly(worked, f"It is the {worked.view.case} over all orders of its ties.")
    positions = [position for position, _ in worked.hits(worked.view.relevant)]
    count = len(positions) if kind == "found" else worked.view.sides[1]
    words = (
        f"At each relevant item in {worked.top}, take the share of the results so far that are "
        f"relevant. Their sum is {rule}."
    )
    precisions = (f"{found}/{position}" for found, position in enumerate(positions, 1))
    return [worked.mean(words, added(precisions), count)]


def _gains(worked: _Worked, words: str, order: Order, value: float) -> Step:
    places, grades = np.array(worked.hits(order)[: _MOST_TERMS + 1]).reshape(-1, 2).T
    if not len(places):
        return Step(f"Nothing in {worked.top} is relevant.", "", value)
    gains = worked.view.gain(grades)
    terms = (f"{number(g)}/log₂{place + 1:.0f}" for g, place in zip(gains, places, strict=True))
    return Step(words, added(terms), value, added(map(number, gains * log_discount(places))))


def _dcg(worked: _Worked, value: float | None = None) -> list[Step]:
    rule = "2^grade − 1" if worked.view.conventions.gain == "exponential" else "its grade"
    words = (
        f"A relevant result in {worked.top} is worth {rule}. That is divided by log₂(place + 1), "
        "so that later ones add less."
    )
    return [_gains(worked, words, worked.view.graded, worked.value if value is None else value)]


def _ndcg(worked: _Worked) -> list[Step]:
    gained, possible = worked.view.sides
    if not possible:
        return [Step("Nothing is relevant to it.", "", worked.value)]
    ideal = worked.view.ideal(worked.measure.cut)
    grades = preview_list((number(grade) for _, grade in worked.hits(ideal)), _MOST_TERMS)
    words = f"The best possible order (by grade: {grades}) would get:"
    return [
        *_dcg(worked, gained),
        _gains(worked, words, ideal, possible),
        worked.division("nDCG is what it got, as a share of that best."),
    ]


def _average_grade(worked: _Worked) -> list[Step]:
    grades = (number(grade) for _, grade in worked.hits(worked.view.graded))
    places = worked.view.sides[1]
    return [
        worked.mean(f"It is the mean grade of the top {number(places)}.", added(grades), places)
    ]


def _weighted_precision(worked: _Worked) -> list[Step]:
    view = worked.view
    hits = view.graded.definite().hits
    rows = zip(
        grades_so_far(hits), view.is_relevant(hits.grade), worked.hits(view.graded), strict=False
    )
    terms = (f"{number(total)}/{position}" for total, counts, (position, _) in rows if counts)
    words = (
        f"At each relevant item in {worked.top}, take the mean grade of the results so far. WAP "
        "is the mean of those."
    )
    return [worked.mean(words, added(terms), view.sides[1])]


_EXPLAINED: dict[str, Callable[[_Worked], list[Step]]] = {
    "Recall": _recall,
    "Success": _first_hit,
    "P": _precision,
    "RR": _reciprocal_rank,
    "AP": _average_precision,
    "DCG": _dcg,
    "nDCG": _ndcg,
    "ACG": _average_grade,
    "WAP": _weighted_precision,
    "MeanRank": _first_hit,
    "MedianRank": _first_hit,
}
