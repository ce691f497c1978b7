"""The table of means: which measures it shows, and the heading that sorts it."""

import streamlit as st

from metrics.report import html
from metrics.report.table_view import TableView, optional_measures, usual_extras
from metrics.report.view import measure_of
from metrics.results import Results

from ..state.choices import Choices
from ..state.page_state import PageState
from .display import mount

_EXTRAS, _USUAL = "extras", "usual"
_MOST_UNSORTED = 4  # systems, among which the best is seen at a glance


def keep_it_short(choose: Choices) -> None:
    """A K from a link or a command asks for all the measures at that K. A typed one does not."""
    if "ks" not in choose:
        choose.setdefault(_EXTRAS, _USUAL)


def _extras(choose: Choices, board: Results) -> list[str]:
    offered = optional_measures(board)
    if choose.get(_EXTRAS) == _USUAL:
        return usual_extras(board)
    return choose.some_of(_EXTRAS, offered, offered if "ks" in choose else usual_extras(board))


def table_view_of(choose: Choices, board: Results) -> TableView:
    main = measure_of(choose, board)
    hidden = set(optional_measures(board)) - {main, *_extras(choose, board)}
    shown = [m for m in dict.fromkeys([board.leading_measure, *board.measures]) if m not in hidden]
    return TableView(shown, main, choose.is_on("sorted", len(board.systems) > _MOST_UNSORTED))


def show_summary_table(state: PageState, board: Results, view: TableView) -> None:
    choose = state.choices
    key = state.key("summary")

    def sort() -> None:
        if (label := st.session_state[key].get("sort")) in view.measures:
            again = view.is_sorted and label == view.main
            choose.update({"measure": label, "sorted": str(int(not again))})

    st.html(html.summary_table(board, choose.is_on("percent"), choose.is_on("intervals"), view))
    with st.container(key="unseen"):
        mount("sortable", key=key, on_sort_change=sort)


def choose_extras(choose: Choices, board: Results) -> None:
    if not (offered := optional_measures(board)):
        return
    with st.popover("Measures", type="tertiary", icon=":material/view_column:"):
        chosen = _extras(choose, board)
        bound = choose.bound(_EXTRAS, chosen, ",".join, offered)
        st.pills("Also show", offered, selection_mode="multi", default=chosen, width=340, **bound)
        st.caption("For any other measure, open More.")
