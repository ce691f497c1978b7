"""The scores before and after some judgments."""

import streamlit as st

from metrics.analysis.pooled_runs import Change
from metrics.formatting import counted

from ..widgets.display import show_table


def show_change(change: Change, depth: int) -> None:
    headings = {"after_all": "All queries", "judged": f"Judged@{depth}"}
    show_table(change.table, "The scores before and after", headings=headings)
    if change.joined:
        st.caption(
            "Before and After average the same queries. All queries adds the "
            f"{counted(change.joined, 'query')} that only the new grades bring in."
        )
