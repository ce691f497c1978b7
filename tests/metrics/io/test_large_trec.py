"""A large TREC run is held as numbers. It must read as it does when it is held as text."""

import numpy as np
import pyarrow as pa
import pytest

from metrics import InputError, Run
from metrics.inputs.previews import preview
from metrics.io import chunks, table
from metrics.io.files import File
from metrics.io.formats import delimited
from metrics.io.opening import parts_of
from metrics.io.runs import read_run

ROWS = [(f"0{q}", f"d{n}", n + 1, 9.5 - n) for q in range(9) for n in range(9)]
RUN = "".join(f"{query} Q0 {doc} {rank} {score} bm25\n" for query, doc, rank, score in ROWS)


def parts(text, large_from):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_LARGE_RUN_BYTES", large_from)
        return parts_of(File("run", text.encode()))


@pytest.fixture(autouse=True)
def in_pieces(monkeypatch):
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", 500)
    monkeypatch.setattr(table, "_CELLS_AT_ONCE", 20)


def rows_of(part):
    run = read_run(part)
    ids = run.queries.take(run.query).to_pylist(), run.doc.to_pylist()
    return list(zip(*ids, run.rank.tolist(), run.value.tolist(), strict=True))


def outcome(text, large_from):
    try:
        return [(p.name, read_run(p).notes, rows_of(p)) for p in parts(text, large_from)]
    except InputError as error:
        return str(error)


def test_ids_stay_text_and_numbers_become_numbers():
    (part,) = parts(RUN, 1)
    assert part.content.columns[4].type == pa.float64()
    assert rows_of(part) == ROWS
    assert preview(part).iloc[0].tolist() == ["00", "Q0", "d0", "1", "9.5", "bm25"]


@pytest.mark.parametrize(
    "last",
    [
        *(f"9 Q0 d 1 {score} bm25" for score in ("nan", "-inf", "NULL", "1,5", "+2", "")),
        *(f"9 Q0 d {rank} 1 bm25" for rank in ("1.0", "x", "99999999999")),
        "\n9 Q0 d 1 1 bm25",
        " Q0 d 1 1 bm25",
        "#9 Q0 d 1 1 bm25",
        "00 Q0 d#2 1 1 bm25",
        pytest.param(RUN.replace("bm25", "e5"), id="another system"),
    ],
)
def test_the_unusual_is_read_or_refused_as_in_a_small_file(last):
    assert outcome(RUN + last, 1) == outcome(RUN + last, 1 << 30)


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_blank_ids_are_counted_in_any_pieces(kind):
    ids = pa.array(["", "a", "", "", "bb", ""], kind)
    assert table.blanks_in(ids) == 4
    assert table.blanks_in(pa.chunked_array([ids[1:3], ids[:0], ids[4:5], ids[5:]])) == 2


@pytest.mark.parametrize(
    ("items", "ids"),
    [([], []), ([80, 0, 40], ["d8", "d0", "d4"]), ([82, 50], ["lost", "d5"]), ([81], ["d1"])],
)
def test_items_are_named_across_the_pieces_of_a_run(items, ids):
    (part,) = parts(RUN, 1)
    source = Run(part, {"00": ["d1", "lost"]})
    assert source.item_ids(np.array(items, dtype=np.int64)).to_pylist() == ids
