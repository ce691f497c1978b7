"""The one place to copy a page's link, to save it under a name, and to learn how long it lasts."""

from contextlib import suppress

import streamlit as st

from metrics import InputError, storage
from metrics.notes import Note
from metrics.scoreboard import scoreboard_of

from ..state.batch import Origin
from ..state.link import has_link, is_storing
from ..state.page_state import PageState
from .messages import show_warning
from .saved import attempt, name_form, tell_deleted
from .scripts import mount
from .text import literal


def offer_sharing(state: PageState) -> None:
    saved: list[storage.Saved] = []
    attempt(lambda: saved.extend(storage.saved_evaluations()))
    own = _own(state, saved)
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            if has_link(state):
                mount("copy_link", key=state.key("copy"), width="content")
            if is_storing() and not state.shown:
                _offer_saving(state, saved, bool(own))
        if words := _how_long(state, own):
            st.caption(words)


def _own(state: PageState, saved: list[storage.Saved]) -> list[storage.Saved]:
    """The names that the page's files have been saved under."""
    return [one for one in saved if one.evaluation == state.keeping.id]


def how_long(state: PageState) -> str:
    """What the sidebar would say now."""
    saved: list[storage.Saved] = []
    with suppress(InputError):  # which the sidebar tells
        saved = storage.saved_evaluations() if state.keeping.id else []
    return _how_long(state, _own(state, saved))


def _how_long(state: PageState, own: list[storage.Saved]) -> str:
    choices = state.workspace().choices
    if same := [one for one in own if one.choices == choices]:
        return f"Saved as {literal(same[0].name)}."
    if own:
        return f"Changed since it was saved as {literal(own[0].name)}."
    if Origin.HANDOVER in state.origins:
        return "Not stored: a reload shows what this server was started with."
    if state.keeping.id and state.needs_storing:
        return f"Kept for {storage.DAYS_KEPT} days after its last use."
    return "" if has_link(state) else "Not stored: a reload loses these files."


def _offer_saving(state: PageState, saved: list[storage.Saved], has_name: bool) -> None:
    # A new key closes the popover once the evaluation is saved.
    key = state.key("save", len(saved))
    menu = st.popover("Save", icon=":material/bookmark:", key=key, on_change="rerun", size="small")
    if not menu.open:
        return
    with menu:
        if state.inputs.lacking:
            st.caption("It can be given a name once it has results.")
        else:
            name_form(
                f"{key}.form",
                "Everyone on this server will see it on the Start page, and can open, rename or "
                "delete it. It does not expire.",
                lambda name, notes: _save(state, name, notes),
            )
        if state.keeping.id and state.needs_storing and not has_name:
            st.button(
                "Delete it from the server",
                help="Its link stops working, for everyone who has it.",
                on_click=attempt,
                args=(_delete, state),
                type="tertiary",
                icon=":material/delete:",
            )


def _save(state: PageState, name: str, notes: str) -> None:
    sources, errors = state.sources()
    if not sources:
        raise InputError("There are no results to save. ", *errors[:1])
    board = scoreboard_of(sources, state.settings, state.inputs, state.cache)
    state.keeping.save(state.inputs, name, notes, board, state.workspace().choices)


def _delete(state: PageState) -> None:
    if state.keeping.id:
        tell_deleted(storage.delete(state.keeping.id))
        state.clear()


def show_changes(state: PageState) -> None:
    """What could not be stored, and what was replaced. Both can be put right."""
    if problem := state.needs_storing and state.keeping.problem:
        lead = "This evaluation is not stored, so a reload would lose it. "
        show_warning(Note.warning(lead, problem))
        st.button("Try to store it again", on_click=state.keeping.try_again, size="small")
    if state.replaced:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("The files that were on this page have been replaced.", width="content")
            st.button("Undo", on_click=state.undo, icon=":material/undo:", size="small")
            st.button(
                "Dismiss", state.key("let_go"), on_click=state.forget_replaced, type="tertiary"
            )
