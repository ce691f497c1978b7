"""The lines that reproduce a view are run, and must give its numbers."""

import json
import shlex
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

import metrics
from metrics.analysis.comparison import board_comparisons
from metrics.cli.main import main
from metrics.inputs.description import Inputs
from metrics.inputs.given import Input
from metrics.inputs.opening import open_spec
from metrics.inputs.spec import EvaluationSpec
from metrics.inputs.workspace import write_workspace
from metrics.io.files import open_path
from metrics.report.recipe import WORKSPACE, command_for, python_for
from metrics.report.view import View
from metrics.results import results_of
from metrics.settings import Comparison, Settings
from tests import samples

RANDOM = np.random.default_rng(2)
ODD = "-it's $(a) =b.npy"


def bundle():
    arrays = {"qB": RANDOM.normal(size=(6, 8)), "rB": RANDOM.normal(size=(30, 8))}
    labels = {"qL": np.arange(6) % 3, "rL": np.arange(30) % 3}
    return samples.written(lambda stream: np.savez(stream, **arrays, **labels))


CASES = {
    "matrix": (
        {
            ODD: RANDOM.random((10, 10)),
            "b.npy": RANDOM.random((10, 10)),
            "gt.txt": "".join(f"{n + 1}\n" for n in range(10)),
        },
        {ODD: {"transpose": True}, "gt.txt": {"from_one": True}},
        {"distances": True},
        Settings(direction="both", beside=(("folds", "5"),), more_measures=("RBP(p=0.5)",)),
    ),
    "runs": (
        {
            "qrels.txt": "q 0 a 1\nq 0 b 3\nr 0 a 2\n",
            "one.csv": "qid,docid,bm25\nq,a,1.5\nq,b,2.5\nr,a,1\n",
            "two.json": {"q": ["a"], "r": ["x", "a"]},
        },
        {"one.csv": {"columns": (("score", "bm25"),), "header": True}},
        {},
        Settings(ks=(2,), preset="trec_eval", changes=(("level", "2"),)),
    ),
    "features": ({"16.npz": bundle(), "32.npz": bundle()}, {}, {"distance": "hamming"}, Settings()),
}


@pytest.fixture(params=product(CASES, ["guessed", "with every role said"]), ids=str)
def board(request, save):
    kind, roles = request.param
    files, read_options, scoring, settings = CASES[kind]

    def correct(part):
        return part.with_options(**read_options.get(part.file, {}))

    inputs = open_spec([save(name, files[name]) for name in files], (), correct, **scoring).inputs
    if roles != "guessed":
        said = (Input(part, role) for part, role in inputs.roles.items())
        inputs = Inputs(kind, tuple(said), names=("-one", "t w o"), **scoring)
    board = results_of(inputs.sources(), settings, inputs)
    assert len(board.systems) == 2
    assert WORKSPACE not in command_for(board, View())
    held = [replace(one, file=open_path(one.part.file)[0]) for one in inputs.given]
    names = dict(zip((s.parts[0][1] for s in inputs.systems.values()), board.systems, strict=True))
    held = [replace(one, system=names.get(one.part, "")) for one in held]
    save(WORKSPACE, write_workspace(EvaluationSpec.of(kind, held, {})))
    return board


def output_of(command):
    _, *words = shlex.split(command.replace("\\\n", ""))
    outcome = CliRunner().invoke(main, [*words, "--format", "json"], catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.stderr
    return json.loads(outcome.stdout)


def test_the_command(board):
    comparison = Comparison(board.systems[0], "wilcoxon")
    found = output_of(command_for(board, View(comparison)))
    assert [(r["system"], r["means"]) for r in found["results"]] == [
        (r.system, r.result.means) for r in board.rows
    ]
    p_values = board_comparisons(board, comparison)["p_value"].tolist()
    assert [c["p_value"] for c in found["comparisons"]] == p_values
    assert found["signature"] == board.signature


def test_the_python(board, monkeypatch):
    monkeypatch.setitem(sys.modules, "rankscope", type("package", (), {"metrics": metrics}))
    printed = []
    exec(python_for(board, View(Comparison(board.systems[0]))), {"print": printed.append})
    *tables, compared = printed
    found = [
        (row["system"], [row[m] for m in board.measures]) for t in tables for _, row in t.iterrows()
    ]
    assert sorted(found) == sorted((row.system, [*row.result.means.values()]) for row in board.rows)
    expected = board_comparisons(board, Comparison(board.systems[0]))
    assert compared["p_value"].tolist() == expected["p_value"].tolist()


def test_two_logs_and_a_graded_pool_make_one_command(save):
    def log(found):
        return samples.lines([{"query_id": "q", "retrieved_ids": found, "relevant_ids": ["a"]}])

    files = {"one.jsonl": log(["x", "a"]), "two.jsonl": log(["y"]), "pool.txt": "q 0 x 1\n"}
    board = metrics.load([save(name, files[name]) for name in files], measures="RR")
    output = output_of(command_for(board, View(Comparison("one"))))
    assert [result["means"] for result in output["results"]] == [{"RR": 1}, {"RR": 0}]
    assert output["comparisons"][0]["difference"] == -1
