import copy
from math import log2

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from metrics import InputError, Run, evaluate, features, matrix, runs
from tests.metrics.sources.containers import CONTAINERS

SCORES = [[0.5, 0.5, 0.1], [0.2, 0.9, 0.9], [0.3, 0.1, 0.2]]
GRADES = {"d2": 3, "d4": 1, "d9": 2, "d5": 0}
RANKING = ["d1", "d2", "d3", "d4"]


@pytest.mark.parametrize("form", [list, np.array, lambda rows: tuple(rows)])
def test_ranks_count_from_zero_and_ties_go_to_the_lower_index(form):
    assert matrix.ranks(form(SCORES), form([1, 1, 1])) == [1, 0, 2]


@pytest.mark.parametrize("form", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize(
    ("truth", "ranks"),
    [
        ([[0, 3], [1, 4], [2, 5]], [0, 0, 0]),
        ([[0, 3, 1], [1, 4, 2], [2, 5, 1]], [0, 0, 0]),
        ([[1], [1], [1]], [1, 0, 2]),
        ([3, 1, 0], [3, 0, 1]),
        ([[0, 1], [0, 3], [1, 1], [2, 0]], [1, 0, 1]),  # pairs: there are more than queries
        (np.eye(3, 6, 1, dtype=int).tolist(), [1, 2, 3]),
    ],
)
def test_ground_truth_means_the_same_in_any_container(form, truth, ranks):
    assert matrix.ranks(np.eye(3, 6), form(truth)) == ranks


@pytest.mark.parametrize(
    "form", [pd.Series, lambda rows: pd.DataFrame(map(pd.Series, rows)), CONTAINERS["tensors"]]
)
def test_entries_of_unequal_length(form):
    assert matrix.ranks(np.eye(3, 6), form([[4, 3], [1], [5, 0, 4]])) == [3, 0, 1]


@pytest.mark.parametrize("form", CONTAINERS.values(), ids=CONTAINERS)
def test_rankings_in_any_container(form):
    assert runs.mrr(form([7, 8, 9]), form([8, 9])) == 0.5
    assert runs.evaluate(pd.Series({"q": [7, 8]}), {"q": form([8, 9])}, 2)["recall"] == 0.5


def test_recall_is_rounded_and_keeps_the_order_of_ks():
    assert matrix.recall_at_k(SCORES, [1, 1, 1], [2, 1, 5, 2]) == [0.6667, 0.3333, 1.0, 0.6667]


def test_the_best_of_several_right_items_gives_the_rank():
    assert matrix.ranks(SCORES, [[1, 2], [0], [1, 2]]) == [1, 2, 1]
    assert matrix.ranks(SCORES, {0: 2, 1: [1], 2: [0, 1]}) == [2, 0, 0]
    assert matrix.ranks(SCORES, [[0, 1], [1, 2], [2, 1]]) == [0, 0, 1]


@pytest.mark.parametrize(
    ("scores", "truth", "ks", "cause"),
    [
        (SCORES, [1, 1, 3], [1], "index 3, which is out of range"),
        (SCORES, [1, -1, 0], [1], "index -1, which is out of range"),
        (SCORES, [1, 1], [1], "2 entries, but scores has 3 rows"),
        (SCORES, [1, 1, 0.5], [1], "0.5 where an index belongs"),
        (SCORES, [1, 1, 1], [0], "K must be at least 1"),
        (SCORES, [1, 1, 1], [1.5], "K must be a whole number"),
        ([[1, np.nan]], [0], [1], "row 0, column 1 .* is NaN"),
        ([[1, 2], [3]], [0, 0], [1], "ragged: row 1 has 1 value"),
        ([[1, "x"]], [0], [1], '"x" at'),
        ([[1, None]], [0], [1], "nothing at"),
        ([1, 2], [0], [1], "two dimensions"),
        ([], [], [1], "empty"),
    ],
)
def test_bad_matrix_input_names_its_cause(scores, truth, ks, cause):
    with pytest.raises(InputError, match=cause):
        matrix.recall_at_k(scores, truth, ks)


def test_a_query_with_no_right_item_gets_no_invented_rank():
    with pytest.raises(InputError, match="Query 1 has no right item"):
        matrix.ranks(SCORES, [[0], [], [1]])


def test_worked_run_values():
    assert runs.recall_at_k(RANKING, GRADES, 3) == approx(1 / 3)
    assert runs.recall_at_k(RANKING, GRADES, 4) == approx(2 / 3)
    assert runs.mrr(RANKING, GRADES) == 0.5
    assert runs.ndcg_at_k(RANKING, GRADES, 3) == approx((7 / log2(3)) / (7 + 3 / log2(3) + 1 / 2))
    assert runs.ndcg_at_k(["d2", "d9", "d4"], GRADES, 3) == 1.0


def test_repeats_go_before_the_cut():
    assert runs.recall_at_k(["d2", "d2", "d2"], GRADES, 3) == approx(1 / 3)
    assert runs.recall_at_k(["d2", "d2", "d4"], GRADES, 2) == approx(2 / 3)
    assert runs.mrr(["x", "x", "d4"], GRADES) == 0.5


@given(st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=8), min_size=1, max_size=4))
def test_ids_that_end_alike_are_still_different_documents(lists):
    ids = ["a/12345678", "b/12345678", "12345678", "2345678", "é12345678", "8"]
    run = {f"q{n}": [ids[at] for at in places] for n, places in enumerate(lists)}
    qrels = {query: {ids[1]: 1} for query in run}
    distinct = [list(dict.fromkeys(docs)) for docs in run.values()]
    reciprocals = [1 / (docs.index(ids[1]) + 1) if ids[1] in docs else 0 for docs in distinct]
    assert runs.evaluate(run, qrels, 8)["mrr"] == approx(np.mean(reciprocals))


def test_evaluate_skips_queries_with_nothing_relevant_and_changes_no_input():
    run = {"q1": RANKING, "q2": ["d9"], "q3": ["zz"]}
    qrels = {"q1": GRADES, "q2": {"d9": 1}, "q3": {}}
    before = copy.deepcopy((run, qrels))
    ndcg = ((7 / log2(3)) / (7 + 3 / log2(3) + 1 / 2) + 1) / 2
    expected = {"recall": 2 / 3, "mrr": 0.75, "ndcg": ndcg, "queries": 2, "skipped": 1}
    assert runs.evaluate(run, qrels, 3) == approx(expected)
    assert (run, qrels) == before


@pytest.mark.parametrize(
    ("run", "qrels", "skipped"),
    [
        ({}, {}, 0),
        ({"q": ["a"]}, {}, 1),
        ({"q": ["a"]}, {"other": {"a": 1}}, 1),
        ({"q": []}, {"q": {"a": 0}}, 1),
    ],
)
def test_evaluate_gives_zeros_when_all_are_skipped(run, qrels, skipped):
    zeros = {"recall": 0.0, "mrr": 0.0, "ndcg": 0.0, "queries": 0, "skipped": skipped}
    assert runs.evaluate(run, qrels, 3) == zeros


def test_empty_lists_and_strange_ids_never_raise():
    assert runs.recall_at_k([], GRADES, 3) == 0.0
    assert runs.recall_at_k(RANKING, {}, 3) is None
    assert runs.ndcg_at_k([], {"d5": 0}, 3) is None
    assert runs.mrr([], {}) == 0.0
    assert runs.mrr(["x"], GRADES) == 0.0


def test_rankings_and_qrels_in_other_shapes():
    assert runs.mrr({"d1": 0.1, "d2": 0.9}, GRADES) == 1.0
    assert runs.mrr([("d1", 0.9), ("d2", 0.1)], GRADES) == 0.5
    assert runs.mrr(np.array([7, 8]), {"8"}) == 0.5


QUERY = [[1, 1, 1, 1], [-1, -1, -1, -1], [1, -1, 1, -1]]
GALLERY = [[1, 1, 1, -1], [-1, -1, -1, -1], [1, 1, 1, 1]]


@pytest.mark.parametrize(
    "code", [lambda x: x, lambda x: x > 0, lambda x: (x + 1) // 2, lambda x: x * 0.3]
)
@pytest.mark.parametrize("top_k", [None, -1, 3, 99])
def test_precision_at_top_r_for_every_form_of_code(code, top_k):
    # Query 0 ranks the items 2, 0, 1; query 1 ranks 1, 0, 2; query 2 has no relevant item.
    query, gallery = code(np.array(QUERY)), code(np.array(GALLERY))
    r, precision = features.precision_at_top_r(
        query, gallery, [0, 1, 2], [0, 1, 1], "hamming", top_k
    )
    assert r.tolist() == [1, 2, 3]
    assert precision == approx([(0 + 1) / 3, (1 / 2 + 1 / 2) / 3, (1 / 3 + 2 / 3) / 3])


def test_precision_at_top_r_with_multi_hot_labels_and_a_cut():
    labels = [[1, 1, 0]], [[0, 1, 0], [1, 0, 1], [0, 0, 1]]
    r, precision = features.precision_at_top_r(QUERY[:1], GALLERY, *labels, top_k=2)
    assert (r.tolist(), precision.tolist()) == ([1, 2], [0.0, 0.5])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"top_k": 0}, "at least 1"),
        ({"distance": "manhattan"}, "cosine, hamming, euclidean or dot"),
        ({"query_labels": [0, 1]}, "labels for 2 items"),
        ({"gallery": np.ones((4, 3))}, "transposed"),
        ({"query": [[np.inf, 0, 0, 0]] * 3}, "infinite"),
    ],
)
def test_bad_feature_input_names_its_cause(changes, cause):
    arguments = {
        "query": QUERY,
        "gallery": GALLERY,
        "query_labels": [0, 1, 2],
        "gallery_labels": [0, 1, 1],
    }
    with pytest.raises(InputError, match=cause):
        features.precision_at_top_r(**arguments | changes)


IDS = st.sampled_from(["a", "b", " a", "A", "é", "1", "01", "id", "score", "doc", 1, 2, 0])
NUMBERS = st.sampled_from([-1, 0, 0.0, 0.5, 1, 1.0, 2, 3])


@settings(max_examples=300, deadline=None)
@given(data=st.data(), kind=st.sampled_from([str, str, int]), k=st.integers(1, 5))
def test_one_query_in_plain_python_is_scored_as_in_a_run(data, kind, k):
    ids = IDS.filter(lambda one: type(one) is kind)
    either = st.lists(ids, min_size=1, max_size=6) | st.dictionaries(ids, NUMBERS, min_size=1)
    ranking, qrels = data.draw(either), data.draw(either)
    result = evaluate(Run({"q": ranking}, {"q": qrels}), [f"Recall@{k}", f"nDCG@{k}", "RR"])
    recall, ndcg, rr = result.means.values() if result.queries else (None, None, 0)
    assert runs.recall_at_k(ranking, qrels, k) == recall
    assert runs.ndcg_at_k(ranking, qrels, k) == ndcg
    assert runs.mrr(ranking, qrels) == rr
