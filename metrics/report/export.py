"""Tables as text for other programs. Users' text stays inert, and the signature goes along."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import pandas as pd

from ..phrases import figure, printable

_FORMULA = r"^(?![+-]?\d+\.?\d*$)(?=\s*[=+\-@]|[\t\r])"
_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "→": r"$\rightarrow$",
}

Cells = list[list[str]]
Marks = Collection[tuple[int, str]]  # (row, column) of the cells to set in bold


def to_csv(table: pd.DataFrame, signature: str) -> str:
    """Unrounded values, and the signature in the first row of a last column."""
    table = table.reset_index(drop=True)
    inert = re.compile(_FORMULA)
    for column in table:
        if not pd.api.types.is_numeric_dtype(table[column]):
            # A spreadsheet would run text that starts like a formula.
            table[column] = table[column].astype(str).str.replace(inert, "'", regex=True)
    table["signature"] = pd.Series([signature])
    return table.to_csv(index=False, lineterminator="\n")


def to_plain(value: Any) -> Any:
    """A value as JSON can hold it: what is not available is null."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, Mapping):
        return {key: to_plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(inner) for inner in value]
    return None if value is pd.NA or (isinstance(value, float) and math.isnan(value)) else value


def cells_of(table: pd.DataFrame, formats: Mapping[str, Callable[[float], str]]) -> Cells:
    def text(column: str, value: Any) -> str:
        value = math.nan if value is pd.NA or value is None else value
        if isinstance(value, float):
            return formats.get(column, figure)(value)
        return printable(str(value))

    return [
        [text(str(column), value) for column, value in row.items()]
        for row in table.to_dict("records")
    ]


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(table[column]) for column in table]


def _rows(
    table: pd.DataFrame, cells: Cells, bold: Marks, escape: Callable[[str], str], strong: str
) -> Cells:
    names, numeric = [str(column) for column in table], numeric_columns(table)
    body = [
        [
            strong % cell if (number, name) in bold else cell if is_number else escape(cell)
            for name, is_number, cell in zip(names, numeric, row, strict=True)
        ]
        for number, row in enumerate(cells)
    ]
    return [[escape(name) for name in names], *body]


def to_markdown(table: pd.DataFrame, cells: Cells, bold: Marks = ()) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|~&$!]|:(?=//)|(?<=www)\.", r"\\\g<0>", text)

    header, *body = _rows(table, cells, bold, escape, "**%s**")
    rule = ["--:" if is_number else ":--" for is_number in numeric_columns(table)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))


def to_latex(table: pd.DataFrame, cells: Cells, bold: Marks = ()) -> str:
    def escape(text: str) -> str:
        return "".join(_LATEX.get(char, char) for char in text)

    header, *body = (
        " & ".join(row) + r" \\" for row in _rows(table, cells, bold, escape, r"\textbf{%s}")
    )
    alignment = "".join("r" if is_number else "l" for is_number in numeric_columns(table))
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])
