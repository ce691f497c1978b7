"""A progress bar that appears only for work that takes a while."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import streamlit as st

from metrics.engine.blocks import Progress
from metrics.io.progress import watched_reading

from ..state.streamlit_internals import has_waiting_click
from .messages import literal

_QUIET_SECONDS = 0.5


@contextmanager
def progress_bar(text: str) -> Iterator[Progress]:
    """A spinner stands in for it until the work first tells how far it is."""
    slot = st.empty()
    started = time.monotonic()
    waiting = ExitStack()
    waiting.enter_context(st.spinner(text))

    def report(done: float) -> None:
        if time.monotonic() - started > _QUIET_SECONDS:
            if has_waiting_click():  # the user has moved on
                st.rerun()
            waiting.close()
            slot.progress(done, text)

    try:
        yield report
    finally:
        waiting.close()
        slot.empty()


@contextmanager
def meanwhile(at_once: bool = False) -> Iterator[Callable[[str], None]]:
    """Yield a way to show some HTML until the work inside it ends, once that has taken a while."""
    slot = st.empty()
    started = time.monotonic()

    def show(html: str) -> None:
        if at_once or time.monotonic() - started > _QUIET_SECONDS:
            slot.html(html)

    try:
        yield show
    finally:
        slot.empty()


@contextmanager
def reading_bar(key: str, on_stop: Callable[[], None]) -> Iterator[None]:
    """Show a bar for the files that are read inside it.

    Its button ends this run, and calls ``on_stop``.
    """
    bar = st.empty()
    button = st.empty()
    started = time.monotonic()
    has_button = False

    def report(name: str, done: float) -> None:
        nonlocal has_button
        if time.monotonic() - started > _QUIET_SECONDS:
            bar.progress(done, literal(name))
            if not has_button:
                button.button("Stop reading", key, on_click=on_stop, icon=":material/stop:")
                has_button = True

    with watched_reading(report):
        yield
    bar.empty()
    button.empty()
