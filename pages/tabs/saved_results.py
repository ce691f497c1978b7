"""Results that were saved to a file: alone, or as what the loaded systems are held against."""

import streamlit as st

from metrics import InputError
from metrics.report import Saved, changes_since, changes_table, compared
from metrics.scoreboard import Scoreboard

from ..state.page_state import PageState
from ..widgets.display import show_table
from ..widgets.messages import show_error, show_list
from ..widgets.text import literal
from .compare import comparison_of


def show_saved(state: PageState) -> None:
    """While there is nothing to evaluate."""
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


def show_changes(state: PageState, board: Scoreboard) -> None:
    for number, part in enumerate(state.inputs.extras.saved):
        saved = Saved.of(part)
        systems, chosen = saved.systems, None
        if len(systems) > 1:
            titles = {"": "The one of the same name"} | {name: name for name in systems}
            default = "" if set(board.systems) <= set(systems) else systems[0]
            chosen = state.choices.select(
                f"saved.{number}", "Saved system", titles, default, width=260
            )
        changes = changes_since(board, saved, chosen)
        table = compared(changes, comparison_of(state, board))
        lead = table[table["measure"] == board.leading_measure]
        first = (lead if len(lead) else table).iloc[0]
        st.markdown(literal(f"{first['system']} against {first['baseline']}: {first['verdict']}"))
        show_table(changes_table(board, table), f"The changes since {saved.name}")
        show_list(table.attrs["notes"])
        for change in changes:
            if len(fallen := change.fallen(first["measure"])):
                title = (
                    f"The queries that fell in {first['measure']}, for {board.label(change.row)}"
                )
                with st.expander(literal(title)):
                    show_table(fallen, title)
