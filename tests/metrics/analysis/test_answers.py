import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from metrics import InputError, Run, analysis
from tests import samples

QUERIES = [f"q{n}" for n in range(6)]
QRELS = {query: ["a"] for query in QUERIES}
RANKS = {"old": [1, 1, 2, 3, 3, 3], "new": [2, 1, 1, 1, 1, 3]}
SCORES = {"old": [0.9, 0.8, 0.7, 0.1, 0.3, 0.2], "new": [0.6, 0.8, 0.7, 0.9, 0.7, 0.1]}
RUNS = {
    name: {q: [*"xy"[: rank - 1], "a"] for q, rank in zip(QUERIES, ranks, strict=True)}
    for name, ranks in RANKS.items()
}
TABLE = pd.concat(
    pd.DataFrame({"query_id": QUERIES, "system": n, "answer_score": s, "latency_ms": range(1, 7)})
    for n, s in SCORES.items()
).iloc[::-1]


def found(table, **options):
    sources = {name: Run(run, QRELS) for name, run in RUNS.items()}
    return analysis.answers(sources, table, 2, "RR", **options)


def test_against_scipy_and_the_definitions():
    quality, evidence, correlations, gains, notes = found(TABLE)
    assert quality.iloc[0][["answer", "median_latency", "p95_latency"]].tolist() == approx(
        [0.5, 3.5, 5.75]
    )
    assert evidence["queries"].tolist() == [3, 3, 5, 1]
    assert evidence["answer"].tolist() == approx([0.8, 0.2, 0.74, 0.1])
    expected = stats.pearsonr(1 / np.array(RANKS["old"]), SCORES["old"])
    assert correlations.iloc[0][["r", "low", "high"]].tolist() == approx(
        [expected.statistic, *expected.confidence_interval()]
    )
    assert gains[
        ["retrieval", "queries", "answers_better", "answers_worse"]
    ].to_numpy().tolist() == [
        ["better", 3, 2, 0],
        ["the same", 2, 0, 1],
        ["worse", 1, 0, 1],
    ]
    interval = stats.ttest_1samp([0, 0.8, 0.4], 0).confidence_interval()
    assert gains.iloc[0][["answer_change", "low", "high"]].tolist() == approx([0.4, *interval])
    assert "not a cause" in notes[-1]


def test_the_fields_of_a_log_with_latency_in_seconds(save):
    records = [
        {"query_id": q, "retrieved_ids": RUNS["old"][q], "correct": n < 3, "latency_s": 0.25}
        for n, q in enumerate(QUERIES)
    ]
    log = Run(save("log.jsonl", samples.lines(records)), QRELS)
    quality, evidence, *_ = analysis.answers({"log": log}, k=2)
    assert (evidence["answer"].tolist(), quality["median_latency"].tolist()) == ([1, 0], [250])


def test_what_is_left_out_is_said():
    table = TABLE[TABLE["query_id"] != "q0"].replace("new", "newest")
    assert found(table).notes[:3] == [
        'table: "newest" is none of the systems.',
        "There are no answer scores for new.",
        "old: 1 query with no answer score, left out.",
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (None, "no answer scores for old, new"),
        (TABLE.drop(columns="system"), "whose answers"),
        (TABLE.drop(columns="answer_score"), "no answer scores for old, new"),
        (TABLE.drop(columns=["answer_score", "latency_ms"]), "no column named answer_score"),
        (pd.concat([TABLE, TABLE]), "two rows for the query"),
        (TABLE.assign(answer_score="good"), '"good" as the answer_score'),
        (TABLE.assign(latency_ms=["1.5", "1,300"] * 6), '"1,300" as the latency_ms'),
        (TABLE.assign(latency_ms=np.inf), "where a number belongs"),
        (TABLE.assign(query_id=range(12)), "None of the queries"),
    ],
)
def test_refusals(table, message):
    with pytest.raises(InputError, match=message):
        found(table)


def test_a_baseline_without_answers_is_not_replaced_silently():
    outcome = found(TABLE, baseline="older")
    assert outcome.notes[0] == 'The baseline "older" has no answers, so old stands in.'
    assert set(outcome.gains["baseline"]) == {"old"}


def test_questions_with_no_relevant_document_are_compared_too():
    qrels = QRELS | {query: {"a": 0} for query in QUERIES[2:]}
    sources = {name: Run(run, qrels) for name, run in RUNS.items()}
    quality = analysis.answers(sources, TABLE, 2, "RR").quality
    assert quality["queries"].tolist() == [6, 6]
    assert quality["answer"].tolist() == approx([np.mean(own) for own in SCORES.values()])
