"""Work in threads. NumPy and Arrow release Python's lock, so they run side by side."""

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .limit import Limit

T = TypeVar("T")
Task = TypeVar("Task")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = Limit("RANKSCOPE_THREADS", min(_CORES or 1, 8))


def in_order(work: Callable[[Task], T], tasks: Sequence[Task]) -> Generator[T, None, None]:
    """Yield each task's outcome. Few run ahead, which bounds memory and makes stopping quick."""
    threads = min(THREADS.value, len(tasks))
    if threads <= 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from ahead(lambda task: pool.submit(work, task), tasks, 2 * threads)
    finally:
        pool.shutdown(cancel_futures=True)


def ahead(
    submit: Callable[[Task], Future[T]], tasks: Sequence[Task], most: int
) -> Generator[T, None, None]:
    waiting: deque[Future[T]] = deque()
    for task in tasks:
        waiting.append(submit(task))
        if len(waiting) > most:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def spans(size: int, step: int) -> list[slice]:
    step = max(step, 1)
    return [slice(at, min(at + step, size)) for at in range(0, size, step)]
