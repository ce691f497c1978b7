"""The sums that measures are made of, for hits in one definite order.

A cut ``k`` is an array that broadcasts to queries × cuts, ascending along each row. Every
method returns queries × cuts, so one definition serves a single figure and a whole curve.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from .. import ragged
from ..lazy import lazy
from ..ragged import Array
from ..ranking.hits import Hits
from .by_rank import ByRank

OfArray = Callable[[Array], Array]

NO_CUT = np.array([[1 << 60]])


def ratio(numerator: Array, denominator: Array) -> Array:
    """Return the quotient, and 0 where the denominator is 0."""
    quotient = np.zeros(np.broadcast(numerator, denominator).shape)
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient


class Order(ABC):
    """Some hits of a block, with one way of settling their ties."""

    def __init__(self, hits: Hits) -> None:
        self.hits = hits

    @lazy
    def retrieved(self) -> Array:
        return np.diff(self.hits.offsets)[:, None]

    @abstractmethod
    def count(self, k: Array) -> Array:
        """Return the hits in the top k."""

    @abstractmethod
    def total(self, k: Array, discount: OfArray, gain: OfArray) -> Array:
        """Return σ gain(grade) × discount(position) over the hits in the top k."""

    @abstractmethod
    def at_first(self, k: Array, worth: OfArray) -> Array:
        """Return worth(position of the first hit), or 0 if the top k holds none."""

    @abstractmethod
    def at_last(self, worth: OfArray) -> Array:
        """Return worth(position of the last hit), or 0 if there is none."""

    @abstractmethod
    def precision_sum(self, k: Array) -> Array:
        """Return S(k): the sum of the precisions at the hits in the top k."""

    @abstractmethod
    def precision_sum_before(self, k: Array) -> Array:
        """Return the same sum with each precision one place earlier; before the top it is 1."""

    @abstractmethod
    def precision_sum_of_first(self, number: Array) -> Array:
        """Return the sum of the precisions at the first ``number`` hits."""

    @abstractmethod
    def precision_mean(self, k: Array) -> Array:
        """Return s(k) over the hits in the top k, or 0 if there are none."""

    @abstractmethod
    def add_to(self, ranks: ByRank, counted: Array) -> None:
        """Add the hits of the queries marked ``counted``."""

    @abstractmethod
    def definite(self) -> "FixedOrder":
        """Return the single order behind this one, for measures with no closed form over ties."""


class FixedOrder(Order):
    """The hits at their given positions."""

    @lazy
    def precision(self) -> Array:
        offsets = self.hits.offsets
        precision = ragged.add_each(np.arange(float(offsets[-1])), 1.0 - offsets[:-1], offsets)
        precision /= self.hits.position
        return precision

    def sum_of(self, values: Array, k: Array) -> Array:
        """Return the sum of one value a hit, over the top k."""
        return ragged.sums_up_to(values, self.hits.offsets, self._ends(k))

    def _ends(self, k: Array) -> Array:
        if k is NO_CUT:
            return self.hits.offsets[1:, None]
        return ragged.ends_at_most(self.hits.position, self.hits.offsets, k)

    def count(self, k: Array) -> Array:
        count: Array = self._ends(k) - self.hits.offsets[:-1, None]
        return count

    def total(self, k: Array, discount: OfArray, gain: OfArray) -> Array:
        return self.sum_of(gain(self.hits.grade) * discount(self.hits.position), k)

    def _at(self, index: Array, k: Array, worth: OfArray) -> Array:
        has_hit = self.retrieved > 0
        position = np.ones(has_hit.shape, dtype=np.int64)
        position[has_hit] = self.hits.position[index[has_hit[:, 0]]]
        return np.where(has_hit & (position <= k), worth(position), 0.0)

    def at_first(self, k: Array, worth: OfArray) -> Array:
        return self._at(self.hits.offsets[:-1], k, worth)

    def at_last(self, worth: OfArray) -> Array:
        return self._at(self.hits.offsets[1:] - 1, NO_CUT, worth)

    def precision_sum(self, k: Array) -> Array:
        return self.sum_of(self.precision, k)

    def precision_sum_before(self, k: Array) -> Array:
        above = self.hits.position - 1
        return self.sum_of(ratio(ragged.places(self.hits.offsets), above) + (above == 0), k)

    def precision_sum_of_first(self, number: Array) -> Array:
        ends = self.hits.offsets[:-1, None] + np.minimum(number, self.retrieved)
        return ragged.sums_up_to(self.precision, self.hits.offsets, ends)

    def precision_mean(self, k: Array) -> Array:
        return ratio(self.precision_sum(k), self.count(k))

    def add_to(self, ranks: ByRank, counted: Array) -> None:
        position = self.hits.position
        if not counted.all():
            position = position[ragged.each(counted, self.hits.offsets)]
        ranks.add_hits(position)

    def definite(self) -> "FixedOrder":
        return self
