"""The top of an input page: the drop zone until the files are in, then their list."""

from functools import partial
from html import escape
from typing import Any

import streamlit as st

from metrics.assembly.description import read_as
from metrics.assembly.roles import ROLES, UNUSED
from metrics.assembly.systems import lacking
from metrics.examples import EXAMPLES, example_zip

from .adjust import adjust
from .desk import Desk, Item
from .link import follow_link, update_link
from .site import PAGES
from .text import show_error
from .uploads import drop_zone
from .widgets import download, footer


def require_files(desk: Desk, what_to_drop: str, samples: dict[str, str]) -> None:
    """Draw the title and the files, and stop the page unless there is something to evaluate."""
    st.title(PAGES[desk.kind].title, anchor=False)
    follow_link(desk)
    desk.refresh()
    update_link(desk)
    roles = desk.roles()
    needed = lacking(desk.kind, roles)
    for refusal in desk.refusals:
        show_error(refusal)
    if desk.refusals:
        st.button("Dismiss", on_click=desk.refusals.clear, type="tertiary", icon=":material/close:")

    if desk.items:
        order = [*ROLES[desk.kind], UNUSED]
        with st.sidebar:
            if desk.holds_example:
                st.caption(f"**Example.** {EXAMPLES[desk.kind]}")
            for item in sorted(desk.items, key=lambda item: order.index(roles[item.part])):
                _show_item(desk, item, roles[item.part])
            if not needed:
                drop_zone(
                    "Add files" if not desk.holds_example else "Replace with your files",
                    desk.kind,
                    desk.add,
                )
            st.button(
                "Remove all",
                on_click=desk.remove,
                args=tuple(desk.items),
                type="tertiary",
                icon=":material/delete:",
            )
            if desk.holds_example:
                _offer_templates(desk)
    if not needed:
        return

    if desk.items:
        st.info(
            f"Now add {needed}. If a file got the wrong role, change it with Adjust beside its "
            "name."
        )
    else:
        st.markdown(PAGES[desk.kind].gives)
    drop_zone(what_to_drop, desk.kind, desk.add)
    if not desk.items:
        with footer():
            icon = ":material/play_arrow:"
            st.button("Try an example", on_click=desk.load_example, type="primary", icon=icon)
            st.caption(EXAMPLES[desk.kind])
            _offer_templates(desk)
    for column, (caption, sample) in zip(st.columns(len(samples)), samples.items(), strict=True):
        column.caption(caption)
        column.code(sample, language=None)
    st.stop()


def _offer_templates(desk: Desk) -> None:
    name = f"rankscope-example-{desk.kind}.zip"
    download("The example's files", name, partial(example_zip, desk.kind))


def _show_item(desk: Desk, item: Item, role: str) -> None:
    key, meaning = desk.key("item", item.number), ROLES[desk.kind].get(role, "Not used")
    box = st.container(gap=None)
    with box.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center"):
        st.html(f'<div class="loaded">{escape(item.part.name)}</div>')
        quiet: dict[str, Any] = {"type": "tertiary", "size": "small"}
        menu = st.popover("Adjust", key=f"{key}.adjust", on_change="rerun", **quiet)
        st.button(
            "",
            icon=":material/close:",
            key=f"{key}.remove",
            on_click=desk.remove,
            args=(item,),
            **quiet,
        )
    box.html(f'<div class="read-as"><b>{meaning}</b> · {escape(read_as(item.part, role))}</div>')
    if menu.open:
        with menu:
            adjust(desk, item, role)
