"""The working of a query must come to the reported value, also when its sums are redone."""

import math
import re

import numpy as np
import pytest

import metrics
from metrics.analysis.query import excerpt, ranking
from metrics.analysis.working import mean_of, working_of
from metrics.results import results_of
from metrics.settings import Settings

LABELS = (
    *("Recall@3", "Success@2", "P@4", "RR", "RR@2", "AP", "AP@3", "DCG@3", "nDCG@3", "nDCG"),
    *("ACG@4", "WAP@4", "F1@3", "Rprec", "MAP@R", "Bpref", "ERR", "Judged@3", "P(level=2)@3"),
)
CHANGES = [
    {},
    {"recall": "capped", "ap": "capped", "gain": "linear"},
    {"recall": "any", "ap": "found", "ties": "worst"},
    {"ap": "trapezoid", "level": "2", "ties": "best", "empty": "zero"},
    {"ap": "found", "nohit": "skip"},
    {"ties": "expected"},
]


def row_of(source, labels, **changes):
    settings = Settings(measures=tuple(labels), changes=tuple(changes.items()), ranks=True)
    return results_of({"system": source}, settings).rows[0]


def worked(row, query, label):
    listed = excerpt(ranking(row.source, query, **row.keywords), 10, None, 10)
    return working_of(row, query, label, listed)


def redone(text):
    """Work out a sum as a reader would."""
    total, _, count = text.partition(" ÷ ")
    terms = re.findall(r"([\d.]+)(?:/(log₂)?(\d+))?", total)
    values = (float(a) / (math.log2(int(b)) if log else int(b or 1)) for a, log, b in terms)
    return sum(values) / float(count or 1)


def sources(random):
    scores, grades = random.integers(0, 5, (5, 7)), random.integers(0, 4, (5, 7))
    grades *= random.random((5, 7)) < 0.5
    run = {f"q{q}": {f"d{d}": float(scores[q, d]) for d in range(5)} for q in range(5)}
    qrels = {f"q{q}": {f"d{d}": int(grades[q, d]) for d in range(1, 7)} for q in range(5)}
    yield metrics.Run(run, qrels)
    codes = [random.choice([-1, 1], (size, 4)) for size in (5, 9)]
    labels = [random.integers(0, 2, (size, 3)) for size in (5, 9)]
    yield metrics.Features(*codes, query_labels=labels[0], gallery_labels=labels[1])


@pytest.mark.parametrize("changes", CHANGES, ids=str)
def test_every_working_comes_to_the_reported_value(changes):
    no_closed_form = {"expected": ("WAP@4", "ERR"), "best": ("WAP@4",), "worst": ("WAP@4",)}
    labels = [m for m in LABELS if m not in no_closed_form.get(changes.get("ties"), ())]
    sums = 0
    for source in sources(np.random.default_rng(len(str(changes)))):
        row = row_of(source, labels, **changes)
        for label in labels:
            steps = [mean_of(row, label)]
            assert steps[0].value == row.result.means[label]
            for query, value in row.result.per_query[label].dropna().items():
                steps += worked(row, str(query), label).steps
                assert steps[-1].value == value, (label, query)
            for step in (step for step in steps if step.sum):
                assert redone(step.sum) == pytest.approx(step.value, abs=2e-4), (label, step)
                sums += 1
    assert sums > 80


def test_the_sums_of_a_graded_ranking():
    run = {"q": ["d1", "d2", "d2", "d3", "d4"], "unjudged": ["d1"]}
    source = metrics.Run(run, {"q": {"d2": 3, "d4": 1, "d9": 2, "d5": 0}})
    expected = {
        "Recall@3": ["1 ÷ 3 = 0.3333"],
        "Success@1": ["0"],
        "P@4": ["2 ÷ 4 = 0.5"],
        "MRR": ["1 ÷ 2 = 0.5"],
        "AP": ["(1/2 + 2/4) ÷ 3 = 0.3333"],
        "ACG@4": ["(3 + 1) ÷ 4 = 1"],
        "WAP": ["(3/2 + 4/4) ÷ 2 = 1.25"],
        "nDCG@3": [
            "7/log₂3 = 4.4165",
            "7/log₂2 + 3/log₂3 + 1/log₂4 = 7 + 1.8928 + 0.5 = 9.3928",
            "4.4165 ÷ 9.3928 = 0.4702",
        ],
    }
    row = row_of(source, expected)
    for label, equations in expected.items():
        assert [step.equation for step in worked(row, "q", label).steps] == equations
    working = worked(row, "q", "Recall@3")
    assert working.steps[0].words == "1 of 3 relevant items is in the top 3."
    assert working.remarks[0].startswith("d2 came more than once.")
    assert "left out" in worked(row, "unjudged", "Recall@3").steps[0].words


def test_a_tie_is_named_with_its_rule_and_the_mean_lists_each_query():
    scores = [[0.5, 0.5, 0.1], [0.2, 0.9, 0.9], [0.3, 0.1, 0.2]]
    row = row_of(metrics.Matrix(scores, [1, 1, 1]), ["Recall@1"])
    working = worked(row, "0", "Recall@1")
    assert working.remarks == [
        "The 1st and 2nd tie at 0.5. The one with the lower index goes first."
    ]
    assert working.steps[0].words == "The first relevant item is 2nd, outside the top 1."
    assert mean_of(row, "Recall@1").equation == "(0 + 1 + 0) ÷ 3 = 0.3333"


def test_a_query_far_down_a_large_matrix_gets_its_own_hits():
    scores = np.random.default_rng(0).random((2500, 2500), dtype=np.float32)
    row = row_of(metrics.Matrix(scores), ["RR"])
    place = (scores[2400] > scores[2400, 2400]).sum() + 1
    assert worked(row, "2400", "RR").steps[0].sum == f"1 ÷ {place:,}"
