"""The loaded systems, held against results that were saved to a file."""

import streamlit as st

from metrics.report import Saved, changes_since, changes_table, compared
from metrics.scoreboard import Scoreboard

from ..state.page_state import PageState
from ..widgets.display import show_table
from ..widgets.messages import show_list
from ..widgets.text import literal
from .compare import comparison_of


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
