"""MATLAB's .mat files up to version 7. Version 7.3 is HDF5."""

from ..files import File
from ..parts import Part
from .base import Format, split_into_parts
from .isolated import read_isolated


def _read(file: File) -> list[Part]:
    return split_into_parts(file.name, "MATLAB", *read_isolated(file, "MATLAB"))


FORMAT = Format(lambda file: file.starts_with(b"MATLAB 5.0"), _read)
