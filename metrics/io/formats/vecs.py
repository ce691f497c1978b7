"""The vector files of nearest-neighbour benchmarks, read in place.

In .fvecs, .ivecs and .bvecs, each vector starts with its length. In .fbin, .ibin, .u8bin and
.i8bin, two numbers at the start give the shape. None of them states its type.
"""

import struct
from typing import Any

import numpy as np

from ...errors import InputError
from ...ragged import Array
from ..files import File
from ..neighbours import Neighbours, are_indices
from .base import Format, Parsed

_WIDEST = 1 << 20
_HEADER = 8
_BIN_ENDINGS = (".fbin", ".ibin", ".u8bin", ".i8bin")


def _record(file: File) -> tuple[int, int] | None:
    """Return the vectors' length and the bytes of a value, if each record starts with that."""
    width = int.from_bytes(file.data[:4], "little")
    if not 0 < width < _WIDEST:
        return None
    # Four records of bytes can look like one of floats, but never the other way round.
    for size in (1, 4):
        step = 4 + width * size
        if len(file.data) >= step:
            number = (len(file.data) - 4) // step + 1
            starts = np.ndarray(number, "<i4", file.data, strides=step)
            if (starts[:2] == width).all() and (starts == width).all():
                return width, size
    return None


def _read_vecs(file: File) -> Parsed:
    width, size = _record(file) or (0, 0)
    step = 4 + width * size
    if len(file.data) % step:
        raise InputError(
            f"{file.name} is cut short: its last vector of {width} values is not whole."
        )
    values = np.frombuffer(file.data, np.uint8).reshape(-1, step)[:, 4:]
    return Parsed("vecs", values if size == 1 else _typed(values))


def _typed(rows: Array) -> Any:
    """Return rows of bytes as floats or integers.

    As an integer, any ordinary float is beyond ±2²⁹.
    """
    whole = rows.view("<i4")
    # The indices of a billion items reach past that too, but leave no float of an ordinary size.
    floats = np.abs(whole[:1000].view("<f4"))
    if ((floats > 0.01) & (floats < np.inf)).any() or np.median(floats) > 1e-9:
        return rows.view("<f4")
    return Neighbours(whole) if are_indices(whole) else whole


def _bin_layout(file: File) -> tuple[int, int, int] | None:
    """Return the rows, columns and bytes of a cell, if the header accounts for the whole file."""
    if len(file.data) <= _HEADER:
        return None
    rows, width = struct.unpack("<II", file.data[:_HEADER])
    sizes = [size for size in (1, 4, 8) if rows * width * size == len(file.data) - _HEADER]
    return (rows, width, sizes[0]) if sizes and width < _WIDEST else None


def _is_bin(file: File) -> bool:
    name = file.name.lower().removesuffix(".gz")
    if name.endswith(_BIN_ENDINGS):
        return _bin_layout(file) is not None or b"\0" in file.data[:_HEADER]
    return _bin_layout(file) is not None and not name.endswith("vecs")


def _read_bin(file: File) -> Parsed:
    if not (layout := _bin_layout(file)):
        rows, width = struct.unpack("<II", file.data[:_HEADER].ljust(_HEADER, b"\0"))
        raise InputError(
            f"{file.name} says that it holds {rows:,} vectors of {width:,} values, which does not "
            f"fit its {len(file.data):,} bytes. If it is the start of a larger file, write the "
            "number of vectors that it has into its first four bytes."
        )
    rows, width, size = layout
    data = np.frombuffer(file.data, np.uint8, offset=_HEADER)
    content: Any
    if size == 8:  # all the indices, and then all their distances
        indices, distances = data.reshape(2, rows, -1)
        content = Neighbours(indices.view("<i4"), distances=distances.view("<f4"))
        if content.values.min() < -1:
            raise InputError(
                f"{file.name} has 8 bytes for each value, but does not hold indices and then "
                "distances. Save its values as 32-bit numbers."
            )
    elif size == 4:
        content = _typed(data.reshape(rows, -1))
    else:
        content = data.view(_byte_type(file.name)).reshape(rows, width)
    return Parsed("vector bin", content)


def _byte_type(name: str) -> str:
    for ending, kind in ((".u8bin", "u1"), (".i8bin", "i1")):
        if ending in name.lower():
            return kind
    raise InputError(
        f"{name} holds vectors of bytes, and only its name can say whether they have a sign. End "
        "it with .u8bin for 0 to 255, or with .i8bin for -128 to 127."
    )


BIN = Format(_is_bin, _read_bin)
VECS = Format(lambda file: _record(file) is not None, _read_vecs)
