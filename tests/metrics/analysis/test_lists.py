import numpy as np
import pytest
from pytest import approx
from scipy.spatial.distance import cdist

from metrics import Features, InputError, Matrix, RankedIds, Run, analysis, evaluate
from metrics.analysis.query import excerpt
from metrics.ranking import scoring

RANDOM = np.random.default_rng(5)
CODES = RANDOM.choice([-1, 1], (40, 6))
POINTS = RANDOM.normal(size=(40, 6)).astype(np.float32)
LABELS = RANDOM.integers(4, size=40)
IDS = [f"i{n}" for n in range(40)]
RUN = {q: {d: float(RANDOM.integers(4)) for d in IDS[:20]} for q in IDS[:10]}
QRELS = {q: {d: int(RANDOM.integers(-1, 3)) for d in IDS[::3]} for q in IDS[:10]}


@pytest.mark.parametrize(
    ("source", "conventions"),
    [
        (Features(CODES, None, LABELS, distance="hamming"), {}),
        (Features(CODES, None, LABELS, query_ids=IDS), {"ties": "id"}),
        (Features(CODES, CODES, LABELS, LABELS, distance="dot"), {"ties": "worst"}),
        (Features(POINTS, POINTS[::-1], direction="columns"), {"folds": 5}),
        (Matrix(CODES @ CODES[::-1].T), {"ties": "best"}),
        (RankedIds(np.argsort(-POINTS @ POINTS.T), LABELS, LABELS), {"identical": "drop"}),
        (Run(RUN, QRELS), {"level": 2, "empty": "zero"}),
        (Run(RUN, QRELS), {"ties": "id", "unjudged": "drop", "identical": "hide"}),
    ],
)
def test_a_ranking_agrees_with_the_table(source, conventions, monkeypatch):
    monkeypatch.setattr(scoring, "_MOST_TILE_ROWS", 7)
    result = evaluate(source, ["AP"], ap="relevant", **conventions)
    assert len(result.per_query) >= 10
    for query, value in result.per_query["AP"].items():
        table = analysis.ranking(source, query, **conventions)
        ranks = table.loc[table["status"] == "relevant", "rank"]
        precisions = [nth / rank for nth, rank in enumerate(ranks.dropna(), 1)]
        assert sum(precisions) / max(len(ranks), 1) == approx(value)


@pytest.mark.parametrize("points", [POINTS, CODES])
def test_scores_are_the_true_distances(points):
    expected = {
        "cosine": 1 - cdist(points, points, "cosine"),
        "euclidean": cdist(points, points),
        "dot": points @ points.T,
        "hamming": 6 * cdist(points >= 0, points >= 0, "hamming"),
    }
    for distance, scores in expected.items():
        table = analysis.ranking(Features(points, points, distance=distance), 17)
        assert table["score"].to_numpy() == approx(scores[17, table.index], abs=1e-5)


def test_an_excerpt_has_ties_moves_and_what_was_missed():
    qrels = {"q": {"a": 0, "c": 1, "z": 2}}
    one = analysis.ranking(Run({"q": {"a": 2, "b": 2, "c": 1}}, qrels), "q")
    table = excerpt(one, 2, analysis.ranking(Run({"q": ["c", "a"]}, qrels), "q"), 10)
    columns = ["item", "rank", "status", "tie_to", "other_rank", "top"]
    assert table[columns].astype(object).fillna(0).values.tolist() == [
        ["a", 1, "not relevant", 2, 2, True],
        ["b", 2, "unjudged", 2, 0, True],
        ["c", 3, "relevant", 3, 1, False],
        ["z", 0, "relevant", 0, 0, False],
    ]
    with pytest.raises(InputError, match='no query with the id "x"'):
        analysis.ranking(Run({"q": ["a"]}, qrels), "x")


def test_overlap_and_fusion_go_by_id():
    qrels = {"q1": ["a"], "q2": ["a"]}
    runs = {
        "one": Run({"q1": ["a", "b", "c"], "q2": ["a"]}, qrels),
        "two": Run({"q2": ["x", "a"], "q1": ["c", "a", "b"], "q3": ["a"]}, qrels),
    }
    assert analysis.overlap(runs, 2).values.tolist() == [["one", "two", 2, 0.5]]
    fused = analysis.fuse(runs)
    assert fused["doc_id"].tolist() == ["a", "c", "b", "a", "x", "a"]
    assert fused["score"][:3].tolist() == approx(
        [1 / 61 + 1 / 62, 1 / 61 + 1 / 63, 1 / 62 + 1 / 63]
    )
    assert evaluate(Run(fused, qrels), "RR").means == {"RR": 1}


def test_overlap_of_several_uneven_runs_against_sets():
    random = np.random.default_rng(0)
    queries = [f"q{n}" for n in range(12)]
    lists = {
        name: {q: random.permutation(IDS[:7])[: random.integers(1, 6)].tolist() for q in some}
        for name, some in zip("wxyz", (queries, queries[3:], queries[:9], queries), strict=True)
    }
    qrels = {query: ["i0"] for query in queries}
    table = analysis.overlap({name: Run(run, qrels) for name, run in lists.items()}, 4)
    assert len(table) == 6
    for one, other, number, mean in table.to_numpy():
        shared = lists[one].keys() & lists[other].keys()
        tops = [({*lists[one][q][:4]}, {*lists[other][q][:4]}) for q in shared]
        shares = [len(a & b) / max(len(a), len(b)) for a, b in tops]
        assert (number, mean) == (len(shared), approx(np.mean(shares)))


def test_equal_confusions_go_by_their_names_as_text():
    source = RankedIds([[0, 1], [0, 1]], [2, 10], [30, 4, 2, 10])
    pairs = analysis.confusions(source, 2)[["class", "returned"]].to_numpy().tolist()
    assert pairs == [["10", "30"], ["10", "4"], ["2", "30"], ["2", "4"]]


def test_hubs_and_confusions_against_a_sort():
    scores = POINTS @ POINTS[::-1].T
    source = Matrix(scores, query_labels=LABELS, gallery_labels=LABELS[::-1])
    tops = np.argsort(-scores)[:, :3]
    assert analysis.hubs(source, 3).sort_index()["lists"].tolist() == [
        (tops == n).sum() for n in range(40)
    ]
    table = analysis.confusions(source, 3)
    assert table["results"].sum() == (LABELS[::-1][tops] != LABELS[:, None]).sum()
    for row in table.to_dict("records"):
        returned = LABELS[::-1][tops[int(row["class"]) == LABELS]]
        assert row["share"] == approx((returned == int(row["returned"])).mean())


def test_score_distribution(monkeypatch):
    source = Features(CODES, CODES, LABELS, LABELS, distance="hamming")
    distances, same = (CODES[:, None] != CODES).sum(axis=2), LABELS[:, None] == LABELS
    not_itself = ~np.eye(len(CODES), dtype=bool)
    expected = {
        name: np.bincount(distances[mask], minlength=7) / mask.sum()
        for name, mask in {"relevant": same & not_itself, "other": ~same}.items()
    }
    for sample, tolerance in ((1600, 1e-12), (1000, 0.04)):
        monkeypatch.setattr("metrics.analysis.scores._SAMPLE", sample)
        table = analysis.score_distribution(source)
        assert table.attrs["sampled"] == (sample < 1600)
        for name, shares in expected.items():
            assert table[name].to_numpy() == approx(shares, abs=tolerance)
