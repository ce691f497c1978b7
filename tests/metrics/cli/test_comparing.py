import hashlib
import io
import json
from pathlib import Path

import openpyxl
import pytest
from pytest import approx

from tests.metrics.cli.running import run

QUERIES = [f"q{n}" for n in range(8)]
BOTH = "runs qrels.json good.json =bad.json -m RR"


@pytest.fixture(autouse=True)
def files(save):
    save("qrels.json", {query: ["a"] for query in QUERIES})
    save("good.json", {query: ["a", "x"] for query in QUERIES})
    save("=bad.json", {q: [*"xyz"[: n % 3 + 1], "a"] for n, q in enumerate(QUERIES)})


def test_a_baseline_adds_comparisons():
    (found,) = json.loads(run(f"{BOTH} --baseline good --format json").stdout)["comparisons"]
    assert [found[key] for key in ("system", "baseline", "measure", "losses")] == [
        "=bad",
        "good",
        "RR",
        8,
    ]
    assert found["difference"] == approx(3 / 8 - 1)


@pytest.mark.parametrize(("baseline", "status"), [("good.json", 1), ("=bad", 0), ("nope", 2)])
def test_fail_if_worse(baseline, status):
    assert run(f"{BOTH} --baseline {baseline} --fail-if-worse").exit_code == status


def test_latex_has_bold_marks_and_percentages():
    lines = run(f"{BOTH} --baseline good --format latex --percent").stdout.splitlines()
    assert lines[4:6] == [
        r"good & 8 & 0 & \textbf{100.00} \\",
        r"=bad & 8 & 0 & 37.50\rlap{$^\downarrow$} \\",
    ]


def test_slices_a_query_and_the_fused_run(save):
    save("facts.csv", "query_id,lang\nq0,en\nq1,en\n")
    save("docs.tsv", "a\tthe one right answer\n")
    asked = "--attributes facts.csv --slice lang --show q1 --doc-texts docs.tsv --fused f.run"
    found = json.loads(run(f"{BOTH} {asked} --format json").stdout)
    assert [found["slices"][1][key] for key in ("slice", "queries", "mean")] == [
        "en",
        2,
        approx(5 / 12),
    ]
    assert [found["ranking"][-1][key] for key in ("rank", "text")] == [3, "the one right answer"]
    assert Path("f.run").read_text().startswith(f"q0 Q0 a 1 {1 / 61 + 1 / 62} fused\n")


def test_the_report_and_the_workbook():
    assert run(f"{BOTH} --name <b>x</b> --name =1+1 --report r.html --excel r.xlsx").exit_code == 0
    body = Path("r.html").read_text("utf-8").partition("<body>")[2]
    assert hashlib.sha256(Path("good.json").read_bytes()).hexdigest() in body
    assert "<b>x</b>" not in body
    assert "−0.6250 RR: worse" in body
    book = openpyxl.load_workbook(io.BytesIO(Path("r.xlsx").read_bytes()))
    name, _, _, value = book["summary"][3]
    assert (name.value, name.data_type, value.value) == ("=1+1", "s", 0.375)
    assert book["about"]["A2"].value.startswith("rankscope ")
