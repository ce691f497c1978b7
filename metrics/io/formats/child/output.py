"""What the child hands back, and its count of what that would take."""

import math
import sys
from typing import Any


class PastLimitError(Exception):
    pass


class RefusalError(Exception):
    """Says what is wrong with a file, to follow its name."""


class _Described:
    """The parent makes its own thing of the same name from these arguments."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), self.arguments


class Array(_Described):
    """A storage's key or a span of the output; a type, a shape, strides and an offset."""


class Unread(_Described):
    """Why a value is passed over."""


class Unordered(_Described):
    """The items of a set."""


class Output:
    def __init__(self, size: int, members: int, depth: int) -> None:
        self.limits = {"size": size, "members": members, "depth": depth}
        self.used = dict.fromkeys(self.limits, 0)
        self._written = 0

    def reach(self, limit: str, amount: int) -> None:
        self.used[limit] = max(self.used[limit], min(amount, 1 << 80))
        if amount > self.limits[limit]:
            raise PastLimitError

    def take(self, limit: str, amount: int) -> None:
        self.reach(limit, self.used[limit] + amount)

    def write(self, data: Any) -> tuple[int, int]:
        """Write some bytes where an array can start, and return their span."""
        start = self._written + sys.stdout.buffer.write(bytes(-self._written % 64))
        self._written = start + sys.stdout.buffer.write(data)
        return start, self._written


def strides_of(shape: tuple[int, ...], is_fortran: bool = False) -> tuple[int, ...]:
    """Return the steps along each axis of an array without gaps, counted in values."""
    axes = range(len(shape))
    return tuple(math.prod(shape[:at] if is_fortran else shape[at + 1 :]) for at in axes)
