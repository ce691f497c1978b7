"""Inputs on which other evaluation tools have gone wrong."""

import tracemalloc

import numpy as np
import pytest
from pytest import approx

from metrics import Features, InputError, Matrix, Run, evaluate
from metrics.ranking import scoring


def mean(source, measure, preset=None, **conventions):
    return evaluate(source, [measure], preset, **conventions).means[measure]


def one_query(scores, grades):
    return Run({"q": scores}, {"q": grades})


def test_a_tied_row_is_right_by_index_but_not_on_average():
    source = Matrix([[1, 1, 1], [0, 1, 0], [0, 0, 1]])
    result = evaluate(source, ["Recall@1"])
    assert result.means["Recall@1"] == 1.0
    assert "The order of ties could move Recall@1 from 0.6667 to 1.0000." in result.notes
    assert mean(source, "Recall@1", ties="expected") == approx(7 / 9)


def test_the_sign_of_a_score_means_nothing():
    assert mean(Matrix([[-0.1, -0.5]], [0]), "RR") == 1
    assert mean(one_query({"a": -0.1, "b": -0.5}, {"a": 1}), "RR") == 1


def test_recall_with_several_relevant_items():
    source = Matrix([[0.1, 0.9, 0.5]], [[0, 1]])
    assert (
        mean(source, "Recall@1", recall="any"),
        mean(source, "Recall@1", recall="fraction"),
    ) == (1, 0.5)


@pytest.mark.parametrize("measure", ["RR", "RR@10"])
def test_rr_settles_ties_the_same_with_and_without_a_cut(measure):
    source = one_query(dict.fromkeys("bacd", 1), {"b": 1})
    assert mean(source, measure, ties="index") == 1
    assert mean(source, measure, ties="id") == approx(1 / 3)
    extremes = evaluate(source, [measure]).ties[measure]
    assert (extremes.worst, extremes.best) == (0.25, 1)


def test_close_scores_tie_only_in_single_precision():
    source = one_query({"a": 0.99999999, "b": 0.99999998}, {"a": 1})
    assert (mean(source, "RR"), mean(source, "RR", "trec_eval")) == (1, 0.5)


def test_fractional_grades_are_kept():
    assert (
        round(mean(one_query({"a": 2, "b": 1}, {"a": 0.5, "b": 1.5}), "nDCG", gain="linear"), 4)
        == 0.7967
    )


@pytest.mark.parametrize("level", [None, 1, 2, 3, 4])
def test_level_does_not_affect_ndcg(level):
    source = one_query({"a": 2, "b": 1}, {"a": 1, "b": 3})
    assert round(mean(source, "nDCG", level=level), 4) == 0.7098
    assert round(mean(source, "nDCG", level=level, gain="linear"), 4) == 0.7967


def test_bpref_with_no_judged_irrelevant_document():
    assert mean(one_query({"a": 2, "b": 1}, {"a": 1, "b": 3}), "Bpref", level=1) == 1


def test_a_repeated_document_keeps_its_first_place(save):
    run = save("run", "q Q0 a 1 3 s\nq Q0 b 2 2 s\nq Q0 a 3 1 s\n")
    result = evaluate(Run(run, {"q": {"a": 1}}), ["RR", "P@3"])
    assert result.means == approx({"RR": 1, "P@3": 1 / 3})
    assert any("1 repeated document removed" in note for note in result.notes)


def test_a_repeated_judgment_counts_once_unless_it_differs(save):
    assert mean(Run({"q": ["a"]}, save("same", "q 0 a 1\nq 0 a 1\n")), "Recall@1") == 1
    with pytest.raises(InputError, match=r"two grades: 1 \(line 1\) and 2 \(line 4\)"):
        Run({"q": ["a"]}, save("differ", "q 0 a 1\nq 0 b 1\n\nq 0 a 2\n"))


def test_a_judged_query_that_the_run_lacks():
    source = Run({"q1": ["a"]}, {"q1": {"a": 1}, "q2": {"b": 1}})
    for missing, value in (("skip", 1.0), ("zero", 0.5)):
        result = evaluate(source, ["nDCG@10"], missing=missing)
        assert (result.means["nDCG@10"], result.missing, result.skipped) == (value, ["q2"], [])
        assert any(
            "1 query of the qrels missing from the run (q2)" in note for note in result.notes
        )


def test_queries_pair_by_id():
    result = evaluate(Run({"q2": ["b"], "q1": ["a"]}, {"q1": {"a": 1}, "q2": {"b": 1}}), ["AP"])
    assert result.per_query["AP"].to_dict() == {"q1": 1.0, "q2": 1.0}


def test_zero_one_codes_are_not_ranked_by_their_product():
    assert (
        mean(
            Features([[1, 0, 0, 0]], [[1, 1, 1, 1], [1, 0, 0, 0]], [1], [0, 1], distance="hamming"),
            "AP",
        )
        == 1
    )


def test_several_cuts_do_not_disturb_each_other():
    means = evaluate(
        Matrix([[4, 3, 2, 1]], {0: [0, 3]}), ["AP@1", "AP@2", "AP@4"], ap="found"
    ).means
    assert list(means.values()) == [1, 1, 0.75]


def test_more_queries_than_gallery_items():
    source = Features([[1, 0], [0, 1]] * 2, [[1, 0], [0, 1]], [0, 1] * 2, [0, 1])
    assert mean(source, "nDCG") == 1


def test_large_query_ids_cost_no_more_than_small_ones():
    def peak(ids):
        tracemalloc.start()
        try:
            assert mean(Run({q: ["a"] for q in ids}, {q: ["a"] for q in ids}), "AP") == 1
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    small = peak([0, 1, 2])
    assert peak([1000, 50000, 90000000]) < 2 * small


@pytest.mark.parametrize("distance", ["cosine", "dot", "euclidean"])
@pytest.mark.parametrize(
    ("tile_rows", "chunk", "threads"), [(1, 8192, 1), (7, 50, 2), (256, 8192, 4)]
)
def test_identical_gallery_rows_tie_exactly(monkeypatch, distance, tile_rows, chunk, threads):
    monkeypatch.setattr(scoring, "_MOST_TILE_ROWS", tile_rows)
    monkeypatch.setattr(scoring, "_GALLERY_CHUNK", chunk)
    monkeypatch.setenv("RANKSCOPE_THREADS", str(threads))
    random = np.random.default_rng(0)
    gallery = np.tile(random.normal(size=(1, 301)).astype(np.float32), (203, 1))
    truth = random.integers(203, size=40)
    source = Features(
        random.normal(size=(40, 301)).astype(np.float32), gallery, truth=truth, distance=distance
    )
    result = evaluate(source, ["MeanRank"])
    assert result.per_query["MeanRank"].tolist() == (truth + 1).tolist()
    assert result.ties["MeanRank"] == approx((203, 102, 1))
