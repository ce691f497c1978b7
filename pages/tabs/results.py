"""The results area that all three input pages share."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.errors import InputError
from metrics.notes import Note
from metrics.report.board import Board

from ..state.page_state import PageState
from ..widgets.display import show_tabs
from ..widgets.progress import progress_bar
from ..widgets.settings import choose_request
from ..widgets.text import literal, show_error
from .breakdown import show_breakdown
from .compare import show_comparison
from .conventions import show_conventions
from .curves import USUAL_CURVES, show_curves
from .export import show_export
from .queries import show_queries
from .query_dialog import show_open_query
from .summary import show_summary

_TABS = {
    "Summary": show_summary,
    "Curves": show_curves,
    "Queries": show_queries,
    "Compare": show_comparison,
    "Breakdown": show_breakdown,
    "Conventions": show_conventions,
    "Export": show_export,
}


def show_results(state: PageState, row: DeltaGenerator, **scoring: Any) -> None:
    """Finish the page's settings ``row``, evaluate its systems, and show the tabs."""
    state.scoring = scoring
    with st.spinner("Reading"):
        systems, errors = state.systems()
    # One container however many messages there are, so that the tabs below keep their place.
    messages = st.container()
    try:
        with messages:
            for error in (*errors, *state.extras().errors):
                show_error(error)
            if not systems:
                return
            with row:
                request = state.request = choose_request(state, next(iter(systems.values())))
            with progress_bar("Evaluating") as progress:
                board = Board(systems, replace(request, curves=USUAL_CURVES), progress)
            for note in board.notes:
                if Note.of(note).is_warning:
                    st.warning(literal(note), icon=":material/warning:")
        _show_board(state, board)
    except InputError as error:
        show_error(error)


def _show_board(state: PageState, board: Board) -> None:
    show_open_query(state, board)  # first, as it is what the user is waiting for
    show_tabs(state.choices, _TABS, state, board)
    st.caption(f"`{board.signature}`", help="The signature: every convention behind these numbers.")
