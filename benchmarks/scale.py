"""Ten times the work, and a gallery larger than memory: ``python -m benchmarks.scale``."""

import json
import resource
import subprocess
import sys
import time

from .timing import COMMAND, time_call
from .workloads import RANKSCOPE, WORKLOADS

_SCALE = 10
_CAP_MB = 1200


def growth() -> None:
    titles = "seconds", f"at {_SCALE}×", "growth", "first call", "own work", "added MB"
    print(" " * 10, *(f"{title:>11}" for title in titles), sep="")
    for name, workload in WORKLOADS.items():
        small, large = (
            time_call(workload.contenders[RANKSCOPE], workload.folder(n)) for n in (1, _SCALE)
        )
        print(
            f"{name:<10}{small.seconds:11.2f}{large.seconds:11.2f}"
            f"{large.seconds / small.seconds:10.1f}×{large.first / small.first:10.1f}×"
            f"{large.working / small.working:10.1f}×{large.added:11}",
            flush=True,
        )


def under_a_cap() -> bool:
    """The cap counts all that is allocated, but not a mapped file, which the system can evict."""
    workload, answers = WORKLOADS["dense"], []
    folder, words = workload.folder(_SCALE), [*workload.command.split(), "--format=json"]
    print(f"\nA gallery of {(folder / 'gallery.npy').stat().st_size >> 20:,} MB")
    for title, cap in (
        ("with no cap", resource.RLIM_INFINITY),
        (f"in {_CAP_MB} MB", _CAP_MB << 20),
    ):
        resource.setrlimit(resource.RLIMIT_DATA, (cap, resource.RLIM_INFINITY))
        start = time.perf_counter()
        output = subprocess.check_output([*COMMAND, *words], cwd=folder)
        answers.append(json.loads(output)["results"][0]["means"])
        print(f"{title:<14}{time.perf_counter() - start:6.1f} s  {answers[-1]}")
    return bool(answers[0] == answers[1])


if __name__ == "__main__":
    growth()
    sys.exit(not under_a_cap())
