"""MATLAB 7.3's cells, texts and sparse arrays; odd tensors; headers in a user's own words."""

import json

import h5py
import numpy as np
import pytest
from scipy import sparse

from metrics import Features, InputError, Matrix, evaluate, load
from metrics.io.opening import parts_at


def test_matlab_73(tmp_path):
    dense = np.array([[0, 2.0, 0], [1, 0, 0]])
    with h5py.File(path := tmp_path / "x.mat", "w", userblock_size=512) as file:

        def add(name, values, kind):
            file[name] = values.T
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
            return file[name].ref

        def text(name, *rows):
            return add(name, np.array([[*map(ord, row)] for row in rows], "u2"), "char")

        text("chars", "cat ", "bird")
        words = [text("#refs#/a", "é"), text("#refs#/b", "dog")]
        add("words", np.array([words], h5py.ref_dtype), "cell")
        numbers = [add(f"#refs#/n{n}", np.array([[n]], float), "double") for n in (3, 4)]
        add("numbers", np.array([numbers], h5py.ref_dtype), "cell")
        add("nested", np.array([[file["words"].ref]], h5py.ref_dtype), "cell")
        columns, group = sparse.csc_array(dense), file.create_group("sparse")
        group.attrs["MATLAB_sparse"] = np.uint64(2)
        group.update(data=columns.data, ir=columns.indices.astype("u8"), jc=columns.indptr)
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file")
    parts = parts_at(path)
    assert {part.member: part.content.tolist() for part in parts} == {
        "chars": ["cat", "bird"],
        "words": [["é", "dog"]],
        "numbers": [[3, 4]],
        "sparse": dense.tolist(),
    }
    assert "nested (not a plain array)" in parts[0].notes[0]


def test_a_tensor_of_an_unknown_type_is_passed_over(tmp_path):
    index = {
        "odd": {"dtype": "F4", "shape": [8], "data_offsets": [0, 4]},
        "fine": {"dtype": "U8", "shape": [1, 2], "data_offsets": [4, 6]},
    }
    text = json.dumps(index).encode()
    (tmp_path / "x").write_bytes(len(text).to_bytes(8, "little") + text + bytes(range(6)))
    (part,) = parts_at(tmp_path / "x")
    assert part.content.tolist() == [[4, 5]]
    assert "odd (a tensor of the type" in part.notes[0]


@pytest.mark.parametrize("name", ["camera", "target", "tags"])
@pytest.mark.parametrize("rows", ["p,0.9,0.1\nq,0.2,0.8\n", "p,9,3\nq,2,8\n"])
def test_an_item_may_have_the_name_of_a_label(tmp_path, name, rows):
    (path := tmp_path / "scores.csv").write_text(f",{name},cat\n{rows}")
    source = Matrix(path, {"p": [name], "q": ["cat"]})
    assert evaluate(source, "Recall@1").means == {"Recall@1": 1}


def test_a_label_among_whole_features_is_no_feature(tmp_path):
    (path := tmp_path / "x.csv").write_text("label,x0,x1\n90,2,3\n7,2,4\n90,9,9\n7,9,8\n")
    source = Features(path, query_labels=[0, 0, 1, 1], distance="euclidean")
    assert evaluate(source, "P@1").means == {"P@1": 1}


def test_several_columns_that_could_be_the_labels_get_a_question(tmp_path):
    (path := tmp_path / "x.csv").write_text("id,Mood,Year\na,calm,1999\nb,sad,1999\n")
    with pytest.raises(InputError, match="Mood, Year"):
        Features(np.eye(2), query_labels=path)


@pytest.mark.parametrize(
    "labels",
    [
        "Song,Mood\nc,sad\na,calm\nd,sad\nb,calm\n",
        "Song;Mood\nc;sad\na;calm\nd;sad\nb;calm\n",
        "Mood\ncalm\ncalm\nsad\nsad\n",
    ],
)
def test_labels_under_a_header_in_any_words(tmp_path, labels):
    (tmp_path / "features.csv").write_text("id,u,v\na,.1,.2\nb,.1,.3\nc,.9,.8\nd,.9,.7\n")
    (tmp_path / "notes.csv").write_text(labels)
    assert list(load(tmp_path, measures="P@1", distance="euclidean").flat().values()) == [1]
