"""The trec_eval preset against pytrec_eval, query by query."""

import os

import numpy as np
import pytest
from pytest import approx

from metrics import Run, evaluate

if os.environ.get("CI"):
    import pytrec_eval
else:
    pytrec_eval = pytest.importorskip("pytrec_eval", reason="install pytrec-eval-terrier for it")

ASKED = {
    "map",
    "recip_rank",
    "ndcg",
    "bpref",
    "Rprec",
    "P.1,5,100",
    "recall.5,100",
    "ndcg_cut.3,10",
    "map_cut.10",
    "success.1,5",
}


def random_run(seed):
    """With ties, scores that tie only as floats, negative grades, and queries on one side only."""
    random = np.random.default_rng(seed)

    def some(most):
        return [f"d{n}" for n in random.choice(60, size=random.integers(1, most), replace=False)]

    run = {
        f"q{q}": {d: random.integers(8) + random.choice([0, 1e-9, 0.5]) for d in some(50)}
        for q in range(25)
    }
    qrels = {
        f"q{q}": {d: int(random.choice([-2, -1, 0, 0, 0, 1, 2, 3])) for d in some(30)}
        for q in range(3, 28)
    }
    for grades in qrels.values():
        grades["never retrieved"] = 0  # pytrec_eval can crash on a query with only negative grades
    return run, qrels


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("unjudged", ["keep", "drop"])
def test_per_query_values(seed, level, unjudged):
    run, qrels = random_run(seed)
    oracle = pytrec_eval.RelevanceEvaluator(qrels, ASKED, level, unjudged == "drop").evaluate(run)
    names = list(next(iter(oracle.values())))
    ours = evaluate(Run(run, qrels), names, "trec_eval", level=level, unjudged=unjudged).per_query
    assert set(ours.index) == set(oracle)
    for query, values in oracle.items():
        assert ours.loc[query].to_dict() == approx(values, abs=1e-9), query


@pytest.mark.parametrize("seed", range(12))
def test_interpolated_precision(seed):
    run, qrels = random_run(seed)
    oracle = pytrec_eval.RelevanceEvaluator(qrels, {"iprec_at_recall"}).evaluate(run)
    expected = [
        np.mean([one[f"iprec_at_recall_{n / 10:.2f}"] for one in oracle.values()])
        for n in range(11)
    ]
    curve = evaluate(Run(run, qrels), [], "trec_eval", curves="pr-11").curves["pr-11"]
    assert curve["Precision"].tolist() == approx(expected, abs=1e-9)
