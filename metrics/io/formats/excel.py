"""The sheets of a workbook, as tables."""

from typing import Any

from ...formatting import quoted
from .. import limits
from ..files import File
from ..headers import column_for
from ..parts import Part
from ..table import Table, id_of
from . import delimited
from .base import Format, split_into_parts
from .isolated import read_isolated


def _is_prose(rows: list[list[Any]]) -> bool:
    cells = [cell for row in rows for cell in row if cell is not None]
    if not all(isinstance(cell, str) for cell in cells):
        return False
    in_lines = all(sum(cell is not None for cell in row) < 2 for row in rows)
    spaces = sum(cell.count(" ") for cell in cells)
    return bool(spaces > 2 * len(cells) or (in_lines and spaces == 2 * len(cells)))


def _sheet_table(name: str, rows: list[list[Any]]) -> tuple[Table, tuple[str, ...]]:
    width = max(map(len, rows))
    limits.check_unpacked(name, 64 * width * len(rows))
    cells = [[id_of(cell).strip() for cell in row] + [""] * (width - len(row)) for row in rows]
    table = Table.of_values(zip(*cells, strict=True))
    is_named = any(column_for("query", row) is not None for row in cells[:9])
    table = delimited.without_blanks(name, delimited.without_comments(table, is_named=is_named))
    head = table.head(60)
    titles = delimited.title_rows(head)
    return delimited.without_blanks(name, table.after(titles)), delimited.title_notes(
        name, head[:titles]
    )


def _recognises(file: File) -> bool:
    return any(entry.filename == "xl/workbook.xml" for entry in file.zip_entries)


def _read(file: File) -> list[Part]:
    limits.check_members(file.name, len(file.zip_entries))
    contents, notes = read_isolated(file, "Excel")
    sheets = {sheet: rows for sheet, rows in contents.items() if not _is_prose(rows)} or contents
    notes += tuple(
        f"{file.name}: passed over the sheet {quoted(sheet)}, which holds only prose."
        for sheet in contents
        if sheet not in sheets
    )
    parts = []
    for sheet, rows in sheets.items():
        table, titles = _sheet_table(file.name, rows)
        member = sheet if len(sheets) > 1 else ""
        parts += split_into_parts(file.name, "Excel", {member: table}, notes + titles)
    return parts


FORMAT = Format(_recognises, _read)
