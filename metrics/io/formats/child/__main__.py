"""Parse standard input. Write the arrays, a pickle of the rest, a report, and where that starts."""

import json
import pickle
import sys
from importlib import import_module
from pathlib import Path

_LIBRARY_BYTES = 1 << 30  # what Python and the parsers take for themselves
_COPIES = 4


def _limit(seconds: int, size: int) -> None:
    if sys.platform == "win32":  # which has only the parent's time-out
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    wanted = {resource.RLIMIT_CPU: seconds}
    if sys.platform == "linux":
        wanted[resource.RLIMIT_DATA] = _LIBRARY_BYTES + _COPIES * size
    for kind, amount in wanted.items():
        hard = resource.getrlimit(kind)[1]
        if hard == resource.RLIM_INFINITY or amount < hard:
            resource.setrlimit(kind, (amount, hard))


def main(kind: str, seconds: int, size: int, members: int, depth: int, file_size: int) -> None:
    _limit(seconds, size + file_size)
    # Only this package is imported by name, so its siblings numpy.py and json.py hide nothing.
    sys.path[0] = str(Path(__file__).parent.parent)
    results = import_module("child.output")
    del sys.path[0]
    parser = import_module("child.pickles" if kind == "pickle" else "child.native")
    output = results.Output(size, members, depth)
    report: dict[str, object] = {"error": "", "refusal": "", "out_of_memory": False}
    try:
        content = parser.PARSERS[kind](sys.stdin.buffer, output)
        report["description"] = output.write(pickle.dumps(content))
    except (MemoryError, results.PastLimitError):
        report["out_of_memory"] = True
    except results.RefusalError as refusal:
        report["refusal"] = str(refusal)
    except Exception as error:
        report["error"] = str(error)[:1000] or type(error).__name__
    start, _ = output.write(json.dumps(report | output.used).encode())
    sys.stdout.buffer.write(start.to_bytes(8, "little"))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
