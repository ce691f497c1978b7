"""Tables as text for other programs. Users' text stays inert, and the signature goes along."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..formatting import format_value, printable
from ..io.cells import NEEDS_ESCAPE

Cells = list[list[str]]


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
