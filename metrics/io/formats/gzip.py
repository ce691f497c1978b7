"""A gzip file is read as the file inside it."""

import zlib

from ...limit import MEGABYTE
from .. import limits
from ..files import File, damaged
from ..parts import Part
from .base import Format

MAGIC = b"\x1f\x8b\x08"

_INFLATE_STEP = 1 << 13  # of packed bytes, which unpack to 8 MB at most
_RATIO_APPLIES_FROM = 128 * MEGABYTE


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
    return File(file.name, b"".join(pieces), file.depth + 1)


def _read(file: File) -> list[Part]:
    from .registry import parts_of  # late, since the registry lists this format

    return parts_of(gunzipped(file))


FORMAT = Format(lambda file: file.starts_with(MAGIC), _read)
