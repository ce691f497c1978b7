"""The names that the server answers to, and its promise to send nothing out."""

import os
import re
from html import escape

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config, net_util
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from metrics import memory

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
    base = config.get_option("server.baseUrlPath").strip("/")
    path = "/".join(filter(None, [base, "_stcore/health"]))
    return scope.get("method") in ("GET", "HEAD") and scope["path"] == f"/{path}"


def stop_address_lookups() -> None:
    """Streamlit asks the internet for this machine's address, to see if a page is its own.

    It has no setting against that, and a page from that address is same-origin anyway.
    """
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def limit_uploads() -> None:
    largest = min(config.get_option("server.maxUploadSize"), memory.largest_upload())
    config.set_option("server.maxUploadSize", largest)


def allow_named_hosts() -> None:
    st.secrets.load_if_toml_exists()  # a host's secrets become environment variables
    if names := os.environ.get(_NAMES, "").replace(",", " ").split():
        known = [name for name in config.get_option("server.allowedHosts") if name != "*"]
        config.set_option("server.allowedHosts", [*_THIS_MACHINE, *known, *names])
        # Behind a proxy that renames the host, only the page's origin has the public name.
        origins = config.get_option("server.corsAllowedOrigins")
        config.set_option("server.corsAllowedOrigins", [*origins, *(f"https://{n}" for n in names)])


class HostGuard:
    """Under a refused name, Streamlit would serve a page that stays blank. This one says why."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not is_health_check(scope):
            host = Headers(scope=scope).get("host")
            if not is_host_allowed(host):
                await _wrong_name(re.sub(r"^\[|\]?(:\d+)?$", "", host or ""))(scope, receive, send)
                return
        await self._app(scope, receive, send)


def _wrong_name(name: str) -> HTMLResponse:
    return refusal(
        "Rankscope does not answer to this name",
        f"It was asked for as {name}, which is not among its names. If you run this server, start "
        "it again with:",
        _TO_SET.format(name=escape(name), variable=_NAMES),
    )
