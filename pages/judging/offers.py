"""Between the Runs page and Judge: go and judge these runs, and bring the grades back."""

from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

import pandas as pd
import streamlit as st

from metrics import InputError
from metrics.analysis.pooling import Change, PooledRuns
from metrics.formatting import pluralize, quoted
from metrics.io.files import File
from metrics.io.judgments import MODEL_LABELLED
from metrics.judging.forms import as_csv
from metrics.judging.graded_files import latest_of, not_among
from metrics.judging.listing import name_and_notes
from metrics.judging.log import JudgmentLog
from metrics.judging.sets import JudgingSet
from metrics.results import Results

from ..state import site
from ..state.batch import Batch
from ..state.page_state import PageState
from ..widgets.messages import literal
from .current import earlier_sets, go_to, remember_runs
from .progress import show_change


def offer_judging(board: Results) -> None:
    """It goes on with a set only if that was made from these very runs, and has pairs left."""

    def go() -> None:
        own = (
            log.set
            for log, loaded in _related_sets(board)
            if loaded.rankings == log.set.pooled_runs.rankings and log.waiting()
        )
        go_to(next(own, None))

    st.button("Judge them", on_click=go, icon=site.PAGES["judge"].icon)


class _Offer(NamedTuple):
    """A set whose grades the page lacks, or holds as they were before."""

    log: JudgmentLog
    title: str
    file: File
    new: pd.DataFrame


def offer_new_grades(state: PageState, board: Results) -> None:
    """Those of the sets that this browser has had open, unless the page has them as they are."""
    # A saved system that brought its own judgments keeps them.
    sources = {name: one for name, one in board.sources.items() if name not in state.inputs.apart}
    if not (sources and board.of_runs and earlier_sets()):
        return
    board, offers = board if len(sources) == len(board.sources) else board.changed(sources), []
    for log, loaded in reversed(_related_sets(board)):  # the newest last, since the last counts
        remember_runs(log.set)
        # Not named by the id itself, which would let in whoever sees the list of files.
        name = f"judged-{sha256(log.set.id.encode()).hexdigest()[:6]}.csv"
        file, held = File(name, as_csv(log.judgments())), state.by_file().get(name, {})
        new = not_among(log.judgments(), loaded.qrels)
        outdated = any(one.file and one.file.digest != file.digest for one in held.values())
        if outdated or (len(new) and not held):
            with suppress(InputError):  # a colleague has just deleted it
                offers.append(_Offer(log, _title_of(log.set), file, new))
    if offers:
        _show_offers(state, board, offers)


def _title_of(judging: JudgingSet) -> str:
    if name := name_and_notes(judging)[0]:
        return f"the set {quoted(name)}"
    return f"the set of {pluralize(len(judging.pool), 'pair')} (top {judging.pooled_runs.depth})"


def _use(state: PageState, offers: list[_Offer]) -> None:
    for offer in offers:
        state.remove(*state.by_file().get(offer.file.name, ()))
        if len(offer.log.standing):
            add_as_grades(state, Batch.uploaded([offer.file]))


def add_as_grades(state: PageState, batch: Batch) -> None:
    batch.inputs = [replace(one, role="judgments") for one in batch.inputs]
    state.add(batch)


def _related_sets(board: Results) -> list[tuple[JudgmentLog, PooledRuns]]:
    """The newest first, those made from any loaded run; with the loaded runs pooled alike."""
    related = []
    for judging in reversed(earlier_sets().values()) if board.of_runs else []:
        try:
            loaded = _pooled_like(board, judging)
            if loaded.rankings & judging.pooled_runs.rankings:
                related.append((JudgmentLog(judging), loaded))
        except InputError:  # a colleague deleted it, or these runs cannot be pooled
            continue
    return related


def _pooled_like(board: Results, judging: JudgingSet) -> PooledRuns:
    how = judging.pooled_runs.depth, judging.pooled_runs.conventions
    return board.cached((PooledRuns, *how), lambda: PooledRuns.of(board.sources, *how))


def _show_offers(state: PageState, board: Results, offers: list[_Offer]) -> None:
    logs, newest = [offer.log for offer in offers], offers[-1].log.set.pooled_runs
    depth, label = newest.depth, newest.measures[0]
    new = latest_of([offer.new for offer in offers])
    sets = literal(" and ".join(offer.title for offer in offers))
    words = f"**Grades have been undone or revised** in {sets} since the scores below took them."
    if len(new):
        lacking = pluralize(len(new), "new grade")
        words = f"**The scores below lack {lacking}** from {sets}."
        words += f" Here is {label} before and after."
    if any(log.model_labelled for log in logs):
        words += f" There are {MODEL_LABELLED} grades among them."

    def change() -> Change:
        return PooledRuns.of(board.sources, depth, board.rows[0].conventions).change(label, new)

    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(words)
            st.button("Use the new grades", on_click=_use, args=(state, offers), type="primary")
        if len(new):
            states = ((log.set.id, log.newest, len(log.history)) for log in logs)
            show_change(board.cached((Change, *states), change), depth)
