"""What a pickle describes, and the bounds on turning that into arrays and plain values."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ... import memory
from ...errors import InputError
from ...formatting import quoted
from ...limit import MEGABYTE
from .. import limits
from ..table import id_of

VALUE_BYTES = 64  # a number or short text, with its place in a list or dict
SCALARS = frozenset({type(None), bool, int, float, str})

_RATIO_APPLIES_FROM = 128 * MEGABYTE
_CHECK_EVERY = 8 * MEGABYTE


class Allowance:
    """Counts what a file unfolds to, since a few bytes can refer to one value again and again."""

    def __init__(self, name: str, size: int) -> None:
        self.name = name
        self._size = size
        self._spent = 0
        self._checked = 0

    def spend(self, size: int) -> None:
        """Before ``size`` more bytes are taken."""
        self._spent += size
        if self._spent - self._checked >= _CHECK_EVERY:
            self._checked = self._spent
            self.check(self._spent, size + _CHECK_EVERY)

    def check(self, total: int, needed: int) -> None:
        size = min(total, 1 << 80) / MEGABYTE
        unfolds = f"{self.name} would unfold to {size:,.0f} MB or more"
        limits.UNPACKED.check(size - self._size / MEGABYTE, unfolds)
        if total > _RATIO_APPLIES_FROM:
            growth = total / self._size
            limits.GZIP_RATIO.check(growth, f"{unfolds}, {growth:,.0f} times its size")
        memory.check_room(f"Reading {self.name}", needed)

    def check_whole(self, total: int) -> None:
        """Arrays that lie in the file take no memory; whatever goes beyond the file may."""
        self.check(total, total - self._size)


@dataclass(frozen=True, eq=False)
class Unread:
    """A value that is passed over, without harm to the rest of its file."""

    what: str


@dataclass(eq=False)
class Pending:
    """An array or a tensor, which is made once all of the file is known."""

    make: Callable[[], Any] | None = None


class Unordered(list[Any]):
    """A set. Its items are not hashed, which a file could make take for ever."""


def text_of(value: str | bytes | memoryview) -> str:
    """Valid text, with escapes for what is not."""
    if not isinstance(value, str):
        return str(value, "utf-8", "backslashreplace")
    return value if value.isascii() else value.encode("utf-8", "backslashreplace").decode()


def cells_in(shape: tuple[int, ...]) -> int:
    """An empty array still has rows, and each would become a list."""
    return math.prod(max(side, 1) for side in shape)


def unfolded(value: Any, allowance: Allowance) -> Any:
    """As dicts, lists, tuples, arrays, numbers and text, once all of it is within the limits.

    A shared value is visited once and counted at each use, so a refusal comes at once.
    """
    seen: dict[int, tuple[Any, int, int, Any]] = {}
    too_deep = f"{allowance.name} is nested too deeply, or holds itself"
    deepest = limits.NESTING.value

    def visit(value: Any, depth: int) -> tuple[Any, int, int]:
        """The value, the bytes that it unfolds to, and its levels of nesting."""
        if id(value) not in seen:
            if depth > deepest:
                limits.NESTING.check(depth, too_deep)
            seen[id(value)] = (*convert(value, depth), value)  # kept, so that its id stays its own
        return seen[id(value)][:3]

    def convert(value: Any, depth: int) -> tuple[Any, int, int]:
        if isinstance(value, Pending):
            if value.make is None:
                raise ValueError("an array has no values")
            return visit(value.make(), depth)
        if isinstance(value, np.ndarray):
            if value.ndim == 0:
                return visit(value.item(), depth)
            return value, cells_in(value.shape) * value.itemsize, 0
        if isinstance(value, str | bytes | memoryview):
            return text_of(value), len(value), 0
        if type(value) in SCALARS or isinstance(value, Unread):
            return value, 0, 0
        if not isinstance(value, dict | list | tuple):
            return Unread("a type or a device"), 0, 0

        items = list(value.values() if isinstance(value, dict) else value)
        size, levels = VALUE_BYTES * len(items), 0
        for at, item in enumerate(items):
            if type(item) is str and item.isascii():
                size += len(item)
            elif type(item) not in (int, float):
                items[at], more, below = visit(item, depth + 1)
                size, levels = size + more, max(levels, below)
        if levels >= deepest:
            limits.NESTING.check(levels + 1, too_deep)
        if isinstance(value, dict):
            return dict(zip(value, items, strict=True)), size + sum(map(len, value)), levels + 1
        return type(value)(items), size, levels + 1

    result, size, _ = visit(value, 0)
    allowance.check_whole(size)
    return result


def put(allowance: Allowance, target: Any, items: list[Any]) -> None:
    """Add keys and values, given in turn, to a dict. The keys become text, as they do in JSON."""
    if not isinstance(target, dict):
        raise ValueError("it gives keys to what is no dict")
    for key, value in zip(items[::2], items[1::2], strict=True):
        if type(key) is not str or not key.isascii():
            key = _key(allowance, key)
        if key in target:
            raise InputError(f"{allowance.name} gives the key {quoted(key)} twice.")
        target[key] = value


def _key(allowance: Allowance, key: Any) -> str:
    if isinstance(key, str | bytes | memoryview):
        allowance.spend(len(key))
        return text_of(key)
    if type(key) not in SCALARS:
        raise InputError(
            f"{allowance.name} has a dict whose keys are neither text nor numbers. "
            "Save it with plain keys, such as {query: {document: score}}."
        )
    return id_of(key)
