"""A scoreboard's systems against each other."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..analysis.comparison import (
    BETTER,
    UNCLEAR,
    WORSE,
    better_sign,
    compare,
    differences,
    is_paired,
)
from ..engine.result import Result
from ..statistics.paired import CORRECTIONS, TESTS
from .board import Board

# Gains and losses differ by shape, as not everyone sees their colours.
MARKS = {BETTER: "▲", WORSE: "▼", UNCLEAR: "●"}

_NOT_FOUND = 100  # deeper than the logarithm of any rank


@dataclass(frozen=True)
class Contest:
    """How to compare. With no baseline, all pairs are."""

    baseline: str | None = None
    test: str = "t"
    correction: str = "holm"

    @property
    def method(self) -> str:
        return f"two-sided {TESTS[self.test][0]}, {CORRECTIONS[self.correction]}, at 5%"


def comparable_measures(board: Board) -> list[str]:
    return [
        label
        for label in board.measures
        if is_paired(label) and not any(pd.isna(r.result.means[label]) for r in board.main_rows)
    ]


def comparisons(
    board: Board, contest: Contest, measure: str | None = None, direction: str | None = None
) -> pd.DataFrame:
    """The table of :func:`compare` in each direction, or in one; on each measure, or on one."""
    tables, notes = [], []
    for one in [direction] if direction else board.directions:
        table = compare(
            board.results(one),
            contest.baseline,
            measure,
            test=contest.test,
            correction=contest.correction,
        )
        notes += table.attrs.pop("notes")
        table.insert(2, "direction", one)
        tables.append(table)
    table = pd.concat(tables, ignore_index=True)
    table.attrs["notes"] = list(dict.fromkeys(notes))
    return table


def by_gain(board: Board, direction: str, baseline: str, system: str, label: str) -> pd.DataFrame:
    """The paired queries, from the worst regression to the greatest gain."""
    results = board.results(direction)
    table = differences(results[baseline], results[system], label)
    table["gain"] = table["difference"] * better_sign(label)
    # Recall@1 changes by 1 or not at all, so how far the first relevant item moved settles ties.
    before, after = (_depths(results[name]).reindex(table.index) for name in (baseline, system))
    return table.iloc[np.lexsort((before - after, table["gain"]))]


def _depths(result: Result) -> "pd.Series[float]":
    ranks = 1.0 if result.detail.ranks is None else result.detail.ranks
    return pd.Series(np.log(ranks), result.detail.ids.astype(str)).fillna(_NOT_FOUND)


def marks(board: Board, table: pd.DataFrame) -> dict[tuple[int, str], str]:
    """The outcome for each (row, measure) of the summary that differs from the baseline."""
    place = {(row.system, row.direction): n for n, row in enumerate(board.rows) if not row.beside}
    return {
        (place[row["system"], row["direction"]], row["measure"]): row["outcome"]
        for row in table.to_dict("records")
        if row["outcome"] != UNCLEAR
    }
