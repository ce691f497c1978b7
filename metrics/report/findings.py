"""What an analysis found, as HTML: its conclusion, and its tables in a reader's words."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ..analysis.comparison import p_text, signed
from ..analysis.definition import Table
from ..formatting import format_value, printable, shortened
from ..results import Results
from .html import heading_of, macros

_MOST_ROWS = 200
_GAP = "–"
_HEADINGS = {
    "other": "Other system",
    "p_value": "p",
    "p_adjusted": "p, corrected",
    "std": "Standard deviation",
    "picture": "",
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
    return str(macros("findings").conclusion(printable(sentence), printable(detail)))


def finding_table(board: Results, table: Table, data: pd.DataFrame | None = None) -> str:
    """``data`` takes the place of the table's own, under the same headings."""
    if data is None:
        data = table.excerpt() if table.excerpt else table.data
    shown = data.head(_MOST_ROWS).dropna(axis=1, how="all")
    shown = shown.replace({"direction": {row.direction: row.arrow for row in board.rows}})
    ends = {
        low: high
        for low, high in _INTERVALS.items()
        if low in shown and high in shown and low not in table.headings
    }
    columns, cells, before = [], [], ""
    for name in (str(name) for name in shown if name not in ends.values()):
        # An interval is written as the figure before it is.
        form = {**_FORMATS, **table.formats}.get(before if name in ends else name, format_value)
        texts = [_text(value, form, name == "picture") for value in shown[name].tolist()]
        heading = table.headings.get(name, _HEADINGS.get(name, heading_of(name)))
        if name in ends:
            highs = (_text(value, form) for value in shown[ends[name]].tolist())
            texts = [a if a == _GAP else f"{a} to {b}" for a, b in zip(texts, highs, strict=True)]
            heading = "95% interval"
        numeric = shown[name].dtype.kind in "iuf"
        columns.append({"heading": heading, "numeric": numeric, "picture": name == "picture"})
        cells.append(texts)
        before = name
    return str(
        macros("findings").table(table.name, columns, [*zip(*cells, strict=True)], len(data))
    )


def _text(value: Any, form: Callable[[float], str], is_picture: bool = False) -> str:
    if pd.isna(value):
        return "" if is_picture else _GAP
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else form(value)
    return str(value) if is_picture else printable(shortened(value, 80))
