"""Retrieval evaluation for similarity matrices, runs with qrels, and features with labels.

The names in ``__all__`` are the public ones. Each is imported on first use, so that the command
line starts quickly.
"""

from typing import TYPE_CHECKING

from .errors import InputError
from .lazy import late_imports
from .version import __version__

if TYPE_CHECKING:
    from . import analysis, features, matrix, runs
    from .analysis.comparison import compare
    from .engine.evaluation import evaluate
    from .engine.expectation import expect
    from .engine.result import Result
    from .engine.sensitivity import explain
    from .io.opening import read
    from .scoreboard import Scoreboard, load
    from .sources.features import Features
    from .sources.matrix import Matrix
    from .sources.ranked_ids import RankedIds
    from .sources.run import Run

__all__ = [
    "Features",
    "InputError",
    "Matrix",
    "RankedIds",
    "Result",
    "Run",
    "Scoreboard",
    "__version__",
    "analysis",
    "compare",
    "evaluate",
    "expect",
    "explain",
    "features",
    "load",
    "matrix",
    "read",
    "runs",
]

_HOMES = {
    "Features": ".sources.features",
    "Matrix": ".sources.matrix",
    "RankedIds": ".sources.ranked_ids",
    "Result": ".engine.result",
    "Run": ".sources.run",
    "Scoreboard": ".scoreboard",
    "compare": ".analysis.comparison",
    "evaluate": ".engine.evaluation",
    "expect": ".engine.expectation",
    "explain": ".engine.sensitivity",
    "load": ".scoreboard",
    "read": ".io.opening",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:
    __getattr__ = late_imports(__name__, dict.fromkeys(__all__, "") | _HOMES)
