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
        named = (
            log.set
            for log, loaded in _related_sets(board)
            if loaded.rankings == log.set.pooled_runs.rankings and log.waiting()
        )
        go_to(next(named, None))

    st.button("Judge them", on_click=go, icon=site.PAGES["judge"].icon)


class _Offer(NamedTuple):
    """A set whose grades the page lacks, or holds as they were before."""

    log: JudgmentLog
    title: str
    file: File
    new: pd.DataFrame


def offer_new_grades(state: PageState, board: Results) -> None:
    """Offer the grades of the sets that this browser has had open, unless the page has them."""
    # A saved system that brought its own judgments keeps them.
    sources = {
        name: source for name, source in board.sources.items() if name not in state.inputs.apart
    }
    if not (sources and board.of_runs and earlier_sets()):
        return
    board = board if len(sources) == len(board.sources) else board.changed(sources)
    offers = []
    for log, loaded in reversed(_related_sets(board)):  # the newest last, since the last counts
        remember_runs(log.set)
        # Not named by the id itself, which would let in whoever sees the list of files.
        name = f"judged-{sha256(log.set.id.encode()).hexdigest()[:6]}.csv"
        file = File(name, as_csv(log.judgments()))
        held = state.by_file().get(name, {})
        new = not_among(log.judgments(), loaded.qrels)
        outdated = any(item.file and item.file.digest != file.digest for item in held.values())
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
    batch.inputs = [replace(item, role="judgments") for item in batch.inputs]
    state.add(batch)


def _related_sets(board: Results) -> list[tuple[JudgmentLog, PooledRuns]]:
    """Return the sets made from any loaded run, the newest first, with those runs pooled alike."""
    if not board.of_runs:
        return []
    related = []
    for judging in reversed(earlier_sets().values()):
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
    logs = [offer.log for offer in offers]
    newest = offers[-1].log.set.pooled_runs
    depth = newest.depth
    label = newest.measures[0]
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
