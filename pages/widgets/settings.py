"""The one row in which K, the preset and the rarer options are chosen.

The controls only store choices, and show what the library makes of them.
"""

import streamlit as st

from metrics.conventions import PRESETS, SWITCHES, spell
from metrics.inputs import BESIDE, RANKED_BY, conventions_for, presets_for, settings_of, usual_ks
from metrics.measures import DEFINITIONS, usage
from metrics.scoreboard import Source
from metrics.settings import Settings

from ..state.choices import Choices
from ..state.page_state import PageState
from .remedies import MERGE

_DIRECTIONS = {"rows": "Rows", "columns": "Columns", "both": "Both"}
_BESIDE = {"folds": "Add the five-fold mean (COCO 1K)", "average": "Add the mean over classes"}


def choose_ranking(state: PageState) -> None:
    """For all the systems that it suits. Adjust sets one system's own."""
    titles, usual = RANKED_BY[state.kind], state.inputs.usual_distances
    if len(usual) > 1:
        titles = {"": "Each its own"} | titles
    default = usual.pop() if len(usual) == 1 else None
    if state.kind == "matrix":
        tip = "Similarities rank the highest first, distances the lowest."
        state.choices.segments("values", "Values are", titles, default, help=tip)
    elif default or usual:
        state.choices.select("distance", "Distance", titles, default, width=135)


def choose_settings(state: PageState, source: Source) -> Settings:
    """Draw the controls, then read them. Bad input raises only once all of them are on the page."""
    choose = state.choices
    shown = settings_of({name: text for name, text in choose.items() if name != "ks"}, source)
    choose.text(
        "ks", "K", ", ".join(map(str, usual_ks(source))), width=110, help="One or more cuts."
    )
    if shown.direction:
        sides = {"rows": "Queries", "columns": "Gallery"} if state.kind == "features" else {}
        tip = "Which side asks, and so which is searched."
        choose.segments("direction", "Search from", _DIRECTIONS | sides, shown.direction, help=tip)
    presets = presets_for(source, choose)
    purposes = "\n".join(f"- `{name}`: {PRESETS[name].purpose}" for name in presets)
    tip = f"Whose conventions to follow.\n\n{purposes}"
    choose.select("preset", "Preset", presets, shown.preset, width=140, help=tip)
    choose.number(
        "max_rank", "Largest R", width=100, placeholder="all", help="Where the curves end."
    )
    with st.popover("More", icon=":material/tune:"), st.container(width=560):
        names = ", ".join(map(usage, DEFINITIONS.values()))
        example = "mAP@100, Bpref, RBP(p=0.95)"
        choose.text("measures", "More measures", placeholder=example, help=f"`{names}`")
        with st.container(horizontal=True):
            if shown.measures or shown.more_measures:
                choose.toggle("only_measures", "Only these measures")
            choose.toggle("percent", "Show percentages")
            choose.toggle("intervals", "Show intervals", True)
        for key, value in BESIDE.items():
            if value in map(spell, source.choices().get(key, [])):
                choose.toggle(f"beside.{key}", _BESIDE[key])
        if state.inputs.merge_judgments or state.inputs.has_several_qrels:
            choose.toggle("merge_judgments", MERGE)
        _choose_conventions(choose, source, str(shown.preset))
    return settings_of(choose, source)


def _choose_conventions(choose: Choices, source: Source, preset: str) -> None:
    base = source.resolve_conventions(preset, {})[1].spelled()
    columns = st.columns(3)
    for index, (key, values) in enumerate(conventions_for(source, choose).items()):
        switch, options = SWITCHES[key], list(dict.fromkeys([*values, base[key]]))
        meanings = "".join(
            f"\n- `{value}`: {text}" for value, text in switch.meanings.items() if value in options
        )
        with columns[index % 3]:
            tip = f"{switch.question}.\n{meanings}"
            choose.select(f"{preset}.{key}", key, options, base[key], help=tip)
