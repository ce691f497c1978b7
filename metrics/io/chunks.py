"""Go through a text a chunk of whole lines at a time, so that little of it is in memory."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from ..threads import in_order
from . import progress
from .disk import Bytes, release_pages

T = TypeVar("T")
_CHUNK_BYTES = 1 << 20


def line_chunks(
    data: Bytes, start: int = 0, stop: int | None = None, times: int = 1
) -> list[slice]:
    """Each is ``times`` the usual size, and then goes on to the end of its line."""
    bounds = [start]
    stop = len(data) if stop is None else stop
    while bounds[-1] < stop:
        bounds.append(data.find(b"\n", bounds[-1] + times * _CHUNK_BYTES, stop) + 1 or stop)
    release_pages(data, start, stop)
    return [slice(*ends) for ends in pairwise(bounds)]


def end_of_text(data: Bytes) -> int:
    """Return where the blank space at its end begins."""
    for stop in range(len(data), 0, -_CHUNK_BYTES):
        start = max(stop - _CHUNK_BYTES, 0)
        if tail := data[start:stop].rstrip():
            return start + len(tail)
    return 0


def each_parsed(data: Bytes, parse: Callable[[slice], T], chunks: Sequence[slice]) -> Iterator[T]:
    """Parse the chunks on threads, and report the progress."""

    def work(chunk: slice) -> T:
        parsed = parse(chunk)
        release_pages(data, chunk.start, chunk.stop)
        return parsed

    return progress.counting(in_order(work, chunks), len(chunks))


def marks_in(data: Bytes, marks: Sequence[bytes], start: int = 0) -> set[bytes]:
    """Return the marks that occur. One pass looks for all, while each chunk is in the cache."""
    missing = set(marks)
    for chunk in line_chunks(data, start):
        missing -= {mark for mark in missing if has_mark(data, mark, chunk)}
        release_pages(data, chunk.start, chunk.stop)
    return set(marks) - missing


def has_mark(data: Bytes, mark: bytes, chunk: slice) -> bool:
    # On a mapped file, `in` goes byte by byte; and one byte is found far faster than several.
    first = data.find(mark[:1], chunk.start, chunk.stop)
    return first >= 0 and data.find(mark, first, chunk.stop) >= 0
