"""The baselines, the saved evaluation and the judging set that 53cd69b stored."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.model_server import model_server
from tests.released.promises import DATA, rankscope, released
from tests.released.test_dashboard import PATIENCE, expect_view, served_from

STORED, HOME = released("53cd69b/stored"), DATA / "53cd69b/home"
BASELINES, EVALUATION, JUDGING = STORED["baselines"], STORED["evaluation"], STORED["judging"]


def gate(name, command):
    shutil.copy(DATA / f"53cd69b/baselines/{name}.json", "baseline.json")
    rule = f"--max-drop {BASELINES[name]['measure']}=0.000001"
    return rankscope(f"{command} --against baseline.json {rule} --format json")


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_passes_the_system_that_it_was_saved_from(name):
    outcome = gate(name, BASELINES[name]["command"])
    assert outcome.exit_code == 0, outcome.stderr
    saved = released(f"53cd69b/baselines/{name}")["results"]
    now = json.loads(outcome.stdout)["results"]
    assert len(now) == len(saved)
    for before, after in zip(saved, now, strict=True):
        assert [*after["means"].values()] == pytest.approx([*before["means"].values()])


@pytest.mark.parametrize("name", ["runs", "trec-names"])
def test_a_baseline_fails_a_worse_run(name):
    outcome = gate(name, "evaluate qrels.txt bm25.run")
    assert outcome.exit_code == 1
    assert [failure["rule"] for failure in json.loads(outcome.stdout)["failures"]] == ["max-drop"]


def test_the_command_that_made_a_judging_set_sends_nothing_again(monkeypatch, tmp_path):
    monkeypatch.setenv("RANKSCOPE_HOME", str(shutil.copytree(HOME, tmp_path / "stored")))
    with model_server(monkeypatch) as server:
        outcome = rankscope(JUDGING["command"])
    assert server.requests == []
    assert outcome.stdout == JUDGING["judgments"]
    assert JUDGING["set"] in outcome.stderr


@pytest.mark.browser
def test_the_link_the_saved_evaluation_and_the_judging_set_open(tmp_path, pytestconfig):
    with served_from(shutil.copytree(HOME, tmp_path / "stored"), pytestconfig) as dashboard:
        page = dashboard.new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(EVALUATION["address"])
        expect_view(page, EVALUATION)

        page.goto("/")
        expect_view(page, {"shows": [EVALUATION["name"], JUDGING["name"]]})
        page.get_by_role("button", name="Open the evaluation").click()
        expect_view(page, EVALUATION)
        expect(page).to_have_url(re.compile("preset=trec_eval"))

        page.goto(f"/judge?set={JUDGING['set']}")
        expect_view(page, {"shows": [JUDGING["name"], "8 of 8"]})
