"""What one query returned, for one or two systems side by side."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from metrics import InputError
from metrics.analysis.failures import worst_first
from metrics.measures.names import what_it_tells
from metrics.report import html
from metrics.report.query_view import query_view
from metrics.report.view import measure_of
from metrics.results import Results

from ..state.link import update_link
from ..state.page_state import PageState
from ..widgets.display import controls
from ..widgets.messages import literal, show_error
from .working import choose_worked_measure

_NOBODY = ""
_DEEPEST = 200
_ORDER = "query.order"


def opener(
    state: PageState, direction: str, left: str, right: str, listing: str, order: Sequence[str]
) -> Callable[[str], None]:
    """Return a function that opens the dialog on a query. Previous and Next follow ``order``.

    A link holds only the name of that ``listing``, and finds its order when it is next drawn.
    """
    where = {"query.toward": direction, "query.left": left, "query.right": right}
    if state.choices.get("query.from") == listing:
        st.session_state.setdefault(state.key(_ORDER), order)

    def open_query(query: str) -> None:
        st.session_state[state.key(_ORDER)] = order
        state.choices.update(where | {"query.from": listing, "query": query})

    return open_query


def on_point(name: str, open_query: Callable[[str], None]) -> dict[str, Any]:
    """Return the arguments that make a figure's points open their queries."""
    # A figure that kept its selection would ignore a second click, and report the first again
    # later. Its selection cannot be cleared, so each click gets a new figure.
    clicks = f"{name}.clicks"
    key = f"{name}.{st.session_state.setdefault(clicks, 0)}"

    def clicked() -> None:
        st.session_state[clicks] += 1
        for point in st.session_state[key].selection.points[:1]:
            if ids := point.get("customdata"):
                open_query(str(ids["0"] if isinstance(ids, dict) else ids[0]))

    return {"key": key, "on_select": clicked, "selection_mode": "points"}


def row_buttons(key: str, queries: "pd.Series[str]", open_query: Callable[[str], None]) -> Any:
    """Return a table's column whose buttons open the queries.

    A selected cell would not do: the table selects one when it gets the focus back from the dialog.
    """

    def clicked() -> None:
        open_query(queries.iloc[st.session_state[key].row])

    return st.column_config.ButtonColumn("", width=64, pinned=True, on_click=clicked, key=key)


def show_open_query(state: PageState, board: Results) -> None:
    if "query" in state.choices:
        close = partial(_close, state)
        st.dialog("What it returned", width="large", on_dismiss=close)(_show)(state, board)


def _close(state: PageState) -> None:
    for name in [name for name in state.choices if name.partition(".")[0] == "query"]:
        del state.choices[name]


def _show_steps(state: PageState, usual: "pd.Index[str]", query: str) -> None:
    """Step through the list that the query was opened from; or else through the ``usual`` one.

    Streamlit keeps a callback after the files are gone, so none may hold a source.
    """

    def neighbour(step: int) -> str | None:
        order = list(st.session_state.get(state.key(_ORDER), ()))
        order = order if query in order else usual.tolist()
        place = (order.index(query) if query in order else -1) + step
        return order[place] if 0 <= place < len(order) else None

    def go(step: int) -> None:
        state.choices["query"] = neighbour(step) or query

    is_order_to_come = "query.from" in state.choices and state.key(_ORDER) not in st.session_state
    for title, key, step in (("Previous", "Left", -1), ("Next", "Right", 1)):
        is_end = not is_order_to_come and neighbour(step) is None
        options: dict[str, Any] = {"disabled": is_end, "shortcut": key}
        st.button(title, state.key("query", key), on_click=go, args=(step,), **options)


def _show(state: PageState, board: Results) -> None:
    choose = state.choices
    query = state.choices.get("query", "")
    direction = choose.one_of("query.toward", board.directions)
    rows = board.rows_in(direction)
    update_link(state)
    heading, options = st.columns([1, 3], vertical_alignment="center")
    with options, controls():
        names = list(rows)
        if len(names) > 1:
            left = choose.select("query.left", "System", names, width=150)
            others = {name: name for name in names if name != left} | {_NOBODY: "nothing"}
            names = [left, choose.select("query.right", "Beside", others, width=150)]
        label, worked = choose_worked_measure(state, board, "Measure")
        k = choose.number("top", "Top", min(max(board.settings.ks), 10), _DEEPEST, width=70) or 10
        _show_steps(state, worst_first(rows[names[0]], measure_of(choose, board)), query)
    rows = worked.rows_in(direction)
    try:
        caption, panels = query_view(worked, [rows[name] for name in names if name], query, k)
    except InputError as error:
        show_error(error)
        return
    heading.html(html.captioned("query", query, caption, 2000))
    for column, panel in zip(st.columns(len(panels), gap="large"), panels, strict=True):
        column.html(html.ranked_list(worked, query, panel, label))
    notes = [f"{label}: {what_it_tells(label, panels[0].row.conventions)}"]
    if len(panels) == 2:
        notes.append(
            "An arrow says how much higher or lower an item stands than in the other list."
        )
    st.caption(literal(" ".join(notes + board.extras.captions.notes(panels[0].row.source))))
