"""The names that the server answers to, and the size of upload that it takes."""

import os
import re
from fnmatch import fnmatchcase
from html import escape

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from metrics import memory

from . import streamlit_internals

_NAMES = "RANKSCOPE_HOSTS"
_THIS_MACHINE = ["localhost", "127.0.0.1", "::1"]
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Rankscope</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 16px/1.5 system-ui, sans-serif; max-width: 40rem; margin: 4rem auto">
<h1>{heading}</h1><p>{words}</p>{more}</body></html>"""
_TO_SET = """<pre>{variable}={name}</pre>
<p>Several names go between commas. On Streamlit Community Cloud, put the line
<code>{variable} = "{name}"</code> in the app's secrets, and reboot it.</p>"""


def refusal(heading: str, words: str, more: str) -> HTMLResponse:
    """``more`` is HTML."""
    page = _PAGE.format(heading=escape(heading), words=escape(words), more=more)
    return HTMLResponse(page, 403, {"Cache-Control": "no-store", "X-Frame-Options": "DENY"})


def is_health_check(scope: Scope) -> bool:
    """It comes by whatever address the machine has, and with no token."""
    base = st.get_option("server.baseUrlPath").strip("/")
    path = "/".join(filter(None, [base, "_stcore/health"]))
    return scope.get("method") in ("GET", "HEAD") and scope["path"] == f"/{path}"


def limit_uploads() -> None:
    largest = min(st.get_option("server.maxUploadSize"), memory.largest_upload())
    streamlit_internals.set_server_option("maxUploadSize", largest)


def allow_named_hosts() -> None:
    """With no names, Streamlit would answer to any. Here that takes a ``*``."""
    streamlit_internals.load_secrets()
    allowed = st.get_option("server.allowedHosts") or _THIS_MACHINE
    if names := os.environ.get(_NAMES, "").replace(",", " ").split():
        allowed = [*_THIS_MACHINE, *(name for name in allowed if name != "*"), *names]
        # Behind a proxy that renames the host, only the page's origin has the public name.
        origins = [*st.get_option("server.corsAllowedOrigins"), *(f"https://{n}" for n in names)]
        streamlit_internals.set_server_option("corsAllowedOrigins", origins)
    streamlit_internals.set_server_option("allowedHosts", allowed)


class HostGuard:
    """Refuse a request under any other name than the server's, with a page that says why."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan" and not is_health_check(scope):
            name = re.sub(r"^\[|\]?(:\d+)?$", "", Headers(scope=scope).get("host", ""))
            if not _is_allowed(name):
                answer = _wrong_name(name) if scope["type"] == "http" else WebSocketClose()
        await answer(scope, receive, send)


def _is_allowed(name: str) -> bool:
    patterns = (pattern.lower().rstrip(".") for pattern in st.get_option("server.allowedHosts"))
    return any(fnmatchcase(name.lower().rstrip("."), pattern) for pattern in patterns)


def _wrong_name(name: str) -> HTMLResponse:
    return refusal(
        "Rankscope does not answer to this name",
        f"It was asked for as {name}, which is not among its names. If you run this server, start "
        "it again with:",
        _TO_SET.format(name=escape(name), variable=_NAMES),
    )
