"""Why a system fails, and its queries as cards, to open or to pin."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from metrics.analysis.failures import failures
from metrics.analysis.slices import members, useful_slicers
from metrics.engine.rows import Row
from metrics.inputs.description import PICTURES
from metrics.inputs.naming import spelled
from metrics.report import findings
from metrics.report.gallery import cards_of, cause_bar, gallery
from metrics.report.pinned import MOST_PINNED, pin_choice, pinned_in
from metrics.report.view import measure_of
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import footer, mount, small_print
from ..widgets.messages import literal
from .query_dialog import opener

_CARDS = 6
_MOST_SLICES = 1000
_ALL = ""
_ORDERS = {"worst": "Worst first", "best": "Best first"}
_STEPS = {"worst": ("Worse", "Less bad"), "best": ("Better", "Less good")}


def failures_button(state: PageState, board: Results, row: Row | None = None) -> None:
    view = {"tab": "Queries", "row": board.label(row or board.main_rows[0])}
    view |= dict.fromkeys(("finder", "only", "search", "cause", "first"), _ALL)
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
    titles = {_ALL: "All queries"} | {name: f"Missed, but {name} finds it" for name in others}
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
    choose = state.choices
    label = measure_of(choose, board)
    failed = failures(board, row, label, finder, among, choose.get("cause", ""))
    with footer():
        st.html(findings.conclusion(failed.sentence))
        first = choose.segments("first", "Start from", _ORDERS, label_visibility="collapsed")
    queries = failed.queries if first == "worst" else failed.queries[::-1]
    if not queries:
        return
    # Another list of queries starts from its own first.
    paging = state.key("gallery.start")
    listing = hash(tuple(queries))
    paged, start = st.session_state.get(paging, (None, 0))
    start = start if paged == listing else 0
    shown = queries[start : start + _CARDS]
    beside = finder.system if finder else ""
    open_query = opener(state, row.direction, row.system, beside, "gallery", queries)

    def turn_to(place: int) -> None:
        st.session_state[paging] = listing, place

    cards = cards_of(board, [row, finder] if finder else [row], shown, label)
    causes = {query: str(failed.by_query[query]) for query in shown if query in failed.by_query}
    pinned = pinned_in(choose, row)
    html = cause_bar(failed.causes, failed.cause) + gallery(cards, causes, pinned)
    _show_cards(state, html, open_query, pin_choice(row), pinned)
    with footer():
        for title, place in zip(_STEPS[first], (start - _CARDS, start + _CARDS), strict=True):
            if 0 <= place < len(queries):
                icon = f":material/chevron_{'left' if place < start else 'right'}:"
                st.button(title, on_click=turn_to, args=(place,), icon=icon, size="small")
        st.caption(
            f"{start + 1:,} to {start + len(shown):,} of {len(queries):,}, from the {first} "
            f"{literal(label)}. Click one to open it, or pin it for a figure and the report."
        )
    on_pictures = [note for note in board.notes if note.topic == PICTURES]
    for note in (*on_pictures, *board.extras.captions.notes(row.source)):
        small_print(note)


def _show_cards(
    state: PageState,
    html: str,
    open_query: Callable[[str], None],
    pins: str,
    pinned: Sequence[str],
) -> None:
    """``pins`` names the choice that holds those that are ``pinned``."""
    choose = state.choices
    key = state.key("gallery")

    def opened() -> None:
        if card := st.session_state[key].get("open"):
            open_query(card["query"])

    def filtered() -> None:
        if (bar := st.session_state[key].get("cause")) and choose.pop("cause", "") != bar["cause"]:
            choose["cause"] = bar["cause"]

    def toggled() -> None:
        if card := st.session_state[key].get("pin"):
            others = [query for query in pinned if query != card["query"]]
            now = others if card["query"] in pinned else [*others, card["query"]]
            choose[pins] = spelled(now[-MOST_PINNED:])

    handlers = {"on_open_change": opened, "on_cause_change": filtered, "on_pin_change": toggled}
    mount("gallery", key=key, data={"html": str(html)}, **handlers)
