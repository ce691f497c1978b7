"""Ground truth: which columns belong to each row, in any of the ways that people write it."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import ragged
from ..errors import InputError
from ..phrases import a_few, counted, quoted, shape_of
from ..ragged import Array
from .grid import Grid, numbers_in, read_grid, split_margins
from .headers import chosen_column, column_for
from .parts import Part, how_to
from .table import Column, Table, id_of, is_number, texts_of

OUTSIDE = -1


@dataclass(frozen=True, eq=False)
class Axis:
    size: int
    ids: Array | None
    owner: str  # such as "scores.npy", for messages
    noun: str  # "row" or "column"


@dataclass(frozen=True, eq=False)
class Pairs:
    """The relevant (row, column) cells. An id that is not on its axis is OUTSIDE."""

    row: Array
    column: Array
    grade: Array
    notes: tuple[str, ...] = ()
    outside_rows: tuple[str, ...] = ()
    outside_columns: tuple[str, ...] = ()

    def transposed(self) -> "Pairs":
        return Pairs(
            self.column, self.row, self.grade, self.notes, self.outside_columns, self.outside_rows
        )


@dataclass(frozen=True, eq=False)
class _Written:
    """Pairs as the file has them: indices, or ids as text. No rows means one list a row."""

    columns: Array | Column
    rows: Array | Column | None = None
    lengths: Array | None = None
    grades: Array | None = None
    notes: tuple[str, ...] = ()
    plain_indices: bool = False  # counted from 0 by the reader itself


def assumed_truth(rows: Axis, columns: Axis) -> Pairs:
    """The diagonal, or consecutive items where one side is a multiple of the other."""
    longer, shorter = max(rows.size, columns.size), min(rows.size, columns.size)
    if longer % shorter:
        raise InputError(
            f"There is no ground truth, and {counted(rows.size, 'query')} against "
            f"{counted(columns.size, 'item')} in {rows.owner} have no diagonal. "
            "Add a file that says which items belong to each query, or labels for both."
        )
    each, index = longer // shorter, np.arange(longer)
    row, column = index * rows.size // longer, index * columns.size // longer
    note = "No ground truth was given, so item i is taken to be the right one for query i."
    if each > 1:
        many, one = (columns, rows) if columns.size > rows.size else (rows, columns)
        note = (
            f"No ground truth was given, so each {one.noun} is taken to have {each} consecutive "
            f"{many.noun}s, as an image has its captions."
        )
    elif rows.ids is not None and columns.ids is not None and set(rows.ids) == set(columns.ids):
        if len(set(rows.ids)) == longer and not np.array_equal(rows.ids, columns.ids):
            column = np.argsort(columns.ids)[np.argsort(np.argsort(rows.ids))]
            note = (
                "No ground truth was given, so each query is paired with the item of the same id."
            )
    return Pairs(row, column, np.ones(longer, dtype=np.uint8), (note,))


def read_truth(part: Part, rows: Axis, columns: Axis) -> Pairs:
    if part.fixes.transpose:
        return read_truth(part.fixed(transpose=False), columns, rows).transposed()
    written = _written(part, rows, columns)
    first = 0 if written.plain_indices else int(part.fixes.from_one)
    if written.rows is not None:
        row, outside_rows = _indices(part.name, written.rows, rows, columns, first)
    else:
        lengths = (
            np.ones(len(written.columns), np.int64) if written.lengths is None else written.lengths
        )
        if len(lengths) != rows.size:
            hint = (
                f" If it has one for each {columns.noun}, it is transposed: {how_to('transpose')}."
            )
            raise InputError(
                f"{part.name} has {counted(len(lengths), 'entry')}, but {rows.owner} has "
                f"{counted(rows.size, rows.noun)}.{hint if len(lengths) == columns.size else ''}"
            )
        row, outside_rows = np.repeat(np.arange(rows.size), lengths), ()
    column, outside_columns = _indices(part.name, written.columns, columns, rows, first)
    grade = np.ones(len(row)) if written.grades is None else written.grades
    if not np.isfinite(grade).all():
        raise InputError(f"{part.name} holds a grade that is NaN or infinite.")

    order = np.lexsort((column, row))
    row, column, grade = row[order], column[order], grade[order]
    repeat = np.ones(len(row), dtype=bool)
    repeat[ragged.run_starts(row, column)] = False
    if len(clash := np.flatnonzero(repeat & (grade != np.roll(grade, 1)))):
        at = clash[0]
        raise InputError(
            f"{part.name} gives {rows.noun} {row[at]}, {columns.noun} {column[at]} two grades: "
            f"{grade[at - 1]:g} and {grade[at]:g}."
        )
    keep = ~repeat & (grade > 0)
    row, column, grade = (
        np.maximum(row[keep], OUTSIDE),
        np.maximum(column[keep], OUTSIDE),
        grade[keep],
    )
    small = (grade == np.minimum(np.rint(grade), 255)).all()
    notes = tuple(dict.fromkeys(part.notes + written.notes))
    grade = grade.astype(np.uint8 if small else np.float64)
    return Pairs(row, column, grade, notes, outside_rows, outside_columns)


def _written(part: Part, rows: Axis, columns: Axis) -> _Written:
    content = part.content
    if isinstance(content, Table):
        return _from_table(part, content, rows, columns)
    if isinstance(content, Grid):
        return _from_array(part, read_grid(part).values, rows, columns)
    if isinstance(content, Mapping):
        written = _from_lists(part.name, list(content.values()))
        keys = texts_of(list(content)).take(np.repeat(np.arange(len(content)), written.lengths))  # type: ignore[arg-type]
        return replace(written, rows=keys)
    if not hasattr(content, "__len__") or getattr(content, "ndim", 1) == 0:
        raise InputError(
            f"{part.name} is a single value, where an entry for each {rows.noun} belongs."
        )
    try:
        values = np.asarray(content)
    except ValueError:
        return _from_lists(part.name, list(content))
    if values.size == 0 and len(values) == rows.size:
        return _from_lists(part.name, list(content))
    if values.dtype.kind in "OUS" and (
        values.ndim != 2 or len(values) == rows.size or values.shape[1] > 3
    ):
        return _from_lists(part.name, values.tolist())
    if values.dtype.kind in "OUS":
        table = Table.of_values(values.T.tolist())
        return _from_table(part.fixed(header=False, layout="pairs"), table, rows, columns)
    return _from_array(part, numbers_in(part.name, values), rows, columns)


def _from_lists(name: str, entries: list[Any]) -> _Written:
    items: list[Any] = []
    grades: list[Any] = []
    lengths = []
    for entry in entries:
        several = isinstance(entry, list | tuple | Set | Mapping | np.ndarray | range)
        found = list(entry) if several else [] if entry is None else [entry]
        items += found
        grades += entry.values() if isinstance(entry, Mapping) else [1] * len(found)
        lengths.append(len(found))
    graded = numbers_in(name, grades).astype(np.float64) if grades else np.zeros(0)
    if graded.ndim > 1:
        raise InputError(f"{name} holds lists where grades belong.")
    return _Written(texts_of(items), lengths=np.array(lengths, dtype=np.int64), grades=graded)


def _from_array(part: Part, values: Array, rows: Axis, columns: Axis) -> _Written:
    if values.ndim > 2:
        raise InputError(
            f"{part.name} has the shape {shape_of(values.shape)}, which no ground truth has."
        )
    if values.ndim == 1 or values.shape == (1, rows.size) != (rows.size, columns.size):
        return _Written(values.ravel())
    layout, notes = part.fixes.layout, ()
    if layout is None:
        layout, notes = _layout(part, values, rows, columns)  # type: ignore[assignment]

    if layout == "matrix":
        if values.shape != (rows.size, columns.size):
            fits = values.shape == (columns.size, rows.size)
            raise InputError(
                f"{part.name} is {shape_of(values.shape)}, but a relevance matrix for {rows.owner} is "
                f"{shape_of((rows.size, columns.size))}."
                + (f" Is it transposed? If so, {how_to('transpose')}." if fits else "")
            )
        row, column = np.nonzero(values)
        return _Written(
            column, row, grades=values[row, column].astype(np.float64), plain_indices=True
        )
    if layout == "pairs":
        if values.shape[1] not in (2, 3):
            raise InputError(
                f"{part.name} has {counted(values.shape[1], 'column')}; pairs have 2 or 3."
            )
        grades = values[:, 2].astype(np.float64) if values.shape[1] == 3 else None
        return _Written(values[:, 1], values[:, 0], grades=grades, notes=notes)
    listed = np.ones(values.shape, dtype=bool)
    listed[:, 1:] = values[:, 1:].astype(np.float64) != -1  # padding, as FAISS writes it
    return _Written(values[listed], lengths=listed.sum(axis=1), notes=notes)


def _layout(part: Part, values: Array, rows: Axis, columns: Axis) -> tuple[str, tuple[str, ...]]:
    height, width = values.shape
    if (height, width) == (rows.size, columns.size) and (width > 1 or values.any()):
        return "matrix", ()
    if (
        (height, width) == (columns.size, rows.size)
        and height != width
        and (width > 3 or values.max() <= 1)
    ):
        return "matrix", ()
    if width not in (2, 3):
        return "lists", ()
    if height != rows.size:
        return "pairs", ()
    # As many pairs as rows look just like a short list for each row.
    first = values[:, 0].astype(np.float64)
    numbers_rows = np.array_equal(
        np.sort(first) - first.min(), np.arange(height)
    ) and first.min() in (0, 1)
    names_rows = rows.ids is not None and {id_of(value) for value in first} == set(rows.ids)
    typed_lists = (
        not part.form and isinstance(part.content, list) and isinstance(part.content[0], list)
    )
    if typed_lists or height == 1:
        return "lists", ()
    layout = "pairs" if numbers_rows or names_rows else "lists"
    if first.max() > rows.size and not names_rows:
        return layout, ()
    reading = (
        f"(query, item{', grade' * (width == 3)}) pairs"
        if layout == "pairs"
        else f"{width} items for each query"
    )
    return layout, (f"{part.name} was read as {reading}. If that is wrong, {how_to('layout')}.",)


def _from_table(part: Part, table: Table, rows: Axis, columns: Axis) -> _Written:
    name, fixes = part.name, part.fixes
    top = table.names or table.head(1)[0]
    wide = table.width > 4
    named = not wide and None not in (column_for("query", top), column_for("doc", top))
    if not wide and table.names is None and _has_header(part, table, named, rows, columns):
        table = table.with_header(name)

    if named or fixes.columns:
        table.require_even(name)
        roles = {role: column_for(role, top) for role in ("query", "doc", "grade", "score")}
        roles |= {
            role: chosen_column(name, table.names, table.width, c) for role, c in fixes.columns
        }
        query, doc = roles["query"] or 0, 1 if roles["doc"] is None else roles["doc"]
        return _table_pairs(
            name, table, query, doc, roles["score"] if roles["grade"] is None else roles["grade"]
        )

    notes: tuple[str, ...] = ()
    has_ids = bool(fixes.id_column) or bool(table.names and not table.names[0] and table.width > 1)
    if wide and not (
        columns.ids is not None and top[-1] in columns.ids and len(table) == rows.size
    ):
        numbered = top == [str(n) for n in range(table.width)] and len(table) == rows.size + 1
        margins = part.fixed(header=True) if numbered and fixes.header is None else part
        if len(table) > rows.size or table.width == columns.size + 1 or table.names or has_ids:
            table, has_ids, notes = split_margins(margins, table)
    if (
        table.width - has_ids == columns.size > 1
        and len(table) == rows.size
        and fixes.layout in (None, "matrix")
    ):
        values = _in_axis_order(
            table, has_ids, table.numbers(name, range(has_ids, table.width)), rows, columns
        )
        return replace(_from_array(part.fixed(layout="matrix"), values, rows, columns), notes=notes)

    cells = [table.texts(index) for index in range(has_ids, table.width)]
    filled = np.column_stack([np.asarray(pc.binary_length(column)) > 0 for column in cells])
    numeric = all(is_number(cell) for row in table.head(50) for cell in row[has_ids:] if cell)
    if filled.all() and numeric and not (columns.ids is not None and len(cells) <= 3):
        written = _from_array(part, table.numbers(name, range(has_ids, table.width)), rows, columns)
        return replace(written, notes=notes + written.notes)
    in_pairs = len(table) != rows.size or (rows.ids is not None and table.head(1)[0][0] in rows.ids)
    if (
        filled.all()
        and table.width in (2, 3)
        and (fixes.layout or ("pairs" if in_pairs else "")) == "pairs"
    ):
        return _table_pairs(name, table, 0, 1, 2 if table.width == 3 else None)
    flat = pa.chunked_array([c for column in cells for c in getattr(column, "chunks", [column])])
    row, column = np.nonzero(filled)
    return _Written(flat.take(column * len(table) + row), lengths=filled.sum(axis=1), notes=notes)


def _in_axis_order(table: Table, has_ids: bool, values: Array, rows: Axis, columns: Axis) -> Array:
    own_rows = table.texts(0).to_pylist() if has_ids else None
    for side, (own, axis) in enumerate(
        [(own_rows, rows), (table.names and table.names[has_ids:], columns)]
    ):
        if own and axis.ids is not None and sorted(own) == sorted(axis.ids):
            values = values.take(np.argsort(own)[np.argsort(np.argsort(axis.ids))], axis=side)
    return values


def _has_header(part: Part, table: Table, named: bool, rows: Axis, columns: Axis) -> bool:
    if part.fixes.header is not None:
        return part.fixes.header
    top = table.head(1)[0]
    if named or (len(table) > 1 and not top[0]):
        return True
    if top == [str(n) for n in range(table.width)] and len(table) == rows.size + 1:
        return table.width != 2  # the header that pandas gives a bare array
    known = {*(() if rows.ids is None else rows.ids), *(() if columns.ids is None else columns.ids)}
    if columns.ids is not None and top == list(columns.ids) and len(table) == rows.size + 1:
        return True
    return len(table) > 1 and not any(is_number(cell) or cell in known for cell in top)


def _table_pairs(name: str, table: Table, query: int, doc: int, grade: int | None) -> _Written:
    if max(query, doc) >= table.width:
        raise InputError(f"{name} has one column, but pairs need two.")
    grades = None if grade is None else table.numbers(name, [grade])[:, 0].astype(np.float64)
    return _Written(table.ids(name, doc), table.ids(name, query), grades=grades)


def _indices(
    name: str, written: Any, axis: Axis, other: Axis, first: int
) -> tuple[Array, tuple[str, ...]]:
    """Ids or indices as places on the axis. Ids that are not on it get distinct negative ones."""
    is_text = not isinstance(written, np.ndarray)
    if not len(written):
        return np.zeros(0, dtype=np.int64), ()
    if axis.ids is not None and not np.array_equal(axis.ids, np.arange(axis.size).astype(str)):
        texts = written if is_text else texts_of(written.tolist())
        texts = texts.cast(pa.string())
        found = np.array(
            pc.index_in(texts, pa.array(axis.ids, pa.string())).fill_null(-1), dtype=np.int64
        )
        if (found >= 0).mean() >= 0.5 or not _are_indices(texts, axis, first):
            return _by_id(name, texts, found, axis, other)
    if is_text:
        try:
            written = np.asarray(written.cast(pa.float64()))
        except pa.ArrowInvalid:
            text = next(
                (cell for cell in written.to_pylist() if not is_number(cell or "")), written[0]
            )
            raise InputError(
                f"{name} holds {quoted(text)} where an index belongs. If it is an id, "
                f"{axis.owner} needs ids for its {axis.noun}s too: add a file that lists them."
            ) from None
    return checked_indices(name, written, axis, first), ()


def _are_indices(texts: Column, axis: Axis, first: int) -> bool:
    try:
        numbers = np.asarray(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return False
    return bool(first <= numbers.min() and numbers.max() <= axis.size)


def _by_id(
    name: str, texts: Column, found: Array, axis: Axis, other: Axis
) -> tuple[Array, tuple[str, ...]]:
    ids = [] if axis.ids is None else axis.ids.tolist()
    if len(set(ids)) < len(ids):
        kinds, times = np.unique(ids, return_counts=True)
        raise InputError(
            f"{axis.owner} has the id {quoted(kinds[times.argmax()])} on several {axis.noun}s, "
            f"so {name} cannot point to one of them."
        )
    absent = np.flatnonzero(found < 0)
    outside, which = np.unique(
        np.array(texts.take(absent).fill_null("").to_pylist(), dtype=str), return_inverse=True
    )
    swapped = other.ids is not None and np.isin(outside, other.ids).sum() > len(texts.unique()) / 2
    if len(absent) == len(found) or swapped:
        raise InputError(
            f"The ids in {name} ({a_few(outside, 3)}) are not those of the {axis.noun}s of "
            f"{axis.owner} ({a_few(ids, 3)})."
            + (f" Is it transposed? If so, {how_to('transpose')}." * swapped)
        )
    found[absent] = OUTSIDE - which
    return found, tuple(outside.tolist())


def checked_indices(name: str, written: Array, axis: Axis, first: int) -> Array:
    """Indices that count from ``first`` as indices from 0, all within the axis."""
    numbers = written.astype(np.float64)
    if len(odd := np.flatnonzero(~np.isfinite(numbers) | (numbers != np.rint(numbers)))):
        raise InputError(
            f"{name} holds {numbers[odd[0]]:g} where an index belongs: a whole number."
        )
    if len(odd := np.flatnonzero((numbers < first) | (numbers >= axis.size + first))):
        hint = ""
        if not first and numbers.min() >= 1 and numbers.max() == axis.size:
            hint = (
                f" Its indices seem to count from 1, as MATLAB's do. If so, {how_to('from_one')}."
            )
        elif axis.ids is None and len(odd) > len(numbers) / 2 and numbers.min() >= 0:
            hint = f" If these are ids, add a file that lists the ids of the {axis.noun}s."
        raise InputError(
            f"{name} holds the index {numbers[odd[0]]:.0f}, which is out of range: {axis.owner} has "
            f"{counted(axis.size, axis.noun)}, {first} to {axis.size - 1 + first}.{hint}"
        )
    return numbers.astype(np.int64) - first
