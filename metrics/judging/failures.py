"""What went wrong with a request: the cause in words, the next step, and whether to go on."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, auto

from ..formatting import shortened
from .environment import ADDRESS, AT_ONCE, KEY, MODEL, SECONDS, TOKENS

_LONGEST_QUOTE = 200
_LONGEST_WAIT = 60
_REFUSALS = (400, 413, 422)
_BUSY = (408, 409, 429)

# Plain rate limits also speak of a "quota", and those pass.
_NO_CREDIT = re.compile(
    r"insufficient.(?:quota|balance|credit|funds)|credit balance|billing.hard.limit|per.?day", re.I
)
_BAD_KEY = re.compile(r"api.key", re.I)
_BAD_MODEL = re.compile(r"(?:invalid|unknown).model|model.{0,80}(?:not.found|not exist)", re.I)
_OF_THE_TEXTS = re.compile(
    r"context.(?:length|size|window)|too long|too large for model|content.(?:filter|policy)", re.I
)


class Kind(Enum):
    PASSING = auto()  # worth another try
    ODD = auto()  # not worth one, though the next pair may do better
    SLOW = auto()
    TEXTS = auto()  # this pair is refused for good, because of its texts
    REFUSED = auto()  # this pair is refused, for a cause that may hold for all
    LASTING = auto()  # every other request would fail alike


class RequestError(Exception):
    def __init__(self, kind: Kind, cause: str, step: str = "", wait: float | None = None) -> None:
        super().__init__(f"{cause}. {step}".strip())
        self.kind, self.wait = kind, wait


def timed_out() -> RequestError:
    step = f"Check that it is working; if the model is only slow, raise {SECONDS.variable}."
    return RequestError(Kind.SLOW, f"The server did not answer in {SECONDS.value} s", step)


def unreachable() -> RequestError:
    step = f"Check that it is running, and that {ADDRESS} is right."
    return RequestError(Kind.PASSING, "The server could not be reached, or hung up", step)


def no_completion(body: str) -> RequestError:
    cause = f"The reply is no chat completion ({_message_in(body)})"
    return RequestError(Kind.ODD, cause, f"Check {ADDRESS}, which usually ends in /v1.")


def broken_off() -> RequestError:
    return RequestError(Kind.PASSING, "The model failed in mid-reply", "Start again later.")


def of_status(status: int, body: str, headers: Mapping[str, str]) -> RequestError:
    kind, cause, step = _meaning(status, body)
    return RequestError(kind, f"{cause} ({status}: {_message_in(body)})", step, _wait(headers))


def _meaning(status: int, body: str) -> tuple[Kind, str, str]:
    refused = status in _REFUSALS
    if status < 400:
        return Kind.LASTING, "The server redirects", f"Set {ADDRESS} to the final address."
    if status == 413 or (refused and _OF_THE_TEXTS.search(body)):
        return Kind.TEXTS, "The server does not take the texts", ""
    if status == 402 or _NO_CREDIT.search(body):
        step = "Add credit or wait for it to renew, and then start again."
        return Kind.LASTING, "The account's quota is used up", step
    if status in (401, 403) or (refused and _BAD_KEY.search(body)):
        return Kind.LASTING, "The server does not accept the key", f"Check {KEY}."
    if status in (404, 405) or (refused and _BAD_MODEL.search(body)):
        return Kind.LASTING, "The server has no such model or path", f"Check {MODEL} and {ADDRESS}."
    if refused and re.search("max_(?:completion_)?tokens", body):
        return Kind.LASTING, "The server refuses the limit on tokens", f"Lower {TOKENS.variable}."
    if status in _BUSY:
        step = f"Start again later, or lower {AT_ONCE.variable}."
        return Kind.PASSING, "The server is too busy", step
    if status >= 500:
        return Kind.PASSING, "The server failed", "Start again later, or look at its log."
    return Kind.REFUSED, "The server refuses the request", ""


def _message_in(body: str) -> str:
    """Servers nest their words under one or more of a few keys."""
    said = body
    with suppress(ValueError, RecursionError):
        said = json.loads(body)
    while isinstance(said, dict) and (keys := [k for k in ("error", "message") if said.get(k)]):
        said = said[keys[0]]
    return shortened(" ".join(str(said).split()).rstrip(".") or "no words", _LONGEST_QUOTE)


def _wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", text := headers.get(name, "")):
            return min(float(text) * unit, _LONGEST_WAIT)
    return None
