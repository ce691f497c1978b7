"""Tables for a terminal and for other programs. Users' text stays inert in each."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..formatting import format_value, printable
from ..io.cells import NEEDS_ESCAPE

Cells = list[list[str]]

_SHEET_ROWS = 1_000_000


def to_csv(table: pd.DataFrame, signature: str) -> str:
    """Unrounded values, and the signature in the first row of a last column."""
    table = table.reset_index(drop=True)
    return to_bare_csv(table.assign(signature=pd.Series([signature])))


def to_bare_csv(table: pd.DataFrame) -> str:
    table = table.copy()
    for column in table:
        if not pd.api.types.is_numeric_dtype(table[column]):
            # A spreadsheet would run text that starts like a formula.
            texts = table[column].astype("string").fillna("").astype(object)
            table[column] = texts.str.replace(NEEDS_ESCAPE, "'", regex=True)
    header = [NEEDS_ESCAPE.sub("'", str(column)) for column in table]
    return table.to_csv(index=False, header=header, lineterminator="\n")


def to_trec(table: pd.DataFrame, system: str | None = None) -> str:
    """A run of ``system``, or else qrels. Ids with white space need a CSV, which they get."""
    ids = [table[column].astype(str) for column in ("query_id", "doc_id")]
    if any(column.str.contains(r"\s").any() for column in ids):
        return to_bare_csv(table)
    numbers = ("rank", "score") if system else ("grade",)
    cells = [pa.array(table[column]).cast(pa.string()) for column in numbers]
    query, doc = (pa.array(column).cast(pa.string()) for column in ids)
    words = [query, "Q0", doc, *cells, system] if system else [query, "0", doc, *cells]
    return "".join(f"{line}\n" for line in pc.binary_join_element_wise(*words, " ").to_pylist())


def to_plain(value: Any) -> Any:
    """A value as JSON can hold it: what is not available is null."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, Mapping):
        return {key: to_plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(inner) for inner in value]
    is_void = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
    return None if is_void else value


def cells_of(table: pd.DataFrame, formats: Mapping[str, Callable[[float], str]]) -> Cells:
    def text(column: str, value: Any) -> str:
        value = math.nan if value is pd.NA or value is None else value
        if isinstance(value, float):
            return formats.get(column, format_value)(value)
        return printable(str(value))

    return [
        [text(str(column), value) for column, value in row.items()]
        for row in table.to_dict("records")
    ]


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(table[column]) for column in table]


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


def to_excel(tables: Mapping[str, pd.DataFrame], signature: str, notes: Sequence[str]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)

    def cell(sheet: Any, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, printable(value))
        text.data_type = "s"
        return text

    about = pd.DataFrame({"signature and notes": [signature, *notes]})
    for name, table in {**tables, "about": about}.items():
        for start in range(0, max(len(table), 1), _SHEET_ROWS):
            sheet = book.create_sheet(f"{name} {start // _SHEET_ROWS + 1}" if start else name)
            sheet.freeze_panes = "A2"
            rows = table.iloc[start : start + _SHEET_ROWS].to_dict("split")["data"]
            for row in (list(table), *to_plain(rows)):
                sheet.append([cell(sheet, value) for value in row])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
