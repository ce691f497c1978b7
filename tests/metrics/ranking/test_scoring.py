"""The order that each distance gives, against exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

from metrics import Features, evaluate
from metrics.ranking.scoring import DISTANCES, Distance

REAL = ["cosine", "euclidean", "dot"]
ALL = slice(None)


def exact(distance, query, gallery):
    """Keys that are lowest for the best item, and the scores as a user knows them."""
    q, g = (np.frompyfunc(Fraction, 1, 1)(side.astype(object)) for side in (query, gallery))
    products, own, other = q @ g.T, (q * q).sum(axis=1)[:, None], (g * g).sum(axis=1)
    if distance == "dot":
        return -products, products.astype(float)
    if distance == "euclidean":
        squares = own + other - 2 * products
        return squares, np.sqrt(squares.astype(float))
    signed_squares = products * abs(products) / (own * other)
    cosines = np.sign(products.astype(float)) * np.sqrt(abs(signed_squares).astype(float))
    return -signed_squares, cosines


def sides(offset, dtype):
    random = np.random.default_rng(0)
    spread = 30 if np.dtype(dtype).kind == "i" else 1
    gallery = random.normal(size=(60, 8))
    gallery[50:] = gallery[:10]
    query = gallery[:12] + 0.05 * random.normal(size=(12, 8))
    return [(spread * side + offset).astype(dtype) for side in (query, gallery)]


@pytest.mark.parametrize("distance", REAL)
@pytest.mark.parametrize(
    ("offset", "dtype"),
    [(offset, "f4") for offset in (0, 30, 1e3, 1e4, -1e5)]
    + [(offset, "f8") for offset in (0, 1e3, 1e5, 1e8, 1e10)]
    + [(offset, "i8") for offset in (0, 1e4, 1e8, 1e10)],
)
def test_a_common_offset_leaves_the_order_right(distance, offset, dtype):
    query, gallery = sides(offset, dtype)
    scorer = DISTANCES[distance].scorer(query, gallery)
    scores, (keys, known) = scorer.scores(ALL), exact(distance, query, gallery)
    ours = np.argsort(scores if scorer.lower_is_better else -scores, axis=1, kind="stable")
    assert ours.tolist() == np.argsort(keys, axis=1, kind="stable").tolist()
    assert (scores[:, 50:] == scores[:, :10]).all()
    row = np.arange(len(query)).repeat(len(gallery))
    assert scorer.as_known(scores.ravel(), ALL, row) == approx(known.ravel(), rel=1e-4, abs=1e-5)
    assert scorer.notes == []


@pytest.mark.parametrize(
    ("distance", "offset", "dtype"), [("euclidean", 1e8, "f8"), ("cosine", 1e4, "f4")]
)
def test_each_query_finds_the_item_that_it_was_made_from(distance, offset, dtype):
    random = np.random.default_rng(1)
    gallery = random.normal(size=(300, 32))
    query = gallery + 0.05 * random.normal(size=gallery.shape)
    source = Features(*((s + offset).astype(dtype) for s in (query, gallery)), distance=distance)
    result = evaluate(source, "Recall@1")
    assert result.means == {"Recall@1": 1.0}
    assert not any("ties" in note or note.is_warning for note in result.notes)


@pytest.mark.parametrize("distance", ["cosine", "euclidean"])
def test_groups_that_no_one_centre_suits_get_a_warning(distance):
    random = np.random.default_rng(2)
    vectors = random.normal(size=(200, 8)) + 1e9 * random.normal(size=(20, 8)).repeat(10, axis=0)
    notes = evaluate(Features(vectors, vectors, distance=distance), "Recall@1").notes
    assert notes[0].is_warning
    assert notes[0].startswith("Precision ran out")


def test_zero_vectors_among_centred_cosines():
    query, gallery = sides(1e8, "f8")
    query[0] = gallery[20] = 0
    scores = DISTANCES["cosine"].scorer(query, gallery).scores(ALL)
    assert (scores.argmin(axis=1) == 20).all()
    assert len(set(np.delete(scores[0], 20))) == 1


@pytest.mark.parametrize("distance", ["cosine", "dot"])
def test_ordinary_embeddings_stay_in_single_precision(distance):
    vectors = (np.random.default_rng(3).normal(size=(500, 64)) + 2).astype(np.float32)
    assert DISTANCES[distance].scorer(vectors, vectors).scores(ALL).dtype == np.float32


def test_a_distance_needs_its_arithmetic():
    with pytest.raises(TypeError, match="scorer"):
        Distance("Manhattan")
