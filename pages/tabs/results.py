"""The results area that all three input pages share."""

from dataclasses import replace

import streamlit as st

from metrics import InputError
from metrics.inputs import RANKED_BY
from metrics.report import USUAL_CURVES
from metrics.scoreboard import Scoreboard, scoreboard_of

from ..state.page_state import PageState
from ..widgets.display import controls, show_tabs
from ..widgets.messages import show_error, show_warning
from ..widgets.progress import progress_bar
from ..widgets.settings import choose_ranking, choose_settings
from .breakdown import show_breakdown
from .compare import show_comparison
from .conventions import show_conventions
from .curves import show_curves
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


def show_results(state: PageState) -> None:
    """Draw the settings, evaluate the page's systems, and show the tabs."""
    with (row := controls()):
        if state.kind in RANKED_BY:
            choose_ranking(state)
    with st.spinner("Reading"):
        sources, errors = state.sources()
    # One container however many messages there are, so that the tabs below keep their place.
    messages = st.container()
    try:
        with messages:
            for note in (*errors, *(error.note for error in state.inputs.extras.errors)):
                show_error(note, state)
            if not sources:
                return
            with row:
                state.settings = choose_settings(state, next(iter(sources.values())))
            settings = replace(state.settings, curves=USUAL_CURVES, ranks=True)
            with progress_bar("Evaluating") as progress:
                board = scoreboard_of(sources, settings, state.inputs, state.cache, progress)
            for note in board.notes:
                if note.is_warning:
                    show_warning(note, state)
        _show_board(state, board)
    except InputError as error:
        show_error(error, state)


def _show_board(state: PageState, board: Scoreboard) -> None:
    show_open_query(state, board)  # first, as it is what the user is waiting for
    show_tabs(state.choices, _TABS, state, board)
    st.caption(f"`{board.signature}`", help="The signature: every convention behind these numbers.")
