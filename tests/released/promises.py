"""What it means for an answer to still hold what the release gave."""

import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from metrics.cli.main import main

DATA = Path(__file__).parent / "data"
INPUTS = DATA / "inputs"

_FREELY_WORDED = {"answer", "notes", "test", "verdict"}


def released(name):
    return json.loads((DATA / f"{name}.json").read_text("utf-8"))


def rankscope(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def keep_answers_with_evidence():
    """The upgrade step for Answers: take out the question that has no relevant document."""
    path = Path("answers.csv")
    path.write_text("".join(x for x in path.read_text().splitlines(True) if not x.startswith("q8")))


def csv_columns(text):
    header, *rows = csv.reader(io.StringIO(text))
    return {name: [_cell(row[at]) for row in rows] for at, name in enumerate(header)}


def _cell(text):
    try:
        return float(text)
    except ValueError:
        return text


def assert_kept(old, new, path="", key=""):
    """``new`` has every key of ``old``, with the same values and its rows in the same order."""
    if isinstance(old, dict):
        assert isinstance(new, dict), f"{path} is no longer a mapping"
        for name, value in old.items():
            assert name in new, f"{path}/{name} is gone"
            assert_kept(value, new[name], f"{path}/{name}", name)
    elif isinstance(old, list):
        assert isinstance(new, list), f"{path} is no longer a list"
        if key == "notes":
            assert all(isinstance(note, str) for note in new), f"{path} must hold only text"
            return
        assert len(new) == len(old), f"{path} had {len(old)} entries, and has {len(new)}"
        for at, value in enumerate(old):
            assert_kept(value, new[at], f"{path}/{at}", key)
    elif key == "signature":
        lost = {word for word in old.split() if "=" in word} - set(new.split())
        assert not lost, f"{path} has lost {lost}"
    elif key in _FREELY_WORDED and isinstance(old, str):
        assert isinstance(new, str), f"{path} is no longer text"
    elif key == "tried":  # each new convention is one more to try
        assert isinstance(new, int), f"{path} is no longer a count"
    elif isinstance(old, float):
        # Scores in single precision differ in their last digit between processors.
        assert new == pytest.approx(old, rel=1e-6, abs=1e-7), f"{path} was {old}, and is {new!r}"
    else:
        assert new == old, f"{path} was {old!r}, and is {new!r}"
