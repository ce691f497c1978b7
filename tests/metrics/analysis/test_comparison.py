import numpy as np
import pytest
from pytest import approx
from scipy import stats

from metrics import InputError, Matrix, RankedIds, Run, analysis, compare, evaluate

OLD = {f"q{n}": rank for n, rank in enumerate([2, 4, 1, 5, 2, 3, 10, 4])}
NEW = {f"q{n}": rank for n, rank in enumerate([1, 2, 1, 1, 4, 1, 2, 1])}


def result(ranks, measures=("RR",)):
    """A run whose one relevant document stands at the given rank."""
    run = {query: [*map(str, range(rank - 1)), "hit"] for query, rank in ranks.items()}
    return evaluate(Run(run, {query: ["hit"] for query in OLD}), measures, missing="skip")


def row(old, new, measures=("RR",), **options):
    table = compare({"old": result(old, measures), "new": result(new, measures)}, "old", **options)
    return table.iloc[0].to_dict() | table.attrs


def test_queries_pair_by_id():
    found = row(OLD, dict(reversed(NEW.items())))
    expected = stats.ttest_rel(*(1 / np.array(list(ranks.values())) for ranks in (NEW, OLD)))
    assert found["p_value"] == approx(expected.pvalue)
    assert (found["low"], found["high"]) == approx(expected.confidence_interval())
    assert (found["wins"], found["ties"], found["losses"], found["outcome"]) == (6, 1, 1, "better")
    assert found["verdict"].startswith("+0.3896 RR: better")


def test_lower_is_better_for_ranks_and_medians_are_left_out():
    found = row(OLD, NEW, ["MedianRank", "MeanRank"])
    assert (found["measure"], found["difference"], found["wins"]) == ("MeanRank", -2.25, 6)
    assert "MedianRank" in found["notes"][0]
    assert row(dict.fromkeys(OLD, 1), OLD, ["MeanRank"])["outcome"] == "worse"


def test_other_queries_are_left_out_and_named():
    found = row(OLD, {"q0": 1, "q1": 2, "q2": 1})
    assert (found["queries"], found["difference"]) == (3, 0.25)
    assert "3 queries that both have, without 5 that only old has (q3, q4" in found["notes"][0]
    assert "3 queries cannot tell this from zero" in found["verdict"]


@pytest.mark.parametrize("test", ["t", "randomization", "wilcoxon"])
def test_one_query_identical_systems_and_a_constant_gain(test):
    same = row(OLD, OLD, test=test)
    assert (same["difference"], same["low"], same["p_value"], same["ties"]) == (0, 0, 1, 8)
    one = row({"q0": 2}, {"q0": 1}, test=test)
    assert np.isnan(one["p_value"])
    assert "one query cannot" in one["verdict"]
    assert row({"q0": 2, "q1": 2}, {"q0": 1, "q1": 1}, test=test)["p_value"] == 0.5


def test_all_pairs_are_corrected_together():
    results = {"a": result(OLD), "b": result(NEW), "c": result(OLD | {"q0": 1})}
    table = compare(results)
    assert table[["system", "baseline"]].values.tolist() == [["b", "a"], ["c", "a"], ["c", "b"]]
    assert table["p_adjusted"][0] == approx(3 * table["p_value"][0])
    assert compare(results, correction="none")["p_adjusted"].equals(table["p_value"])


def test_under_a_mean_over_classes_the_classes_are_the_units():
    labels = (["a", "a", "a", "b", "c"], ["a", "b", "c"])
    results = {
        name: evaluate(RankedIds(np.c_[tops], *labels), "P@1", average="classes")
        for name, tops in {"old": [0, 1, 1, 0, 2], "new": [0, 0, 0, 1, 2]}.items()
    }
    found = compare(results).iloc[0]
    assert found["difference"] == approx(5 / 9)
    assert found["p_value"] == approx(stats.ttest_1samp([2 / 3, 1, 0], 0).pvalue)
    assert "3 classes" in found["verdict"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "nope"}, "none of the systems: a, b"),
        ({"measures": "AP"}, "Not every system has AP"),
        ({"test": "z"}, "test must be t, randomisation or wilcoxon"),
    ],
)
def test_messages(options, message):
    with pytest.raises(InputError, match=message):
        compare({"a": result(OLD), "b": result(NEW)}, **options)
    with pytest.raises(InputError, match="no query id in common"):
        compare({"a": result({"q0": 1}), "b": result({"q1": 1})})


def test_every_mean_and_curve_has_its_interval():
    scores = np.random.default_rng(0).random((60, 60)) + 0.4 * np.eye(60)
    ranks = (scores >= scores.diagonal()[:, None]).sum(axis=1)
    measures = ["Recall@5", "RR", "MedianRank", "rSum"]
    found = evaluate(Matrix(scores), measures, curves=["precision", "recall"], bands=True)
    wilson = stats.binomtest(int((ranks <= 5).sum()), 60).proportion_ci(method="wilson")
    assert found.intervals["Recall@5"] == approx(wilson)
    assert found.intervals["RR"] == approx(stats.ttest_1samp(1 / ranks, 0).confidence_interval())
    assert found.intervals["MedianRank"] == tuple(stats.quantile_test(ranks).confidence_interval())
    assert found.intervals["rSum"].low < found.means["rSum"] < found.intervals["rSum"].high
    assert found.curves["recall"].loc[4, ["Low", "High"]].tolist() == approx(wilson)
    student = stats.ttest_1samp((ranks <= 5) / 5, 0).confidence_interval()
    assert found.curves["precision"].loc[4, ["Low", "High"]].tolist() == approx(student)


def test_slices():
    results = {"old": result(OLD), "new": result(NEW)}
    table = analysis.slices(results, "RR", {"q0": "en", "q1": "en", "q3": "en", "q2": "fr"}, "old")
    assert table[["slice", "queries"]][::2].values.tolist() == [
        ["en", 3],
        ["fr", 1],
        ["(no value)", 4],
    ]
    assert table["mean"][:2].tolist() == approx([0.95 / 3, 2.5 / 3])
    expected = stats.ttest_1samp([0.5, 0.25, 0.8], 0).confidence_interval()
    assert table.loc[1, ["difference_low", "difference_high"]].tolist() == approx(expected)


def test_slices_by_class_by_relevant_items_and_by_bands():
    source = RankedIds([[0], [1], [1]], ["a;b", "a", "b"], ["a", "b", "b"])
    results = {"s": evaluate(source, "P@1")}
    columns = ["slice", "queries", "mean"]
    assert analysis.slices(results, "P@1", source)[columns].values.tolist() == [
        ["a", 2, 0.5],
        ["b", 2, 1],
    ]
    assert analysis.slices(results, "P@1")["slice"].tolist() == ["1", "2", "3"]
    many = {"s": evaluate(Matrix(np.eye(20)), "RR")}
    bands = analysis.slices(many, "RR", dict(enumerate(range(20))))
    assert bands["slice"].tolist() == ["0 to 3", "4 to 7", "8 to 11", "12 to 15", "16 to 19"]
