"""Go through a text a stretch of whole lines at a time, so that little of it is in memory."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from ..threads import in_order
from . import progress
from .files import Bytes, release_pages

T = TypeVar("T")

_STRETCH_BYTES = 1 << 20


def stretches_of(
    data: Bytes, start: int = 0, stop: int | None = None, times: int = 1
) -> list[slice]:
    """Each is ``times`` the usual size, and then goes on to the end of its line."""
    bounds, stop = [start], len(data) if stop is None else stop
    while bounds[-1] < stop:
        bounds.append(data.find(b"\n", bounds[-1] + times * _STRETCH_BYTES, stop) + 1 or stop)
    release_pages(data, start, stop)
    return [slice(*ends) for ends in pairwise(bounds)]


def end_of_text(data: Bytes) -> int:
    """Where the blank space at its end begins."""
    stop = len(data)
    while stop and not (tail := data[max(stop - _STRETCH_BYTES, 0) : stop].rstrip()):
        stop = max(stop - _STRETCH_BYTES, 0)
    return stop and max(stop - _STRETCH_BYTES, 0) + len(tail)


def each_parsed(data: Bytes, parse: Callable[[slice], T], spans: Sequence[slice]) -> Iterator[T]:
    """On threads, with the progress reported."""

    def work(span: slice) -> T:
        parsed = parse(span)
        release_pages(data, span.start, span.stop)
        return parsed

    return progress.counting(in_order(work, spans), len(spans))


def marks_in(data: Bytes, marks: Sequence[bytes], start: int = 0) -> set[bytes]:
    """Those that occur. One pass looks for all of them, while each stretch is in the cache."""
    missing = set(marks)
    for span in stretches_of(data, start):
        missing -= {mark for mark in missing if has_mark(data, mark, span)}
        release_pages(data, span.start, span.stop)
    return set(marks) - missing


def has_mark(data: Bytes, mark: bytes, span: slice) -> bool:
    # On a mapped file, `in` goes byte by byte; and one byte is found far faster than several.
    first = data.find(mark[:1], span.start, span.stop)
    return first >= 0 and data.find(mark, first, span.stop) >= 0
