"""The server of a model that judges: the options that it takes, and one request to it."""

import json
import os
import re
import threading
import time
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ..errors import InputError
from ..lazy import lazy
from . import failures
from .environment import ADDRESS, KEY, MODEL, SECONDS, TOKENS
from .failures import Kind
from .prompt import CUT, REFUSED, Reply

_OLD, _NEW = "max_tokens", "max_completion_tokens"
# Ollama ignores the new name in silence, so both go first. OpenAI refuses the two together,
# its reasoning models refuse the old one, and Mistral and older Azure the new one.
_LIMITS = (frozenset([_OLD, _NEW]), frozenset([_NEW]), frozenset([_OLD]))
_OPTIONAL = {
    "response_format": re.compile(r"response.?format|schema|structured|grammar|guided", re.I),
    "temperature": re.compile("temperature", re.I),
}

_FAULTS = {"length": CUT, "model_length": CUT, "max_tokens": CUT, "content_filter": REFUSED}


class Dialect:
    """Which options of a request a server takes. Its refusals teach that, and cost nothing."""

    def __init__(self) -> None:
        self._limits = list(_LIMITS)
        self._optional = set(_OPTIONAL)
        self._lock = threading.Lock()

    @property
    def options(self) -> frozenset[str]:
        return self._limits[0] | self._optional

    def learn(self, sent: frozenset[str], refusal: str) -> bool:
        """Return whether other options are now worth sending."""
        with self._lock:
            if sent != self.options:  # another thread has learnt it
                return True
            limit, *others = self._limits
            if others and (named := {name for name in limit if name in refusal}):
                self._limits = sorted(others, key=lambda other: other == named)
            else:
                self._optional -= {name for name in _OPTIONAL if _OPTIONAL[name].search(refusal)}
            return sent != self.options


@dataclass
class Endpoint:
    address: str = field(repr=False)
    model: str
    key: str = field(repr=False)
    _dialect: Dialect = field(default_factory=Dialect)

    @classmethod
    def from_environment(cls) -> "Endpoint":
        if unset := [name for name in (ADDRESS, MODEL) if not os.environ.get(name)]:
            raise InputError(
                f"To let a model judge, start Rankscope with {' and '.join(unset)} set, and "
                f"{KEY} if the service needs one."
            )
        if not os.environ[ADDRESS].startswith(("http://", "https://")):
            raise InputError(f"{ADDRESS} must start with http:// or https://.")
        if find_spec("openai") is None:
            raise InputError('A model judge needs openai. In the checkout: pip install ".[judge]"')
        return cls(os.environ[ADDRESS], os.environ[MODEL], os.environ.get(KEY, ""))

    @property
    def place(self) -> str:
        """The address, without any password or token in it."""
        parts = urlsplit(self.address)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{self._path}"

    @property
    def _path(self) -> str:
        return urlsplit(self.address).path.rstrip("/").removesuffix("/chat/completions")

    @lazy
    def client(self) -> Any:
        import openai

        parts = urlsplit(self.address)
        query = dict(parse_qsl(parts.query))
        return openai.OpenAI(
            base_url=f"{parts.scheme}://{parts.netloc}{self._path}",
            api_key=self.key or "none",
            default_query=query,
            default_headers={"api-key": self.key} if "api-version" in query else {},  # Azure's
            timeout=SECONDS.value,
            max_retries=0,  # the run tries again, as only it knows whether it was stopped
            # A redirect would take the texts to a place that the user was not shown.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, prompt: str, answer_format: dict[str, Any]) -> Reply | None:
        """Send one request. None says that an option was refused, and is now left out."""
        import openai

        sent = self._dialect.options
        values = {"temperature": 0, "response_format": answer_format}
        options = {name: values.get(name, TOKENS.value) for name in sent}
        deadline = time.monotonic() + SECONDS.value
        try:
            body = self._post(prompt, options, deadline)
        except openai.APIStatusError as error:
            status = error.status_code
            body = self._hidden(error.response.text)
            failure = failures.of_status(status, body, error.response.headers)
            about_options = status in (400, 422, 500, 501) and failure.kind is not Kind.TEXTS
            if about_options and self._dialect.learn(sent, body):
                return None
            raise failure from None
        except Exception:  # in mid-reply, the errors are those of whichever client openai uses
            late = time.monotonic() >= deadline
            raise failures.timed_out() if late else failures.unreachable() from None
        try:
            return _reply_in(json.loads(body))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise failures.no_completion(self._hidden(body)) from None

    def _post(self, prompt: str, options: dict[str, Any], deadline: float) -> str:
        create = self.client.chat.completions.with_streaming_response.create
        messages, chunks = [{"role": "user", "content": prompt}], []
        with create(model=self.model, messages=messages, **options) as response:
            # Some servers keep the line open with blank lines, which never let a read time out.
            for chunk in response.iter_bytes():
                if time.monotonic() > deadline and chunk.isspace():
                    raise TimeoutError
                chunks.append(chunk)
        return b"".join(chunks).decode(errors="replace")

    def _hidden(self, text: str) -> str:
        return text.replace(self.key, "…") if self.key else text


def _reply_in(completion: dict[str, Any]) -> Reply:
    choice = completion["choices"][0]
    message = choice["message"]
    reason = choice.get("finish_reason")
    if reason in ("error", "abort"):
        raise failures.broken_off()
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    used = (completion.get("usage") or {}).get("completion_tokens") or 0
    if not reason and used >= TOKENS.value:
        reason = "length"
    fault = REFUSED if message.get("refusal") else _FAULTS.get(reason)
    return Reply(str(message.get("refusal") or content).encode(errors="replace").decode(), fault)
