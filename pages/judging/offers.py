"""Between the Runs page and Judge: go and judge these runs, and bring the grades back."""

from dataclasses import replace
from hashlib import sha256

import pandas as pd
import streamlit as st

from metrics import InputError
from metrics.formatting import counted
from metrics.inputs import File
from metrics.judging import MODEL_LABELLED, JudgingSet, JudgmentLog, PooledRuns, as_csv, not_among
from metrics.scoreboard import Scoreboard

from ..state import site
from ..state.batch import Batch
from ..state.page_state import PageState
from .current import earlier_sets, go_to
from .scores import show_change


def offer_judging(board: Scoreboard) -> None:
    """It goes on with a set only if that was made from these very runs, and has pairs left."""

    def go() -> None:
        own = (
            log.set
            for log, loaded in _related_sets(board)
            if loaded.rankings == log.set.pooled_runs.rankings and log.waiting()
        )
        go_to(next(own, None))

    st.button("Judge them", on_click=go, icon=site.PAGES["judge"].icon)


def offer_new_grades(state: PageState, board: Scoreboard) -> None:
    """Those of the sets that this session has had open, which the loaded qrels lack."""
    for log, loaded in _related_sets(board):
        if len(new := not_among(log.judgments(), loaded.qrels)):
            _show_offer(state, board, log, new)
            return


def add_as_grades(state: PageState, batch: Batch) -> None:
    batch.inputs = [replace(one, role="judgments") for one in batch.inputs]
    state.add(batch)


def _related_sets(board: Scoreboard) -> list[tuple[JudgmentLog, PooledRuns]]:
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


def _pooled_like(board: Scoreboard, judging: JudgingSet) -> PooledRuns:
    how = judging.pooled_runs.depth, judging.pooled_runs.conventions
    return board.cached((PooledRuns, *how), lambda: PooledRuns.of(board.sources, *how))


def _show_offer(state: PageState, board: Scoreboard, log: JudgmentLog, new: pd.DataFrame) -> None:
    depth, label = log.set.pooled_runs.depth, log.set.pooled_runs.measures[0]
    change = board.cached(
        (_show_offer, log.set.id, log.newest, len(log.history)),
        lambda: PooledRuns.of(board.sources, depth, board.rows[0].conventions).change(label, new),
    )
    # Not the id itself, which would let in whoever sees the list of files.
    name = f"judged-{sha256(log.set.id.encode()).hexdigest()[:6]}.csv"

    def add() -> None:
        state.remove(*state.by_file().get(name, ()))
        add_as_grades(state, Batch.uploaded([File(name, as_csv(log.signed_judgments()))]))

    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            words = f"**The scores below lack {counted(len(new), 'new grade')}** from Judge."
            if log.model_labelled:
                words += f" The set has {MODEL_LABELLED} grades."
            st.markdown(f"{words} Here is {label} before and after.")
            st.button("Use the new grades", on_click=add, type="primary")
        show_change(change, depth)
