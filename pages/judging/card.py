"""One query and one document, and the keys that grade them."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from metrics import InputError
from metrics.judging import JudgmentLog
from metrics.report import html

from ..widgets.messages import show_error

_LONGEST_TEXT = 20_000


def show_card(log: JudgmentLog, waiting: list[int], source: str) -> None:
    """The first of the waiting pairs. Nothing here tells which system found it."""
    judging, state = log.set, st.session_state
    mine: list[int] = state.setdefault(f"judge.mine.{judging.id}", [])

    def record(place: int, grade: float | None) -> None:
        mine.append(judging.record(place, grade, source))

    # A colleague may be judging too, so this session's own come first.
    made = log.by_people["number"][log.by_people["source"] == source]
    last = (made[made.isin(mine)] if mine else made).tolist()[-1:]
    # In every key, so that a second, hasty press cannot grade a pair that was not yet shown.
    turn = f"judge.{source}.{waiting[:1]}.{last}"
    if waiting:
        query, document = judging.pair(waiting[0])
        st.html(html.captioned("query", *query, _LONGEST_TEXT))
        st.container(height=260).html(html.captioned("document", *document, _LONGEST_TEXT))
    with st.container(horizontal=True):
        for step in judging.scale if waiting else []:
            action = partial(_guarded, record, waiting[0], step.grade)
            st.button(step.name, f"{turn}.{step.key}", on_click=action, shortcut=str(step.key))
    with st.container(horizontal=True):
        if waiting:
            action = partial(_guarded, record, waiting[0], None)
            st.button("Skip", f"{turn}.skip", on_click=action, shortcut="S", type="tertiary")
        action = partial(_guarded, judging.undo, *last)
        st.button(
            "Undo",
            f"{turn}.undo",
            on_click=action,
            shortcut="U",
            type="tertiary",
            disabled=not last,
        )
    if failure := state.pop("judge.failure", None):
        show_error(f"That was not saved. {failure}")


def _guarded(action: Callable[..., None], *arguments: object) -> None:
    try:
        action(*arguments)
    except InputError as error:
        st.session_state["judge.failure"] = str(error)
