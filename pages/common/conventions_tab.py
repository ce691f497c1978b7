"""Why another tool gives another number."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

from metrics.errors import InputError
from metrics.report.board import Board, Row
from metrics.report.expectation import expect
from metrics.report.html_tables import settings_table
from metrics.report.switches import explain, sorted_out

from .desk import Desk
from .progress import progress_bar
from .settings import KEPT
from .text import literal, show_error
from .widgets import choose_row, csv_button, in_percent

T = TypeVar("T")


def show_conventions(desk: Desk, board: Board) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        row = choose_row(desk, board)
        measure = st.selectbox(
            "Measure",
            board.measures,
            key=desk.key("expected_measure"),
            accept_new_options=True,
            width=170,
            **KEPT,
        )
        expected = st.text_input(
            "I expected",
            key=desk.key("expected"),
            placeholder="0.5767 or 57.67",
            width=170,
            help="A number from a paper or another tool. It is matched to the digits typed.",
            **KEPT,
        )
    with st.container():
        if expected.strip() and measure:
            _show_answer(board, row, measure, expected)

    means = _kept(board, row, "Trying each convention", explain, tuple(board.measures))
    presets, moving, idle = sorted_out(means)
    st.html(settings_table("preset", means, presets, row.conventions, in_percent(desk)))
    if moving:
        st.html(
            settings_table("one switch changed", means, moving, row.conventions, in_percent(desk))
        )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        unmoved = f" No figure changes with {', '.join(idle)}." if idle else ""
        st.caption(
            literal(f"Grey figures are the same as now. To set a switch, open More.{unmoved}")
        )
        csv_button(board, "conventions", means.reset_index)


def _show_answer(board: Board, row: Row, measure: str, expected: str) -> None:
    try:
        answer = _kept(board, row, "Looking for that number", expect, measure, expected)
    except InputError as error:
        show_error(error)
    else:
        (st.success if answer.matches else st.info)(literal(str(answer)))


def _kept(board: Board, row: Row, text: str, find: Callable[..., T], *arguments: Hashable) -> T:
    """``find`` for the row's source under the board's conventions, worked out once."""
    source, request = row.source, board.request
    key = (find, *source.facts().values(), row.conventions, *arguments)
    if key not in source.kept_findings:
        changes: dict[str, Any] = dict(request.changes)
        with progress_bar(text) as progress:
            source.kept_findings.keep(
                key, find(source, *arguments, request.preset, progress=progress, **changes)
            )
    found: T = source.kept_findings[key]
    return found
