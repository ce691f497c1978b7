"""A bar on standard error, if that is a terminal and the work takes a while."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..engine.blocks import Progress

_QUIET_SECONDS = 1


@contextmanager
def progress_bar(text: str) -> Iterator[Progress | None]:
    """It pulses until it is told how much is done."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    bar = progress.Progress(console=console.Console(stderr=True), transient=True)
    task, timer = bar.add_task(text, total=None), threading.Timer(_QUIET_SECONDS, bar.start)
    timer.start()
    try:
        yield lambda done: bar.update(task, completed=done, total=1)
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
