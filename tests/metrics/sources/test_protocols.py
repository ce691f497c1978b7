import numpy as np
import pytest
from pytest import approx

import metrics
from metrics import Features, InputError, Matrix, RankedIds, Run, Scoreboard, evaluate

RECALLS = ["Recall@1", "Recall@5", "Recall@10"]


@pytest.fixture
def coco():
    """50 images × 250 captions."""
    return np.random.default_rng(0).normal(size=(50, 250)) + 1.5 * np.repeat(np.eye(50), 5, axis=1)


def by_sorting(scores):
    """The positions of the first right item, image to text and text to image."""
    to_text = [np.flatnonzero(np.argsort(-row) // 5 == i)[0] + 1 for i, row in enumerate(scores)]
    to_image = [
        np.flatnonzero(np.argsort(-column) == j // 5)[0] + 1 for j, column in enumerate(scores.T)
    ]
    return np.array(to_text), np.array(to_image)


def recalls(positions):
    return [np.mean(positions <= k) for k in (1, 5, 10)]


def test_consecutive_captions_in_both_directions_with_rsum(coco):
    to_text, to_image = map(recalls, by_sorting(coco))
    rsum = 100 * sum(to_text + to_image)
    for direction, expected in (("rows", to_text), ("columns", to_image)):
        result = evaluate(Matrix(coco, direction=direction), [*RECALLS, "rsum"])
        assert list(result.means.values()) == approx([*expected, rsum])
        assert any("5 consecutive items" in note for note in result.notes)


@pytest.mark.parametrize("side", [0, 1])
def test_five_folds(coco, side):
    folds = [by_sorting(coco[10 * f : 10 * f + 10, 50 * f : 50 * f + 50])[side] for f in range(5)]
    expected = np.mean([[*recalls(fold), np.median(fold)] for fold in folds], axis=0)
    result = evaluate(
        Matrix(coco, direction=("rows", "columns")[side]), [*RECALLS, "MedianRank"], folds=5
    )
    assert list(result.means.values()) == approx(expected)


def test_folds_that_do_not_fit_are_refused(coco):
    with pytest.raises(InputError, match="divide evenly"):
        evaluate(Matrix(coco), folds=3)
    with pytest.raises(InputError, match="row 0 goes with column 249"):
        evaluate(Matrix(coco, [249] * 50), folds=5)


@pytest.mark.parametrize("own_rows", [True, False])
def test_a_second_matrix_for_the_other_direction(coco, own_rows):
    other = coco + np.random.default_rng(1).normal(size=coco.shape)
    source = Matrix(coco, reverse=other.T if own_rows else other)
    expected = 100 * sum(recalls(by_sorting(coco)[0]) + recalls(by_sorting(other)[1]))
    assert evaluate(source, "rSum").means["rSum"] == approx(expected)


POINTS, CLASSES = [[0.0], [1.0], [1.5], [9.0]], ["a", "a", "b", "b"]


def test_one_set_leaves_each_query_out():
    result = evaluate(
        Features(POINTS, query_labels=CLASSES, distance="euclidean"), ["Success@1", "AP", "P@9"]
    )
    assert result.per_query["Success@1"].tolist() == [1, 0, 0, 1]
    assert result.per_query["AP"].tolist() == approx([1, 1 / 2, 1 / 3, 1])
    assert result.means["P@9"] == approx(1 / 3)
    assert "identical=drop" in result.signature


def test_the_same_set_on_both_sides_leaves_each_query_out():
    points = np.array(POINTS, dtype=float)
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    for source in (
        Features(POINTS, POINTS, CLASSES, CLASSES, distance="euclidean"),
        Matrix(apart, distances=True, query_labels=CLASSES),
        RankedIds(np.argsort(apart), CLASSES, CLASSES),
    ):
        assert evaluate(source, "P@1").means == {"P@1": 0.5}
        assert evaluate(source, "P@1", identical="keep").means == {"P@1": 1}


@pytest.mark.parametrize(("truth", "recall"), [(None, 1), ([1, 0], 0)])
def test_a_symmetric_matrix_of_pairs_keeps_its_diagonal(truth, recall):
    assert evaluate(Matrix([[0.9, 0.1], [0.1, 0.9]], truth), "P@1").means == {"P@1": recall}


def test_a_run_whose_queries_return_themselves_leaves_them_out():
    run = {"a": ["a", "b"], "b": ["b", "a"], "c": ["a", "c"]}
    others = Run(run, {"a": ["b"], "b": ["a"], "c": ["b"]})
    assert evaluate(others, "P@1").means == {"P@1": approx(2 / 3)}
    assert evaluate(others, "P@1", "trec_eval").means == {"P@1": 0}
    assert evaluate(Run(run, {query: [query] for query in run}), "P@1").means == {
        "P@1": approx(2 / 3)
    }


def test_one_camera_id_for_every_item_removes_nothing():
    cameras = {"query_cameras": [0], "gallery_cameras": [0, 0]}
    source = Features([[1, 0]], [[0, 1], [1, 0.1]], [7], [8, 7], **cameras)
    assert evaluate(source, "mAP").means == {"mAP": 1}


@pytest.mark.parametrize("empty", [{}, {f"q{n}": [] for n in range(3)}])
def test_a_query_that_the_run_lacks_counts_like_an_empty_ranking(empty):
    qrels = {f"q{n}": ["a"] for n in range(10)}
    run = {f"q{n}": ["a"] for n in range(3, 10)} | empty
    assert evaluate(Run(run, qrels), "RR").means == {"RR": approx(0.7)}


def test_runs_that_all_lack_the_same_majority_are_asked_about():
    qrels = {f"q{n}": ["a"] for n in range(5)}
    runs = {name: Run({"q0": ["a"], "q1": [first]}, qrels) for name, first in ("xa", "yb")}
    with pytest.raises(InputError, match="x, y all lack the same 3 of the 5") as asked:
        Scoreboard(runs, "RR")
    answers = [Scoreboard(runs, "RR", **{r.option: r.value}) for r in asked.value.note.remedies]
    assert [[*board.flat().values()] for board in answers] == [[1, 0.5], [0.4, 0.2]]
    assert Scoreboard(runs, "RR", preset="trec_eval")["x"].means == {"RR": 1}
    assert Scoreboard(runs | {"z": Run(qrels, qrels)}, "RR")["x"].means == {"RR": 0.4}


def test_a_log_with_no_flag_set_has_failed_that_question(save):
    log = [
        {"question": f"why {n}?", "ctxs": [{"id": "p", "score": 1, "has_answer": n < 2}]}
        for n in range(4)
    ]
    board = metrics.load(save("dpr.json", log))
    assert repr(board).startswith("Success@10 is 0.5000")


def test_metric_learning_keeps_a_gallery_that_is_another_set():
    source = Features(POINTS, np.add(POINTS, 0.1), CLASSES, CLASSES, distance="euclidean")
    assert evaluate(source, "Recall@1", "metric-learning").means == {"Recall@1": 1.0}


def test_camera_ids_choose_reid_and_drop_the_same_view():
    source = Features(
        [[0]],
        [[0], [1], [2]],
        [7],
        [7, 8, 7],
        distance="euclidean",
        query_cameras=[1],
        gallery_cameras=[1, 1, 2],
    )
    assert evaluate(source, "AP").means == {"AP": 0.5}
    assert evaluate(source, "AP", cameras="keep").means["AP"] == approx(5 / 6)


def test_beir_drops_the_query_from_the_run_but_not_from_the_qrels():
    source = Run({"q": {"q": 2, "a": 1}}, {"q": {"q": 1, "a": 1}})
    assert evaluate(source, "Recall@1", "beir").means == {"Recall@1": 0.5}
    assert evaluate(source, "Recall@1", identical="drop").means == {"Recall@1": 1.0}
    assert evaluate(source, "Recall@2", "beir").means == {"Recall@2": 0.5}


def test_a_mean_over_classes():
    source = Matrix([[1, 0]] * 4, query_labels=["a", "a", "a", "b"], gallery_labels=["a", "b"])
    assert evaluate(source, "P@1").means == {"P@1": 0.75}
    assert evaluate(source, "P@1", average="classes").means == {"P@1": 0.5}


def test_a_query_with_two_labels_counts_in_both_classes():
    source = Matrix([[1, 0]] * 3, query_labels=["a", "a;b", "b"], gallery_labels=["a", "b"])
    assert evaluate(source, "P@1", average="classes").means == {"P@1": 0.75}


def test_a_matrix_with_ids_settles_ties_by_id_as_text():
    source = Matrix([[1, 1, 1]], {"q": ["d10"]}, query_ids=["q"], gallery_ids=["d10", "d9", "d1"])
    assert evaluate(source, "RR", "trec_eval").means == {"RR": 0.5}


def test_ids_outside_the_gallery_count_but_are_never_found():
    source = Matrix(
        [[2, 1], [2, 1]], {"x": ["a", "gone"]}, query_ids=["x", "y"], gallery_ids=["a", "b"]
    )
    result = evaluate(source, "Recall@2", recall="fraction")
    assert (result.means, result.queries, result.skipped) == ({"Recall@2": 0.5}, 1, ["y"])
    assert any("1 item of the ground truth (gone)" in note for note in result.notes)


def test_zero_vectors_rank_last_under_cosine():
    result = evaluate(Features([[1.0, 0.5]], [[0, 0], [-1, -0.5]], truth=[0]), "MeanRank")
    assert result.means == {"MeanRank": 2}
    assert any("1 zero vector" in note for note in result.notes)


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_extreme_magnitudes_do_not_overflow(scale):
    vectors = (np.array([[1, 0.1], [0.1, 1.3]]) * scale).astype(np.float32)
    assert evaluate(Features(vectors, vectors[::-1], truth=[1, 0]), "Recall@1").means == {
        "Recall@1": 1
    }


def test_no_document_in_common_is_a_prominent_note():
    result = evaluate(Run({"q": ["doc_1"]}, {"q": {"1": 1}, "r": {"2": 1}}), "RR")
    assert result.means == {"RR": 0}
    assert result.notes[0].is_warning
    assert "the run has doc_1; the qrels have 1, 2" in result.notes[0]


def test_no_query_in_common_shows_a_few_of_each():
    with pytest.raises(InputError, match="the run has 1, 2; the qrels have q1"):
        Run({1: ["a"], 2: ["a"]}, {"q1": ["a"]})


def test_ranks_that_contradict_the_scores(save):
    lines = (f"q Q0 {doc} {rank} {score} s\n" for doc, rank, score in ("a13", "b24", "c32", "d41"))
    result = evaluate(Run(save("run", "".join(lines)), {"q": ["a"]}), "RR")
    assert result.means == {"RR": 0.5}
    assert "the ranks contradict the scores" in result.notes[0]


def test_single_precision_ties_fall_back_on_the_rank_column(save):
    run = save("run", "q Q0 a 2 0.99999999 s\nq Q0 b 1 0.99999998 s\n")
    assert evaluate(Run(run, {"q": ["a"]}), "RR", precision="single").means == {"RR": 0.5}
