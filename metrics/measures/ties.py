"""The same sums over all orders of tied items, in closed form: the worst, mean and best.

Throughout, a group of ``n`` tied items, ``r`` of them hits, follows ``t`` items of which ``c``
are hits, and the cut takes ``m`` of its places. The worst and best orders are the special case
of a group that holds only hits, at the end or the start of the real one.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from .. import ragged
from ..errors import InputError
from ..lazy import lazy
from ..notes import Remedy
from ..ragged import Array
from ..ranking.hits import Hits
from .by_rank import ByRank
from .orders import FixedOrder, OfArray, Order, ratio

CASES = WORST, EXPECTED, BEST = "worst", "expected", "best"

# The first of r hits lies beyond place 60 n / r with a chance below e⁻⁶⁰, which no float can show.
_NEGLIGIBLE = 60


class Tied(Order):
    def __init__(self, hits: Hits, case: str) -> None:
        super().__init__(hits)
        self._case = case
        self._groups = groups = hits.ties
        self._r = groups.count
        self._t, self._n = self._placed(groups.start, groups.size, groups.count)
        self._first_hit = ragged.offsets_of(groups.count)
        self._c = self._first_hit[:-1] - ragged.each(hits.offsets[:-1], groups.offsets)
        self._reach = int((groups.start + groups.size).max(initial=0))

    def _placed(self, t: Array, n: Array, r: Array) -> tuple[Array, Array]:
        """Return the start and size of the stretch over which a group's hits are spread."""
        if self._case == EXPECTED:
            return t, n
        return (t if self._case == BEST else t + n - r), r

    def _sum(self, k: Array, adds: Callable[[Array | slice, Array], Array]) -> Array:
        """Sum ``adds(groups, m)`` over the whole groups in the top k and the one that it cuts."""
        offsets = self._groups.offsets
        ends = ragged.ends_at_most(self._t + self._n, offsets, k)
        sums = ragged.sums_up_to(adds(slice(None), self._n), offsets, ends)
        cut = ends < offsets[1:, None]
        group = ends[cut]
        m = np.broadcast_to(k, ends.shape)[cut] - self._t[group]
        sums[cut] += adds(group, np.maximum(m, 0))
        return sums

    def count(self, k: Array) -> Array:
        return self._sum(k, lambda g, m: m * self._r[g] / self._n[g])

    def total(self, k: Array, discount: OfArray, gain: OfArray) -> Array:
        if self._case != EXPECTED:
            return self.definite().total(k, discount, gain)
        mean_gain = ragged.row_sums(gain(self.hits.grade), self._first_hit) / self._n
        discounts = _running(discount(np.arange(1, self._reach + 1)))
        return self._sum(k, lambda g, m: mean_gain[g] * _between(discounts, self._t[g], m))

    def _where_nth(self, group: Array, nth: Array) -> tuple[Array, Array, Array]:
        """Return for each group the places that its ``nth`` hit can take, and their chances."""
        n, r = self._n[group], self._r[group]
        offsets = ragged.offsets_of(np.minimum(n - r + 1, _NEGLIGIBLE * nth * n // r))
        n, r, nth = (ragged.each(a, offsets) for a in (n, r, nth))
        place = ragged.places(offsets) + nth
        return offsets, place, _chance((place - 1, nth - 1), (n - place, r - nth), (n, r))

    @lazy
    def _where_first(self) -> tuple[Array, Array, Array]:
        group = self._groups.offsets[:-1][self.retrieved[:, 0] > 0]
        offsets, place, chance = self._where_nth(group, np.ones_like(group))
        return offsets, ragged.each(self._t[group], offsets) + place, chance

    def at_first(self, k: Array, worth: OfArray) -> Array:
        has_hit = self.retrieved[:, 0] > 0
        offsets, position, chance = self._where_first
        values = np.zeros((len(has_hit), k.shape[1]))
        ends = ragged.ends_at_most(position, offsets, np.broadcast_to(k, values.shape)[has_hit])
        values[has_hit] = _mean_up_to(worth(position), chance, offsets, ends)
        return values

    def at_last(self, worth: OfArray) -> Array:
        has_hit = self.retrieved[:, 0] > 0
        group = self._groups.offsets[1:][has_hit] - 1
        offsets, place, chance = self._where_nth(group, self._r[group])
        position = ragged.each(self._t[group], offsets) + place
        values = np.zeros((len(has_hit), 1))
        values[has_hit] = _mean_up_to(worth(position), chance, offsets, offsets[1:, None])
        return values

    def _precisions(self, g: Array | slice, m: Array) -> Array:
        return _precision_sum(self._t[g], self._c[g], self._n[g], self._r[g], m)

    def precision_sum(self, k: Array) -> Array:
        return self._sum(k, self._precisions)

    def precision_sum_before(self, k: Array) -> Array:
        def adds(g: Array | slice, m: Array) -> Array:
            t = self._t[g]
            c = self._c[g]
            n = self._n[g]
            r = self._r[g]
            at_top = r / n * ((m > 0) + np.maximum(m - 1, 0) * ratio(r - 1, n - 1))
            return np.where(t == 0, at_top, _precision_sum(np.maximum(t - 1, 0), c - 1, n, r, m))

        return self._sum(k, adds)

    def _whole_precisions(self, ends: Array) -> Array:
        whole = self._precisions(slice(None), self._n)
        return ragged.sums_up_to(whole, self._groups.offsets, ends)

    def precision_sum_of_first(self, number: Array) -> Array:
        offsets = self._groups.offsets
        ends = ragged.ends_at_most(self._c + self._r, offsets, number)
        sums = self._whole_precisions(ends)
        for column, wanted in enumerate(np.broadcast_to(number, ends.shape).T):
            rows = np.flatnonzero(ends[:, column] < offsets[1:])
            rows = rows[wanted[rows] > self._c[ends[rows, column]]]
            group = ends[rows, column]
            # Given the place of the last hit that counts, the others are spread evenly above it.
            taken = wanted[rows] - self._c[group]
            spans, place, chance = self._where_nth(group, taken)
            t, c, taken = (ragged.each(a, spans) for a in (self._t[group], self._c[group], taken))
            adds = _precision_sum(t, c, place - 1, taken - 1, place - 1) + (c + taken) / (t + place)
            sums[rows, column] += ragged.row_sums(chance * adds, spans)
        return sums

    def precision_mean(self, k: Array) -> Array:
        """The divisor varies too, so each number of hits that can make the cut is gone through."""
        groups = self._groups
        ends = ragged.ends_at_most(groups.start + groups.size, groups.offsets, k)
        sums = self._whole_precisions(ends)
        means = ratio(sums, self._first_hit[ends] - self.hits.offsets[:-1, None])
        for column, cut in enumerate(np.broadcast_to(k, ends.shape).T):
            rows = np.flatnonzero(ends[:, column] < groups.offsets[1:])
            rows = rows[cut[rows] > groups.start[ends[rows, column]]]
            if not len(rows):
                continue
            group = ends[rows, column]
            m = cut[rows] - groups.start[group]
            means[rows, column] = self._mean_across_cut(group, m, sums[rows, column])
        return means

    def _mean_across_cut(self, group: Array, m: Array, above: Array) -> Array:
        t = self._groups.start[group]
        n = self._groups.size[group]
        r = self._r[group]
        c = self._c
        fewest = np.maximum(m - (n - r), 0)
        offsets = ragged.offsets_of(np.minimum(m, r) - fewest + 1)
        t, n, r, c, m, above, fewest = (
            ragged.each(a, offsets) for a in (t, n, r, c[group], m, above, fewest)
        )
        x = fewest + ragged.places(offsets)
        start, size = self._placed(t, m, x)
        means = ratio(above + _precision_sum(start, c, size, x, size), c + x)
        if self._case == EXPECTED:
            return ragged.row_sums(means * _chance((r, x), (n - r, m - x), (n, m)), offsets)
        extreme = np.maximum if self._case == BEST else np.minimum
        extremes: Array = extreme.reduceat(means, offsets[:-1])
        return extremes

    def add_to(self, ranks: ByRank, counted: Array) -> None:
        density = self._r / self._n * ragged.each(counted, self._groups.offsets)
        ranks.add_steps(np.append(self._t, self._t + self._n), np.append(density, -density))

    def definite(self) -> FixedOrder:
        if self._case == EXPECTED:
            raise InputError(
                "This has no closed form over all orders of ties. Instead, ",
                Remedy("ties", "index"),
                ".",
            )
        return self._by_grade

    @lazy
    def _by_grade(self) -> FixedOrder:
        grade, spans = self.hits.grade, self._first_hit
        if len(self._r) < len(grade) and grade.min() < grade.max():
            key = grade.max() - grade if self._case == BEST else grade
            grade = grade[np.lexsort((key, ragged.owners(spans)))]
        position = ragged.each(self._t + 1, spans) + ragged.places(spans)
        return FixedOrder(replace(self.hits, position=position, grade=grade))


def _precision_sum(t: Array, c: Array, n: Array, r: Array, m: Array) -> Array:
    """Return (r/n) Σⱼ [c + 1 + (j − 1)(r − 1)/(n − 1)] / (t + j) for j = 1..m, in closed form."""
    slope = ratio(r - 1, n - 1)
    reciprocals = _between(_harmonic(_rounded_up(t + m)), t, m)
    value: Array = ratio(r, n) * (slope * m + (c + 1 - slope * (t + 1)) * reciprocals)
    return value


def _mean_up_to(values: Array, chance: Array, offsets: Array, ends: Array) -> Array:
    # Dividing by the summed chances makes a certain outcome exactly 1.
    whole = ragged.row_sums(chance, offsets)[:, None]
    mean: Array = ragged.sums_up_to(values * chance, offsets, ends) / whole
    return mean


def _chance(
    first: tuple[Array, Array], second: tuple[Array, Array], of: tuple[Array, Array]
) -> Array:
    """Return binom(*first) × binom(*second) / binom(*of)."""
    table = _log_factorials(_rounded_up(of[0]))
    of_first, other, whole = (table[n] - table[r] - table[n - r] for n, r in (first, second, of))
    chance: Array = np.exp((of_first + other - whole).astype(np.float64))
    return chance


def _running(values: Array) -> Array:
    # Extended precision, where the platform has it, because only differences of these are used.
    return np.concatenate([[0], np.cumsum(values, dtype=np.longdouble)])


def _between(running: Array, start: Array, number: Array) -> Array:
    between: Array = (running[start + number] - running[start]).astype(np.float64)
    return between


def _rounded_up(indices: Array) -> int:
    return 1 << int(indices.max(initial=1)).bit_length()


@cache
def _harmonic(size: int) -> Array:
    return _running(1 / np.arange(1, size + 1, dtype=np.longdouble))


@cache
def _log_factorials(size: int) -> Array:
    return _running(np.log(np.arange(1, size + 1, dtype=np.longdouble)))
