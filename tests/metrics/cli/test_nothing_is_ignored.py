"""What is given acts, is refused, or is shown as not used. No file is harmed."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.metrics.cli.running import document, run

RUNS = "runs qrels.json old.json new.json"
CODES = "query.csv gallery.csv query_labels.txt gallery_labels.txt"


@pytest.fixture(autouse=True)
def files(save):
    save("qrels.json", {"q1": ["a"], "q2": ["a"]})
    save("old.json", {"q1": ["文", "a"], "q2": ["a"]})
    save("new.json", {"q1": ["a"], "q2": ["a"]})
    save("query.csv", "1,1\n1,-1\n")
    save("gallery.csv", "1,-1\n1,1\n-1,-1\n")
    save("query_labels.txt", "cat\ndog\n")
    save("gallery_labels.txt", "dog\ncat\ncat\n")
    save("gallery_labels_old.txt", "cat\ncat\ndog\n")
    save("ids.npy", np.array([[1, 0], [2, 1]]))
    save("truth.json", [[0], [2]])
    save("losses.npy", np.array([0.5, 0.25]))


@pytest.mark.parametrize(
    ("line", "note"),
    [
        (
            f"{RUNS} --baseline old --per-query --format csv",
            "Not shown: the comparisons of --baseline",
        ),
        (f"{RUNS} --test wilcoxon", "Not used: --test"),
        (f"{RUNS} --bands", "Not used: --bands"),
        (f"{RUNS} -k 3 -m RR", "Not used: -k"),
        (f"--port 9 {RUNS}", "Not used: --port"),
        ("features --ranked ids.npy --truth truth.json --distance dot", "Not used: --distance"),
        (f"evaluate {CODES} losses.npy", "Not used: losses.npy"),
    ],
)
def test_what_does_not_act_is_named(line, note):
    outcome = run(line)
    assert outcome.exit_code == 0
    assert note in outcome.stderr


def test_an_ordinary_command_has_no_such_note():
    assert "Not " not in run(f"{RUNS} --baseline old --test wilcoxon -k 3").stderr


def test_ground_truth_acts_on_ranked_ids():
    (result,) = document("features --ranked ids.npy --truth truth.json -m RR")["results"]
    assert result["means"] == {"RR": 0.75}


def test_gallery_labels_need_a_gallery():
    line = "features --query query.csv --query-labels query_labels.txt"
    assert run(f"{line} --gallery-labels gallery_labels.txt").exit_code == 2


def test_a_command_for_one_kind_gives_what_evaluate_gives():
    assert document(f"features {CODES}") == document(f"evaluate {CODES}")
    assert "distance=hamming" in document(f"features {CODES}")["signature"]


def test_runs_keeps_every_log_as_a_system(save):
    for name, first in (("a", "right"), ("b", "wrong")):
        line = {"query_id": "q", "retrieved_ids": [first, "other"], "relevant_ids": ["right"]}
        save(f"{name}.jsonl", line)
    results = document("runs a.jsonl b.jsonl -m P@1")["results"]
    assert [(one["system"], one["means"]["P@1"]) for one in results] == [("a", 1), ("b", 0)]


@pytest.mark.parametrize(("files", "recall"), [("x.json y.json", 1 / 3), ("y.json x.json", 1)])
def test_where_files_look_alike_the_first_is_the_qrels(save, files, recall):
    save("x.json", {"q": ["a", "b", "c"]})
    save("y.json", {"q": ["a"]})
    (result,) = document(f"runs {files} -m Recall@3")["results"]
    assert result["means"] == {"Recall@3": pytest.approx(recall)}


@pytest.mark.parametrize("files", ["x.json y.json", "y.json x.json"])
def test_scores_are_not_taken_for_grades_for_coming_first(save, files):
    save("x.json", {"q": {"a": 0.9, "b": 0.5, "c": 0.1}})
    save("y.json", {"q": {"b": 1}})
    (result,) = document(f"runs {files} -m RR")["results"]
    assert (result["system"], result["means"]) == ("x", {"RR": 0.5})


@pytest.mark.parametrize("flag", ["--report", "--excel", "--fused"])
@pytest.mark.parametrize("name", ["old.json", "./link.json"])
def test_no_output_overwrites_an_input(flag, name):
    Path("link.json").symlink_to("old.json")
    before, outcome = Path("old.json").read_bytes(), run(f"{RUNS} {flag} {name}")
    assert (outcome.exit_code, Path("old.json").read_bytes()) == (2, before)
    assert "one of the inputs" in outcome.stderr


def test_two_outputs_do_not_share_a_file():
    assert "Two outputs" in run(f"{RUNS} --report out --excel out").stderr


@pytest.mark.parametrize(
    ("line", "text"), [("runs --help", "…"), ("pool qrels.json old.json", "q1,文")]
)
def test_a_windows_pipe_gets_utf8(pytestconfig, line, text):
    environment = os.environ | {
        "PYTHONIOENCODING": "cp1252",
        "PYTHONPATH": str(pytestconfig.rootpath),
    }
    command = [sys.executable, "-c", "from metrics.cli.main import main; main()", *line.split()]
    assert (
        text
        in subprocess.run(command, env=environment, capture_output=True, check=True).stdout.decode()
    )
