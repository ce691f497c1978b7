"""Keep the arrays of many files on disk, so that a whole study needs the memory of one file."""

import mmap
import tempfile
from contextlib import suppress
from dataclasses import replace

import numpy as np

from .disk import scratch_folder
from .parts import Part

MANY_FILES = 8  # from so many on, their arrays are moved out of memory
_LEAST_BYTES = 1 << 18
_ALIGNMENT = 64


def _mapping(content: object) -> mmap.mmap | None:
    while isinstance(content, np.ndarray | memoryview):
        content = content.base if isinstance(content, np.ndarray) else content.obj
    return content if isinstance(content, mmap.mmap) else None


def spilled(parts: list[Part]) -> list[Part]:
    """One file's parts, with their arrays mapped from a nameless file if there is room for it."""
    arrays = {
        part: part.content
        for part in parts
        if isinstance(part.content, np.ndarray)
        and part.content.size
        and _mapping(part.content) is None
    }
    if sum(array.nbytes for array in arrays.values()) < _LEAST_BYTES:
        return parts
    with suppress(OSError, ValueError), tempfile.TemporaryFile(dir=scratch_folder()) as file:
        starts = {}
        for part, array in arrays.items():
            starts[part] = file.seek(-(-file.tell() // _ALIGNMENT) * _ALIGNMENT)
            file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        file.flush()
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        moved = {
            part: np.frombuffer(mapped, array.dtype, array.size, starts[part]).reshape(array.shape)
            for part, array in arrays.items()
        }
        return [replace(part, content=moved[part]) if part in moved else part for part in parts]
    return parts


def let_go(part: Part) -> None:
    """Give back the memory that reading a mapped array took. It can still be read again."""
    if (mapped := _mapping(part.content)) is not None and hasattr(mmap, "MADV_DONTNEED"):
        mapped.madvise(mmap.MADV_DONTNEED)
