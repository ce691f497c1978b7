import numpy as np
import pytest

from metrics import Features, Matrix, RankedIds, evaluate

RANDOM = np.random.default_rng(0)
SCORES = RANDOM.normal(size=(200, 200)) + 3 * np.eye(200)
LABELS = np.repeat(np.arange(10), 30)
POINTS = RANDOM.normal(size=(300, 10)) + 4 * np.eye(10)[LABELS]
ORDER = RANDOM.permutation(200)


def warnings(source):
    return [note for note in evaluate(source).notes if "chance" in note]


def labelled(query_labels, gallery_labels):
    return Features(
        POINTS[::3], np.delete(POINTS, np.s_[::3], axis=0), query_labels, gallery_labels
    )


QUERY, GALLERY = LABELS[::3], np.delete(LABELS, np.s_[::3])


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        (Matrix(-SCORES), "(lower is better). If so, pass distances=True."),
        (Matrix(SCORES, distances=True), "if the values were similarities"),
        (Matrix(SCORES[:199], np.arange(1, 200)), "counted from 1. If so, subtract 1."),
        (Matrix(SCORES[:, ORDER], ORDER), "ground truth transposed"),
        (Matrix(np.hstack([SCORES] * 3)), "200 places apart"),
        (Matrix(SCORES[ORDER]), "same order"),
        (labelled(QUERY + 1, GALLERY), "from the same number"),
        (labelled(QUERY, GALLERY[ORDER]), "sorted by class"),
        (
            RankedIds(np.arange(1, 200)[:, None].repeat(2, axis=1), np.arange(199), np.arange(200)),
            "counted from 1",
        ),
    ],
)
def test_a_result_at_chance_says_what_would_fit(source, advice):
    (warning,) = warnings(source)
    assert advice in warning


def test_nothing_is_switched():
    assert evaluate(Matrix(-SCORES), "Recall@1").means == {"Recall@1": 0.0}


@pytest.mark.parametrize(
    "source",
    [
        Matrix(SCORES),
        Matrix(SCORES - 2.4 * np.eye(200)),
        labelled(QUERY, GALLERY),
        Matrix([[0, 1], [1, 0]]),
    ],
    ids=["good", "weak", "labels", "too small to tell"],
)
def test_no_false_alarm(source):
    assert not warnings(source)
