"""Zip files, .npz among them: each file inside is read by its own format."""

import math
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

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


def _read(file: File) -> list[Part]:
    from .registry import parts_of  # late, since the registry lists this format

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
        name, stored = f"{file.name}:{member}", files.stored_in_place(file, entry)
        if stored is not None and stored[: len(npy.MAGIC)] == npy.MAGIC:
            read_inner = partial(npy.npy_parts, name, stored)
        else:
            inner = File(name, files.unzipped(file, [entry])[0].data)
            # Whatever is packed again inside draws on the same allowance.
            if inner.starts_with(gzip.MAGIC):
                inner = gzip.gunzipped(inner)
                size += len(inner.data)
            else:
                size += sum(packed.file_size for packed in inner.zip_entries)
            limits.check_unpacked(file.name, size)
            read_inner = (
                partial(npy.npy_parts, name, inner.data)  # an array packs nothing further
                if inner.starts_with(npy.MAGIC)
                else partial(parts_of, replace(inner, depth=file.depth + _DEPTH))
            )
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
    notes = tuple(Note.warning("Passed over: ", error.note, topic="left out") for error in refused)
    return [replace(part, notes=part.notes + notes) for part in parts]


FORMAT = Format(lambda file: file.starts_with(*files.ZIP_MAGICS), _read)
