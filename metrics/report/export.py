"""Data frames for other programs. Users' text stays inert in each."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..formatting import printable
from ..io.cells import NEEDS_ESCAPE

_SHEET_ROWS = 1_000_000


def to_csv(table: pd.DataFrame, signature: str) -> str:
    """Return unrounded values, and the signature in the first row of a last column."""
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
    """Return a run of ``system``, or else qrels.

    Ids with white space need a CSV, which they get.
    """
    ids = [table[column].astype(str) for column in ("query_id", "doc_id")]
    if any(column.str.contains(r"\s").any() for column in ids):
        return to_bare_csv(table)
    numbers = ("rank", "score") if system else ("grade",)
    cells = [pa.array(table[column]).cast(pa.string()) for column in numbers]
    query, doc = (pa.array(column).cast(pa.string()) for column in ids)
    words = [query, "Q0", doc, *cells, system] if system else [query, "0", doc, *cells]
    return "".join(f"{line}\n" for line in pc.binary_join_element_wise(*words, " ").to_pylist())


def to_plain(value: Any) -> Any:
    """Return a value as JSON can hold it: what is not available is null."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, Mapping):
        return {key: to_plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(inner) for inner in value]
    is_void = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
    return None if is_void else value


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
