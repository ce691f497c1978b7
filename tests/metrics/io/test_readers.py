"""What the readers owe their callers: remedies, true causes, and a process left as it was."""

import csv
import io
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from metrics import InputError, Matrix, Run, read
from metrics.io import formats
from metrics.io.formats import isolated
from metrics.io.formats.base import Format, Parsed
from metrics.io.grid import read_grid
from metrics.io.judgments import read_judgments
from metrics.io.runs import read_qrels, read_run
from metrics.notes import Remedy
from metrics.report.export import to_bare_csv, to_excel, to_trec
from tests import samples
from tests.samples import QRELS, SCORES


def test_importing_leaves_the_csv_module_alone(save):
    code = (
        "import csv; before = csv.field_size_limit(); import metrics.io.opening; "
        "assert csv.field_size_limit() == before"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])
    long = "x," * 100_000
    run = read_run(read(save("run", f'qid,docid,score\nq, "{long}",1\nq,y,0\n')))
    assert run.doc.to_pylist() == [long, "y"]


@pytest.mark.parametrize(
    ("data", "use", "option", "value"),
    [
        ("1\n2\n3\n4\n", lambda file: Matrix(SCORES, file), "from_one", True),
        (np.eye(4)[:3], lambda file: Matrix(SCORES, query_labels=file), "transpose", True),
        ("qid,docid,bm25\n007,a,1\n", lambda f: Run(f, QRELS), "columns", {"score": "bm25"}),
        ("who,docid,score\n007,a,1\n", lambda f: Run(f, QRELS), "columns", {"query": "who"}),
    ],
)
def test_errors_carry_their_remedy(save, data, use, option, value):
    with pytest.raises(InputError) as caught:
        use(save("file", data))
    assert caught.value.note.remedies[0] == Remedy(option, value, "file")
    assert "Adjust" not in str(caught.value)


def test_a_guess_carries_the_remedy_that_undoes_it(save):
    name = save("a.zip", samples.zipped({"s.csv": b"0,1,2\n.5,.1,.2\n.1,.5,.2\n"}))
    (note,) = read_grid(read(name)).notes
    assert note.remedies == [Remedy("header", False, "a.zip:s.csv")]
    assert read_grid(read("a.zip:s.csv", header=False)).values.shape == (3, 3)


def test_a_new_format_is_one_definition(save, monkeypatch):
    def read_bytes(file):
        values = np.frombuffer(file.data, np.uint8, offset=4).reshape(2, 2)
        return Parsed("bytes", values)

    new = Format(lambda file: file.starts_with(b"BYTE"), read_bytes)
    monkeypatch.setattr(formats, "BINARY_FORMATS", (new, *formats.BINARY_FORMATS))
    part = read(save("a.zip", samples.zipped({"x": b"BYTE\1\2\3\4"})))
    assert (part.form, part.content.tolist()) == ("bytes", [[1, 2], [3, 4]])


def tensors(values):
    column = pa.FixedShapeTensorArray.from_numpy_ndarray(values)
    table = pa.table({"id": ["a", "b"], "embedding": column})
    return samples.written(lambda stream: parquet.write_table(table, stream))


def test_a_tensor_column_holds_features(save):
    values = np.arange(8.0).reshape(2, 4)
    grid = read_grid(read(save("file", tensors(values))))
    assert (grid.values.tolist(), grid.row_ids.tolist()) == (values.tolist(), ["a", "b"])
    with pytest.raises(InputError, match="a tensor of 2 × 2 values in each row"):
        read(save("file", tensors(values.reshape(2, 2, 2))))


@pytest.mark.parametrize(
    ("first", "message"),
    [
        ("import time; time.sleep(2.5)", None),  # as on a busy machine
        ("while True: pass", "ran out of time.*RANKSCOPE_MAX_PARSE_SECONDS"),
        ("import os; os.kill(os.getpid(), 9)", "not enough memory"),
        ("bytes(1 << 62)", "not enough memory"),
    ],
)
def test_a_slow_or_starved_parser_is_not_called_damage(save, monkeypatch, first, message):
    child = Path(shutil.copytree(isolated._CHILD, "child"))
    script = (child / "__main__.py").read_text("utf-8")
    save("child/__main__.py", script.replace("\n    try:\n", f"\n    try:\n        {first}\n", 1))
    monkeypatch.setattr(isolated, "_CHILD", child)
    monkeypatch.setenv("RANKSCOPE_MAX_PARSE_SECONDS", "2")
    name = save("file", samples.mat(a=SCORES))
    if message is None:
        assert (read(name).content == SCORES).all()
    else:
        with pytest.raises(InputError, match=message):
            read(name)


IDS = ["=1+1", "'=1+1", "''@x", "-1", "'-1", "+a b", "'plain", "-x"]


def test_exported_ids_are_inert_and_read_back_the_same(save):
    pairs = pd.DataFrame({"query_id": IDS, "doc_id": IDS[::-1]})
    run, qrels = to_trec(pairs.assign(rank=1, score=0.5), "fused"), to_trec(pairs.assign(grade=1))
    for text, reader in ((run, read_run), (qrels, read_qrels), (qrels, read_judgments)):
        cells = {cell for row in csv.reader(io.StringIO(text)) for cell in row}
        assert {cell for cell in cells if cell[0] in "=+-@"} == {"-1"}
        entries = reader(read(save("file", text)))
        assert (entries.queries.to_pylist(), entries.doc.to_pylist()) == (IDS, IDS[::-1])
    assert to_bare_csv(pd.DataFrame({"=A1": [1]})) == "'=A1\n1\n"


def test_a_workbook_holds_no_character_that_xml_forbids():
    table = pd.DataFrame({"id\uffff": pd.Series(["a\uffff", "\ufffe\ud800\x00"], dtype=object)})
    book = openpyxl.load_workbook(io.BytesIO(to_excel({"t": table}, "signature", ["\uffff"])))
    assert [row[0] for row in book["t"].values] == [r"id\uffff", r"a\uffff", r"\ufffe\ud800\x00"]
