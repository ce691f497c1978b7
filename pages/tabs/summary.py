"""The answer first: the table of means, the leading plot, and what to know about them."""

import streamlit as st

from metrics.report import tables
from metrics.report.board import Board
from metrics.report.html_tables import legend, summary_table

from ..state.page_state import PageState
from ..widgets.display import csv_button, footer, show_table
from ..widgets.text import literal, show_list
from .curves import curve_options, holding, show_curve
from .unjudged import show_reversal


def show_summary(state: PageState, board: Board) -> None:
    choose = state.choices
    intervals = choose.is_on("intervals", True)
    st.html(summary_table(board, choose.is_on("percent"), intervals))
    with footer():
        st.caption(literal(legend(board, intervals)))
        csv_button(board, "summary", lambda: tables.summary(board))

    show_reversal(state, board)
    if gap := board.trec_eval_gap():
        with footer():
            st.markdown(f":material/info: {literal(gap)}", width="content")
            switch = {"preset": "trec_eval"}
            st.button("Switch to trec_eval", on_click=choose.update, args=(switch,), size="small")

    curve = "precision" if state.kind == "features" else "recall"
    show_curve(state, holding(state, board, curve), curve)
    with footer():
        curve_options(state, board)

    if notes := [note for note in board.notes if not note.is_warning and note.topic != "ties"]:
        st.subheader("Notes", anchor=False)
        show_list(notes)
    left_out = tables.left_out(board)
    if len(left_out):
        with st.expander("Which queries were skipped or missing"):
            show_table(left_out, "The queries that were skipped or missing")
            csv_button(board, "skipped-and-missing", lambda: left_out)
