"""The one row in which K, the preset and the rarer options are chosen."""

import re
from typing import Any

import streamlit as st

from metrics.conventions import PRESETS, SWITCHES, spell
from metrics.measures.definitions import DEFINITIONS
from metrics.measures.names import RSUM, parse_ks, usage
from metrics.report.board import Request, Settings
from metrics.report.switches import applicable
from metrics.sources.base import Source

from .desk import Desk

KEPT: dict[str, Any] = {"persist_state": "session"}

_DIRECTIONS = {"rows": "Rows", "columns": "Columns", "both": "Both"}
_BESIDE = {
    ("folds", "5"): "Add the five-fold mean (COCO 1K)",
    ("average", "classes"): "Add the mean over classes",
}
_MEASURE = re.compile(r"(?:[^,;\s(]|\([^)]*\)|\()+")


def preset_key(desk: Desk, source: Source) -> str:
    return desk.key("preset", source.default_preset)


def choose_request(desk: Desk, source: Source) -> Request:
    """Draw the controls, then read them. Bad input raises only once all of them are on the page."""
    usual = "10, 100" if source.default_preset == "hashing" else "1, 5, 10"
    ks = st.text_input("K", usual, key=desk.key("ks"), width=130, help="One or more cuts.", **KEPT)
    direction = _choose_direction(desk, source)
    presets = list(applicable(source))
    preset = st.selectbox(
        "Preset",
        presets,
        presets.index(source.default_preset),
        key=preset_key(desk, source),
        width=150,
        help="Whose conventions to follow.\n\n"
        + "\n".join(f"- `{n}`: {PRESETS[n].purpose}" for n in presets),
        **KEPT,
    )
    max_rank = st.number_input(
        "Largest R",
        1,
        None,
        None,
        key=desk.key("max_rank"),
        width=130,
        placeholder="all",
        help="Where the curves end.",
        **KEPT,
    )
    with st.popover("More", icon=":material/tune:"), st.container(width=560):
        names = ", ".join([*(usage(definition) for definition in DEFINITIONS.values()), RSUM])
        more = st.text_input(
            "More measures",
            key=desk.key("measures"),
            placeholder="mAP@100, Bpref, RBP(p=0.95)",
            help=f"`{names}`",
            **KEPT,
        )
        st.toggle("Show percentages", key=desk.key("percent"), **KEPT)
        beside = tuple(
            (key, value)
            for (key, value), label in _BESIDE.items()
            if value in map(spell, source.choices().get(key, []))
            and st.toggle(label, key=desk.key("beside", key), **KEPT)
        )
        changes = _choose_conventions(desk, source, preset)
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


def _choose_direction(desk: Desk, source: Source) -> str:
    if "direction" not in source.variations():
        return "rows"
    default = "both" if source.default_preset == "image-text" else "rows"
    names = _DIRECTIONS
    if desk.kind == "features":
        names = names | {"rows": "Queries", "columns": "Gallery"}
    chosen = st.segmented_control(
        "Search from",
        list(names),
        default=default,
        required=True,
        size="large",
        format_func=names.__getitem__,
        key=desk.key("direction", default),
        help="Which side asks, and so which is searched.",
        **KEPT,
    )
    return str(chosen)


def _choose_conventions(desk: Desk, source: Source, preset: str) -> Settings:
    """The switches that the user has moved away from the preset."""
    base = source.settle(preset, {})[1].spelled()
    choices = {
        key: values for key, values in source.choices().items() if key not in dict(_BESIDE.keys())
    }
    columns, changes = st.columns(3), []
    for index, (key, values) in enumerate(choices.items()):
        switch, options = SWITCHES[key], list(dict.fromkeys([*map(spell, values), base[key]]))
        meanings = "".join(
            f"\n- `{value}`: {text}" for value, text in switch.meanings.items() if value in options
        )
        value = columns[index % 3].selectbox(
            key,
            options,
            options.index(base[key]),
            key=desk.key(preset, key, base[key]),
            help=f"{switch.question}.\n{meanings}",
            **KEPT,
        )
        if value != base[key]:
            changes.append((key, value))
    return tuple(changes)
