"""Turn away an upload that the memory budget has no room for, before it is held in memory."""

import secrets
from contextlib import ExitStack
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from metrics import InputError, memory

if TYPE_CHECKING:
    from metrics.inputs import File

_MARK = secrets.token_bytes(16)
_MOST_HEADER_BYTES = 1 << 16
_BLANK_LINE = b"\r\n\r\n"


class UploadGuard:
    """The uploader shows no server's message, so the reason goes on in place of the file."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        length = dict(scope.get("headers", ())).get(b"content-length", b"")
        with ExitStack() as room:
            if scope.get("method") == "PUT" and length.isdigit():
                try:
                    # In a thread, since making room takes the server's own help.
                    await run_in_threadpool(room.enter_context, memory.reserved("it", int(length)))
                except InputError as error:
                    receive = _with_content(_MARK + str(error).encode(), receive)
            await self._app(scope, receive, send)


def _with_content(content: bytes, receive: Receive) -> Receive:
    """The same one-file form, holding something else."""

    async def replaced() -> Message:
        start, more = b"", True
        while more:
            message = await receive()
            more = message.get("more_body", False)
            start = (start + message.get("body", b""))[:_MOST_HEADER_BYTES]
        header, boundary = start.partition(_BLANK_LINE)[0], start.partition(b"\r\n")[0]
        body = b"".join([header, _BLANK_LINE, content, b"\r\n", boundary, b"--\r\n"])
        return {"type": "http.request", "body": body}

    return replaced


def check_accepted(file: "File") -> None:
    if file.starts_with(_MARK):
        raise InputError(f"{file.name} was not loaded: {file.data[len(_MARK) :].decode()}")
