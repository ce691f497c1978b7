"""A block's hits as one set of conventions sees them: the vocabulary of the definitions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Self

import numpy as np

from .. import ragged
from ..conventions import Conventions
from ..errors import InputError
from ..lazy import lazy
from ..notes import Remedy
from ..ragged import Array
from ..ranking.hits import Hits, Judgments, TieGroups
from .orders import FixedOrder, Order, ratio
from .ties import CASES, Tied

_LARGEST_EXPONENT = 1000


class HitsView:
    """Per-query quantities are columns, so that they broadcast against queries × cuts."""

    def __init__(
        self, hits: Hits, conventions: Conventions, case: str | None = None, k: int | None = None
    ) -> None:
        self._given, self._k = hits, k
        self.depends_on_cut = conventions.neighbours == "first"
        self.hits = _of_first_neighbours(hits, k) if self.depends_on_cut else hits
        self.conventions = conventions
        case = case or conventions.ties
        self.case = case if case in CASES and hits.any_ties else None

    @classmethod
    def of(cls, view: "HitsView") -> Self:
        return cls(view._given, view.conventions, view.case, view._k)

    def changed(self, changes: Mapping[str, object]) -> "HitsView":
        """Return the same hits under other conventions that leave the ranking as it is."""
        if not changes:
            return self
        return HitsView(self._given, self.conventions.changed(changes), self.case, self._k)

    def at_cut(self, k: int | None) -> "HitsView":
        """Return the hits as a measure with this cut sees them."""
        return (
            HitsView(self._given, self.conventions, self.case, k) if self.depends_on_cut else self
        )

    def counting_from(self) -> Order:
        """Return the relevant hits, each at the first cut at which it counts."""
        if not self.depends_on_cut:
            return self.relevant
        hits = self._given.where(self._given.grade > 0)
        hits = replace(hits, grade=-hits.grade.astype(np.int64))  # nearer is better
        if self.case is not None:
            hits = Tied(hits, self.case).definite().hits
        return FixedOrder(replace(hits, position=np.maximum(hits.position, -hits.grade)))

    def ratio(self, numerator: Array, denominator: Array) -> Array:
        """Divide as a measure's last step, which the working of one query then shows."""
        return ratio(numerator, denominator)

    def is_relevant(self, grade: Array) -> Array:
        level = self.conventions.level
        return grade > 0 if level is None else grade >= level

    def is_judged(self, grade: Array) -> Array:
        return grade >= (0 if self.conventions.negative == "unjudged" else -np.inf)

    def _order(self, keep: Array) -> Order:
        hits = self.hits.where(keep)
        return FixedOrder(hits) if self.case is None else Tied(hits, self.case)

    @lazy
    def relevant(self) -> Order:
        """The hits that count as relevant at this ``level``."""
        return self._order(self.is_relevant(self.hits.grade))

    @lazy
    def graded(self) -> Order:
        """The hits with any grade above 0."""
        return self.relevant if self.conventions.level is None else self._order(self.hits.grade > 0)

    @lazy
    def judged(self) -> Order:
        return self._order(self.is_judged(self.hits.grade))

    @lazy
    def unjudged(self) -> Order:
        """The hits whose negative grade is taken as no judgment."""
        hits = self.hits.where(~self.is_judged(self.hits.grade))
        if self.case is None:
            return FixedOrder(hits)
        return Tied(hits, CASES[::-1][CASES.index(self.case)])  # at best, they come last

    @lazy
    def every_hit(self) -> Order:
        return self._order(np.ones(len(self.hits.grade), dtype=bool))

    @lazy
    def all_relevant(self) -> Array:
        """N: each query's relevant items, retrieved or not."""
        return self.hits.judgments.number(self.is_relevant(self.hits.judgments.grade))[:, None]

    @lazy
    def all_graded(self) -> Array:
        return self.hits.judgments.number(self.hits.judgments.grade > 0)[:, None]

    @property
    def length(self) -> Array:
        return self.hits.length[:, None]

    def places(self, k: Array) -> Array:
        """Return what P@k divides by: k, but no more than a gallery holds."""
        return np.minimum(k, self.length) if self.hits.whole_gallery else k

    def ball(self, radius: Array) -> Array:
        """Return the number of items within each Hamming radius."""
        balls = self.hits.balls
        if balls is None:
            raise InputError("Measures by Hamming radius need Hamming distances.")
        return balls[:, np.minimum(radius[0], balls.shape[1] - 1)]

    def gain(self, grade: Array) -> Array:
        if self.conventions.gain == "linear":
            return grade.astype(np.float64)
        return exponential_gain(grade)

    def ideal(self, k: Array) -> Order:
        """Return all of each query's graded items, the best first, as deep as the cut."""
        judgments = self.hits.judgments
        count = np.minimum(judgments.count, k.max()) * (judgments.grade > 0)
        offsets = ragged.offsets_of(count)[judgments.offsets]
        above = ragged.places(offsets)
        ones = np.broadcast_to(1, above.shape)
        ties = TieGroups(offsets, above, ones, ones)
        grade = np.repeat(judgments.grade, count)
        return FixedOrder(Hits(offsets, above + 1, grade, ties, np.diff(offsets), judgments, False))


def _of_first_neighbours(hits: Hits, k: int | None) -> Hits:
    """Return the hits of the first k neighbours, from hits whose grades are their exact ranks."""
    listed = hits.judgments.number(hits.judgments.grade > 0)
    # Neighbours that tie with the k-th can stand in for it, but no more than k are wanted.
    wanted = listed if k is None else np.minimum(listed, k)
    others = hits.judgments.number(hits.judgments.grade >= 0) - wanted
    judgments = Judgments(
        2 * np.arange(len(wanted) + 1),
        np.tile([1.0, 0.0], len(wanted)),
        np.column_stack([wanted, others]).ravel(),
    )
    near = hits if k is None else hits.where(hits.grade <= np.int64(k))
    return replace(near, grade=np.minimum(near.grade, 1), judgments=judgments)


def exponential_gain(grade: Array) -> Array:
    if grade.max(initial=0).item() > _LARGEST_EXPONENT:
        raise InputError(
            f"A grade of {grade.max():g} is too large for the gain 2^g − 1. "
            "Are these scores rather than grades? If they are grades, ",
            Remedy("gain", "linear"),
            ".",
        )
    gain: Array = np.exp2(grade, dtype=np.float64) - 1
    return gain
