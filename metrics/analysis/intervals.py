"""How far each mean could be from the mean over all the queries that could be asked."""

import pandas as pd

from ..charts.plots import means_figure
from ..engine.blocks import Progress
from ..engine.rows import rivals
from ..measures.names import parse_measure
from ..results import Results
from .definition import Analysis, Finding, Focus, Table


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
        [Table("intervals", table)],
        {"intervals": lambda: means_figure(points, board.styles, "", label)},
        detail="Two systems can differ surely even where their intervals overlap: a paired test "
        "tells."
        if len(alike) > 1
        else "Four times as many queries would halve that range.",
    )


INTERVALS = Analysis("intervals", "Intervals", "a mean", lambda board: True, _find, apart=True)
