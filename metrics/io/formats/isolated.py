"""MATLAB, HDF5 and Excel files, parsed in a child process.

Their parsers are native code that a damaged file can crash, hang or send after all the memory
there is. In a child, that costs one error message and not everyone's dashboard.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ... import memory
from ...errors import InputError
from ...limit import MEGABYTE
from .. import limits
from ..files import File, damaged
from .arrays import read_npy

_SECONDS = 20
_SECONDS_PER_MEGABYTE = 2


def read_isolated(file: File, kind: str) -> tuple[dict[str, Any], list[str]]:
    """The file's arrays and sheets by name, and what was passed over and why."""
    script = Path(__file__).with_name("isolated_child.py")
    size = min(limits.UNPACKED.value * MEGABYTE, memory.room() / limits.UNPACKING_COPIES + MEGABYTE)
    bounds = [int(size), limits.MEMBERS.value, limits.NESTING.value]
    with damaged(file.name, kind):
        child = subprocess.run(
            [sys.executable, "-P", str(script), kind, *map(str, bounds)],
            input=memoryview(file.data),
            capture_output=True,
            check=False,
            timeout=_SECONDS + _SECONDS_PER_MEGABYTE * len(file.data) / MEGABYTE,
            env={**os.environ, "HDF5_PLUGIN_PRELOAD": "::", "OPENBLAS_NUM_THREADS": "1"},
        )
        if child.returncode:
            raise RuntimeError("its parser stopped")
        at = child.stdout.index(b"\n") + 1
        report = json.loads(child.stdout[:at])
        limits.check_unpacked(file.name, report["size"])
        limits.check_members(file.name, report["members"])
        limits.NESTING.check(report["depth"], f"{file.name} is nested too deeply")
        if report["error"]:
            raise RuntimeError(report["error"])

    contents: dict[str, Any] = report["sheets"]
    for member, size in report["arrays"]:
        contents[member] = read_npy(file.name, child.stdout[at : at + size])
        at += size
    if not contents:
        reasons = f" Passed over: {'; '.join(report['skipped'])}." if report["skipped"] else ""
        raise InputError(f"{file.name} is empty: it holds nothing that can be read.{reasons}")
    return contents, report["skipped"]
