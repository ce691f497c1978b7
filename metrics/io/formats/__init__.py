"""From bytes to arrays, tables and nested values. No module here knows what they mean."""

from dataclasses import replace

from ... import memory
from ...errors import InputError
from ..files import File
from . import delimited, grades, isolated, json, numpy, parquet, pictures, printed, text, vecs
from .base import Format, Parsed

# The first that recognises a file reads it, so a special case stands before the general one.
BINARY_FORMATS: tuple[Format, ...] = (
    numpy.NPY,
    isolated.PYTORCH,
    isolated.EXCEL,
    isolated.HDF5,
    isolated.MATLAB,
    parquet.PARQUET,
    numpy.SAFETENSORS,
    vecs.BIN,
    vecs.VECS,
    isolated.PICKLE,
)
# These get the file as UTF-8 with plain line ends.
TEXT_FORMATS = (
    grades.GRADES,
    json.RESULTS,
    printed.PRINTED,
    json.JSON,
    text.TOPICS,
    text.LETOR,
    text.PROSE,
    delimited.DELIMITED,
)

# What people often bring that is not read, by its first bytes.
_ADVICE = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook. Save it as .xlsx or CSV",
    b"BZh9": "packed with bzip2. Unpack it, or use gzip",
    b"\xfd7zXZ": "packed with xz. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or use gzip",
    **dict.fromkeys(
        (b"x\x01", b"x^k", b"x^\xed", b"x^\xec", b"x\x9c", b"x\xda"),
        f"packed with zlib, as joblib does it. Load it, and {isolated.SAVE_PLAINLY}",
    ),
    **dict.fromkeys(pictures.MAGICS, "a picture. Put the pictures in one zip file"),
    b"version https://git-lfs": "a Git LFS pointer, not the data. Fetch it with: git lfs pull",
}
_TEXT_COPIES = 4  # the memory that reading text takes, in sizes of the file


def binary_format(file: File) -> Format | None:
    return next((form for form in BINARY_FORMATS if form.recognises(file)), None)


def parse(file: File) -> Parsed:
    """Parse a file that is no archive, in the format that its content shows."""
    if not len(file.data):
        raise InputError(f"{file.name} is empty.")
    if form := binary_format(file):
        return form.parse(file)
    for magic, advice in _ADVICE.items():
        if file.starts_with(magic):
            raise InputError(f"{file.name} is {advice}.")
    with memory.reserved(f"Reading {file.name}", _TEXT_COPIES * len(file.data)):
        data, notes = text.as_utf8(file)
        file = replace(file, data=data)
        parsed = next(form for form in TEXT_FORMATS if form.recognises(file)).parse(file)
    return parsed._replace(notes=notes + parsed.notes)
