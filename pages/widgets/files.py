"""The top of an input page: the drop zone until the files are in, then their list."""

from functools import partial
from typing import Any

import streamlit as st

from metrics.examples import EXAMPLES, example_zip
from metrics.inputs import ROLES, UNUSED, read_as
from metrics.report import html

from ..state.link import follow_link, update_link
from ..state.page_state import PageState
from ..state.site import PAGES, send_to
from .adjust import adjust
from .display import download, footer
from .messages import show_error
from .uploads import drop_zone


def require_files(state: PageState, what_to_drop: str, samples: dict[str, str]) -> None:
    """Draw the title and the files, and stop the page unless there is something to evaluate."""
    st.title(PAGES[state.kind].title, anchor=False)
    follow_link(state)
    state.refresh()
    update_link(state)
    roles, needed = state.inputs.roles, state.inputs.lacking
    for refusal in state.refusals:
        show_error(refusal)
    if state.refusals:
        st.button(
            "Dismiss", on_click=state.refusals.clear, type="tertiary", icon=":material/close:"
        )

    if state.items:
        order = [*ROLES[state.kind], UNUSED]
        with st.sidebar:
            if state.holds_example:
                st.caption(f"**Example.** {EXAMPLES[state.kind]}")
            for number in sorted(
                state.items, key=lambda n: order.index(roles[state.items[n].part])
            ):
                _show_input(state, number)
            if not needed:
                drop_zone(
                    "Add files" if not state.holds_example else "Replace with your files",
                    state.kind,
                    state.add,
                )
            st.button("Remove all", on_click=state.clear, type="tertiary", icon=":material/delete:")
            if state.holds_example:
                _offer_templates(state)
            else:
                _offer_other_pages(state)
    if not needed:
        return

    if state.items:
        st.info(
            f"Now add {needed}. If a file got the wrong role, change it with Adjust beside its "
            "name."
        )
    else:
        st.markdown(PAGES[state.kind].gives)
    drop_zone(what_to_drop, state.kind, state.add)
    if not state.items:
        with footer():
            icon = ":material/play_arrow:"
            st.button("Try an example", on_click=state.load_example, type="primary", icon=icon)
            st.caption(EXAMPLES[state.kind])
            _offer_templates(state)
    for column, (caption, sample) in zip(st.columns(len(samples)), samples.items(), strict=True):
        column.caption(caption)
        column.code(sample, language=None)
    st.stop()


def _offer_other_pages(state: PageState) -> None:
    def move(kind: str) -> None:
        state.move_to(PageState.of(kind))
        send_to(kind)

    with st.container(gap=None):
        st.caption("On the wrong page? Move the files to")
        with st.container(horizontal=True):
            for kind in (kind for kind in ROLES if kind != state.kind):
                tip = "They replace what that page holds." if PageState.of(kind).items else None
                st.button(
                    PAGES[kind].title,
                    state.key("move", kind),
                    tip,
                    move,
                    (kind,),
                    type="tertiary",
                    icon=PAGES[kind].icon,
                )


def _offer_templates(state: PageState) -> None:
    name = f"rankscope-example-{state.kind}.zip"
    download("The example's files", name, partial(example_zip, state.kind))


def _show_input(state: PageState, number: int) -> None:
    part, inputs, key = state.items[number].part, state.inputs, state.key("item", number)
    role = inputs.roles[part]
    idle = role == UNUSED or (part in inputs.unused and not inputs.lacking)
    meaning = "Not used" if idle else ROLES[state.kind][role]
    box = st.container(gap=None)
    with box.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center"):
        st.html(html.macros("lists").file_name(part.name))
        quiet: dict[str, Any] = {"type": "tertiary", "size": "small"}
        menu = st.popover("Adjust", key=f"{key}.adjust", on_change="rerun", **quiet)
        st.button(
            "",
            icon=":material/close:",
            key=f"{key}.remove",
            on_click=state.remove,
            args=(number,),
            **quiet,
        )
    box.html(html.macros("lists").read_as(meaning, read_as(part, role)))
    if menu.open:
        with menu:
            adjust(state, number, role)
