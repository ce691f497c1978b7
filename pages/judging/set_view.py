"""An open judging set."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from metrics import InputError
from metrics.formatting import pluralize, preview_list
from metrics.io.judgments import MODEL_LABELLED
from metrics.judging.lease import run_status
from metrics.judging.listing import name_and_notes
from metrics.judging.log import JudgmentLog
from metrics.judging.people import LONGEST_NAME, Judge
from metrics.judging.sets import REVIEW, USER, JudgingSet

from ..state.choices import Choices
from ..state.visitor import this_browser
from ..widgets.display import controls, show_table, show_tabs
from ..widgets.feedback import attempt
from ..widgets.messages import literal
from .card import show_card
from .current import earlier_sets, leave
from .files import show_downloads, show_elsewhere
from .model_tabs import show_audit, show_model
from .named import offer_deleting, offer_naming
from .progress import show_change, show_progress


def show_set(judging: JudgingSet) -> None:
    try:
        # In this order, the log of a run that has ended is complete.
        status = run_status(judging)
        log = JudgmentLog(judging)
    except InputError:
        earlier_sets().pop(judging.id, None)
        st.button("Leave this set", on_click=leave)
        raise
    judge = Judge(log, this_browser())
    choose = st.session_state.setdefault(f"judge.choices.{judging.id}", Choices("judge"))
    _show_heading(judging, len(log.standing))
    show_progress(log, status)
    views: dict[str, Callable[..., None]] = {
        "Grade": _show_grading,
        "Grade elsewhere": show_elsewhere,
        "Disagreements": _show_disagreements,
        "Ask a model": show_model,
        "Audit": show_audit,
    }
    show_tabs(choose, views, judge, choose)
    st.divider()
    show_downloads(log)


def _show_heading(judging: JudgingSet, judged: int) -> None:
    name, notes = name_and_notes(judging)
    runs = judging.pooled_runs
    about = f"From the top {runs.depth} of {preview_list(runs.systems)}."
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.text(" · ".join(filter(None, [name, notes, about])))
            st.caption(
                "Each grade is saved at once. Whoever has this page's address can judge too."
            )
        offer_naming(judging.id, name, notes)
        st.button("Start another", on_click=leave, type="tertiary", icon=":material/add:")
        offer_deleting(judging.id, judging.owner, judged)


def _show_grading(judge: Judge, choose: Choices) -> None:
    log, runs = judge.log, judge.log.set.pooled_runs
    card, scores = st.columns([3, 2], gap="large")
    with card:
        if not (waiting := log.waiting()):
            st.success("Every pair has a grade.")
        show_card(judge, waiting, USER)
    with scores:
        with controls():
            label = choose.select("measure", "Measure", runs.measures, width=160)
            name = judge.name
            bound = choose.bindings.bind("name", name, partial(attempt, judge.rename))
            st.text_input("Your name", name, LONGEST_NAME, placeholder="optional", **bound)
        show_change(log.scores(label), runs.depth)
        if log.model_labelled:
            st.caption(f"After includes the {MODEL_LABELLED} grades.")
        if disputed := len(log.to_settle()):
            words = (
                f"People gave {pluralize(disputed, 'pair')} different grades: see Disagreements."
            )
            st.warning(literal(words))


def _show_disagreements(judge: Judge, choose: Choices) -> None:
    table = judge.log.disagreements()
    if table.empty:
        st.info("Where two people give one pair different grades, both are kept and shown here.")
        return
    card, grades = st.columns([3, 2], gap="large")
    with card:
        if not (waiting := judge.log.to_settle()):
            st.success("Every disagreement is settled.")
        show_card(judge, waiting, REVIEW)
    with grades:
        columns = {"grade": st.column_config.NumberColumn("Grade", format="%g")}
        show_table(table, "The pairs with different grades", columns)
        st.caption("The later grade counts. Grade a pair here to settle it.")
