"""The lines that reproduce a view are run, and must give its numbers."""

import ast
import json
import shlex
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import metrics
from metrics.cli.main import main
from metrics.inputs.recipes import Recipe
from metrics.inputs.roles import guess_roles
from metrics.inputs.systems import plan_systems
from metrics.io.opening import parts_at
from metrics.report.board import Board, Request
from metrics.report.comparisons import Contest, comparisons
from tests import samples

RANDOM = np.random.default_rng(2)
ODD = "-it's $(a) =b.npy"


def bundle():
    arrays = {"qB": RANDOM.normal(size=(6, 8)), "rB": RANDOM.normal(size=(30, 8))}
    labels = {"qL": RANDOM.integers(3, size=6), "rL": RANDOM.integers(3, size=30)}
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
        Request(direction="both", beside=(("folds", "5"),), more_measures=("RBP(p=0.5)",)),
    ),
    "runs": (
        {
            "qrels.txt": "q 0 a 1\nq 0 b 3\nr 0 a 2\n",
            "one.csv": "qid,docid,bm25\nq,a,1.5\nq,b,2.5\nr,a,1\n",
            "two.json": {"q": ["a"], "r": ["x", "a"]},
        },
        {"one.csv": {"columns": (("score", "bm25"),), "header": True}},
        {},
        Request(ks=(2,), preset="trec_eval", changes=(("level", "2"),)),
    ),
    "features": ({"16.npz": bundle(), "32.npz": bundle()}, {}, {"distance": "hamming"}, Request()),
}


@pytest.fixture(params=CASES)
def recipe(request, save):
    files, read_options, scoring, asked = CASES[request.param]
    parts = [
        p.with_options(**read_options.get(name, {}))
        for name in files
        for p in parts_at(save(name, files[name]))
    ]
    plans = plan_systems(guess_roles(request.param, parts, {}), {})
    board = Board({name: plan.build(**scoring) for name, plan in plans.items()}, asked)
    assert len(board.systems) == 2
    return Recipe(request.param, plans, scoring, board, Contest(board.systems[0], "wilcoxon"))


def test_the_command(recipe):
    _, *words = shlex.split(recipe.command().replace("\\\n", ""))
    outcome = CliRunner().invoke(main, [*words, "--format", "json"], catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.stderr
    found, board = json.loads(outcome.stdout), recipe.board
    assert [(r["system"], r["means"]) for r in found["results"]] == [
        (r.system, r.result.means) for r in board.rows
    ]
    assert [c["p_value"] for c in found["comparisons"]] == comparisons(board, recipe.contest)[
        "p_value"
    ].tolist()
    assert found["signature"] == board.signature


def test_the_python(recipe, monkeypatch):
    monkeypatch.setitem(sys.modules, "rankscope", type("package", (), {"metrics": metrics}))
    printed = []
    exec(recipe.python(), {"print": lambda *values: printed.append(values)})
    found = sorted(repr(values) for values in printed if len(values) == 2)
    assert found == sorted(repr((row.system, row.result.means)) for row in recipe.board.rows)
    assert ast.parse(recipe.python()).body[0].module == "rankscope"


def test_two_logs_and_a_graded_pool_make_one_command(save):
    def log(found):
        return samples.lines([{"query_id": "q", "retrieved_ids": found, "relevant_ids": ["a"]}])

    files = {"one.jsonl": log(["x", "a"]), "two.jsonl": log(["y"]), "pool.txt": "q 0 x 1\n"}
    parts = [part for name in files for part in parts_at(save(name, files[name]))]
    plans = plan_systems(guess_roles("runs", parts, {}), {})
    board = Board({name: plan.build() for name, plan in plans.items()}, Request(measures=("RR",)))
    command = Recipe("runs", plans, {}, board, Contest("one")).command().replace("\\\n", "")
    output = json.loads(
        CliRunner().invoke(main, [*shlex.split(command)[1:], "--format=json"]).stdout
    )
    assert [result["means"] for result in output["results"]] == [{"RR": 1}, {"RR": 0}]
    assert output["comparisons"][0]["difference"] == -1
