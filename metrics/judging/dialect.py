"""Which options of a request a server takes. Its refusals teach that, and they cost nothing."""

import re
import threading

_OLD, _NEW = "max_tokens", "max_completion_tokens"
# Ollama ignores the new name in silence, so both go first. OpenAI refuses the two together,
# its reasoning models refuse the old one, and Mistral and older Azure the new one.
_LIMITS = (frozenset([_OLD, _NEW]), frozenset([_NEW]), frozenset([_OLD]))
_OPTIONAL = {
    "response_format": re.compile(r"response.?format|schema|structured|grammar|guided", re.I),
    "temperature": re.compile("temperature", re.I),
}


class Dialect:
    def __init__(self) -> None:
        self._limits, self._optional = list(_LIMITS), set(_OPTIONAL)
        self._lock = threading.Lock()

    @property
    def options(self) -> frozenset[str]:
        return self._limits[0] | self._optional

    def learn(self, sent: frozenset[str], refusal: str) -> bool:
        """Whether other options are now worth sending."""
        with self._lock:
            if sent != self.options:  # another thread has learnt it
                return True
            limit, *others = self._limits
            if others and (named := {name for name in limit if name in refusal}):
                self._limits = sorted(others, key=lambda other: other == named)
            else:
                self._optional -= {name for name in _OPTIONAL if _OPTIONAL[name].search(refusal)}
            return sent != self.options
