"""A part: one array, table or JSON value of a file, with the user's corrections to it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar

from ..errors import InputError
from ..formatting import one_of, quoted

T = TypeVar("T")

LAYOUTS = ("pairs", "lists", "matrix")
COLUMN_ROLES = (
    *("query", "doc", "rank", "score", "distance", "grade", "label", "text"),
    *("system", "results", "relevant"),
)


@dataclass(frozen=True)
class ReadOptions:
    """Corrections to how a part is read. None leaves the choice to the content."""

    transpose: bool = False
    from_one: bool = False
    unpack_bits: bool = False
    header: bool | None = None
    id_column: bool | None = None
    layout: str | None = None
    columns: tuple[tuple[str, str], ...] = ()  # (role, the field's path or number from 1)
    grades: tuple[tuple[str, float], ...] = ()  # what each word among the grades stands for
    chunk_separator: str | None = None  # in a run's ids, what follows the document's own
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
    """As :class:`ReadOptions` holds them."""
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


@dataclass(frozen=True, eq=False)
class Part:
    file: str
    content: Any = field(repr=False)  # an array, a Table, or nested lists and dicts
    member: str = ""
    form: str = ""  # such as "NumPy array"; empty for an object that a program passed
    notes: tuple[str, ...] = ()
    read_options: ReadOptions = ReadOptions()
    sheet: Any = field(default=None, repr=False)  # the table or the records that it was cut from
    piece: str = ""  # its name among the parts of that sheet, with which ``member`` ends
    is_unread: bool = False  # a log whose fields are not understood
    readings: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def name(self) -> str:
        return f"{self.file}:{self.member}" if self.member else self.file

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
