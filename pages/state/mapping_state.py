"""Which file's fields are being mapped, and the choices that earlier files were given."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class MappingState:
    shown: int | None = None  # the input whose screen is open
    closed: set[int] = field(default_factory=set)  # whose screen or offer does not come by itself
    # By the names of a file's fields: its name, and its read options.
    earlier: dict[frozenset[str], tuple[str, dict[str, Any]]] = field(default_factory=dict)

    def show(self, number: int) -> None:
        self.shown = number

    def close(self, *numbers: int) -> None:
        self.shown = None
        self.closed.update(numbers)
