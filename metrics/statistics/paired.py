"""Two-sided tests of whether paired differences centre on zero."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..ragged import Array
from .intervals import NORMAL_QUANTILE

RESAMPLES = 9999
CORRECTIONS = {"holm": "Holm's correction", "none": "no correction"}

_POWER_QUANTILE = 0.8416212335729143  # of the normal distribution, at 80%
_NO_VARIANCE = 1e-24  # but for rounding
_BATCH_CELLS = 1 << 22
_MOST_TO_TRY_ALL = math.log2(RESAMPLES)  # differences, of which each pattern of signs is tried


def t_tests(mean: Array, variance: Array, number: Array) -> Array:
    """Return the p-values of many samples of differences at once, from the moments of each."""
    from scipy.special import stdtr  # what scipy.stats calls, less its two seconds of import

    with np.errstate(divide="ignore", invalid="ignore"):
        p = 2 * stdtr(number - 1, -np.abs(mean) / np.sqrt(variance / number))
    # Where nothing varies t is undefined, so take the chance that all signs agree.
    same_signs = np.where(mean == 0, 1, np.ldexp(1.0, 1 - number))
    return np.where(number < 2, np.nan, np.where(variance < _NO_VARIANCE, same_signs, p))


def _t_test(differences: Array, seed: int) -> float:
    return float(t_tests(differences.mean(), differences.var(ddof=1), np.array(len(differences))))


def _randomisation_test(differences: Array, seed: int) -> float:
    from scipy import stats

    changed = differences[differences != 0]
    random = np.random.default_rng(seed)
    if len(changed) == 1:
        return 1.0

    def distance(values: Array, axis: int) -> Array:
        rounded: Array = np.abs(values.sum(axis=axis)).round(9)  # so that equal sums stay equal
        return rounded

    def flipped(size: tuple[int, ...]) -> Array:
        drawn: Array = np.where(random.integers(2, size=size, dtype=bool), changed, -changed)
        return drawn

    options = {"vectorized": True, "alternative": "greater", "n_resamples": RESAMPLES}
    if len(changed) <= _MOST_TO_TRY_ALL:
        outcome = stats.permutation_test(
            (changed,), distance, permutation_type="samples", **options
        )
    else:  # the same test; permutation_test draws its signs far more slowly
        batch = _BATCH_CELLS // len(changed) + 1
        outcome = stats.monte_carlo_test(changed, flipped, distance, batch=batch, **options)
    return float(outcome.pvalue)


def _wilcoxon_test(differences: Array, seed: int) -> float:
    from scipy import stats

    if len(differences) <= _MOST_TO_TRY_ALL:
        # With ties SciPy tries every pattern of signs too, but takes seconds over it.
        changed = differences[differences != 0]
        return _randomisation_test(np.sign(changed) * stats.rankdata(np.abs(changed)), seed)
    return float(stats.wilcoxon(differences).pvalue)


TESTS: dict[str, tuple[str, Callable[[Array, int], float]]] = {
    "t": ("paired t-test", _t_test),
    "randomisation": ("randomisation test", _randomisation_test),
    "wilcoxon": ("Wilcoxon signed-rank test", _wilcoxon_test),
}


def p_value(differences: Array, test: str, seed: int) -> float:
    if len(differences) < 2:
        return math.nan
    # Sorted, so that the order of the queries cannot change a draw.
    return TESTS[test][1](np.sort(differences), seed) if differences.any() else 1.0


def sum_of_means_test(samples: Sequence[Array]) -> float:
    """Test whether the means of independent samples add up to zero: Welch's t-test, generalised."""
    from scipy.special import stdtr

    if min(map(len, samples)) < 2:
        return math.nan
    total = round(sum(float(sample.mean()) for sample in samples), 12)
    variances = np.array([sample.var(ddof=1) / len(sample) for sample in samples])
    if variances.sum() < _NO_VARIANCE:  # nothing varies, so chance cannot be told
        return math.nan if total else 1.0
    freedom = variances.sum() ** 2 / (variances**2 / [len(s) - 1 for s in samples]).sum()
    return float(2 * stdtr(freedom, -abs(total) / math.sqrt(variances.sum())))


def holm(p_values: Array) -> Array:
    """Return the p-values, adjusted for being tested together. NaN is no test, and stays."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = p_values.copy()
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted


def sample_needed(differences: Array) -> float:
    """Return how many pairs would show a true difference of this size four times in five."""
    mean = round(float(differences.mean()), 12) if len(differences) > 1 else 0
    if not mean:
        return math.nan
    if not np.ptp(differences):
        return 6  # the fewest whose signs all agree by chance less than one time in twenty
    ratio = (NORMAL_QUANTILE + _POWER_QUANTILE) * float(differences.std(ddof=1)) / mean
    return math.ceil(ratio**2 + NORMAL_QUANTILE**2 / 2)  # the last term is for t's wider tails
