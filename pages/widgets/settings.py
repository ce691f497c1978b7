"""The one row in which K, the preset and the rarer options are chosen."""

import re

import streamlit as st

from metrics.conventions import PRESETS, SWITCHES, spell
from metrics.engine.sensitivity import applicable
from metrics.measures.definitions import DEFINITIONS
from metrics.measures.names import RSUM, parse_ks, usage
from metrics.report.board import Request, Settings
from metrics.sources.base import Source

from ..state.choices import Choices
from ..state.page_state import PageState

_DIRECTIONS = {"rows": "Rows", "columns": "Columns", "both": "Both"}
_BESIDE = {
    ("folds", "5"): "Add the five-fold mean (COCO 1K)",
    ("average", "classes"): "Add the mean over classes",
}
_MEASURE = re.compile(r"(?:[^,;\s(]|\([^)]*\)|\()+")


def choose_request(state: PageState, source: Source) -> Request:
    """Draw the controls, then read them. Bad input raises only once all of them are on the page."""
    choose = state.choices
    usual = "10, 100" if source.default_preset == "hashing" else "1, 5, 10"
    ks = choose.text("ks", "K", usual, width=110, help="One or more cuts.")
    direction = _choose_direction(state, source)
    presets = list(applicable(source))
    purposes = "\n".join(f"- `{name}`: {PRESETS[name].purpose}" for name in presets)
    tip = f"Whose conventions to follow.\n\n{purposes}"
    preset = choose.select("preset", "Preset", presets, source.default_preset, width=140, help=tip)
    max_rank = choose.number(
        "max_rank", "Largest R", width=100, placeholder="all", help="Where the curves end."
    )
    with st.popover("More", icon=":material/tune:"), st.container(width=560):
        names = ", ".join([*(usage(definition) for definition in DEFINITIONS.values()), RSUM])
        more = choose.text(
            "measures",
            "More measures",
            placeholder="mAP@100, Bpref, RBP(p=0.95)",
            help=f"`{names}`",
        )
        with st.container(horizontal=True):
            choose.toggle("percent", "Show percentages")
            choose.toggle("intervals", "Show intervals", True)
        beside = tuple(
            (key, value)
            for (key, value), label in _BESIDE.items()
            if value in map(spell, source.choices().get(key, []))
            and choose.toggle(f"beside.{key}", label)
        )
        changes = _choose_conventions(choose, source, preset)
    return Request(
        ks=tuple(parse_ks(ks)),
        more_measures=tuple(_MEASURE.findall(more)),
        preset=preset,
        changes=changes,
        direction=direction,
        beside=beside,
        max_rank=max_rank,
        ranks=True,
    )


def _choose_direction(state: PageState, source: Source) -> str:
    if "direction" not in source.variations():
        return "rows"
    default = "both" if source.default_preset == "image-text" else "rows"
    names = _DIRECTIONS
    if state.kind == "features":
        names = names | {"rows": "Queries", "columns": "Gallery"}
    tip = "Which side asks, and so which is searched."
    return state.choices.segments("direction", "Search from", names, default, help=tip)


def _choose_conventions(choose: Choices, source: Source, preset: str) -> Settings:
    """The switches that the user has moved away from the preset."""
    base = source.resolve_conventions(preset, {})[1].spelled()
    choices = {
        key: values for key, values in source.choices().items() if key not in dict(_BESIDE.keys())
    }
    columns, changes = st.columns(3), []
    for index, (key, values) in enumerate(choices.items()):
        switch, options = SWITCHES[key], list(dict.fromkeys([*map(spell, values), base[key]]))
        meanings = "".join(
            f"\n- `{value}`: {text}" for value, text in switch.meanings.items() if value in options
        )
        with columns[index % 3]:
            tip = f"{switch.question}.\n{meanings}"
            value = choose.select(f"{preset}.{key}", key, options, base[key], help=tip)
        if value != base[key]:
            changes.append((key, value))
    return tuple(changes)
