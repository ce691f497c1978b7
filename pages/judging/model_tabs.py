"""Let a model judge, and check it."""

import streamlit as st

from metrics import InputError
from metrics.formatting import format_value, pluralize
from metrics.judging.endpoint import Endpoint
from metrics.judging.lease import run_status
from metrics.judging.log import Agreement
from metrics.judging.model_judge import JudgeJob
from metrics.judging.model_run import ModelRun
from metrics.judging.people import Judge
from metrics.judging.sets import AUDIT

from ..state.choices import Choices
from ..widgets.display import show_table
from ..widgets.feedback import attempt_saving
from ..widgets.messages import literal, show_warning
from .card import show_card

_USUAL_SAMPLE = 30


def show_model(judge: Judge, choose: Choices) -> None:
    status = run_status(judge.log.set)
    if status.running:
        st.markdown("Meanwhile you can grade, or audit what the model has done.")
        return
    if status.notes:
        st.markdown(
            f"**The last run:** {literal(' '.join(n for n in status.notes if not n.is_warning))}"
        )
    for note in status.notes:
        if note.is_warning:
            show_warning(note)
    try:
        endpoint = Endpoint.from_environment()
    except InputError as error:
        st.info(literal(str(error)))
        return
    job = JudgeJob(judge.log, endpoint, choose.is_on("again"))
    st.markdown(literal(" ".join(job.plan())))
    if job.passed_over:
        choose.toggle("again", f"Also send the {job.passed_over:,} that got no grade before")
    # The callback holds the job as it was shown, so a press never sends more than that.
    st.button(
        "Start", on_click=attempt_saving, args=(_start, job), type="primary", disabled=not job.pairs
    )


def _start(job: JudgeJob) -> None:
    if not run_status(job.set).running:  # a second press asks for nothing new
        ModelRun(job)


def show_audit(judge: Judge, choose: Choices) -> None:
    waiting = judge.log.to_audit()
    agreement = judge.log.agreement()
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
            st.success(f"The audit has {pluralize(done, 'pair')}.")
        show_card(judge, waiting if done < size else [], AUDIT)


def _show_agreement(agreement: Agreement) -> None:
    low, high = agreement.interval
    spread = f" (95% interval {low:.0%} to {high:.0%})" if agreement.pairs > 1 else ""
    st.markdown(
        f"**Agreement {agreement.share:.0%}** on {pluralize(agreement.pairs, 'pair')}{spread}. "
        f"**Cohen's kappa {format_value(agreement.kappa, 2)}**."
    )
    table = agreement.confusion.rename(index="{:g}".format, columns="Model {:g}".format)
    show_table(table.rename_axis("You").reset_index(), "Your grades against the model's")
