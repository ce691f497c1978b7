"""The working of a tiny input, all of it at once."""

import streamlit as st

from metrics.analysis.working import workable_measures
from metrics.measures.names import what_it_tells
from metrics.report import html
from metrics.report.view import measure_of
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import choose_row, controls, small_print


def choose_worked_measure(state: PageState, board: Results, title: str) -> tuple[str, Results]:
    """Return any common measure, and the results with it."""
    labels = workable_measures(board)
    label = state.choices.select(
        "working", title, labels, measure_of(state.choices, board), width=150
    )
    return label, board.with_measures([label])


def show_working(state: PageState, board: Results) -> None:
    with controls():
        label, board = choose_worked_measure(state, board, "The working of")
        row = choose_row(state, board)
        small_print(what_it_tells(label, row.conventions))
    st.html(html.whole_working(board, row, label))
