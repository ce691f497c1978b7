"""An open judging set."""

import streamlit as st

from metrics.errors import InputError
from metrics.judging.ledger import Ledger
from metrics.judging.sets import USER, JudgingSet
from metrics.reading.judgments import MODEL_LABELLED
from metrics.report.export import to_bare_csv, to_trec

from ..common.choices import Choices
from ..common.widgets import download, footer, show_table, show_tabs
from .card import show_card
from .current import earlier_sets, leave
from .model_tabs import show_audit, show_model


def show_set(judging: JudgingSet) -> None:
    try:
        ledger = Ledger(judging)
    except InputError:
        st.button("Leave this set", on_click=leave)
        raise
    choose = st.session_state.setdefault("judge.choices", Choices("judge"))
    done, size = len(ledger.standing), len(judging.pool)
    by_model = f", {ledger.model_labelled:,} of them {MODEL_LABELLED}" * bool(ledger.model_labelled)
    st.progress(done / max(size, 1), f"{done:,} of {size:,} judged{by_model}")

    views = {"Grade": _show_grading, "Ask a model": show_model, "Audit": show_audit}
    show_tabs(choose, views, ledger, choose)
    st.divider()
    _show_actions(ledger)


def _show_grading(ledger: Ledger, choose: Choices) -> None:
    card, scores = st.columns([3, 2], gap="large")
    with card:
        if not (waiting := ledger.waiting()):
            st.success("Every pair has a grade.")
        show_card(ledger, waiting, USER)
    with scores:
        label = choose.select("measure", "Measure", ledger.measures(), width=160)
        title = f"Judged@{ledger.set.shortlist.depth}"
        columns = {"judged": st.column_config.NumberColumn(title, format="%.4f")}
        show_table(ledger.scores(label), "The scores before and after", columns)
        if ledger.model_labelled:
            st.caption(f"After includes the {MODEL_LABELLED} grades.")


def _show_actions(ledger: Ledger) -> None:
    judging = ledger.set

    def merged() -> str:
        return to_trec(judging.shortlist.qrels_with(Ledger(judging).judgments()))

    with footer():
        mark = f"-{MODEL_LABELLED}" * bool(ledger.model_labelled)
        download("Merged qrels", f"qrels-merged{mark}.txt", merged, type="secondary")
        download(
            "New judgments, with their sources",
            "rankscope-judged.csv",
            lambda: to_bare_csv(Ledger(judging).judgments()),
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
