"""What a gate found, for a terminal and for a comment on a pull request."""

from collections.abc import Sequence

import pandas as pd

from ..analysis.comparison import p_text, signed
from ..analysis.gate import Failure
from ..formatting import format_value, printable
from ..measures.names import parse_measure
from ..results import Results
from .export import cells_of, text_table
from .html import MARKS
from .markup import frame_sheet, markdown_text, to_markdown


def changes_table(board: Results, comparisons: pd.DataFrame) -> pd.DataFrame:
    """Rows of :func:`compare` in a few columns of text."""
    names = {(row.system, row.direction): board.label(row) for row in board.main_rows}
    return pd.DataFrame(
        {
            "System": names[row["system"], row["direction"]],
            "Baseline": row["baseline"],
            "Measure": row["measure"],
            "Before": parse_measure(row["measure"]).format(row["baseline_mean"]),
            "Now": parse_measure(row["measure"]).format(row["system_mean"]),
            "Change": f"{signed(row['difference'])} {MARKS[row['outcome']]}",
            "Queries": f"{row['queries']:,}",
            "p": p_text(row["p_adjusted"]),
        }
        for row in comparisons.to_dict("records")
    )


def failure_text(failure: Failure) -> str:
    fell = [
        f"{one['query']} ({format_value(one['before'])} → {format_value(one['after'])})"
        for one in failure.queries
    ]
    listed = f" Fell most: {', '.join(fell)}." if fell else ""
    return printable(f"{failure.message}{listed} [{failure.rule}]")


def changes_text(board: Results, comparisons: pd.DataFrame) -> str:
    table = changes_table(board, comparisons)
    return text_table(table, cells_of(table, {}))


def gate_markdown(
    board: Results, failures: Sequence[Failure] | None, comparisons: pd.DataFrame | None
) -> str:
    """The outcome first. With no ``failures``, there was no rule."""
    blocks = []
    if failures is not None:
        blocks.append(f"### Retrieval check {'failed' if failures else 'passed'}")
        blocks.append("\n".join(f"- {markdown_text(failure_text(one))}" for one in failures))
    if comparisons is not None:
        table = changes_table(board, comparisons)
        blocks.append(to_markdown(frame_sheet(table, cells_of(table, {}))))
        blocks.append(
            "▲ and ▼ mark a change that is more than chance, and ● one that may be chance."
        )
    return "\n\n".join(filter(None, blocks))
