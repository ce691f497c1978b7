"""The row of settings, and what is under More."""

from dataclasses import replace

from metrics.conventions import SWITCHES, value_in_words
from tests.browser.actions import click, close_popover

from ..model import Control, Overlay, on

MORE = Overlay(lambda page: click(page, "More"), close_popover)

_HASHING_CUTS = "K, the R of mAP@R"
_USUAL_PRESETS = {"matrix": "image-text", "runs": "rag", "features": "hashing"}
_SWITCHES = {
    "ties": ["index", "worst", "expected"],
    "gain": ["exponential", "linear"],
    "recall": ["fraction", "any", "capped"],
    "ap": ["relevant", "found", "capped"],
}
# Where a preset does not take a switch's first value.
_PRESETS = {
    "rag": {},
    "image-text": {"recall": "any"},
    "hashing": {"ap": "found"},
    "trec_eval": {"ties": "id", "gain": "linear", "missing": "skip"},
}


def _usual_cuts(held):
    return "10, 100" if held.kind == "features" else "1, 5, 10"


def cuts_label(held):
    return _HASHING_CUTS if held.kind == "features" else CUTS.label


def _directions(question, title):
    both = {"Rows": "rows", "Queries": "rows", "Columns": "columns", "Gallery": "columns"}
    sides = ["rows", "columns"] if title == "Both" else [both[title]]
    question.rows = [{"direction": side} for side in sides]


def _switch(name, values):
    """Each preset remembers its own changes."""
    of_presets = [changes[name] for changes in _PRESETS.values() if name in changes]
    meant = {value_in_words(name, value): value for value in (*values, *of_presets)}
    return Control(
        SWITCHES[name].title,
        "select",
        [value_in_words(name, value) for value in values],
        lambda held: value_in_words(name, _PRESETS[PRESET.value(held)].get(name, values[0])),
        overlay=MORE,
        key=lambda held: f"{PRESET.value(held)}.{name}",
        means=lambda question, value: question.evaluate.update({name: meant[value]}),
    )


PRESET = Control(
    "Preset",
    "select",
    lambda held: [name for name in _PRESETS if name != "trec_eval" or held.kind == "runs"],
    lambda held: _USUAL_PRESETS[held.kind],
    means=lambda question, name: question.evaluate.update(preset=name),
)
DIRECTION = Control(
    "Search from",
    "segments",
    lambda held: (
        ["Rows", "Columns", "Both"] if held.kind == "matrix" else ["Queries", "Gallery", "Both"]
    ),
    lambda held: "Both" if held.kind == "matrix" else "Queries",
    applies=on("matrix", "features"),
    means=_directions,
)
CUTS = Control(
    "K",
    "text",
    ["2", "3, 7", "1, 5, 10"],
    _usual_cuts,
    applies=on("matrix", "runs"),
    key="K",
    means=lambda question, text: question.cuts.update(map(int, text.split(","))),
)
MISSING = replace(_switch("missing", ["zero", "skip"]), applies=on("runs"))

CONTROLS = [
    MISSING,
    CUTS,
    replace(CUTS, label=_HASHING_CUTS, applies=on("features")),
    PRESET,
    DIRECTION,
    Control(
        "Values are",
        "segments",
        ["Similarities", "Distances"],
        "Similarities",
        applies=on("matrix"),
        means=lambda question, title: question.source.update(distances=title == "Distances"),
    ),
    Control(
        "Distance",
        "select",
        ["Hamming", "Cosine", "Euclidean"],
        "Hamming",
        applies=on("features"),
        means=lambda question, title: question.source.update(distance=title.lower()),
    ),
    Control(
        "More measures",
        "text",
        ["", "AP@4", "nDCG@6 P@8"],
        "",
        overlay=MORE,
        means=lambda question, text: question.more_measures.extend(text.split()),
    ),
    Control(
        "Show percentages",
        "toggle",
        [True, False],
        False,
        overlay=MORE,
        means=lambda question, is_on: setattr(question, "percent", is_on),
    ),
    *(_switch(name, values) for name, values in _SWITCHES.items()),
]
