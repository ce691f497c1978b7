""".fvecs and .ivecs, read in place."""

import numpy as np

from ...errors import InputError
from ..files import File
from ..parts import Part
from .base import Format, split_into_parts


def _width(file: File) -> int:
    """The vectors' length, if every record starts with it as in .fvecs and .ivecs; else 0."""
    width = int.from_bytes(file.data[:4], "little")
    if not 0 < width < 1 << 20 or len(file.data) < 4 * (width + 1):
        return 0
    starts = np.frombuffer(file.data, "<i4", len(file.data) // 4)[:: width + 1]
    return width if (starts[:2] == width).all() and (starts == width).all() else 0


def _read(file: File) -> list[Part]:
    width = _width(file)
    if len(file.data) % (4 * (width + 1)):
        raise InputError(
            f"{file.name} is cut short: its last vector of {width} values is not whole."
        )
    whole = np.frombuffer(file.data, "<i4").reshape(-1, width + 1)[:, 1:]
    # The two forms differ only in type. As an integer, any ordinary float is beyond ±2²⁹.
    sample = whole[:1000]
    values = whole if sample.min() > -(1 << 29) and sample.max() < 1 << 29 else whole.view("<f4")
    return split_into_parts(file.name, "vecs", {"": values})


FORMAT = Format(lambda file: _width(file) > 0, _read)
