"""Why queries fail, how many results to send, and what the slices open on."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from metrics import Features, Matrix, Run, Scoreboard, load, read
from metrics.analysis import registry
from metrics.analysis.definition import Focus
from tests import samples
from tests.metrics.cli.running import document


def ranking(rank, right="a", length=9):
    return [right if at == rank else f"x{at}" for at in range(1, length + 1)]


def counts(board, **focus):
    table = board.table("causes", **focus)
    return dict(zip(table["cause"], table["queries"], strict=True))


def log(name, ranks, save, **facts):
    records = [
        {"query_id": f"q{n}", "retrieved_ids": ranking(rank, f"d{n}")}
        | {field: values[n] for field, values in facts.items()}
        for n, rank in enumerate(ranks)
    ]
    return save(f"{name}.jsonl", samples.lines(records))


def golden(save, size, **columns):
    table = {
        "query_id": [f"q{n}" for n in range(size)],
        "relevant_ids": [f"d{n}" for n in range(size)],
    }
    return save("golden.csv", pd.DataFrame(table | columns).to_csv(index=False))


def corpus(save, ids):
    records = [{"id": name, "text": "five words are in this"} for name in ids]
    return save("corpus.jsonl", samples.lines(records))


@pytest.mark.parametrize("seed", range(5))
def test_each_failure_takes_the_first_cause_that_holds(save, seed):
    random = np.random.default_rng(seed)
    mine, theirs = random.integers(1, 12, (2, 40))
    is_there = random.random(40) < 0.8
    log("mine", mine, save), log("theirs", theirs, save), golden(save, 40)
    corpus(save, [*ranking(0), *(f"d{n}" for n in np.flatnonzero(is_there))])
    fails = mine > 2
    expected = {
        "not in the collection": fails & ~is_there,
        "just missed": fails & is_there & (mine <= 4),
        "found by another": is_there & (mine > 4) & (theirs <= 2),
        "missed by all": is_there & (mine > 4) & (theirs > 2),
    }
    assert counts(load(".", ks=2), system="mine") == {k: v.sum() for k, v in expected.items()}


def test_one_system_is_far_off_and_the_command_says_so(save):
    log("mine", [1, 2, 3, 0], save), golden(save, 4)
    table = document("evaluate . -k 1 --analyse causes")["causes"]
    assert {row["cause"]: row["queries"] for row in table} == {
        "not in the collection": 0,
        "just missed": 1,
        "far off": 2,
    }


def test_texts_that_lack_the_returned_documents_are_no_corpus(save):
    log("mine", [1, 0], save), golden(save, 2), corpus(save, ["d0", "y", "z"])
    assert counts(load(".", ks=1))["not in the collection"] == 0


def test_a_corpus_of_chunks_holds_their_documents(save):
    results = [f"x{n}#0" for n in range(3)]
    run = save("run.jsonl", samples.lines([{"qid": f"q{n}", "retrieved": results} for n in (0, 1)]))
    texts = corpus(save, [*results, "d0#4"])
    board = load(read(run, chunk_separator="#"), golden(save, 2), texts)
    assert counts(board) == {"not in the collection": 1, "just missed": 0, "far off": 1}


def test_a_class_that_the_gallery_lacks_is_not_in_the_collection():
    source = Features(np.eye(3), np.eye(3) + 0.1, [0, 1, 7], [0, 1, 1])
    assert counts(Scoreboard({"x": source}, "P@1"))["not in the collection"] == 1


def test_a_query_with_no_flag_set_has_failed(save):
    records = [{"question": f"q{n}", "ctxs": [{"id": "a", "has_answer": n == 0}]} for n in range(3)]
    assert counts(load(save("dpr.json", records)))["far off"] == 2


def test_slices_open_on_a_category_and_never_on_a_measurement(save):
    facts = {
        "latency_ms": [10, 20] * 6,
        "ragas.answer_relevancy": [0.25, 0.5] * 6,
        "answer": ["yes", "no"] * 6,
        "reason": ["the first of two long reasons given", "the second of the long reasons"] * 6,
    }
    log("mine", [1, 2] * 6, save, **facts), golden(save, 12)
    assert not registry.is_applicable(load("."), registry.named("slices"))
    assert len(load(".").table("slices", by="latency_ms", measure="MRR")) == 2
    golden(save, 12, year=[2020, 2021] * 6, team=["a", "b", "c"] * 4)
    assert load(".").table("slices", measure="MRR")["slice"].tolist() == ["a", "b", "c"]


def test_more_results_add_little_after_the_last_that_earns_its_place():
    ranks = [1] * 50 + [3] * 20 + [6] * 14 + [18] * 6 + [0] * 10
    run = {f"q{n}": ranking(rank, length=30) for n, rank in enumerate(ranks)}
    board = Scoreboard({"x": Run(run, dict.fromkeys(run, ("a",)))})
    assert registry.find(board, "depth", Focus()).sentence == (
        "With 6 results, x has a recall of 0.8400, and more add little. To reach a recall of 0.9, "
        "it needs 18 results."
    )


def test_a_list_that_still_gains_at_its_end_says_so():
    board = Scoreboard({"x": Matrix([[3, 2, 1]] * 3)})
    assert "With 3 results, x has a recall of 1.0000, and its lists end" in str(
        registry.find(board, "depth", Focus()).sentence
    )


def test_every_chunk_that_is_sent_counts_with_its_words_and_latency(save):
    chunks = ["x#0", "x#1", "y#0", "x#2", "d0#1", "d0#0", "z#0"]
    records = [{"query_id": "q0", "latency_s": 0.25, "retrieved_ids": chunks}]
    run = read(save("run.jsonl", samples.lines(records)), chunk_separator="#")
    board = load(run, golden(save, 1), corpus(save, chunks), ks=3)
    assert board.flat()["run/Recall@3"] == 1
    (row,) = board.table("depth", at=1).to_dict("records")
    assert (row["k"], row["words"], row["median_latency"]) == (5, 25, approx(250))
    assert not registry.is_applicable(board, registry.named("answers"))


def test_a_table_of_latencies_needs_no_answer_scores(save):
    log("mine", [1, 2, 3], save), golden(save, 3)
    save("timing.csv", "query_id,latency_ms\nq0,10\nq1,30\nq2,80\n")
    board = load(".")
    assert board.table("depth")["median_latency"].tolist() == [30]
    assert not registry.is_applicable(board, registry.named("answers"))


def test_a_query_that_the_run_lacks_is_to_be_run_again(save):
    log("mine", [1], save), log("theirs", [1, 1], save), golden(save, 2)
    assert {k: n for k, n in counts(load("."), system="mine").items() if n} == {"not in the run": 1}


def test_what_differs_between_logs_is_no_category(save):
    for name, models in (("one", ["a", "b"]), ("two", ["c", "d"])):
        log(name, [1, 2] * 6, save, shard=models * 6, tokens=[100 + n for n in range(12)])
    golden(save, 12, team=["x"] * 6 + ["y"] * 6)
    assert registry.worth_showing(load("."), registry.named("slices")) == {"rows": ["team"]}


def test_a_log_without_ids_meets_its_golden_set_by_question_and_source(save):
    questions = [f"How do I set up the thing number {n}?" for n in range(2)]
    records = [
        {
            "input": question,
            "context": [
                {"page_content": f"These are the words of part {n}", "metadata": {"source": "d0"}}
            ],
        }
        for n, question in enumerate(questions)
    ]
    save("chain.jsonl", samples.lines(records)), golden(save, 2, question=questions)
    assert load(".", measures="MRR").flat() == {"chain/MRR": 0.5}
