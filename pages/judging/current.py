"""The judging set that this session has open. The page's address holds its id."""

import streamlit as st

from metrics import InputError
from metrics.judging import JudgingSet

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
    st.session_state[_OPEN] = judging
    earlier_sets()[judging.id] = len(judging.pool)
    if st.query_params.get(PARAMETER) != judging.id:
        st.query_params[PARAMETER] = judging.id


def leave() -> None:
    st.session_state.pop(_OPEN, None)
    st.query_params.clear()


def earlier_sets() -> dict[str, int]:
    """The size of each set that this session has had open, by id."""
    seen: dict[str, int] = st.session_state.setdefault(_SEEN, {})
    return seen
