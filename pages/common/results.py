"""The results area that all three input pages share."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.errors import Alert, InputError
from metrics.report.board import Board

from .conventions_tab import show_conventions
from .curves_tab import USUAL_CURVES, show_curves
from .desk import Desk
from .progress import progress_bar
from .queries_tab import show_queries
from .settings import choose_request
from .summary_tab import show_summary
from .text import literal, show_error

_TABS = {
    "Summary": show_summary,
    "Curves": show_curves,
    "Queries": show_queries,
    "Conventions": show_conventions,
}


def settings_row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom")


def show_results(desk: Desk, row: DeltaGenerator, **scoring: Any) -> None:
    """Finish the page's settings ``row``, evaluate its systems, and show the tabs."""
    with st.spinner("Reading"):
        systems, errors = desk.systems(**scoring)
    # One container however many messages there are, so that the tabs below keep their place.
    messages = st.container()
    try:
        with messages:
            for error in errors:
                show_error(error)
            if not systems:
                return
            with row:
                request = choose_request(desk, next(iter(systems.values())))
            with progress_bar("Evaluating") as progress:
                board = Board(systems, replace(request, curves=USUAL_CURVES), progress)
            for note in board.notes:
                if isinstance(note, Alert):
                    st.warning(literal(note), icon=":material/warning:")
        _show_tabs(desk, board)
    except InputError as error:
        show_error(error)


def _show_tabs(desk: Desk, board: Board) -> None:
    key, last = desk.key("tab"), desk.key("last_tab")
    if key not in st.session_state and last in st.session_state:
        st.session_state[key] = st.session_state[last]  # tabs forget on a page switch
    for tab, (title, show) in zip(
        st.tabs(list(_TABS), key=key, on_change="rerun"), _TABS.items(), strict=True
    ):
        if tab.open:
            st.session_state[last] = title
            with tab:
                show(desk, board)
    st.caption(f"`{board.signature}`", help="The signature: every convention behind these numbers.")
