"""What a gate found, for a terminal and for a comment on a pull request."""

from collections.abc import Sequence

import pandas as pd

from ..analysis.comparison import p_text, signed
from ..analysis.gate import Failure
from ..formatting import format_value, printable
from ..measures.names import parse_measure
from ..results import Results
from .sheet import MARKS, frame_sheet
from .writers import markdown_text, to_markdown, to_text


def changes_table(board: Results, comparisons: pd.DataFrame) -> pd.DataFrame:
    """Return rows of :func:`compare` in a few columns of text."""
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
        f"{query['query']} ({format_value(query['before'])} → {format_value(query['after'])})"
        for query in failure.queries
    ]
    listed = f" Fell most: {', '.join(fell)}." if fell else ""
    return printable(f"{failure.message}{listed} [{failure.rule}]")


def changes_text(board: Results, comparisons: pd.DataFrame) -> str:
    return to_text(frame_sheet(changes_table(board, comparisons)))


def gate_markdown(
    board: Results, failures: Sequence[Failure] | None, comparisons: pd.DataFrame | None
) -> str:
    """Return the comment, with the outcome first. With no ``failures``, there was no rule."""
    blocks = []
    if failures is not None:
        blocks.append(f"### Retrieval check {'failed' if failures else 'passed'}")
        blocks.append(
            "\n".join(f"- {markdown_text(failure_text(failure))}" for failure in failures)
        )
    if comparisons is not None:
        table = changes_table(board, comparisons)
        blocks.append(to_markdown(frame_sheet(table)))
        blocks.append(
            "▲ and ▼ mark a change that is more than chance, and ● one that may be chance."
        )
    return "\n\n".join(filter(None, blocks))
