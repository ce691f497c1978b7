"""The loaded systems, held against results that were saved to a file."""

import streamlit as st

from metrics.analysis.gate import changes_since, compared
from metrics.engine.saved import SavedResults
from metrics.report import html
from metrics.report.gate_text import changes_table
from metrics.report.view import comparison_of
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import show_table
from ..widgets.messages import literal, show_list


def show_since_saved(state: PageState, shown: Results) -> None:
    for number, part in enumerate(state.inputs.extras.saved):
        saved = SavedResults.of(part)
        then = saved.settings_for(shown.sources.values())
        board = shown.changed(preset=then.preset, changes=then.changes, direction=then.direction)
        systems = saved.systems
        chosen = None
        if len(systems) > 1:
            titles = {"": "The one of the same name"} | {name: name for name in systems}
            default = "" if set(board.systems) <= set(systems) else systems[0]
            chosen = state.choices.select(
                f"saved.{number}", "Saved system", titles, default, width=260
            )
        changes = changes_since(board, saved, chosen)
        table = compared(changes, comparison_of(state.choices, board))
        lead = table[table["measure"] == board.leading_measure]
        first = (lead if len(lead) else table).iloc[0]
        st.markdown(literal(f"{first['system']} against {first['baseline']}: {first['verdict']}"))
        show_table(changes_table(board, table), f"The changes since {saved.name}")
        show_list(table.attrs["notes"])
        if board.signature != shown.signature:
            st.caption(literal(f"Evaluated as {saved.name} was. {html.short_signature(board)}"))
        for change in changes:
            if len(fallen := change.fallen(first["measure"])):
                title = (
                    f"The queries that fell in {first['measure']}, for {board.label(change.row)}"
                )
                with st.expander(literal(title)):
                    show_table(fallen, title)
