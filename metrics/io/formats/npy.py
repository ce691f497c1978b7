"""NumPy's .npy, read in place."""

import io
import math
import warnings
from typing import Any

import numpy as np

from ...errors import InputError
from ...formatting import shape_of
from ...ragged import Array
from ..files import Bytes, damaged
from ..parts import Part
from . import pickles
from .base import Format, split_into_parts

MAGIC = b"\x93NUMPY"

_HEADER_BYTES = 1 << 16


def _header(name: str, data: Bytes | memoryview) -> tuple[tuple[int, ...], bool, Any, int]:
    """The shape, whether it is in Fortran's order, the type, and where the values start."""
    with damaged(name, ".npy"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about headers that Python 2 wrote
        stream = io.BytesIO(data[:_HEADER_BYTES])
        formats = np.lib.format
        old = formats.read_magic(stream) == (1, 0)
        header = formats.read_array_header_1_0 if old else formats.read_array_header_2_0
        return *header(stream), stream.tell()


def read_npy(name: str, data: Bytes | memoryview) -> Array:
    shape, fortran_order, dtype, start = _header(name, data)
    count = math.prod(shape)
    with damaged(name, ".npy"):
        if min(shape, default=0) < 0 or count * dtype.itemsize > len(data) - start:
            raise InputError(
                f"{name} is cut short: it declares {shape_of(shape)} values of {dtype}, but holds "
                f"only {len(data):,} bytes. Save or copy it again."
            )
        flat = np.frombuffer(data, dtype, count, start)
        return flat.reshape(shape, order="F" if fortran_order else "C")


def npy_parts(name: str, data: Bytes | memoryview) -> list[Part]:
    *_, dtype, start = _header(name, data)
    if dtype.hasobject:  # a dict, or a ragged array, which np.save writes as a pickle
        return pickles.pickle_parts(name, memoryview(data)[start:], "NumPy")
    return split_into_parts(name, "NumPy", {"": read_npy(name, data)})


FORMAT = Format(lambda file: file.starts_with(MAGIC), lambda file: npy_parts(file.name, file.data))
