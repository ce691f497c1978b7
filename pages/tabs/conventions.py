"""Why another tool gives another number."""

import streamlit as st

from metrics import InputError, explain
from metrics.analysis.definition import for_row
from metrics.conventions import in_words
from metrics.engine.rows import Row
from metrics.engine.sensitivity import sorted_out
from metrics.engine.suiting import is_large
from metrics.report import expected, findings, html
from metrics.report.view import measure_of
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import choose_row, controls, csv_button, footer, small_print
from ..widgets.messages import literal, show_error
from ..widgets.progress import progress_bar


def show_conventions(state: PageState, board: Results) -> None:
    choose = state.choices
    with controls():
        row = choose_row(state, board)
        tip = "A number from a paper or another tool. It is matched to the digits typed."
        typed = choose.text(
            "expected", "I expected", placeholder="0.5767 or 57.67", width=170, help=tip
        )
        measure = choose.select(
            "expected_measure",
            "Its likely measure",
            board.measures,
            measure_of(choose, board),
            accept_new_options=True,
            width=170,
            help="Pick a measure, or type any other. The rest are searched too, in every system.",
        )
        small_print("Type the other tool's number, and see which conventions would give it.")
    with st.container():
        if typed.strip():
            _show_answer(state, board, row, measure, typed)

    if is_large(row.source) and not choose.is_on("explain"):
        with footer():
            st.button("Try each convention", on_click=choose.update, args=({"explain": "1"},))
            st.caption("It ranks the data again several times, which takes a while at this size.")
        return
    with progress_bar("Trying each convention") as progress:
        means = for_row(board, row, explain, tuple(board.measures), progress=progress)
    presets, moving, idle = sorted_out(means)
    for title, settings in (("preset", presets), ("one switch changed", moving)):
        if settings:
            st.html(
                html.settings_table(
                    title, means, settings, row.conventions, choose.is_on("percent")
                )
            )
    with footer():
        names = [in_words(*setting.split("=")) for setting in idle]
        unmoved = f" No figure changes with these: {'; '.join(names)}." if idle else ""
        st.caption(
            literal(f"Grey figures are the same as now. To set a switch, open More.{unmoved}")
        )
        csv_button(board, "conventions", means.reset_index)


def _show_answer(state: PageState, board: Results, row: Row, measure: str, typed: str) -> None:
    try:
        with progress_bar("Looking for that number") as progress:
            answer = expected.answer_for(board, row, measure, typed, progress)
    except InputError as error:
        show_error(error)
        return
    with st.container(border=True):
        st.html(findings.conclusion(*expected.verdict(answer, typed)))
        asked_of = row.system if len(board.systems) > 1 else ""
        for at, way in enumerate(expected.ways(answer, asked_of)):
            choices = expected.choices_to_show(way, board.settings, board.measures, state.choices)
            with footer():
                st.text(way.words)
                st.button(
                    "Apply it" if len(choices) > 1 else "Show it",
                    state.key("expected", at),
                    on_click=state.choices.update,
                    args=(choices | {"tab": "Summary"},),
                    type="primary" if answer.matches and not at else "secondary",
                    size="small",
                )
