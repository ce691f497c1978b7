"""Where a system fails, each query's rank and values, and how the ranks are spread."""

import pandas as pd
import streamlit as st

from metrics.formatting import pluralize
from metrics.measures.names import describe
from metrics.report import tables
from metrics.report.curve_figures import rank_figure
from metrics.report.pinned import pinned_cards
from metrics.report.view import first_rank_of, view_of
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import choose_row, controls, csv_button, footer, show_figure, show_table
from .gallery import choose_finder, choose_slice, show_gallery
from .pinned import show_pinned
from .query_dialog import opener, row_buttons

_ROWS_IN_SIGHT = 8


def show_queries(state: PageState, board: Results) -> None:
    choose = state.choices
    first = first_rank_of(state.choices, board)
    with controls():
        row = choose_row(state, board)
        finder = choose_finder(state, board, row)
        among = choose_slice(state, board, row)
        search = choose.text(
            "search", "Find a query", icon=":material/search:", live=True, width=150
        )
    table = tables.with_texts(tables.per_query(row.result, first), row, board.extras.captions)
    table = tables.matching(table, search, among)
    show_gallery(state, board, row, finder, pd.Index(table["query"].astype(str)))
    with st.container():  # always there, so that what follows keeps its place
        if cards := pinned_cards(board, view_of(choose, board)):
            show_pinned(state, board, cards)

    sorted_by = choose.get("queries.sort", "")
    falls = choose.is_on("queries.falls")
    table = tables.sorted_by(table, sorted_by, falls)
    ids = table["query"].astype(str)
    beside = next((name for name in board.systems if name != row.system), "")
    open_query = opener(state, row.direction, row.system, beside, "table", ids.tolist())
    with footer():
        st.subheader("Every query", anchor=False)
        choose.toggle("from_one", "Count ranks from 1", bool(first))
    number = st.column_config.NumberColumn
    columns = {
        label: number(format="%.4f", help=describe(label, row.conventions))
        for label in board.measures
    }
    columns |= {
        "query": st.column_config.Column("Query", pinned=True),
        "text": st.column_config.Column("Text", width="medium"),
        "relevant": number("Relevant", help="The query's relevant items, found or not."),
        tables.rank_column(first): number(
            help="Of the first relevant item; a dash if none was found."
        ),
    }
    if sorted_by in table:
        config = columns.get(sorted_by) or st.column_config.Column()
        heading = f"{config.get('label') or sorted_by} {'↓' if falls else '↑'}"
        columns[sorted_by] = {**config, "label": heading}
    key = state.key("queries", board.label(row), search, len(ids), sorted_by, falls)
    columns["open"] = row_buttons(f"{key}.open", ids, open_query)

    def sort() -> None:
        """The browser would not tell how it had sorted, which Previous and Next must follow."""
        for column in table.columns.intersection(st.session_state[key].selection.columns):
            is_second_click = column == sorted_by and not falls
            choose.update({"queries.sort": column, "queries.falls": str(int(is_second_click))})

    show_table(
        table.assign(open="Open"),
        "Each query's rank and values",
        columns,
        height=315 if len(table) > _ROWS_IN_SIGHT else "content",
        column_order=["open", *table],
        key=key,
        on_select=sort,
        selection_mode="single-column",
    )
    with footer():
        st.caption(
            f"{len(table):,} of {pluralize(row.result.queries, 'query')}. Open one to see what it "
            "returned, or click a heading to sort."
        )
        csv_button(board, "per-query", lambda: tables.all_per_query(board, first))

    figure = rank_figure(board, list(board.rows_in(row.direction).values()), first)
    show_figure(state, figure, "ranks", "The number of queries at each rank", 270)
