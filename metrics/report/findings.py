"""What an analysis found, as HTML: its conclusion, and its tables in a reader's words."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import pandas as pd
from markupsafe import Markup

from ..analysis.comparison import p_text, signed
from ..analysis.definition import FindingTable
from ..formatting import format_value, printable, shortened
from ..results import Results
from .sheet import GAP, Column, Entry, Sheet, heading_of
from .writers import macros, to_html

MOST_ROWS = 200
_HEADINGS = {
    "other": "Other system",
    "p_value": "p",
    "p_adjusted": "p, corrected",
    "std": "Standard deviation",
    "picture": "",
    "median_latency": "Median latency (ms)",
    "p95_latency": "95th percentile (ms)",
}
# The two ends of an interval share a column, by the name of the lower.
_INTERVALS = {"low": "high", "difference_low": "difference_high"}
_FORMATS: dict[str, Callable[[float], str]] = {
    **dict.fromkeys(("difference", "difference_low", "gain", "answer_change"), signed),
    **dict.fromkeys(("p_value", "p_adjusted"), p_text),
    **dict.fromkeys(("weight", "best_weight", "target"), "{:g}".format),
    **dict.fromkeys(("median_latency", "p95_latency"), "{:,.1f}".format),
}


def conclusion(sentence: str, detail: str = "") -> str:
    return str(macros("tables").conclusion(printable(sentence), printable(detail)))


def finding_table(board: Results, table: FindingTable, data: pd.DataFrame | None = None) -> Markup:
    """``data`` takes the place of the table's own, and may be only the start of a longer one."""
    is_whole = data is None
    if data is None:
        data = table.excerpt() if table.excerpt else table.data
    shown = data.head(MOST_ROWS).dropna(axis=1, how="all")
    shown = shown.replace({"direction": {row.direction: row.arrow for row in board.rows}})
    html = to_html(_sheet_of(table, shown), table.name, "found")
    if len(shown) == len(data):
        return html
    rest = f"of {len(data):,} rows" if is_whole else "rows of a longer table"
    return html + Markup(macros("tables").aside(f"The first {len(shown)} {rest}."))


def _sheet_of(table: FindingTable, data: pd.DataFrame) -> Sheet:
    formats = {**_FORMATS, **table.formats}
    intervals = {
        low: high
        for low, high in _INTERVALS.items()
        if low in data and high in data and low not in table.headings
    }
    names = [str(name) for name in data if name not in intervals.values()]
    columns = []
    cells = []
    for before, name in pairwise(["", *names]):
        heading = table.headings.get(name, _HEADINGS.get(name, heading_of(name)))
        if name == "picture":
            entries = [Entry("", picture=url) for url in data[name].fillna("")]
        elif name in intervals:
            heading = "95% interval"
            write = formats.get(before, format_value)  # as the figure before it is written
            ends = zip(data[name].tolist(), data[intervals[name]].tolist(), strict=True)
            entries = [Entry(_interval(low, high, write)) for low, high in ends]
        else:
            write = formats.get(name, format_value)
            entries = [Entry(_text(value, write)) for value in data[name].tolist()]
        columns.append(Column([heading], "r" if data[name].dtype.kind in "iuf" else "l"))
        cells.append(entries)
    return Sheet(columns, list(zip(*cells, strict=True)))


def _interval(low: float, high: float, write: Callable[[float], str]) -> str:
    return GAP if pd.isna(low) else f"{_text(low, write)} to {_text(high, write)}"


def _text(value: Any, write: Callable[[float], str]) -> str:
    if pd.isna(value):
        return GAP
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return write(value) if isinstance(value, float) else printable(shortened(value, 80))
