"""A progress bar that appears only for work that takes a while."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from metrics.scoreboard import Progress

_QUIET_SECONDS = 0.5


@contextmanager
def progress_bar(text: str) -> Iterator[Progress]:
    slot, started = st.empty(), time.monotonic()

    def report(done: float) -> None:
        # Each call is also Streamlit's chance to stop the run, if the user has moved on.
        if time.monotonic() - started > _QUIET_SECONDS:
            slot.progress(done, text)

    try:
        yield report
    finally:
        slot.empty()
