"""The judging set that this session has open. The page's address holds its id."""

import streamlit as st

from metrics import InputError
from metrics.judging import JudgingSet, delete_set

from ..state import site
from ..widgets.messages import show_error

PARAMETER = "set"

_OPEN, _SEEN = "judge.open", "judge.seen"


def current_set() -> JudgingSet | None:
    judging: JudgingSet | None = st.session_state.get(_OPEN)
    wanted = st.query_params.get(PARAMETER)
    if wanted and not (judging and judging.id == wanted):
        try:
            judging = JudgingSet.open(wanted)
        except InputError as error:
            judging = None
            show_error(error)
    if judging:
        enter(judging)
    return judging


def enter(judging: JudgingSet) -> None:
    st.session_state[_OPEN] = earlier_sets()[judging.id] = judging
    if st.query_params.get(PARAMETER) != judging.id:
        st.query_params[PARAMETER] = judging.id


def go_to(judging: JudgingSet | None) -> None:
    """From a callback on any page: to this set, or else to the form for a new one."""
    st.session_state[_OPEN] = judging
    site.send_to("judge")


def leave() -> None:
    st.session_state.pop(_OPEN, None)
    st.query_params.clear()


def discard(key: str) -> None:
    delete_set(key)
    if earlier_sets().pop(key, None) is st.session_state.get(_OPEN):
        st.session_state.pop(_OPEN, None)
    st.query_params.pop(PARAMETER, None)


def earlier_sets() -> dict[str, JudgingSet]:
    """Those that this session has had open, by id, the newest last."""
    seen: dict[str, JudgingSet] = st.session_state.setdefault(_SEEN, {})
    return seen
