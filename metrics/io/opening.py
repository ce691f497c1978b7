"""Open what a caller names or passes: a path, a path with :NAME, or an object."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import InputError
from ..formatting import a_few, quoted
from . import disk, files, objects, records
from .formats.base import split_into_parts
from .formats.registry import parts_of
from .headers import column_for
from .parts import Part

__all__ = ["only_part", "part_of", "parts_at", "parts_of", "read"]


def read(
    path: str | os.PathLike[str],
    *,
    transpose: bool = False,
    from_one: bool = False,
    unpack_bits: bool = False,
    header: bool | None = None,
    id_column: bool | None = None,
    layout: str | None = None,
    columns: Mapping[str, str | int] | None = None,
) -> Part:
    """Open a file with corrections to how it is read. Pass the result wherever a path goes.

    ``"file.npz:name"`` picks one array of several. ``from_one`` says that indices count from 1.
    ``layout`` is ``"pairs"``, ``"lists"`` or ``"matrix"`` for ground truth. ``columns`` maps roles
    (``query``, ``doc``, ``rank``, ``score``, ``distance``, ``grade``, ``label``, ``text``) to a
    column's name, or its number from 1.
    """
    return part_of(objects.plain(path, "path"), "path").with_options(
        transpose=transpose,
        from_one=from_one,
        unpack_bits=unpack_bits,
        header=header,
        id_column=id_column,
        layout=layout,
        columns=tuple((role, str(column)) for role, column in (columns or {}).items()),
    )


def part_of(data: Any, argument: str) -> Part:
    """The one part that a data argument stands for: a path, a part, or a plain object."""
    if isinstance(data, Part):
        return data
    if data is None:
        raise InputError(f"{argument} is missing: give a path or the data itself.")
    if isinstance(data, str | os.PathLike):
        return only_part(parts_at(data))
    if isinstance(data, pa.Table) or (hasattr(data, "iloc") and hasattr(data, "columns")):
        return only_part(split_into_parts(argument, "", records.from_frame(argument, data)))
    if records.is_records(data) and column_for("query", list(data[0])) is not None:
        return only_part(split_into_parts(argument, "", records.from_records(argument, data)))
    return Part(argument, data)


def only_part(parts: list[Part]) -> Part:
    if len(parts) > 1:
        raise InputError(
            f"{parts[0].file} holds several things: "
            f"{a_few((p.member or p.file for p in parts), 12)}. Pick one, as in {parts[0].name}."
        )
    return parts[0]


def parts_at(location: str | os.PathLike[str]) -> list[Part]:
    """The parts of a file or a folder; or, for ``FILE:NAME``, the ones of that name."""
    text = disk.name_of(location)
    if not text or "\0" in text:
        raise InputError(f"{text!r} is not a file name.")
    splits = [(text, "")] + [
        (text[:at], text[at + 1 :]) for at in range(len(text)) if text[at] == ":"
    ]
    path, member = next(
        ((p, m) for p, m in splits if p and os.path.exists(disk.path_named(p))), splits[0]
    )
    parts = [part for file in files.open_path(Path(path)) for part in parts_of(file)]
    if not member:
        return parts
    chosen = [part for part in parts if f"{part.member}:".startswith(f"{member}:")]
    if not chosen:
        held = (
            a_few((part.member for part in parts), 12) if parts[0].member else "one thing, unnamed"
        )
        raise InputError(f"{path} holds nothing named {quoted(member)}. It holds {held}.")
    return chosen
