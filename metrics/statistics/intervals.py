"""95% intervals, with the queries taken as an independent sample of all that could be asked."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..ragged import Array

ALPHA = 0.05
NORMAL_QUANTILE = 1.959963984540054


class Interval(NamedTuple):
    """NaN at both ends where there are too few queries for one."""

    low: float
    high: float


NO_INTERVAL = Interval(math.nan, math.nan)


def t_margin(variance: Any, number: Any) -> Any:
    """Return half the width of Student's interval for a mean; NaN for fewer than two values."""
    from scipy.special import stdtrit

    number = np.where(number > 1, number, np.nan)
    return stdtrit(number - 1, 1 - ALPHA / 2) * np.sqrt(variance / number)


def bounds_from_sums(
    total: Array, number: Array, squares: Array, is_share: bool
) -> tuple[Array, Array]:
    """Return the intervals of several means of values that are never negative."""
    number = np.where(number > 1, number, np.nan)
    mean = total / number
    margin = t_margin(np.maximum(squares - total * mean, 0) / (number - 1), number)
    if is_share:
        # For values that are all 0 or 1, Wilson's: Student's is too narrow near either end.
        binary = total == squares
        weight = NORMAL_QUANTILE**2 / number
        spread = np.sqrt(weight * np.abs(mean * (1 - mean)) + weight**2 / 4)
        margin = np.where(binary, spread / (1 + weight), margin)
        mean = np.where(binary, (mean + weight / 2) / (1 + weight), mean)
    return np.maximum(mean - margin, 0), np.minimum(mean + margin, 1 if is_share else np.inf)


def mean_interval(values: Array, is_share: bool) -> Interval:
    sums = np.array([values.sum(), len(values), np.square(values).sum()])
    low, high = bounds_from_sums(sums[:1], sums[1:2], sums[2:], is_share)
    return Interval(float(low[0]), float(high[0]))


def t_interval(values: Array) -> Interval:
    """Return Student's interval, for values of any sign such as differences."""
    if len(values) < 2:
        return NO_INTERVAL
    margin = t_margin(values.var(ddof=1), len(values))
    return Interval(float(values.mean() - margin), float(values.mean() + margin))


def median_interval(values: Array) -> Interval:
    """Return an interval between two order statistics, which holds whatever the distribution."""
    from scipy.special import bdtr

    number = len(values)
    outside = np.count_nonzero(bdtr(np.arange(number // 2), number, 0.5) <= ALPHA / 2)
    if not outside:
        return NO_INTERVAL
    ordered = np.sort(values)
    return Interval(float(ordered[outside - 1]), float(ordered[-outside]))


def correlation(first: Array, other: Array) -> tuple[float, Interval]:
    """Return pearson's r, with Fisher's interval; NaN if either side never varies."""
    if len(first) < 2 or not np.ptp(first) or not np.ptp(other):
        return math.nan, NO_INTERVAL
    r = float(np.corrcoef(first, other)[0, 1])
    if len(first) < 4:
        return r, NO_INTERVAL
    shift = math.tanh(NORMAL_QUANTILE / math.sqrt(len(first) - 3))
    return r, Interval((r - shift) / (1 - r * shift), (r + shift) / (1 + r * shift))
