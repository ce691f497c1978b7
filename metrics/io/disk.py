"""The bytes and names of files on disk, which other programs may rewrite at any moment.

A large file is mapped, so that it needs no memory. But a process that touches a mapped file after
it was cut short, as ``np.save`` does first, is killed. So what is mapped is a private copy.
"""

import mmap
import os
import re
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from ..limit import MEGABYTE

IN_PLACE_VARIABLE = "RANKSCOPE_MAP_IN_PLACE"

_MAPPED_FROM = 8 * MEGABYTE
_DISK_FOLDER = "/var/tmp"  # /tmp is often memory
_ESCAPED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")


def name_of(path: str | os.PathLike[str]) -> str:
    r"""A path as text that can be shown and saved: a byte that is not UTF-8 reads as ``\xe9``."""
    return os.fsencode(path).decode(errors="backslashreplace")


def path_named(name: str | os.PathLike[str]) -> Path:
    """The inverse of :func:`name_of`."""
    if os.name == "nt" or os.path.lexists(name):
        return Path(name)
    raw = _ESCAPED_BYTE.sub(lambda match: bytes([int(match[1], 16)]), os.fsencode(name))
    return Path(os.fsdecode(raw))


def maps_in_place() -> bool:
    """True if the user vouches that files stay as they are, and wants no copies."""
    return os.environ.get(IN_PLACE_VARIABLE) == "1"


def cannot_open(name: str, error: OSError) -> InputError:
    return InputError(f"{name} cannot be opened: {error.strerror}.")


def read(path: Path, name: str, in_place: bool = False) -> bytes | mmap.mmap:
    """The file as it is now, whatever happens to it later."""
    try:
        with path.open("rb", buffering=0) as stream:
            before = os.fstat(stream.fileno())
            if not stat.S_ISREG(before.st_mode):  # a pipe
                return stream.read()
            if before.st_size < _MAPPED_FROM:
                data: bytes | mmap.mmap = stream.read()
            else:
                data = _mapped(stream) if in_place else _private_copy(stream, name, before.st_size)
            after = os.fstat(stream.fileno())
    except OSError as error:
        raise cannot_open(name, error) from error
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise InputError(
            f"{name} changed while it was being read. Open it again once it is fully written."
        )
    return data


def _mapped(stream: BinaryIO) -> bytes | mmap.mmap:
    if not os.fstat(stream.fileno()).st_size:
        return b""
    return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)


def scratch_folder() -> str:
    on_disk = "TMPDIR" not in os.environ and os.access(_DISK_FOLDER, os.W_OK)
    return _DISK_FOLDER if on_disk else tempfile.gettempdir()


def _private_copy(stream: BinaryIO, name: str, size: int) -> bytes | mmap.mmap:
    """The copy has no name, so it is gone with its last use, or with the process."""
    folder = scratch_folder()
    try:
        with tempfile.TemporaryFile(dir=folder) as copy:
            _copy(stream, copy, size)
            return _mapped(copy)
    except OSError as error:
        raise InputError(
            f"{name} is read from a temporary copy of {size / MEGABYTE:,.0f} MB, which could not "
            f"be made in {folder}: {error.strerror}. Set TMPDIR to a folder with room."
        ) from error


def _copy(source: BinaryIO, target: BinaryIO, size: int) -> None:
    # Linux copies within the kernel, and some file systems then share the blocks at no cost.
    if hasattr(os, "copy_file_range"):
        with suppress(OSError):
            while os.copy_file_range(source.fileno(), target.fileno(), size):
                pass
    shutil.copyfileobj(source, target, MEGABYTE)  # whatever is left
    target.flush()
