"""Why another tool gives another number."""

import streamlit as st

from metrics.engine.expectation import expect
from metrics.engine.sensitivity import explain, sorted_out
from metrics.errors import InputError
from metrics.report.board import Board, Row
from metrics.report.html_tables import settings_table

from ..state.page_state import PageState
from ..widgets.display import choose_row, controls, csv_button, footer, worked_out
from ..widgets.text import literal, show_error


def show_conventions(state: PageState, board: Board) -> None:
    choose = state.choices
    with controls():
        row = choose_row(state, board)
        measure = choose.select(
            "expected_measure",
            "Measure",
            board.measures,
            board.leading_measure,
            accept_new_options=True,
            width=170,
            help="Pick one, or type any other.",
        )
        tip = "A number from a paper or another tool. It is matched to the digits typed."
        expected = choose.text(
            "expected", "I expected", placeholder="0.5767 or 57.67", width=170, help=tip
        )
    with st.container():
        if expected.strip():
            _show_answer(row, measure, expected)

    if row.source.is_large and not choose.is_on("explain"):
        with footer():
            st.button("Try each convention", on_click=choose.update, args=({"explain": "1"},))
            st.caption("It ranks the data again several times, which takes a while at this size.")
        return
    means = worked_out(row, "Trying each convention", explain, tuple(board.measures))
    presets, moving, idle = sorted_out(means)
    for title, settings in (("preset", presets), ("one switch changed", moving)):
        if settings:
            st.html(
                settings_table(title, means, settings, row.conventions, choose.is_on("percent"))
            )
    with footer():
        unmoved = f" No figure changes with {', '.join(idle)}." if idle else ""
        st.caption(
            literal(f"Grey figures are the same as now. To set a switch, open More.{unmoved}")
        )
        csv_button(board, "conventions", means.reset_index)


def _show_answer(row: Row, measure: str, expected: str) -> None:
    try:
        answer = worked_out(row, "Looking for that number", expect, measure, expected)
    except InputError as error:
        show_error(error)
    else:
        (st.success if answer.matches else st.info)(literal(str(answer)))
