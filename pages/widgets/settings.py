"""The one row in which K, the preset and the rarer options are chosen.

The controls only store choices, and show what the library makes of them.
"""

from collections.abc import Mapping

import streamlit as st

from metrics.conventions import PRESETS, SWITCHES, spell, value_in_words
from metrics.engine.suiting import switch_values, usual_ks
from metrics.inputs.choices import BESIDE, conventions_for, presets_for, settings_of
from metrics.inputs.distances import RANKED_BY
from metrics.measures.definitions import DEFINITIONS
from metrics.measures.names import usage
from metrics.settings import Settings
from metrics.sources.base import Source

from ..state.choices import Choices
from ..state.page_state import PageState
from .remedies import MERGE
from .summary_table import keep_it_short

_BESIDE = {"folds": "Add the five-fold mean (COCO 1K)", "average": "Add the mean over classes"}


def choose_ranking(state: PageState) -> None:
    """Choose the distance for all the systems that it suits. Adjust sets one system's own."""
    titles = RANKED_BY[state.kind]
    usual = state.usual_distances
    if len(usual) > 1:
        titles = {"": "Each its own"} | titles
    default = usual.pop() if len(usual) == 1 else None
    if state.kind == "matrix":
        tip = "Similarities rank the highest first, distances the lowest."
        state.choices.segments("values", "Values are", titles, default, help=tip)
    elif default or usual:
        state.choices.select("distance", "Distance", titles, default, width=135)


def choose_settings(state: PageState, sources: Mapping[str, Source]) -> Settings:
    """Draw the controls, then read them. Bad input raises only once all of them are on the page."""
    choose = state.choices
    source = next(iter(sources.values()))
    shown = settings_of({name: text for name, text in choose.items() if name != "ks"}, sources)
    _choose_cuts(choose, source)
    if shown.direction:
        tip = "Which side asks, and so which is searched."
        choose.segments("direction", "Search from", _directions(state), shown.direction, help=tip)
    presets = presets_for(source, choose)
    purposes = "\n".join(f"- `{name}`: {PRESETS[name].purpose}" for name in presets)
    tip = f"Whose conventions to follow.\n\n{purposes}"
    choose.select("preset", "Preset", presets, shown.preset, width=140, help=tip)
    with st.popover("More", icon=":material/tune:"), st.container(width=660):
        names = ", ".join(map(usage, DEFINITIONS.values()))
        example = "mAP@100, Bpref, RBP(p=0.95)"
        choose.text("measures", "More measures", placeholder=example, help=f"`{names}`")
        with st.container(horizontal=True):
            if shown.measures or shown.more_measures:
                choose.toggle("only_measures", "Only these measures")
            choose.toggle("percent", "Show percentages")
        if state.kind != "runs":
            _choose_sides(state)
        for key, value in BESIDE.items():
            if value in map(spell, switch_values(source).get(key, [])):
                choose.toggle(f"beside.{key}", _BESIDE[key])
        if state.inputs.merge_judgments or state.inputs.has_several_qrels:
            choose.toggle("merge_judgments", MERGE)
        _choose_conventions(choose, source, str(shown.preset))
    return settings_of(choose, sources)


def _choose_cuts(choose: Choices, source: Source) -> None:
    def store(text: str) -> None:
        keep_it_short(choose)
        choose["ks"] = text

    # Hashing papers call the same cut R.
    label, width = ("K, the R of mAP@R", 160) if source.default_preset == "hashing" else ("K", 110)
    text = choose.get("ks", ", ".join(map(str, usual_ks(source))))
    tip = "How many of the top results a measure looks at. Give one or several."
    st.text_input(label, text, width=width, help=tip, **choose.bindings.bind("ks", text, store))


def _directions(state: PageState) -> dict[str, str]:
    """Name the directions by what the sides are, where all the files agree on that."""
    sides = ("queries", "gallery") if state.kind == "features" else ("rows", "columns")
    named = set(state.inputs.sides.values())
    if len(named) == 1 and len(set(*named)) == 2:
        (sides,) = named
    return {"rows": sides[0].title(), "columns": sides[1].title(), "both": "Both"}


def _choose_sides(state: PageState) -> None:
    labels = ("The rows are", "The columns are")
    if state.kind == "features":
        labels = ("The queries are", "The gallery is")
    tip = "The directions are called after these names, as in image → text."
    with st.container(horizontal=True):
        first = state.choices.text("side.rows", labels[0], placeholder="image", help=tip)
        other = state.choices.text("side.columns", labels[1], placeholder="text")
    if bool(first.strip()) != bool(other.strip()):
        st.caption("The names are used once both are given.")


def _choose_conventions(choose: Choices, source: Source, preset: str) -> None:
    base = source.resolve_conventions(preset, {})[1].spelled()
    columns = st.columns(3)
    for index, (key, values) in enumerate(conventions_for(source, choose).items()):
        switch = SWITCHES[key]
        options = list(dict.fromkeys([*values, base[key]]))
        titles = {value: value_in_words(key, value) for value in options}
        meanings = "".join(
            f"\n- **{titles[value]}** (`{key}={value}`): {text}"
            for value, text in switch.meanings.items()
            if value in options
        )
        with columns[index % 3]:
            tip = f"{switch.question}.\n{meanings}"
            choose.select(f"{preset}.{key}", switch.title, titles, base[key], help=tip)
