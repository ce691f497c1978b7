"""Keep long texts on disk, so that a corpus takes only the memory of its ids and offsets.

They stay Arrow arrays, over a mapped file, and the system fetches a text when it is shown.
"""

import mmap
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from .disk import scratch_folder
from .table import Column

_LONG = 64  # bytes, on average
_HELD_BYTES = 8 << 20  # so much stays in memory, and a small file needs no disk


class _Moved(NamedTuple):
    """An array without the buffer of its characters."""

    kind: pa.DataType
    length: int
    offset: int
    layout: list[pa.Buffer | None]  # its nulls and its offsets
    span: slice

    def over(self, characters: pa.Buffer) -> Column:
        buffers = [*self.layout, characters[self.span]]
        return pa.Array.from_buffers(self.kind, self.length, buffers, offset=self.offset)


def with_long_texts_on_disk(pieces: Iterable[list[Column]]) -> list[list[Column]]:
    """Each piece's columns, taken as they come. Where the disk has no room, they stay in memory."""
    kept: list[list[Column]] = []
    file: BinaryIO | None = None
    held = 0
    with ExitStack() as files:
        for piece in pieces:
            kept.append(columns := list(piece))
            for at, column in enumerate(piece):
                if not _is_long(column) or (held := held + column.nbytes) <= _HELD_BYTES:
                    continue
                try:
                    file = file or files.enter_context(
                        tempfile.TemporaryFile(buffering=0, dir=scratch_folder())
                    )
                    columns[at] = _moved(column, file)
                except OSError:
                    continue
        if file is None or not file.tell():
            return kept
        mapped = pa.py_buffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    return [[c.over(mapped) if isinstance(c, _Moved) else c for c in piece] for piece in kept]


def _is_long(column: Column) -> bool:
    return (
        column.type in (pa.string(), pa.large_string()) and column.nbytes > _LONG * len(column) > 0
    )


def _moved(column: Column, file: BinaryIO) -> Column:
    *layout, characters = column.buffers()
    start = file.tell()
    if file.write(characters) < characters.size:
        return column
    return _Moved(column.type, len(column), column.offset, layout, slice(start, file.tell()))
