"""Begin a session with what ``rankscope open`` or ``Scoreboard.show`` gave this server."""

import streamlit as st

from metrics import InputError
from metrics.serving.handover import Handover

from .batch import Batch
from .link import BOARD, names_files
from .page_state import PageState

_DONE = "handover.done"


def receive() -> str | None:
    """On a session's first run, load it, and name the page that holds it."""
    if _DONE in st.session_state or names_files():
        st.session_state[_DONE] = True
        return None
    key = st.query_params.get(BOARD)
    try:
        handover = Handover.received(key)
    except InputError as error:
        handover = None
        st.session_state["start.refusals"] = [error.note]
    if handover:
        state = PageState.of(handover.spec.kind)
        state.add(Batch.handed_over(handover))
        state.board_key = key
    st.session_state[_DONE] = True
    if handover:
        return handover.spec.kind
    return "start" if key else None
