"""Bounds on what a file may ask for. Each is checked before the memory is taken."""

import os
from dataclasses import dataclass

from ..errors import InputError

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


UNPACKED = Limit("RANKSCOPE_MAX_UNPACKED_MB", 4096, " MB")
GZIP_RATIO = Limit("RANKSCOPE_MAX_GZIP_RATIO", 200, " times")
LINE = Limit("RANKSCOPE_MAX_LINE_MB", 16, " MB")
COLUMNS = Limit("RANKSCOPE_MAX_COLUMNS", 250_000)
MEMBERS = Limit("RANKSCOPE_MAX_MEMBERS", 500)
NESTING = Limit("RANKSCOPE_MAX_NESTING", 32)


def check_unpacked(name: str, size: float) -> None:
    UNPACKED.check(size / MEGABYTE, f"{name} would unpack to {size / MEGABYTE:,.0f} MB or more")


def check_members(name: str, number: int) -> None:
    MEMBERS.check(number, f"{name} holds {number:,} or more files or arrays")
