"""Rows × columns of numbers, with any ids that came with them: scores, features and codes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import pluralize, preview_list, quoted, shape_of
from ..notes import Note, Remedy
from ..ragged import Array
from ..threads import in_order, spans
from . import limits
from .fields import column_for
from .parts import Part, once
from .table import Column, Table, id_of, is_number, key_of, text_array

_SAMPLE_ROWS = 50
_CHECK_CELLS = 1 << 22
_SHORTEST_CODE = 8  # bits


@dataclass(frozen=True, eq=False)
class Grid:
    values: Array
    row_ids: Array | None = None
    column_ids: Array | None = None
    name: str = ""
    notes: tuple[str, ...] = ()

    def transposed(self) -> "Grid":
        return replace(self, values=self.values.T, row_ids=self.column_ids, column_ids=self.row_ids)


@once
def read_grid(part: Part) -> Grid:
    """Return two-dimensional numbers with no NaN, after the part's corrections."""
    return _read(part, of_features=False)


def _read(part: Part, of_features: bool) -> Grid:
    content = part.content
    if isinstance(content, Table):
        grid = _from_table(part, content, of_features)
    elif isinstance(content, Mapping):
        grid = _from_mapping(part.name, content)
    elif hasattr(content, "__len__") and not hasattr(content, "__iter__"):
        raise InputError(f"{part.name} holds records with lists in them, where numbers belong.")
    else:
        grid = content if isinstance(content, Grid) else Grid(content)
    values = numbers_in(part.name, grid.values)
    if values.ndim != 2:
        shape = f"has the shape {shape_of(values.shape)}" if values.ndim else "is a single value"
        raise InputError(f"{part.name} {shape}, but must have two dimensions: rows × columns.")
    _refuse(part.name, values, "NaN", np.max, np.isnan)
    grid = replace(grid, values=values, name=part.name, notes=part.notes + grid.notes)
    if part.read_options.transpose:
        grid = grid.transposed()
    return (
        replace(grid, values=unpacked(grid), column_ids=None)
        if part.read_options.unpack_bits
        else grid
    )


@once
def read_features(part: Part) -> Grid:
    grid = read_grid(part)
    if isinstance(part.content, Table) and _label_columns(_top_row(part.content)):
        grid = _read(part, of_features=True)
    for extreme in (np.min, np.max):
        _refuse(part.name, grid.values, "infinite, or too large to square", extreme, _is_huge)
    return grid


def _is_huge(values: Array) -> Array:
    return np.abs(values) > np.float64(1e60)


def unpacked(grid: Grid) -> Array:
    values = grid.values
    signed = values.dtype == np.int8
    if not signed and (values.min() < 0 or values.max() > 255 or (values % 1).any()):
        raise InputError(
            f"{grid.name} cannot be unpacked to bits: it holds values other than 0 to 255."
        )
    limits.check_items(grid.name, values.size, 9)
    return np.unpackbits(values.astype(np.uint8), axis=1).view(bool)


def numbers_in(name: str, content: Any) -> Array:
    """Return any array-like as an array of real numbers in this machine's byte order."""
    try:
        values = as_array(content)
    except ValueError:
        raise InputError(f"{name} is ragged: {_first_uneven_row(content)}.") from None
    if values.size == 0:
        raise InputError(f"{name} is empty: its shape is {shape_of(values.shape)}.")
    if values.dtype.name.startswith(("bfloat", "float8")):
        limits.check_items(name, values.size, 4)
        return values.astype(np.float32)
    if values.dtype.kind in "OUS":
        return _parsed(name, values)
    if values.dtype.kind not in "biuf":
        raise InputError(
            f"{name} holds values of the type {values.dtype}, where real numbers belong."
        )
    if values.itemsize > 8:
        return values.astype(np.float64)
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def as_array(content: Any) -> Array:
    """Do as ``np.asarray`` does, but make lists that hold text objects, which are not padded."""
    return np.asarray(content, dtype=object if _holds_text(content) else None)


def _holds_text(content: Any) -> bool:
    if not isinstance(content, list | tuple):
        return False
    kinds = set(map(type, content))
    if any(issubclass(kind, str | bytes) for kind in kinds):
        return True
    return bool(kinds & {list, tuple}) and any(map(_holds_text, content))


def _first_uneven_row(rows: Any) -> str:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            return f"row {index} has {pluralize(length, 'value')}, but row 0 has {lengths[0]}"
    return "some of its cells hold lists"


def _parsed(name: str, values: Array) -> Array:
    limits.check_items(name, values.size)
    if not np.equal(values.astype(object), None).any():  # type: ignore[call-overload]
        try:
            return values.astype(np.float64)
        except (TypeError, ValueError, OverflowError):
            pass
    for index, cell in np.ndenumerate(values):
        try:
            float(cell)
        except (TypeError, ValueError, OverflowError):
            held = "nothing" if cell is None else quoted(cell)
            raise InputError(
                f"{name} holds {held} at {list(index)}, where a number belongs."
            ) from None
    raise InputError(f"{name} does not hold plain numbers.")


def _refuse(name: str, values: Array, what: str, extreme: Any, is_bad: Any) -> None:
    """``extreme`` finds in one quick pass a value that is bad if any is."""
    if values.dtype.kind != "f":
        return
    parts = spans(len(values), _CHECK_CELLS // values.shape[1])
    for rows, worst in zip(parts, in_order(lambda rows: extreme(values[rows]), parts), strict=True):
        if is_bad(worst):
            row, column = np.argwhere(is_bad(values[rows]))[0]
            raise InputError(
                f"{name}: the value at row {rows.start + row}, column {column} (from 0) is {what}. "
                "Such a value has no place in a ranking; mend or remove it."
            )


def _from_mapping(name: str, content: Mapping[Any, Any]) -> Grid:
    ids = text_array(name, [id_of(key) for key in content])
    rows = list(content.values())
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        return Grid(numbers_in(name, rows), ids)
    columns = list(rows[0])
    if any(row.keys() != rows[0].keys() for row in rows):
        raise InputError(f"{name} scores other items for each query, so it is a run, not a matrix.")
    values = numbers_in(name, [[row[column] for column in columns] for row in rows])
    return Grid(values, ids, text_array(name, [id_of(column) for column in columns]))


def _top_row(table: Table) -> list[str]:
    return table.names or table.head(1)[0]


def _label_columns(names: list[str]) -> list[int]:
    return [
        at for at, name in enumerate(names) if len(name) > 1 and column_for("label", [name]) == 0
    ]


def _from_table(part: Part, table: Table, of_features: bool) -> Grid:
    if codes := _bit_strings(part, table):
        return codes
    table, has_ids, notes = _split_margins(part, table)
    grid = table_grid(part.name, table, has_ids, of_features)
    return replace(grid, notes=notes + grid.notes)


def _bit_strings(part: Part, table: Table) -> Grid | None:
    """Return hash codes that are written as words, such as 0110, perhaps after an id."""

    def are_codes(cells: Column) -> bool:
        is_code = pc.match_substring_regex(cells, f"^[01]{{{_SHORTEST_CODE},}}$")
        return pc.all(is_code).as_py() and len(pc.unique(pc.binary_length(cells))) == 1

    if table.width > 2 or len(table) < 2 or not are_codes(table.texts(-1, _SAMPLE_ROWS)[1:]):
        return None
    if not are_codes(table.texts(-1, 2)):
        table = table.with_header(part.name)
    words = table.texts(-1)
    if not are_codes(words):
        raise InputError(f"{part.name} holds codes of 0 and 1, but not all are of one length.")
    digits = np.frombuffer("".join(words.to_pylist()).encode(), np.uint8).reshape(len(words), -1)
    return Grid(digits == ord("1"), table.id_array(part.name, 0) if table.width == 2 else None)


def table_grid(name: str, table: Table, has_ids: bool, of_features: bool = False) -> Grid:
    """Return the numbers of a table whose header, if it has one, is already taken off."""
    table.require_even(name)
    notes: tuple[str, ...] = ()
    columns = list(range(has_ids, table.width))
    id_column = 0 if has_ids else None
    if names := table.names:
        head = table.head(_SAMPLE_ROWS)
        texts = [i for i in columns if not any(is_number(row[i]) for row in head)]
        if id_column is None:
            id_column = next((i for i in texts if names[i] and names_ids(names[i])), None)
        # A label among the features would be scored as one of them.
        labels = {*_label_columns(names)} & {*columns}
        if labels and not of_features:  # in a matrix, "camera" may be an item like any other
            labels = _unlike_scores(head, labels, {*columns} - {*labels, *texts})
        aside = {*texts, *labels, *range(has_ids, table.index_columns * has_ids)}
        if len(aside) < len(columns):
            columns = [i for i in columns if i not in aside]
            if left_out := [quoted(names[i]) for i in sorted(aside) if i != id_column]:
                notes = (f"{name}: left out the column {preview_list(left_out)}.",)
    if not columns:
        raise InputError(f"{name} holds a single column of text, where numbers belong.")
    values = np.ascontiguousarray(table.numbers(name, columns))
    row_ids = None if id_column is None else table.id_array(name, id_column)
    return Grid(values, row_ids, text_array(name, names)[columns] if names else None, notes=notes)


def _unlike_scores(rows: list[list[str]], candidates: set[int], scores: set[int]) -> set[int]:
    """Return the columns that have whole numbers, where the scores are decimals or bits."""

    def are_bits(column: int) -> bool:
        return all(row[column].lower() in ("0", "1", "-1", "true", "false") for row in rows)

    def are_whole(column: int) -> bool:
        return are_bits(column) or all(row[column].removeprefix("-").isdecimal() for row in rows)

    if all(map(are_bits, scores)):
        return {column for column in candidates if are_whole(column) and not are_bits(column)}
    return set() if all(map(are_whole, scores)) else {*filter(are_whole, candidates)}


def _split_margins(part: Part, table: Table) -> tuple[Table, bool, tuple[str, ...]]:
    """Take any header off a table of numbers, and say whether its first column holds ids."""
    notes: list[str] = []
    rows = table.head(_SAMPLE_ROWS)
    header = part.read_options.header
    if table.names is None:
        if header is None:
            # A blank corner is lost where spaces divide the cells, as in what pandas prints.
            margins = rows[0][:-1], [row[0] for row in rows[1:]]
            lacks_corner = table.has_short_top and all(map(_counts_up, margins))
            header = lacks_corner or _is_named_header(rows)
            if not header and _is_numbered_header(rows):
                header = True
                notes.append(
                    Note(
                        f"{part.name}: the first row ({preview_list(rows[0], 3)}) was taken as a "
                        "header. If it is data, ",
                        Remedy("header", False, part.name),
                        ".",
                    )
                )
        if header:
            table = table.with_header(part.name)
            rows = table.head(_SAMPLE_ROWS)

    has_ids = part.read_options.id_column
    if has_ids is None:
        first = [row[0] for row in rows]
        named = table.index_columns > 0 or (table.names is not None and names_ids(table.names[0]))
        has_ids = named or _mostly_text(first)
        if not has_ids and _is_counter(first, [cell for row in rows for cell in row[1:]], table):
            has_ids = True
            notes.append(
                Note(
                    f"{part.name}: the first column ({preview_list(first, 3)}) was taken as ids. "
                    "If it is data, ",
                    Remedy("id_column", False, part.name),
                    ".",
                )
            )
    return table, has_ids, tuple(notes)


def names_ids(name: str) -> bool:
    return not key_of(name) or column_for("id", [name]) is not None


def _mostly_text(cells: list[str]) -> bool:
    return sum(bool(cell) and not is_number(cell) for cell in cells) > len(cells) / 2


def _is_named_header(rows: list[list[str]]) -> bool:
    corner, *rest = rows[0]
    if not rest:
        return len(rows) > 1 and not is_number(corner) and is_number(rows[1][0])
    # Under an empty corner, decimals are a row with a value missing, not names.
    distinct = len({cell for cell in rest if cell.isdecimal() or not is_number(cell)}) == len(rest)
    could_be_names = bool(corner) or distinct
    return _mostly_text([cell for cell in rest if cell]) or (
        names_ids(corner) and could_be_names and len(rows) > 1
    )


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(n) for n in range(start, start + len(cells))] for start in (0, 1))


def _unlike_counts(cells: list[str]) -> bool:
    """True for decimals and for bits, among which 0, 1, 2, … is hardly data."""
    return any(re.search("[.,eE]", cell) for cell in cells) or set(cells) <= {"0", "1", "-1"}


def _is_numbered_header(rows: list[list[str]]) -> bool:
    """pandas heads a bare array's columns with 0, 1, 2, …"""
    body = [cell for row in rows[1:] for cell in row]
    return len(rows) > 1 and len(rows[0]) > 2 and _counts_up(rows[0]) and _unlike_counts(body)


def _is_counter(first: list[str], others: list[str], table: Table) -> bool:
    distinct = all(cell.isdecimal() for cell in first) and len(set(first)) == len(first)
    enough = len(first) > 2 and (_counts_up(first) or len(first) > 9)
    return table.width > 1 and distinct and enough and _unlike_counts(others)
