"""Every form gives the same result. No file has an extension, so only its content can tell."""

import mmap

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
import scipy.sparse
from pytest import approx

from metrics import Features, Matrix, RankedIds, Run, evaluate, matrix, read
from metrics.io import chunks, disk
from metrics.io.formats import delimited
from tests import samples
from tests.samples import QRELS, RANKS, RR, RUN, SCORES


@pytest.fixture(autouse=True, params=["as it is", "as if large"])
def mapped_and_in_pieces(request, monkeypatch):
    if request.param == "as if large":
        monkeypatch.setattr(disk, "MAPPED_FROM", 1)
        monkeypatch.setattr(chunks, "_CHUNK_BYTES", 1)
        monkeypatch.setattr(delimited, "_LARGE_RUN_BYTES", 1)


def each(forms):
    return pytest.mark.parametrize("data", forms.values(), ids=forms)


@each(samples.array_forms())
def test_arrays(save, data):
    assert matrix.ranks(save("file", data), None) == RANKS


@each(samples.run_forms())
def test_runs(save, data):
    assert evaluate(Run(save("file", data), QRELS), "RR").per_query["RR"].to_dict() == RR


@each(samples.qrels_forms())
def test_qrels(save, data):
    assert evaluate(Run(RUN, save("file", data)), "RR").per_query["RR"].to_dict() == RR


@pytest.mark.parametrize("name", ["café", "ação", "Größe", "éa"])
def test_windows_1252(save, name):
    result = evaluate(
        Run(save("run", f"{name} Q0 a 1 1 s\n".encode("cp1252")), {name: ["a"]}), "RR"
    )
    assert result.notes == ["run is not UTF-8, and was read as Windows-1252."]


def test_whole_numbers_in_json_and_workbooks_match_their_digits(save):
    table = pd.DataFrame({"qid": [1.0], "docid": [12345678901], "grade": [1]})
    qrels = save("qrels", samples.written(lambda stream: table.to_excel(stream, index=False)))
    for run in ({"1": [12345678901]}, "1 Q0 12345678901 1 1 s"):
        assert evaluate(Run(save("run", run), qrels), "RR").means == {"RR": 1}


def test_ids_with_spaces_commas_and_hashes(save):
    run = save("run", 'query,doc,score\n"why, then?",the doc,1\n#1,b,1\n')
    qrels = save("qrels", "why, then?\tthe doc\t1\n#1\tb\t1\n")
    assert evaluate(Run(run, qrels), "RR").per_query["RR"].to_dict() == {"why, then?": 1, "#1": 1}


@pytest.mark.parametrize("form", ["trec", "trec tabs", "trec.gz", "ms marco", "csv", "crlf"])
def test_tidy_files_take_the_threaded_reader(save, monkeypatch, form):
    monkeypatch.delattr(delimited, "_split")
    assert evaluate(Run(save("run", samples.run_forms()[form]), QRELS), "RR").means == {"RR": 0.75}


def test_a_system_column_and_a_log_with_its_own_qrels(save):
    both = pd.concat([RUN.assign(system="a"), RUN.assign(system="b", score=-RUN.score)]).drop(
        columns="rank"
    )
    both = both.sort_values("score", ascending=False)
    save("runs", both.to_csv(index=False))
    assert [evaluate(Run(f"runs:{s}", QRELS), "RR").means["RR"] for s in "ab"] == [0.75, 0.5]
    save("log", samples.lines([{"question": "why?", "retrieved": [3, 4], "relevant_ids": [4]}]))
    assert evaluate(Run("log:run", "log:qrels"), "RR").per_query["RR"].to_dict() == {"why?": 0.5}


# Row 0 has columns 2 and 3, and so on; by SCORES their best ranks are these.
LISTS, LIST_RANKS = [[2, 3], [0], [1, 2], [0]], [2, 3, 0, 3]
PAIRS = [(row, column) for row, columns in enumerate(LISTS) for column in columns]
MASK = np.array([[column in columns for column in range(4)] for columns in LISTS])


@each(
    {
        "json lists": LISTS,
        "json map": dict(enumerate(LISTS)),
        "json pairs": PAIRS,
        "ragged text": "2 3\n0\n1 2\n0\n",
        "ragged csv": "2,3\n0\n1,2\n0\n",
        "padded": np.array([[2, 3], [0, -1], [1, 2], [0, -1]]),
        "pairs": np.array(PAIRS),
        "pairs with spaces": "query, item\n" + "".join(f"{r}, {c}\n" for r, c in PAIRS),
        "pairs csv": pd.DataFrame(PAIRS).to_csv(header=False, index=False),
        "pairs with any header": pd.DataFrame(PAIRS, columns=["image", "caption"]).to_csv(
            index=False
        ),
        "graded pairs, named": "grade,item,query\n"
        + "".join(f"2,{c},{r}\n" for r, c in PAIRS)
        + "0,1,0\n",
        "mask": MASK,
        "graded matrix": MASK * 2.5,
        "mask csv": pd.DataFrame(MASK).to_csv(header=False, index=False),
        "mask csv by pandas": pd.DataFrame(MASK * 1).to_csv(),
        "sparse mat": samples.mat(gt=scipy.sparse.csc_array(MASK * 1.0)),
        "one index": "3\n0\n1\n0\n",
        "one index with header": "target\n3\n0\n1\n0\n",
        "one index by pandas": pd.Series([3, 0, 1, 0]).to_csv(),
        "one index by pandas, no ids": pd.Series([3, 0, 1, 0]).to_csv(index=False),
        "one index as floats": samples.written(lambda stream: np.savetxt(stream, [3, 0, 1, 0])),
        "one row of indices": samples.mat(gt=[3, 0, 1, 0]),
        "one pair a query": "1,0\n0,3\n2,1\n3,0\n",
    }
)
def test_ground_truth(save, data):
    assert matrix.ranks(SCORES, save("truth", data)) == LIST_RANKS


@each(
    {
        "map": {"z": ["a"], "w": ["c", "d"], "x": "a", "y": {"b": 1, "c": 2}},
        "pairs": "z,a\nw,d\nx,a\ny,b\n",
        "named pairs": "query\titem\nz\ta\nw\td\nx\ta\ny\tb\n",
        "json pairs": [["z", "a"], ["w", "d"], ["x", "a"], ["y", "b"]],
        "item ids alone": "d\na\nb\na\n",
        "indices all the same": LISTS,
        "matrix in another order": pd.DataFrame(MASK * 1, list("wxyz"), list("abcd"))
        .iloc[::-1, ::-1]
        .to_csv(),
    }
)
def test_ground_truth_by_id(save, data):
    scores = save("scores", samples.array_forms()["tsv"])
    assert matrix.ranks(scores, save("truth", data)) == LIST_RANKS


def test_rows_and_columns_with_the_same_ids_pair_by_id():
    assert (
        matrix.ranks(pd.DataFrame(SCORES, list("abcd"), list("abcd")).iloc[:, ::-1], None) == RANKS
    )


def test_corrections_to_ground_truth(save):
    assert matrix.ranks(SCORES, read(save("one", "4\n1\n2\n1\n"), from_one=True)) == LIST_RANKS
    assert matrix.ranks(SCORES, read(save("turned", MASK.T), transpose=True)) == LIST_RANKS
    doubtful = save("two", "0,1\n1,0\n2,0\n3,0\n")
    assert "read as (query, item) pairs" in evaluate(Matrix(SCORES, doubtful)).notes[0]
    assert matrix.ranks(SCORES, doubtful) == [0, 3, 1, 3]
    assert matrix.ranks(SCORES, read(doubtful, layout="lists")) == [0, 0, 1, 0]


CLASSES = np.array([0, 1, 1, 2])
NAMES = ["cat", "polar bear", "polar bear", "dog"]
ONE_HOT = np.eye(3, dtype=int)[CLASSES]


@each(
    {
        "integers": CLASSES,
        "from 1": CLASSES + 1,
        "floats": CLASSES.astype(np.float32),
        "column": CLASSES[:, None],
        "row": CLASSES[None, :],
        "strings": np.array(NAMES),
        "multi-hot": ONE_HOT,
        "signed multi-hot": 2 * ONE_HOT - 1,
        "text": "\n".join(NAMES),
        "text with header": "\n".join(["Label", *NAMES]),
        "one line": "0,1,1,2",
        "savetxt": samples.written(lambda stream: np.savetxt(stream, CLASSES)),
        "pandas": pd.Series(CLASSES).to_csv(),
        "pandas, no ids": pd.Series(CLASSES).to_csv(index=False),
        "ids and names": pd.DataFrame({"file": list("wxyz"), "class": NAMES}).to_csv(index=False),
        "paths and classes": "".join(f"im{n}.jpg {c}\n" for n, c in enumerate(CLASSES)),
        "paths and bits": "".join(
            f"im{n}.jpg {a} {b} {c}\n" for n, (a, b, c) in enumerate(ONE_HOT)
        ),
        "named bits": pd.DataFrame(ONE_HOT, columns=["cat", "bear", "dog"]).to_csv(index=False),
        "semicolon lists": "cat;pet\nbear\nbear;wild\ndog\n",
        "semicolon lists with ids": "id,labels\nw,cat;pet\nx,bear\ny,bear;wild\nz,dog\n",
        "json": NAMES,
        "json lists": [[0, 7], [1], [1, 8], [2]],
        "json map": dict(zip("wxyz", NAMES, strict=True)),
        "mat cells": samples.mat(labels=np.array(NAMES, dtype=object)),
        "parquet": pd.DataFrame({"label": NAMES}).to_parquet(),
    }
)
def test_labels(save, data):
    labels = save("labels", data)
    result = evaluate(Matrix(SCORES, query_labels=labels, gallery_labels=labels), "AP")
    assert result.per_query["AP"].tolist() == approx([1 / 2, 1, (1 + 2 / 4) / 2, 1])


def test_labels_in_two_forms_and_rows_with_none():
    result = evaluate(
        Matrix(SCORES, query_labels=ONE_HOT * [1, 1, 0], gallery_labels=CLASSES + 1), "AP"
    )
    assert result.per_query["AP"].tolist() == approx([1 / 2, 1, 3 / 4, 0])
    assert any("Counted as 0: 1 query with no relevant item" in note for note in result.notes)


def test_labels_that_look_alike():
    same = ["caf\u00e9", "cafe\u0301"]
    assert evaluate(Matrix(np.eye(2), query_labels=same), "P@2").means == {"P@2": 1}
    notes = evaluate(Matrix(np.eye(2), query_labels=["cat", "Cat."]), "P@2").notes
    assert 'The labels "Cat." and "cat" count as two classes.' in notes


def test_hundreds_of_classes():
    labels = np.eye(300, dtype=bool) | np.eye(300, k=1, dtype=bool)
    result = evaluate(Matrix(np.eye(300), query_labels=labels), "ACG@1", identical="keep")
    assert result.means["ACG@1"] == approx(599 / 300)


def test_labels_follow_the_ids_of_the_features(save):
    features = save(
        "features", "id,x,y,label\na,1.0,0.0,5\nb,0.9,0.1,5\nc,0.0,1.0,6\nd,0.1,0.9,6\n"
    )
    labels = save("labels", "id,label\nc,dog\na,cat\nd,dog\nb,cat\n")
    result = evaluate(Features(features, query_labels=labels), "P@1")
    assert result.means == {"P@1": 1}
    assert any('left out the column "label"' in note for note in result.notes)
    assert any("matched by id" in note for note in result.notes)


BITS = np.random.default_rng(0).integers(2, size=(12, 16))
BIT_LABELS = np.arange(12) % 3


@pytest.mark.parametrize(
    "form",
    [
        lambda b: b,
        lambda b: b.astype(bool),
        lambda b: 2.0 * b - 1,
        lambda b: b - 0.3,
        lambda b: np.packbits(b, axis=1),
        lambda b: b.T,
    ],
    ids=["0/1", "boolean", "±1", "real", "packed", "bits × n"],
)
def test_hash_codes(form):
    distances = (BITS[:5, None] != BITS[5:]).sum(axis=2)
    nearest = BIT_LABELS[5:][distances.argmin(axis=1)]
    source = Features(
        form(BITS[:5]), form(BITS[5:]), BIT_LABELS[:5], BIT_LABELS[5:], distance="hamming"
    )
    assert evaluate(source, "P@1").per_query["P@1"].tolist() == (nearest == BIT_LABELS[:5]).tolist()


def test_matlab_ranked_ids(save):
    ids = read(save("ids", samples.mat(ids=np.array([[4, 2], [1, 3], [2, 1]]))), from_one=True)
    assert evaluate(RankedIds(ids, [0, 1], CLASSES), "RR").per_query["RR"].tolist() == [0.5, 1]


def test_infinite_scores_mask(save):
    assert matrix.ranks(save("scores", "-inf,0.5\nInf,-Infinity\n"), None) == [1, 1]


def test_a_quoted_line_end_between_two_pieces(save):
    run = save("run", 'query,doc\nq,"two\nq,lines"\nq,b\n')
    assert evaluate(Run(run, {"q": ["b"]}), "RR").means == {"RR": 0.5}


@pytest.mark.parametrize("form", ["npy", "npz", "safetensors", "fvecs"])
def test_arrays_on_disk_are_mapped_not_copied(save, monkeypatch, form):
    monkeypatch.setattr(disk, "MAPPED_FROM", 1)
    values = SCORES.astype(np.float32)
    data = {
        "npy": samples.npy(values),
        "npz": samples.written(lambda stream: np.savez(stream, x=values)),
        "safetensors": safetensors.numpy.save({"x": values}),
        "fvecs": samples.vecs(values, "<f4"),
    }
    owner = read(save("file", data[form])).content
    assert owner.tolist() == values.tolist()
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.obj if isinstance(owner, memoryview) else owner.base
    assert isinstance(owner, mmap.mmap)
