"""A scoreboard's means as one table, with the counts that they rest on."""

from collections.abc import Sequence

import pandas as pd

from ..results import Results

COUNTS = ("queries", "skipped", "missing", "repeats")


def counts(board: Results, always: Sequence[str] = ()) -> pd.DataFrame:
    """Each row's queries, skipped and missing queries, and removed repeats: those that any has."""
    table = pd.DataFrame(
        [
            (
                row.result.queries,
                len(row.result.skipped),
                len(row.result.missing),
                row.source.repeats,
            )
            for row in board.rows
        ],
        columns=list(COUNTS),
    )
    return table[[name for name in COUNTS if name in always or table[name].any()]]


def summary(board: Results) -> pd.DataFrame:
    factors = pd.DataFrame([board.key_of(row) for row in board.rows])
    means = pd.DataFrame([row.result.means for row in board.rows])
    return factors.join(counts(board, ("queries", "skipped"))).join(means)


def with_factors(board: Results, table: pd.DataFrame) -> pd.DataFrame:
    """A table with a row for each of the board's, with a column for each factor in front."""
    factors = pd.DataFrame([row.factors for row in board.rows], dtype=object).infer_objects()
    factors = factors.drop(columns=[name for name in board.measures if name in factors])
    return factors.join(table.drop(columns=[name for name in factors if name in table]))
