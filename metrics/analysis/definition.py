"""What an analysis is: when it applies to a scoreboard, and what it finds there."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import pandas as pd

from ..engine.blocks import Progress
from ..engine.rows import Row
from ..errors import InputError
from ..formatting import one_of, quoted
from ..results import Results

if TYPE_CHECKING:
    import plotly.graph_objects as go


T = TypeVar("T")

QUERIES, COMPARE, WHAT_IF = "Queries", "Compare", "What if"


@dataclass(frozen=True)
class Focus:
    """What a reader has chosen to look at. An analysis gets those that it asks for filled in."""

    system: str = ""
    direction: str = ""
    measure: str = ""
    by: str = ""  # what the queries are sliced by, or the factor that is swept
    baseline: str = ""
    at: str | float = ""  # the number that the analysis takes, such as a target recall

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Focus":
        known = [attribute.name for attribute in fields(cls)]
        if unknown := [key for key in keywords if key not in known]:
            raise InputError(f"There is no choice {quoted(unknown[0])}. Give {one_of(known)}.")
        return cls(**keywords)

    def row_of(self, board: Results) -> Row:
        return board.rows_in(self.direction or board.directions[0])[self.system or board.systems[0]]


@dataclass(frozen=True)
class FindingTable:
    name: str  # its key in JSON, and its sheet in a workbook
    data: pd.DataFrame
    caption: str = ""
    title: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)  # where a column's name is too bare
    excerpt: Callable[[], pd.DataFrame] | None = None  # what to show in place of all the data
    formats: Mapping[str, Callable[[float], str]] = field(default_factory=dict)  # by column


@dataclass(frozen=True)
class Finding:
    sentence: str  # the answer in words; it may hold users' text
    tables: Sequence[FindingTable]
    # By file name. The first shows what the sentence says, and the others are folded away.
    figures: Mapping[str, Callable[[], "go.Figure"]] = field(default_factory=dict)
    notes: Sequence[str] = ()
    runs: Mapping[str, Callable[[], pd.DataFrame]] = field(default_factory=dict)  # to download
    variants: Sequence[str] = ()  # that it tried, and that can be kept as rows
    detail: str = ""  # what backs the sentence, and how to read the first figure


class Number(NamedTuple):
    title: str
    usual: float | None
    help: str


@dataclass(frozen=True)
class Analysis:
    name: str
    title: str
    needs: str  # what the systems must be or have, for a refusal
    applies: Callable[[Results], object]
    find: Callable[[Results, Focus, Progress | None], Finding]
    per: tuple[str, ...] = ()  # the choices of a Focus, for each value of which it finds anew
    picks: tuple[str, ...] = ()  # those that it reads besides
    measures: Callable[[Results], Sequence[str]] = lambda board: board.paired_measures
    group_options: Callable[[Results, Focus], Sequence[str]] = lambda board, focus: ()
    apart: bool = False  # it holds no system against another
    in_report: bool = False  # without being asked for
    suits_a_report: Callable[[Results], bool] = lambda board: True  # where it is not asked for
    is_costly: Callable[[Results], bool] = lambda board: False  # then a report lacks it
    by_title: str = "By"
    by_help: str | None = None
    number: Number | None = None
    tab: str | None = QUERIES  # that lists it; None if a page draws it in a way of its own
    # Whether there is something to see in a direction and by a choice. If not, it is not offered.
    shows: Callable[[Results, Focus], object] = lambda board, focus: True
    has_baseline: bool = False
    needs_ranks: bool = False  # each query's first rank, which not every board has
    # Its table as it grows, where each row takes a while. ``find`` then has nothing left to do.
    so_far: Callable[[Results, Focus, Progress | None], Iterable[FindingTable]] = lambda *_: ()

    def number_in(self, focus: Focus) -> float | None:
        if not str(focus.at).strip():
            return self.number.usual if self.number else None
        if self.number is None:
            raise InputError(f"The analysis {self.name} takes no number.")
        try:
            if math.isfinite(number := float(focus.at)):
                return number
        except ValueError:
            pass
        raise InputError(f"{self.number.title} must be a number, not {quoted(focus.at)}.")


def for_row(
    board: Results,
    row: Row,
    find: Callable[..., T],
    *arguments: Hashable,
    progress: Progress | None = None,
) -> T:
    """Return ``find`` for a row's source under its conventions, worked out once."""
    return board.cache.cached(
        row.source,
        (find, row.conventions, *arguments),
        lambda: find(row.source, *arguments, progress=progress, **row.keywords),
    )
