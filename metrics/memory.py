"""The memory budget: work that would pass it is refused before it starts.

It applies where RANKSCOPE_MEMORY_MB is set, which the dashboard sees to.
"""

import ctypes
import gc
import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from .errors import InputError
from .limit import MEGABYTE, Limit

VARIABLE = "RANKSCOPE_MEMORY_MB"

_USUAL_SHARE = 0.75
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_lock = threading.RLock()
_reserved = 0.0
_release: Callable[[], Iterable[None]] = tuple


def set_usual_budget() -> None:
    import psutil

    sizes = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(path).read_text()))
    os.environ.setdefault(VARIABLE, str(int(_USUAL_SHARE * min(sizes) / MEGABYTE)))


def _budget() -> float:
    return Limit(VARIABLE, 0).value * MEGABYTE


def largest_upload() -> int:
    """Return the megabytes that fit the budget, as an upload is held twice while it arrives."""
    return max(int(_budget() / MEGABYTE / 2), 1)


def room() -> float:
    """Return the bytes of the budget that are neither used nor promised."""
    if VARIABLE not in os.environ:
        return math.inf
    import psutil

    held = psutil.Process().memory_info()
    used = held.rss - getattr(held, "shared", 0)  # the system can evict a mapped file
    return float(max(_budget() - used - _reserved, 0))


def give_back() -> None:
    """Return to the system what is no longer used."""
    import pyarrow as pa

    gc.collect()
    pa.allocate_buffer(64)  # its allocator releases nothing for a thread that it has not yet met
    pa.default_memory_pool().release_unused()
    with suppress(AttributeError, OSError, TypeError):  # only glibc has this, or needs it
        ctypes.CDLL(None).malloc_trim(0)


def before_refusing(release: Callable[[], Iterable[None]]) -> None:
    """``release`` frees what others can do without, and pauses after each piece of it."""
    global _release
    _release = release


def _make_room(size: float) -> None:
    if size <= room():
        return
    could_fit = size < _budget()
    for _ in chain([None], _release() if could_fit else ()):
        give_back()
        if size <= room():
            return


def check_room(work: str, size: float) -> None:
    _make_room(size)
    _refuse_without_room(work, size)


def _refuse_without_room(work: str, size: float) -> None:
    if size > (free := room()):
        raise InputError(
            f"{work} needs about {math.ceil(size / MEGABYTE):,} MB, but {free // MEGABYTE:,.0f} MB "
            f"of the memory budget of {int(os.environ[VARIABLE]):,} MB is free. Remove some files, "
            f"try again later, or raise {VARIABLE}."
        )


@contextmanager
def reserved(work: str, size: float) -> Iterator[None]:
    """Hold room for some work, so that two sessions cannot both be promised it."""
    global _reserved
    _make_room(size)  # which may wait for others, and so holds no lock
    with _lock:
        _refuse_without_room(work, size)
        _reserved += size
    try:
        yield
    finally:
        with _lock:
            _reserved -= size
