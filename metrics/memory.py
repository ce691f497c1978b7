"""The memory budget: work that would pass it is refused before it starts.

It applies where RANKSCOPE_MEMORY_MB is set, which the dashboard sees to.
"""

import ctypes
import gc
import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError
from .limit import MEGABYTE, Limit

VARIABLE = "RANKSCOPE_MEMORY_MB"

_USUAL_SHARE = 0.75
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_lock = threading.RLock()
_reserved = 0.0


def set_usual_budget() -> None:
    import psutil

    sizes = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(path).read_text()))
    os.environ.setdefault(VARIABLE, str(int(_USUAL_SHARE * min(sizes) / MEGABYTE)))


def room() -> float:
    """The bytes of the budget that are neither used nor promised."""
    if VARIABLE not in os.environ:
        return math.inf
    import psutil

    held = psutil.Process().memory_info()
    used = held.rss - getattr(held, "shared", 0)  # the system can evict a mapped file
    return float(max(Limit(VARIABLE, 0).value * MEGABYTE - used - _reserved, 0))


def give_back() -> None:
    """Return to the system what is no longer used."""
    import pyarrow as pa

    gc.collect()
    pa.allocate_buffer(64)  # its allocator releases nothing for a thread that it has not yet met
    pa.default_memory_pool().release_unused()
    with suppress(AttributeError, OSError, TypeError):  # only glibc has this, or needs it
        ctypes.CDLL(None).malloc_trim(0)


def check_room(work: str, size: float) -> None:
    if size > room():
        give_back()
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
    with _lock:
        check_room(work, size)
        _reserved += size
    try:
        yield
    finally:
        with _lock:
            _reserved -= size
