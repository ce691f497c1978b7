"""Let a model judge, and check it."""

import streamlit as st

from metrics import InputError
from metrics.formatting import counted, format_value
from metrics.judging import AUDIT, Agreement, Endpoint, JudgeJob, JudgmentLog
from metrics.notes import Note

from ..state.choices import Choices
from ..widgets.display import footer, show_table
from ..widgets.progress import progress_bar
from ..widgets.text import literal
from .card import show_card

_USUAL_SAMPLE = 30


def show_model(log: JudgmentLog, choose: Choices) -> None:
    try:
        endpoint = Endpoint.from_environment()
    except InputError as error:
        st.info(literal(str(error)))
        return
    for line in st.session_state.pop("judge.outcome", []):
        (st.warning if Note.of(line).is_warning else st.success)(literal(line))
    job = JudgeJob(log, endpoint, choose.is_on("again"))
    st.markdown(literal(" ".join(job.plan())))
    if job.unreadable:
        choose.toggle("again", f"Also send the {job.unreadable:,} whose reply could not be read")
    # A press must never send more than was on the page when it was made.
    shown, st.session_state["judge.shown"] = st.session_state.get("judge.shown", 0), job.to_send
    with footer():
        start = st.button("Start", type="primary", disabled=not job.pairs)
        start &= job.to_send <= shown
        if start:
            st.button("Stop")  # any press ends this run of the page
    if start:
        with progress_bar("Judging") as progress:
            st.session_state["judge.outcome"] = job.run(progress)
        st.rerun()


def show_audit(log: JudgmentLog, choose: Choices) -> None:
    waiting, agreement = log.to_audit(), log.agreement()
    if not (waiting or agreement):
        st.info("Once a model has judged, grade a random sample here to see how far you agree.")
        return
    card, findings = st.columns([3, 2], gap="large")
    done = agreement.pairs if agreement else 0
    with findings:
        size = choose.number("sample", "Sample", _USUAL_SAMPLE, width=130) or _USUAL_SAMPLE
        if agreement:
            _show_agreement(agreement)
        st.caption("The pairs are drawn at random, with the model's grade hidden. Yours wins.")
    with card:
        if done >= size or not waiting:
            st.success(f"You have audited {counted(done, 'pair')}.")
        show_card(log, waiting[: max(size - done, 0)], AUDIT)


def _show_agreement(agreement: Agreement) -> None:
    low, high = agreement.interval
    spread = f" (95% interval {low:.0%} to {high:.0%})" * (agreement.pairs > 1)
    st.markdown(
        f"**Agreement {agreement.share:.0%}** on {counted(agreement.pairs, 'pair')}{spread}. "
        f"**Cohen's kappa {format_value(agreement.kappa, 2)}**."
    )
    table = agreement.confusion.rename(index="{:g}".format, columns="Model {:g}".format)
    show_table(table.rename_axis("You").reset_index(), "Your grades against the model's")
