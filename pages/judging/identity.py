"""Who is grading: a browser, known by a random cookie, so that a reload changes nothing."""

import re
import secrets

import streamlit as st

from metrics.judging import Judge, JudgmentLog

_COOKIE = "rankscope-judge"
_SECONDS = 365 * 24 * 3600


def this_judge(log: JudgmentLog) -> Judge:
    return Judge(log, _browser_id())


def remember_browser() -> None:
    """Streamlit reads cookies, but only a script in the page can set one."""
    cookie = f"{_COOKIE}={_browser_id()}; path=/; max-age={_SECONDS}; samesite=lax"
    st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)


def _browser_id() -> str:
    sent = str(st.context.cookies.get(_COOKIE))
    usable = sent if re.fullmatch("[0-9a-f]{32}", sent) else secrets.token_hex(16)
    return str(st.session_state.setdefault("judge.browser", usable))
