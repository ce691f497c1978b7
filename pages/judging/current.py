"""The judging set that this session has open. The page's address holds its id."""

from collections.abc import Iterator
from contextlib import suppress

import streamlit as st

from metrics import InputError
from metrics.judging.listing import note_visit, runs_beside, visited_sets
from metrics.judging.sets import JudgingSet, delete_set

from ..state import site
from ..state.link import has_link, link_of, names_files, open_link
from ..state.page_state import PageState
from ..state.visitor import this_browser
from ..widgets.messages import show_error

PARAMETER = "set"

_OPEN, _SEEN, _NOTED = "judge.open", "judge.seen", "judge.noted"


def current_set() -> JudgingSet | None:
    if names_files():  # as the form for a new set does, which Back has led to
        st.session_state.pop(_OPEN, None)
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
        _bring_back_the_runs(judging)
        remember_runs(judging)
    return judging


def enter(judging: JudgingSet) -> None:
    st.session_state[_OPEN] = earlier_sets()[judging.id] = judging
    if st.query_params.to_dict() != {PARAMETER: judging.id}:
        st.query_params.from_dict({PARAMETER: judging.id})


def _bring_back_the_runs(judging: JudgingSet) -> None:
    state = PageState.of("runs")
    if state.is_empty and not state.addresses:  # as after a reload
        with suppress(InputError), st.spinner("Reading the runs"):
            if link := runs_beside(judging, this_browser()):
                open_link(state, link)


def remember_runs(judging: JudgingSet) -> None:
    """Their link stays out of the set's address, which goes to judges who need not see them."""
    state = PageState.of("runs")
    noted = st.session_state.setdefault(_NOTED, {})
    link = link_of(state) if has_link(state) else None
    if noted.get(judging.id, "") != link:
        with suppress(InputError):  # it was deleted, which its view tells
            note_visit(judging, this_browser(), link)
        noted[judging.id] = link


def go_to(judging: JudgingSet | None) -> None:
    """Go from a callback on any page to this set, or else to the form for a new one."""
    st.session_state[_OPEN] = judging
    site.send_to("judge")


def leave() -> None:
    st.session_state.pop(_OPEN, None)
    st.query_params.clear()


def discard(key: str) -> None:
    delete_set(key, this_browser())
    if earlier_sets().pop(key, None) is st.session_state.get(_OPEN):
        st.session_state.pop(_OPEN, None)
    st.query_params.pop(PARAMETER, None)


def earlier_sets() -> dict[str, JudgingSet]:
    """Return those that this browser has had open, by id, the newest last."""
    if _SEEN not in st.session_state:
        st.session_state[_SEEN] = dict(_visited())
    seen: dict[str, JudgingSet] = st.session_state[_SEEN]
    return seen


def _visited() -> Iterator[tuple[str, JudgingSet]]:
    with suppress(InputError):  # which is told where a set is opened or made
        for key in visited_sets(this_browser()):
            with suppress(InputError):
                yield key, JudgingSet.open(key)
