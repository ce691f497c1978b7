"""Free the memory of tabs that are closed or idle, where links can bring their files back."""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakValueDictionary

import streamlit as st

from metrics import memory
from metrics.inputs.roles import ROLES

from . import streamlit_internals
from .link import has_link, link_of, open_link
from .page_state import PageState

IDLE_SECONDS = 120  # of an open tab

_KEY = "idle.tab"
_SECONDS_TO_WAIT = 3
_SECONDS_BETWEEN_SWEEPS = 30


class _Tab:
    def __init__(self) -> None:
        self.states = [PageState.of(kind) for kind in ROLES]
        self.should_rest = False
        self.links: dict[PageState, str] = {}  # of what it held, while it rests
        self.touch()

    def touch(self) -> None:
        self._used = time.monotonic()
        self._run = threading.current_thread()

    @property
    def idle_seconds(self) -> float:
        """Each run has a thread of its own, which ends with it."""
        return 0 if self._run.is_alive() else time.monotonic() - self._used

    @property
    def can_release(self) -> bool:
        loaded = [state for state in self.states if not state.is_empty]
        return bool(loaded) and all(map(has_link, loaded))


_tabs: WeakValueDictionary[str, _Tab] = WeakValueDictionary()  # by the id of its session


def mark_used() -> _Tab:
    if _KEY not in st.session_state:
        st.session_state[_KEY] = _tabs[streamlit_internals.session_id()] = _Tab()
    tab: _Tab = st.session_state[_KEY]
    tab.touch()
    return tab


def rests() -> bool:
    """True if this run only lets go of the tab's files. The next one opens them again."""
    tab = mark_used()
    if not tab.should_rest:
        for state in list(tab.links):
            with st.spinner("Opening it again"):
                open_link(state, tab.links[state])
                del tab.links[state]
        return False
    for state in tab.states:
        if has_link(state):
            tab.links[state] = link_of(state)
            state.clear()
    tab.should_rest = False
    st.info("This page was idle, and gave up its memory for someone else. Nothing is lost.")
    st.button("Open it again", type="primary")
    return True


def watch() -> None:
    """Watch the tabs for the life of the server."""
    memory.before_refusing(_release_in_turn)
    threading.Thread(target=_sweep, daemon=True).start()


def _sweep() -> None:
    known: set[str] = set()
    with suppress(RuntimeError):  # the server has stopped
        while True:
            time.sleep(_SECONDS_BETWEEN_SWEEPS)
            with suppress(TimeoutError):
                before = known | set(_tabs)
                known = set(_sessions())
                if before - known:
                    gc.collect()  # a session that was dropped ends only when it is collected
                    memory.give_back()


def _release_in_turn() -> Iterator[None]:
    """Closed tabs go first, and then open ones, the longest unused first. It pauses after each."""
    with suppress(RuntimeError, TimeoutError):  # the server has stopped, or is busy
        is_open = _sessions()
        yield
        idle = {key: _tabs[key].idle_seconds for key in is_open if key in _tabs}
        for key in sorted(idle, key=lambda key: (is_open[key], -idle[key])):
            if _release(key, IDLE_SECONDS if is_open[key] else 0):
                yield


def _release(key: str, least_seconds: float) -> bool:
    tab = _tabs.get(key)
    if tab is None or tab.idle_seconds <= least_seconds or not tab.can_release:
        return False

    def ask_to_rest() -> None:
        tab.should_rest = True

    streamlit_internals.rerun_or_close(key, ask_to_rest)
    deadline = time.monotonic() + _SECONDS_TO_WAIT
    while (tab.should_rest or not tab.idle_seconds) and time.monotonic() < deadline:
        time.sleep(0.05)
    return True


def _sessions() -> dict[str, bool]:
    """Return whether the tab of each is open, once those that were closed minutes ago are ended."""

    def clear(key: str) -> None:
        if tab := _tabs.get(key):
            for state in tab.states:
                state.clear()

    return streamlit_internals.end_expired_sessions(clear)
