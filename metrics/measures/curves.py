"""Curves: sums over the queries of a block, which merge by adding."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from .. import ragged
from ..conventions import Conventions
from ..errors import InputError
from ..formatting import one_of, quoted
from ..ragged import Array
from ..ranking.hits import Needs
from .by_rank import ByRank
from .definitions import DEFINITIONS, Cut
from .names import Measure
from .orders import ratio
from .ties import BEST, WORST
from .view import HitsView

# Marks the queries that count in a mean: by `level`, or, given True, by any grade above 0.
Counted = Callable[[bool], Array]
# For each column of a curve, stacked: the sums over the queries, the number summed, and the sums of
# squares. The precision curve has a ByRank instead.
Sums = dict[str, Any]

_EVERY_RANK_UP_TO = 100
_SPACED_RANKS = 100
_IN_RADIUS = {"Recall": "R@H", "Precision": "P@H"}


@dataclass(frozen=True)
class Curve:
    title: str
    axis: str  # what the points are: "R", "K", "Radius" or "Recall level"
    columns: Mapping[str, str]  # the measure behind each column
    tie_band: bool = False

    def measures(self, depth: int) -> list[Measure]:
        return [Measure(self.title, name, depth) for name in self.columns.values()]

    def tie_cases(self, conventions: Conventions) -> tuple[str, ...]:
        return min((measure.tie_cases(conventions) for measure in self.measures(1)), key=len)

    def points(self, depth: int, max_radius: int | None) -> Array:
        if depth <= _EVERY_RANK_UP_TO + _SPACED_RANKS:
            return np.arange(1, depth + 1)
        spaced = np.geomspace(_EVERY_RANK_UP_TO, depth, _SPACED_RANKS).round()
        round_numbers = np.outer(10 ** np.arange(2, 15), [1, 2, 5]).ravel()
        ranks = np.concatenate([np.arange(1, _EVERY_RANK_UP_TO), spaced, round_numbers])
        return np.unique(ranks[ranks <= depth]).astype(np.int64)

    def needs(self, depth: int, conventions: Conventions) -> Needs:
        needs = Needs(depth)
        for measure in self.measures(depth):
            needs |= measure.needs(conventions)
        return needs

    def sums(self, view: HitsView, points: Array, counted: Counted) -> Sums:
        return {
            column: _summed(name, view, points[None, :], counted)
            for column, name in self.columns.items()
        }

    def means(self, sums: Any) -> Array:
        means: Array = sums[0] / np.where(sums[1] > 0, sums[1], np.nan)
        return means

    def with_squares(self) -> "Curve":
        """Return this curve, at the points where it can have an interval."""
        return self

    @property
    def is_share(self) -> bool:
        return all(DEFINITIONS[name].is_share for name in self.columns.values())


def _summed(name: str, view: HitsView, cuts: Array, counted: Counted) -> Array:
    definition = DEFINITIONS[name]
    if view.depends_on_cut and definition.cut is not Cut.RADIUS:
        values = np.hstack([definition.formula(view.at_cut(k), np.array([[k]])) for k in cuts[0]])
    else:
        values = definition.formula(view, cuts)
    keep = np.broadcast_to(counted(definition.graded)[:, None], values.shape)
    if definition.case and definition.case.left_out:
        keep = keep & ~definition.case.applies(view, cuts)
    return _moments(values, keep)


def _moments(values: Array, keep: Array) -> Array:
    keep = np.broadcast_to(keep, values.shape)
    return np.stack([part.sum(axis=0, where=keep) for part in (values, keep, values * values)])


@lru_cache(maxsize=2)
def _ranks_to(depth: int) -> Array:
    return np.arange(1, depth + 1)


class PrecisionCurve(Curve):
    """P@R at every R, from the hits at each rank: far less work than queries × ranks values."""

    def points(self, depth: int, max_radius: int | None) -> Array:
        return _ranks_to(depth)

    def tie_cases(self, conventions: Conventions) -> tuple[str, ...]:
        return (
            (WORST, BEST) if conventions.neighbours == "first" else super().tie_cases(conventions)
        )

    def sums(self, view: HitsView, points: Array, counted: Counted) -> Sums:
        keep = counted(False)
        order = view.counting_from()
        ranks = ByRank(len(points), int(keep.sum()))
        order.add_to(ranks, keep)
        if view.hits.whole_gallery and (short := keep & (view.hits.length < len(points))).any():
            # Where dropped items end a list early, its precision stays: as if hits kept coming.
            ranks.add_steps(view.hits.length[short], ratio(order.retrieved, view.length)[short, 0])
        return {"Precision": ranks}

    def means(self, sums: ByRank) -> Array:
        means: Array = sums.found() / np.arange(1, sums.depth + 1) / (sums.queries or np.nan)
        return np.minimum(means, 1)

    def with_squares(self) -> Curve:
        return Curve(self.title, self.axis, self.columns)


class ShareFoundCurve(Curve):
    """Precision against recall, where recall is the share found whatever Recall@K counts."""

    def sums(self, view: HitsView, points: Array, counted: Counted) -> Sums:
        return super().sums(view.changed({"recall": "fraction"}), points, counted)


class RadiusCurve(Curve):
    def points(self, depth: int, max_radius: int | None) -> Array:
        return np.arange((max_radius or 0) + 1)


class RadiusOfHitsCurve(RadiusCurve):
    """At each radius, the means are over the queries that have a hit inside it."""

    def sums(self, view: HitsView, points: Array, counted: Counted) -> Sums:
        values = {
            column: DEFINITIONS[name].formula(view, points[None, :])
            for column, name in self.columns.items()
        }
        has_hit = counted(False)[:, None] & (values["Recall"] > 0)
        return {column: _moments(values[column], has_hit) for column in values}


class InterpolatedCurve(Curve):
    """The highest precision at or past each of 11 recall levels, by trec_eval 9's rule."""

    def points(self, depth: int, max_radius: int | None) -> Array:
        return np.arange(11) / 10

    def tie_cases(self, conventions: Conventions) -> tuple[str, ...]:
        return WORST, BEST

    def needs(self, depth: int, conventions: Conventions) -> Needs:
        return Needs()

    def sums(self, view: HitsView, points: Array, counted: Counted) -> Sums:
        order = view.relevant.definite()
        offsets = order.hits.offsets
        backwards = offsets[-1] - offsets[::-1]
        best = np.append(ragged.running(np.maximum, order.precision[::-1], backwards)[::-1], 0)
        nth = np.maximum((points * view.all_relevant + 0.9).astype(np.int64), 1)
        values = best[np.where(nth <= order.retrieved, offsets[:-1, None] + nth - 1, -1)]
        return {"Precision": _moments(values, counted(False)[:, None])}


CURVES = {
    "precision": PrecisionCurve("Precision@top-R", "R", {"Precision": "P"}, tie_band=True),
    "recall": Curve("Recall@K", "K", {"Recall": "Recall"}),
    "success": Curve("Success@K", "K", {"Success": "Success"}),
    "pr": ShareFoundCurve("Precision–recall by rank", "R", {"Recall": "Recall", "Precision": "P"}),
    "pr-11": InterpolatedCurve("11-point interpolated precision", "Recall level", {}),
    "pr-radius": RadiusOfHitsCurve("Precision–recall by Hamming radius", "Radius", _IN_RADIUS),
    "pr-radius-all": RadiusCurve("Precision–recall by radius, all queries", "Radius", _IN_RADIUS),
    "map": Curve("mAP against R", "R", {"mAP": "AP"}),
    "ndcg": Curve("nDCG against R", "R", {"nDCG": "nDCG"}),
    "acg": Curve("ACG against R", "R", {"ACG": "ACG"}),
    "wap": Curve("WAP against R", "R", {"WAP": "WAP"}),
}


def curve_named(name: str) -> str:
    if str(name).lower() not in CURVES:
        raise InputError(f"There is no curve {quoted(name)}. Choose {one_of(list(CURVES))}.")
    return name.lower()
