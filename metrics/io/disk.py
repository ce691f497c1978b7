"""Keep large data on disk and map it, so that it takes no memory.

A process that touches a mapped file after it was cut short, as ``np.save`` does first, is killed.
So what is mapped is always a private scratch file, which is gone with its last use.
"""

import mmap
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..limit import MEGABYTE
from ..ragged import Array

Bytes = bytes | mmap.mmap

MANY_FILES = 8  # from so many on, even small files are moved out of memory
MAPPED_FROM = 8 * MEGABYTE
MAPPED_AMONG_MANY_FROM = MEGABYTE // 4
_DISK_FOLDER = "/var/tmp"  # /tmp is often memory
_ALIGNMENT = 64
_LONG_TEXT = 64  # bytes, on average


def scratch_folder() -> str:
    on_disk = "TMPDIR" not in os.environ and os.access(_DISK_FOLDER, os.W_OK)
    return _DISK_FOLDER if on_disk else tempfile.gettempdir()


def mapped(stream: BinaryIO, least: int = 1) -> Bytes:
    """Return all of a file's bytes, which are mapped if there are at ``least`` so many."""
    if os.fstat(stream.fileno()).st_size >= least:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    stream.seek(0)
    return stream.read()


def scratch(name: str, write: Callable[[BinaryIO], object], least: int = 1) -> Bytes:
    """Return what ``write`` puts into a scratch file, in order to read the file ``name``."""
    try:
        with tempfile.TemporaryFile(dir=scratch_folder()) as file:
            write(file)
            file.flush()
            return mapped(file, least)
    except OSError as error:
        raise InputError(
            f"{name} is read from a temporary copy, which could not be made in "
            f"{scratch_folder()}: {error.strerror}. Set TMPDIR to a folder with room."
        ) from error


def release_pages(data: Any, start: int = 0, stop: int | None = None) -> None:
    """Give back the memory of mapped bytes, or of an array in them. They can still be read."""
    mapping = _mapping_under(data)
    if mapping is None or not hasattr(mmap, "MADV_DONTNEED"):
        return
    stop = len(mapping) if stop is None else stop
    if start < stop:
        start -= start % mmap.PAGESIZE
        mapping.madvise(mmap.MADV_DONTNEED, start, stop - start)


def _mapping_under(data: object) -> mmap.mmap | None:
    while isinstance(data, np.ndarray | memoryview):
        data = data.base if isinstance(data, np.ndarray) else data.obj
    return data if isinstance(data, mmap.mmap) else None


def with_arrays_on_disk(name: str, contents: Sequence[Any]) -> list[Any]:
    """Return the contents, with their arrays mapped if that is worth it and there is room."""
    arrays: dict[int, Array] = {
        at: content
        for at, content in enumerate(contents)
        if isinstance(content, np.ndarray) and content.size and _mapping_under(content) is None
    }
    starts = {}

    def write(file: BinaryIO) -> None:
        for at, array in arrays.items():
            starts[at] = file.seek(file.tell() + -file.tell() % _ALIGNMENT)
            file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)

    moved = list(contents)
    if sum(array.nbytes for array in arrays.values()) >= MAPPED_AMONG_MANY_FROM:
        with suppress(InputError):
            data = scratch(name, write)
            for at, array in arrays.items():
                moved[at] = np.ndarray(array.shape, array.dtype, data, starts[at])
    return moved


class _Texts(NamedTuple):
    """An Arrow array of texts, whose characters lie in a stretch of a scratch file."""

    kind: pa.DataType
    length: int
    offset: int
    layout: list[pa.Buffer | None]  # its nulls and its offsets
    characters: slice

    def over(self, data: pa.Buffer) -> pa.Array:
        buffers = [*self.layout, data[self.characters]]
        return pa.Array.from_buffers(self.kind, self.length, buffers, offset=self.offset)


def with_long_texts_on_disk(
    name: str, size: int, chunks: Iterable[list[pa.Array]]
) -> list[list[pa.Array]]:
    """Return the columns of each chunk of a file. A large corpus holds only its ids in memory."""
    if size < MAPPED_FROM:
        return list(chunks)
    kept: list[list[Any]] = []

    def moved(column: pa.Array, file: BinaryIO) -> Any:
        is_text = column.type in (pa.string(), pa.large_string())
        if not (is_text and column.nbytes > _LONG_TEXT * len(column) > 0):
            return column
        *layout, characters = column.buffers()
        start = file.tell()
        file.write(characters)
        return _Texts(column.type, len(column), column.offset, layout, slice(start, file.tell()))

    def write(file: BinaryIO) -> None:
        kept.extend([moved(column, file) for column in columns] for columns in chunks)

    data = pa.py_buffer(scratch(name, write))
    return [[c.over(data) if isinstance(c, _Texts) else c for c in columns] for columns in kept]
