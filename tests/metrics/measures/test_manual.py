"""The worked example in the manual is what the library gives."""

import re
from pathlib import Path

from pytest import approx

from metrics import Run, evaluate

MANUAL = Path(__file__).parents[3] / "docs" / "measures.md"


def test_each_worked_value():
    worked = re.findall(r"\| `([^`]+)` = (?:[^|]* = )?([\d.]+) \|", MANUAL.read_text("utf-8"))
    assert len(worked) > 25
    run = Run({"q": list("abcxd")}, {"q": {"a": 2, "b": 0, "c": 1, "d": 1, "e": 1}})
    means = evaluate(run, [label for label, _ in worked]).means
    for label, value in worked:
        assert means[label] == approx(float(value), abs=5e-5), label
