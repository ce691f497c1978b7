"""The answer first: the table of means, the leading plot, and what to know about them."""

import streamlit as st

from metrics.engine.summary import TieNote
from metrics.errors import Alert
from metrics.report import tables
from metrics.report.board import Board
from metrics.report.html_tables import legend, summary_table

from .curves_tab import curve_options, show_curve
from .desk import Desk
from .settings import preset_key
from .text import literal, show_list
from .widgets import csv_button, in_percent


def show_summary(desk: Desk, board: Board) -> None:
    st.html(summary_table(board, in_percent(desk)))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(
            literal(legend(board)) + (" The example's data is synthetic." * desk.holds_example)
        )
        csv_button(board, "summary", lambda: tables.summary(board))

    if gap := board.trec_eval_gap():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/info: {literal(gap)}", width="content")
            switch = {preset_key(desk, board.rows[0].source): "trec_eval"}
            st.button(
                "Switch to trec_eval",
                on_click=st.session_state.update,
                args=(switch,),
                size="small",
            )

    plot = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        options = curve_options(desk, board)
    with plot:
        show_curve(board, "precision" if desk.kind == "features" else "recall", *options)

    if notes := [note for note in board.notes if not isinstance(note, Alert | TieNote)]:
        st.subheader("Notes", anchor=False)
        show_list(notes)
    left_out = tables.left_out(board)
    if len(left_out):
        with st.expander("Which queries were skipped or missing"):
            st.dataframe(left_out, hide_index=True, alt="The queries that were skipped or missing")
            csv_button(board, "skipped-and-missing", lambda: left_out)
