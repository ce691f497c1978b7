"""Bytes with a name: opened from a path, uploaded, or taken out of a gzip or zip file."""

import hashlib
import mmap
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import pyarrow as pa

from ..errors import InputError
from ..formatting import shortened
from ..lazy import lazy
from . import disk, limits

Bytes = bytes | mmap.mmap

ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")

_UTF8_NAME = 0x800  # a zip entry's flag
_READ_IN_PLACE = re.compile(r"\.npy$|^[^/]+/data/\d+$")  # arrays, and PyTorch's storages


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: Bytes
    depth: int = 0  # how many archives it was packed in

    @lazy
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @lazy
    def zip_entries(self) -> list[zipfile.ZipInfo]:
        """Empty for a file that is no zip."""
        return zip_index(self) if self.starts_with(*ZIP_MAGICS) else []

    def starts_with(self, *magics: bytes) -> bool:
        return self.data[:64].startswith(magics)

    def stream(self) -> BinaryIO:
        """It reads in place, where ``BytesIO`` would copy a mapped file."""
        reader: BinaryIO = pa.BufferReader(self.data)
        return reader


def release_pages(data: Bytes, start: int, stop: int) -> None:
    """Give back the memory of a stretch of a mapped file. It can still be read again."""
    if isinstance(data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED") and start < stop:
        start -= start % mmap.PAGESIZE
        data.madvise(mmap.MADV_DONTNEED, start, stop - start)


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


def open_path(path: Path) -> list[File]:
    """The file at a path, or the files under a folder."""
    path, name = disk.path_named(path), disk.name_of(path)
    if os.path.isdir(path):
        return [file for inner in paths_under(path) for file in open_path(inner)]
    return [File(name, disk.read(path, name, in_place=disk.maps_in_place()))]


def paths_under(folder: Path) -> list[Path]:
    name = disk.name_of(folder)
    try:
        found = [p for p in folder.rglob("*") if p.is_file() and is_data(p.relative_to(folder))]
    except OSError as error:
        raise disk.cannot_open(name, error) from error
    if not found:
        raise InputError(f"{name} is a folder with no data files in it.")
    limits.check_members(name, len(found))
    return sorted(found)


def is_data(path: Path | PurePosixPath) -> bool:
    """False for the hidden files and the paperwork that come along in folders and archives."""
    hidden = any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts)
    return not hidden and not path.name.upper().startswith(("README", "LICENSE", "NOTICE"))


def zip_index(file: File) -> list[zipfile.ZipInfo]:
    """The entries of a zip file, once their stated sizes are within the limits."""
    with damaged(file.name, "zip"), zipfile.ZipFile(file.stream()) as archive:
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    for entry in entries:
        if not entry.flag_bits & _UTF8_NAME:  # many programs write UTF-8 and do not say so
            with suppress(UnicodeError):
                entry.filename = entry.filename.encode("cp437").decode()
    limits.check_unpacked(file.name, unpacked_size(file, entries))
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise InputError(
            f"{file.name} is packed with a method other than deflate. Unpack it first."
        )
    return entries


def unpacked_size(file: File, entries: list[zipfile.ZipInfo]) -> int:
    """Arrays that are stored as they are take no memory, unless they claim more than is there."""
    plain = (e for e in entries if e.compress_type == zipfile.ZIP_STORED)
    in_place = sum(entry.file_size for entry in plain if _READ_IN_PLACE.search(entry.filename))
    return sum(entry.file_size for entry in entries) - in_place * (in_place <= len(file.data))


def stored_in_place(file: File, entry: zipfile.ZipInfo) -> memoryview | None:
    """A zip entry's bytes where they lie, if they are not packed."""
    if entry.compress_type != zipfile.ZIP_STORED or entry.flag_bits & 1:
        return None
    with damaged(file.name, "zip"):
        lengths = struct.unpack_from("<26xHH", file.data, entry.header_offset)  # name and extras
        start = entry.header_offset + 30 + sum(lengths)
        stored = memoryview(file.data)[start : start + entry.file_size]
        if zlib.crc32(stored) != entry.CRC:
            raise ValueError(f"{entry.filename} fails its checksum")
    return stored


def unzipped(file: File, entries: list[zipfile.ZipInfo]) -> list[File]:
    """The entries as files in memory. Their names are only ever labels, never paths."""
    with damaged(file.name, "zip"), zipfile.ZipFile(file.stream()) as archive:
        # Asking for one byte past the stated size keeps a false size from unpacking any more.
        return [File(e.filename, archive.open(e).read(e.file_size + 1)) for e in entries]
