"""Of a grid, the tabs show a few systems: those picked in the leaderboard, or else the usual."""

from collections.abc import Callable

import streamlit as st

from metrics.analysis.pivot import Pivot, pivot_of
from metrics.formatting import preview_list
from metrics.report.curve_figures import USUAL_CURVES
from metrics.report.view import layout_of, sorted_by, usual_selection
from metrics.results import Results

from ..state import selection
from ..state.page_state import PageState
from ..widgets.display import footer
from ..widgets.messages import literal
from ..widgets.progress import progress_bar

Tab = Callable[[PageState, Results], None]


def shown_pivot(state: PageState, board: Results) -> Pivot:
    pivot = pivot_of(board, layout_of(state.choices, board))
    return sorted_by(pivot, state.choices.get("sort"))


def selected_board(state: PageState, board: Results) -> Results:
    """Only these systems get their curves and ranks worked out."""
    names = selection.selected(state.choices, board.systems)
    names = names or usual_selection(shown_pivot(state, board))
    with progress_bar("Working out the curves and ranks") as progress:
        sources = {name: board.sources[name] for name in names}
        return board.changed(sources, progress, curves=USUAL_CURVES, ranks=True)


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
            st.markdown(f"**Showing {share},** from the start of the leaderboard.", wrap=True)
            back = ({"tab": "Leaderboard"},)
            st.button("Pick others", on_click=choose.update, args=back, size="small")


def on_selection(view: Tab) -> Tab:
    def show(state: PageState, board: Results) -> None:
        few = selected_board(state, board)
        show_selection(state, board, few)
        view(state, few)

    return show
