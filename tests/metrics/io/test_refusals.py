"""Bad files get the product's own error, which names the file, the place and the cause."""

import gzip
import pickle
import struct
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from metrics import Features, InputError, Matrix, Run, evaluate, read
from metrics.inputs.description import Inputs
from metrics.inputs.given import Input
from metrics.inputs.kinds import guess_kind
from metrics.inputs.previews import preview, read_as
from metrics.inputs.roles import ROLES
from metrics.io.files import File
from metrics.io.opening import parts_of
from tests import samples
from tests.samples import QRELS, RUN, SCORES

AS = {
    "scores": Matrix,
    "truth": lambda file: Matrix(SCORES, file),
    "labels": lambda file: Matrix(SCORES, query_labels=file),
    "ids": lambda file: Matrix(SCORES, query_ids=file),
    "features": lambda file: Features(file, file, distance="hamming"),
    "run": lambda file: Run(file, QRELS),
    "qrels": lambda file: Run(RUN, file),
}


@pytest.mark.parametrize(
    ("role", "data", "message"),
    [
        ("scores", "", "file is empty"),
        ("scores", "# nothing\n\n", "file is empty"),
        ("scores", "a,b\n", "file has a header but no rows"),
        ("scores", "1,2\n3,4\n\n5\n", "file, line 4 has 1 value where the rest have 2"),
        ("scores", "1,2\n3,4,5\n6,7\n", "file, line 2 has 3 values"),
        ("scores", "1 2\n3 4 5\n6 7 8\n9 1 2\n", "file, line 1 has 2 values"),
        ("scores", "1,2\n3,x\n", 'file, line 2, column 2 holds "x" where a number belongs'),
        ("scores", "1,x,3\n4,5,6\n7,8,9\n", 'line 1, column 2 holds "x"'),
        ("scores", "a,b\n1,2\n3,\n", r'line 3, column 2 \("b"\) is empty'),
        ("scores", ",0.5\n0.2,0.7\n", "line 1, column 1 is empty"),
        ("truth", "query\n0\n1\n2\n3\n", "no items"),
        ("labels", "id\na\nb\nc\nd\n", "but no labels"),
        ("qrels", "query-id,score\n007,1\n", "no column that is known as the document"),
        ("qrels", "007 0 a inf\n", "line 1 has an infinite grade"),
        ("scores", "1,2\n3,NaN\n", "line 2, column 2 is NaN"),
        ("scores", "1,234\t5\n6\t7\n", "may mark decimals or thousands"),
        ("scores", '1,"2\n3,4\n', "line 1 has a quotation mark"),
        ("scores", "[[1, 2], [3,", "file, line 1, column 13 is not valid JSON"),
        ("scores", "[[1, 2], [3]]", "file is ragged"),
        ("scores", samples.npy(SCORES)[:-8], "file is cut short"),
        ("scores", gzip.compress(b"1,2\n3,4\n")[:-6], "file is not a readable gzip file"),
        ("scores", samples.mat(a=SCORES)[:-9], "file is not a readable MATLAB file"),
        ("scores", np.ones((2, 2), dtype=complex), "complex128"),
        ("scores", np.ones((0, 2)), "file is empty"),
        ("scores", np.ones((2, 2, 2)), "Pick one, as in file:0"),
        ("scores", np.ones((2, 3)), "no ground truth"),
        ("scores", b"\x89PNG\r\n\x1a\n\0\0\0\r", "Put the pictures in one zip"),
        ("scores", b"\x7fELF\2\1\1\0", "file is not text"),
        ("scores", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("truth", "1\n2\n3\n4\n", "seem to count from 1"),
        ("truth", "0\n1\n2\n9\n", "file, entry 4 holds the index 9, which is out of range"),
        ("truth", {"img1": ["cap1"]}, "needs ids for its rows"),
        ("truth", "0,1,1\n0,1,2\n", "two grades: 1 and 2"),
        ("labels", "0\n1\n2\n", "file has labels for 3 items, but scores"),
        ("labels", "0\n1\n2\n0.5\n", "0.5"),
        ("labels", np.eye(4)[:3], "transposed"),
        ("labels", SCORES, "rows of 0 and 1"),
        ("ids", "a\nb\n", "file has 2 ids, but scores has 4 rows"),
        ("run", "007 Q0 a 1 2 s\n007 Q0 b 2 1 s\n007 Q0 c 3\n", "file, line 3 has 4 values"),
        ("run", "007 Q0 a 1\n007 Q0 b 2 1 s\n007 Q0 c 3 0 s\n", "file, line 1 has 4 values"),
        ("run", "007 Q0 a 1 nan s\n", "line 1, column 5 is NaN"),
        ("run", '{"007": {"a": NaN}}', 'document "a" has "NaN" where a score belongs'),
        ("run", '{"007": {"a": 1, "a": 2}}', 'the key "a" twice'),
        ("run", "007 0 a 1\n", "swapped"),
        ("run", "007\ta\t3\n007\tb\t2\n007\tc\t1\n", "could be a rank or a score"),
        ("run", "qid,docid,bm25\n007,a,1\n", "numbers under bm25"),
        ("run", "who,docid,score\n007,a,1\n", "no column that is known as the query"),
        ("run", "qid,docid,score\n007,,1\n", "line 2, column 2 .* is empty where an id belongs"),
        ("run", SCORES, "holds no query ids"),
        ("qrels", "007 Q0 a 1 2 s\n", "swapped"),
        ("qrels", "007 0 a good\n", 'holds "good" where a number belongs'),
    ],
)
def test_messages(save, role, data, message):
    with pytest.raises(InputError, match=message):
        AS[role](save("file", data))


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.npy", samples.npy(np.array([Trap()]))),
        ("a.npz", samples.written(lambda stream: np.savez(stream, a=np.array([Trap()])))),
        ("a.npy", pickle.dumps(Trap())),
        ("a.pkl", pickle.dumps(Trap(), protocol=0)),
        ("a.pt", samples.zipped({"archive/data.pkl": pickle.dumps(Trap())})),
    ],
)
def test_pickles_are_never_loaded(save, name, data):
    with pytest.raises(InputError, match=r"no arrays or lists that can be read.*np\.save"):
        Matrix(save(name, data))
    assert not Path("unpickled").exists()


def virtual(file):
    layout = h5py.VirtualLayout((4, 4), "f8")
    layout[:] = h5py.VirtualSource("other.h5", "sim", (4, 4))
    file.create_virtual_dataset("sim", layout)


@pytest.mark.parametrize(
    "build",
    [
        lambda file: file.update(sim=h5py.ExternalLink("other.h5", "sim")),
        lambda file: file.create_dataset("sim", (4, 4), "f8", external=[("other.raw", 0, 128)]),
        virtual,
    ],
)
def test_hdf5_never_reaches_into_another_file(save, build):
    save("other.h5", samples.hdf5(lambda file: file.update(sim=SCORES)))
    save("other.raw", SCORES.tobytes())
    with pytest.raises(InputError, match=r"only sim .* never"):
        Matrix(save("file", samples.hdf5(build)))


def test_a_path_in_a_zip_is_only_a_name(save, tmp_path):
    assert (
        read(save("inner/a.zip", samples.zipped({"../sim.npy": samples.npy(SCORES)}))).member
        == "../sim.npy"
    )
    assert [path.name for path in tmp_path.rglob("*.*")] == ["a.zip"]


ZEROS = np.zeros((2000, 2000))  # 32 MB


def lying_npy():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    return samples.written(lambda stream: np.lib.format.write_array_header_1_0(stream, header))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: samples.written(lambda s: np.savez_compressed(s, a=ZEROS)),
            "RANKSCOPE_MAX_UNPACKED_MB",
        ),
        (lambda: samples.mat(a=ZEROS), "RANKSCOPE_MAX_UNPACKED_MB"),
        (lambda: samples.mat(a={"inside": ZEROS}), "RANKSCOPE_MAX_UNPACKED_MB"),
        (
            lambda: samples.hdf5(
                lambda f: f.create_dataset("a", (10**6, 10**6), "f8", chunks=True)
            ),
            "RANKSCOPE_MAX_UNPACKED_MB",
        ),
        (lambda: pd.DataFrame({"a": ZEROS.ravel()}).to_parquet(), "RANKSCOPE_MAX_UNPACKED_MB"),
        (lambda: samples.zipped({"xl/workbook.xml": ZEROS.tobytes()}), "RANKSCOPE_MAX_UNPACKED_MB"),
        (lambda: gzip.compress(ZEROS.tobytes()), "RANKSCOPE_MAX_UNPACKED_MB"),
        (lying_npy, "declares 1,000,000 × 1,000,000"),
        (lambda: b"\x10\0\0\0\0\0\0\0" + b'{"a":{}}' + struct.pack("<q", 0), "safetensors"),
        (lambda: b"1," * 600_000, "RANKSCOPE_MAX_LINE_MB"),
        (lambda: b"1," * 300_000, "RANKSCOPE_MAX_COLUMNS"),
        (lambda: b"[" * 100_000, "RANKSCOPE_MAX_NESTING"),
        (lambda: b"[" * 50 + b"1" + b"]" * 50, "RANKSCOPE_MAX_NESTING"),
        (lambda: samples.zipped({f"{n}.csv": b"1" for n in range(600)}), "RANKSCOPE_MAX_MEMBERS"),
        (
            lambda: gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"1")))),
            "too many other archives",
        ),
    ],
)
def test_limits_refuse_without_the_allocation(save, monkeypatch, make, message):
    monkeypatch.setenv("RANKSCOPE_MAX_UNPACKED_MB", "8")
    monkeypatch.setenv("RANKSCOPE_MAX_LINE_MB", "1")
    name = save("file", make())
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            Matrix(name)
        assert tracemalloc.get_traced_memory()[1] < ZEROS.nbytes * 0.75
    finally:
        tracemalloc.stop()


def test_gzip_that_grows_too_fast_is_refused_early(save):
    with pytest.raises(InputError, match="RANKSCOPE_MAX_GZIP_RATIO"):
        Matrix(save("file", gzip.compress(bytes(1 << 24)) * 200))


def test_a_limit_can_be_raised(save, monkeypatch):
    name = save("file", samples.zipped({f"{n}.csv": b"1" for n in range(600)}))
    monkeypatch.setenv("RANKSCOPE_MAX_MEMBERS", "600")
    assert evaluate(Matrix(f"{name}:599.csv"), "RR").means == {"RR": 1}


FORMS = {
    **samples.array_forms(),
    **{f"run {name}": data for name, data in samples.run_forms().items()},
    **{f"qrels {name}": data for name, data in samples.qrels_forms().items()},
    "truth lists": b"2 3\n0\n1 2\n0\n",
    "truth map": b'{"0": [2, 3], "1": {"0": 2}, "2": 1}',
    "label lists": b"id,labels\nw,cat;pet\nx,bear\ny,\nz,dog\n",
}
IN_A_CHILD = [
    name for name in FORMS if any(word in name.split() for word in ("mat", "hdf5", "xlsx"))
]

pieces = st.binary(max_size=3) | st.sampled_from(
    [b"\n", b",", b";", b" ", b"\t", b'"', b"#", b"-", b"9e999", b"null", b"[]", b"{}", b"0"]
)
damage = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 2, 8, 10**9]), pieces), max_size=3
)


def survives(data, edits):
    """In every role, a result or an InputError; any other exception fails the test."""
    for where, removed, inserted in edits:
        at = int(where * len(data))
        data = data[:at] + inserted + data[at + removed :]
    try:
        parts = parts_of(File("file", data))
    except InputError:
        return
    assert guess_kind(parts) in ROLES
    for kind in ROLES:
        for part, role in Inputs(kind, tuple(map(Input, parts))).roles.items():
            assert read_as(part, role).startswith(part.form)
            assert len(preview(part)) <= 5
    for build in AS.values():
        try:
            result = evaluate(build(parts[0]), "P@2")
        except InputError:
            continue
        assert not result.queries or 0 <= result.means["P@2"] <= 1


@settings(max_examples=1200)
@given(st.sampled_from([name for name in FORMS if name not in IN_A_CHILD]), damage)
def test_damaged_files(name, edits):
    survives(FORMS[name], edits)


@settings(max_examples=40)
@given(st.sampled_from(IN_A_CHILD), damage)
def test_damaged_files_of_native_parsers(name, edits):
    survives(FORMS[name], edits)


json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 5)
    | st.floats()
    | st.sampled_from(["", "a", "007", "NA"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(
            st.sampled_from(
                ["0", "007", "id", "query", "doc", "score", "retrieved", "relevant", "vector"]
            ),
            inner,
            max_size=4,
        )
    ),
    max_leaves=12,
)


@settings(max_examples=600)
@given(json_values)
@example({"0": [False, False, False, 2]})
def test_any_json(value):
    survives(samples.as_json(value), [])
