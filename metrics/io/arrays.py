"""NumPy arrays from lists and text, within the memory budget.

NumPy pads every text to the longest, so one long line can make a short list enormous.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from .. import memory
from ..limit import MEGABYTE
from ..ragged import Array
from . import limits

_CHARACTER_BYTES = 4
_SORTING_COPIES = 6  # of two sides, joined and made unique


def check_padded(name: str, number: int, longest: int) -> None:
    size = number * longest * _CHARACTER_BYTES
    texts = f"{number:,} ids or labels of {name}, the longest with {longest:,} characters,"
    limits.UNPACKED.check(size / MEGABYTE, f"The {texts} would take {size / MEGABYTE:,.0f} MB")
    memory.check_room(f"Holding the {texts}", size * _SORTING_COPIES)


def check_text_column(name: str, texts: Any) -> None:
    check_padded(name, len(texts), pc.max(pc.utf8_length(texts)).as_py() or 0)


def text_array(name: str, texts: Sequence[str]) -> Array:
    check_padded(name, len(texts), max(map(len, texts), default=0))
    return np.array(texts, dtype=str)


def as_array(content: Any) -> Array:
    """As ``np.asarray``, but lists that hold text become objects, which are not padded."""
    return np.asarray(content, dtype=object if _holds_text(content) else None)


def _holds_text(content: Any) -> bool:
    if not isinstance(content, list | tuple):
        return False
    kinds = set(map(type, content))
    if any(issubclass(kind, str | bytes) for kind in kinds):
        return True
    return bool(kinds & {list, tuple}) and any(map(_holds_text, content))
