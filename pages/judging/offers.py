"""Between the Runs page and Judge: go and judge these runs, and bring the grades back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import sha256

import pandas as pd
import streamlit as st

from metrics import InputError
from metrics.formatting import counted
from metrics.inputs import File
from metrics.judging import (
    MODEL_LABELLED,
    Change,
    JudgingSet,
    JudgmentLog,
    PooledRuns,
    as_csv,
    not_among,
)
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
    """Those of the sets that this session has had open, unless the page has them as they are."""
    for log, loaded in _related_sets(board):
        # Not named by the id itself, which would let in whoever sees the list of files.
        name = f"judged-{sha256(log.set.id.encode()).hexdigest()[:6]}.csv"
        file, held = File(name, as_csv(log.judgments())), state.by_file().get(name, {})
        new = not_among(log.judgments(), loaded.qrels)
        outdated = any(one.file and one.file.digest != file.digest for one in held.values())
        if outdated or (len(new) and not held):
            _show_offer(board, log, new, partial(_use, state, file, len(log.standing) > 0))
            return


def _use(state: PageState, file: File, has_grades: bool) -> None:
    state.remove(*state.by_file().get(file.name, ()))
    if has_grades:
        add_as_grades(state, Batch.uploaded([file]))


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


def _show_offer(
    board: Scoreboard, log: JudgmentLog, new: pd.DataFrame, use: Callable[[], None]
) -> None:
    depth, label = log.set.pooled_runs.depth, log.set.pooled_runs.measures[0]
    words = "**Grades have been undone or revised** in Judge since the scores below took them."
    if len(new):
        lacking = counted(len(new), "new grade")
        words = f"**The scores below lack {lacking}** from Judge. Here is {label} before and after."
    if log.model_labelled:
        words += f" The set has {MODEL_LABELLED} grades."

    def change() -> Change:
        return PooledRuns.of(board.sources, depth, board.rows[0].conventions).change(label, new)

    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(words)
            st.button("Use the new grades", on_click=use, type="primary")
        if len(new):
            state_of_set = log.set.id, log.newest, len(log.history)
            show_change(board.cached((Change, *state_of_set), change), depth)
