"""Whether better retrieval goes with better answers, and at what latency."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.report import breakdown_figures as figures
from metrics.report.board import Board
from metrics.report.unknowns import downstream

from ..state.page_state import PageState
from ..widgets.display import choose_measure, csv_button, footer, show_figure, show_table
from ..widgets.text import show_list
from .compare import contest_of


def show_answers(state: PageState, board: Board, row: DeltaGenerator) -> None:
    found = downstream(board, state.extras().answers, contest_of(state, board).baseline)
    show_list(found.notes)
    plots = {"evidence": figures.evidence_figure(board, found.evidence)}
    if found.quality["median_latency"].notna().any():
        plots["latency"] = figures.latency_figure(board, found.quality)
    for column, (name, figure) in zip(
        st.columns(len(plots), gap="large"), plots.items(), strict=True
    ):
        with column:
            show_figure(state, figure, name, f"Answer scores against {name}", 300)

    def section(title: str, name: str, table: pd.DataFrame, caption: str) -> None:
        st.subheader(title, anchor=False)
        show_table(table.dropna(axis=1, how="all"), title)
        with footer():
            st.caption(f"{caption} Low and high bound a 95% interval.")
            csv_button(board, f"answer-{name}", lambda: table)

    if len(found.gains):
        with row:
            label = choose_measure(state, board)
        section(
            "Did the answers improve where retrieval did?",
            "gains",
            found.gains[found.gains["measure"] == label],
            "Against the baseline of the Compare tab.",
        )
    section("Quality and latency", "quality", found.quality, "The mean answer score.")
    section("With and without the evidence", "evidence", found.evidence, "The mean answer score.")
    section(
        "Which measure goes with the answers?",
        "correlations",
        found.correlations,
        "Pearson's r over the queries.",
    )
