from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from metrics.statistics import intervals, paired

RANDOM = np.random.default_rng(3)
VALUES, OTHERS = RANDOM.beta(2, 3, (2, 40))


def test_a_mean_has_students_interval_or_wilsons():
    expected = stats.ttest_1samp(VALUES, 0).confidence_interval()
    assert intervals.mean_interval(VALUES, True) == approx(expected)
    for hits in (0, 7, 40):
        wilson = stats.binomtest(hits, 40).proportion_ci(method="wilson")
        assert intervals.mean_interval((np.arange(40) < hits) * 1.0, True) == approx(wilson)


@pytest.mark.parametrize("size", [6, 9, 40])
def test_a_median_lies_between_order_statistics(size):
    expected = stats.quantile_test(VALUES[:size]).confidence_interval()
    assert intervals.median_interval(VALUES[:size]) == tuple(expected)


def test_too_few_values_have_no_interval():
    assert np.isnan(intervals.mean_interval(VALUES[:1], True)).all()
    assert np.isnan(intervals.median_interval(VALUES[:5])).all()


def test_correlation():
    expected = stats.pearsonr(VALUES, OTHERS)
    r, interval = intervals.correlation(VALUES, OTHERS)
    assert (r, *interval) == approx((expected.statistic, *expected.confidence_interval()))


def test_t_and_wilcoxon():
    assert paired.p_value(VALUES - OTHERS, "t", 0) == approx(stats.ttest_rel(VALUES, OTHERS).pvalue)
    assert paired.p_value(VALUES - OTHERS, "wilcoxon", 0) == stats.wilcoxon(VALUES, OTHERS).pvalue


@pytest.mark.parametrize(("size", "tolerance"), [(9, 1e-12), (15, 0.015)])
def test_randomisation_against_every_pattern_of_signs(size, tolerance):
    tenths = np.array([1, 2, 3, -3, 1, 0, 4, -2, 1, 5, -1, 2, -4, 3, 1][:size])
    sums = np.array(list(product((1, -1), repeat=size))) @ tenths
    exact = (abs(sums) >= abs(tenths.sum())).mean()
    found = paired.p_value(tenths / 10, "randomisation", 0)
    assert found == approx(exact, abs=tolerance)
    assert found == paired.p_value(tenths[::-1] / 10, "randomisation", 0)


def test_holm():
    found = paired.holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    assert found == approx([0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True)


def test_the_sample_needed_has_four_chances_in_five():
    changes = VALUES - OTHERS + 0.05
    size, effect = paired.sample_needed(changes), abs(changes.mean()) / changes.std(ddof=1)
    power = stats.nct.sf(stats.t.ppf(0.975, size - 1), size - 1, effect * size**0.5)
    assert power == approx(0.8, abs=0.01)


@pytest.mark.parametrize(
    "differences",
    [
        [1, 2],
        [0, 0, 0.5],
        [1, 1, -1, 0, 2],
        [0.25, -0.25, 0.25, 0.5, 0.5, 0, 0, 1],
        [3, -1, 4, 1.5, -5, 9, 2, 6, 5.5, 3.5, 8, 9.7, 7],
        [1, 1, 1, -1, 0, 0, 2, 2, -2, 3, 1, 1, 0, 1],
    ],
)
def test_wilcoxon_on_a_few_queries(differences):
    found = paired.p_value(np.array(differences, dtype=float), "wilcoxon", 0)
    assert found == pytest.approx(stats.wilcoxon(differences).pvalue, rel=1e-12)
