"""The controls that correct how one file is read."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from metrics.inputs import (
    EXTRAS,
    FIELDS,
    LAYOUTS,
    NAMED,
    RANKED_BY,
    ROLES,
    UNUSED,
    Table,
    column_roles,
    preview,
)

from ..state.page_state import PageState
from .remedies import READ_OPTIONS

_YES_OR_NO = {None: "Automatic", True: "Yes", False: "No"}
_FIELDS = {"labels": ("label",), "cameras": ("label",), "texts": ("text",)}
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

    read_options, content = item.part.read_options, item.part.content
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
    switches = [] if role in (*FIELDS, *EXTRAS) else ["transpose"]
    switches += ["from_one"] if role in ("truth", "ranked") else []
    switches += ["unpack_bits"] if role in ("query", "gallery") else []
    for option in switches:
        is_on = getattr(read_options, option)
        st.checkbox(READ_OPTIONS[option], is_on, **bound(option, is_on, setter(option)))
    if role in ("query", "scores"):
        ways: dict[str | None, str] = {None: "As set for all", **RANKED_BY[state.kind]}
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
    if not isinstance(content, Table):
        return

    with st.container(horizontal=True, width=440):
        for option in ("header",) if role in FIELDS else ("header", "id_column"):
            choice(
                option,
                READ_OPTIONS[option],
                _YES_OR_NO,
                getattr(read_options, option),
                setter(option),
            )
    fields = FIELDS.get(role) or _FIELDS.get(role.rpartition("_")[2], ())
    found, chosen = (
        column_roles(item.part, role) if role in FIELDS else {},
        dict(read_options.columns),
    )

    def column_setter(field: str) -> Callable[[str | None], None]:
        others = [pair for pair in read_options.columns if pair[0] != field]
        return lambda column: state.correct(
            number, columns=(*others, *([(field, column)] if column else []))
        )

    if fields:
        st.caption(READ_OPTIONS["columns"])
    with st.container(horizontal=True, width=440):
        for field in fields:
            automatic = f"Auto: {found[field] + 1}" if field in found else "Auto"
            numbers = map(str, range(1, min(content.width, _MOST_COLUMN_CHOICES) + 1))
            choice(
                field,
                field.title(),
                {None: automatic, **{n: n for n in numbers}},
                chosen.get(field),
                column_setter(field),
            )
