"""Arrays and tensors from their descriptions in a pickle, checked against the bytes at hand."""

import math
import re
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...formatting import shape_of, shortened
from ...ragged import Array
from .pickle_values import VALUE_BYTES, Allowance, Unread, cells_in

_MOST_DIMENSIONS = 32
_NUMPY_TYPE = re.compile(r"b1|[iu][1248]|f[248]|[US][1-9]\d{0,7}")
_SMALL_FLOATS = {
    "bfloat16",
    *(f"float8_{kind}" for kind in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz")),
}
_TENSOR_TYPES = {
    "bool",
    *(f"float{bits}" for bits in (16, 32, 64)),
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
}


@dataclass(eq=False)
class NumpyType:
    code: str  # such as "f4"
    byte_order: str = "|"


@dataclass(eq=False)
class Storage:
    """The bytes that tensors are views of. They come after the pickle, or in another file."""

    kind: str
    size: int  # in bytes
    data: memoryview | None = None


def whole_numbers(values: Any) -> tuple[int, ...]:
    if not isinstance(values, tuple) or len(values) > _MOST_DIMENSIONS:
        raise ValueError("an array has no proper shape")
    if not all(type(value) is int and 0 <= value < 1 << 63 for value in values):
        raise ValueError("a size is not a whole number from 0")
    return values


def raw(allowance: Allowance, data: Any) -> memoryview:
    if isinstance(data, str):  # from Python 2
        allowance.spend(len(data))
        data = data.encode("utf-8", "surrogateescape")
    return memoryview(data)


def numpy_array(allowance: Allowance, kind: Any, shape: Any, fortran: bool, data: Any) -> Any:
    """An array; nested lists for one of objects; or ``Unread``."""
    shape = whole_numbers(shape)
    if not isinstance(kind, NumpyType):
        raise ValueError("an array has no type")
    if kind.code in ("O4", "O8"):
        return _nested(allowance, data, shape)
    if not _NUMPY_TYPE.fullmatch(kind.code):
        return Unread(f"an array of the type {shortened(kind.code)}")
    dtype, stored = np.dtype(kind.byte_order + kind.code), raw(allowance, data)
    if math.prod(shape) * dtype.itemsize != len(stored):
        raise ValueError(f"{shape_of(shape) or 1} values do not fit {len(stored):,} bytes")
    if dtype.kind in "US":
        allowance.spend(len(stored))
    if dtype.kind == "U":
        characters = np.frombuffer(stored, kind.byte_order + "u4")
        if ((characters > sys.maxunicode) | (characters >> 11 == 0xD800 >> 11)).any():
            raise ValueError("a text holds what is no character")
    values = np.frombuffer(stored, dtype).reshape(shape, order="F" if fortran else "C")
    if dtype.kind == "S":
        allowance.spend(cells_in(shape) * VALUE_BYTES)
        return values.tolist()
    return values


def _nested(allowance: Allowance, items: Any, shape: tuple[int, ...]) -> Any:
    if not isinstance(items, list) or len(items) != math.prod(shape):
        raise ValueError("an array of objects does not fit its shape")
    if not items:
        return []
    for side in reversed(shape):
        allowance.spend(len(items) * VALUE_BYTES // 4)
        items = [items[at : at + side] for at in range(0, len(items), side)]
    return items[0]


def tensor(
    allowance: Allowance, storage: Storage, kind: str, offset: Any, shape: Any, strides: Any
) -> Array | Unread:
    """A view of the storage. Only the floats that NumPy cannot compute with are copied."""
    if kind in _SMALL_FLOATS:
        import ml_dtypes  # noqa: F401  (teaches NumPy these types)
    elif kind not in _TENSOR_TYPES:
        return Unread(f"a tensor of the type {kind}")
    if storage.data is None or len(storage.data) != storage.size:
        raise ValueError("a tensor's storage is missing, or of another size")
    shape, strides, (offset,) = map(whole_numbers, (shape, strides, (offset,)))
    dtype = np.dtype(kind)
    last = offset + sum((side - 1) * step for side, step in zip(shape, strides, strict=True))
    if 0 not in shape and (last + 1) * dtype.itemsize > storage.size:
        raise ValueError(f"a tensor of {shape_of(shape) or 1} overruns its storage")
    allowance.check_whole(cells_in(shape) * dtype.itemsize)  # a stride of 0 repeats for free
    if 0 in shape:
        return np.empty(shape, np.float32 if kind in _SMALL_FLOATS else dtype)
    steps = [step * dtype.itemsize for step in strides]
    values: Array = np.ndarray(shape, dtype, storage.data, offset * dtype.itemsize, steps)
    if kind in _SMALL_FLOATS:
        allowance.spend(values.size * 4)
        with np.errstate(invalid="ignore"):
            return values.astype(np.float32)
    return values
