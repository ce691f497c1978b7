"""safetensors, read in place."""

import json

import numpy as np

from ...errors import InputError
from ...formatting import quoted
from .. import limits
from ..bundles import joined_arrays
from ..files import File, damaged
from ..parts import Part
from .base import Format, split_into_parts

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


def _recognises(file: File) -> bool:
    return file.data[8:9] == b"{" and file.data[5:8] == bytes(3)


def _read(file: File) -> list[Part]:
    """In place: the library's readers copy every tensor, and its index is only JSON."""
    import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)

    with damaged(file.name, "safetensors"):
        start = 8 + int.from_bytes(file.data[:8], "little")
        index = json.loads(file.data[8 : min(start, _MOST_INDEX_BYTES)])
        index.pop("__metadata__", None)
        limits.check_members(file.name, len(index))
        arrays, taken, unread = {}, 0, []
        for key, tensor in sorted(index.items(), key=lambda item: item[1]["data_offsets"]):
            (first, last), kind = tensor["data_offsets"], tensor["dtype"]
            if first != taken or not first <= last <= len(file.data) - start:
                raise ValueError(f"{key} is not where the index says")
            stored, taken = memoryview(file.data)[start + first : start + last], last
            if kind not in _SAFETENSORS_TYPES:
                unread.append(f"{key} has the type {quoted(kind)}, which is not read")
                continue
            values = np.frombuffer(stored, _SAFETENSORS_TYPES[kind]).reshape(tensor["shape"])
            if kind.startswith(("BF", "F8")):
                limits.check_items(file.name, values.size, 4)
                values = values.astype(np.float32)
            arrays[key] = values
    if unread and not arrays:
        raise InputError(f"{file.name} holds nothing that can be read: {unread[0]}.")
    notes = tuple(f"{file.name}: passed over, since {why}." for why in unread)
    contents = joined_arrays(dict(sorted(arrays.items())))
    return split_into_parts(file.name, "safetensors", contents, notes)


FORMAT = Format(_recognises, _read)
