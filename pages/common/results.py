"""The results area that all three input pages share."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.errors import Alert, InputError
from metrics.report.board import Board

from .breakdown_tab import show_breakdown
from .compare_tab import show_comparison
from .conventions_tab import show_conventions
from .curves_tab import USUAL_CURVES, show_curves
from .desk import Desk
from .export_tab import show_export
from .progress import progress_bar
from .queries_tab import show_queries
from .query_dialog import show_open_query
from .settings import choose_request
from .summary_tab import show_summary
from .text import literal, show_error
from .widgets import show_tabs

_TABS = {
    "Summary": show_summary,
    "Curves": show_curves,
    "Queries": show_queries,
    "Compare": show_comparison,
    "Breakdown": show_breakdown,
    "Conventions": show_conventions,
    "Export": show_export,
}


def show_results(desk: Desk, row: DeltaGenerator, **scoring: Any) -> None:
    """Finish the page's settings ``row``, evaluate its systems, and show the tabs."""
    desk.scoring = scoring
    with st.spinner("Reading"):
        systems, errors = desk.systems()
    # One container however many messages there are, so that the tabs below keep their place.
    messages = st.container()
    try:
        with messages:
            for error in (*errors, *desk.extras().errors):
                show_error(error)
            if not systems:
                return
            with row:
                request = desk.request = choose_request(desk, next(iter(systems.values())))
            with progress_bar("Evaluating") as progress:
                board = Board(systems, replace(request, curves=USUAL_CURVES), progress)
            for note in board.notes:
                if isinstance(note, Alert):
                    st.warning(literal(note), icon=":material/warning:")
        _show_board(desk, board)
    except InputError as error:
        show_error(error)


def _show_board(desk: Desk, board: Board) -> None:
    show_open_query(desk, board)  # first, as it is what the user is waiting for
    show_tabs(desk.choices, _TABS, desk, board)
    st.caption(f"`{board.signature}`", help="The signature: every convention behind these numbers.")
