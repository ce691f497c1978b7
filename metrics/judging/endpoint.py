"""A model behind an OpenAI-style API. Only the environment says which, and where."""

import os
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from ..errors import InputError
from ..lazy import lazy
from ..limit import Limit

ADDRESS, KEY, MODEL = "OPENAI_BASE_URL", "OPENAI_API_KEY", "RANKSCOPE_JUDGE_MODEL"
AT_ONCE = Limit("RANKSCOPE_JUDGE_CONCURRENCY", 4)
SECONDS = Limit("RANKSCOPE_JUDGE_TIMEOUT", 60)
TRIES = Limit("RANKSCOPE_JUDGE_TRIES", 4)
TOKENS = Limit("RANKSCOPE_JUDGE_TOKENS", 1024)

_LONGEST_ERROR = 200


class RequestError(Exception):
    def __init__(self, cause: str, lasting: bool = False) -> None:
        super().__init__(cause)
        self.lasting = lasting  # every other request would fail alike


@dataclass
class Endpoint:
    address: str = field(repr=False)
    model: str
    key: str = field(repr=False)
    _options: dict[str, Any] = field(default_factory=lambda: {"temperature": 0})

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
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @lazy
    def client(self) -> Any:
        import openai

        return openai.OpenAI(
            base_url=self.address,
            api_key=self.key or "none",
            timeout=SECONDS.value,
            max_retries=TRIES.value - 1,
            # A redirect would take the texts to a place that the user was not shown.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, prompt: str) -> str:
        import openai

        options = self._options
        try:
            completion = self.client.chat.completions.create(
                model=self.model,
                messages=[{"role": "user", "content": prompt}],
                max_completion_tokens=TOKENS.value,
                **options,
            )
            return str(completion.choices[0].message.content or "")
        except openai.APIStatusError as error:
            cause = f"{error.status_code}: {' '.join(error.response.text.split())}"
            if options and error.status_code == 400 and "temperature" in cause:
                self._options = {}  # some hosted models take none
                return self.ask(prompt)
            cause = cause.replace(self.key, "…") if self.key else cause
            lasting = error.status_code < 400 or error.status_code in (401, 402, 403, 404)
            raise RequestError(cause[:_LONGEST_ERROR], lasting) from None
        except openai.APIError as error:
            raise RequestError(error.message.rstrip(".")) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise RequestError("The reply is no chat completion") from None
