import hashlib
import struct

import numpy as np
import pandas as pd
import pytest

from metrics import Features, Matrix, RankedIds, Run, evaluate

QRELS = {"q1": {"a": 1, "b": 2}, "q2": {"c": 1}}
RUN = {"q1": ["a"], "q2": ["b", "c"]}
POINTS = np.random.default_rng(0).normal(size=(4, 3))
LABELS = [0, 1, 1, 2]


def test_runs_against_the_same_judgments_share_a_digest():
    frame = pd.DataFrame({"query": ["q2", "q1", "q1"], "doc": list("cba"), "grade": [1.0, 2, 1]})
    sources = [
        Run(RUN, QRELS),
        Run({"q2": ["c"], "unjudged": ["z"]}, frame),
        Run(RUN, {"q1": QRELS["q1"]}, judgments={"q2": ["c"]}),
        Matrix([[1, 2]], QRELS, query_ids=["q1"], gallery_ids=["b", "a"]),
    ]
    assert len({evaluate(source).digest for source in sources}) == 1


@pytest.mark.parametrize(
    "q2", [{"c": 2}, {"b": 1}, {"c": 1, "d": 0}, {}], ids=["grade", "doc", "more", "fewer"]
)
def test_other_judgments_give_another(q2):
    assert Run(RUN, QRELS | {"q2": q2}).digest != Run(RUN, QRELS).digest


def test_a_gallery_has_one_digest_in_every_form():
    sources = [
        Matrix(np.eye(4), query_labels=LABELS),
        Features(POINTS, POINTS, np.eye(3)[LABELS], np.eye(3)[LABELS], distance="dot"),
        RankedIds([[0]] * 4, LABELS, LABELS),
    ]
    (digest,) = {source.digest for source in sources}
    assert digest != Matrix(np.eye(4), query_labels=LABELS[::-1]).digest


@pytest.mark.parametrize("labels", [None, LABELS])
def test_the_side_that_asks_counts_even_on_a_diagonal(labels):
    source = Matrix(np.eye(4), query_labels=labels)
    assert source.digest != source.reversed().digest


def test_the_recipe_is_fixed():
    pieces = [struct.pack("<q", 1), b"q", struct.pack("<2q", 1, 2), "aé".encode()]
    pieces += [struct.pack("<2q", 0, 1), struct.pack("<2d", 2, 1)]
    data = b"".join(struct.pack("<q", len(piece)) + piece for piece in pieces)
    digest = Run({"q": []}, {"q": {"é": 1, "a": 2}}).digest
    assert digest == f"1-{hashlib.sha256(data).hexdigest()[:24]}"


def test_a_list_that_is_cut_short_says_so_where_a_measure_looks_deeper():
    source = RankedIds([[0, 1]], [1], LABELS)
    shallow, deep = evaluate(source, "P@2"), evaluate(source, ["P@2", "P@3", "mAP"])
    assert (shallow.cut, evaluate(Matrix(np.eye(2))).cut) == (2, None)
    assert not [note for note in shallow.notes if note.topic == "cut"]
    assert "top 2 of 4 items" in deep.notes[0]
    assert deep.notes[0].endswith("another P@3, mAP.")
