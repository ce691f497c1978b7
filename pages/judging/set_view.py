"""An open judging set."""

import streamlit as st

from metrics import InputError
from metrics.judging import MODEL_LABELLED, USER, JudgingSet, JudgmentLog
from metrics.report import export

from ..state.choices import Choices
from ..widgets.display import download, footer, show_table, show_tabs
from .card import show_card
from .current import earlier_sets, leave
from .model_tabs import show_audit, show_model


def show_set(judging: JudgingSet) -> None:
    try:
        log = JudgmentLog(judging)
    except InputError:
        st.button("Leave this set", on_click=leave)
        raise
    choose = st.session_state.setdefault(f"judge.choices.{judging.id}", Choices("judge"))
    done, size = len(log.standing), len(judging.pool)
    by_model = f", {log.model_labelled:,} of them {MODEL_LABELLED}" * bool(log.model_labelled)
    st.progress(done / max(size, 1), f"{done:,} of {size:,} judged{by_model}")

    views = {"Grade": _show_grading, "Ask a model": show_model, "Audit": show_audit}
    show_tabs(choose, views, log, choose)
    st.divider()
    _show_actions(log)


def _show_grading(log: JudgmentLog, choose: Choices) -> None:
    card, scores = st.columns([3, 2], gap="large")
    with card:
        if not (waiting := log.waiting()):
            st.success("Every pair has a grade.")
        show_card(log, waiting, USER)
    with scores:
        label = choose.select("measure", "Measure", log.measures(), width=160)
        title = f"Judged@{log.set.pooled_runs.depth}"
        columns = {"judged": st.column_config.NumberColumn(title, format="%.4f")}
        show_table(log.scores(label), "The scores before and after", columns)
        if log.model_labelled:
            st.caption(f"After includes the {MODEL_LABELLED} grades.")


def _show_actions(log: JudgmentLog) -> None:
    judging = log.set

    def merged() -> str:
        return export.to_trec(judging.pooled_runs.qrels_with(JudgmentLog(judging).judgments()))

    with footer():
        mark = f"-{MODEL_LABELLED}" * bool(log.model_labelled)
        download("Merged qrels", f"qrels-merged{mark}.txt", merged, type="secondary")
        download(
            "New judgments, with their sources",
            "rankscope-judged.csv",
            lambda: export.to_bare_csv(JudgmentLog(judging).judgments()),
        )
        st.space("stretch")
        st.button("Start another", on_click=leave, type="tertiary", icon=":material/add:")
        with st.popover("Delete", type="tertiary", icon=":material/delete:"):
            st.markdown("This deletes the set and its judgments, for everyone.")
            if st.button("Delete this set", type="primary"):
                judging.delete()
                earlier_sets().pop(judging.id, None)
                leave()
                st.rerun()
    st.caption(
        "Each grade is saved at once. Keep this page's address: it is the only way back to the "
        "set, and whoever has it can judge too."
    )
