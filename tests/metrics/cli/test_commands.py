import csv
import io
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from metrics import InputError, Matrix
from metrics.cli import dashboard
from tests.metrics.cli.running import document, run

SCORES = np.array([[0.5, 0.5, 0.1], [0.2, 0.9, 0.9], [0.3, 0.1, 0.2]])


@pytest.fixture(autouse=True)
def files(save):
    save("scores.npy", SCORES)
    save("truth.txt", "1\n1\n1\n")
    save("qrels.txt", "q1 0 a 1\nq1 0 b 3\nq2 0 a 0\nq3 0 a 1\n")
    save("bm25.run", "q1 Q0 a 1 2 s\nq1 Q0 b 2 1 s\nq2 Q0 a 1 1 s\n")
    save("dense.json", {"q1": ["b", "b", "a"]})
    save("q.csv", "1,1\n")
    save("g.csv", "1,-1\n1,1\n-1,-1\n")
    save("ql.txt", "cat\n")
    save("gl.txt", "cat\ndog\ncat\n")


LABELLED = "features --query q.csv --gallery g.csv --query-labels ql.txt --gallery-labels gl.txt"


def test_json_has_unrounded_means_for_each_system_in_order():
    found = document("runs qrels.txt dense.json bm25.run -m nDCG@10")
    assert [
        (r["system"], r["direction"], r["queries"], r["skipped"]) for r in found["results"]
    ] == [
        ("dense", "rows", 2, 0),
        ("bm25", "rows", 2, 1),
    ]
    assert found["results"][1]["means"] == {
        "nDCG@10": approx((1 + 7 / np.log2(3)) / (7 + 1 / np.log2(3)) / 2, abs=1e-15)
    }
    assert "preset=rag" in found["signature"]
    # trec_eval leaves out the queries that a run lacks.
    assert any(
        "trec_eval would give dense an nDCG@10 of 1.0000, not 0.5000" in n for n in found["notes"]
    )


def test_the_table_goes_to_standard_output_and_notes_to_standard_error():
    outcome = run("matrix scores.npy --truth truth.txt -k 2,1")
    _, _, header, _, row, _, signature = outcome.stdout.splitlines()
    assert header.split() == [
        "system",
        "queries",
        "skipped",
        "Recall@2",
        "Recall@1",
        "MedianRank",
        "MeanRank",
    ]
    assert row.split() == ["scores", "3", "0", "0.6667", "0.3333", "2.0", "2.000"]
    assert signature.startswith("rankscope ")
    assert outcome.stderr.startswith("Note: The order of ties")


def test_per_query_csv():
    rows = csv.DictReader(
        io.StringIO(run("matrix scores.npy --truth truth.txt --per-query --format csv").stdout)
    )
    assert [(row["query"], row["Rank (0 = top)"]) for row in rows] == [
        ("0", "1"),
        ("1", "0"),
        ("2", "2"),
    ]


def test_both_directions_add_rsum_unless_the_gallery_is_tiny():
    np.save("ten.npy", np.eye(10))
    assert document("matrix ten.npy --direction both")["results"][0]["means"]["rSum"] == 600
    rows, columns = document("matrix scores.npy --direction both")["results"]
    assert (rows["means"]["Recall@1"], columns["means"]["Recall@1"]) == approx((2 / 3, 2 / 3))
    assert columns["direction"] == "columns"
    assert list(rows["means"]) == ["Recall@1", "Recall@3", "MedianRank", "MeanRank"]
    (rows, _) = document("matrix scores.npy --direction both -m rSum")["results"]
    assert rows["means"]["rSum"] == approx(100 * (4 + 4 / 3))


def test_features_with_a_curve():
    (result,) = document(f"{LABELLED} --distance hamming -m mAP --curve precision --max-rank 2")[
        "results"
    ]
    assert result["means"]["mAP"] == approx((1 / 2 + 2 / 3) / 2)
    assert result["curves"]["precision"]["Precision"] == [0, 0.5]


def test_several_feature_systems_share_their_labels(save):
    save("q2.csv", "1,-1\n")
    results = document(f"{LABELLED} --query q2.csv -m P@1")["results"]
    assert [(r["system"], r["means"]["P@1"]) for r in results] == [("q", 0), ("q2", 1)]


def test_slices_of_a_stack_and_members_of_a_bundle(save):
    save("stack.npy", np.stack([np.eye(3), np.eye(3)[[1, 0, 2]]]))
    np.savez("both.npz", sim=SCORES, gt=[1, 1, 1])
    for line in (
        "features --query stack.npy:0 --gallery stack.npy:1",
        "features stack.npy",
        "matrix both.npz",
        "matrix both.npz:sim --truth both.npz:gt",
    ):
        assert document(line)["results"][0]["means"]["Recall@1"] == approx(1 / 3), line


def test_preset_set_and_beside():
    results = document(
        "runs qrels.txt bm25.run -m RR --preset trec_eval --set level=2 --beside missing=zero"
    )["results"]
    assert [r["means"]["RR"] for r in results] == approx([0.5 / 2, 0.5 / 3])
    assert results[1]["setting"] == "missing=zero"


def test_what_is_not_available_is_null():
    assert document("runs qrels.txt bm25.run -m MeanRank --set missing=zero")["results"][0][
        "means"
    ] == {"MeanRank": None}


def test_expect_and_explain():
    line = "runs qrels.txt bm25.run --set missing=skip"
    assert "reproduced by gain=linear" in run(f"{line} --expect nDCG@10=79.67").stdout
    found = document(f"{line} -m nDCG --expect nDCG=0.7967 --explain")
    assert found["expectations"][0]["matches"][0]["changes"] == {"gain": "linear"}
    assert found["results"][0]["explained"]["gain=linear"]["nDCG"] == approx(0.7967, abs=5e-5)


@pytest.mark.parametrize(
    ("form", "row"),
    [("markdown", "| dense | 2 | 0 | 2 | 1 | **0.5000** |"), ("latex", r"\textbf{0.5000} \\")],
)
def test_tables_for_papers(form, row):
    output = run(f"runs qrels.txt dense.json bm25.run -m nDCG --format {form}").stdout
    assert row in output
    assert "preset=rag" in output


def test_corrections(save):
    save("turned.npy", SCORES.T)
    save("matlab.txt", "2\n2\n2\n")
    save("odd.csv", "who,what,how\nq1,a,1\nq1,b,2\n")
    fixed = document(
        "matrix turned.npy --transpose turned.npy --truth matlab.txt --from-one matlab.txt "
        "--per-query"
    )
    assert [row["Rank (0 = top)"] for row in fixed["results"][0]["per_query"]] == [1, 0, 2]
    columns = "--column odd.csv:query=who --column odd.csv:doc=2 --column odd.csv:score=how"
    found = document(f"runs qrels.txt odd.csv {columns} -m nDCG --set missing=skip")
    assert found["results"][0]["means"] == {"nDCG": 1}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("matrix nowhere.npy", "nowhere.npy cannot be opened"),
        ("matrix empty.csv", "empty.csv is empty"),
        ("matrix scores.npy -k 0", "K must be at least 1"),
        ("matrix scores.npy -m Recal@1", "Did you mean Recall@1"),
        ("matrix scores.npy --set gain", "--set takes KEY=VALUE"),
        ("matrix scores.npy --set preset=rag", 'no convention "preset"'),
        ("matrix scores.npy --truth gl.txt", "gl.txt"),
        ("matrix scores.npy --transpose other.npy", "not among the files"),
        ("matrix scores.npy:x", 'nothing named "x"'),
        ("runs --qrels bm25.run --run qrels.txt", "swapped"),
        ("runs qrels.txt", "Add a run"),
        ("runs qrels.txt bm25.run -m rSum", "one direction only"),
        ("features --gallery g.csv", "Give the query features"),
        ("features --query q.csv --gallery scores.npy", "q.csv is 1 × 2 and scores.npy is 3 × 3"),
        ("features --query q.csv --gallery g.csv --query-labels ql.txt", "both need them"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(save, line, message):
    save("empty.csv", "")
    outcome = run(line)
    assert (outcome.exit_code, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1)
    assert message in outcome.stderr


def test_the_library_raises_the_same_message(save):
    save("nan.csv", "1,2\n3,nan\n")
    with pytest.raises(InputError) as caught:
        Matrix("nan.csv")
    assert run("matrix nan.csv").stderr == f"Error: {caught.value}\n"


def test_ids_cannot_command_the_terminal(save):
    save("run.json", {"q1": ["a"], "q2": ["a"], "\x1b[2J": ["a"]})
    assert r"\x1b[2J" in run("runs qrels.txt run.json").stderr


def test_help_lists_the_measures_without_loading_the_heavy_libraries(request):
    assert "Bpref" in run("runs --help").stdout
    code = (
        "import sys, metrics.cli.main; print({'pandas', 'pyarrow', 'streamlit'} & set(sys.modules))"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=request.config.rootpath, capture_output=True, text=True
    )
    assert loaded.stdout == "set()\n"


def test_the_dashboard_is_shared_only_when_told():
    assert not any(word.startswith("--server") for word in dashboard.command(None, None, False))
    assert "--server.allowedHosts=*" not in dashboard.command("localhost", None, False)
    assert {"--server.address=0.0.0.0", "--server.allowedHosts=*"} <= set(
        dashboard.command("0.0.0.0", 80, True)
    )
