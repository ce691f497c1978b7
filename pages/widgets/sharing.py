"""The one place to copy a page's link, to save it under a name, and to learn how long it lasts."""

from contextlib import suppress

import streamlit as st

from metrics import InputError
from metrics.formatting import pluralize, preview_list
from metrics.notes import Note
from metrics.results import results_of
from metrics.storage import evaluations, named

from ..state.batch import Origin
from ..state.link import has_link, is_storing
from ..state.page_state import PageState
from ..state.visitor import this_browser
from .display import mount
from .feedback import attempt, tell
from .messages import literal, show_warning
from .saved import name_form


def offer_sharing(state: PageState) -> None:
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            if has_link(state):
                mount("copy_link", key=state.key("copy"), width="content")
            if is_storing() and not state.shown:
                _offer_saving(state)
        if words := how_long(state):
            st.caption(words)


def how_long(state: PageState) -> str:
    """Return what the sidebar says now."""
    saved: list[named.NamedEvaluation] = []
    with suppress(InputError):  # which is told where the page is stored
        saved = named.saved_evaluations(this_browser()) if state.keeping.id else []
    entries = [entry for entry in saved if entry.evaluation == state.keeping.id]
    choices = state.spec.choices
    if same := [entry for entry in entries if entry.choices == choices]:
        return f"Saved as {literal(same[0].name)}."
    if entries:
        return f"Changed since it was saved as {literal(entries[0].name)}."
    if Origin.HANDOVER in state.origins:
        return "Not stored: a reload shows what this server was started with."
    if state.keeping.id and state.needs_storing:
        return f"Kept for {evaluations.DAYS_KEPT} days after its last use."
    return "" if has_link(state) else "Not stored: a reload loses these files."


def _offer_saving(state: PageState) -> None:
    # A new key closes the popover once the evaluation is saved.
    key = state.key("save", state.saves)
    menu = st.popover("Save", icon=":material/bookmark:", key=key, on_change="rerun", size="small")
    if not menu.open:
        return
    with menu:
        if state.inputs.lacking:
            st.caption("It can be given a name once it has results.")
        else:
            name_form(
                f"{key}.form",
                "Everyone on this server will see it on the Start page, and can open or rename "
                "it. It does not expire.",
                lambda name, notes: _save(state, name, notes),
            )
        if state.keeping.id and state.needs_storing:
            attempt(_offer_deleting, state, state.keeping.id)


def _offer_deleting(state: PageState, key: str) -> None:
    if not (steps := evaluations.deletable(key, this_browser())):
        return
    links = "This link"
    if others := len(steps) - 1:
        links += f", and {pluralize(others, 'other')} that this tab made,"
    icon = ":material/delete:"
    with st.expander("Delete it from the server", icon=icon, type="compact", width=340):
        st.markdown(f"{links} will stop working for everyone. Delete it?")
        st.button("Yes, delete it", on_click=attempt, args=(_delete, state, key), type="primary")


def _save(state: PageState, name: str, notes: str) -> None:
    sources, errors = state.sources()
    if not sources:
        raise InputError("There are no results to save. ", *errors[:1])
    state.save(name, notes, results_of(sources, state.settings, state.inputs, state.cache))


def _delete(state: PageState, key: str) -> None:
    if staying := evaluations.delete(key, this_browser()):
        tell(f"The evaluation was deleted. Others still use {pluralize(staying, 'file')} of it.")
    else:
        tell("The evaluation and its files were deleted.")
    state.clear()


def show_changes(state: PageState) -> None:
    """Show what could not be stored, and what was replaced. Both can be put right."""
    if problem := state.needs_storing and state.keeping.problem:
        lead = "This evaluation is not stored, so a reload would lose it. "
        show_warning(Note.warning(lead, problem))
        st.button("Try to store it again", on_click=state.keeping.try_again, size="small")
    if state.replaced:
        with st.container(horizontal=True, vertical_alignment="center"):
            what = "The files that were on this page have been replaced."
            if state.namesakes:
                names = {item.part.file for item in state.namesakes.inputs}
                replaced = sorted(names.intersection(state.replaced.by_file()))
                what = f"Replaced by a new file of the same name: {preview_list(replaced)}."
            st.caption(literal(what), width="content")
            st.button("Undo", on_click=state.undo, icon=":material/undo:", size="small")
            if state.namesakes:
                numbered = "The new file gets a number after its name, such as (2)."
                st.button("Keep both", help=numbered, on_click=state.keep_both, size="small")
            st.button(
                "Dismiss", state.key("release"), on_click=state.forget_replaced, type="tertiary"
            )
