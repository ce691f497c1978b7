"""Of a grid, the tabs show a few systems: those picked in the leaderboard, or else the usual."""

import streamlit as st

from metrics.formatting import preview_list
from metrics.report.view import selected_results
from metrics.results import Results

from ..state import selection
from ..state.page_state import PageState
from ..widgets.display import footer
from ..widgets.messages import literal
from ..widgets.progress import progress_bar


def selected_board(state: PageState, board: Results) -> Results:
    """Only these systems get their curves and ranks worked out."""
    with progress_bar("Working out the curves and ranks") as progress:
        return selected_results(state.choices, board, progress)


def show_selection(state: PageState, board: Results, few: Results) -> None:
    choose = state.choices
    share = f"{len(few.systems)} of {len(board.systems)} systems"
    with st.container(key="selection"), footer():
        if selection.selected(choose, board.systems):
            st.markdown(
                f"**Selected, {share}:** {literal(preview_list(few.systems, 3))}", wrap=True
            )
            st.button("Clear selection", on_click=selection.clear, args=(choose,), size="small")
        else:
            names = literal(preview_list(few.systems, 3))
            st.markdown(f"**Showing {share},** the best of the leaderboard: {names}", wrap=True)
            back = ({"tab": "Summary"},)
            st.button("Pick others", on_click=choose.update, args=back, size="small")
