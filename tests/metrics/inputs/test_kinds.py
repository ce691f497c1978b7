"""Files as people drop them: the page that they open on, and what their sides are called."""

import json

import numpy as np
import pandas as pd
import pytest

from metrics.inputs.systems import System
from metrics.io.parts import Part
from metrics.io.table import Table
from tests.samples import dropped

RANDOM = np.random.default_rng(0)
SCORES, SQUARE = RANDOM.random((6, 30)), RANDOM.random((30, 30))
FEW, MANY = RANDOM.normal(size=(6, 8)), RANDOM.normal(size=(30, 8))
SIX, THIRTY = np.arange(6) % 3, np.arange(30) % 3
INDICES = np.argsort(SCORES)[:, :10]
QRELS = "1 0 70 1\n2 0 41 1\n"
NAMED = pd.DataFrame(SCORES[:3, :3], ["p1", "p2", "p3"], ["camera", "cat", "dog"])
NARROW = pd.DataFrame(FEW[:, :3], pd.Index([*"abcdef"], name="id"), ["x0", "x1", "x2"])

DROPS = [
    ("matrix", {"model.npy": SCORES}),
    ("matrix", {"model.npy": SCORES, "query_labels.npy": SIX, "gallery_labels.npy": THIRTY}),
    ("matrix", {"test_out.npy": SCORES, "q_l.npy": np.eye(3)[SIX], "r_l.npy": np.eye(3)[THIRTY]}),
    ("matrix", {"model.npy": SQUARE, "labels.npy": THIRTY}),
    ("matrix", {"a.npy": SCORES, "b.npy": SCORES, "truth.json": json.dumps(SIX.tolist())}),
    ("matrix", {"distmat.npy": SCORES, "q_pids.npy": SIX, "g_pids.npy": THIRTY}),
    ("matrix", {"image_to_text.npy": SCORES}),
    ("matrix", {"scores.csv": NAMED.to_csv(), "truth.json": '{"p1": ["cat"]}'}),
    ("matrix", {"model.csv": NAMED[["cat", "dog"]].to_csv()}),
    ("features", {"model.npy": MANY, "labels.npy": THIRTY}),
    ("features", {"a.npy": FEW, "b.npy": MANY, "c.npy": SIX, "d.npy": THIRTY}),
    ("features", {"image.npy": MANY, "text.npy": MANY}),
    ("features", {"left.npy": MANY, "right.npy": MANY}),
    ("features", {"query_labels.npy": SIX, "gallery_labels.npy": THIRTY}),
    ("features", {"test_labels.txt": "cat\ndog\n", "train_labels.txt": "cat\ncat\ndog\n"}),
    ("features", {"test.npy": np.eye(3)[SIX], "database.npy": np.eye(3)[THIRTY]}),
    ("features", {"labels.csv": "id,class\na,cat\nb,dog\n"}),
    ("features", {"test.txt": "a.jpg 0 1 0\nb.jpg 0 0 1\n", "labels.npy": THIRTY}),
    ("features", {"features.csv": NARROW.to_csv(), "labels.txt": "a\nb\n" * 3}),
    ("features", {"hnsw.npy": INDICES * 100, "groundtruth.npy": INDICES * 100}),
    ("features", {"predictions.npy": INDICES * 100, "gt.npy": INDICES * 100}),
    ("runs", {"qrels.txt": QRELS}),
    ("runs", {"qrels.txt": QRELS, "ranking.tsv": "1\t70\t1\t24.5\n1\t12\t2\t21.25\n"}),
    ("runs", {"qrels.txt": QRELS, "bm25.txt": "1 Q0 70 1 2.5 x\n1 Q0 12 2 1.5 x\n"}),
    ("runs", {"a.tsv": "1\t70\t1\n1\t12\t2\n"}),
    ("runs", {"scores.csv": "score,qid,docid\n0.5,1,70\n0.4,1,12\n"}),
    ("runs", {"labels.csv": "query_id,doc_id,label\n1,70,1\n1,12,0\n"}),
    ("runs", {"labels.json": '{"q1": {"d1": 1}}'}),
]


@pytest.mark.parametrize(("kind", "files"), DROPS, ids=[" ".join(files) for _, files in DROPS])
def test_the_page(kind, files):
    assert dropped(files).kind == dropped(dict(reversed(files.items()))).kind == kind


@pytest.mark.parametrize(
    ("names", "sides"),
    [
        ({"scores": "sim_i2t.npy"}, ("image", "text")),
        ({"scores": "textToVideo.npy"}, ("text", "video")),
        ({"scores": "i2t/vit2text.npy"}, None),
        (
            {"scores": "s.npy", "query_ids": "image_ids.txt", "gallery_ids": "caption_ids.txt"},
            ("image", "text"),
        ),
        ({"query": "video_feats.npy", "gallery": "text_feats.npy"}, ("video", "text")),
        ({"query": "image.npy", "gallery": "gallery.npy"}, None),
    ],
)
def test_the_sides(names, sides):
    assert System(tuple((role, Part(name, None)) for role, name in names.items())).sides == sides


def test_a_long_run_is_told_by_its_first_lines(monkeypatch):
    lengths, numbers = [], Table.numbers
    monkeypatch.setattr(
        Table, "numbers", lambda table, *given: lengths.append(len(table)) or numbers(table, *given)
    )
    lines = (f"{n // 100} Q0 {n} {n % 100 + 1} {1 / (n + 1)} bm25\n" for n in range(5000))
    assert dropped({"a.txt": "".join(lines)}).kind == "runs"
    assert max(lengths, default=0) <= 200
