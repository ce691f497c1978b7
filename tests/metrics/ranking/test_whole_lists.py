"""Every way of ordering a whole gallery, against Python's own stable sort."""

from itertools import product

import numpy as np
import pytest

from metrics import Features, Matrix, evaluate
from metrics.ranking import buckets, dense, placing
from metrics.ranking.hits import Judgments, Needs, Relevant

SHAPE = 7, 2000
TINY = np.finfo(np.float64).tiny
VALUES = {
    "a last digit apart": np.append(1 + np.arange(300) * 2.0**-52, [-1e300, 1e300]),
    "zeros and infinities": np.array([-np.inf, -TINY, -0.0, 0.0, 5e-324, TINY, np.inf]),
    "single": np.array([-np.inf, -2.5, -0.0, 0.0, 1, 1 + 2**-23, 3e38], np.float32),
    "the ends of int64": np.array([-(2**63), -(2**63) + 1, -1, 0, 1, 2**63 - 2, 2**63 - 1]),
    "the ends of uint64": np.array([0, 1, 2**63 - 1, 2**63, 2**64 - 2, 2**64 - 1], np.uint64),
    "few, but huge": 2**40 + np.arange(9),
    "wide int16": np.array([-(2**15), -1, 0, 2**15 - 1], np.int16),
}
FEW_VALUES = {
    "bits": np.arange(65, dtype=np.uint8),
    "the top of a byte": np.arange(200, 256, dtype=np.uint8),
    "signed": np.arange(-128, -60, 2, dtype=np.int8),
    "int64": np.arange(-30, 30),
    "booleans": np.array([False, True]),
    "one value": np.array([3]),
}


@pytest.mark.parametrize("name", [*VALUES, *FEW_VALUES])
@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize(("layout", "removes"), [("C", False), ("F", True)])
def test_hits_and_their_ties(monkeypatch, name, lower_is_better, layout, removes):
    random = np.random.default_rng(1)
    scores = np.asarray(random.choice((VALUES | FEW_VALUES)[name], SHAPE), order=layout)
    grades = random.choice([0, 0, 0, 1, 2], SHAPE).astype(np.uint8)
    removed = (random.random(SHAPE) < 0.2) & removes
    sorts, sort = [], buckets._counting_sort
    monkeypatch.setattr(buckets, "_counting_sort", lambda *given: sorts.append(1) or sort(*given))
    monkeypatch.setattr(buckets, "_CELLS_AT_ONCE", 3 * SHAPE[1])
    ones = np.ones(SHAPE[0], dtype=np.int64)
    judgments = Judgments.tally(SHAPE[0], np.arange(SHAPE[0]), ones, 800 * ones)
    block = dense.Block(scores, lower_is_better, grades, removed if removes else None, judgments)
    hits = dense.hits_of(block, Needs(), None)
    assert len(sorts) == (3 if name in FEW_VALUES else 0)
    check_against_a_sort(hits, scores, lower_is_better, grades, removed)


@pytest.mark.parametrize(
    ("way", "name"),
    [*product(["counting"], VALUES), *product(["searching"], [*VALUES][:3])],
)
@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize(("layout", "removes"), list(product("CF", [False, True])))
def test_items_placed_without_ordering_the_rest(
    monkeypatch, way, name, lower_is_better, layout, removes
):
    monkeypatch.setattr(placing, "_CELLS_IN_CACHE", 2 * SHAPE[1] + 1)
    random = np.random.default_rng(2)
    scores = np.asarray(random.choice(VALUES[name], SHAPE), order=layout)
    if scores.dtype.kind == "f":  # some that tie with nothing
        scores[:, ::3] = random.normal(size=scores[:, ::3].shape)
    grades = random.choice([0, 1, 2], SHAPE, p=[0.994, 0.003, 0.003])
    grades[0], grades[1, [0, -1]] = 0, 1
    removed = (random.random(SHAPE) < 0.2) & removes
    cells = np.nonzero(grades * ~removed)
    given = lower_is_better, Relevant(*cells, grades[cells]), removed if removes else None
    if way == "counting":
        placed = placing.by_counting(scores, np.asarray, *given)
    else:
        placed = placing.by_searching(scores, *given)
    check_against_a_sort(placed, scores, lower_is_better, grades, removed)


@pytest.mark.parametrize("decimals", [1, 9])
def test_the_mean_precision_of_small_classes_in_a_large_gallery(decimals):
    random = np.random.default_rng(3)
    scores = random.normal(size=(20, 3000)).round(decimals)
    query, gallery = random.integers(40, size=20), random.integers(40, size=3000)
    found = gallery[np.argsort(-scores, kind="stable")] == query[:, None]
    precisions = found * found.cumsum(axis=1) / np.arange(1, 3001)
    values = evaluate(Matrix(scores, query_labels=query, gallery_labels=gallery), "mAP").per_query
    assert values["mAP"].to_numpy() == pytest.approx(precisions.sum(axis=1) / found.sum(axis=1))


def check_against_a_sort(hits, scores, lower_is_better, grades, removed):
    for row, (own, marks) in enumerate(zip(scores.tolist(), grades.tolist(), strict=True)):
        listed = np.flatnonzero(~removed[row]).tolist()
        ranked = sorted(listed, key=own.__getitem__, reverse=not lower_is_better)
        found = slice(*hits.offsets[row : row + 2])
        assert list(zip(hits.position[found], hits.grade[found], strict=True)) == [
            (place, marks[item]) for place, item in enumerate(ranked, 1) if marks[item]
        ]
        ties = {}
        for above, item in enumerate(ranked):
            start, size, count = ties.get(own[item], (above, 0, 0))
            ties[own[item]] = start, size + 1, count + (marks[item] > 0)
        groups = slice(*hits.ties.offsets[row : row + 2])
        columns = (one[groups] for one in (hits.ties.start, hits.ties.size, hits.ties.count))
        assert list(zip(*columns, strict=True)) == [tie for tie in ties.values() if tie[2]]


def test_more_shared_labels_than_a_byte_holds():
    query = np.array([[1] * 300, [0] * 299 + [1]])
    gallery = np.array([[1] * 256 + [0] * 44, [1] * 300, [0] * 299 + [1]])
    source = Matrix([[3, 2, 1], [3, 2, 1]], query_labels=query, gallery_labels=gallery)
    values = evaluate(source, ["ACG@1", "ACG@3"], gain="linear").per_query
    assert values.to_numpy().tolist() == [[256, (256 + 300 + 1) / 3], [0, 2 / 3]]


def test_codes_give_what_their_distances_give_as_decimals():
    random = np.random.default_rng(2)
    codes, labels = random.choice([-1, 1], (3030, 16)), random.random((3030, 5)) < 0.3
    sides = {"query_labels": labels[:30], "gallery_labels": labels[30:]}
    distances = (16 - codes[:30] @ codes[30:].T) / 2
    one, other = (
        evaluate(source, ["mAP", "mAP@500", "nDCG"], curves="precision")
        for source in (
            Features(codes[:30], codes[30:], *sides.values(), distance="hamming"),
            Matrix(distances, distances=True, **sides),
        )
    )
    assert (one.means, one.ties) == (other.means, other.ties)
    assert one.curves["precision"].equals(other.curves["precision"])
