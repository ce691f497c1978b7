"""Tables as an Excel workbook, in which text is never a formula."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ..formatting import printable
from .export import to_plain

_SHEET_ROWS = 1_000_000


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
