"""What a format is, and how the things that it reads become parts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ..files import File
from ..parts import Part
from ..pieces import pieces_of

_MOST_STACKED = 16


@dataclass(frozen=True)
class Format:
    recognises: Callable[[File], bool]
    read: Callable[[File], list[Part]]
    is_text: bool = False  # if so, both functions get the file as UTF-8 with plain line ends
    copies: int = 4  # for text: the memory that reading takes, in sizes of the file


def split_into_parts(
    name: str, form: str, contents: Mapping[str, Any], notes: tuple[str, ...] = ()
) -> list[Part]:
    """One part for each content, each slice of a stacked array and each system of a table.

    ``contents`` holds arrays, tables or JSON values by name. A file's only one is named "".
    """
    parts = []
    for member, content in contents.items():
        for piece, inner in _slices(content).items():
            whole = Part(name, inner, ":".join(filter(None, [member, piece])), form, notes)
            parts += pieces_of(whole)
    if not parts:
        raise InputError(f"{name} is empty: it holds no arrays.")
    return parts


def _slices(content: Any) -> dict[str, Any]:
    if isinstance(content, np.ndarray) and content.ndim == 3 and 0 < len(content) <= _MOST_STACKED:
        return {str(index): layer for index, layer in enumerate(content)}
    return {"": content}
