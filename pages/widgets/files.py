"""The top of an input page: the drop zone until the files are in, then their list."""

from functools import partial
from typing import Any, NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.examples import EXAMPLES, example_zip
from metrics.formatting import pluralize, preview_list
from metrics.inputs import folders
from metrics.inputs.given import Input
from metrics.inputs.previews import read_as
from metrics.inputs.roles import ROLES, UNUSED
from metrics.report.writers import macros

from ..state import examples
from ..state.link import follow_link, update_link
from ..state.page_state import PageState
from ..state.site import PAGES, send_to
from .adjust import adjust
from .display import download, footer, mount
from .feedback import show_feedback
from .mapping import map_fields_if_needed
from .messages import literal, show_errors
from .pasting import are_in_sight, offer_editing, paste_box
from .saved import offer_saved_systems, show_saved
from .sharing import offer_sharing, show_changes
from .uploads import drop_zone


def require_files(state: PageState, what_to_drop: str, samples: dict[str, str]) -> DeltaGenerator:
    """Draw the title and the files, and stop the page unless there is something to evaluate.

    Returns a place under the files for the factors.
    """
    st.title(PAGES[state.kind].title, anchor=False)
    mount("address", key=state.key("history"))
    follow_link(state)
    state.refresh()
    update_link(state)
    needed = state.lacking
    with st.container():  # always there, so that what follows keeps its place
        show_feedback()
        show_changes(state)
    show_errors([*state.refusals, *(state.inputs.unread if needed else ())])
    if state.refusals:
        st.button(
            "Dismiss", on_click=state.refusals.clear, type="tertiary", icon=":material/close:"
        )

    if not state.is_empty:
        with st.sidebar:
            offer_sharing(state)
            if state.holds_example:
                st.caption(f"**Example.** {examples.DESCRIPTIONS[examples.held(state)]}")
            if state.shown:
                st.caption(f"From Python: {literal(preview_list(state.shown, 12))}.")
            _show_inputs(state, state.items)
            if state.items and are_in_sight(state):
                st.caption("Change a number, then press Ctrl+Enter or click elsewhere.")
            factors = st.container()
            if not needed:
                drop_zone(
                    "Add files" if not state.holds_example else "Replace with your files",
                    state.kind,
                    state.add,
                )
            if not (needed or state.shown):
                offer_saved_systems(state)
            st.button("Remove all", on_click=state.clear, type="tertiary", icon=":material/delete:")
            if state.holds_example:
                _offer_templates(state)
            elif not state.shown:
                _offer_other_pages(state)
    if state.kind == "runs":
        map_fields_if_needed(state)
    if needed:
        _ask_for_files(state, needed, what_to_drop, samples)
    return factors


def _ask_for_files(
    state: PageState, needed: str, what_to_drop: str, samples: dict[str, str]
) -> NoReturn:
    show_saved(state)
    if state.items:
        st.info(
            f"Now add {needed}. If a file got the wrong role, change it with Adjust beside its "
            "name."
        )
    else:
        st.markdown(PAGES[state.kind].gives)
    dropping, pasting = st.columns(2, gap="large")
    with dropping:
        drop_zone(what_to_drop, state.kind, state.add)
    with pasting:
        paste_box(state.kind, list(state.by_file()), state.add)
    if not state.items:
        with footer():
            icon = ":material/play_arrow:"
            st.button("Try an example", on_click=state.load_example, type="primary", icon=icon)
            st.caption(EXAMPLES[state.kind])
            _offer_templates(state)
        with footer():
            icon = ":material/calculate:"
            st.button("Try a worked example", on_click=state.load_worked_example, icon=icon)
            st.caption("It is small enough to check by hand, and you can change its numbers.")
        if state.kind == examples.GRID_KIND:
            with footer():
                st.button("Try a grid", on_click=examples.load_grid, icon=":material/table_chart:")
                st.caption(examples.DESCRIPTIONS[examples.GRID])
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
    name = examples.held(state)
    download("The example's files", f"rankscope-example-{name}.zip", partial(example_zip, name))


def _place(state: PageState, number: int) -> tuple[int, int]:
    role = state.inputs.roles[state.items[number].part]
    return [*ROLES[state.kind], UNUSED].index(role), number


def _show_inputs(state: PageState, inputs: dict[int, Input], depth: int = 0) -> None:
    """A few are listed by role. Many fold to a line for each folder or bundle."""
    if len(inputs) <= folders.MOST_LINES:
        for number in sorted(inputs, key=partial(_place, state)):
            _show_input(state, number)
        return
    branches = folders.branches(inputs, depth)
    whole = state.key("all", depth, min(inputs))
    is_cut = len(branches) > 2 * folders.MOST_LINES and not st.session_state.get(whole)
    for branch in branches[: folders.MOST_LINES if is_cut else None]:
        if len(branch.inputs) == 1:
            _show_input(state, *branch.inputs)
        else:
            _show_branch(state, branch)
    if is_cut:
        label = f"Show all {len(branches):,}"
        shown = ({whole: True},)
        st.button(label, f"{whole}.show", None, st.session_state.update, shown, type="tertiary")


def _show_branch(state: PageState, branch: folders.Branch) -> None:
    key = state.key("branch", branch.depth, min(branch.inputs))
    size = pluralize(branch.files, "file") if branch.files > 1 else f"{len(branch.inputs)} inputs"
    idle = len({item.part for item in branch.inputs.values()}.intersection(state.inputs.unused))
    if idle and not state.lacking:
        size += f", {idle} not used"
    label = f"{literal(branch.name)} :gray[· {size}]"
    fold = st.expander(label, key=key, on_change="rerun", type="compact")
    if fold.open:
        with fold:
            _show_inputs(state, branch.inputs, branch.depth)
            numbers = tuple(branch.inputs)
            st.button("Remove these", f"{key}.drop", None, state.remove, numbers, size="small")


def _show_input(state: PageState, number: int) -> None:
    part = state.items[number].part
    inputs = state.inputs
    key = state.key("item", number)
    role = inputs.roles[part]
    idle = role == UNUSED or (part in inputs.unused and not state.lacking)
    meaning = "Not used" if idle else ROLES[state.kind][role]
    box = st.container(gap=None)
    with box.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center"):
        st.html(macros("lists").file_name(part.name))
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
    box.html(macros("lists").read_as(meaning, read_as(part, role)))
    in_sight = are_in_sight(state)
    if in_sight and number == max(state.by_file()[part.file], key=partial(_place, state)):
        with box:
            offer_editing(state, number)
    if menu.open:
        with menu:
            if not in_sight:
                offer_editing(state, number, width=440)
            adjust(state, number, role)
