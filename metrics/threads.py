"""Work in threads. NumPy and Arrow release Python's lock, so they run side by side."""

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .reading.limits import Limit

T = TypeVar("T")
Task = TypeVar("Task")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = Limit("RANKSCOPE_THREADS", min(_CORES or 1, 8))


def in_order(work: Callable[[Task], T], tasks: Sequence[Task]) -> Generator[T, None, None]:
    """Each task's outcome. Few run ahead, which bounds memory and makes stopping quick."""
    threads = min(THREADS.value, len(tasks))
    if threads <= 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        waiting: deque[Future[T]] = deque()
        for task in tasks:
            waiting.append(pool.submit(work, task))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def spans(size: int, step: int) -> list[slice]:
    step = max(step, 1)
    return [slice(at, min(at + step, size)) for at in range(0, size, step)]
