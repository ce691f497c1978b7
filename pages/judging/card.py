"""One query and one document, and the keys that grade them."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from metrics.formatting import pluralize, shortened
from metrics.judging.people import HOLD_MINUTES, Judge
from metrics.report import html

from ..widgets.feedback import attempt_saving
from ..widgets.messages import literal
from .named import is_asking

_LONGEST_TEXT = 20_000
_STYLE = Path(__file__).with_suffix(".css")


def show_card(judge: Judge, waiting: list[int], source: str) -> None:
    """Show one of the waiting pairs that nobody else has. Nothing tells which system found it."""
    judging = judge.log.set
    last = judge.last(source)
    place = judge.deal(waiting) if waiting else None
    # In every key, so that a second, hasty press cannot grade a pair that was not yet shown.
    turn = f"judge.{source}.{place}.{last and last.number}"

    def key(label: str, shortcut: str, *action: object, **options: object) -> None:
        options |= {"on_click": _press, "args": action, "shortcut": shortcut}
        st.button(label, f"{turn}.{shortcut}", **options)  # type: ignore[arg-type]

    with st.container():
        if place is not None:
            _show_pair(judge, place)
        elif waiting:
            st.info(
                f"Others are grading the last {pluralize(len(waiting), 'pair')}. One that is left "
                f"for {HOLD_MINUTES} minutes is handed out again."
            )
            st.button("Take one anyway", on_click=attempt_saving, args=(judge.deal, waiting, True))
    with st.container(horizontal=True):
        if place is not None:
            for step in judging.scale:
                key(step.name, str(step.key), judge.grade, place, step.grade, source)
    with st.container(horizontal=True, vertical_alignment="center"):
        if place is not None:
            key("Skip", "S", judge.grade, place, None, source, type="tertiary")
        key("Undo", "U", judge.undo, last, type="tertiary", disabled=not last)
        if last:
            _, (name, document) = judging.pair(last.place)
            about = shortened(" ".join((document.text or name).split()), 40)
            st.caption(f"Your last: **{last.name or 'Skipped'}**, for {literal(about)}")


def _press(action: Callable[..., object], *arguments: object) -> None:
    """A shortcut also reaches a button that lies behind an open popover."""
    if not is_asking():
        attempt_saving(action, *arguments)


def _show_pair(judge: Judge, place: int) -> None:
    query, document = judge.log.set.pair(place)
    st.html(_STYLE)
    # Our own box, since Streamlit's keeps its scroll position from one document to the next.
    st.html(
        f'<div class="pair"><small>Query</small>{html.captioned("query", *query, _LONGEST_TEXT)}'
        '<small>Document</small><div class="reading" tabindex="0">'
        f"{html.captioned('document', *document, _LONGEST_TEXT)}</div></div>"
    )
