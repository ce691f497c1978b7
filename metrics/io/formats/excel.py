"""The sheets of a workbook, as tables."""

from typing import Any

from .. import limits
from ..table import Table, id_of
from . import delimited


def is_prose(rows: list[list[Any]]) -> bool:
    cells = [cell for row in rows for cell in row if cell is not None]
    return all(isinstance(c, str) for c in cells) and sum(c.count(" ") for c in cells) > 2 * len(
        cells
    )


def sheet_table(name: str, rows: list[list[Any]]) -> tuple[Table, tuple[str, ...]]:
    width = max(map(len, rows))
    limits.check_unpacked(name, 64 * width * len(rows))
    cells = [[id_of(cell).strip() for cell in row] + [""] * (width - len(row)) for row in rows]
    table = delimited.tidied(name, Table.of_values(zip(*cells, strict=True)), comments=True)
    head = table.head(60)
    titles = delimited.title_rows(head)
    return delimited.tidied(name, table.after(titles)), delimited.title_notes(name, head[:titles])
