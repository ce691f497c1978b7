"""A table as it is shown, described once. ``writers.py`` has a writer for each output."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from ..analysis.comparison import BETTER, UNCLEAR, WORSE
from ..formatting import format_value, printable

# Gains and losses differ by shape, as not everyone sees their colours.
MARKS = {BETTER: "▲", WORSE: "▼", UNCLEAR: "●"}
GAP = "–"


class Entry(NamedTuple):
    text: str
    deviation: str = ""
    best: bool = False
    outcome: str = ""
    is_reported: bool = False  # the name of a row of published figures
    # Only HTML shows the rest.
    detail: str = ""  # in small print
    picture: str = ""  # a data URL, in place of the text
    is_faint: bool = False

    @property
    def mark(self) -> str:
        """The sign of a difference that is more than chance."""
        return MARKS[self.outcome] if self.outcome in (BETTER, WORSE) else ""


class Column(NamedTuple):
    titles: Sequence[str]  # from the widest group down to its own
    align: str = "r"
    tip: str = ""


@dataclass(frozen=True)
class Sheet:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Entry]]
    stubs: int = 0  # the first columns, which name each row

    def levels(self) -> Iterator[list[tuple[str, int]]]:
        """Yield each row of headings, as titles with the number of columns under each."""
        depth = max((len(column.titles) for column in self.columns), default=0)
        padded = [[""] * (depth - len(c.titles)) + list(c.titles) for c in self.columns]
        for level in range(1, depth):
            groups = groupby(titles[:level] for titles in padded)
            yield [(above[-1], len(list(members))) for above, members in groups]
        yield [(titles[-1], 1) for titles in padded]

    def body(self) -> Iterator[tuple[bool, list[Entry]]]:
        """Yield whether each row starts a new group, and the row without its group's names."""
        grouping = self.stubs - 1
        before: Sequence[Entry] = ()
        for row in self.rows:
            repeated = sum(row[: n + 1] == before[: n + 1] for n in range(grouping))
            is_first_own = _is_reported(before) and not _is_reported(row)
            starts_a_group = is_first_own or (grouping > 0 and bool(before) and not repeated)
            yield starts_a_group, [Entry("")] * repeated + [*row[repeated:]]
            before = row

    def transposed(self) -> "Sheet":
        """Return it with the first column as the headings, and the headings as the first column."""
        headings = [Entry(printable(column.titles[-1])) for column in self.columns]
        (corner, *names), *rows = zip(headings, *self.rows, strict=True)
        return Sheet([Column([corner.text], "l"), *(Column([name.text]) for name in names)], rows)


def _is_reported(row: Sequence[Entry]) -> bool:
    return any(entry.is_reported for entry in row)


def heading_of(column: object) -> str:
    """Return a column's name as a reader would write it."""
    name = str(column)
    return name.replace("_", " ").capitalize() if name.islower() else name


def frame_sheet(
    frame: pd.DataFrame,
    formats: Mapping[str, Callable[[float], str]] = {},
    heading: Callable[[str], str] = str,
) -> Sheet:
    """Return a data frame's cells as text. A column with no format gets four decimals."""

    def entry(name: str, value: Any) -> Entry:
        if value is pd.NA or value is None:
            value = math.nan
        if isinstance(value, float):
            return Entry(formats.get(name, format_value)(value + 0.0))  # never −0
        return Entry(printable(str(value)))

    def entries(name: str, values: "pd.Series[Any]") -> list[Entry]:
        """A long table repeats few values, and each is written once."""
        if pd.api.types.is_object_dtype(values):  # where 1 and 1.0 would count as one
            return [entry(name, value) for value in values.tolist()]
        places, distinct = pd.factorize(values, use_na_sentinel=False)
        written = [entry(name, value) for value in distinct.tolist()]
        return [*map(written.__getitem__, places.tolist())]

    columns = []
    cells = []
    for name, values in frame.items():
        align = "r" if pd.api.types.is_numeric_dtype(values) else "l"
        columns.append(Column([heading(str(name))], align))
        cells.append(entries(str(name), values))
    return Sheet(columns, list(zip(*cells, strict=True)))
