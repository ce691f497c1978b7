"""Redraw only the tabs, when nothing above or beside them has changed."""

from collections.abc import Callable

import streamlit as st

from ..state.idle import mark_used
from ..state.link import update_link
from ..state.page_state import PageState
from ..state.site import is_leaving
from .sharing import how_long

# The choices that only arrange what has been evaluated. Any other redraws the whole page.
_OF_THE_VIEW = {
    *("tab", "measure", "working", "sorted", "log_axis", "tie_band"),
    *("rows", "columns", "only", "also", "against", "sort", "selected", "queries"),
    *("cause", "first", "pinned", "pictured", "pins_shown", "note", "decided"),
}


def redrawn_alone(state: PageState, draw: Callable[[], None]) -> None:
    # Streamlit keeps a fragment's closure after the files are gone, so the page holds the results.
    state.drawn = (_around(state), draw)
    is_first = True

    @st.fragment
    def part() -> None:
        nonlocal is_first
        if state.drawn is None or is_leaving():
            st.rerun()
        mark_used()
        around, draw = state.drawn
        if not is_first:
            update_link(state)
            if _around(state) != around:
                st.rerun()
        is_first = False
        draw()

    part()


def _around(state: PageState) -> tuple[object, ...]:
    choices = {k: v for k, v in state.choices.items() if k.partition(".")[0] not in _OF_THE_VIEW}
    return state.inputs, choices, how_long(state)  # which tells if a saved view has changed
