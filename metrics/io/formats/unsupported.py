"""Files that people often bring and that are not read, each with what to do instead."""

from ...errors import InputError
from ..files import File
from ..parts import Part
from . import pictures
from .base import Format

_ADVICE = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook. Save it as .xlsx or CSV",
    b"BZh9": "packed with bzip2. Unpack it, or use gzip",
    b"\xfd7zXZ": "packed with xz. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or use gzip",
    **dict.fromkeys(pictures.MAGICS, "a picture. Put the pictures in one zip file"),
    b"version https://git-lfs": "a Git LFS pointer, not the data. Fetch it with: git lfs pull",
}


def _refuse(file: File) -> list[Part]:
    advice = next(text for magic, text in _ADVICE.items() if file.starts_with(magic))
    raise InputError(f"{file.name} is {advice}.")


FORMAT = Format(lambda file: file.starts_with(*_ADVICE), _refuse)
