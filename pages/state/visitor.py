"""Who is here: a browser, known by a random cookie, so that a reload changes nothing."""

import re
import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE = "rankscope-judge"  # under which the stored grades know their judges
_SECONDS = 365 * 24 * 3600
KEY = "visitor"


def this_browser() -> str:
    """Return its secret, which is never shown or exported.

    Without cookies, it lasts for one session.
    """
    return str(st.session_state.setdefault(KEY, _kept_or_new(st.context.cookies.get(_COOKIE))))


def _kept_or_new(sent: object) -> str:
    return str(sent) if re.fullmatch("[0-9a-f]{32}", str(sent)) else secrets.token_hex(16)


class BrowserCookie:
    """Set or renew the cookie with each page, so that the page's socket brings it along."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope) if scope["type"] == "http" else None
        if request is None or "text/html" not in request.headers.get("accept", ""):
            await self._app(scope, receive, send)
            return
        value = _kept_or_new(request.cookies.get(_COOKIE))

        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{_COOKIE}={value}; Path=/; Max-Age={_SECONDS}; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        await self._app(scope, receive, with_cookie)
