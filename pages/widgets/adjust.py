"""The controls that correct how one file is read."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from metrics.inputs.distances import RANKED_BY
from metrics.inputs.previews import preview
from metrics.inputs.roles import EXTRAS, NAMED, ROLES, UNUSED
from metrics.io.parts import LAYOUTS
from metrics.io.pieces import whole_of
from metrics.io.table import Table

from ..state.page_state import PageState
from .mapping import choose_chunk_separator
from .remedies import MAP_FIELDS, READ_OPTIONS

_YES_OR_NO = {None: "Automatic", True: "Yes", False: "No"}
_LISTINGS = ("run", "qrels")
_FIELDS = {"labels": "label", "cameras": "label", "texts": "text"}
_MOST_COLUMN_CHOICES = 60


def adjust(state: PageState, number: int, role: str) -> None:
    item = state.items[number]

    def bound(
        name: str, value: Any, apply: Callable[[Any], object], titles: Iterable[str] = ()
    ) -> dict[str, Any]:
        return state.choices.bindings.bind(f"item.{number}.{name}", value, apply, titles)

    def choice(
        name: str, label: str, names: Mapping[Any, str], value: Any, apply: Callable[[Any], object]
    ) -> None:
        meanings = {text: option for option, text in names.items()}
        binding = bound(name, names[value], lambda text: apply(meanings[text]), meanings)
        st.selectbox(label, list(meanings), list(names).index(value), **binding)

    def setter(option: str) -> Callable[[Any], None]:
        return lambda value: state.correct(number, **{option: value})

    read_options, content = item.part.read_options, whole_of(item.part).content
    st.dataframe(preview(item.part), hide_index=True, width=440, alt="The first rows of the file")
    with st.container(horizontal=True, width=440):
        choice(
            "role",
            "Role",
            ROLES[state.kind] | {UNUSED: "Not used"},
            role,
            lambda v: state.describe(number, role=v),
        )
        if role in NAMED:
            tip = "Files with the same system name go together."
            binding = bound(
                "system", item.system, lambda v: state.describe(number, system=v.strip())
            )
            st.text_input("System name", item.system, help=tip, **binding)

    if role == "judgments":  # their columns are those of qrels
        role = "qrels"
    switches = [] if role in (*_LISTINGS, *EXTRAS) else ["transpose"]
    switches += ["from_one"] if role in ("truth", "ranked") else []
    switches += ["unpack_bits"] if role in ("query", "gallery") else []
    switches += ["loose_ids"] if role == "run" else []
    for option in switches:
        is_on = bool(getattr(read_options, option))
        st.checkbox(READ_OPTIONS[option], is_on, **bound(option, is_on, setter(option)))
    if role in ("query", "scores"):
        ways: dict[str | None, str] = {None: "As set for all"}
        ways.update(RANKED_BY[state.kind].items())
        choice(
            "ranked_by",
            READ_OPTIONS["ranked_by"],
            ways,
            read_options.ranked_by,
            setter("ranked_by"),
        )
    if role == "truth":
        layouts: dict[str | None, str] = {
            None: "Automatic",
            **{layout: layout.title() for layout in LAYOUTS},
        }
        choice("layout", READ_OPTIONS["layout"], layouts, read_options.layout, setter("layout"))
    if role == "run":
        choose_chunk_separator(state, number, "item")
    if state.kind == "runs" and role in (*_LISTINGS, UNUSED) and item.part.sheet is not None:
        st.button(MAP_FIELDS, on_click=_to_mapping, args=(state, number), icon=":material/schema:")
    if not isinstance(content, Table):
        return

    margins = ["header"] if role in _LISTINGS else ["header", "id_column"]
    with st.container(horizontal=True, width=440):
        for option in margins:
            choice(
                option,
                READ_OPTIONS[option],
                _YES_OR_NO,
                getattr(read_options, option),
                setter(option),
            )
    if field := _FIELDS.get(role.rpartition("_")[2]):
        chosen = dict(read_options.columns).get(field)
        numbers = [*map(str, range(1, min(content.width, _MOST_COLUMN_CHOICES) + 1))]
        choice(
            field,
            f"{field.title()} column",
            {None: "Automatic", **{n: n for n in (*numbers, *filter(None, [chosen]))}},
            chosen,
            lambda column: state.assign(number, {field: column}),
        )


def _to_mapping(state: PageState, number: int) -> None:
    state.mapping.show(number)
    st.session_state[state.key("item", number, "adjust")] = False
