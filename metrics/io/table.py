"""A table of cells that remembers where each came from, so that an error can point to it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import memory
from ..errors import InputError
from ..formatting import pluralize, quoted
from ..limit import MEGABYTE
from ..ragged import Array
from ..threads import in_order, spans
from . import limits

Column = Any  # an Arrow array, chunked or not

_CELLS_AT_ONCE = 1 << 18
_CHARACTER_BYTES = 4
_SORTING_COPIES = 6  # of two sides, joined and made unique
_PLAIN_NUMBER = r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)"
_ANY_NUMBER = re.compile(
    r"[+\-−]?((\d+(\.\d*|,\d+)?|[.,]\d+)(e[+-]?\d+)?|inf|infinity|nan)|true|false", re.I
)


def is_number(cell: str) -> bool:
    return _ANY_NUMBER.fullmatch(cell) is not None


def key_of(name: str) -> str:
    """Return a header as it is looked up: "Query ID" and "query_id" are the same."""
    return re.sub(r"[\W_]+", "", name).lower()


def id_of(value: object) -> str:
    """Return an id as text. A whole number is its digits, however it was stored."""
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="backslashreplace").decode()  # UTF-8 has no lone surrogates
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


@dataclass(frozen=True, eq=False)
class Table:
    columns: list[Column]
    names: list[str] | None = None  # None while any header is still the first row
    lines: Array | int = 1  # each row's number in the file, or just the first row's
    unit: str = "row"
    widths: Array | None = None  # each row's cells, where rows differ
    delimiter: str = ""
    index_columns: int = 0  # the leading columns that the file itself calls its index

    @classmethod
    def of_values(cls, columns: Iterable[Sequence[object]], **details: Any) -> "Table":
        return cls([texts_of(column) for column in columns], **details)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def fields(self) -> list[str]:
        """Each column's name; or its number from 1, where it has no name of its own."""
        names = self.names or [""] * self.width
        return [
            name if name and names.index(name) == at else str(at + 1)
            for at, name in enumerate(names)
        ]

    def field(self, name: str, rows: int | None = None) -> Column:
        return self.texts(self.fields.index(name), rows)

    def __len__(self) -> int:
        return len(self.columns[0])

    def head(self, rows: int) -> list[list[str]]:
        columns = [self.texts(index, rows).to_pylist() for index in range(self.width)]
        return [list(row) for row in zip(*columns, strict=True)]

    def where(self, row: int, column: int | None = None) -> str:
        line = self.lines + row if isinstance(self.lines, int) else self.lines[row]
        if column is None:
            return f"{self.unit} {line:,}"
        name = f" ({quoted(self.names[column])})" if self.names and self.names[column] else ""
        return f"{self.unit} {line:,}, column {column + 1}{name}"

    def rows(self, keep: Array) -> "Table":
        if keep.all():
            return self
        kept = np.flatnonzero(keep)
        return replace(
            self,
            columns=[column.take(kept) for column in self.columns],
            lines=kept + self.lines if isinstance(self.lines, int) else self.lines[kept],
            widths=None if self.widths is None else self.widths[kept],
        )

    def first(self, rows: int) -> "Table":
        return replace(
            self,
            columns=[column.slice(0, rows) for column in self.columns],
            widths=None if self.widths is None else self.widths[:rows],
        )

    def after(self, rows: int) -> "Table":
        return replace(
            self,
            columns=[column.slice(rows) for column in self.columns],
            lines=self.lines + rows if isinstance(self.lines, int) else self.lines[rows:],
            widths=None if self.widths is None else self.widths[rows:],
        )

    @property
    def has_short_top(self) -> bool:
        """True if the first row has one cell less than the next."""
        widths = () if self.widths is None else self.widths[:2].tolist()
        return widths == [self.width - 1, self.width]

    def with_header(self, name: str) -> "Table":
        """Return the table with its first row taken as the names of its columns."""
        if self.names is not None:
            return self
        if len(self) < 2:
            raise InputError(f"{name} has a header but no rows under it.")
        names = self.head(1)[0]
        if self.has_short_top:
            names = ["", *names[:-1]]  # R leaves the id column out of the header
        return replace(self.after(1), names=names)

    def require_even(self, name: str) -> None:
        if self.widths is None:
            return
        usual = (
            sum(map(bool, self.names[1:])) + 1 if self.names else np.bincount(self.widths).argmax()
        )
        if len(odd := np.flatnonzero(self.widths != usual)) and np.ptp(self.widths):
            raise InputError(
                f"{name}, {self.where(odd[0])} has {pluralize(self.widths[odd[0]], 'value')} where "
                f"the rest have {usual}. Is it cut short, or does a value hold a separator?"
            )

    def texts(self, index: int, rows: int | None = None) -> Column:
        column = self.columns[index].slice(0, rows)
        if pa.types.is_floating(column.type):
            if rows is None:
                limits.check_items("a column of numbers as text", len(column))
            return texts_of([None if v != v else v for v in column.to_pylist()])
        if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
            column = column.cast(pa.string())
        return column.fill_null("") if column.null_count else column

    def ids(self, name: str, index: int) -> Column:
        ids = self.texts(index)
        if blanks_in(ids):
            row = pc.index(ids, "").as_py()
            raise InputError(f"{name}, {self.where(row, index)} is empty where an id belongs.")
        return ids

    def factorized_ids(self, name: str, index: int) -> tuple[Column, Array]:
        """Do as :func:`factorize` does, for ids that mostly repeat the one before."""

        def changes(span: slice) -> tuple[Array, Column]:
            ids = Table([self.columns[index][span]]).texts(0)
            marks = np.append(True, np.asarray(pc.not_equal(ids[1:], ids[:-1]), dtype=bool))
            return np.flatnonzero(marks) + span.start, ids.filter(marks)

        starts, ids = zip(*in_order(changes, spans(len(self), _CELLS_AT_ONCE)), strict=True)
        distinct, number = factorize(joined(ids))
        if blanks_in(distinct):
            self.ids(name, index)  # says where
        lengths = np.diff(np.concatenate(starts), append=len(self))
        return distinct, np.repeat(number.astype(np.int32), lengths)

    def id_array(self, name: str, index: int) -> Array:
        limits.check_items(name, len(self))
        return text_array(name, self.ids(name, index).to_pylist())

    def numbers(self, name: str, indices: Sequence[int]) -> Array:
        """Return the chosen columns as rows × columns numbers.

        NaN is refused; infinities are not.
        """
        limits.check_items(name, len(self) * len(indices), 8)
        columns = [self.columns[index] for index in indices]
        kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
        if all(not c.null_count and any(kind(c.type) for kind in kinds) for c in columns):
            chunks = (chunk for c in columns for chunk in getattr(c, "chunks", None) or [c])
            flat = np.concatenate([np.asarray(chunk) for chunk in chunks])
        else:
            flat = self._parsed(name, joined([self.texts(index) for index in indices]), indices)
        if flat.dtype.kind == "f" and np.isnan(flat.max(initial=0)):
            self._refuse(
                name, indices, int(np.isnan(flat).argmax()), "is NaN where a number belongs"
            )
        return flat.reshape(len(indices), len(self)).T

    def _parsed(self, name: str, cells: Column, indices: Sequence[int]) -> Array:
        with suppress(pa.ArrowInvalid):
            return _as_floats(cells)
        clean = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
        for written, meant in (("−", "-"), (r"^\+", ""), ("^true$", "1"), ("^false$", "0")):
            clean = pc.replace_substring_regex(clean, written, meant)
        if self._has_decimal_commas(name, clean, indices):
            clean = pc.replace_substring(clean, ",", ".")
        bad = pc.index(pc.match_substring_regex(clean, f"^({_PLAIN_NUMBER})$"), False).as_py()
        if bad >= 0:
            cell = cells[bad].as_py()
            problem = f"holds {quoted(cell)}" if cell else "is empty"
            self._refuse(name, indices, bad, f"{problem} where a number belongs")
        return _as_floats(clean)

    def _has_decimal_commas(self, name: str, cells: Column, indices: Sequence[int]) -> bool:
        commas = pc.match_substring(cells, ",")
        first = pc.index(commas, True).as_py()
        if first < 0 or pc.any(pc.match_substring(cells, ".")).as_py():
            return False
        grouped = pc.match_substring_regex(cells.filter(commas), r"^-?[1-9]\d{0,2},\d{3}$")
        if self.delimiter != ";" and pc.all(grouped).as_py():
            doubt = "whose comma may mark decimals or thousands. Write it with a point, or plain"
            self._refuse(name, indices, first, f"holds {quoted(cells[first].as_py())}, {doubt}")
        return True

    def _refuse(self, name: str, indices: Sequence[int], cell: int, problem: str) -> None:
        column, row = divmod(cell, len(self))
        raise InputError(f"{name}, {self.where(row, indices[column])} {problem}.")


def _as_floats(cells: Column) -> Array:
    values = np.empty(len(cells))

    def fill(span: slice) -> None:
        values[span] = cells[span].cast(pa.float64())

    list(in_order(fill, spans(len(cells), _CELLS_AT_ONCE)))
    return values


def texts_of(values: Sequence[object]) -> Column:
    """Return Python values as Arrow text, numbers as their digits."""
    try:
        return pa.array(values, pa.string())
    except (pa.ArrowException, UnicodeError):
        return pa.array([id_of(value) for value in values], pa.string())


def blanks_in(column: Column) -> int:
    if pa.types.is_primitive(column.type):
        return 0
    blanks = 0
    kind = np.int64 if pa.types.is_large_string(column.type) else np.int32
    for chunk in filter(len, getattr(column, "chunks", [column])):
        # From the offsets, which spares Arrow making an array of lengths.
        offsets = np.frombuffer(chunk.buffers()[1], kind, chunk.offset + len(chunk) + 1)
        ends = offsets[chunk.offset :]
        blanks += int(np.count_nonzero(ends[1:] == ends[:-1]))
    return blanks


def joined(columns: Sequence[Column]) -> Column:
    """Return text columns end to end, without a copy where they are of one type."""
    kind = columns[0].type if len({column.type for column in columns}) == 1 else pa.large_string()
    chunks = [chunk for c in columns for chunk in getattr(c, "chunks", [c])]
    return pa.chunked_array(
        [chunk.cast(kind) if chunk.type != kind else chunk for chunk in chunks], kind
    )


def factorize(ids: Column) -> tuple[Column, Array]:
    """Return the distinct ids in order of appearance, and each id's index among them."""
    encoded = joined([ids]).dictionary_encode().combine_chunks()
    return encoded.dictionary.cast(pa.string()), np.asarray(encoded.indices, dtype=np.int64)


def without_decimal_zeros(ids: Column) -> Column:
    """Return 7 for 7.0, as pandas writes all the whole numbers of a column that has a blank."""
    for some in (ids[:1], ids):
        if not pc.all(pc.match_substring_regex(some, r"^(\d+\.0)?$")).as_py():
            return ids
    return pc.utf8_slice_codeunits(ids, 0, -2)


def is_constant(texts: Column) -> bool:
    return bool(pc.all(pc.equal(texts, texts[0])).as_py())


def as_one_text(data: Any) -> pa.Array:
    """Return an Arrow array whose only value is all of some bytes, without a copy or a check."""
    bounds = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
    return pa.Array.from_buffers(pa.large_string(), 1, [None, bounds, pa.py_buffer(data)])


def check_padded(name: str, number: int, longest: int) -> None:
    """NumPy pads every text to the longest, so one long line can make a short list enormous."""
    size = number * longest * _CHARACTER_BYTES
    texts = f"{number:,} ids or labels of {name}, the longest with {longest:,} characters,"
    limits.UNPACKED.check(size / MEGABYTE, f"The {texts} would take {size / MEGABYTE:,.0f} MB")
    memory.check_room(f"Holding the {texts}", size * _SORTING_COPIES)


def text_array(name: str, texts: Sequence[str]) -> Array:
    check_padded(name, len(texts), max(map(len, texts), default=0))
    return np.array(texts, dtype=str)
