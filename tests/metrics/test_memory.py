import gzip
import json
import tracemalloc

import numpy as np
import psutil
import pyarrow as pa
import pytest
from pyarrow import parquet
from scipy import sparse

from metrics import InputError, Matrix, Run, analysis, evaluate, memory, read
from tests import samples

MEGABYTE = 1 << 20


@pytest.fixture
def leave(monkeypatch):
    """Set the budget so that about this many megabytes are free."""

    def set_budget(megabytes):
        memory.give_back()
        held = psutil.Process().memory_info()
        used = (held.rss - getattr(held, "shared", 0)) // MEGABYTE
        monkeypatch.setenv(memory.VARIABLE, str(used + megabytes))

    return set_budget


def test_room_that_is_promised_cannot_be_had_twice(leave):
    leave(1000)
    with memory.reserved("One", 700 * MEGABYTE), pytest.raises(InputError, match="Two needs about"):
        memory.check_room("Two", 700 * MEGABYTE)
    with memory.reserved("Two", 700 * MEGABYTE):
        assert memory.room() / MEGABYTE == pytest.approx(300, abs=100)


def test_reading_unpacking_ranking_and_listing_are_refused(leave, save):
    text = b"q Q0 d 1 1 s\n" * 2_000_000
    plain, packed = save("run", text), save("run.gz", gzip.compress(text, 1))
    source = Matrix(np.eye(2000, dtype=np.float32))
    leave(50)
    for work, refusal in (
        (lambda: Run(plain, {"q": ["d"]}), "Reading run needs"),
        (lambda: Run(packed, {"q": ["d"]}), "Unpacking run.gz needs"),
        (lambda: evaluate(source), "Evaluating scores needs"),
        (lambda: analysis.hubs(source, 2000), "Listing the results of scores needs"),
    ):
        with pytest.raises(InputError, match=f"{refusal}.*raise RANKSCOPE_MEMORY_MB"):
            work()
    assert evaluate(Matrix(np.eye(3)), "Recall@1").means == {"Recall@1": 1}


POOLS = []  # a pool must outlive what was allocated from it
LONG = "x" * 40_000
LINES = [*map(str, range(10_000)), LONG]  # 1.6 GB once padded


def as_parquet(column, **options):
    table = pa.table({"label": column})
    options |= {"compression": "zstd", "store_schema": False}
    return samples.written(lambda stream: parquet.write_table(table, stream, **options))


def repeated(times=20_000):
    return pa.DictionaryArray.from_arrays(np.zeros(times, dtype=np.int32), [LONG])


def as_labels(file):
    return Matrix(np.eye(2), query_labels=file)


def as_ids(file):
    return Matrix(np.eye(2), query_ids=file)


def as_run(file):
    return Run(file, {"1": ["d"]})


SMALL_FILES = {
    "dictionary": (read, lambda: as_parquet(repeated())),
    "dictionary in a list": (
        read,
        lambda: as_parquet(pa.ListArray.from_arrays([0, 20_000], repeated())),
    ),
    "shared prefixes": (
        read,
        lambda: as_parquet(
            pa.chunked_array([pa.array([LONG] * 100)] * 200),
            use_dictionary=False,
            column_encoding="DELTA_BYTE_ARRAY",
        ),
    ),
    "run lengths": (as_labels, lambda: as_parquet(np.zeros(3_000_000, dtype=np.int8))),
    "labels": (as_labels, lambda: "\n".join(LINES)),
    "labels in JSON": (as_labels, lambda: json.dumps(LINES)),
    "ids": (as_ids, lambda: "\n".join(LINES)),
    "row ids": (Matrix, lambda: "".join(f"i{line},0.5\n" for line in LINES)),
    "keys": (Matrix, lambda: json.dumps(dict.fromkeys(LINES, 1))),
    "query ids": (as_run, lambda: "".join(f"{line} Q0 d 1 1 s\n" for line in LINES)),
    "ragged records": (as_run, lambda: "".join(f'{{"id": 1, "k{n}": 1}}\n' for n in range(8000))),
    "ragged rows": (read, lambda: "1,2\n" * 20_000 + "1," * 20_000),
    "HDF5 texts": (read, lambda: samples.hdf5(lambda file: file.update(ids=LINES))),
}


@pytest.mark.parametrize("case", SMALL_FILES)
def test_small_files_that_grow_are_refused_first(leave, save, case):
    use, make = SMALL_FILES[case]
    name = save("file", make())
    leave(200)
    arrow = pa.proxy_memory_pool(usual := pa.default_memory_pool())
    POOLS.append(arrow)
    pa.set_memory_pool(arrow)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="RANKSCOPE_MEMORY_MB"):
            use(name)
        assert tracemalloc.get_traced_memory()[1] + arrow.max_memory() < 200 * MEGABYTE
    finally:
        tracemalloc.stop()
        pa.set_memory_pool(usual)


def test_a_sparse_matrix_is_not_made_dense_past_the_budget(leave):
    leave(200)
    with pytest.raises(InputError, match="Making the sparse scores dense needs about 3,052 MB"):
        Matrix(sparse.eye(20_000))


def test_a_long_unknown_id_is_counted_against_the_whole_gallery(leave):
    ids = [f"d{n}" for n in range(10_000)]
    leave(200)
    with pytest.raises(InputError, match="the longest with 40,000 characters"):
        Matrix(np.ones((1, 10_000)), [["d1", "d2", LONG]], gallery_ids=ids)
