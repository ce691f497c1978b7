"""How far a set has come, and the scores before and after its judgments."""

import streamlit as st

from metrics import InputError
from metrics.analysis.pooling import Change
from metrics.formatting import pluralize
from metrics.io.judgments import MODEL_LABELLED
from metrics.judging.lease import RunStatus, run_status, stop_run
from metrics.judging.log import JudgmentLog

from ..widgets.display import footer, show_table
from ..widgets.feedback import attempt
from ..widgets.messages import show_warning

_REFRESH_SECONDS = 1


def show_progress(log: JudgmentLog, status: RunStatus) -> None:
    @st.fragment(run_every=_REFRESH_SECONDS)
    def watch() -> None:
        try:
            now = run_status(log.set)
            fresh = JudgmentLog(log.set)
        except InputError:
            st.rerun()  # the whole page says what happened
        if not now.running:
            st.rerun()
        _show_count(fresh)
        _show_run(fresh, now)

    with st.container():
        if status.running:
            watch()
        else:
            _show_count(log)


def _show_count(log: JudgmentLog) -> None:
    done, size = len(log.standing), len(log.set.pool)
    words = f"{done:,} of {size:,} judged"
    if log.model_labelled:
        words += f", {log.model_labelled:,} of them {MODEL_LABELLED}"
    st.progress(done / max(size, 1), words)


def _show_run(log: JudgmentLog, status: RunStatus) -> None:
    with footer():
        if status.stopping:
            st.markdown("Stopping. Nothing more is sent, and replies on their way are kept.")
        else:
            st.markdown(
                f"The model has been through {status.done:,} of {status.pairs:,}. It goes on "
                "if you leave this page.",
                width="content",
            )
            st.button("Stop", on_click=attempt, args=(stop_run, log.set), icon=":material/stop:")
    for note in status.notes:
        if note.is_warning:
            show_warning(note)


def show_change(change: Change, depth: int) -> None:
    headings = {"after_all": "All queries", "judged": f"Judged@{depth}"}
    show_table(change.table, "The scores before and after", headings=headings)
    if change.joined:
        st.caption(
            "Before and After average the same queries. All queries adds the "
            f"{pluralize(change.joined, 'query')} that only the new grades bring in."
        )
