"""gzip and zip files, within the limits on what they unpack to."""

import gzip
import re
import struct
import zlib
from contextlib import suppress
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from ...errors import InputError
from ...limit import MEGABYTE
from .. import limits
from ..files import File, damaged

GZIP_MAGIC = b"\x1f\x8b\x08"
ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")
_UTF8_NAME = 0x800  # a zip entry's flag
_READ_IN_PLACE = re.compile(r"\.npy$|^[^/]+/data/\d+$")  # arrays, and PyTorch's storages
_STEP = 4 * MEGABYTE


def gunzipped(file: File) -> File:
    pieces = []
    size = 0
    packed = file.stream()
    with damaged(file.name, "gzip"), gzip.GzipFile(fileobj=packed) as stream:
        while piece := stream.read(_STEP):
            pieces.append(piece)
            size += len(piece)
            limits.check_unpacked(file.name, size)
            limits.check_growth(file.name, size, packed.tell())
    return File(file.name, b"".join(pieces))


class Zip:
    """An open zip file. The names of its entries are only ever labels, never paths."""

    def __init__(self, file: File) -> None:
        self.file = file
        with damaged(file.name, "zip"):
            self._archive = ZipFile(file.stream())
        listed = self._archive.infolist()
        self.entries = {_name_of(e): e for e in listed if not e.filename.endswith("/")}
        limits.check_unpacked(file.name, self.unpacked_size)
        if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in listed):
            raise InputError(
                f"{file.name} is packed with a method other than deflate. Unpack it first."
            )

    @classmethod
    def of(cls, file: File) -> "Zip | None":
        return cls(file) if file.starts_with(*ZIP_MAGICS) else None

    @property
    def unpacked_size(self) -> int:
        """Arrays that are not packed take no memory, unless they claim more than is there."""
        entries = self.entries.values()
        in_place = sum(entry.file_size for entry in entries if _is_in_place(entry))
        total = sum(entry.file_size for entry in entries)
        return total - in_place if in_place <= len(self.file.data) else total

    def read(self, name: str, most: int | None = None) -> bytes:
        entry = self.entries[name]
        with damaged(f"{self.file.name}:{name}", "packed"):
            # Asking for one byte past the stated size keeps a false size from unpacking any more.
            return self._archive.open(entry).read(most or entry.file_size + 1)

    def view(self, name: str) -> bytes | memoryview:
        """Return an entry's bytes, which for an array that is not packed stay where they lie."""
        entry = self.entries[name]
        if not _is_in_place(entry):
            return self.read(name)
        with damaged(f"{self.file.name}:{name}", "packed"):
            name_and_extras = struct.unpack_from("<26xHH", self.file.data, entry.header_offset)
            start = entry.header_offset + 30 + sum(name_and_extras)
            stored = memoryview(self.file.data)[start : start + entry.file_size]
            if zlib.crc32(stored) != entry.CRC:
                raise ValueError(f"{name} fails its checksum")
        return stored


def _is_in_place(entry: ZipInfo) -> bool:
    is_plain = entry.compress_type == ZIP_STORED and not entry.flag_bits & 1  # the password's
    return is_plain and _READ_IN_PLACE.search(entry.filename) is not None


def _name_of(entry: ZipInfo) -> str:
    if not entry.flag_bits & _UTF8_NAME:  # many programs write UTF-8 and do not say so
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename
