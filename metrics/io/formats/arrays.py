"""Binary arrays that are read in place: .npy, safetensors, .fvecs and .ivecs."""

import io
import json
import math
import warnings

import numpy as np

from ...errors import InputError
from ...formatting import shape_of
from ...ragged import Array
from .. import limits
from ..files import Bytes, File, damaged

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


class PickleError(InputError):
    def __init__(self, name: str, kind: str, remedy: str) -> None:
        super().__init__(
            f"{name} is {kind}, which Rankscope never loads, because loading one can run code. "
            f"Save the same data with: {remedy}"
        )


def read_npy(name: str, data: Bytes | memoryview) -> Array:
    with damaged(name, ".npy"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about headers that Python 2 wrote
        stream = io.BytesIO(data[:_HEADER_BYTES])
        formats = np.lib.format
        old = formats.read_magic(stream) == (1, 0)
        header = formats.read_array_header_1_0 if old else formats.read_array_header_2_0
        shape, fortran_order, dtype = header(stream)
        if dtype.hasobject:
            remedy = 'np.save("data.npy", np.array(data.tolist())), or as JSON if it is ragged'
            raise PickleError(name, "an array of pickled objects", remedy)
        count = math.prod(shape)
        if min(shape, default=0) < 0 or count * dtype.itemsize > len(data) - stream.tell():
            raise InputError(
                f"{name} is cut short: it declares {shape_of(shape)} values of {dtype}, but holds "
                f"only {len(data):,} bytes. Save or copy it again."
            )
        flat = np.frombuffer(data, dtype, count, stream.tell())
        return flat.reshape(shape, order="F" if fortran_order else "C")


def is_safetensors(file: File) -> bool:
    return file.data[8:9] == b"{" and file.data[5:8] == bytes(3)


def read_safetensors(file: File) -> dict[str, Array]:
    """In place: the library's readers copy every tensor, and its index is only JSON."""
    import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)

    with damaged(file.name, "safetensors"):
        start = 8 + int.from_bytes(file.data[:8], "little")
        index = json.loads(file.data[8 : min(start, _MOST_INDEX_BYTES)])
        index.pop("__metadata__", None)
        limits.check_members(file.name, len(index))
        arrays, taken = {}, 0
        for key, tensor in sorted(index.items(), key=lambda item: item[1]["data_offsets"]):
            (first, last), kind = tensor["data_offsets"], tensor["dtype"]
            if first != taken or not first <= last <= len(file.data) - start:
                raise ValueError(f"{key} is not where the index says")
            stored, taken = memoryview(file.data)[start + first : start + last], last
            values = np.frombuffer(stored, _SAFETENSORS_TYPES[kind]).reshape(tensor["shape"])
            arrays[key] = values.astype(np.float32) if kind.startswith(("BF", "F8")) else values
        return dict(sorted(arrays.items()))


def vecs_width(file: File) -> int | None:
    """The vectors' length, if every record starts with it as in .fvecs and .ivecs."""
    width = int.from_bytes(file.data[:4], "little")
    if not 0 < width < 1 << 20 or len(file.data) < 4 * (width + 1):
        return None
    starts = np.frombuffer(file.data, "<i4", len(file.data) // 4)[:: width + 1]
    return width if (starts[:2] == width).all() and (starts == width).all() else None


def read_vecs(file: File, width: int) -> Array:
    if len(file.data) % (4 * (width + 1)):
        raise InputError(
            f"{file.name} is cut short: its last vector of {width} values is not whole."
        )
    whole = np.frombuffer(file.data, "<i4").reshape(-1, width + 1)[:, 1:]
    # The two forms differ only in type. As an integer, any ordinary float is beyond ±2²⁹.
    sample = whole[:1000]
    return whole if sample.min() > -(1 << 29) and sample.max() < 1 << 29 else whole.view("<f4")
