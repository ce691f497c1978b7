"""The ways in which ground truth is written: an entry for each query, pairs, or a matrix."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from .. import ragged
from ..errors import InputError
from ..formatting import pluralize, preview_list, quoted, shape_of
from ..notes import Note, Remedy
from ..ragged import Array
from . import limits
from .axes import Axis, order_matching
from .fields import chosen_column, column_for
from .grid import Grid, as_array, numbers_in, read_grid, table_grid
from .neighbours import Neighbours, are_indices, neighbours_in, ranks_of
from .objects import correction, file_of
from .parts import NO_FIELD, Part
from .table import Table, id_of, is_number, joined, texts_of

_PADDING = -1  # as FAISS fills a short list
_HIGHEST_USUAL_GRADE = 5
# The lists of a query in the Oxford and Paris benchmarks and their revisited form. bbx is a crop.
_LIST_GRADES = {"good": 1, "ok": 1, "easy": 1, "hard": 1, "junk": -1}


@dataclass(frozen=True, eq=False)
class Written:
    """Pairs as a file has them: arrays of indices, or Arrow text that may be ids."""

    columns: Any
    rows: Any = None  # None where the file has an entry for each row, in order
    lengths: Array = field(default_factory=lambda: np.zeros(0, dtype=np.int64))  # of those entries
    grades: Array | None = None
    notes: tuple[str, ...] = ()
    resolved: bool = False  # they are places on the axes already
    ranks: Array | None = None  # from 1, where each row's items are listed in an order
    names_junk: bool = False


def written_truth(part: Part, rows: Axis, columns: Axis) -> Written:
    content = part.content
    if isinstance(content, Table):
        return _from_table(part, content, rows, columns)
    if isinstance(content, Neighbours) and part.read_options.layout in (None, "lists"):
        return _from_neighbours(part.name, content.values, content.distances)
    if isinstance(content, Grid):
        return _from_array(part, read_grid(part).values, rows, columns)
    if isinstance(content, Mapping):
        if search := neighbours_in(content):
            return _from_neighbours(part.name, *(numbers_in(part.name, array) for array in search))
        written = _from_lists(part.name, list(content.values()))
        owner = np.repeat(np.arange(len(content)), written.lengths)
        return replace(written, rows=texts_of(list(content)).take(owner))
    if not hasattr(content, "__len__") or getattr(content, "ndim", 1) == 0:
        raise InputError(f"{part.name} is a single value, where an entry for each query belongs.")

    if part.form and _are_keyed_lists(content):
        return written_truth(replace(part, content=dict(map(tuple, content))), rows, columns)
    try:
        values = as_array(content)
    except ValueError:  # lists of unequal lengths
        return _from_lists(part.name, list(content))
    if values.dtype.kind not in "OUS" and values.size:
        return _from_array(part, numbers_in(part.name, values), rows, columns)
    if values.ndim == 2 and values.shape[1] in (2, 3):
        table = Table.of_values(values.T.tolist())
        return _from_table(part.with_options(header=False), table, rows, columns)
    return _from_lists(part.name, values.tolist())


def _are_keyed_lists(entries: Any) -> bool:
    """True for rows such as ``[7, [2, 5]]``: a query, and the list of its items."""

    def is_list(value: Any) -> bool:
        return isinstance(value, list | tuple | np.ndarray)

    return len(entries) > 0 and all(
        is_list(row) and len(row) == 2 and np.isscalar(row[0]) and is_list(row[1])
        for row in entries
    )


def matrix_width(part: Part, rows: Axis) -> int | None:
    """Return the columns of ground truth that must be a matrix, for a gallery of unknown size."""
    if isinstance(part.content, Neighbours):
        return None
    try:
        values = read_grid(part).values
    except InputError:
        return None
    # A list names an item once, so a row with several zeros is no list.
    has_zeros = values.shape[1] > 3 and (values == 0).sum(axis=1).max() > 1
    is_matrix = len(values) == rows.size and (has_zeros or values.dtype == bool)
    layout = part.read_options.layout
    return values.shape[1] if layout == "matrix" or (is_matrix and not layout) else None


def _from_lists(name: str, entries: list[Any]) -> Written:
    items: list[Any] = []
    grades: list[Any] = []
    lengths = []
    names_junk = any(map(has_named_lists, entries))
    for entry in (
        _graded(name, written) if has_named_lists(written) else written for written in entries
    ):
        several = isinstance(entry, list | tuple | Set | Mapping | np.ndarray | range)
        alone = [] if entry is None else [entry]
        listed = list(entry) if several else alone
        items += listed
        grades += entry.values() if isinstance(entry, Mapping) else [1] * len(listed)
        lengths.append(len(listed))
    graded = numbers_in(name, grades).astype(np.float64) if grades else np.zeros(0)
    if graded.ndim > 1:
        raise InputError(f"{name} holds lists where grades belong.")
    sizes = np.array(lengths, dtype=np.int64)
    ranks = None if any(isinstance(entry, Set | Mapping) for entry in entries) else _ranks(sizes)
    return Written(texts_of(items), None, sizes, graded, ranks=ranks, names_junk=names_junk)


def _ranks(lengths: Array) -> Array:
    return ragged.places(ragged.offsets_of(lengths)) + 1


def has_named_lists(entry: Any) -> bool:
    return isinstance(entry, Mapping) and isinstance(entry.get("junk"), list | tuple | np.ndarray)


def _graded(name: str, lists: Mapping[str, Any]) -> dict[Any, int]:
    if unknown := [key for key in lists if key not in (*_LIST_GRADES, "bbx")]:
        raise InputError(
            f"{name} has a list named {quoted(unknown[0])} as well as junk. Name the lists of "
            "relevant items good, ok, easy or hard."
        )
    return {item: grade for key, grade in _LIST_GRADES.items() for item in lists.get(key, ())}


def _from_neighbours(name: str, values: Array, distances: Array | None = None) -> Written:
    """Return a row of items for each query, as long as the longest."""
    if values.ndim != 2 or (distances is not None and distances.shape != values.shape):
        raise InputError(f"{name} needs a row of neighbours for each query, and as many distances.")
    listed = np.ones(values.shape, dtype=bool)
    listed[:, 1:] = values[:, 1:].astype(np.float64) != _PADDING
    ranks = ranks_of(values.shape, distances)[listed]
    return Written(values[listed], lengths=listed.sum(axis=1), ranks=ranks)


def _from_array(part: Part, values: Array, rows: Axis, columns: Axis) -> Written:
    name = part.name
    if values.ndim > 2:
        raise InputError(f"{name} is {shape_of(values.shape)}, which no ground truth is.")
    is_row_vector = values.shape == (1, rows.size) and values.shape != (rows.size, columns.size)
    if values.ndim == 1 or is_row_vector:
        return _from_neighbours(name, values.reshape(-1, 1))

    layout, notes = (
        (part.read_options.layout, ())
        if part.read_options.layout
        else _layout(part, values, rows, columns)
    )
    if layout == "matrix":
        return _from_matrix(part, values, rows, columns)
    if layout == "lists":
        return replace(_from_neighbours(name, values), notes=notes)
    if values.shape[1] not in (2, 3):
        raise InputError(f"{name} has {pluralize(values.shape[1], 'column')}; pairs have 2 or 3.")
    grades = values[:, 2].astype(np.float64) if values.shape[1] == 3 else None
    return Written(values[:, 1], values[:, 0], grades=grades, notes=notes)


def _layout(part: Part, values: Array, rows: Axis, columns: Axis) -> tuple[str, tuple[str, ...]]:
    """Return the layout that the shape suggests, with a note if another would fit too."""
    height, width = values.shape
    if (height, width) == (rows.size, columns.size) and (width > 1 or values.any()):
        return "matrix", ()
    if (height, width) == (columns.size, rows.size) and (width > 3 or values.max() <= 1):
        return "matrix", ()  # transposed, as its message will say
    if width not in (2, 3):
        return "lists", ()
    if height != rows.size:
        return "pairs", ()

    # As many pairs as rows look just like a short list for each row.
    first = values[:, 0].astype(np.float64)
    names_rows = rows.ids is not None and set(map(id_of, first)) == set(rows.ids)
    if height == 1 or (first.max() > rows.size and not names_rows):
        return "lists", ()
    counts_rows = any(np.array_equal(np.sort(first), np.arange(height) + start) for start in (0, 1))
    lists = f"{part.name} was read as {width} items for each query"
    pairs = f"(query, item{', grade' if width == 3 else ''}) pairs"
    if part.form:
        # JSON's lists mean what the same lists mean in a program.
        are_ids = names_rows and not counts_rows and not columns.has_id(id_of(first[0]))
        paired = are_ids if isinstance(part.content, list) else names_rows or counts_rows
        layout, other = ("pairs", "lists") if paired else ("lists", "pairs")
        reading = f"{part.name} was read as {pairs}" if layout == "pairs" else lists
        return layout, (
            Note(f"{reading}. If that is wrong, ", Remedy("layout", other, part.name), "."),
        )
    # An object is not guessed at: it has an entry for each query, unless it cannot.
    if not (names_rows or counts_rows):
        return "lists", ()
    if names_rows and not counts_rows and not columns.has_id(id_of(first[0])):
        return "pairs", ()
    return "lists", (f"{lists}. If it holds {pairs}, give it as {{query: [items]}}.",)


def _from_matrix(part: Part, values: Array, rows: Axis, columns: Axis) -> Written:
    shape = (rows.size, columns.size)
    if values.shape != shape:
        hint: list[str | Remedy] = []
        if values.shape == shape[::-1]:
            hint = [" Is it transposed? If so, ", correction(file_of(part), "transpose"), "."]
        raise InputError(
            f"{part.name} is {shape_of(values.shape)}, but a relevance matrix for {rows.owner} is "
            f"{shape_of(shape)}.",
            *hint,
        )
    if part.form and not part.read_options.layout:
        _refuse_indices(part.name, values, columns)
    limits.check_items(part.name, int(np.count_nonzero(values)), 64)
    row, column = np.nonzero(values)
    return Written(column, row, grades=values[row, column].astype(np.float64), resolved=True)


def _refuse_indices(name: str, values: Array, columns: Axis) -> None:
    """Lists of neighbours have the shape of a matrix of grades if the gallery is as long."""
    if values.shape[1] <= 3 or values.max() <= _HIGHEST_USUAL_GRADE or not are_indices(values):
        return
    cure: list[str | Remedy] = ["If they are, ", Remedy("layout", "lists", name), "."]
    if values.max() > columns.size:
        cure = [f"But {columns.owner} has only {columns.size:,} items. Is the gallery missing?"]
    raise InputError(
        f"{name} seems to hold indices ({preview_list((f'{n:.0f}' for n in values[0, :4]), 3)}), "
        "as no row repeats a number. ",
        *cure,
        " If they are grades, ",
        Remedy("layout", "matrix", name),
        ".",
    )


def _from_table(part: Part, table: Table, rows: Axis, columns: Axis) -> Written:
    if table.names is None and _has_header(part, table, rows, columns):
        table = table.with_header(part.name)
    names = table.names or []
    named = {role: column_for(role, names) for role in ("query", "doc", "score", "grade")}
    named |= {
        role: chosen_column(part.name, names, table.width, c)
        for role, c in part.read_options.columns
        if c != NO_FIELD
    }
    if named["query"] is not None and named["doc"] is not None:
        grade = named["score"] if named["grade"] is None else named["grade"]
        return _table_pairs(part.name, table, named["query"], named["doc"], grade)

    if table.width == 1 and named["query"] == 0:
        raise InputError(f"{part.name} has a query column, but no items to go with it.")

    has_ids = part.read_options.id_column
    if has_ids is None:
        corner = (
            bool(names) and table.width > 1 and (not names[0] or column_for("id", names[:1]) == 0)
        )
        has_a_spare_column = (len(table), table.width) == (rows.size, columns.size + 1)
        has_ids = corner or (has_a_spare_column and table.width > 3)
    shape = (len(table), table.width - has_ids)
    if (
        shape == (rows.size, columns.size)
        and shape[1] > 1
        and part.read_options.layout in (None, "matrix")
    ):
        grid = table_grid(part.name, table, has_ids)
        values = grid.values
        for side, ids, axis in ((0, grid.row_ids, rows), (1, grid.column_ids, columns)):
            if (order := order_matching(ids, axis.ids)) is not None:
                values = values.take(order, axis=side)
        return _from_matrix(part, values, rows, columns)
    return _from_cells(part, table, has_ids, rows, columns)


def _from_cells(part: Part, table: Table, has_ids: bool, rows: Axis, columns: Axis) -> Written:
    """Read a table that is no matrix, and whose columns have no telling names."""
    cells = [table.texts(index) for index in range(has_ids, table.width)]
    if not cells:
        raise InputError(f"{part.name} has an id column and nothing else.")
    filled = np.column_stack([np.asarray(pc.binary_length(column)) > 0 for column in cells])
    head = table.head(50)
    if (
        filled.all()
        and not has_ids
        and table.width in (2, 3)
        and (rows.ids is not None or columns.ids is not None)
    ):
        paired = len(table) != rows.size or rows.has_id(head[0][0])
        if part.read_options.layout == "pairs" or (paired and part.read_options.layout is None):
            return _table_pairs(part.name, table, 0, 1, 2 if table.width == 3 else None)
    keyed = has_ids and (len(cells) == 1 or len(table) == rows.size)
    if (
        filled.all()
        and not keyed
        and all(is_number(cell) for row in head for cell in row[has_ids:])
    ):
        values = table.numbers(part.name, range(has_ids, table.width))
        return _from_array(part, values, rows, columns)
    row, column = np.nonzero(filled)
    items = joined(cells).take(column * len(table) + row)
    if keyed and (rows.has_id(head[0][0]) or is_number(head[0][0])):
        ranks = column + 1 if len(cells) > 1 else None  # one item a line is a list of pairs
        return Written(items, table.texts(0).take(row), ranks=ranks)
    return Written(items, lengths=filled.sum(axis=1), ranks=column + 1)


def _has_header(part: Part, table: Table, rows: Axis, columns: Axis) -> bool:
    if part.read_options.header is not None or len(table) == 1:
        return bool(part.read_options.header)
    top = table.head(1)[0]
    if len(table) == rows.size + 1:
        numbered = table.width != 2 and top == [str(n) for n in range(table.width)]  # by pandas
        item_ids = columns.ids is not None and top[-columns.size :] == list(columns.ids)
        if numbered or item_ids:
            return True
    is_data = [is_number(cell) or rows.has_id(cell) or columns.has_id(cell) for cell in top]
    return not top[0] or not any(is_data) or (column_for("id", top[:1]) == 0 and not is_data[0])


def _table_pairs(name: str, table: Table, query: int, doc: int, grade: int | None) -> Written:
    table.require_even(name)
    grades = None if grade is None else table.numbers(name, [grade])[:, 0].astype(np.float64)
    return Written(table.ids(name, doc), table.ids(name, query), grades=grades)
