"""Published figures that are typed in. They become a file like any other, and so travel alike."""

from collections.abc import Sequence

import streamlit as st

from metrics.analysis.reported import headings_for
from metrics.inputs.pasted import text_of
from metrics.inputs.reported import REPORTED
from metrics.results import Results

from ..state.page_state import PageState
from .display import download, small_print
from .feedback import attempt

_FILE = "published-figures.csv"
_TIP = (
    "Write a line for each method under the headings, in shares or percent, or paste cells from a "
    "spreadsheet. You can also drop a CSV file with your other files."
)


def offer_published(state: PageState, board: Results, measures: Sequence[str]) -> None:
    held = state.by_file().get(_FILE, {})
    text = (text_of(next(iter(held.values())).file) or "") if held else ""
    key = state.key("published", text)

    def store() -> None:
        attempt(state.type_in, _FILE, st.session_state[key], "reported")

    with st.popover("Published", type="tertiary", icon=":material/playlist_add:"):
        with st.form(state.key("published"), border=False, width=620):
            typed = text or ",".join(headings_for(board, measures)) + "\n"
            st.text_area("Published figures", typed, 170, key=key)
            st.caption(_TIP)
            st.form_submit_button("Show as rows", on_click=store, type="primary")
        if text:
            download("Download them, for the command line", _FILE, lambda: text)


def show_left_out(board: Results) -> None:
    """Say under the table why some figures are not in it. A warning stands above the tabs."""
    for note in board.notes:
        if note.topic == REPORTED and not note.is_warning:
            small_print(note, is_warning=True)
