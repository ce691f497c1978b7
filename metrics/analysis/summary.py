"""The means as one table: with the counts that they rest on, or with their intervals."""

from collections.abc import Sequence

import pandas as pd

from ..charts.plots import means_figure
from ..engine.blocks import Progress
from ..engine.rows import rivals
from ..measures.names import parse_measure
from ..results import Results
from .definition import COMPARE, Analysis, Finding, FindingTable, Focus

COUNTS = ("queries", "skipped", "missing", "repeats")


def counts(board: Results, always: Sequence[str] = ()) -> pd.DataFrame:
    """Return each row's queries, skipped and missing ones, and repeats, where any row has some."""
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
    """Return a table with a row for each of the board's, with a column for each factor in front."""
    factors = pd.DataFrame([row.factors for row in board.rows], dtype=object).infer_objects()
    factors = factors.drop(columns=[name for name in board.measures if name in factors])
    return factors.join(table.drop(columns=[name for name in factors if name in table]))


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    table = pd.DataFrame(
        board.key_of(row) | {"measure": label, "mean": mean} | row.result.intervals[label]._asdict()
        for row in board.rows
        for label, mean in row.result.means.items()
    )
    label = board.leading_measure
    alike = rivals(board.rows, board.rows[0], label)
    first = max(alike, key=lambda row: parse_measure(label).sign * row.result.means[label])
    low, high = map(parse_measure(label).format, first.result.intervals[label])
    points = pd.DataFrame(
        {"system": row.system, "group": row.arrow, "queries": row.result.queries}
        | {"mean": row.result.means[label], **row.result.intervals[label]._asdict()}
        for row in board.main_rows
    )
    return Finding(
        f"On other queries like these, {label} is likely from {low} to {high} "
        f"for {board.label(first)}.",
        [FindingTable("intervals", table)],
        {"intervals": lambda: means_figure(points, board.styles, "", label)},
        detail="One system can be clearly better even where the intervals overlap. The paired "
        "test says whether it is."
        if len(alike) > 1
        else "Four times as many queries would halve that range.",
    )


INTERVALS = Analysis(
    "intervals", "Intervals", "a mean", lambda board: True, _find, apart=True, tab=COMPARE
)
