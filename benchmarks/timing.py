"""Time a contender or a command in a process of its own. Memory is read from Linux's /proc."""

import multiprocessing
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from .contenders import Answer
from .workloads import ROOT, Contender

COMMAND = [
    sys.executable,
    "-c",
    f"import sys; sys.path[0] = {str(ROOT)!r}; from metrics.cli.main import main; main()",
]


class Timing(NamedTuple):
    seconds: float  # the best of the repeats
    first: float  # the first, which has to get all its memory from the system
    working: float  # the least processor time, less the system's share
    peak: int  # MB, of the whole process, in the first call
    added: int  # MB, beyond what it held before the call
    answer: Answer


def megabytes(field: str, process: int | str = "self") -> int:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) >> 10


def _time_here(contender: Contender, folder: Path) -> Timing:
    call, times, working, peaks = contender.prepare(folder), [], [], []
    before = megabytes("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    for _ in range(contender.repeats):
        start, worked = time.perf_counter(), os.times().user
        answer = call()
        times.append(time.perf_counter() - start)
        working.append(os.times().user - worked)
        peaks.append(megabytes("VmHWM"))
    return Timing(min(times), times[0], min(working), peaks[0], peaks[0] - before, answer)


def time_call(contender: Contender, folder: Path) -> Timing:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_time_here, contender, folder).result()


def time_command(words: Sequence[str], folder: Path, repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([*COMMAND, *words], cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)
