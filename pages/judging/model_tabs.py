"""Let a model judge, and check it."""

import streamlit as st

from metrics.errors import Alert, InputError
from metrics.judging.endpoint import Endpoint
from metrics.judging.ledger import Agreement, Ledger
from metrics.judging.model_judge import Errand
from metrics.judging.sets import AUDIT
from metrics.phrases import counted, figure

from ..common.choices import Choices
from ..common.progress import progress_bar
from ..common.text import literal
from ..common.widgets import footer, show_table
from .card import show_card

_USUAL_SAMPLE = 30


def show_model(ledger: Ledger, choose: Choices) -> None:
    try:
        endpoint = Endpoint.from_environment()
    except InputError as error:
        st.info(literal(str(error)))
        return
    for line in st.session_state.pop("judge.outcome", []):
        (st.warning if isinstance(line, Alert) else st.success)(literal(line))
    errand = Errand(ledger, endpoint, choose.is_on("again"))
    st.markdown(literal(" ".join(errand.plan())))
    if errand.unreadable:
        choose.toggle("again", f"Also send the {errand.unreadable:,} whose reply could not be read")
    # A press must never send more than was on the page when it was made.
    shown, st.session_state["judge.shown"] = st.session_state.get("judge.shown", 0), errand.to_send
    with footer():
        start = st.button("Start", type="primary", disabled=not errand.pairs)
        start &= errand.to_send <= shown
        if start:
            st.button("Stop")  # any press ends this run of the page
    if start:
        with progress_bar("Judging") as progress:
            st.session_state["judge.outcome"] = errand.run(progress)
        st.rerun()


def show_audit(ledger: Ledger, choose: Choices) -> None:
    waiting, agreement = ledger.to_audit(), ledger.agreement()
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
        show_card(ledger, waiting[: max(size - done, 0)], AUDIT)


def _show_agreement(agreement: Agreement) -> None:
    low, high = agreement.interval
    spread = f" (95% interval {low:.0%} to {high:.0%})" * (agreement.pairs > 1)
    st.markdown(
        f"**Agreement {agreement.share:.0%}** on {counted(agreement.pairs, 'pair')}{spread}. "
        f"**Cohen's kappa {figure(agreement.kappa, 2)}**."
    )
    table = agreement.confusion.rename(index="{:g}".format, columns="Model {:g}".format)
    show_table(table.rename_axis("You").reset_index(), "Your grades against the model's")
