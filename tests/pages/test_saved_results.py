import json
from pathlib import Path

import pytest

from tests.metrics.cli.running import run

QRELS = {query: ["a"] for query in ("q1", "q2", "q3", "q4")}


@pytest.fixture
def saved(save):
    files = f"{save('qrels.json', QRELS)} {save('old_run.json', QRELS)}"
    assert run(f"runs {files} -m MRR --save saved.json").exit_code == 0
    return {"saved.json": Path("saved.json").read_bytes()}


def test_alone_it_shows_its_table(page, saved):
    assert page("start").drop(saved).test.dataframe[0].value.values.tolist() == [["old_run", 4, 1]]


def test_next_to_a_run_it_shows_what_changed(page, saved):
    files = {"qrels.json": QRELS, "new_run.json": QRELS | {"q2": ["x", "a"]}}
    shown = page("runs").drop(
        saved | {name: json.dumps(one).encode() for name, one in files.items()}
    )
    changes, fallen = (table.value for table in shown.choose(tab="Since saved").test.dataframe)
    assert changes[["Before", "Now"]].values.tolist() == [["1.0000", "0.8750"]]
    assert fallen.values.tolist() == [["q2", 1, 0.5]]
