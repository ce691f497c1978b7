"""Pickles, PyTorch, MATLAB, HDF5 and Excel files, parsed in a child process.

A damaged or hostile file can crash such a parser, hang it or send it after all the memory there
is. In a child, that costs one error message and not everyone's dashboard. The child writes the
bytes of its arrays and a description of the rest, and the arrays are then read where they lie.
"""

import io
import json
import math
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ... import memory
from ...errors import InputError
from ...limit import MEGABYTE
from ...ragged import Array
from .. import disk, limits
from ..files import File, damaged, out_of_memory
from .archives import Zip
from .base import Format, Members, Parsed, Unordered, Unread
from .delimited import sheet_table

SAVE_PLAINLY = (
    'save only the data, with np.save("data.npy", array) or frame.to_parquet("a.parquet")'
)
_CHILD = Path(__file__).with_name("child")
_MEGABYTES_PER_ALLOWANCE = 10  # each adds the time limit once more
_WAITING_FACTOR = 30  # how much longer than its processor time a child may take by the clock
_OUT_OF_TIME, _KILLED = -getattr(signal, "SIGXCPU", 24), -9
_PICKLE_MAGICS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_OLD_PICKLE_OPENINGS = (b"(", b"]", b"}", b"c")  # protocols 0 and 1 have no mark of their own
_PICKLE_SUFFIXES = (".pkl", ".pickle", ".p", ".pt", ".pth")
_SMALL_FLOATS = ("bfloat16", "float8")

Buffer = disk.Bytes | memoryview


def _run_child(name: str, data: Buffer, kind: str, size: int, output: BinaryIO) -> None:
    """Only the child's own processor time counts, so a busy machine costs nothing."""
    seconds = limits.PARSE_TIME.value * (1 + len(data) / MEGABYTE / _MEGABYTES_PER_ALLOWANCE)
    bounds = [round(seconds), size, limits.MEMBERS.value, limits.NESTING.value, len(data)]
    try:
        status = subprocess.run(
            [sys.executable, str(_CHILD), kind, *map(str, bounds)],
            input=memoryview(data),
            stdout=output,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "HDF5_PLUGIN_PRELOAD": "::", "OPENBLAS_NUM_THREADS": "1"},
            timeout=_WAITING_FACTOR * seconds,
        ).returncode
    except subprocess.TimeoutExpired:
        status = _OUT_OF_TIME
    except OSError as error:
        raise InputError(f"The reader of {name} could not start: {error.strerror}.") from error
    if status == _OUT_OF_TIME:
        raise InputError(
            f"Reading {name} ran out of time: it is allowed {seconds:,.0f} s of processor time. "
            f"To allow more, raise {limits.PARSE_TIME.variable}."
        )
    if status == _KILLED:
        raise out_of_memory(name)
    if status:
        raise RuntimeError("its parser stopped")


def _isolated(name: str, data: Buffer, kind: str, storages: Mapping[str, Buffer] = {}) -> Any:
    """Return what the child found. ``storages`` hold the values of a PyTorch file's tensors."""
    in_place = sum(map(len, storages.values()))
    is_pickle = kind == "pickle"
    file_size = len(data) + in_place
    free = file_size * is_pickle  # a pickle's own bytes are not unpacked
    most = min(limits.UNPACKED.value * MEGABYTE, memory.room() / limits.UNPACKING_COPIES + MEGABYTE)
    if is_pickle:  # a few bytes can refer to one value again and again
        most = min(most, max(limits.GROWTH_COUNTS_FROM, limits.GZIP_RATIO.value * file_size))
    with damaged(name, kind):
        write = partial(_run_child, name, data, kind, int(most) + free)
        output = memoryview(disk.scratch(name, write, disk.MAPPED_AMONG_MANY_FROM))
        report = json.loads(bytes(output[int.from_bytes(output[-8:], "little") : -8]))
        limits.check_unpacked(name, report["size"] - free)
        if is_pickle:
            limits.check_growth(name, report["size"], file_size)
        limits.check_members(name, report["members"])
        limits.check_depth(name, report["depth"])
        if report["out_of_memory"]:
            raise MemoryError
        if report["refusal"]:
            raise InputError(f"{name} {report['refusal']}")
        if report["error"]:
            raise RuntimeError(report["error"])
        return _Description(name, output, slice(*report["description"]), storages).load()


class _Description(pickle.Unpickler):
    """Loads the child's own pickle, which holds plain values and names three things of ours."""

    def __init__(
        self, name: str, output: memoryview, span: slice, storages: Mapping[str, Buffer]
    ) -> None:
        super().__init__(io.BytesIO(output[span]))
        self._named: dict[str, Callable[..., Any]] = {
            "Array": partial(_array, name, output, storages),
            "Unread": Unread,
            "Unordered": Unordered,
        }

    def find_class(self, module: str, name: str) -> Callable[..., Any]:
        return self._named[name]


def _array(
    name: str,
    output: memoryview,
    storages: Mapping[str, Buffer],
    place: str | tuple[int, int],
    dtype: str,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    offset: int,
) -> Any:
    """Return a view of a storage, or of a stretch of the child's output, that stays inside it."""
    if dtype.startswith(_SMALL_FLOATS):
        import ml_dtypes  # noqa: F401  (teaches NumPy these types)
    stored = storages[place] if isinstance(place, str) else output[slice(*place)]
    size = np.dtype(dtype).itemsize
    if 0 in shape:
        return as_computable(name, np.empty(shape, dtype))
    last = offset + sum((side - 1) * step for side, step in zip(shape, strides, strict=True))
    if (last + 1) * size > len(stored):
        raise ValueError("a tensor overruns its storage")
    values: Array = np.ndarray(shape, dtype, stored, offset * size, [n * size for n in strides])
    if values.dtype.kind == "U":
        str(stored, "utf-32-be" if dtype[0] == ">" else "utf-32-le")  # raises for no character
    if values.dtype.kind == "S":
        return np.char.decode(values, "utf-8", "backslashreplace").tolist()
    values = as_computable(name, values)
    return values if shape else values.item()


def as_computable(name: str, values: Array) -> Array:
    """The floats that NumPy cannot compute with become float32."""
    if not values.dtype.name.startswith(_SMALL_FLOATS):
        return values
    limits.check_items(name, math.prod(values.shape), 4)
    with np.errstate(invalid="ignore"):
        return values.astype(np.float32)


def unpickled(name: str, data: Buffer) -> Any:
    return _isolated(name, data, "pickle")


def _is_pickle(file: File) -> bool:
    is_named_so = file.name.lower().removesuffix(".gz").endswith(_PICKLE_SUFFIXES)
    is_old = is_named_so and file.starts_with(*_OLD_PICKLE_OPENINGS)
    return is_old or file.starts_with(*_PICKLE_MAGICS)


def _parse_pickle(file: File) -> Parsed:
    form = "PyTorch" if file.data.find(b"torch._utils", 0, 1 << 16) >= 0 else "pickle"
    return Parsed(form, unpickled(file.name, file.data))


def _is_pytorch(file: File) -> bool:
    """``torch.save`` writes a zip of one folder, with data.pkl, a version, and data/KEY."""
    names = archive.entries if (archive := Zip.of(file)) else {}
    folders = {name.partition("/")[0] for name in names}
    inner = {name.partition("/")[2] for name in names}
    return len(folders) == 1 and "data.pkl" in inner and bool(inner & {"version", ".data/version"})


def _parse_pytorch(file: File) -> Parsed:
    archive = Zip(file)
    stored = {name.partition("/")[2]: archive.view(name) for name in archive.entries}
    if stored.get("byteorder", b"little") != b"little":
        raise InputError(
            f"{file.name} was saved on a big-endian machine. Load it with PyTorch on this one, "
            "and save it again."
        )
    storages = {name[5:]: data for name, data in stored.items() if name.startswith("data/")}
    return Parsed("PyTorch", _isolated(file.name, stored["data.pkl"], "pickle", storages))


def _parse_arrays(kind: str, file: File) -> Parsed:
    arrays, attributes = _isolated(file.name, file.data, kind)
    members = Members(arrays)
    members.attributes = attributes
    return Parsed("MATLAB" if file.starts_with(b"MATLAB") else kind, members)


def _is_workbook(file: File) -> bool:
    archive = Zip.of(file)
    return archive is not None and "xl/workbook.xml" in archive.entries


def _parse_workbook(file: File) -> Parsed:
    limits.check_members(file.name, len(Zip(file).entries))
    sheets = _isolated(file.name, file.data, "Excel")
    filled = {title: rows for title, rows in sheets.items() if not isinstance(rows, Unread)}
    tables = {title: rows for title, rows in filled.items() if not _is_prose(rows)} or filled
    members = Members(dict.fromkeys(filled, Unread("a sheet of prose")))
    members |= {title: rows for title, rows in sheets.items() if title not in filled}
    notes: tuple[str, ...] = ()
    for title, rows in tables.items():
        del members[title]
        members[title if len(tables) > 1 else ""], titles = sheet_table(file.name, rows)
        notes += titles
    return Parsed("Excel", members, notes)


def _is_prose(rows: Mapping[int, list[Any]]) -> bool:
    filled = [[cell for cell in row if cell is not None] for row in rows.values()]
    cells = [cell for row in filled for cell in row]
    if not all(isinstance(cell, str) for cell in cells):
        return False
    words = sum(cell.count(" ") + 1 for cell in cells) / len(cells)
    return bool(words > 3 or (words == 3 and len(cells) == len(filled)))


PICKLE = Format(_is_pickle, _parse_pickle)
PYTORCH = Format(_is_pytorch, _parse_pytorch)
EXCEL = Format(_is_workbook, _parse_workbook)
MATLAB = Format(lambda file: file.starts_with(b"MATLAB 5.0"), partial(_parse_arrays, "MATLAB"))
HDF5 = Format(
    lambda file: file.starts_with(b"\x89HDF\r\n\x1a\n", b"MATLAB 7.3"),
    partial(_parse_arrays, "HDF5"),
)
