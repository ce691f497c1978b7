"""A part: one array, table or log of a file, with how it is read."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar

from ..errors import InputError
from ..formatting import one_of, quoted
from ..ragged import Array
from .table import Column, Table

T = TypeVar("T")

LAYOUTS = ("pairs", "lists", "matrix")
COLUMN_ROLES = (
    *("query", "doc", "rank", "score", "distance", "grade", "label", "text"),
    *("system", "results", "relevant", "question", "passage", "answer_score", "latency"),
)
RUN, QRELS = "run", "qrels"
NO_FIELD = "none"  # as a choice, says that no field has the role
NUMBER = "number"  # the role of a field that may be a rank, a score or a grade

Roles = dict[str, tuple[str, ...]]  # the fields in each role: names, dotted paths, or numbers


@dataclass(frozen=True)
class ReadOptions:
    """Corrections to how a part is read. None leaves the choice to the content."""

    transpose: bool | None = None
    from_one: bool | None = None
    unpack_bits: bool = False
    header: bool | None = None
    id_column: bool | None = None
    layout: str | None = None
    columns: tuple[tuple[str, str], ...] = ()  # (role, the field's path or number from 1)
    grades: tuple[tuple[str, float], ...] = ()  # what each word among the grades stands for
    chunk_separator: str | None = None  # in a run's ids, what follows the document's own
    loose_ids: bool | None = None  # a run's ids may differ from the qrels' in case or folders
    ranked_by: str | None = None  # its system's own distance; read when files are put together

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise InputError(f"layout must be {one_of(LAYOUTS)}, not {quoted(self.layout)}.")
        for role, _ in self.columns:
            if role not in COLUMN_ROLES:
                raise InputError(f"A column's role is {one_of(COLUMN_ROLES)}, not {quoted(role)}.")
        if self.chunk_separator is not None and not (
            isinstance(self.chunk_separator, str) and self.chunk_separator
        ):
            raise InputError('A chunk separator is some text, such as "#".')


def graded_words(grades: Mapping[Any, Any]) -> tuple[tuple[str, float], ...]:
    """Return the grades as :class:`ReadOptions` holds them."""
    pairs = []
    for word, grade in grades.items():
        try:
            number = float(grade)
        except (TypeError, ValueError):
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"The grade of {quoted(word)} must be a number, not {quoted(grade)}.")
        pairs.append((str(word), int(number) if number.is_integer() else number))
    return tuple(pairs)


@dataclass(frozen=True)
class Schema:
    """What the fields of a table or log are: as the user chose, and otherwise as inferred."""

    roles: Roles  # of a table's columns, or of the fields of a log's records
    lists: dict[str, Roles] = field(default_factory=dict)  # of the documents in each list in use
    beside: dict[str, tuple[str, ...]] = field(default_factory=dict)  # what describes each list
    has_header: bool = True


@dataclass(frozen=True, eq=False)
class Listing:
    """One system's results, or some judgments, as a table with a row for each document."""

    schema: Schema  # of the whole table or log
    table: Table
    roles: Roles  # of the columns of this table
    says: str | None = None  # RUN or QRELS, where the names of the fields tell
    of_results: bool = False  # judgments that are flags or grades on a ranking
    notes: tuple[str, ...] = ()
    # The rest is of logs and mappings, which have a list for each query.
    queries: Column | None = None
    query: Array | None = None  # each row's index among them
    path: str = ""  # of the list in a record
    records: Array | None = None  # the number of each query's record, from 0
    is_ordered: bool = False


@dataclass(frozen=True, eq=False)
class Part:
    file: str
    content: Any = field(repr=False)  # an array, a Table, a Log, or nested lists and dicts
    member: str = ""
    form: str = ""  # such as "NumPy array"; empty for an object that a program passed
    notes: tuple[str, ...] = ()
    read_options: ReadOptions = ReadOptions()
    sheet: Any = field(default=None, repr=False)  # the table or the records that it was cut from
    piece: str = ""  # its name among the parts of that sheet, with which ``member`` ends
    listing: Listing | None = field(default=None, repr=False)  # if its sheet is understood
    readings: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def name(self) -> str:
        return f"{self.file}:{self.member}" if self.member else self.file

    @property
    def chosen(self) -> dict[str, str]:
        """The fields that the user gave a role."""
        return dict(self.read_options.columns)

    def with_options(self, **changes: Any) -> "Part":
        read_options = replace(self.read_options, **changes)
        return (
            self if read_options == self.read_options else replace(self, read_options=read_options)
        )


def once(reader: Callable[[Part], T]) -> Callable[[Part], T]:
    """Keep a reading with its part, since systems share their qrels and labels."""

    @wraps(reader)
    def read_once(part: Part) -> T:
        if reader not in part.readings:
            part.readings[reader] = reader(part)
        reading: T = part.readings[reader]
        return reading

    return read_once
