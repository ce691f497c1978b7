"""How far the reading of a file has come. A watcher stops the reading by raising an exception."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Watcher = Callable[[str, float], None]  # is told the file's name, and the share of it that is read

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda name, share: None)
_file: ContextVar[str] = ContextVar("file", default="")


def watched_reading(watcher: Watcher) -> AbstractContextManager[None]:
    """It hears only of what this thread reads."""
    return _set(_watcher, watcher)


def of_file(name: str) -> AbstractContextManager[None]:
    _watcher.get()(name, 0)
    return _set(_file, name)


def counting(steps: Iterable[T], total: int) -> Iterator[T]:
    """Yield the steps of one pass over the file, each reported as it is done."""
    for done, step in enumerate(steps, 1):
        _watcher.get()(_file.get(), done / total)
        yield step


@contextmanager
def _set(variable: ContextVar[T], value: T) -> Iterator[None]:
    before = variable.set(value)
    try:
        yield
    finally:
        variable.reset(before)
