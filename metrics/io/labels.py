"""Class labels and camera ids, and the lists of ids that name an axis."""

import re
import unicodedata
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ..errors import InputError, Question
from ..formatting import pluralize, preview_list, quoted, shape_of
from ..notes import Note, Remedy
from ..ragged import Array
from . import limits
from .axes import ask_if_transposed, order_matching
from .doubts import ask
from .fields import chosen_column, column_for, has_header
from .grid import Grid, as_array, names_ids, numbers_in, read_grid
from .parts import Part, once
from .table import Table, check_padded, id_of, is_number, text_array

_PAIR_BYTES = 32  # an item and its label, and a copy to sort
_WIDEST_NAMED = 8  # in a wider table, "label" is a class like any other column
_SEPARATORS = re.compile(r"\s*[;|]\s*")
_DECIMAL = re.compile(r"[+-]?\d{1,15}([.,]\d+(e[+-]\d\d)?|\.)?")


@dataclass(frozen=True, eq=False)
class Labels:
    """Which labels each of ``size`` items has, as (item, label) pairs."""

    size: int
    item: Array
    label: Array  # whole numbers, or text
    width: int | None = None  # the columns, if they came as multi-hot rows
    column_names: Array | None = None
    ids: Array | None = None
    name: str = ""
    notes: tuple[str, ...] = ()

    def reordered(self, order: Array) -> "Labels":
        """Return them with item ``order[i]`` in place i."""
        return replace(self, item=np.argsort(order)[self.item], ids=None)


@once
def read_labels(part: Part) -> Labels:
    content = part.content
    if isinstance(content, Table):
        labels = _from_table(part, content)
    elif isinstance(content, Grid):
        labels = _from_grid(part, read_grid(part))
    elif isinstance(content, Mapping):
        inner = read_labels(Part(part.name, list(content.values())))
        if inner.size != len(content):  # a lone row is no list of items here, as it has one id
            inner = _from_rows(part.name, list(content.values()))
        labels = replace(inner, ids=text_array(part.name, [id_of(key) for key in content]))
    elif not hasattr(content, "__len__") or getattr(content, "ndim", 1) == 0:
        raise InputError(f"{part.name} is a single value, where a label for each item belongs.")
    elif not hasattr(content, "__iter__"):
        raise InputError(f"{part.name} holds records with lists in them, where labels belong.")
    elif _is_rectangular(content):
        labels = _from_grid(part, Grid(numbers_in(part.name, content)), part.read_options.transpose)
    else:
        limits.check_items(part.name, max(len(content), getattr(content, "size", 0)))
        rows = content.squeeze().tolist() if getattr(content, "size", 0) > 1 else list(content)
        labels = _from_rows(part.name, rows)
    notes = tuple(dict.fromkeys(part.notes + labels.notes))
    return replace(labels, name=part.name, notes=notes)


def camera_column(part: Part) -> str | None:
    """Return the column of camera numbers, in a table that has each item's label as well."""
    table = part.content
    if not isinstance(table, Table) or "label" in part.chosen or table.width >= _WIDEST_NAMED:
        return None
    top, *rest = [table.names, *table.head(1)] if table.names else table.head(2)
    at = column_for("camera", top)
    if at is None or at == column_for("label", top) or not (rest and is_number(rest[0][at])):
        return None
    return top[at]


def as_cameras(part: Part) -> Part:
    column = camera_column(part)
    return part.with_options(columns=(("label", column),)) if column else part


def _is_rectangular(content: Any) -> bool:
    if isinstance(content, np.ndarray):
        return content.dtype.kind not in "OUS"
    try:
        values = as_array(content)
    except ValueError:
        return False
    lists_of_classes = values.ndim == 2 and len(values) > 1 and values.dtype.kind == "i"
    if lists_of_classes and values.shape[1] > 1 and values.max() > 1:
        return False
    return values.dtype.kind not in "OUS"


def _from_grid(part: Part, grid: Grid, transpose: bool | None = None) -> Labels:
    values = grid.values.T if transpose else grid.values
    if values.ndim > 2:
        raise InputError(
            f"{part.name} has the shape {shape_of(values.shape)}, which no labels have."
        )
    if values.ndim == 1 or values.shape[1] == 1 or (len(values) == 1 and values.max() > 1):
        ids = grid.row_ids if len(values) == values.size else grid.column_ids
        return replace(_class_ids(part.name, values.ravel()), ids=ids, notes=grid.notes)
    odd = (values != 1) & (values != (-1 if values.min() == -1 else 0))
    if odd.any():
        row, column = np.argwhere(odd)[0]
        raise InputError(
            f"{part.name} holds {values[row, column]:g} at row {row}, column {column} (from 0). "
            "Labels are one class for each item, or rows of 0 and 1 with a column for each class."
        )
    pairs = int(np.count_nonzero(ones := values == 1))
    limits.check_items(part.name, pairs, _PAIR_BYTES)
    if grid.column_ids is not None:
        check_padded(part.name, pairs, max(map(len, grid.column_ids)))
    item, label = np.nonzero(ones)
    return Labels(
        len(values), item, label, values.shape[1], grid.column_ids, grid.row_ids, notes=grid.notes
    )


def _class_ids(name: str, values: Array) -> Labels:
    limits.check_items(name, len(values), _PAIR_BYTES)
    if values.dtype.kind == "f":
        odd = np.flatnonzero(~(np.abs(values) < np.float64(2**62)) | (values != np.rint(values)))
        if len(odd):
            raise InputError(
                f"{name} holds {values[odd[0]]:g} at position {odd[0]} (from 0), "
                "where a class belongs: a whole number or a name."
            )
    return Labels(len(values), np.arange(len(values)), values.astype(np.int64))


def _from_rows(name: str, rows: list[Any]) -> Labels:
    """Read an entry for each item: a label, several joined by semicolons, a list, or none."""
    if not rows:
        raise InputError(f"{name} is empty: it holds no labels.")
    item, texts = [], []
    for index, row in enumerate(rows):
        several = isinstance(row, list | tuple | Set | np.ndarray)
        entries = row if several else [row]
        for entry in entries:
            if isinstance(entry, list | Mapping):
                raise InputError(
                    f"{name}, entry {index} holds {quoted(entry)}, where a label belongs."
                )
            for text in filter(
                None, _SEPARATORS.split(id_of(entry).strip() if entry == entry else "")
            ):
                item.append(index)
                texts.append(unicodedata.normalize("NFC", text))
    label = text_array(name, texts)
    kinds, same = np.unique(label, return_inverse=True)
    if all(map(_DECIMAL.fullmatch, kinds.tolist())):  # so that 1, 01 and 1.0 are one class
        numbers = np.array([float(kind.replace(",", ".")) for kind in kinds.tolist()])
        label = _class_ids(name, numbers[same]).label
    return Labels(len(rows), np.array(item, dtype=np.int64), label)


def _from_table(part: Part, table: Table) -> Labels:
    chosen = part.chosen.get("label")
    head = table.head(50)
    if table.names is None and _has_header(part, table, head):
        table = table.with_header(part.name)
        head = head[1:]

    if chosen is not None:
        column: int | None = chosen_column(part.name, table.names, table.width, chosen)
    else:
        column = (
            column_for("label", table.names)
            if table.names and table.width < _WIDEST_NAMED
            else None
        )
    first = [row[0] for row in head]
    corner = table.names[0] if table.names else None
    named_ids = corner is not None and names_ids(corner)
    if named_ids and table.width == 1 and column is None and corner:
        raise InputError(f"{part.name} has an id column ({quoted(corner)}), but no labels.")
    even = table.widths is None or not np.ptp(table.widths)
    # With no header, semicolons join the labels of one item.
    joins_labels = table.delimiter == ";" and not table.names
    distinct = len(first) > 1 and len(set(first)) == len(first) and not joins_labels
    has_ids = part.read_options.id_column
    if has_ids is None:
        has_ids = table.width > 1 and column != 0 and (named_ids or (distinct and even))

    cells = [cell for row in head for cell in row[1:]]
    bits = all(is_number(cell) and float(_bit(cell)) in (-1, 0, 1) for cell in cells)
    if column is None and table.width > 1 + has_ids and bits:
        return _from_grid(part, read_grid(part))

    columns = range(has_ids, table.width) if column is None else [column]
    if table.names and not part.read_options.transpose and len(table) > 1:
        _check_all_are_labels(part.name, [table.names[index] for index in columns])
    if has_ids and even and len(columns) == 2 and not (table.names or part.read_options.layout):
        _check_not_cameras(part.name, table)
    limits.check_items(part.name, len(table) * (len(columns) + 1))
    rows = list(zip(*(table.texts(index).to_pylist() for index in columns), strict=True))
    if len(rows) == 1 or part.read_options.transpose:  # a row vector
        return _from_rows(part.name, list(zip(*rows, strict=True)))
    ids = table.id_array(part.name, 0) if has_ids else None
    return replace(_from_rows(part.name, rows), ids=ids)


def _check_all_are_labels(name: str, titles: list[str]) -> None:
    """Columns such as tag1 and tag2 all hold labels. Of Mood and Year, only one does."""
    if len({re.sub(r"[\d\W_]", "", title).lower() for title in titles} - {""}) > 1:
        fact = (
            f"{name} has the columns {preview_list(titles, 8)}, and any of them could hold the "
            "labels."
        )
        raise ask(name, fact, {f"If it is {title}": {"label": title} for title in titles[:4]})


def _check_not_cameras(name: str, table: Table) -> None:
    """A path and two numbers may be two classes, or a person and one of a few cameras."""
    seconds, thirds = (pc.unique(table.texts(column)).to_pylist() for column in (1, 2))
    if all(map(is_number, thirds)) and len(seconds) > 2 * len(thirds):
        raise Question(
            f"{name} has two numbers for each item. If they are a person and a camera, give it "
            "the header path, pid, camid.",
            {"If both are classes": Remedy("layout", "lists", name)},
        )


def _bit(cell: str) -> str:
    return {"true": "1", "false": "0"}.get(cell.lower(), cell.replace(",", ".").replace("−", "-"))


def _has_header(part: Part, table: Table, head: list[list[str]]) -> bool:
    top, *rest = head
    if part.read_options.header is None and (not rest or (len(top) > 1 and not top[0])):
        return bool(rest)  # pandas leaves the corner blank, even above columns named 0 and 1

    def is_data(cell: str) -> bool:
        return is_number(cell) or any(cell == row[-1] for row in rest)

    return has_header(part, table, ("label", "id"), is_data, ids=table.width - 1)


def _starts_with_header(table: Table, labels: Labels, ids: Array | None) -> bool:
    """True if labels that are one too many begin with a header whose words say nothing."""
    top = table.head(1)[0]
    if top == ["0"]:  # as pandas heads a bare column
        return True
    if ids is not None and table.width > 1:
        return set(table.texts(0).to_pylist()[1:]) == set(ids)
    _, kind, times = np.unique(labels.label, return_inverse=True, return_counts=True)
    alone = labels.item[times[kind] == 1]
    return not is_number(top[-1]) and alone.tolist() == [0]


def fitted(part: Part, size: int, ids: Array | None, owner: str) -> Labels:
    """Return the labels of the ``size`` items of ``owner``, in its order if both have ids."""
    labels = read_labels(part)
    table = part.content if isinstance(part.content, Table) else None
    one_more = labels.size == size + 1 and part.read_options.header is None
    if one_more and table and table.names is None and _starts_with_header(table, labels, ids):
        labels = read_labels(part.with_options(header=True))
        top = preview_list(table.head(1)[0], 3)
        note = f"{part.name}: the first line ({top}) was taken as a header, as only that fits."
        labels = replace(labels, notes=(*labels.notes, note))
    if labels.size == 1 and labels.width == size:  # a row vector of the classes 0 and 1
        labels = replace(
            _class_ids(part.name, np.isin(np.arange(size), labels.label)), name=part.name
        )
    if labels.size != size:
        hint = ""
        if labels.width == size:
            hint = ask_if_transposed(part.name)
        elif table and labels.size == size + 1:
            hint = Note(" If its first line is a header, ", Remedy("header", True, part.name), ".")
        raise InputError(
            f"{part.name} has labels for {pluralize(labels.size, 'item')}, but {owner} has "
            f"{size:,}.",
            hint,
        )
    if ids is None or labels.ids is None or np.array_equal(ids, labels.ids):
        return labels
    if (order := order_matching(labels.ids, ids)) is not None:
        note = f"{part.name} lists its ids in another order than {owner}, and was matched by id."
        return replace(labels.reordered(order), notes=(*labels.notes, note))
    note = f"{part.name} has other ids than {owner}, and was matched by position."
    return replace(labels, notes=(*labels.notes, note))


@once
def read_ids(part: Part) -> Array:
    """Return one id for each row or column, as text."""
    content = part.content
    if isinstance(content, Table):
        top = content.head(1)[0]
        if has_header(part, content, ("id",), ids=content.width):
            content = content.with_header(part.name)
        limits.check_items(part.name, len(content))
        values = top if len(content) == 1 else content.ids(part.name, 0).to_pylist()
    elif isinstance(content, np.ndarray) and content.size == max(content.shape, default=0):
        limits.check_items(part.name, content.size)
        values = content.ravel().tolist()
    elif isinstance(content, Mapping | list | tuple):
        values = list(content)
    else:
        raise InputError(f"{part.name} is not a list of ids.")
    if not values or any(isinstance(value, list | dict) for value in values):
        raise InputError(f"{part.name} is not a list of ids.")
    return text_array(part.name, [id_of(value) for value in values])


def lookalikes(*sides: Labels) -> list[str]:
    """Return two labels that differ only in case, punctuation or width, if there are any."""
    seen: dict[str, str] = {}
    names = (
        name for side in sides if side.label.dtype.kind == "U" for name in np.unique(side.label)
    )
    for name in map(str, names):
        key = unicodedata.normalize("NFKC", name).casefold().strip(" .,")
        if seen.setdefault(key, name) != name:
            return [seen[key], name]
    return []
