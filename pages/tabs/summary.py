"""The answer first: who leads, a few means, the leading plot, and what to know about them."""

import streamlit as st

from metrics.analysis.headline import headlines, meaning_of
from metrics.analysis.reported import with_reported_means
from metrics.analysis.summary import summary
from metrics.analysis.unjudged import reversals
from metrics.analysis.working import is_tiny
from metrics.inputs.reported import REPORTED
from metrics.io.doubts import GUESSES
from metrics.report import html, tables
from metrics.report.report import trec_eval_gap
from metrics.report.view import comparison_of
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import Height, csv_button, footer, show_table, small_print
from ..widgets.messages import offer_cures, show_list, worded
from ..widgets.published import offer_published, show_left_out
from ..widgets.summary_table import choose_extras, show_summary_table, table_view_of
from .curves import curve_options, show_leading_curve
from .gallery import failures_button
from .working import show_working

_FEW_ROWS = 4


def show_summary(state: PageState, board: Results) -> None:
    choose = state.choices
    view = table_view_of(choose, board)
    test = comparison_of(choose, board).test
    with st.container(key="first-screen", gap="xsmall"):
        lines = headlines(board, view.main, choose.is_on("percent"), test)
        with footer():
            st.html(html.headline(lines))
            _offer_to_leave_out(state, board)
            failures_button(state, board, lines[0].row)
        if not is_tiny(board):  # or else the working says it
            st.html(html.meaning(meaning_of(board, lines, view.main)))
        show_summary_table(state, board, view)
        with footer():
            small_print(html.legend(board, choose.is_on("intervals"), view))
            tip = "Show 95% intervals, and how far ties could move a value. Hover also shows them."
            choose.toggle("intervals", "Intervals", help=tip)
            choose_extras(choose, board)
            with st.popover("Plot", type="tertiary", icon=":material/show_chart:"):
                curve_options(state, board)
            if not board.is_grid:
                offer_published(state, board, view.measures)
            csv_button(board, "summary", lambda: with_reported_means(board, summary(board)), "CSV")
        _show_reversal(state, board)
        show_left_out(board)
        if is_tiny(board):
            show_working(state, board)
        # The plot takes what is left of the screen, unless the rest has left it too little.
        has_room = len(board.rows) <= _FEW_ROWS and not is_tiny(board)
        height: Height = "stretch" if has_room else 420
        show_leading_curve(state, board, height, by_system=True)  # as the table is
    _show_notes(state, board)


def _offer_to_leave_out(state: PageState, board: Results) -> None:
    if any(row.result.unanswered.any() for row in board.main_rows):
        change = {f"{state.settings.preset}.missing": "skip"}
        label = "Leave out the missing queries"
        st.button(label, on_click=state.choices.update, args=(change,), size="small")


def _show_reversal(state: PageState, board: Results) -> None:
    for warning in reversals(board):
        with footer():
            small_print(worded(warning), is_warning=True)
            view = {"tab": "Unjudged", "unjudged.seen": "1"}
            st.button("See more", on_click=state.choices.update, args=(view,), size="small")


def _show_notes(state: PageState, board: Results) -> None:
    if gap := trec_eval_gap(board):
        with footer():
            small_print(worded(gap))
            offer_cures(gap, state)
    if notes := [
        note
        for note in board.notes
        if not note.is_warning and note.topic not in ("ties", GUESSES, REPORTED)
    ]:
        st.subheader("Notes", anchor=False)
        show_list(notes)
    left_out = tables.left_out(board)
    if len(left_out):
        with st.expander("Which queries were skipped or missing"):
            show_table(left_out, "The queries that were skipped or missing")
            csv_button(board, "skipped-and-missing", lambda: left_out)
