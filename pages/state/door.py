"""Let in only the browsers that have shown the server's token, where it has one."""

import secrets
from functools import cache
from urllib.parse import quote, urlencode

import streamlit as st
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from metrics.serving.launch import given_token, token_for

from .hosting import is_health_check, refusal

_FIELD = "token"
_SIGNED_IN = "signed in"
_SECONDS = 90 * 24 * 3600
_LONGEST_FORM = 4096  # bytes
_FORM = f"""<form method="post"><label>Token <input name="{_FIELD}" type="password" size="36"
autocomplete="current-password" autofocus required></label> <button>Sign in</button></form>"""


@cache
def wanted_token() -> str | None:
    return token_for(st.get_option("server.address"))


def announce() -> None:
    """A token that was set is known to whoever set it, and so stays out of the logs."""
    if (token := wanted_token()) and not given_token():
        print(f"\n  To sign in, enter this token, or add ?{_FIELD}={token} to the address:")
        print(f"  {token}", flush=True)


class Door:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_health_check(scope) or not (token := wanted_token()):
            await self._app(scope, receive, send)
            return
        # The token signs the cookie, so that a new token signs everyone out. A browser sends one
        # machine's cookies to all its ports.
        name = f"rankscope-door-{st.get_option('server.port')}"
        is_secure = scope["scheme"] in ("https", "wss")
        with_cookie = SessionMiddleware(self._admit, token, name, _SECONDS, https_only=is_secure)
        await with_cookie(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        signed_in = _SIGNED_IN in HTTPConnection(scope).session
        if scope["type"] == "websocket":
            answer: ASGIApp | None = None if signed_in else WebSocketClose()
        else:
            answer = await _answer(Request(scope, receive), signed_in)
        # On a copy of the scope, as Streamlit puts a session of its own there.
        await (answer or self._app)(dict(scope), receive, send)


async def _answer(request: Request, signed_in: bool) -> Response | None:
    """None lets the request through."""
    offered = request.query_params.get(_FIELD)
    if _is_the_form(request):
        offered = str((await request.form()).get(_FIELD, ""))
    if offered is None:
        words = "Enter its token. Whoever runs it can give you that."
        return None if signed_in else refusal("This Rankscope is not open to all", words, _FORM)
    if secrets.compare_digest(offered.strip().encode(), str(wanted_token()).encode()):
        request.session[_SIGNED_IN] = True
    elif not signed_in:
        return refusal("That is not the token", "Check it, and enter it again.", _FORM)
    return RedirectResponse(_without_token(request), 303)


def _is_the_form(request: Request) -> bool:
    length, kind = (request.headers.get(name, "") for name in ("content-length", "content-type"))
    is_short = length.isdecimal() and int(length) <= _LONGEST_FORM
    return request.method == "POST" and is_short and "form-urlencoded" in kind


def _without_token(request: Request) -> str:
    """Return a relative address, which holds behind a proxy and cannot lead to another site."""
    kept = [pair for pair in request.query_params.multi_items() if pair[0] != _FIELD]
    page = quote(request.scope["path"].rpartition("/")[2])
    return f"./{page}?{urlencode(kept)}".removesuffix("?")
