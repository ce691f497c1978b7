"""How far the reading of a file has come. A watcher stops the reading by raising an exception."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Watcher = Callable[[float], None]  # is told the share that is read

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_reading(watcher: Watcher) -> Iterator[None]:
    """It hears only of what this thread reads."""
    before = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(before)


def counting(steps: Iterable[T], total: int) -> Iterator[T]:
    """The steps of one pass over a file, each reported as it is done."""
    watcher = _watcher.get()
    for done, step in enumerate(steps, 1):
        if watcher:
            watcher(done / total)
        yield step
