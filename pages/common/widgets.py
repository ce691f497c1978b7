"""Small pieces that several tabs use."""

from collections.abc import Callable

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from metrics.report.board import Board, Row
from metrics.report.export import to_csv

from .desk import Desk
from .settings import KEPT


def csv_button(
    board: Board, name: str, table: Callable[[], pd.DataFrame], label: str = "Download CSV"
) -> None:
    """The table is made only when the button is pressed."""
    st.download_button(
        label,
        lambda: to_csv(table(), board.signature),
        f"rankscope-{name}.csv",
        "text/csv",
        key=f"download.{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def show_figure(figure: go.Figure, name: str, alt: str, height: int = 350) -> None:
    config = {
        "displaylogo": False,
        "modeBarButtonsToRemove": ["select2d", "lasso2d"],
        "toImageButtonOptions": {"format": "svg", "filename": f"rankscope-{name}"},
    }
    st.plotly_chart(figure, height=height, config=config, alt=alt)


def choose_row(desk: Desk, board: Board) -> Row:
    rows = {board.label(row): row for row in board.main_rows}
    if len(rows) == 1:
        return board.rows[0]
    return rows[st.selectbox("System", list(rows), key=desk.key("row"), width=340, **KEPT)]


def in_percent(desk: Desk) -> bool:
    return bool(st.session_state.get(desk.key("percent")))
