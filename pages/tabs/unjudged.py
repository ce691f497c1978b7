"""How much of each run's score rests on documents that nobody judged."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.analysis.unknown import cut_of
from metrics.report.board import Board
from metrics.report.unknowns import cut_measures, reversals, unjudged_table

from ..state import site
from ..state.page_state import PageState
from ..widgets.display import choose_measure, csv_button, footer, show_table
from ..widgets.text import literal


def show_reversal(state: PageState, board: Board) -> None:
    """One line for the summary."""
    if warnings := reversals(board):
        with footer():
            line = f"Unjudged documents could change the order. {literal(warnings[0])}"
            st.markdown(f":orange[:material/warning:] {line}", wrap=True)
            view = {"tab": "Breakdown", "view": "Unjudged"}
            st.button("See more", on_click=state.choices.update, args=(view,), size="small")


def show_unjudged(state: PageState, board: Board, row: DeltaGenerator) -> None:
    with row:
        label = choose_measure(state, board, cut_measures(board))
    with st.spinner("Trying the scenarios"):
        table = unjudged_table(board, label)
    titles = {
        "judged": f"Judged@{cut_of(label)}",
        "judged_only": "On judged documents only",
        "if_irrelevant": "If the unjudged are irrelevant",
        "if_top_grade": "If they have the top grade",
    }
    columns = {k: st.column_config.NumberColumn(v, format="%.4f") for k, v in titles.items()}
    show_table(table, "Each run under each scenario", columns)
    with footer():
        st.caption(
            "A scenario grades that run's own unjudged top K. The two are not bounds, since new "
            "judgments also change the ideal."
        )
        csv_button(board, "unjudged", lambda: table)
    for warning in table.attrs["warnings"]:
        st.warning(literal(warning), icon=":material/warning:")
    st.button("Judge them", on_click=site.send_to, args=("judge",), icon=site.PAGES["judge"].icon)
