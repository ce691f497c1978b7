"""What people paste gives what the same data gives from a clean file."""

import math
import random

import numpy as np
import pandas as pd
import pytest

import metrics
from metrics.inputs.pasted import pasted_files

SCORES = np.array([[0.9, -0.1, 0.3], [0.2, 0.5, 0.7], [1e-5, 0.2, 1.0]])
MATRICES = [
    str(SCORES),
    repr(SCORES),
    repr(SCORES.astype(np.float32)),
    str(SCORES.tolist()),
    str([list(row) for row in SCORES]),
    "sims = np.array([[.9, -.1, .3], [.2, .5, .7], [0, .2, 1.]])",
    "tensor([[ 0.9000, -0.1000,  0.3000],\n        [ 0.2000,  0.5000,  0.7000],\n"
    "        [ 0.0000,  0.2000,  1.0000]], device='cuda:0', grad_fn=<MmBackward0>)",
    "[[ 0.9 -inf  0.3]\n [ 0.2  0.5  0.7]\n [ 0.   0.2  1. ]]",
    "0.9\t-0.1\t0.3\r\n0.2\t0.5\t0.7\r\n0\t0.2\t1\r\n",
    "\ta\tb\tc\na\t0,9\t-0,1\t0,3\nb\t0,2\t0,5\t0,7\nc\t0\t0,2\t1",
    "\t1\t2\t3\n1\t0.9\t-0.1\t0.3\n2\t0.2\t0.5\t0.7\n3\t0\t0.2\t1",
    str(pd.DataFrame(SCORES)),
    "9 1 3\n2 5 7\n0 2 9",
]
GRADES = [
    "0 3 0 1",
    "0,3,0,1\n",
    "0\n3\n0\n1",
    "[0 3 0 1]",
    "tensor([0., 3., 0., 1.])",
    "d1 0\nd2 3\nd3 0\nd4 1",
    "document\tgrade\nthe first\t0\nthe second\t3\nthe third\t0\nthe last\t1",
    "doc\tscore\tgrade\nD\t0,1\t1\nA\t0,9\t0\nB\t0,5\t3\nC\t0,4\t0",
    "name,rank,relevant\nD,4,1\nA,1,0\nB,2,3\nC,3,0",
    "doc;score;grade\nD;0,1;1\nA;0,9;0\nB;0,5;3\nC;0,4;0",
    "qrels = {'q': {'b': 3, 'd': 1}}\nrun = {'q': {'a': 0.9, 'b': 0.8, 'c': 0.7, 'd': 0.1}}",
    "{17: 0, 4: 3, 9: 0, 1: 1}",
    "{'d1': 0, 'd2': 3, 'd3': 0, 'd4': 1}",
    "[('d1', 0), ('d2', 3), ('d2', 3), ('d3', 0), ('d4', 1)]",
    "q Q0 a 1 4.0 x\nq Q0 b 2 3.0 x\nq Q0 c 3 2.0 x\nq Q0 d 4 1.0 x\n\nq 0 b 3\nq 0 d 1",
    "[{'query': 'q', 'retrieved': ['a', 'b', 'c', 'd'], 'relevant': {'b': 3, 'd': 1}}]",
]


@pytest.fixture
def paste(tmp_path):
    def load(text, **options):
        for file in (files := pasted_files(text)):
            (tmp_path / file.name).write_bytes(file.data)
        return metrics.load(*(tmp_path / file.name for file in files), **options).table().iloc[0]

    return load


@pytest.mark.parametrize("text", MATRICES)
def test_a_matrix(paste, text):
    means = paste(text)
    assert (means["Recall@1"], means["MeanRank"]) == pytest.approx((2 / 3, 4 / 3))


@pytest.mark.parametrize("text", GRADES)
def test_a_ranking_with_its_grades(paste, text):
    ndcg = (7 / math.log2(3) + 1 / math.log2(5)) / (7 + 1 / math.log2(3))
    assert paste(text, measures="nDCG@4")["nDCG@4"] == pytest.approx(ndcg)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 3 o 1", 'the 3rd result has the grade "o"'),
        ("doc\tscore\tgrade\nA\t0.9\t2\nB\t0.8\t\nC\t0.7\t0", "the 2nd result has no grade"),
        ("doc,grade\nA,1\nB,2\nTotal,3", "seems to sum up the rest"),
    ],
)
def test_a_slip_among_grades_is_named(paste, text, message):
    with pytest.raises(metrics.InputError, match=message):
        paste(text)


def test_the_page_for_runs_takes_a_line_of_grades_for_each_query(tmp_path):
    (file,) = pasted_files("1 0 1 0 0\n0 3 0 1 0", kind="runs")
    (tmp_path / file.name).write_bytes(file.data)
    assert metrics.load(tmp_path / file.name).flat()["pasted/MRR"] == 0.75


def test_two_rows_of_scores_are_no_documents_with_grades(paste):
    assert paste("0.9 0\n0.2 1")["MeanRank"] == 1


@pytest.mark.parametrize("text", ["1 0 1", "q1 0 d2 1", '{"q1": [3], "q2": [5]}'])
def test_what_joins_other_files_or_is_by_query_is_no_bare_ranking(text):
    taken = ["pasted.txt"] if text == "1 0 1" else []
    assert [file.name for file in pasted_files(text, taken, "runs")] == [
        "pasted-2.txt" if taken else "pasted.txt"
    ]


def test_a_print_that_was_cut_short_is_refused(paste):
    large = np.random.default_rng(0).random((70, 70))
    for text in (str(large), repr(large), str(pd.DataFrame(large)), "tensor([[0.1, ..., 0.2]])"):
        with pytest.raises(metrics.InputError, match="a print that was cut short"):
            paste(text)


def test_a_printed_set_is_no_ranking(paste):
    with pytest.raises(metrics.InputError, match="order"):
        paste("run = {'q': {'a', 'b'}}\nqrels = {'q': {'a': 1}}")


def test_nothing_in_a_print_is_run(paste, tmp_path):
    made = tmp_path / "made"
    for text in (f"array(open({str(made)!r}, 'w'))", f"[__import__('os').mkdir({str(made)!r})]"):
        with pytest.raises(metrics.InputError):
            paste(text)
    assert not made.exists()


def test_a_damaged_paste_gives_a_result_or_a_message(paste):
    dice = random.Random(0)
    refused = 0
    for _ in range(150):
        text = list(dice.choice([*MATRICES, *GRADES]))
        text[dice.randrange(len(text))] = dice.choice(["", "(", "]", "'", "-", "{", "\0", ":", "9"])
        try:
            paste("".join(text))
        except metrics.InputError:
            refused += 1
    assert 20 < refused < 150
