"""Bytes with a name: opened from a path, uploaded, or taken out of a gzip or zip file."""

import hashlib
import mmap
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import pyarrow as pa

from ..errors import InputError
from ..formatting import shortened
from ..lazy import lazy
from ..limit import MEGABYTE
from . import limits

Bytes = bytes | mmap.mmap

NPY_MAGIC = b"\x93NUMPY"

_INFLATE_STEP = 1 << 13  # of packed bytes, which unpack to 8 MB at most
_MAPPED_FROM = 8 * MEGABYTE
_RATIO_APPLIES_FROM = 128 * MEGABYTE


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: Bytes

    @lazy
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def starts_with(self, *magics: bytes) -> bool:
        return self.data[:64].startswith(magics)

    def stream(self) -> BinaryIO:
        """It reads in place, where ``BytesIO`` would copy a mapped file."""
        reader: BinaryIO = pa.BufferReader(self.data)
        return reader


def holds(data: Bytes, part: bytes) -> bool:
    # On a mapped file, `in` goes byte by byte; and one byte is found far faster than several.
    return data.find(part[:1], 0) >= 0 and data.find(part, 0) >= 0


def let_go(data: Bytes, start: int, stop: int) -> None:
    """Give back the memory of a stretch of a mapped file. It can still be read again."""
    if isinstance(data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        start -= start % mmap.PAGESIZE
        data.madvise(mmap.MADV_DONTNEED, start, stop - start)


@contextmanager
def damaged(name: str, kind: str) -> Iterator[None]:
    """Parsers fail on broken bytes with every kind of exception; here they all mean one thing."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = shortened(" ".join(str(error).split()) or type(error).__name__)
        raise InputError(
            f"{name} is not a readable {kind} file: it is damaged or cut short ({cause}). "
            "Save or copy it again."
        ) from error


def open_path(path: Path) -> list[File]:
    """The file at a path, or the files under a folder."""
    try:
        if path.is_dir():
            found = sorted(
                p for p in path.rglob("*") if p.is_file() and is_data(p.relative_to(path))
            )
            if not found:
                raise InputError(f"{path} is a folder with no data files in it.")
            limits.check_members(str(path), len(found))
            return [file for inner in found for file in open_path(inner)]
        with path.open("rb") as stream:
            if path.is_file() and path.stat().st_size >= _MAPPED_FROM:
                return [File(str(path), mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))]
            return [File(str(path), stream.read())]
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error


def is_data(path: Path | PurePosixPath) -> bool:
    """False for the hidden files and the paperwork that come along in folders and archives."""
    hidden = any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts)
    return not hidden and not path.name.upper().startswith(("README", "LICENSE", "NOTICE"))


def gunzipped(file: File) -> File:
    pieces: list[bytes] = []
    size = 0
    with damaged(file.name, "gzip"):
        inflater = zlib.decompressobj(wbits=31)
        for at in range(0, len(file.data), _INFLATE_STEP):
            packed = file.data[at : at + _INFLATE_STEP]
            while packed:
                if inflater.eof:
                    if not packed.strip(b"\0"):
                        break
                    inflater = zlib.decompressobj(wbits=31)  # files joined with cat
                pieces.append(inflater.decompress(packed))
                size += len(pieces[-1])
                packed = inflater.unused_data
            # gzip states no trustworthy size, so its rate of growth is the early warning.
            limits.check_unpacked(file.name, size)
            if size > _RATIO_APPLIES_FROM:
                growth = size / (at + _INFLATE_STEP)
                limits.GZIP_RATIO.check(
                    growth, f"{file.name} unpacks to {growth:,.0f} times its size"
                )
        if not inflater.eof:
            raise EOFError("it ends early")
    return File(file.name, b"".join(pieces))


def zip_index(file: File) -> list[zipfile.ZipInfo]:
    """The entries of a zip file, once their stated sizes are within the limits."""
    with damaged(file.name, "zip"), zipfile.ZipFile(file.stream()) as archive:
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    limits.check_unpacked(file.name, unpacked_size(file, entries))
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise InputError(
            f"{file.name} is packed with a method other than deflate. Unpack it first."
        )
    return entries


def unpacked_size(file: File, entries: list[zipfile.ZipInfo]) -> int:
    """Arrays that are stored as they are take no memory, unless they claim more than is there."""
    plain = (e for e in entries if e.compress_type == zipfile.ZIP_STORED)
    in_place = sum(entry.file_size for entry in plain if entry.filename.endswith(".npy"))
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
