"""Pickles and PyTorch files, read as data: nothing that a file names is imported or run."""

import warnings
from collections.abc import Callable
from typing import Any

from ...errors import InputError
from .. import files
from ..files import Bytes, File, damaged
from ..parts import Part
from .base import Format
from .pickle_contents import parts_in
from .pickle_names import Reader
from .pickle_values import Allowance, unfolded

_MAGICS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_OLD_OPENINGS = (b"(", b"]", b"}", b"c")  # protocols 0 and 1 have no mark of their own
_SUFFIXES = (".pkl", ".pickle", ".p", ".pt", ".pth")


def pickle_parts(name: str, data: Bytes | memoryview, form: str = "pickle") -> list[Part]:
    return _parts(name, len(data), form, lambda reader: reader.read(memoryview(data)))


def _parts(name: str, size: int, form: str, read: Callable[[Reader], Any]) -> list[Part]:
    allowance = Allowance(name, size)
    with damaged(name, form), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about odd escapes in old text
        reader = Reader(allowance)
        value = unfolded(read(reader), allowance)
        return parts_in(value, "PyTorch" if reader.storages else form, allowance)


def _is_pickle(file: File) -> bool:
    is_named_so = file.name.lower().removesuffix(".gz").endswith(_SUFFIXES)
    return file.starts_with(*_MAGICS) or (is_named_so and file.starts_with(*_OLD_OPENINGS))


def _pytorch_folder(file: File) -> str | None:
    """``torch.save`` writes a zip of one folder, with data.pkl, a version, and data/KEY."""
    names = {entry.filename for entry in file.zip_entries}
    folders = {name.partition("/")[0] for name in names}
    if len(folders) != 1:
        return None
    (folder,) = folders
    has_version = names & {f"{folder}/version", f"{folder}/.data/version"}
    return folder if has_version and f"{folder}/data.pkl" in names else None


def _read_pytorch(file: File) -> list[Part]:
    folder = _pytorch_folder(file)
    found = {e: files.stored_in_place(file, e) for e in file.zip_entries}
    packed = [entry for entry, data in found.items() if data is None]
    for entry, inner in zip(packed, files.unzipped(file, packed), strict=True):
        found[entry] = memoryview(inner.data)
    stored = {
        entry.filename.removeprefix(f"{folder}/"): data
        for entry, data in found.items()
        if data is not None
    }
    if stored.get("byteorder", b"little") != b"little":
        raise InputError(
            f"{file.name} was saved on a big-endian machine. Load it with PyTorch on this one, "
            "and save it again."
        )

    def read(reader: Reader) -> Any:
        value = reader.read(stored["data.pkl"])
        for key, storage in reader.storages.items():
            storage.data = stored.get(f"data/{key}")
        return value

    return _parts(file.name, max(sum(map(len, stored.values())), 1), "PyTorch", read)


FORMAT = Format(_is_pickle, lambda file: pickle_parts(file.name, file.data))
PYTORCH = Format(lambda file: _pytorch_folder(file) is not None, _read_pytorch)
