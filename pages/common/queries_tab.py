"""Each query's rank and values, and how the ranks are spread."""

import streamlit as st

from metrics.measures.names import describe
from metrics.phrases import counted
from metrics.report import tables
from metrics.report.board import Board
from metrics.report.figures import rank_figure

from .desk import Desk
from .settings import KEPT
from .widgets import choose_row, csv_button, show_figure


def show_queries(desk: Desk, board: Board) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        row = choose_row(desk, board)
        search = st.text_input(
            "Find a query",
            key=desk.key("search"),
            icon=":material/search:",
            live=True,
            width=200,
            **KEPT,
        )
        first_rank = int(
            st.toggle("Count ranks from 1", desk.kind == "runs", key=desk.key("from_one"), **KEPT)
        )

    table = tables.matching(tables.per_query(row.result, first_rank), search)
    number = st.column_config.NumberColumn
    columns = {
        label: number(format="%.4f", help=describe(label, row.conventions))
        for label in board.measures
    }
    columns |= {
        "query": st.column_config.Column("Query", pinned=True),
        "relevant": number("Relevant", help="The query's relevant items, found or not."),
        tables.rank_column(first_rank): number(
            help="Of the first relevant item; a dash if none was found."
        ),
    }
    st.dataframe(
        table,
        hide_index=True,
        column_config=columns,
        height=315,
        placeholder="–",
        alt="Each query's rank and values",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"{len(table):,} of {counted(row.result.queries, 'query')}. Click a heading to sort."
        )
        csv_button(board, "per-query", lambda: tables.all_per_query(board, first_rank))

    rivals = [other for other in board.main_rows if other.direction == row.direction]
    show_figure(
        rank_figure(board, rivals, first_rank),
        "ranks",
        "The number of queries at each rank",
        height=270,
    )
