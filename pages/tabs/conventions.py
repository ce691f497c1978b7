"""Why another tool gives another number."""

import streamlit as st

from metrics import InputError, expect, explain
from metrics.analysis import registry
from metrics.report import html, sorted_out
from metrics.scoreboard import Row, Scoreboard

from ..state.page_state import PageState
from ..widgets.display import choose_row, controls, csv_button, footer
from ..widgets.messages import show_error
from ..widgets.progress import progress_bar
from ..widgets.text import literal


def show_conventions(state: PageState, board: Scoreboard) -> None:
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
            _show_answer(board, row, measure, expected)

    if row.source.is_large and not choose.is_on("explain"):
        with footer():
            st.button("Try each convention", on_click=choose.update, args=({"explain": "1"},))
            st.caption("It ranks the data again several times, which takes a while at this size.")
        return
    with progress_bar("Trying each convention") as progress:
        means = registry.for_row(board, row, explain, tuple(board.measures), progress=progress)
    presets, moving, idle = sorted_out(means)
    for title, settings in (("preset", presets), ("one switch changed", moving)):
        if settings:
            st.html(
                html.settings_table(
                    title, means, settings, row.conventions, choose.is_on("percent")
                )
            )
    with footer():
        unmoved = f" No figure changes with {', '.join(idle)}." if idle else ""
        st.caption(
            literal(f"Grey figures are the same as now. To set a switch, open More.{unmoved}")
        )
        csv_button(board, "conventions", means.reset_index)


def _show_answer(board: Scoreboard, row: Row, measure: str, expected: str) -> None:
    try:
        with progress_bar("Looking for that number") as progress:
            answer = registry.for_row(board, row, expect, measure, expected, progress=progress)
    except InputError as error:
        show_error(error)
    else:
        (st.success if answer.matches else st.info)(literal(str(answer)))
