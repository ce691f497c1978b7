"""Rankscope beside its peers: ``python -m benchmarks.peers [WORKLOAD...]``."""

import sys

from .timing import time_call, time_command
from .workloads import RANKSCOPE, ROOT, WORKLOADS


def run(name: str) -> bool:
    """Returns whether all the answers agree."""
    workload, agree = WORKLOADS[name], True
    folder = workload.folder()
    print(f"\n{name:<22}{'seconds':>8}{'ratio':>8}{'peak MB':>9}{'added':>7}  largest difference")
    timings = {}
    for title, contender in workload.contenders.items():
        theirs = timings[title] = time_call(contender, folder)
        ours, verdict = timings[RANKSCOPE], ""
        if theirs.answer and theirs is not ours:
            gap = max(abs(value - theirs.answer[key]) for key, value in ours.answer.items())
            verdict = f"{gap:.1e}" + " DISAGREES" * (not gap <= contender.tolerance)
            agree &= gap <= contender.tolerance
        print(
            f"{title:<22}{theirs.seconds:8.2f}{theirs.seconds / ours.seconds:7.1f}×"
            f"{theirs.peak:9}{theirs.added:7}  {verdict}"
        )
    print(f"{'the command line':<22}{time_command(workload.command.split(), folder):8.2f}")
    return agree


if __name__ == "__main__":
    print(f"rankscope --help: {time_command(['--help'], ROOT):.2f} s")
    outcomes = [run(name) for name in sys.argv[1:] or WORKLOADS]
    sys.exit(not all(outcomes))
