"""Each closed form against brute force over all orders of the tied items."""

import math
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from metrics import InputError, Matrix, Run, evaluate
from tests import reference

conventions = st.fixed_dictionaries(
    {
        "recall": st.sampled_from(["fraction", "any", "capped"]),
        "ap": st.sampled_from(["relevant", "found", "capped", "first", "trapezoid"]),
        "gain": st.sampled_from(["exponential", "linear"]),
        "level": st.sampled_from([None, 2]),
    }
)


def items(grades):
    return st.lists(st.tuples(st.integers(0, 2), st.sampled_from(grades)), min_size=1, max_size=6)


def check(source, scores, grades, judged, k, settings, gallery):
    measures = reference.all_measures(k)
    result = evaluate(source, measures, empty="zero", **settings)
    orders = list(reference.every_order(scores, grades))
    for label, (name, cut) in measures.items():
        values = [
            reference.value(name, cut, order, judged, gallery, **settings) for order in orders
        ]
        if name == "WAP" or math.isnan(values[0]):
            assert label not in result.ties
            continue
        worst, best = (
            (max(values), min(values)) if name == "MeanRank" else (min(values), max(values))
        )
        expected = math.nan if name.startswith("ERR") else fmean(values)
        assert result.ties[label] == approx((worst, expected, best), abs=1e-12, nan_ok=True), label
        for case, value in (("worst", worst), ("expected", expected), ("best", best)):
            if name in ("AP", "nDCG") and cut:
                means = evaluate(source, [label], empty="zero", ties=case, **settings).means
                assert means[label] == approx(value, abs=1e-12)


@settings(max_examples=300)
@given(items([0, 0, 1, 1, 2, 3]), st.integers(1, 7), conventions)
def test_in_a_gallery(entries, k, settings):
    scores, grades = zip(*entries, strict=True)
    source = Matrix([scores], {0: dict(enumerate(grades))})
    check(source, scores, grades, grades, k, settings, gallery=True)


@settings(max_examples=300)
@given(
    items([None, None, -1, 0, 1, 1, 2, 3]),
    st.lists(st.integers(0, 3), max_size=2),
    st.integers(1, 7),
    conventions,
)
def test_in_a_run(entries, unretrieved, k, settings):
    scores, grades = zip(*entries, strict=True)
    qrels = {doc: grade for doc, grade in enumerate([*grades, *unretrieved]) if grade is not None}
    source = Run({"q": dict(enumerate(scores))}, {"q": qrels})
    check(source, scores, grades, list(qrels.values()), k, settings, gallery=False)


@pytest.mark.parametrize("ap", ["relevant", "found", "first", "trapezoid"])
def test_a_query_is_not_affected_by_the_others_in_its_block(ap):
    random = np.random.default_rng(3)
    scores, grades = random.integers(3, size=(40, 6)), random.choice([0, 0, 1, 2], size=(40, 6))
    measures = {
        m: v for m, v in reference.all_measures(3).items() if not m.startswith(("WAP", "ERR"))
    }
    table = evaluate(Matrix(scores, grades), measures, "rag", ties="expected", ap=ap).per_query
    assert len(table) > 30
    for query, row in table.iterrows():
        own = grades[query].tolist()
        orders = list(reference.every_order(scores[query], own))
        expected = {
            m: fmean(reference.value(*v, order, own, True, ap=ap) for order in orders)
            for m, v in measures.items()
        }
        assert row.to_dict() == approx(expected, abs=1e-12)


def test_relevant_first_is_not_the_best_for_ap_found():
    source = Matrix([[0, 1, 2, 2]], {0: [0, 2]}, distances=True)
    result = evaluate(source, ["AP@3"], ap="found")
    assert result.means["AP@3"] == approx(5 / 6)
    assert result.ties["AP@3"] == approx((5 / 6, 11 / 12, 1))


def test_a_very_large_tie_keeps_its_digits():
    n, r = 200_000, 50
    source = Matrix(np.zeros((1, n)), {0: list(range(r))})
    means = evaluate(source, ["MeanRank", "Success@1000", "AP"], ties="expected").means
    harmonic = math.fsum(1 / i for i in range(1, n + 1))
    assert means["MeanRank"] == approx((n + 1) / (r + 1), rel=1e-9)
    assert means["Success@1000"] == approx(
        1 - math.comb(n - r, 1000) / math.comb(n, 1000), rel=1e-9
    )
    assert means["AP"] == approx(((r - 1) + (n - r) * harmonic / n) / (n - 1), rel=1e-9)


def test_the_precision_band_is_the_worst_and_best_at_each_rank():
    source = Matrix([[3, 2, 2, 2, 1]], {0: [2, 4]})
    curve = evaluate(source, [], curves="precision").curves["precision"]
    assert curve["Worst"].tolist() == approx([0, 0, 0, 1 / 4, 2 / 5])
    assert curve["Precision"].tolist() == approx([0, 0, 1 / 3, 1 / 4, 2 / 5])
    assert curve["Best"].tolist() == approx([0, 1 / 2, 1 / 3, 1 / 4, 2 / 5])


@pytest.mark.parametrize(
    ("measure", "changes", "cause"),
    [
        ("AP@3", {"ap": "found", "nohit": "skip"}, "no meaning"),
        ("WAP@3", {}, "no closed form"),
        ("ERR", {}, "no closed form"),
    ],
)
def test_what_has_no_exact_mean_is_refused(measure, changes, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(Matrix([[1, 1]], [0]), [measure], ties="expected", **changes)
