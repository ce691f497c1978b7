"""Paste or edit a small input, and see the working."""

import re
from html import unescape

import pytest

MATRIX = "0.9 0.1 0.3\n0.2 0.5 0.7\n0.1 0.2 0.8"


def paste(shown, text):
    next(box for box in shown.test.text_area if box.label == "Or paste it").set_value(text)
    return shown.click("Evaluate")


def words(shown):
    return unescape(re.sub("<[^>]*>", "", " ".join(one.value for one in shown.test.html)))


def test_an_edit_moves_the_number_and_its_working(page):
    shown = paste(page("matrix"), MATRIX)
    assert shown.table()[0] == ["System", "Direction", "Recall@1", "Recall@3"]
    assert "(1 + 0 + 1) ÷ 3 = 0.6667" in words(shown)
    assert "The first relevant item is 2nd, outside the top 1." in words(shown)
    shown.set("text.pasted.txt", MATRIX.replace("0.5", "0.75"))
    assert "(1 + 1 + 1) ÷ 3 = 1" in words(shown)
    assert page("matrix", **shown.test.query_params).table() == shown.table()


def test_text_that_cannot_be_read_stays_in_its_box(page):
    shown = paste(page("matrix"), "[[0.1 ... 0.2]]")
    assert "cut short" in shown.errors[0]
    assert shown.test.text_area[0].value == "[[0.1 ... 0.2]]"
    paste(shown, MATRIX).set("text.pasted.txt", "[[0.9, 0.1")
    assert "from before this change" in shown.errors[0]
    assert shown.control("text.pasted.txt").value == "[[0.9, 0.1"
    assert shown.figures()["Recall@1"] == "0.6667"
    assert not shown.set("text.pasted.txt", MATRIX).errors


def test_a_run_and_then_its_qrels(page):
    shown = paste(paste(page("runs"), "q Q0 a 1 2.0 x\nq Q0 b 2 1.0 x"), "q 0 b 1")
    assert shown.figures()["MRR"] == "0.5000"
    assert "1 ÷ 10 = 0.1" in words(shown.set("working", "P@10"))


@pytest.mark.parametrize(
    ("kind", "figures"),
    [
        ("matrix", {"Recall@1": "0.3333", "Recall@2": "0.6667"}),
        ("runs", {"Recall@3": "0.6667", "MRR": "0.7500", "Skipped": "1"}),
        ("features", {"P@3": "0.6667", "mAP@3": "0.8333"}),
    ],
)
def test_each_page_has_a_worked_example(page, kind, figures):
    shown = page(kind).click("Try a worked example")
    assert figures.items() <= shown.figures().items()
    assert "is the mean over" in words(shown)


def test_the_verdict_is_said_in_plain_words_and_plotted(page):
    ranks = [1, 1, 2, 3, 12, 12, 12, 1]
    run = "".join(
        f'{{"query": "q{q}", "retrieved": {list(range(12))}, "relevant": [{rank - 1}]}}\n'
        for q, rank in enumerate(ranks)
    )
    shown = page("runs").drop({"log.jsonl": run.encode()})
    assert "It finds a right answer in the top 10 for 5 of 8 queries." in words(shown)
    assert shown.plots()[0]["layout"]["yaxis"]["title"]["text"].startswith("nDCG")
    assert "cannot show MRR" in words(shown.choose(measure="MRR"))


def test_only_trec_files_hear_of_trec_eval(page):
    log = b'{"query": "q", "retrieved": ["a", "b"], "relevant": {"a": 1, "b": 3}}'
    assert "trec_eval would" not in words(page("runs").drop({"log.jsonl": log}))
    trec = {"a.run": b"q Q0 a 1 2.0 x\nq Q0 b 2 1.0 x", "qrels.txt": b"q 0 a 1\nq 0 b 3"}
    assert "trec_eval would" in words(page("runs").drop(trec))
