"""Zip files, .npz among them: each file inside is read by its own format."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from zipfile import ZipInfo

from ...errors import InputError
from ...notes import Note
from .. import files, limits
from ..bundles import joined_arrays
from ..files import File
from ..parts import Part
from ..pieces import pieces_of
from ..spill import MANY_FILES, spilled
from . import gzip, npy, pictures
from .base import Format

_DEPTH = 2  # a zip counts double, so that one inside another is not unpacked any further
_ARRAYS_A_FILE = 10  # room for a study of many files that each bundle a few arrays


def _opened(file: File, entry: ZipInfo, name: str) -> tuple[Callable[[], list[Part]], int]:
    """How to read an entry, and the size of whatever is packed again inside it."""
    from .registry import parts_of  # late, since the registry lists this format

    file = replace(file, name=name)  # so that an error names the entry
    stored = files.stored_in_place(file, entry)
    if stored is not None and stored[: len(npy.MAGIC)] == npy.MAGIC:
        return partial(npy.npy_parts, name, stored), 0
    inner = File(name, files.unzipped(file, [entry])[0].data)
    if inner.starts_with(gzip.MAGIC):
        inner = gzip.gunzipped(inner)
        size = len(inner.data)
    else:
        size = sum(packed.file_size for packed in inner.zip_entries)
    if inner.starts_with(npy.MAGIC):  # an array packs nothing further
        return partial(npy.npy_parts, name, inner.data), size
    return partial(parts_of, replace(inner, depth=file.depth + _DEPTH)), size


def _read(file: File) -> list[Part]:
    entries = file.zip_entries
    is_npz = all(e.filename.endswith(".npy") and "/" not in e.filename for e in entries)
    wanted = [entry for entry in entries if is_npz or files.is_data(PurePosixPath(entry.filename))]
    if not wanted:
        raise InputError(f"{file.name} is empty: it holds no data files.")
    shown = [entry for entry in wanted if pictures.is_picture(entry.filename)]
    wanted = [entry for entry in wanted if not pictures.is_picture(entry.filename)]
    limits.check_members(file.name, len(wanted))
    parts: list[Part] = []
    if shown:
        member = "pictures" if wanted else ""
        parts.append(Part(file.name, pictures.Pictures(file, shown), member, "zip"))
    refused: list[InputError] = []
    size = files.unpacked_size(file, wanted)
    for entry in wanted:
        member = entry.filename.removesuffix(".npy") if is_npz else entry.filename
        try:
            read_inner, packed_again = _opened(file, entry, f"{file.name}:{member}")
        except InputError as error:
            if is_npz:  # its arrays belong together, so it is damaged as a whole
                raise
            refused.append(error)
            continue
        if packed_again:  # it draws on the same allowance
            size += packed_again
            limits.check_unpacked(file.name, size)
        try:
            found = read_inner()
        except InputError as error:
            refused.append(error)
            continue
        if len(wanted) >= MANY_FILES and not is_npz:
            found = spilled(found)
        parts += [
            replace(part, file=file.name, member=":".join(filter(None, [member, part.member])))
            for part in found
        ]
        counts_as = math.ceil(len(parts) / _ARRAYS_A_FILE)
        held = f"{file.name} holds {len(parts):,} or more arrays, as many as {counts_as:,} files"
        limits.MEMBERS.check(counts_as, held)
    if not parts:
        raise refused[0]
    if is_npz:
        joined = joined_arrays({part.member: part.content for part in parts})
        parts = [replace(p, content=joined[p.member]) for p in parts if p.member in joined]
        parts = [piece for p in parts for piece in (pieces_of(p) if p.sheet is None else [p])]
    notes = tuple(Note.warning("Left out: ", error.note, topic="left out") for error in refused)
    return [replace(part, notes=part.notes + notes) for part in parts]


FORMAT = Format(lambda file: file.starts_with(*files.ZIP_MAGICS), _read)
