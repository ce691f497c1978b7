"""The answer first: the table of means, the leading plot, and what to know about them."""

import streamlit as st

from metrics.inputs import GUESSES
from metrics.report import html, reversals, summary, tables, trec_eval_gap
from metrics.scoreboard import Scoreboard

from ..state.page_state import PageState
from ..widgets.display import csv_button, footer, show_table
from ..widgets.messages import offer_cures, show_list, worded
from ..widgets.text import literal
from .curves import curve_options, show_leading_curve


def show_summary(state: PageState, board: Scoreboard) -> None:
    choose = state.choices
    intervals = choose.is_on("intervals", True)
    st.html(html.summary_table(board, choose.is_on("percent"), intervals))
    with footer():
        st.caption(literal(html.legend(board, intervals)))
        csv_button(board, "summary", lambda: summary(board))

    _show_reversal(state, board)
    if gap := trec_eval_gap(board):
        with footer():
            st.markdown(f":material/info: {literal(worded(gap))}", width="content")
            offer_cures(gap, state)

    show_leading_curve(state, board)
    with footer():
        curve_options(state, board)

    if notes := [
        note for note in board.notes if not note.is_warning and note.topic not in ("ties", GUESSES)
    ]:
        st.subheader("Notes", anchor=False)
        show_list(notes)
    left_out = tables.left_out(board)
    if len(left_out):
        with st.expander("Which queries were skipped or missing"):
            show_table(left_out, "The queries that were skipped or missing")
            csv_button(board, "skipped-and-missing", lambda: left_out)


def _show_reversal(state: PageState, board: Scoreboard) -> None:
    if warnings := reversals(board):
        with footer():
            line = f"Unjudged documents could change the order. {literal(warnings[0])}"
            st.markdown(f":orange[:material/warning:] {line}", wrap=True)
            view = {"tab": "Breakdown", "view": "Unjudged"}
            st.button("See more", on_click=state.choices.update, args=(view,), size="small")
