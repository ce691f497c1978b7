"""Whether a change may go ahead: the rules that a check in CI applies."""

from typing import TYPE_CHECKING

import pandas as pd

from ..formatting import a_few, counted
from ..inputs.description import LEFT_OUT
from .comparison import WORSE

if TYPE_CHECKING:
    from ..scoreboard import Scoreboard


def losses(board: "Scoreboard", baseline: str, comparisons: pd.DataFrame) -> list[str]:
    """Each way in which a system is worse than the baseline, or cannot be shown not to be."""
    worse = comparisons[comparisons["outcome"] == WORSE]
    broken = [f"{r.system} against {r.baseline}: {r.verdict}" for r in worse.itertuples()]
    results = board.results(board.directions[0])
    pairs = dict(zip(comparisons["system"], comparisons["baseline"], strict=True))
    for name, base in pairs.items():
        answered = set(results[base].detail.ids.astype(str)) - set(results[base].missing)
        if lost := [query for query in results[name].missing if query in answered]:
            broken.append(f"{name} lacks {counted(len(lost), 'query')} of {base}: {a_few(lost)}.")
    apart = [name for name in results if name not in (*pairs, *pairs.values())]
    broken += [f"{name} cannot be compared with {baseline}." for name in apart]
    return broken + [note for note in board.notes if note.topic == LEFT_OUT]
