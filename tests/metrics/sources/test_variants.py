"""Each variant against its definition, worked out on the whole matrix."""

import numpy as np
import pytest
from pytest import approx

import metrics
from metrics import Features, InputError, Matrix, Run, Scoreboard
from metrics.ranking import rescoring, scoring
from tests.metrics.cli.running import document

RANDOM = np.random.default_rng(11)
GALLERY = RANDOM.normal(0.3, 1, (40, 16))
QUERY = GALLERY + RANDOM.normal(0.2, 1.2, (40, 16))


def similarity(query, gallery, distance):
    if distance == "euclidean":
        return -np.linalg.norm(query[:, None] - gallery, axis=2)
    if distance == "cosine":
        query, gallery = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in (query, gallery))
    return query @ gallery.T


def order_of(variant, query, gallery, distance):
    name, _, number = variant.partition("=")
    scores = similarity(query, gallery, distance)
    if name == "dual-softmax":
        weights = np.exp(float(number or 100) * (scores - scores.max(axis=0)))
        scores = scores * weights / weights.sum(axis=0)
    elif name == "csls":
        n = int(number or 10)
        scores = (
            2 * scores
            - np.sort(scores, 0)[-n:].mean(0)
            - np.sort(scores, 1)[:, -n:].mean(1)[:, None]
        )
    elif name == "center":
        scores = similarity(query - query.mean(0), gallery - gallery.mean(0), distance)
    elif name == "dims":
        scores = similarity(query[:, : int(number)], gallery[:, : int(number)], distance)
    elif name == "int8":
        least, span = gallery.min(0), np.ptp(gallery, axis=0)
        scores = similarity(
            query, least + np.round((gallery - least) / span * 255) * span / 255, distance
        )
    else:
        order = np.argsort(((query > 0)[:, None] != (gallery > 0)).sum(2), kind="stable")
        for row, first in enumerate(order[:, : int(number or 0)]):
            first[:] = sorted(first, key=lambda item: -scores[row, item])
        return order
    return np.argsort(-scores, kind="stable")


def ranks(order):
    return (np.argmax(order == np.arange(len(order))[:, None], axis=1) + 1).tolist()


@pytest.mark.parametrize("rows", [1, 7, 256])
@pytest.mark.parametrize("distance", ["cosine", "euclidean", "dot"])
def test_every_variant_at_any_block_size(monkeypatch, rows, distance):
    for name in ("_MOST_TILE_ROWS", "_FEWEST_TILE_ROWS"):
        monkeypatch.setattr(scoring, name, rows)
    monkeypatch.setattr(rescoring, "_CELLS_AT_ONCE", 3 * len(GALLERY))
    variants = [
        "dual-softmax=2",
        "csls",
        "csls=3",
        "center",
        "dims=5",
        "int8",
        "binary",
        "binary=6",
    ]
    if distance == "euclidean":
        variants.remove("dual-softmax=2")
    source = Features(QUERY, GALLERY, distance=distance)
    board = Scoreboard({"x": source}, "MeanRank", direction="both", variants=variants)
    assert board.systems == ["x", *(f"x + {variant}" for variant in variants)]
    for variant in variants:
        for direction, sides in (("rows", (QUERY, GALLERY)), ("columns", (GALLERY, QUERY))):
            found = board[f"x + {variant}", direction].per_query["MeanRank"].tolist()
            assert found == ranks(order_of(variant, *sides, distance)), (variant, direction)


def ranks_under(variant, source, **conventions):
    board = Scoreboard({"x": source}, "MeanRank", variants=variant, **conventions)
    return board[f"x + {variant}"].per_query["MeanRank"].tolist()


@pytest.mark.parametrize(
    ("variant", "scale"), [("dual-softmax", 1), ("dual-softmax", 100), ("csls", 1), ("csls", -1)]
)
def test_a_matrix_of_cosines_logits_or_distances(variant, scale):
    source = Matrix(scale * similarity(QUERY, GALLERY, "cosine"), distances=scale < 0)
    assert ranks_under(variant, source) == ranks(order_of(variant, QUERY, GALLERY, "cosine"))
    notes = Scoreboard({"x": source}, "MeanRank", variants=variant).notes
    assert any("all the test queries" in note for note in notes)


def test_dual_softmax_loses_no_order_to_underflow():
    scores = np.array([[1.0, 2.0], [2000.0, 2000.0]])  # the first row's weights are about e^−2000
    assert ranks_under("dual-softmax", Matrix(scores, [1, 0]))[0] == 1


def test_a_bit_is_one_above_zero():
    query, gallery = np.maximum(QUERY, 0), np.maximum(GALLERY, 0)
    expected = ranks(order_of("binary", QUERY, GALLERY, "cosine"))
    assert ranks_under("binary", Features(query, gallery)) == expected
    by_hamming = metrics.evaluate(Features(query, gallery, distance="hamming"), "MeanRank")
    assert by_hamming.per_query["MeanRank"].tolist() == expected


def test_the_shortlist_of_binary_comes_from_the_querys_own_fold():
    folds = zip(np.split(QUERY, 4), np.split(GALLERY, 4), strict=True)
    expected = [rank for fold in folds for rank in ranks(order_of("binary=5", *fold, "cosine"))]
    assert ranks_under("binary=5", Features(QUERY, GALLERY), folds=4) == expected


def test_a_query_takes_no_place_on_its_own_shortlist():
    labels, expected = np.arange(40) % 10, []
    for at in range(40):
        others = np.delete(np.arange(40), at)
        (order,) = order_of("binary=3", GALLERY[[at]], GALLERY[others], "cosine")
        expected.append(1 + np.argmax(labels[others[order]] == labels[at]))
    assert ranks_under("binary=3", Features(GALLERY, None, labels)) == expected


def test_equal_items_still_tie_and_a_masked_pair_stays_last():
    scores = np.array([[0.5, 0.5, -np.inf], [0.2, 0.2, 0.9], [0.1, 0.1, 0.3]])
    board = Scoreboard(
        {"x": Matrix(scores, [1, 2, 2])}, "RR", variants=["csls=2", "dual-softmax=1"]
    )
    for name in board.systems:
        assert board[name].per_query["RR"].iloc[0] == 0.5


def test_the_command_and_i_expected(save):
    save("query.npy", QUERY)
    save("gallery.npy", GALLERY)
    rank = np.mean(ranks(order_of("csls", QUERY, GALLERY, "cosine")))
    found = document("features query.npy gallery.npy --direction rows -m MeanRank --variant csls")
    assert found["results"][1]["means"] == {"MeanRank": approx(rank)}
    assert "variant=csls" in found["signature"]
    hub = Matrix([[0.9, 0.1, 0.1], [0.6, 0.5, 0.1], [0.6, 0.1, 0.5]])
    answer = metrics.expect(hub, "Recall@1", "1.00")
    assert {"variant": "dual-softmax"} in [match.changes for match in answer.matches]


@pytest.mark.parametrize(
    ("source", "variant", "message"),
    [
        (Matrix(np.eye(2)), "center", "holds scores, and not features"),
        (Run({"q": ["a"]}, {"q": ["a"]}), "csls", "no score for every item"),
        (Matrix(np.eye(2), distances=True), "dual-softmax", "ranked by distances"),
        (Matrix(np.eye(2) - 5), "dual-softmax", "best scores that are negative"),
        (Features(np.exp(QUERY), np.exp(GALLERY)), "binary", "all its bits would be 1"),
        (Features(QUERY, GALLERY), "dims=17", "only 16 dimensions"),
        (Features(QUERY, GALLERY), "dims", "needs a whole number"),
        (Features(QUERY, GALLERY), "int8=3", "takes no number"),
        (Features(QUERY, GALLERY), "whiten", "no variant"),
        (Features(QUERY, GALLERY, distance="hamming"), "binary", "by its bits already"),
    ],
)
def test_a_variant_that_does_not_suit_says_why(source, variant, message):
    with pytest.raises(InputError, match=message):
        Scoreboard({"x": source}, variants=variant)
