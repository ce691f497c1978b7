"""Whether a change may go ahead: the rules that a check in CI applies."""

from typing import TYPE_CHECKING

import pandas as pd

from ..formatting import a_few, counted
from .comparison import WORSE

if TYPE_CHECKING:
    from ..scoreboard import Scoreboard


def losses(board: "Scoreboard", baseline: str, comparisons: pd.DataFrame) -> list[str]:
    """Each way in which a system is worse than the baseline, or cannot be shown not to be."""
    worse = comparisons[comparisons["outcome"] == WORSE]
    broken = [f"{row.system} is worse than {baseline}: {row.verdict}" for row in worse.itertuples()]
    results, compared = board.results(board.directions[0]), set(comparisons["system"])
    answered = set(results[baseline].detail.ids.astype(str)) - set(results[baseline].missing)
    for name, result in results.items():
        if lost := [query for query in result.missing if query in answered]:
            broken.append(
                f"{name} lacks {counted(len(lost), 'query')} of {baseline}: {a_few(lost)}."
            )
        if name not in (baseline, *compared):
            broken.append(f"{name} cannot be compared with {baseline}.")
    return broken
