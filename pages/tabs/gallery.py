"""The queries that a system fails on, as cards, the worst first."""

import pandas as pd
import streamlit as st

from metrics.analysis.failures import failures
from metrics.analysis.slices import members, useful_slicers
from metrics.engine.rows import Row
from metrics.report import findings
from metrics.report.gallery import gallery
from metrics.report.view import measure_of
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import footer, mount
from ..widgets.messages import literal
from .query_dialog import opener

_CARDS = 6
_MOST_SLICES = 1000
_ALL = ""


def failures_button(state: PageState, board: Results, row: Row | None = None) -> None:
    view = {"tab": "Queries", "row": board.label(row or board.main_rows[0])}
    view |= dict.fromkeys(("finder", "only", "search"), _ALL)
    icon = ":material/image_search:"
    st.button(
        "See where it fails", on_click=state.choices.update, args=(view,), icon=icon, size="small"
    )


def choose_finder(state: PageState, board: Results, row: Row) -> Row | None:
    others = {
        name: other
        for name, other in board.rows_in(row.direction).items()
        if name != row.system and other.result.digest == row.result.digest
    }
    if not others:
        return None
    titles = {_ALL: "All, worst first"} | {name: f"Missed, but {name} finds it" for name in others}
    return others.get(state.choices.select("finder", "Show", titles, width=220))


def choose_slice(state: PageState, board: Results, row: Row) -> "pd.Index[str] | None":
    """Return the queries of the chosen slice."""
    slicers = {by: members(board, row, by) for by in useful_slicers(board, row)}
    slices = {
        f"{by}: {name}": (by, name)
        for by, names in slicers.items()
        for name in names.cat.categories[:_MOST_SLICES]
    }
    if not slices:
        return None
    titles = {_ALL: "All queries"} | {title: title for title in slices}
    if not (chosen := state.choices.select("only", "Slice", titles, width=165)):
        return None
    by, name = slices[chosen]
    queries: pd.Index[str] = slicers[by].index[slicers[by] == name]
    return queries


def show_gallery(
    state: PageState, board: Results, row: Row, finder: Row | None, among: "pd.Index[str]"
) -> None:
    label = measure_of(state.choices, board)
    failed = failures(board, row, label, finder, among)
    queries = failed.queries
    st.html(findings.conclusion(failed.sentence))
    if not queries:
        return
    # Another list of queries starts from its own worst.
    paging = state.key("gallery.start")
    listing = hash(tuple(queries))
    paged, start = st.session_state.get(paging, (None, 0))
    start = start if paged == listing else 0
    shown = queries[start : start + _CARDS]
    key = state.key("gallery")
    beside = finder.system if finder else ""
    open_query = opener(state, row.direction, row.system, beside, "gallery", queries)

    def clicked() -> None:
        if card := st.session_state[key].get("open"):
            open_query(card["query"])

    def turn_to(place: int) -> None:
        st.session_state[paging] = listing, place

    cards = gallery(board, [row, finder] if finder else [row], shown, label)
    mount("gallery", key=key, data={"html": cards}, on_open_change=clicked)
    with footer():
        for title, place in (("Worse", start - _CARDS), ("Less bad", start + _CARDS)):
            if 0 <= place < len(queries):
                icon = f":material/chevron_{'left' if place < start else 'right'}:"
                st.button(title, on_click=turn_to, args=(place,), icon=icon, size="small")
        st.caption(
            f"{start + 1:,} to {start + len(shown):,} of {len(queries):,}, from the worst "
            f"{literal(label)}. Click one to open it."
        )
