"""Seeded random inputs of each kind, against the sort-based reference."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from metrics import Features, Matrix, RankedIds, Run, evaluate, ragged
from metrics.ranking import buckets, dense, hits, placing, scoring
from metrics.sources import listing
from tests import reference
from tests.metrics.measures.test_ties import conventions

seeds = st.integers(0, 2**32)
cuts = st.integers(1, 12) | st.just(500)


@pytest.fixture(autouse=True, params=["as it is", "as if large"])
def shortcuts(request, monkeypatch):
    """Large inputs take other paths, which small ones take too once the thresholds are low."""
    if request.param == "as if large":
        for module, name, value in (
            (ragged, "_LONG_ROW", 1),
            (buckets, "_ITEMS_A_BUCKET", 0),
            (buckets, "_CELLS_AT_ONCE", 200),
            (hits, "_LONG_MASK", 50),
            (dense, "_FEWEST_GROUPS", 1),
            (dense, "_SLIGHT_SHARE", 1),
            (dense, "_LARGEST_SHARE_TO_SELECT", 1 / 2),
            (dense, "_LARGEST_SHARE_TO_SEARCH", 1 / 2),
            (placing, "_CELLS_IN_CACHE", 100),
            (dense, "_STRIP_COLUMNS", 5),
            (scoring, "_WORDS_AT_ONCE", 16),
            (listing, "_PIECE_ENTRIES", 10),
        ):
            monkeypatch.setattr(module, name, value)


def check(source, rankings, judged, k, settings, gallery=True, **more):
    measures = reference.all_measures(k)
    # Asked alone, the measures with a cut are worked out from the top of the ranking only.
    shallow = {label: spec for label, spec in measures.items() if spec[1]}
    for asked in (shallow, measures):
        table = evaluate(source, asked, "rag", empty="zero", **settings, **more).per_query
        assert len(table) == len(rankings)
        rows = (dict(zip(table, row, strict=True)) for row in table.to_numpy().tolist())
        for row, ranking, grades in zip(rows, rankings, judged, strict=True):
            expected = {
                m: reference.value(*spec, ranking, grades, gallery, **settings)
                for m, spec in asked.items()
            }
            assert row == approx(expected, abs=1e-12, nan_ok=True)


@settings(max_examples=150)
@given(
    seeds,
    cuts,
    conventions,
    st.sampled_from(["float16", "float32", "float64", "int8", "uint8", "int64", "bool", ">f4"]),
    st.sampled_from([0.02, 0.4]),
    st.booleans(),
    st.booleans(),
)
def test_matrix(seed, k, settings, dtype, density, distances, by_columns):
    random = np.random.default_rng(seed)
    shape = random.integers(2, 6), random.integers(7, 130)
    scores = random.integers(random.choice([3, 100]), size=shape).astype(dtype)
    if scores.dtype.kind == "f":
        scores[random.random(shape) < 0.1] = random.choice([-np.inf, np.inf])
    grades = random.integers(1, 4, size=shape) * (random.random(shape) < density)
    sign = -1 if distances else 1
    rankings = [
        reference.ranked(sign * s.astype(float), g.tolist())
        for s, g in zip(scores, grades, strict=True)
    ]
    if by_columns:
        source = Matrix(scores.T.copy(), grades.T, "columns", distances)
    else:
        source = Matrix(scores, grades, distances=distances)
    check(source, rankings, grades.tolist(), k, settings)


def exact_score(distance, query, item):
    """A number that ranks as the distance does, in whole units of 2⁻²⁰⁰."""
    query, item = ([int(x * 2**200) for x in vector] for vector in (query, item))
    product = sum(a * b for a, b in zip(query, item, strict=True))
    square = sum(b * b for b in item)
    if distance == "hamming":
        return -sum((a > 0) != (b > 0) for a, b in zip(query, item, strict=True))
    if distance == "cosine":
        return Fraction(product * abs(product), square) if square else -np.inf
    return product if distance == "dot" else 2 * product - square


@settings(max_examples=120)
@given(
    seeds,
    cuts,
    conventions,
    st.sampled_from(["cosine", "hamming", "euclidean", "dot"]),
    st.booleans(),
    st.booleans(),
)
def test_features(seed, k, settings, distance, whole, multi_label):
    random = np.random.default_rng(seed)
    size, width = random.integers(5, 110), random.choice([3, 9, 70])
    vectors = (
        random.integers(-2, 3, size=(size + 3, width))
        if whole
        else random.normal(size=(size + 3, width))
    )
    vectors[[0, 3], 0] = -2  # so that neither side can pass for 0/1 codes
    labels = (
        random.random((size + 3, 4)) < 0.3
        if multi_label
        else np.eye(4, dtype=bool)[random.integers(4, size=size + 3)]
    )
    grades = (labels[:3].astype(int) @ labels[3:].T).tolist()
    rankings = [
        reference.ranked([exact_score(distance, query, item) for item in vectors[3:].tolist()], row)
        for query, row in zip(vectors[:3].tolist(), grades, strict=True)
    ]
    given_labels = labels if multi_label else labels.argmax(axis=1)
    source = Features(
        vectors[:3], vectors[3:], given_labels[:3], given_labels[3:], distance=distance
    )
    check(source, rankings, grades, k, settings)


@settings(max_examples=150)
@given(
    seeds, cuts, conventions, st.sampled_from(["index", "id"]), st.sampled_from(["keep", "drop"])
)
def test_run(seed, k, settings, ties, unjudged):
    random = np.random.default_rng(seed)
    rows, qrels, rankings = [], {}, []
    for query in "abcd":
        qrels[query] = {
            f"d{d}": random.choice([-1, 0, 0.5, 1, 2, 3]) for d in random.integers(25, size=10)
        }
        own = [
            (query, "Q0", f"d{random.integers(25)}", random.integers(5), random.integers(6), "s")
            for _ in range(random.integers(1, 20))
        ]
        rows += own
        unique = {}
        for row in sorted(own, key=lambda row: (-row[4], row[3])):
            unique.setdefault(row[2], row[4])
        docs = (
            sorted(unique, key=lambda d: (unique[d], d), reverse=True) if ties == "id" else unique
        )
        rankings.append(
            [qrels[query].get(d) for d in docs if unjudged == "keep" or d in qrels[query]]
        )
    judged = [list(grades.values()) for grades in qrels.values()]
    check(
        Run(rows, qrels), rankings, judged, k, settings, gallery=False, ties=ties, unjudged=unjudged
    )


@settings(max_examples=60)
@given(
    seeds, cuts, conventions, st.sampled_from([3, 30]), st.sampled_from(["keep", "drop", "hide"])
)
def test_cameras_and_the_query_itself(seed, k, settings, classes, identical):
    random = np.random.default_rng(seed)
    size = random.integers(4, 100)
    scores, label, camera = (
        random.integers(9, size=(4, size)),
        random.integers(classes, size=size),
        random.integers(3, size=size),
    )
    asking = random.integers(3, size=4)
    rankings, judged = [], []
    for query in range(4):
        counts = [i for i in range(size) if (label[i], camera[i]) != (label[query], asking[query])]
        listed = [i for i in counts if i != query or identical == "keep"]
        grade = (label == label[query]).astype(int)
        rankings.append(reference.ranked(scores[query, listed], grade[listed].tolist()))
        judged.append(grade[counts if identical == "hide" else listed].tolist())
    source = Matrix(
        scores,
        query_labels=label[:4],
        gallery_labels=label,
        query_cameras=asking,
        gallery_cameras=camera,
    )
    check(source, rankings, judged, k, settings, cameras="drop", identical=identical)


@settings(max_examples=40)
@given(seeds, cuts, conventions)
def test_ranked_ids(seed, k, settings):
    random = np.random.default_rng(seed)
    query, gallery = random.integers(3, size=4), random.integers(3, size=30)
    ids = np.array([random.permutation(30)[:8] for _ in query])
    ids[0, 5:] = -1
    grades = (query[:, None] == gallery).astype(int)
    rankings = [grades[q, row[row >= 0]].tolist() for q, row in enumerate(ids)]
    check(RankedIds(ids, query, gallery), rankings, grades.tolist(), k, settings, gallery=False)


@pytest.mark.parametrize("ties", ["index", "expected", "best"])
@pytest.mark.parametrize(
    ("curve", "column", "name"),
    [
        ("precision", "Precision", "P"),
        ("recall", "Recall", "Recall"),
        ("success", "Success", "Success"),
        ("pr", "Recall", "Recall"),
        ("pr", "Precision", "P"),
        ("map", "mAP", "AP"),
        ("ndcg", "nDCG", "nDCG"),
        ("acg", "ACG", "ACG"),
        ("wap", "WAP", "WAP"),
    ],
)
def test_curves(curve, column, name, ties):
    random = np.random.default_rng(1)
    scores, labels = random.integers(4, size=(7, 7)), random.random((7, 3)) < 0.4
    grades = labels.astype(int) @ labels.T
    ties = "index" if name == "WAP" else ties
    source = Matrix(scores, query_labels=labels)
    table = evaluate(source, [], curves=curve, identical="drop", ties=ties).curves[curve]
    assert table.iloc[:, 0].tolist() == list(range(1, 8))
    over_orders = {"index": lambda values: values[0], "expected": np.mean, "best": max}[ties]
    for k, value in enumerate(table[column], 1):
        expected = []
        for query in range(7):
            own = np.delete(grades[query], query).tolist()
            orders = reference.every_order(np.delete(scores[query], query), own)
            expected.append(
                over_orders(
                    [reference.value(name, k, order, own, True, ap="found") for order in orders]
                )
            )
        assert value == approx(np.mean(expected), abs=1e-12)
