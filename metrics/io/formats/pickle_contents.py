"""Find the arrays, runs and lists inside what a pickle held, and name them by their keys."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ...errors import InputError
from ...formatting import a_few, printable, shape_of
from ...notes import Note
from .. import limits
from ..arrays import text_array
from ..bundles import joined_arrays
from ..grid import Grid
from ..parts import Part
from . import json
from .base import split_into_parts
from .pickle_values import SCALARS, VALUE_BYTES, Allowance, Unordered, Unread, cells_in

_MOST_NAMES = 16  # a dict of more vectors than this is keyed by ids
_SETTINGS = {"args", "cfg", "config", "hparams", "hyper_parameters", "info", "meta", "metadata"}


def parts_in(value: Any, form: str, allowance: Allowance) -> list[Part]:
    name, found = allowance.name, _Contents(allowance)
    found.add("", value)
    passed_over = printable(a_few(found.passed_over, 8))
    if not found.members:
        only = f", only {passed_over}" if found.passed_over else ""
        raise InputError(f"{name} holds no arrays or lists that can be read{only}.")
    notes = (Note(f"Passed over in {name}: {passed_over}."),) if found.passed_over else ()
    parts = []
    contents = joined_arrays({member: held[0] for member, held in found.members.items()})
    for member, content in contents.items():
        parts += split_into_parts(name, form, {member: content}, notes + found.members[member][1])
        limits.check_members(name, len(parts))
    return parts


class _Contents:
    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        self.members: dict[str, tuple[Any, tuple[str, ...]]] = {}
        self.passed_over: dict[str, None] = {}
        self._met_set = False

    def add(self, path: str, value: Any, batches: Collection[tuple[int, ...]] = ()) -> None:
        """``batches`` has the lengths of the batches that other lists of the same dict hold."""
        if isinstance(value, Unread):
            self._pass_over(path, value.what)
        elif type(value) in SCALARS:
            self._pass_over(path, "a single value")
        elif not _size(value):
            self._pass_over(path, "empty")
        elif isinstance(value, np.ndarray):
            self._keep(path, value)
        elif _are_settings(path, value):
            self._pass_over(path, "settings")
        elif _batch_lengths(value) or _lengths(value) in batches:
            self._join(path, value)
        elif (rows := self._stacked(value)) is not None:
            self._keep(path, rows)
        elif _is_bundle(value):
            entries = value if isinstance(value, dict) else dict(enumerate(value))
            lengths = {found for entry in entries.values() if (found := _batch_lengths(entry))}
            for key, entry in entries.items():
                self.add(f"{path}/{key}" if path else str(key), entry, lengths)
        else:
            self._add_plain(path, value)

    def _add_plain(self, path: str, value: Any, *notes: str) -> None:
        self._met_set = False
        plain = self._plain(path, value)
        if self._met_set:
            notes += (Note(f"{self._name(path)} holds sets, whose order means nothing."),)
        for member, content in json.contents_of(self._name(path), plain).items():
            self._keep("/".join(filter(None, [path, member])), content, *notes)

    def _name(self, path: str) -> str:
        return ":".join(filter(None, [self.allowance.name, path]))

    def _keep(self, path: str, content: Any, *notes: str) -> None:
        if path in self.members:
            raise InputError(f"Two things would be named {self._name(path)}. Rename one of them.")
        self.members[path] = content, notes
        limits.check_members(self.allowance.name, len(self.members))

    def _pass_over(self, path: str, what: str) -> None:
        self.passed_over[f"{path} ({what})" if path else what] = None

    def _join(self, path: str, batches: list[Any]) -> None:
        said = f"{self._name(path)} is a list of batches ({len(batches):,}), joined in order"
        if _are_numbers(batches) and len({batch.shape[1:] for batch in batches}) == 1:
            joined = self._concatenated(batches)
            self._keep(path, joined, Note(f"{said} to {shape_of(joined.shape)} values."))
        else:
            rows = [row for batch in batches for row in self._plain(path, batch)]
            self._add_plain(path, rows, Note(f"{said}."))

    def _concatenated(self, arrays: list[Any]) -> Any:
        widest = np.result_type(*{array.dtype for array in arrays})
        self.allowance.spend(sum(array.size for array in arrays) * widest.itemsize)
        return np.concatenate(arrays)

    def _stacked(self, value: Any) -> Any:
        """A list of vectors as a matrix, and a dict of them by id as a matrix with ids."""
        is_keyed = isinstance(value, dict) and not _has_names(value)
        rows = list(value.values()) if is_keyed else value
        if not isinstance(rows, list) or not _are_numbers(rows):
            return None
        shape = rows[0].shape
        if shape[:-1] not in ((), (1,)) or any(row.shape != shape for row in rows):
            return None
        if any(row.dtype.kind in "iu" and row.itemsize > 1 for row in rows):
            return None  # they may be lists of ids
        matrix = self._concatenated(rows).reshape(len(rows), shape[-1])
        return Grid(matrix, text_array(self.allowance.name, list(value))) if is_keyed else matrix

    def _plain(self, path: str, value: Any) -> Any:
        """As JSON would hold it."""
        if isinstance(value, np.ndarray):
            self.allowance.spend(cells_in(value.shape) * VALUE_BYTES)
            return value.tolist()
        if isinstance(value, Unread):
            raise InputError(
                f"{self._name(path)} holds {value.what} among its values, which cannot be read. "
                "Save it as ordinary numbers or text."
            )
        if type(value) in SCALARS:
            return value
        self._met_set |= isinstance(value, Unordered)
        if SCALARS.issuperset(map(type, _entries(value))):
            return value if type(value) is dict else list(value)
        if isinstance(value, dict):
            return {key: self._plain(path, entry) for key, entry in value.items()}
        return [self._plain(path, entry) for entry in value]


def _size(value: Any) -> int:
    return value.size if isinstance(value, np.ndarray) else len(value)


def _entries(value: Any) -> Collection[Any]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list | tuple) else ()


def _are_numbers(values: list[Any]) -> bool:
    return all(isinstance(value, np.ndarray) and value.dtype.kind in "biuf" for value in values)


def _lengths(value: Any) -> tuple[int, ...]:
    """Of the entries of a list of arrays or lists."""
    if type(value) is list and all(isinstance(v, np.ndarray | list | tuple) for v in value):
        return tuple(map(len, value))
    return ()


def _batch_lengths(value: Any) -> tuple[int, ...]:
    """The rows of each batch, for a list of matrices of one width. A tuple is never batches."""
    if type(value) is not list or not _are_numbers(value):
        return ()
    widths = {batch.shape[1:] for batch in value}
    return _lengths(value) if len(widths) == 1 and widths != {()} else ()


def _has_names(value: dict[str, Any]) -> bool:
    """True for keys such as "labels"; false for ids such as "q1", or for very many."""
    return len(value) <= _MOST_NAMES and any(not any(map(str.isdigit, key)) for key in value)


def _holds(value: Any, dimensions: int) -> bool:
    """Whether there is an array of so many dimensions or more, outside any list of records."""
    if isinstance(value, np.ndarray | Unread):
        return isinstance(value, Unread) or value.ndim >= dimensions
    entries = _entries(value)
    if SCALARS.issuperset(map(type, entries)):
        return False
    if type(value) is list and all(isinstance(entry, dict) for entry in value):
        return False
    return any(_holds(entry, dimensions) for entry in entries)


def _are_settings(path: str, value: Any) -> bool:
    is_named_so = path.rpartition("/")[2].lower() in _SETTINGS
    return is_named_so and isinstance(value, dict) and not _holds(value, 1)


def _is_nested(value: Any) -> bool:
    return any(isinstance(entry, dict | list | tuple) for entry in _entries(value))


def _is_bundle(value: Any) -> bool:
    """True for several things kept together; false for one, such as a run or a log."""
    if _holds(value, 2):
        return True
    if isinstance(value, dict) and _has_names(value):
        has_stray = any(type(entry) in SCALARS for entry in value.values())
        return _holds(value, 1) or (has_stray and any(map(_is_nested, value.values())))
    return isinstance(value, tuple) and len(value) <= _MOST_NAMES and _holds(value, 1)
