"""Pickles and PyTorch files give the data that was saved."""

import gzip
import io
import pickle
import zipfile
from collections import OrderedDict, defaultdict
from pathlib import Path

import numpy as np
import pytest

from metrics import InputError, Run, evaluate
from metrics.io.files import File
from metrics.io.opening import parts_of
from tests import samples

WRITTEN = Path(__file__).parent / "pytorch"
BASE = np.arange(24, dtype=np.float32).reshape(4, 6)
PROTOCOLS = range(6)


def parts(data, name="a.pkl"):
    return {part.member: part for part in parts_of(File(name, data))}


def contents(value, protocol=4):
    return {key: part.content for key, part in parts(pickle.dumps(value, protocol)).items()}


def assert_same(found, expected):
    assert list(found) == list(expected)
    for key, values in expected.items():
        np.testing.assert_array_equal(found[key], values, key, strict=True)


@pytest.mark.parametrize("name", ["kinds.pt", "kinds_legacy.pth", "kinds.pkl"])
def test_what_pytorch_wrote(name):
    found = parts((WRITTEN / name).read_bytes(), name)
    expected = {
        "base": BASE,
        "view": BASE[1:, ::2].T,
        "expanded": BASE[[0, 0, 0]],
        "half": BASE.astype(np.float16),
        "bf16": BASE,
        "flags": BASE > 10,
        "nested/p": BASE,
        "nested/labels": np.array([3, 1, 2, 1]),
        "numpy": BASE,
        "ids": ["a", "b", "c", "é"],
    }
    if name == "kinds.pt":
        expected |= {"f8": BASE % 8, "u16": BASE.astype(np.uint16)}
    assert_same({key: part.content for key, part in found.items()}, expected)
    (note,) = found["base"].notes
    for key in ("epoch", "loss", "complex", "sparse", "quantized", "device"):
        assert f" {key} (" in note
    assert ("f4 (a tensor of the type float4" in note) == (name == "kinds.pt")


def test_tensors_are_views_of_the_file():
    data = (WRITTEN / "kinds.pt").read_bytes()
    assert np.shares_memory(parts(data, "kinds.pt")["view"].content, np.frombuffer(data, np.uint8))


def test_batches_are_joined_with_their_labels():
    found = parts((WRITTEN / "batches.pt").read_bytes())
    assert_same({k: found[k].content for k in ("f", "labels")}, {"f": BASE, "labels": np.arange(4)})
    assert "batches (2), joined in order to 4 × 6" in found["f"].notes[-1]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_arrays_in_every_protocol(protocol):
    arrays = {
        "c": BASE,
        "fortran": np.asfortranarray(BASE),
        "strided": BASE[::2, ::-1],
        "turned": np.arange(120).reshape(2, 20, 3).transpose(1, 0, 2),
        "bits": BASE > 3,
        "names": np.array(["a", "ñandú"]),
    }
    more = {"big": BASE.astype(">f8"), "bytes": np.array([b"a", b"bc"]), "k": np.float32(1)}
    found = contents(OrderedDict(arrays | more), protocol)
    assert found.pop("big").tolist() == BASE.tolist()
    assert found.pop("bytes") == ["a", "bc"]
    assert_same(found, arrays)


def test_an_array_that_python_2_wrote():
    data = (
        b"cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR(I1\n(I1\nI2\nt"
        b"cnumpy\ndtype\n(S'u2'\nI0\nI1\ntR(I3\nS'<'\nNNNI-1\nI-1\nI0\ntbI00\n"
    )
    for values in (b"S'\\xc3\\xa9\\xff\\x00'\n", b"U\x04\xc3\xa9\xff\x00"):
        assert parts(data + values + b"tb.")[""].content.tolist() == [[0xA9C3, 0xFF]]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_run_and_its_judgments(save, protocol):
    run = defaultdict(dict, {np.int64(1): {"a": np.float32(2), "b": 1.5}, 2: {"a": 1, "é": 0}})
    qrels = {1: {np.str_("a")}, 2: frozenset(["é"])}
    files = [save(f"{n}.pkl", pickle.dumps(v, protocol)) for n, v in enumerate([run, qrels])]
    assert evaluate(Run(*files), ["MRR"]).means["MRR"] == (1 + 1 / 2) / 2


def test_a_log_of_records(save):
    log = [{"query_id": q, "retrieved": np.array([3, 1, 2]), "relevant": [1]} for q in ("a", "b")]
    save("log.pkl", pickle.dumps(log))
    assert evaluate(Run("log.pkl:run", "log.pkl:qrels"), ["MRR"]).means["MRR"] == 1 / 2


def test_lists_and_dicts_of_vectors():
    assert_same(contents(list(BASE)), {"": BASE})
    assert_same(contents((BASE, BASE + 1)), {"0": BASE, "1": BASE + 1})
    assert_same(contents({"ids": BASE[0], "labels": BASE[1]}), {"ids": BASE[0], "labels": BASE[1]})
    grid = contents({f"img{n}": row[None] for n, row in enumerate(BASE)})[""]
    assert grid.row_ids.tolist() == ["img0", "img1", "img2", "img3"]
    assert grid.values.tolist() == BASE.tolist()
    assert contents({"q1": np.array([1, 2]), "q2": np.array([0])}) == {
        "": {"q1": [1, 2], "q2": [0]}
    }


def test_a_stray_number_next_to_a_run_is_noted():
    found = parts(pickle.dumps({"epoch": 3, "run": {"q1": {"a": 1.0}}}))
    assert found["run"].content == {"q1": {"a": 1.0}}
    assert "epoch" in found["run"].notes[0]


def test_objects_in_npy_and_npz():
    ragged = np.array([[1, 2], [0]], dtype=object)
    assert parts(samples.npy(ragged))[""].content == [[1, 2], [0]]
    table = np.asfortranarray(np.array([["a", "b"], ["c", "d"]], dtype=object))
    assert parts(samples.npy(table))[""].content == [["a", "b"], ["c", "d"]]
    assert parts(samples.npy({"x": BASE}))["x"].content.tolist() == BASE.tolist()
    for write in (np.savez, np.savez_compressed):
        data = samples.written(lambda stream, write=write: write(stream, a=BASE, b={"x": BASE}))
        assert list(parts(data)) == ["a", "b:x"]


def test_inside_archives():
    assert list(parts(gzip.compress(pickle.dumps({"x": BASE}, 0)), "a.pkl.gz")) == ["x"]
    inside = {"f/data.pkl": pickle.dumps(BASE), "f/b.pt": (WRITTEN / "batches.pt").read_bytes()}
    assert list(parts(samples.zipped(inside)))[:2] == ["f/data.pkl", "f/b.pt:f"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pickle.dumps(BASE) * 2, "goes on after the end of its first pickle"),
        (pickle.dumps({"epoch": 3, "x": BASE * 1j}), "no arrays or lists.*epoch.*x .an array"),
        (pickle.dumps({("q", "d"): 1}), "keys are neither text nor numbers"),
        (pickle.dumps({1: [1], "1": [2]}), 'the key "1" twice'),
        (pickle.dumps({"a/b": BASE, "a": {"b": BASE}}), "Two things would be named a.pkl:a/b"),
    ],
    ids=range(5),
)
def test_nothing_is_lost_in_silence(data, message):
    with pytest.raises(InputError, match=message):
        parts(data)


def test_an_unknown_value_in_a_record_is_named():
    (note,) = parts(pickle.dumps([{"query_id": "q", "when": 1j}]))[""].notes
    assert "builtins.complex among its values" in note


def test_settings_are_passed_over():
    found = parts(pickle.dumps({"x": BASE, "config": {"lr": 0.1, "sizes": [1, 2]}}))
    assert list(found) == ["x"]
    assert "config (settings)" in found["x"].notes[0]


def test_a_zip_may_hold_many_bundles(monkeypatch):
    monkeypatch.setenv("RANKSCOPE_MAX_MEMBERS", "12")
    bundle = pickle.dumps({f"x{n}": BASE for n in range(12)})
    assert len(parts(samples.zipped({f"{n}.pkl": bundle for n in range(10)}))) == 120
    with pytest.raises(InputError, match=r"132 or more arrays.*RANKSCOPE_MAX_MEMBERS"):
        parts(samples.zipped({f"{n}.pkl": bundle for n in range(11)}))


def test_storages_do_not_count_as_unpacked(monkeypatch):
    monkeypatch.setenv("RANKSCOPE_MAX_UNPACKED_MB", "1")
    stream = io.BytesIO((WRITTEN / "batches.pt").read_bytes())
    with zipfile.ZipFile(stream, "a") as archive:
        archive.writestr("b/data/99", bytes(2 << 20))
    assert "f" in parts(stream.getvalue())


def test_neighbours_keep_their_distances():
    arrays = {"neighbors": np.arange(24).reshape(4, 6), "distances": BASE}
    for data in (pickle.dumps(arrays), samples.written(lambda stream: np.savez(stream, **arrays))):
        (part,) = parts(data).values()
        assert part.content.distances.tolist() == BASE.tolist()
