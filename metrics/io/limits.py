"""Bounds on what a file may ask for. Each is checked before the memory is taken."""

import math
import mmap

from .. import memory
from ..limit import MEGABYTE, Limit

UNPACKED = Limit("RANKSCOPE_MAX_UNPACKED_MB", 4096, " MB")
GZIP_RATIO = Limit("RANKSCOPE_MAX_GZIP_RATIO", 200, " times")
LINE = Limit("RANKSCOPE_MAX_LINE_MB", 16, " MB")
COLUMNS = Limit("RANKSCOPE_MAX_COLUMNS", 250_000)
MEMBERS = Limit("RANKSCOPE_MAX_MEMBERS", 500)
NESTING = Limit("RANKSCOPE_MAX_NESTING", 32)
PARSE_TIME = Limit("RANKSCOPE_MAX_PARSE_SECONDS", 20, " s")

GROWTH_COUNTS_FROM = 128 * MEGABYTE
OBJECT_BYTES = 128  # a short value as a Python object, with the lists that hold it
UNPACKING_COPIES = 3  # the pieces, the whole, and what is read from it


def check_unpacked(name: str, size: float) -> None:
    UNPACKED.check(size / MEGABYTE, f"{name} would unpack to {size / MEGABYTE:,.0f} MB or more")
    memory.check_room(f"Unpacking {name}", size * UNPACKING_COPIES)


def check_members(name: str, number: int) -> None:
    MEMBERS.check(number, f"{name} holds {number:,} or more files or arrays")


def check_items(name: str, number: int, each: int = OBJECT_BYTES) -> None:
    """Check that ``number`` values may grow to ``each`` bytes, whatever they took in the file."""
    memory.check_room(f"Reading {name}", number * each)


def check_growth(name: str, size: float, packed: int) -> None:
    """Check the rate of growth, which is the early warning in a format that states no size."""
    if size > GROWTH_COUNTS_FROM:
        growth = size / max(packed, 1)
        GZIP_RATIO.check(growth, f"{name} would unpack to {growth:,.0f} times its size")


def check_depth(name: str, depth: float) -> None:
    NESTING.check(depth, f"{name} is nested too deeply, or holds itself")


def check_line_length(name: str, data: bytes | mmap.mmap) -> None:
    longest = LINE.value * MEGABYTE
    start = 0
    while len(data) - start > longest:
        end = data.rfind(b"\n", start, start + longest + 1)
        if end < 0:
            line = data[:start].count(b"\n") + 1
            LINE.check(math.inf, f"{name}, line {line:,} is too long")
        start = end + 1
