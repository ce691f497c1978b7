"""Every format that is read, and the choice among them by a file's content."""

from dataclasses import replace

from ... import memory
from ...errors import InputError
from .. import progress
from ..encoding import as_utf8
from ..files import File
from ..parts import Part
from . import (
    delimited,
    excel,
    gzip,
    hdf5,
    json,
    letor,
    matlab,
    npy,
    parquet,
    pickles,
    prose,
    results,
    safetensors,
    topics,
    unsupported,
    vecs,
    zips,
)

# The first that recognises a file reads it, so a special case stands before the general one.
FORMATS = (
    unsupported.FORMAT,
    gzip.FORMAT,
    npy.FORMAT,
    pickles.PYTORCH,
    excel.FORMAT,
    zips.FORMAT,
    hdf5.FORMAT,
    matlab.FORMAT,
    parquet.FORMAT,
    safetensors.FORMAT,
    vecs.FORMAT,
    pickles.FORMAT,
    results.FORMAT,
    json.FORMAT,
    topics.FORMAT,
    letor.FORMAT,
    prose.FORMAT,
    delimited.FORMAT,
)

_MOST_ARCHIVES = 3


def parts_of(file: File) -> list[Part]:
    if not len(file.data):
        raise InputError(f"{file.name} is empty.")
    if file.depth > _MOST_ARCHIVES:
        raise InputError(f"{file.name} is packed inside too many other archives. Unpack it first.")
    with progress.of_file(file.name):
        return _read(file)


def _read(file: File) -> list[Part]:
    for candidate in FORMATS:
        if not candidate.is_text and candidate.recognises(file):
            return candidate.read(file)

    work = f"Reading {file.name}"
    with memory.reserved(work, delimited.FORMAT.copies * len(file.data)):
        data, notes = as_utf8(file)
    text = replace(file, data=data)
    chosen = next(one for one in FORMATS if one.is_text and one.recognises(text))
    with memory.reserved(work, chosen.copies * len(data)):
        return [replace(part, notes=notes + part.notes) for part in chosen.read(text)]
