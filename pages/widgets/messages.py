"""Errors and notes, in the page's own words."""

from collections.abc import Iterable, Sequence

import streamlit as st

from metrics import InputError
from metrics.notes import Note
from metrics.report import html

from ..state.page_state import PageState
from .remedies import cure, wording
from .text import literal

_MOST_ERRORS = 3


def worded(message: InputError | str) -> str:
    return (message.note if isinstance(message, InputError) else Note.of(message)).worded(wording)


def show_error(error: InputError | str, state: PageState | None = None) -> None:
    st.error(literal(worded(error)), icon=":material/error:")
    offer_cures(error, state)


def show_errors(notes: Sequence[Note], state: PageState | None = None) -> None:
    """A folder can bring many, which must not push the results off the screen."""
    for note in notes[:_MOST_ERRORS]:
        show_error(note, state)
    if rest := notes[_MOST_ERRORS:]:
        with st.expander(f"And {len(rest):,} more"):
            show_list(rest)


def show_warning(note: str, state: PageState | None = None) -> None:
    st.warning(literal(worded(note)), icon=":material/warning:")
    offer_cures(note, state)


def offer_cures(message: InputError | str, state: PageState | None) -> None:
    note = message.note if isinstance(message, InputError) else Note.of(message)
    if state is None:
        return
    if buttons := dict(filter(None, (cure(state, remedy) for remedy in note.remedies))):
        with st.container(horizontal=True):
            for label, apply in buttons.items():
                key = state.key("cure", note, label)
                st.button(literal(label), key, on_click=apply, size="small")


def show_list(notes: Iterable[str]) -> None:
    if lines := [*map(worded, notes)]:
        st.html(html.note_list(lines))
