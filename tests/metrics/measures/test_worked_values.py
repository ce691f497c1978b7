import math

import numpy as np
import pytest
from pytest import approx

from metrics import Features, InputError, Matrix, Run, evaluate


def listed(grades):
    """One query whose gallery is ranked in the given order."""
    return Matrix([-np.arange(len(grades))], truth={0: dict(enumerate(grades))})


def test_graded_measures():
    source = listed([2, 0, 1, 3])
    means = evaluate(source, ["ACG@3", "WAP@3", "nDCG@3"]).means
    assert means == approx({"ACG@3": 1.0, "WAP@3": 1.5, "nDCG@3": 0.372626}, abs=1e-6)
    assert evaluate(source, "nDCG@3", gain="linear").means["nDCG@3"] == approx(0.525005, abs=1e-6)


@pytest.mark.parametrize(
    ("ap", "value"),
    [("relevant", 0.4167), ("found", 0.8333), ("capped", 0.5556), ("first", 0.7222)],
)
def test_the_kinds_of_ap(ap, value):
    assert (
        round(evaluate(listed([1, 0, 1, 0, 0, 1, 0, 1]), "AP@3", ap=ap).means["AP@3"], 4) == value
    )


def test_nohit_skip_leaves_out_only_the_queries_with_no_hit_at_that_k():
    result = evaluate(Matrix([[2, 1], [2, 1]]), ["AP@1", "AP@2"], ap="found", nohit="skip")
    assert result.means == {"AP@1": 1.0, "AP@2": 0.75}
    assert "AP@1 leaves out 1 query with no hit (nohit=skip)." in result.notes


def test_parameters():
    source = Run({"q": ["a", "b"]}, {"q": {"a": 1, "b": 2}})
    means = evaluate(source, ["RBP(p=0.5)", "ERR@2", "ERR(G=4)@2"]).means
    assert means["RBP(p=0.5)"] == 0.75
    assert means["ERR@2"] == approx(1 / 4 + (3 / 4) * (3 / 4) / 2)
    assert means["ERR(G=4)@2"] == approx(1 / 16 + (15 / 16) * (3 / 16) / 2)
    with pytest.raises(InputError, match="below the top grade"):
        evaluate(source, "ERR(G=1)")


def test_hamming_radius_counts_an_empty_ball_as_zero():
    gallery = [[0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]]
    source = Features([[0, 0, 0, 0], [1, 1, 1, 1]], gallery, [7, 7], [7, 8, 7], distance="hamming")
    result = evaluate(
        source, ["P@H0", "P@H1", "R@H0", "P@H9"], curves=["pr-radius", "pr-radius-all"]
    )
    assert result.means == approx({"P@H0": 1 / 2, "P@H1": 1 / 3, "R@H0": 1 / 4, "P@H9": 2 / 3})
    assert "P@H1 counts 0 for 1 query with nothing within the radius." in result.notes
    curve = result.curves["pr-radius"]  # the second query has its first hit at radius 3
    assert curve["Precision"].tolist() == approx([1, 2 / 3, 2 / 3, 7 / 12, 2 / 3])
    assert curve["Recall"].tolist() == approx([1 / 2, 1, 1, 3 / 4, 1])
    curve = result.curves["pr-radius-all"]
    assert curve["Precision"].tolist() == approx([1 / 2, 1 / 3, 1 / 3, 7 / 12, 2 / 3])
    assert curve["Recall"].tolist() == approx([1 / 4, 1 / 2, 1 / 2, 3 / 4, 1])


def test_a_radius_works_on_a_matrix_of_whole_distances_and_nowhere_else():
    assert evaluate(Matrix([[0, 2, 3]], [1], distances=True), "P@H2").means == {"P@H2": 0.5}
    with pytest.raises(InputError, match="needs Hamming distances"):
        evaluate(Matrix([[0.5, 2, 3]], [1], distances=True), "P@H2")


def test_what_an_unretrieved_item_leaves_undefined_is_not_available():
    source = Run({"q1": ["a"], "q2": ["x"]}, {"q1": ["a"], "q2": ["b"]})
    result = evaluate(source, ["MedianRank", "MeanRank", "INP", "AP", "RR"], ap="first")
    assert [math.isnan(value) for value in result.means.values()] == [True] * 4 + [False]
    assert result.per_query.loc["q1", "MeanRank"] == 1
    assert sum("not available: it is undefined for 1 query" in note for note in result.notes) == 4


def test_median_and_mean_rank_count_from_one():
    source = Matrix(np.tile([4, 3, 2, 1], (4, 1)), [0, 0, 1, 3])
    assert evaluate(source, ["MedianRank", "MeanRank"]).means == {
        "MedianRank": 1.5,
        "MeanRank": 2.0,
    }


def test_a_grade_too_large_for_exponential_gain_is_refused():
    source = Run({"q": ["a"]}, {"q": {"a": 5000}})
    with pytest.raises(InputError, match="gain='linear'"):
        evaluate(source, "nDCG")
    assert evaluate(source, "nDCG", gain="linear").means == {"nDCG": 1.0}
