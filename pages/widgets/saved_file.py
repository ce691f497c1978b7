"""Results that were saved to a file, shown while there is nothing to evaluate."""

import streamlit as st

from metrics import InputError
from metrics.engine.saved import Saved

from ..state.page_state import PageState
from .display import show_table
from .messages import show_error
from .text import literal


def show_saved(state: PageState) -> None:
    for part in state.inputs.extras.saved:
        try:
            saved = Saved.of(part)
        except InputError as error:
            show_error(error)
            continue
        st.subheader(literal(f"The results saved in {saved.name}"), anchor=False)
        show_table(saved.means(), "The saved means")
        with st.expander("Each query's values"):
            show_table(saved.per_query(), "The saved values of each query")
        st.caption(literal(saved.signature))
