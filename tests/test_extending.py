"""The examples under "Adding to it" in the architecture notes work as they are written."""

import re
from pathlib import Path

from metrics import Matrix, Scoreboard
from metrics.analysis import registry
from metrics.measures import definitions

TEXT = (Path(__file__).parents[1] / "docs/architecture.md").read_text(encoding="utf-8")
MEASURE, ANALYSIS = re.findall(r"```python\n(.*?)```", TEXT, re.DOTALL)
SYSTEMS = {"one": Matrix([[3, 2, 1], [3, 2, 1]], [[0, 1], [2]])}


def test_a_measure(monkeypatch):
    monkeypatch.setitem(definitions.DEFINITIONS, "Found", None)
    exec(MEASURE, vars(definitions).copy())
    assert Scoreboard(SYSTEMS, "Found@3").flat() == {"one/Found@3": 1.5}


def test_an_analysis(monkeypatch):
    names = {"__name__": "metrics.analysis.worst", "__package__": "metrics.analysis"}
    exec(ANALYSIS, names)
    monkeypatch.setitem(registry.ANALYSES, "worst", names["WORST"])
    board = Scoreboard(SYSTEMS, ["MRR", "MeanRank"])
    assert board.table("worst", at=1)["MRR"].tolist() == [1 / 3]
    assert board.table("worst", at=1, measure="MeanRank")["MeanRank"].tolist() == [3]
    assert list(board.plot("worst").data[0].y) == [1 / 3, 1]
