"""The pinned queries, as a figure for a paper."""

from functools import partial

import streamlit as st

from metrics.charts.examples import Card, printed_examples, texts_in
from metrics.charts.paper import on_undrawable
from metrics.formatting import pluralize
from metrics.report.pinned import PICTURED, PINNED
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import choose_names, download, footer
from ..widgets.messages import show_list


def show_pinned(state: PageState, board: Results, cards: list[Card]) -> None:
    """Offer the files, and draw the figure only on request."""
    choose = state.choices

    def unpin() -> None:
        for name in [name for name in choose if name.partition(".")[0] == PINNED]:
            del choose[name]

    with st.container(border=True):
        with footer():
            st.markdown(f"**{pluralize(len(cards), 'pinned query')}**")
            is_shown = choose.toggle("pins_shown", "Show the figure")
            for form in ("pdf", "svg"):
                drawn = partial(printed_examples, cards, form)
                download(f"Examples as {form.upper()}", f"rankscope-examples.{form}", drawn)
            st.button("Unpin all", on_click=unpin, type="tertiary", icon=":material/close:")
        if is_shown:
            if len(board.systems) > 1:
                title = "Systems, one above another"
                choose_names(state, PICTURED, title, board.systems, "The best three")
            st.image(printed_examples(cards, "png"), width=860, alt="The pinned queries")
            show_list(on_undrawable(texts_in(cards)))
