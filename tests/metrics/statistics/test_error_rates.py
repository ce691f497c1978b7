"""Seeded simulations: intervals cover, and tests reject, at about their stated rates."""

import numpy as np
import pytest
from scipy import stats

from metrics import Run, analysis, evaluate
from metrics.statistics import intervals, paired

QUERIES = 50
POSITIONS = np.arange(1, 200)
CHANCES = 0.3 * 0.7 ** (POSITIONS - 1)


@pytest.mark.parametrize(
    ("draw", "mean"),
    [
        (lambda random, size: random.beta(2, 1.2, size), 2 / 3.2),
        (lambda random, size: (random.random(size) < 0.9) * 1.0, 0.9),
        (lambda random, size: 1 / random.geometric(0.3, size), (CHANCES / POSITIONS).sum()),
    ],
    ids=["like nDCG", "like Success", "like RR"],
)
def test_the_interval_of_a_mean_covers(draw, mean):
    samples = draw(np.random.default_rng(0), (2000, QUERIES))
    low, high = np.transpose([intervals.mean_interval(sample, True) for sample in samples])
    assert 0.93 < ((low <= mean) & (mean <= high)).mean() < 0.975


def changes(trials, shift=0.0):
    """Two systems that find the same queries hard, and tie on a fifth of them."""
    random = np.random.default_rng(1)
    return (random.normal(shift, 0.12, (trials, QUERIES))) * (
        random.random((trials, QUERIES)) < 0.8
    )


def test_the_interval_of_a_difference_covers():
    low, high = np.transpose([intervals.t_interval(sample) for sample in changes(2000, 0.05)])
    assert 0.935 < ((low <= 0.04) & (high >= 0.04)).mean() < 0.965


@pytest.mark.parametrize("test", paired.TESTS)
def test_a_test_rejects_one_in_twenty_by_chance_and_most_real_differences(test):
    def rejected(samples):
        return np.mean([paired.p_value(one, test, n) < 0.05 for n, one in enumerate(samples)])

    assert 0.03 < rejected(changes(800)) < 0.07
    assert rejected(changes(100, 0.08)) > 0.9


def test_holm_holds_a_family_of_tests_to_one_in_twenty():
    p_values = np.reshape([paired.p_value(one, "t", 0) for one in changes(6000)], (-1, 6))
    assert (p_values < 0.05).any(axis=1).mean() > 0.2
    assert 0.03 < np.mean([(paired.holm(family) < 0.05).any() for family in p_values]) < 0.07


def test_equal_systems_seldom_get_a_slice_that_is_worse():
    random, qrels = np.random.default_rng(2), {n: [0] for n in range(1000)}
    by, alarms = {n: f"slice {n % 50}" for n in qrels}, 0
    for _ in range(30):
        runs = {name: {n: random.permutation(4).tolist() for n in qrels} for name in "ab"}
        results = {name: evaluate(Run(run, qrels), "RR") for name, run in runs.items()}
        table = analysis.slices(results, "RR", by, "a").dropna()
        alarms += ((table["p_adjusted"] < 0.05) & (table["difference"] < 0)).any()
    assert alarms <= 3
    pairs = (result.per_query["RR"].to_numpy().reshape(-1, 50) for result in results.values())
    assert table["p_adjusted"].min() == pytest.approx(
        min(50 * stats.ttest_rel(*pairs).pvalue.min(), 1)
    )
