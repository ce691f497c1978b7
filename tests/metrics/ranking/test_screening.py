import numpy as np
import pytest

from metrics import Matrix, evaluate
from metrics.sources import scored

K = 4


def by_sorting(scores, truth, tie_order):
    """Each query's number of relevant items in the top K, and the sum of 1 / position there."""
    keys = -scores * (tie_order.max() + 1) + tie_order  # whole numbers, which sort quickly
    found = np.take_along_axis(truth, np.argsort(keys)[:, :K], axis=1)
    return found.sum(axis=1) / K, (found / np.log2(np.arange(2, K + 2))).sum(axis=1)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int32])
@pytest.mark.parametrize("layout", ["C", "F"])
@pytest.mark.parametrize("size", [8192, 8195, 8319])
@pytest.mark.parametrize("distances", [False, True])
def test_the_top_is_that_of_a_full_sort(monkeypatch, dtype, layout, size, distances):
    random = np.random.default_rng(size)
    scores = random.integers(2000, size=(60, size)) - 9 * (random.random((60, size)) < 0.5)
    truth = np.zeros(scores.shape, dtype=bool)
    # Near the top, often tied, and often in the last columns.
    for columns in (random.integers(size, size=60), size - 1 - random.integers(140, size=60)):
        truth[np.arange(60), columns] = True
        scores[np.arange(60), columns] = random.integers(1996, 2001, size=60)
    scores[::3, -random.integers(1, 40)] = 1999
    truth[7] = False
    screened, screen = [], scored.by_screening
    monkeypatch.setattr(
        scored, "by_screening", lambda *given: screened.append(screen(*given)) or screened[-1]
    )
    given = np.asarray(-scores if distances else scores, dtype, order=layout)
    source = Matrix(given, truth, distances=distances)
    index = np.broadcast_to(np.arange(size), scores.shape)
    for ties, order in (("index", index), ("best", ~truth), ("worst", truth)):
        values = evaluate(source, [f"P@{K}", f"DCG@{K}"], ties=ties, empty="zero").per_query
        precision, dcg = by_sorting(scores, truth, order)
        assert values[f"P@{K}"].to_numpy() == pytest.approx(precision)
        assert values[f"DCG@{K}"].to_numpy() == pytest.approx(dcg)
    assert screened
    assert all(screened)


def test_single_precision_makes_its_ties_here_too():
    scores = np.zeros((1, 5000))
    scores[0, [10, 4000]] = 1, 1 + 1e-12
    source = Matrix(scores, [4000])
    assert evaluate(source, "P@1").means == {"P@1": 1}
    assert evaluate(source, "P@1", precision="single").means == {"P@1": 0}


def test_all_tied():
    result = evaluate(Matrix(np.zeros((3, 5000)), [0, 1, 4999]), "Recall@2")
    assert result.means == {"Recall@2": pytest.approx(2 / 3)}
    assert result.ties["Recall@2"] == pytest.approx((0, 2 / 5000, 1))
