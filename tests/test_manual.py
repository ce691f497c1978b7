"""The manual's commands print what it says, and its reference names all that is public."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import metrics
from metrics.cli.main import main

DOCS = Path(__file__).resolve().parents[1] / "docs"
SESSIONS = [
    session
    for name in ("tutorial", "usage", "comparing")
    for session in re.findall(
        r"```console\n\$ rankscope (.*?)\n(.*?)```", (DOCS / f"{name}.md").read_text("utf-8"), re.S
    )
]


@pytest.mark.usefixtures("tutorial_folder")
@pytest.mark.parametrize(("command", "excerpt"), SESSIONS, ids=[line for line, _ in SESSIONS])
def test_commands_print_what_is_shown(command, excerpt):
    outcome = CliRunner().invoke(main, shlex.split(command))
    assert outcome.exit_code == 0
    for line in excerpt.splitlines():
        assert line == "..." or " ".join(line.split()) in " ".join(outcome.stdout.split())


def test_the_reference_names_all_that_is_public():
    modules = [metrics.analysis, metrics.matrix, metrics.runs, metrics.features]
    inner = [f"{m.__name__.removeprefix('metrics.')}.{n}" for m in modules for n in m.__all__]
    members = dir(metrics.Scoreboard({"one": metrics.Matrix([[1, 0], [0, 1]])}))
    assert "table" in members
    named = re.findall(r"`([\w.]+)[`(]", (DOCS / "api.md").read_text("utf-8"))
    assert {*metrics.__all__, *inner, *members} - set(named) == set()
