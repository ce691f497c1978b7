"""The answer first: the table of means, the leading plot, and what to know about them."""

import streamlit as st

from metrics.engine.summary import TieNote
from metrics.errors import Alert
from metrics.report import tables
from metrics.report.board import Board
from metrics.report.html_tables import legend, summary_table

from .curves_tab import curve_options, holding, show_curve
from .desk import Desk
from .text import literal, show_list
from .unjudged_view import show_reversal
from .widgets import csv_button, footer, show_table


def show_summary(desk: Desk, board: Board) -> None:
    choose = desk.choices
    intervals = choose.is_on("intervals", True)
    st.html(summary_table(board, choose.is_on("percent"), intervals))
    with footer():
        st.caption(literal(legend(board, intervals)))
        csv_button(board, "summary", lambda: tables.summary(board))

    show_reversal(desk, board)
    if gap := board.trec_eval_gap():
        with footer():
            st.markdown(f":material/info: {literal(gap)}", width="content")
            switch = {"preset": "trec_eval"}
            st.button("Switch to trec_eval", on_click=choose.update, args=(switch,), size="small")

    curve = "precision" if desk.kind == "features" else "recall"
    show_curve(desk, holding(desk, board, curve), curve)
    with footer():
        curve_options(desk, board)

    if notes := [note for note in board.notes if not isinstance(note, Alert | TieNote)]:
        st.subheader("Notes", anchor=False)
        show_list(notes)
    left_out = tables.left_out(board)
    if len(left_out):
        with st.expander("Which queries were skipped or missing"):
            show_table(left_out, "The queries that were skipped or missing")
            csv_button(board, "skipped-and-missing", lambda: left_out)
