"""The recorded commands also hold each default, as some of them leave each option out."""

import json
from pathlib import Path

import click
import numpy as np
import openpyxl
import pytest

from metrics.cli.main import main
from tests.released.promises import (
    assert_kept,
    csv_columns,
    keep_answers_with_evidence,
    rankscope,
    released,
)

FLAGS, COMMANDS = released("flags"), released("commands")
RUNS = "runs qrels.txt bm25.run dense.run"


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_takes_its_released_flags(name):
    context = click.Context(main, **main.context_settings)
    command = main.get_command(context, name) if name else main
    options = {flag: option for option in command.get_params(context) for flag in option.opts}
    for spellings, old in FLAGS[name].items():
        for flag in spellings.split():
            assert flag in options
            option = options[flag]
            assert option is options[spellings.split()[0]], flag
            assert not option.required, flag
            assert option.is_flag == ("switch" in old), flag
            assert option.multiple or "repeatable" not in old, flag
            for choice in old.get("choices", []):
                option.type.convert(choice, option, context)


def upgraded(command):
    """With the steps of CHANGELOG.md, for whatever the command left to the defaults."""
    kind, *words = command.split()
    steps = {"missing=": "--set missing=skip"} if kind in ("matrix", "runs", "features") else {}
    if kind == "matrix" and "both" in words:  # its gallery is tiny
        ks = (1, 5) if "-k" in words else (1, 5, 10)
        usual = [*(f"Recall@{k}" for k in ks), "MedianRank", "MeanRank", "rSum"]
        steps |= {"-m": " ".join(f"-m {label}" for label in usual)}
    elif kind == "matrix":
        steps |= {"-k": "-k 1,5,10"}
    if kind == "features":
        steps |= {
            "-k": "-k 1,5,10",
            "--distance": "--distance cosine",
            "--direction": "--direction rows",
        }
    more = [step for said, step in steps.items() if not any(w.startswith(said) for w in words)]
    if "--answers" in words:
        keep_answers_with_evidence()
    if "query_float.npy" in words and "hamming" in words:
        for name in ("query_float.npy", "gallery_float.npy"):
            np.save(name, np.load(name) >= 0)
    return " ".join([command.replace("pr-radius", "pr-radius-all"), *more])


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_gives_the_same(command):
    old, outcome = COMMANDS[command], rankscope(upgraded(command))
    assert outcome.exit_code == old["exit"], outcome.stderr
    if "json" in old:
        assert_kept(old["json"], json.loads(outcome.stdout.replace("pr-radius-all", "pr-radius")))
    elif "csv" in old:
        assert_kept(csv_columns(old["csv"]), csv_columns(outcome.stdout))
    elif "shows" in old:
        assert [text for text in old["shows"] if text not in outcome.stdout] == []
    else:
        assert not outcome.stdout
        assert outcome.stderr


def test_the_files_that_a_command_writes():
    outcome = rankscope(f"{RUNS} -m AP --report r.html --excel r.xlsx --fused fused.run")
    assert outcome.exit_code == 0
    old = released("library")
    mean = old["Run"]["means"]["AP"]
    assert f"{mean:.4f}" in Path("r.html").read_text("utf-8")
    cells = [cell for sheet in openpyxl.load_workbook("r.xlsx") for r in sheet.values for cell in r]
    assert pytest.approx(mean) in cells
    fused = [line.split() for line in Path("fused.run").read_text().splitlines()]
    assert [words[2] for words in fused[:12]] == old["fuse"]["columns"]["doc_id"]
