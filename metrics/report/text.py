"""Tables for a terminal."""

import io

import pandas as pd

from ..formatting import printable
from .export import Cells, numeric_columns


def text_table(table: pd.DataFrame, cells: Cells, width: int | None = None) -> str:
    """A short table that is wider than ``width`` is turned on its side."""
    headings = [str(column) for column in table]
    text = rendered([[heading] for heading in headings], cells, numeric_columns(table))
    too_wide = width and len(text.splitlines()[1]) > width
    if too_wide and len(cells) + 1 < len(headings) and "verdict" not in table:
        first, *turned = map(list, zip(map(printable, headings), *cells, strict=True))
        return rendered([[cell] for cell in first], turned, [False] + [True] * len(cells))
    return text


def rendered(headings: list[list[str]], rows: Cells, to_right: list[bool]) -> str:
    """Each heading may have several lines."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rule = box.Box("    \n    \n -  \n    \n    \n    \n    \n    \n", ascii=True)
    table = Table(box=rule, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for heading, right in zip(headings, to_right, strict=True):
        table.add_column(
            Text("\n".join(map(printable, heading))),
            justify="right" if right else "left",
            no_wrap=True,
        )
    # Each column is one cell of many lines, which rich lays out far faster than many rows.
    table.add_row(*(Text("\n".join(column)) for column in zip(*rows, strict=True)))
    stream = io.StringIO()
    Console(file=stream, width=1 << 20, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in stream.getvalue().splitlines())
