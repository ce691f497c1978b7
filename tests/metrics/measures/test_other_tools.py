"""Names from other tools keep their meaning, or say how it differs, or are refused."""

import pickle
from math import log2

import pytest
from pytest import approx

from metrics import InputError, Run, evaluate
from metrics.measures.names import parse_measure

from .test_trec_eval import pytrec_eval, random_run

# The grades down the ranking are 1, unjudged, 3, 0; two more relevant documents are not found.
RUN = Run({"q": ["a", "x", "b", "c"]}, {"q": {"a": 1, "b": 3, "c": 0, "d": 2, "e": 1}})
LINEAR = (1 + 3 / 2) / (3 + 2 / log2(3) + 1 / 2)
EXPONENTIAL = (1 + 7 / 2) / (7 + 3 / log2(3) + 1 / 2)


@pytest.mark.parametrize(
    ("label", "value"),
    [
        ("P(rel=2)@4", 1 / 4),
        ("P(cutoff=4, rel=2)", 1 / 4),
        ("AP(rel=2)", 1 / 3 / 2),
        ("map-l2", 1 / 3 / 2),
        ("mrr@10-l2", 1 / 3),
        ("nDCG(dcg='exp-log2')@3", EXPONENTIAL),
        ("ndcg_burges@3", EXPONENTIAL),
        ("dcg_burges", 1 + 7 / 2),
        ("ndcg_at_3", LINEAR),
        ("recall_at_3", 2 / 4),
        ("map_at_3", (1 + 2 / 3) / 4),
        ("mrr_at_10", 1),
        ("precision_at_10", 2 / 10),
        ("hit_rate_at_3", 1),
        ("Accuracy@3", 1),
        ("R_cap@3", 2 / 3),
        ("R_cap_at_3", 2 / 3),
        ("Hole@2", 1 / 2),
        ("Hole@10", 1 / 10),
        ("hits@3", 1),
        ("rbp.95", 0.05 * (1 + 0.95**2)),
        ("rbp.5", 0.5 * (1 + 0.5**2)),
        ("AP(ap=found)@3", (1 + 2 / 3) / 2),
    ],
)
def test_values(label, value):
    assert evaluate(RUN, label, "trec_eval").means[label] == approx(value)
    assert pickle.loads(pickle.dumps(parse_measure(label))) == parse_measure(label)


def test_a_fixed_convention_is_for_that_measure_alone():
    means = evaluate(RUN, ["nDCG(dcg='log2')@3", "nDCG@3", "P(rel=1)@4", "P@4"], level=3).means
    assert list(means.values()) == approx([LINEAR, EXPONENTIAL, 2 / 4, 1 / 4])


def test_a_fixed_level_decides_which_queries_are_empty():
    source = Run({"q": ["a"], "r": ["a"]}, {"q": {"a": 2}, "r": {"a": 1}})
    result = evaluate(source, ["P(rel=2)@1", "P@1"])
    assert (list(result.means.values()), result.queries) == ([1, 1], 2)
    assert evaluate(source, "P(rel=2)@1", empty="zero").means["P(rel=2)@1"] == 0.5


@pytest.mark.parametrize("seed", range(3))
def test_against_pytrec_eval(seed):
    run, qrels = random_run(seed)
    names = {"AP(rel=2)": "map", "P(rel=2)@5": "P_5", "Bpref(rel=2)": "bpref"}
    names["relative_P_5-l2"] = "relative_P_5"
    oracle = pytrec_eval.RelevanceEvaluator(qrels, set(names.values()), 2).evaluate(run)
    ours = evaluate(Run(run, qrels), list(names), "trec_eval").per_query.rename(columns=names)
    assert ours.to_dict("index") == {query: approx(values) for query, values in oracle.items()}


@pytest.mark.parametrize(
    ("label", "value"),
    [
        ("ndcg_at_3", LINEAR),
        ("ndcg_cut_3", LINEAR),
        ("ndcg_cut_3(gain=exponential)", EXPONENTIAL),
        ("recall_at_3", 2 / 4),
        ("map_cut.3", (1 + 2 / 3) / 4),
    ],
)
def test_a_tools_name_means_what_it_means_there(label, value):
    result = evaluate(RUN, label, gain="exponential", recall="any", ap="found")
    assert result.means[label] == approx(value)


@pytest.mark.parametrize(
    ("label", "settings", "words"),
    [
        ("hits@3", {}, "ranx counts the relevant items"),
        ("hits@2", {}, None),
        ("rbp.95", {}, "ranx counts its grade"),
        ("rbp", {}, "trec_eval 10 has p = 0.9"),
        ("RBP", {}, None),
        ("ndcg_cut_3", {}, None),
        ("Hole@2", {}, "BEIR's figure can be lower"),
        ("Hole@1", {}, None),
    ],
)
def test_a_note_says_where_the_other_tool_would_differ(label, settings, words):
    notes = evaluate(RUN, label, **settings).notes
    assert [words in note for note in notes] == [True] if words else notes == []


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("P.5,10", "P_5, P_10"),
        ("rbp.p=0.95", r"Write RBP\(p=0.95\)"),
        ("ndcg.1=3,2=9", r"nDCG\(gain=linear\)"),
        ("nDCG(gains={0:0,1:3})@10", r"nDCG\(gain=linear\)"),
        ("P(judged_only=True)@10", "unjudged='drop'"),
        ("ndcg@10-l2", "takes only gain"),
        ("rSum(rel=2)", "takes nothing"),
        ("P(rel=0)@5", "level must be a number above 0"),
        ("P(rel=2,level=3)@5", "level twice"),
        ("P(cutoff=3)@5", "does not fit"),
        ("nauc_ndcg_at_10_max", "no measure"),
    ],
)
def test_refusals_say_what_to_write(label, message):
    with pytest.raises(InputError, match=message):
        parse_measure(label)
