"""What came of an action, kept until the page is next drawn."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from metrics import InputError
from metrics.notes import Note

from .messages import literal, show_error

_KEY = "feedback"


def tell(note: str) -> None:
    st.session_state.setdefault(_KEY, []).append(Note.of(note))


def attempt(action: Callable[..., object], *arguments: object, lead: str = "") -> None:
    """Run a callback's action, in which an error would otherwise be a traceback."""
    try:
        action(*arguments)
    except InputError as error:
        tell(Note.warning(lead, error.note))


attempt_saving = partial(attempt, lead="That was not saved. ")


def show_feedback() -> None:
    with st.container():  # always there, so that what follows keeps its place
        for note in dict.fromkeys(st.session_state.pop(_KEY, [])):
            if note.is_warning:
                show_error(note)
            else:
                st.success(literal(note))
