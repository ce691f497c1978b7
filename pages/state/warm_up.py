"""Load the slow libraries ahead: the server's while the browser starts, and the browser's."""

import gc
import json
import sys
import threading
from functools import cache
from importlib import import_module

import streamlit as st

from . import streamlit_internals

_MODULES = ("pages.widgets.files", "pages.tabs.results", "scipy.special")
_SWITCH_SECONDS = 0.0005


def _load() -> None:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)  # or the page's own files would be served slowly
    gc.disable()
    try:
        for name in _MODULES:
            import_module(name)
        import_module("pages.state.idle").watch()
    finally:
        # Streamlit collects garbage after every click, which need not go through the libraries.
        gc.freeze()
        gc.enable()
        sys.setswitchinterval(usual)


_loading = threading.Thread(target=_load, daemon=True)


def start() -> None:
    _loading.start()


def wait() -> None:
    """Wait for them before a session holds any data, since what is frozen is never collected."""
    if _loading.is_alive():
        _loading.join()


_late_scripts = cache(streamlit_internals.late_scripts)


def fetch_scripts() -> None:
    """Streamlit would fetch Plotly's 5 MB only once there is a plot to draw, and so for tables."""
    script = f"""(async () => {{
        for (const name of {json.dumps(_late_scripts())}) {{
            await import(name).catch(() => {{}});
            await new Promise(idle => (window.requestIdleCallback ?? setTimeout)(idle));
        }}
    }})()"""
    with st.container(key="unseen-warm-up"):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
