"""The arrays of one file: found inside a pickle, and joined where they mean something together."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from ..formatting import shape_of
from . import limits
from .fields import field_for, fields_for
from .formats.base import Unordered, Unread
from .grid import Grid
from .neighbours import with_neighbours
from .nesting import datasets_in
from .records import Records
from .table import text_array

_SCALARS = frozenset({type(None), bool, int, float, str})
_MOST_NAMES = 16  # a dict of more vectors than this is keyed by ids
_SETTINGS = {"args", "cfg", "config", "hparams", "hyper_parameters", "info", "meta", "metadata"}


def joined_arrays(contents: Mapping[str, Any], attributes: Mapping[str, str]) -> dict[str, Any]:
    """Return a file's arrays by name. Those that are joined go by the name of their ids."""
    contents = with_neighbours(contents, attributes)
    arrays = {name: array for name, array in contents.items() if isinstance(array, np.ndarray)}
    results = field_for("results", [name for name, array in arrays.items() if array.ndim == 2])
    query = field_for("query", contents)
    if results is None or query is None:
        return contents
    docs, queries = arrays[results], contents[query]
    queries = queries.tolist() if isinstance(queries, np.ndarray) and queries.ndim == 1 else queries
    if not isinstance(queries, list) or len(queries) != len(docs):
        return contents
    alike = [name for name, array in arrays.items() if array.shape == docs.shape]
    scores = [*fields_for("scores", alike), *({"distances"} & set(alike))][:1]
    # Whole numbers are gallery indices, unless the file holds nothing but a scored run.
    is_whole_run = docs.dtype.kind in "iu" and scores and len(contents) == 3
    if docs.dtype.kind not in "OU" and not is_whole_run:
        return contents
    filled = ~np.isin(docs, [-1] if is_whole_run else [""])  # what fills a short list
    records = [
        {query: query_id}
        | {name: arrays[name][at][filled[at]].tolist() for name in (results, *scores)}
        for at, query_id in enumerate(queries)
    ]
    rest = {name: content for name, content in contents.items() if name not in (query, *scores)}
    return rest | {results: Records(records)}


class Unbundled:
    """The arrays, runs and lists inside what a pickle held, named by their keys."""

    def __init__(self, name: str, value: Any) -> None:
        self.name = name
        self.members: dict[str, Any] = {}
        self.notes: dict[str, list[str]] = {}  # by member
        self._add("", value)

    def _add(self, path: str, value: Any, batches: Collection[tuple[int, ...]] = ()) -> None:
        """``batches`` has the lengths of the batches that other lists of the same dict hold."""
        if isinstance(value, Unread):
            self._keep(path, value)
        elif type(value) in _SCALARS:
            self._keep(path, Unread("a single value"))
        elif not (value.size if isinstance(value, np.ndarray) else len(value)):
            self._keep(path, Unread("empty"))
        elif isinstance(value, np.ndarray):
            self._keep(path, value)
        elif _are_settings(path, value):
            self._keep(path, Unread("settings"))
        elif _batch_lengths(value) or _lengths(value) in batches:
            self._join(path, value)
        elif (rows := self._stacked(value)) is not None:
            self._keep(path, rows)
        elif _is_bundle(value):
            entries = value if isinstance(value, dict) else dict(enumerate(value))
            lengths = {sizes for entry in entries.values() if (sizes := _batch_lengths(entry))}
            for key, entry in entries.items():
                self._add(f"{path}/{key}" if path else str(key), entry, lengths)
        else:
            self._add_plain(path, value)

    def _add_plain(self, path: str, value: Any) -> None:
        plain = self._plain(path, value)
        for member, content in datasets_in(self._named(path), plain).items():
            self._keep("/".join(filter(None, [path, member])), content)

    def _named(self, path: str) -> str:
        return ":".join(filter(None, [self.name, path]))

    def _keep(self, path: str, content: Any) -> None:
        if path in self.members:
            raise InputError(f"Two things would be named {self._named(path)}. Rename one of them.")
        self.members[path] = content
        if not isinstance(content, Unread):
            kept = sum(not isinstance(member, Unread) for member in self.members.values())
            limits.check_members(self.name, kept)

    def _note(self, path: str, words: str) -> None:
        notes = self.notes.setdefault(path, [])
        note = f"{self._named(path)} {words}."
        if note not in notes:
            notes.append(note)

    def _join(self, path: str, batches: list[Any]) -> None:
        said = f"is a list of batches ({len(batches):,}), joined in order"
        if _are_numbers(batches) and len({batch.shape[1:] for batch in batches}) == 1:
            self._keep(path, self._concatenated(batches))
            self._note(path, f"{said} to {shape_of(self.members[path].shape)} values")
        else:
            self._add_plain(path, [row for batch in batches for row in self._plain(path, batch)])
            self._note(path, said)

    def _concatenated(self, arrays: list[Any]) -> Any:
        widest = np.result_type(*{array.dtype for array in arrays})
        limits.check_items(self.name, sum(array.size for array in arrays), widest.itemsize)
        return np.concatenate(arrays)

    def _stacked(self, value: Any) -> Any:
        """Return a list of vectors as a matrix, and a dict of them by id as a matrix with ids."""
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
        return Grid(matrix, text_array(self.name, list(value))) if is_keyed else matrix

    def _plain(self, path: str, value: Any) -> Any:
        """Return it as JSON would hold it."""
        if isinstance(value, np.ndarray):
            if value.size > 1 << 16:
                limits.check_unpacked(self.name, value.size * limits.OBJECT_BYTES / 2)
            return value.tolist()
        if isinstance(value, Unread):
            self._note(path, f"holds {value.why} among its values, which was read as nothing")
            return None
        if type(value) in _SCALARS:
            return value
        if isinstance(value, Unordered):
            self._note(path, "holds sets, whose order means nothing")
        if _SCALARS.issuperset(map(type, _entries(value))):
            return list(value) if type(value) is tuple else value
        if isinstance(value, dict):
            return {key: self._plain(path, entry) for key, entry in value.items()}
        return [self._plain(path, entry) for entry in value]


def _entries(value: Any) -> Collection[Any]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list | tuple) else ()


def _are_numbers(values: list[Any]) -> bool:
    return all(isinstance(value, np.ndarray) and value.dtype.kind in "biuf" for value in values)


def _lengths(value: Any) -> tuple[int, ...]:
    """Return the length of each entry of a list of arrays or lists."""
    if type(value) is list and all(isinstance(v, np.ndarray | list | tuple) for v in value):
        return tuple(map(len, value))
    return ()


def _batch_lengths(value: Any) -> tuple[int, ...]:
    """Return the rows of each of a list of matrices of one width. A tuple is never batches."""
    if type(value) is not list or not _are_numbers(value):
        return ()
    widths = {batch.shape[1:] for batch in value}
    return _lengths(value) if len(widths) == 1 and widths != {()} else ()


def _has_names(value: dict[str, Any]) -> bool:
    """True for keys such as "labels"; false for ids such as "q1", or for very many."""
    return len(value) <= _MOST_NAMES and any(not any(map(str.isdigit, key)) for key in value)


def _holds(value: Any, dimensions: int) -> bool:
    """True if there is an array of so many dimensions or more, outside any list of records."""
    if isinstance(value, np.ndarray | Unread):
        return isinstance(value, Unread) or value.ndim >= dimensions
    entries = _entries(value)
    if _SCALARS.issuperset(map(type, entries)):
        return False
    if type(value) is list and all(isinstance(entry, dict) for entry in value):
        return False
    return any(_holds(entry, dimensions) for entry in entries)


def _are_settings(path: str, value: Any) -> bool:
    if not (path and isinstance(value, dict)):
        return False
    is_named_so = path.rpartition("/")[2].lower() in _SETTINGS
    return is_named_so and not any(isinstance(entry, np.ndarray) for entry in value.values())


def _is_bundle(value: Any) -> bool:
    """True for several things kept together; false for one, such as a run or a log."""
    if _holds(value, 2):
        return True
    if not isinstance(value, dict) or not _has_names(value):
        return isinstance(value, tuple) and len(value) <= _MOST_NAMES and _holds(value, 1)
    has_stray = any(type(entry) in _SCALARS for entry in value.values())
    inner = (item for entry in value.values() for item in _entries(entry))
    return _holds(value, 1) or (
        has_stray and any(isinstance(i, dict | list | tuple) for i in inner)
    )
