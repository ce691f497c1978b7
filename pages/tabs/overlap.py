"""How alike the systems are, and what fusing their runs would score."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.report.board import Board
from metrics.report.export import to_trec
from metrics.report.html_tables import summary_table
from metrics.report.likeness import FUSED, overlaps, with_fusion

from ..state.page_state import PageState
from ..widgets.display import choose_direction, csv_button, download, footer, show_table
from ..widgets.progress import progress_bar


def show_likeness(state: PageState, board: Board, row: DeltaGenerator) -> None:
    with row:
        direction = choose_direction(state, board)
    with progress_bar("Comparing the lists") as progress:
        table = overlaps(board, direction, progress)
    show_table(table, "The overlap of each pair of systems")
    with footer():
        st.caption("The share of their top K that two systems have in common, on average.")
        csv_button(board, "overlap", lambda: table)
    if state.kind != "runs":
        return

    st.subheader("Fusion", anchor=False)
    with st.spinner("Fusing the runs"):
        fused, run = with_fusion(board)
    st.html(
        summary_table(fused, state.choices.is_on("percent"), state.choices.is_on("intervals", True))
    )
    with footer():
        st.caption("Reciprocal-rank fusion: each run adds 1 / (60 + rank) to a document's score.")
        download("Download the fused run", "fused.run", lambda: to_trec(run, FUSED))
