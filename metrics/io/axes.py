"""The rows or columns of a matrix, and the places on them that ids and indices point to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import pluralize, preview_list, quoted
from ..notes import Note, Remedy
from ..ragged import Array
from .table import Column, check_padded, is_number, text_array, texts_of

OUTSIDE = -1


@dataclass(frozen=True, eq=False)
class Axis:
    size: int
    ids: Array | None
    owner: str  # such as "scores.npy", for messages
    noun: str  # "row" or "column"

    def has_id(self, text: str) -> bool:
        return self.ids is not None and text in self.ids


@dataclass(frozen=True, eq=False)
class Places:
    index: Array  # ids that are not on the axis get distinct numbers from OUTSIDE down
    outside: tuple[str, ...] = ()


def ask_if_transposed(name: str) -> Note:
    return Note(" Is it transposed? If so, ", Remedy("transpose", True, name), ".")


def order_matching(ids: Array | None, wanted: Array | None) -> Array | None:
    """Return where each wanted id is among one's own, if they are the same ids in another order."""
    if ids is None or wanted is None or len(ids) != len(wanted) or np.array_equal(ids, wanted):
        return None
    if len(set(ids)) < len(ids) or set(ids) != set(wanted):
        return None
    return np.argsort(ids)[np.argsort(np.argsort(wanted))]


def places_on(axis: Axis, name: str, written: Any, first: int, other: Axis) -> Places:
    """Resolve a file's array or Arrow text: as ids if the axis has them, else as indices."""
    if not len(written):
        return Places(np.zeros(0, dtype=np.int64))
    is_array = isinstance(written, np.ndarray)
    numbers = written if is_array else _as_numbers(written)
    if axis.ids is not None and not np.array_equal(axis.ids, np.arange(axis.size).astype(str)):
        texts = (texts_of(written.tolist()) if is_array else written).cast(pa.string())
        ids = pa.array(axis.ids, pa.string())
        places = pc.index_in(texts, ids)
        if places.null_count == len(places) and len(pc.unique(_file_names(ids))) == len(ids):
            places = pc.index_in(_file_names(texts), _file_names(ids))
        index = np.array(places.fill_null(OUTSIDE), dtype=np.int64)
        could_index = numbers is not None and first <= numbers.min() <= numbers.max() <= axis.size
        if (index != OUTSIDE).mean() >= 0.5 or not could_index:
            return _by_id(name, texts, index, axis, other)
    if numbers is None:
        cells = written.to_pylist()
        at = next((at for at, cell in enumerate(cells) if not is_number(cell or "")), 0)
        raise InputError(
            f"{name}, entry {at + 1:,} holds {quoted(cells[at])} where an index belongs. If it is "
            f"an id, {axis.owner} needs ids for its {axis.noun}s too: add a file that lists them."
        )
    return Places(checked_indices(name, numbers, axis, first))


def _file_names(paths: Column) -> Column:
    """One list may name a picture with its folders, and another without."""
    return pc.replace_substring_regex(paths, r"^.*[/\\]([^/\\]+\.\w+)$", r"\1")


def _as_numbers(texts: Column) -> Array | None:
    try:
        return np.asarray(pc.replace_substring_regex(texts, ",0+$", "").cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _by_id(name: str, texts: Column, index: Array, axis: Axis, other: Axis) -> Places:
    ids, times = np.unique(np.asarray(axis.ids), return_counts=True)
    if times.max() > 1:
        raise InputError(
            f"{axis.owner} has the id {quoted(ids[times.argmax()])} on several {axis.noun}s, "
            f"so {name} cannot point to one of them."
        )
    absent = np.flatnonzero(index == OUTSIDE)
    unknown = text_array(name, texts.take(absent).fill_null("").to_pylist())
    outside, which = np.unique(unknown, return_inverse=True)
    swapped = other.ids is not None and np.isin(outside, other.ids).sum() > len(texts.unique()) / 2
    if len(absent) == len(index) or swapped:
        hint = ask_if_transposed(name) if swapped else ""
        raise InputError(
            f"The ids in {name} ({preview_list(outside, 3)}) are not those of the {axis.noun}s of "
            f"{axis.owner} ({preview_list(ids, 3)}).",
            hint,
        )
    # They are later listed with the axis's own ids.
    check_padded(name, axis.size + len(outside), max(map(len, outside), default=0))
    index[absent] = OUTSIDE - which
    return Places(index, tuple(outside.tolist()))


def checked_indices(name: str, written: Array, axis: Axis, first: int) -> Array:
    """Return indices that count from ``first`` as indices from 0, all within the axis."""
    numbers = written.astype(np.float64)
    if len(odd := np.flatnonzero(~np.isfinite(numbers) | (numbers != np.rint(numbers)))):
        raise InputError(
            f"{name}, entry {odd[0] + 1:,} holds {numbers[odd[0]]:g} where an index belongs: "
            "a whole number."
        )
    if len(odd := np.flatnonzero((numbers < first) | (numbers >= axis.size + first))):
        hint = ""
        if not first and numbers.min() >= 1 and numbers.max() == axis.size:
            hint = Note(
                " Its indices seem to count from 1, as MATLAB's do. If so, ",
                Remedy("from_one", True, name),
                ".",
            )
        elif axis.ids is None and len(odd) > len(numbers) / 2 and numbers.min() >= 0:
            hint = f" If these are ids, add a file that lists the ids of the {axis.noun}s."
        raise InputError(
            f"{name}, entry {odd[0] + 1:,} holds the index {numbers[odd[0]]:.0f}, which is out of "
            f"range: {axis.owner} has {pluralize(axis.size, axis.noun)}, {first} to "
            f"{axis.size - 1 + first}.",
            hint,
        )
    return numbers.astype(np.int64) - first
