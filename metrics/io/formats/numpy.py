"""NumPy's .npy and safetensors, read in place."""

import io
import json
import math
import warnings

import numpy as np

from ...errors import InputError
from ...formatting import quoted, shape_of
from ...ragged import Array
from .. import limits
from ..disk import Bytes
from ..files import File, damaged
from .base import Format, Members, Parsed, Unread
from .isolated import as_computable, unpickled

NPY_MAGIC = b"\x93NUMPY"
_HEADER_BYTES = 1 << 16
_MOST_INDEX_BYTES = 1 << 24
_SAFETENSORS_TYPES = {
    "BOOL": "bool",
    "BF16": "bfloat16",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"U{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}


def parse_npy(name: str, data: Bytes | memoryview) -> Parsed:
    with damaged(name, ".npy"), warnings.catch_warnings(action="ignore"):  # of Python 2's headers
        stream = io.BytesIO(data[:_HEADER_BYTES])
        if np.lib.format.read_magic(stream) == (1, 0):
            shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
        else:
            shape, is_fortran, dtype = np.lib.format.read_array_header_2_0(stream)
        start = stream.tell()
        if dtype.hasobject:  # a dict, or a ragged array, which np.save writes as a pickle
            return Parsed("NumPy", unpickled(name, memoryview(data)[start:]))
        count = math.prod(shape)
        if min(shape, default=0) < 0 or count * dtype.itemsize > len(data) - start:
            raise InputError(
                f"{name} is cut short: it declares {shape_of(shape)} values of {dtype}, but holds "
                f"only {len(data):,} bytes. Save or copy it again."
            )
        values = np.frombuffer(data, dtype, count, start)
        return Parsed("NumPy", values.reshape(shape, order="F" if is_fortran else "C"))


def _parse_safetensors(file: File) -> Parsed:
    """The library's readers copy every tensor, and its index is only JSON."""
    import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)

    tensors: dict[str, Array | Unread] = {}
    with damaged(file.name, "safetensors"):
        start = 8 + int.from_bytes(file.data[:8], "little")
        index = json.loads(file.data[8 : min(start, _MOST_INDEX_BYTES)])
        index.pop("__metadata__", None)
        limits.check_members(file.name, len(index))
        body = memoryview(file.data)[start:]
        taken = 0
        for key, tensor in sorted(index.items(), key=lambda item: item[1]["data_offsets"]):
            first, last = tensor["data_offsets"]
            if first != taken or not first <= last <= len(body):
                raise ValueError(f"{key} is not where the index says")
            taken = last
            if dtype := _SAFETENSORS_TYPES.get(tensor["dtype"]):
                values = np.frombuffer(body[first:last], dtype).reshape(tensor["shape"])
                tensors[key] = as_computable(file.name, values)
            else:
                tensors[key] = Unread(f"a tensor of the type {quoted(tensor['dtype'])}")
    return Parsed("safetensors", Members(sorted(tensors.items())))


NPY = Format(lambda file: file.starts_with(NPY_MAGIC), lambda file: parse_npy(file.name, file.data))
SAFETENSORS = Format(lambda file: file.data[5:9] == b"\0\0\0{", _parse_safetensors)
