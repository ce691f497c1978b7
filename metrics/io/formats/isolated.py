"""MATLAB, HDF5 and Excel files, parsed in a child process.

Their parsers are native code that a damaged file can crash, hang or send after all the memory
there is. In a child, that costs one error message and not everyone's dashboard.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from ... import memory
from ...errors import InputError
from ...limit import MEGABYTE
from .. import limits
from ..bundles import joined_arrays
from ..files import File, damaged, out_of_memory
from .npy import read_npy

_SCRIPT = Path(__file__).with_name("isolated_child.py")
_MEGABYTES_PER_ALLOWANCE = 10  # each adds the time limit once more
_WAITING_FACTOR = 30  # how much longer than its processor time a child may take by the clock
_POLL_SECONDS = 0.2
_KILLED = -9  # how the system ends a process when memory runs out


def _run(file: File, kind: str, bounds: list[int]) -> bytes:
    """The child's output. Only its own processor time counts, so a busy machine costs nothing."""
    import psutil

    allowed = limits.PARSE_TIME.value * (1 + len(file.data) / MEGABYTE / _MEGABYTES_PER_ALLOWANCE)
    deadline = time.monotonic() + _WAITING_FACTOR * allowed
    try:
        child = subprocess.Popen(
            [sys.executable, "-P", str(_SCRIPT), kind, *map(str, bounds)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "HDF5_PLUGIN_PRELOAD": "::", "OPENBLAS_NUM_THREADS": "1"},
        )
    except OSError as error:
        raise InputError(f"The reader of {file.name} could not start: {error.strerror}.") from error

    def is_late() -> bool:
        with suppress(psutil.Error):  # it has just ended
            if sum(psutil.Process(child.pid).cpu_times()[:2]) > allowed:
                return True
        return time.monotonic() > deadline

    with child, ThreadPoolExecutor(1) as pool:
        exchange = pool.submit(child.communicate, memoryview(file.data))  # type: ignore[arg-type]
        try:
            while not wait([exchange], _POLL_SECONDS).done:
                if is_late():
                    raise InputError(
                        f"Reading {file.name} ran out of time: it is allowed {allowed:,.0f} s of "
                        f"processor time. To allow more, raise {limits.PARSE_TIME.variable}."
                    )
        finally:
            child.kill()
    if child.returncode == _KILLED:
        raise out_of_memory(file.name)
    with damaged(file.name, kind):
        if child.returncode:
            raise RuntimeError("its parser stopped")
        return exchange.result()[0]


def read_isolated(file: File, kind: str) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The file's arrays and sheets by name, and notes on what was passed over."""
    size = min(limits.UNPACKED.value * MEGABYTE, memory.room() / limits.UNPACKING_COPIES + MEGABYTE)
    output = _run(file, kind, [int(size), limits.MEMBERS.value, limits.NESTING.value])
    with damaged(file.name, kind):
        at = output.index(b"\n") + 1
        report = json.loads(output[:at])
        limits.check_unpacked(file.name, report["size"])
        limits.check_members(file.name, report["members"])
        limits.NESTING.check(report["depth"], f"{file.name} is nested too deeply")
        if report["out_of_memory"]:
            raise MemoryError
        if report["error"]:
            raise RuntimeError(report["error"])

    contents: dict[str, Any] = report["sheets"]
    for member, size in report["arrays"]:
        contents[member] = read_npy(file.name, output[at : at + size])
        at += size
    if not contents:
        reasons = f" Passed over: {'; '.join(report['skipped'])}." if report["skipped"] else ""
        raise InputError(f"{file.name} is empty: it holds nothing that can be read.{reasons}")
    contents = joined_arrays(contents, report["distance"])
    return contents, tuple(f"{file.name}: passed over, since {why}." for why in report["skipped"])
