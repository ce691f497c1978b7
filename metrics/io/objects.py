"""Objects that a program passes, such as tensors and batches, as arrays, lists and dicts."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .. import memory
from ..errors import InputError
from ..formatting import shape_of
from ..notes import Remedy
from ..ragged import Array
from .parts import Part


class Tensor(Protocol):
    def detach(self) -> Any: ...


class SparseMatrix(Protocol):
    def toarray(self) -> Any: ...


Data: TypeAlias = (
    str
    | os.PathLike[str]
    | Part
    | ArrayLike
    | Tensor
    | SparseMatrix
    | Mapping[Any, Any]
    | Iterable[Any]
)
"""A path, what ``read`` returned, or the data itself: also as a data frame or a list of batches."""

_SCALARS = (str, int, float, np.generic, type(None))
_IN_MEMORY = {"transpose": "transpose it", "from_one": "subtract 1"}


def plain(data: Any, name: str) -> Any:
    """Return an array or a tensor as an array that shares its memory, and all else as a copy."""
    if isinstance(data, Part | str | os.PathLike):
        return data
    if is_tensor(data):
        return _from_tensor(data)
    if hasattr(data, "toarray"):
        if hasattr(data, "shape") and hasattr(data, "dtype"):
            size = math.prod(data.shape) * data.dtype.itemsize
            memory.check_room(f"Making the sparse {name} dense", size)
        return _fixed(np.asarray(data.toarray()))
    if _is_frame(data):
        return data.copy()
    if isinstance(data, Iterator | range):
        data = list(data)
    if isinstance(data, list | tuple) and data and all(map(_is_block, data)):
        return _stacked([np.asarray(plain(batch, name)) for batch in data], name)
    if hasattr(data, "__array__") and not hasattr(data, "schema"):  # but an Arrow table
        values = np.asarray(data)
        if values.dtype == object and not all(isinstance(value, str) for value in values.flat):
            return _copied(values.tolist())
        is_own = values.dtype == object or hasattr(data, "iloc")
        return _fixed(values.copy()) if is_own else values
    return _copied(data)


def can_change(data: Any) -> bool:
    """True for an array whose memory can be written to."""
    while isinstance(data, np.ndarray) and not data.flags.writeable:
        data = data.base
    return isinstance(data, np.ndarray) or is_tensor(data)


def as_entries(truth: Any) -> Any:
    """Ground truth in a data frame that names nothing is a row of items for each query."""
    if not _is_frame(truth) or list(truth.index) != list(range(len(truth))):
        return truth
    if truth.shape[1] == 1 and truth.dtypes.iloc[0] == np.dtype(object):
        return truth.iloc[:, 0]
    if list(truth.columns) != list(range(truth.shape[1])):
        return truth
    # pandas fills the short rows with NaN.
    return [
        row[filled] for row, filled in zip(truth.to_numpy(), truth.notna().to_numpy(), strict=True)
    ]


def by_query(data: Any) -> Any:
    """A Series of rankings or judgments is a mapping from its index."""
    return data.to_dict() if hasattr(data, "iloc") and not _is_frame(data) else data


def unbatched(part: Part, size: int, or_more: bool = False) -> Part:
    """Return batches of labels, ids or indices end to end, if that gives them ``size`` entries."""
    batches = part.content
    if part.form or not isinstance(batches, list) or len(batches) >= size:
        return part
    if not all(map(_is_batch, batches)):
        return part
    total = sum(map(len, batches))
    if total == size or (or_more and total > size):
        return replace(part, content=np.concatenate(batches))
    return part


def file_of(part: Part) -> str | None:
    return part.name if part.form else None


def correction(file: str | None, option: str) -> Remedy | str:
    """Return how to correct the reading of a file; or, for an object, what to do to it."""
    return _IN_MEMORY[option] if file is None else Remedy(option, True, file)


def is_tensor(data: Any) -> bool:
    return hasattr(data, "detach") and hasattr(data, "cpu")


def _is_frame(data: Any) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "columns")


def _is_block(data: Any) -> bool:
    if is_tensor(data):
        return len(getattr(data, "shape", None) or _from_tensor(data).shape) == 2
    return isinstance(data, np.ndarray) and data.ndim == 2


def _is_batch(data: Any) -> bool:
    if isinstance(data, np.ndarray):
        return data.ndim == 1
    return isinstance(data, list) and all(isinstance(value, str) for value in data)


def _from_tensor(tensor: Any) -> Array:
    tensor = tensor.detach().cpu()
    numpy_lacks_it = any(kind in str(getattr(tensor, "dtype", "")) for kind in ("bfloat", "float8"))
    return np.asarray((tensor.float() if numpy_lacks_it else tensor).numpy())


def _fixed(values: Array) -> Array:
    """Mark a copy of our own as one that will not change."""
    values.flags.writeable = False
    return values


def _stacked(batches: list[Array], name: str) -> Array:
    for number, batch in enumerate(batches):
        if batch.shape[1] != batches[0].shape[1]:
            raise InputError(
                f"The batches of {name} need the same number of columns, but batch 0 is "
                f"{shape_of(batches[0].shape)} and batch {number} is {shape_of(batch.shape)}."
            )
    return _fixed(np.concatenate(batches))


def _are_scalars(values: Iterable[Any]) -> bool:
    return all(issubclass(kind, _SCALARS) for kind in set(map(type, values)))


def _copied(data: Any) -> Any:
    """Return nested containers as lists and dicts, with their tensors as arrays or numbers."""
    if isinstance(data, _SCALARS):
        return data
    if isinstance(data, Mapping):
        return dict(zip(data, _copied(list(data.values())), strict=True))
    if isinstance(data, range):
        return list(data)
    if isinstance(data, list | tuple):
        if _are_scalars(data):
            return list(data)
        if set(map(type, data)) <= {list, tuple} and _are_scalars(chain.from_iterable(data)):
            return list(map(list, data))
        return [_copied(value) for value in data]
    if isinstance(data, set):
        return set(data)
    if _is_frame(data):
        if data.shape[1] == 1:
            return data.iloc[:, 0].tolist()
        named = all(isinstance(column, str) for column in data.columns)
        return data.to_dict("records") if named else [*map(list, data.itertuples(index=False))]
    if is_tensor(data) or hasattr(data, "__array__"):
        values = np.array(_from_tensor(data) if is_tensor(data) else data)
        return values if values.ndim else values.item()
    return data
