"""A bound that an environment variable can change."""

import os
from dataclasses import dataclass

from .errors import InputError

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Limit:
    variable: str  # the environment variable that raises it
    default: int
    unit: str = ""

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable, str(self.default))
        if not text.isdecimal() or int(text) < 1:
            raise InputError(f"{self.variable} must be a whole number above 0, not {text!r}.")
        return int(text)

    def check(self, amount: float, what: str) -> None:
        if amount > self.value:
            raise InputError(
                f"{what}, past the limit of {self.value:,}{self.unit}. "
                f"To allow it, raise {self.variable}."
            )
