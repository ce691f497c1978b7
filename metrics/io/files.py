"""Bytes with a name: opened from a path, uploaded, or taken out of an archive."""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import pyarrow as pa

from ..errors import InputError
from ..formatting import shortened
from ..lazy import lazy
from . import disk, limits

_ESCAPED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: disk.Bytes

    @lazy
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def starts_with(self, *magics: bytes) -> bool:
        return bytes(self.data[:64]).startswith(magics)

    def stream(self) -> BinaryIO:
        """It reads in place, where ``BytesIO`` would copy a mapped file."""
        reader: BinaryIO = pa.BufferReader(self.data)
        return reader


def name_of(path: str | os.PathLike[str]) -> str:
    r"""Return a path as text that can be shown: a byte that is not UTF-8 reads as ``\xe9``."""
    return os.fsencode(path).decode(errors="backslashreplace")


def path_named(name: str | os.PathLike[str]) -> Path:
    """Return the inverse of :func:`name_of`."""
    if os.name == "nt" or os.path.lexists(name):
        return Path(name)
    raw = _ESCAPED_BYTE.sub(lambda match: bytes([int(match[1], 16)]), os.fsencode(name))
    return Path(os.fsdecode(raw))


def open_file(path: Path, name: str) -> File:
    """Return the file as it is now, whatever happens to it later."""
    try:
        with path.open("rb", buffering=0) as stream:
            before = os.fstat(stream.fileno())
            if not stat.S_ISREG(before.st_mode):  # a pipe
                return File(name, stream.read())
            if before.st_size < disk.MAPPED_FROM:
                data: disk.Bytes = stream.read()
            else:
                data = disk.scratch(name, partial(_copy, stream))
            after = os.fstat(stream.fileno())
    except OSError as error:
        raise _cannot_open(name, error) from error
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise InputError(
            f"{name} changed while it was being read. Open it again once it is fully written."
        )
    return File(name, data)


def _copy(source: BinaryIO, target: BinaryIO) -> None:
    # Linux copies within the kernel, several times as fast, and may share the blocks at no cost.
    if hasattr(os, "copy_file_range"):
        with suppress(OSError):
            while os.copy_file_range(source.fileno(), target.fileno(), 1 << 30):
                pass
    shutil.copyfileobj(source, target, 1 << 20)  # whatever is left


def open_path(path: str | os.PathLike[str]) -> list[File]:
    """Return the file at a path, or the files under a folder."""
    actual = path_named(path)
    paths = paths_under(actual) if os.path.isdir(actual) else [actual]
    return [open_file(inner, name_of(inner)) for inner in paths]


def paths_under(folder: Path) -> list[Path]:
    name = name_of(folder)
    try:
        paths = [p for p in folder.rglob("*") if p.is_file() and is_data(p.relative_to(folder))]
    except OSError as error:
        raise _cannot_open(name, error) from error
    if not paths:
        raise InputError(f"{name} is a folder with no data files in it.")
    limits.check_members(name, len(paths))
    return sorted(paths)


def is_data(path: Path | PurePosixPath) -> bool:
    """False for the hidden files and the paperwork that come along in folders and archives."""
    hidden = any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in path.parts)
    return not hidden and not path.name.upper().startswith(("README", "LICENSE", "NOTICE"))


def _cannot_open(name: str, error: OSError) -> InputError:
    return InputError(f"{name} cannot be opened: {error.strerror}.")


def out_of_memory(name: str) -> InputError:
    return InputError(
        f"There was not enough memory to read {name}. Close other files or programs, and try again."
    )


@contextmanager
def damaged(name: str, kind: str) -> Iterator[None]:
    """Parsers fail on broken bytes with every kind of exception; here they all mean one thing."""
    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise out_of_memory(name) from error
    except Exception as error:
        cause = shortened(" ".join(str(error).split()) or type(error).__name__)
        raise InputError(
            f"{name} is not a readable {kind} file: it is damaged or cut short ({cause}). "
            "Save or copy it again."
        ) from error
