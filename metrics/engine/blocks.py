"""Work on a source's tiles in threads, within the memory budget, and tell its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from typing import TypeVar

from .. import memory
from ..sources.base import Source
from ..threads import THREADS, in_order

T = TypeVar("T")

# Told the share of the work that is done. It may raise, to stop the work.
Progress = Callable[[float], object]


def share_of(progress: Progress | None, step: int, steps: int) -> Progress | None:
    """Return ``progress`` for one of several equal steps."""
    return progress and (lambda done: progress((step + done) / steps))


def over_tiles(source: Source, work: Callable[[slice], T], progress: Progress | None) -> list[T]:
    tiles = source.tiles()
    finished = []
    with room_for(source, len(tiles)), closing(in_order(work, tiles)) as outcomes:
        for outcome in outcomes:
            finished.append(outcome)
            if progress:
                progress(len(finished) / len(tiles))
    return finished


def room_for(source: Source, tiles: int) -> AbstractContextManager[None]:
    size = source.tile_bytes * min(THREADS.value, tiles)
    return memory.reserved(f"Evaluating {source.name}", size)
