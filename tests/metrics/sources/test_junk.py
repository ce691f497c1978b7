"""Junk leaves the ranking: each query scores as if the gallery never had it."""

import numpy as np
import pytest
from pytest import approx

from metrics import Matrix, RankedIds, Run, evaluate

RANDOM = np.random.default_rng(5)
SCORES = RANDOM.random((6, 20))
GRADES = RANDOM.choice([-1, 0, 0, 1], size=SCORES.shape)
DROP = {"negative": "unjudged", "unjudged": "drop"}


def mean_ap(grades):
    values = []
    for scores, row in zip(SCORES, grades, strict=True):
        ranked = [row[item] for item in np.argsort(-scores) if row[item] >= 0]
        places = [place for place, grade in enumerate(ranked, 1) if grade]
        values.append(np.mean([found / place for found, place in enumerate(places, 1)]))
    return np.mean(values)


def test_negative_grades_are_junk_on_request():
    for source in (Matrix(SCORES, GRADES), RankedIds(np.argsort(-SCORES), truth=GRADES)):
        assert evaluate(source, "AP", **DROP).means["AP"] == approx(mean_ap(GRADES))
        assert evaluate(source, "AP").means["AP"] == approx(mean_ap(GRADES.clip(0)))
    turned = Matrix(SCORES.T, GRADES.T, direction="columns")
    assert evaluate(turned, "AP", **DROP).means["AP"] == approx(mean_ap(GRADES))


def test_results_with_other_junk_do_not_compare():
    results = {
        name: evaluate(Matrix(SCORES, [{"ok": [0], "junk": junk}] * 6), "AP")
        for name, junk in (("easy", [1, 2]), ("hard", [3]), ("same", [3]))
    }
    assert results["easy"].digest != results["hard"].digest == results["same"].digest


def test_a_list_named_junk_needs_no_request():
    truth = [{"ok": np.flatnonzero(row > 0), "junk": np.flatnonzero(row < 0)} for row in GRADES]
    assert evaluate(Matrix(SCORES, truth), "AP").means["AP"] == approx(mean_ap(GRADES))


def test_under_reid_the_label_minus_one_is_junk():
    query, gallery = np.arange(6) % 3, np.arange(20) % 4 - 1
    source = Matrix(SCORES, query_labels=query, gallery_labels=gallery)
    same = query[:, None] == gallery
    wanted = mean_ap(np.where(gallery < 0, -1, same))
    assert evaluate(source, "AP", "reid").means["AP"] == approx(wanted)
    assert evaluate(source, "AP", "rag").means["AP"] == approx(mean_ap(same))


@pytest.mark.parametrize("ties", ["index", "expected"])
@pytest.mark.parametrize("unjudged", ["keep", "drop"])
def test_a_matrix_treats_junk_as_a_run_does(unjudged, ties):
    scores = SCORES.round(1)
    run = Run(
        *({q: dict(enumerate(r)) for q, r in enumerate(a.tolist())} for a in (scores, GRADES))
    )
    labels = ["AP", "nDCG@5", "Bpref", "Judged@5", "Hole@5"]
    changes = {"negative": "unjudged", "unjudged": unjudged, "ties": ties}
    mine, theirs = (evaluate(s, labels, "rag", **changes) for s in (Matrix(scores, GRADES), run))
    assert mine.means == approx(theirs.means)
