"""HDF5, which MATLAB also writes from version 7.3."""

from ..files import File
from ..parts import Part
from .base import Format, split_into_parts
from .isolated import read_isolated


def _read(file: File) -> list[Part]:
    form = "MATLAB" if file.starts_with(b"MATLAB") else "HDF5"
    return split_into_parts(file.name, form, *read_isolated(file, "HDF5"))


FORMAT = Format(lambda file: file.starts_with(b"\x89HDF\r\n\x1a\n", b"MATLAB 7.3"), _read)
