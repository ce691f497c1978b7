"""The working of a tiny input, all of it at once."""

import streamlit as st

from metrics.analysis.working import workable_measures
from metrics.io.truth import ASSUMED
from metrics.measures.names import what_it_tells
from metrics.report import html
from metrics.report.view import measure_of
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import choose_row, small_print
from ..widgets.pasting import are_in_sight


def choose_worked_measure(state: PageState, board: Results, title: str) -> tuple[str, Results]:
    """Return any common measure, and the results with it."""
    labels = workable_measures(board)
    label = state.choices.select(
        "working", title, labels, measure_of(state.choices, board), width=150
    )
    return label, board.with_measures([label])


def show_working(state: PageState, board: Results) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        label, board = choose_worked_measure(state, board, "Show the working for")
        row = choose_row(state, board)
        words = [what_it_tells(label, row.conventions)]
        words += [note for note in row.result.notes if note.topic == ASSUMED]
        if state.items and are_in_sight(state):
            words.append("You can change the numbers in the sidebar.")
        small_print(" ".join(words))
    st.html(html.whole_working(board, row, label))
