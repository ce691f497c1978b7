"""A pivot as a table of text, or of numbers."""

import pandas as pd

from ..analysis.pivot import Cell, Pivot
from ..formatting import printable
from .html import MARKS
from .text import rendered

GAP = "–"


def cell_text(cell: Cell | None, percent: bool = False, digits: int | None = None) -> str:
    """Such as "0.5767 ± 0.0031 ▲"."""
    mean, deviation = cell.figures(percent, digits) if cell else ("", "")
    if not (cell and mean):
        return GAP
    return " ".join(filter(None, [mean, deviation and f"± {deviation}", MARKS.get(cell.outcome)]))


def leaderboard_table(pivot: Pivot) -> pd.DataFrame:
    """For a spreadsheet: the means, and then the deviations."""
    titles = [", ".join(own) for own in pivot.headings(True)]
    blocks = [
        pd.DataFrame(pivot.row_keys, columns=list(pivot.layout.rows)),
        pd.DataFrame(pivot.frame().to_numpy(), columns=titles),
        pd.DataFrame(pivot.frame("std").to_numpy(), columns=[f"± {title}" for title in titles]),
    ]
    return pd.concat(blocks if pivot.averaged else blocks[:2], axis=1)


def leaderboard_text(pivot: Pivot, percent: bool, digits: int | None = None) -> str:
    """For a terminal, with a star at the best."""
    down = len(pivot.layout.rows)
    cells = [
        [*map(printable, titles)]
        + [
            ("* " if cell and cell.best else "") + cell_text(cell, percent, digits)
            for cell in (pivot.cells.get((row, column)) for column in pivot.column_keys)
        ]
        for row, titles in zip(pivot.row_keys, pivot.headings(False), strict=True)
    ]
    headings = [[name] for name in pivot.layout.rows] + pivot.headings(True)
    starred = ["A star marks the best."] if any(cell.best for cell in pivot.cells.values()) else []
    table = rendered(headings, cells, [at >= down for at in range(len(headings))])
    return f"{table}\n\n{printable(' '.join([*pivot.legend(), *starred]))}"
