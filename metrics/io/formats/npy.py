"""NumPy's .npy, read in place."""

import io
import math
import warnings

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


def read_npy(name: str, data: Bytes | memoryview) -> Array:
    with damaged(name, ".npy"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about headers that Python 2 wrote
        stream = io.BytesIO(data[:_HEADER_BYTES])
        formats = np.lib.format
        old = formats.read_magic(stream) == (1, 0)
        header = formats.read_array_header_1_0 if old else formats.read_array_header_2_0
        shape, fortran_order, dtype = header(stream)
        if dtype.hasobject:
            code = 'np.save("data.npy", np.array(data.tolist())), or as JSON if it is ragged'
            raise pickles.refusal(name, "an array of pickled objects", code)
        count = math.prod(shape)
        if min(shape, default=0) < 0 or count * dtype.itemsize > len(data) - stream.tell():
            raise InputError(
                f"{name} is cut short: it declares {shape_of(shape)} values of {dtype}, but holds "
                f"only {len(data):,} bytes. Save or copy it again."
            )
        flat = np.frombuffer(data, dtype, count, stream.tell())
        return flat.reshape(shape, order="F" if fortran_order else "C")


def npy_parts(name: str, data: Bytes | memoryview) -> list[Part]:
    return split_into_parts(name, "NumPy", {"": read_npy(name, data)})


FORMAT = Format(lambda file: file.starts_with(MAGIC), lambda file: npy_parts(file.name, file.data))
