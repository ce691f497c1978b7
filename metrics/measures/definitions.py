"""Every measure, defined once. The parser, tooltips, ``--help`` and the engine read this list.

A definition gets a :class:`HitsView` and a cut, and returns queries × cuts values. NaN is a value
that is not available.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np

from .. import ragged
from ..errors import InputError
from ..ragged import Array
from ..ranking.hits import Hits, TieGroups
from .orders import NO_CUT, ratio
from .ties import BEST, CASES, EXPECTED, WORST
from .view import HitsView, exponential_gain

Formula = Callable[..., Array]


class Cut(Enum):
    """What may follow the ``@`` in a name."""

    NONE = ""
    OPTIONAL = "[@k]"
    REQUIRED = "@k"
    RADIUS = "r"


@dataclass(frozen=True)
class Case:
    """Queries that deserve a note, such as those that a measure leaves out."""

    applies: Callable[[HitsView, Array], Array]
    note: str  # with {measure} and {queries} to fill in
    left_out: bool = False


@dataclass(frozen=True)
class Definition:
    name: str
    formula: Formula
    description: str  # how it is computed
    tells: str = ""  # the question that it answers, with {top} for the part of the list
    cut: Cut = Cut.NONE
    aliases: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()  # the conventions that only some measures read
    parameters: Mapping[str, float | None] = field(default_factory=dict)
    graded: bool = False  # reads grades, so `level` does not affect it
    tie_cases: tuple[str, ...] = CASES  # those for which its formula is exact
    is_share: bool = True  # lies between 0 and 1
    is_rank: bool = False
    lower_is_better: bool = False
    of_coverage: bool = False  # says how much is judged, and not how good the ranking is
    by_median: bool = False
    case: Case | None = None
    parts: tuple[str, ...] = ()  # for a sum: the measures whose means it adds, in both directions
    scale: float = 1  # what that sum is multiplied by

    @property
    def fixable(self) -> tuple[str, ...]:
        """The conventions that a name may set for this measure alone, as in ``P(level=2)@10``."""
        return self.switches if self.graded or self.parts else (*self.switches, "level")


DEFINITIONS: dict[str, Definition] = {}


def measure(name: str, description: str, **options: Any) -> Callable[[Formula], Formula]:
    def register(formula: Formula) -> Formula:
        DEFINITIONS[name] = Definition(name, formula, description, **options)
        return formula

    return register


def sum_of_measures(name: str, description: str, **options: Any) -> None:
    def formula(view: HitsView, k: Array) -> Array:
        raise InputError(f"{name} is a sum over both directions, so it has no value for a query.")

    measure(name, description, is_share=False, **options)(formula)


def _one(values: Array) -> Array:
    return np.ones(values.shape)


def _itself(values: Array) -> Array:
    return values.astype(np.float64)


def log_discount(position: Array) -> Array:
    discount: Array = 1 / np.log2(position + 1)
    return discount


@measure(
    "Recall",
    "The relevant items in the top k, as a share of all that the query has.",
    tells="How many of the right answers does it find in {top}?",
    cut=Cut.REQUIRED,
    aliases=("R",),
    switches=("recall",),
)
def recall(view: HitsView, k: Array) -> Array:
    kind = view.conventions.recall
    if kind == "any":
        return success(view, k)
    wanted = np.minimum(k, view.all_relevant) if kind == "capped" else view.all_relevant
    return view.ratio(view.relevant.count(k), wanted)


@measure(
    "Success",
    "1 if any relevant item is in the top k. Many vision papers call this Recall@k.",
    tells="How often is there a right answer in {top}?",
    cut=Cut.REQUIRED,
    aliases=("Hit", "Hits", "HitRate", "CMC", "Rank", "Accuracy"),
)
def success(view: HitsView, k: Array) -> Array:
    return view.relevant.at_first(k, _one)


@measure(
    "P",
    "The share of the top k that is relevant.",
    tells="How much of {top} is worth looking at?",
    cut=Cut.REQUIRED,
    aliases=("Precision",),
)
def precision(view: HitsView, k: Array) -> Array:
    return view.ratio(view.relevant.count(k), view.places(k))


@measure(
    "F1",
    "The harmonic mean of P@k and the share of relevant items found.",
    tells="Does {top} hold most right answers, and little else?",
    cut=Cut.REQUIRED,
)
def f1(view: HitsView, k: Array) -> Array:
    return view.ratio(2 * view.relevant.count(k), view.places(k) + view.all_relevant)


@measure(
    "RR",
    "1 over the position of the first relevant item; 0 if there is none. Its mean is MRR.",
    tells="How soon does the first right answer come?",
    cut=Cut.OPTIONAL,
    aliases=("MRR", "recip_rank"),
)
def reciprocal_rank(view: HitsView, k: Array) -> Array:
    return view.relevant.at_first(k, lambda position: 1 / position)


def _skipped_for_no_hit(view: HitsView, k: Array) -> Array:
    if (view.conventions.ap, view.conventions.nohit) != ("found", "skip"):
        return np.zeros(1, dtype=bool)
    no_hit: Array = view.relevant.count(k) == 0
    return no_hit


@measure(
    "AP",
    "The average of the precisions at the relevant items. Its mean is mAP.",
    tells="Do the right answers come before the wrong ones in {top}?",
    cut=Cut.OPTIONAL,
    aliases=("mAP", "map_cut"),
    switches=("ap", "nohit"),
    case=Case(_skipped_for_no_hit, "{measure} leaves out {queries} with no hit (nohit=skip)", True),
)
def average_precision(view: HitsView, k: Array) -> Array:
    order, wanted = view.relevant, view.all_relevant
    match view.conventions.ap:
        case "found":
            return order.precision_mean(k)
        case "capped":
            return view.ratio(order.precision_sum(k), np.minimum(k, wanted))
        case "first":
            number = np.minimum(k, wanted)
            mean = view.ratio(order.precision_sum_of_first(number), number)
            return np.where(order.retrieved < number, np.nan, mean)
        case "trapezoid":
            return view.ratio(order.precision_sum(k) + order.precision_sum_before(k), 2 * wanted)
    return view.ratio(order.precision_sum(k), wanted)


@measure(
    "DCG",
    "The sum of the gains in the top k, each divided by log₂(position + 1).",
    tells="How much of value is in {top}, if early places count more?",
    cut=Cut.OPTIONAL,
    switches=("gain",),
    graded=True,
    is_share=False,
)
def dcg(view: HitsView, k: Array) -> Array:
    return view.graded.total(k, log_discount, view.gain)


@measure(
    "nDCG",
    "Results count by their grades, and less the later they come. The best order scores 1.",
    tells="How close is {top} to the best possible order?",
    cut=Cut.OPTIONAL,
    aliases=("ndcg_cut",),
    switches=("gain",),
    graded=True,
)
def ndcg(view: HitsView, k: Array) -> Array:
    return view.ratio(dcg(view, k), view.ideal(k).total(k, log_discount, view.gain))


@measure(
    "ACG",
    "The mean grade of the top k.",
    tells="How good is a typical result in {top}?",
    cut=Cut.REQUIRED,
    graded=True,
    is_share=False,
)
def average_cumulative_gain(view: HitsView, k: Array) -> Array:
    return view.ratio(view.graded.total(k, _one, _itself), view.places(k))


def grades_so_far(hits: Hits) -> Array:
    return ragged.running(np.add, hits.grade, hits.offsets)


@measure(
    "WAP",
    "The mean of ACG at the relevant items in the top k.",
    tells="Do the better answers come first in {top}?",
    cut=Cut.OPTIONAL,
    aliases=("WmAP",),
    tie_cases=(),
    is_share=False,
)
def weighted_average_precision(view: HitsView, k: Array) -> Array:
    order = view.graded.definite()
    acg = grades_so_far(order.hits) / order.hits.position
    relevant = view.is_relevant(order.hits.grade)
    return view.ratio(order.sum_of(acg * relevant, k), order.sum_of(relevant, k))


@measure(
    "Rprec",
    "Precision at the query's number of relevant items.",
    tells="If it returned as many results as there are right answers, how many would be right?",
    aliases=("R-precision", "RP"),
)
def r_precision(view: HitsView, k: Array) -> Array:
    return view.ratio(view.relevant.count(view.all_relevant), view.all_relevant)


@measure(
    "MAP@R",
    "AP cut at the query's number of relevant items.",
    tells="Do the right answers fill the first places?",
    aliases=("AP@R",),
)
def map_at_r(view: HitsView, k: Array) -> Array:
    return view.ratio(view.relevant.precision_sum(view.all_relevant), view.all_relevant)


@measure(
    "INP",
    "The number of relevant items over the position of the last one.",
    tells="How far must one look to find every right answer?",
    aliases=("mINP",),
)
def inverse_negative_penalty(view: HitsView, k: Array) -> Array:
    value = view.all_relevant * view.relevant.at_last(lambda position: 1 / position)
    return np.where(view.relevant.retrieved < view.all_relevant, np.nan, value)


_RANK: dict[str, Any] = {
    "is_share": False,
    "is_rank": True,
    "lower_is_better": True,
    "case": Case(
        lambda view, k: view.all_relevant == 0,
        "{measure} leaves out {queries} with no relevant item to rank",
        left_out=True,
    ),
}


@measure(
    "MeanRank",
    "The mean position of the first relevant item, counted from 1. Lower is better.",
    tells="How far down is the first right answer, on average?",
    aliases=("MnR", "MeanR"),
    **_RANK,
)
@measure(
    "MedianRank",
    "The median position of the first relevant item, counted from 1. Lower is better.",
    tells="How far down is the first right answer, for a typical query?",
    aliases=("MedR", "MdR"),
    by_median=True,
    **_RANK,
)
def first_rank(view: HitsView, k: Array) -> Array:
    return np.where(view.relevant.retrieved > 0, view.relevant.at_first(NO_CUT, _itself), np.nan)


@measure(
    "Bpref",
    "How seldom judged irrelevant items rank above the relevant ones.",
    tells="How good is the order, if unjudged results are ignored?",
)
def bpref(view: HitsView, k: Array) -> Array:
    averaged = view.case == EXPECTED
    order = view.every_hit if view.hits.whole_gallery else view.judged
    hits = (order if averaged else order.definite()).hits
    groups = hits.ties
    if not averaged:
        ones = np.ones_like(hits.position)
        groups = TieGroups(hits.offsets, hits.position - 1, ones, ones)

    first_hit = ragged.offsets_of(groups.count)
    relevant = np.diff(ragged.offsets_of(view.is_relevant(hits.grade))[first_hit])
    wanted = view.all_relevant[:, 0]
    if hits.whole_gallery:
        others = relevant + np.diff(ragged.offsets_of(~view.is_judged(hits.grade))[first_hit])
        beside = groups.size - others
        above = groups.start - ragged.totals_before(others, groups.offsets)
    else:
        beside = groups.count - relevant
        above = ragged.totals_before(beside, groups.offsets)
    irrelevant = hits.judgments.number(view.is_judged(hits.judgments.grade)) - wanted

    # In a tie, 0 to `beside` of the group's irrelevant items come first, each number as likely.
    cap = ragged.each(wanted, groups.offsets)
    under_cap = np.clip(cap - above, 0, beside + 1)
    capped_sum = under_cap * (above + (under_cap - 1) / 2) + (beside + 1 - under_cap) * cap
    scale = ragged.each(np.minimum(irrelevant, wanted), groups.offsets)
    terms = relevant * (1 - ratio(capped_sum / (beside + 1), scale))
    return ratio(ragged.row_sums(terms, groups.offsets), wanted)[:, None]


@measure(
    "RBP",
    "The rate of relevant items for a reader who goes on to the next with probability p.",
    tells="How much does a reader find who may give up at any point?",
    cut=Cut.OPTIONAL,
    parameters={"p": 0.8},
)
def rank_biased_precision(view: HitsView, k: Array, p: float) -> Array:
    return (1 - p) * view.relevant.total(k, lambda position: p ** (position - 1), _one)


@measure(
    "ERR",
    "The expected 1/position at which a reader stops, satisfied. G is the top grade.",
    tells="How soon is a reader satisfied?",
    cut=Cut.OPTIONAL,
    parameters={"G": None},
    tie_cases=(WORST, BEST),
    graded=True,
)
def expected_reciprocal_rank(view: HitsView, k: Array, G: float) -> Array:  # noqa: N803
    order = view.graded.definite()
    offsets = order.hits.offsets
    stops = exponential_gain(order.hits.grade) / (exponential_gain(np.array([G])) + 1)
    goes_on = np.roll(1 - stops, 1)
    goes_on[ragged.places(offsets) == 0] = 1
    reaches = ragged.running(np.multiply, goes_on, offsets)
    return order.sum_of(reaches * stops / order.hits.position, k)


@measure(
    "Judged",
    "The share of the top k that has a judgment.",
    tells="How much of {top} has anyone judged?",
    cut=Cut.REQUIRED,
    graded=True,
    of_coverage=True,
)
def judged(view: HitsView, k: Array) -> Array:
    shown = np.minimum(k, view.length)
    if not view.hits.whole_gallery:
        return view.ratio(view.judged.count(k), shown)
    return view.ratio(shown - view.unjudged.count(k), shown)


@measure(
    "Hole",
    "The share of the top k places that hold an unjudged document. Lower is better.",
    tells="How much of {top} has nobody judged?",
    cut=Cut.REQUIRED,
    graded=True,
    of_coverage=True,
    lower_is_better=True,
    case=Case(
        lambda view, k: hole(view, k) > 0,
        "{measure} finds unjudged documents for {queries}. BEIR's figure can be lower, as it "
        "takes a document that is judged for any query to be judged for all",
    ),
)
def hole(view: HitsView, k: Array) -> Array:
    return view.ratio((1 - judged(view, k)) * np.minimum(k, view.length), k)


@measure(
    "P@H",
    "The share of the items within a Hamming radius that is relevant; 0 if there are none.",
    tells="How much of what a hash lookup returns is right?",
    cut=Cut.RADIUS,
    aliases=("Precision@H",),
    case=Case(
        lambda view, radius: view.ball(radius) == 0,
        "{measure} counts 0 for {queries} with nothing within the radius",
    ),
)
def precision_in_ball(view: HitsView, radius: Array) -> Array:
    return view.ratio(view.relevant.count(view.ball(radius)), view.ball(radius))


@measure(
    "R@H",
    "The share of the relevant items that lie within a Hamming radius.",
    tells="How many of the right answers does a hash lookup return?",
    cut=Cut.RADIUS,
    aliases=("Recall@H",),
)
def recall_in_ball(view: HitsView, radius: Array) -> Array:
    return view.ratio(view.relevant.count(view.ball(radius)), view.all_relevant)


sum_of_measures(
    "rSum",
    "Recall@1 + Recall@5 + Recall@10 over both directions, in percent.",
    tells="How well does it search both ways, in one number?",
    parts=("Recall@1", "Recall@5", "Recall@10"),
    scale=100,
)
