"""Open what a caller names or passes: a path, a path with :NAME, or an object."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import InputError
from ..formatting import a_few, quoted
from . import disk, files, objects, records
from .formats.base import split_into_parts
from .formats.registry import parts_of
from .headers import column_for
from .parts import Part, ReadOptions, graded_words
from .pieces import corrected, for_role, named, pieces_of, whole_of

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
    grades: Mapping[str, float] | None = None,
    chunk_separator: str | None = None,
) -> Part:
    """Open a file with corrections to how it is read. Pass the result wherever a path goes.

    ``"file.npz:name"`` picks one array of several. ``from_one`` says that indices count from 1.
    ``layout`` is ``"pairs"``, ``"lists"`` or ``"matrix"`` for ground truth. ``columns`` maps roles
    (``query``, ``doc``, ``rank``, ``score``, ``distance``, ``grade``, ``label``, ``text``,
    ``system``, ``results``, ``relevant``) to a field's name or dotted path, to a column's number
    from 1, or to ``"none"``. ``grades`` gives each word among the grades its number.
    ``chunk_separator`` cuts a run's ids, so that ``"#"`` makes ``faq.md#3`` count as ``faq.md``.

    A log that holds both a run and its judgments can be passed as either.
    """
    options = ReadOptions(
        transpose=transpose,
        from_one=from_one,
        unpack_bits=unpack_bits,
        header=header,
        id_column=id_column,
        layout=layout,
        columns=tuple((role, str(column)) for role, column in (columns or {}).items()),
        grades=graded_words(grades or {}),
        chunk_separator=chunk_separator,
    )

    def correct(part: Part) -> Part:
        return part.with_options(**vars(options))

    data = objects.plain(path, "path")
    if isinstance(data, str | os.PathLike):
        parts = parts_at(data, correct)
    else:
        parts = corrected(_parts_in(data, "path"), correct)
    if len(parts) > 1 and all(part.piece and part.sheet is parts[0].sheet for part in parts):
        return whole_of(parts[0])
    return only_part(parts)


def part_of(data: Any, argument: str) -> Part:
    """The one part that a data argument stands for: a path, a part, or a plain object."""
    return only_part(for_role(_parts_in(data, argument), argument))


def _parts_in(data: Any, argument: str) -> list[Part]:
    if isinstance(data, Part):
        is_whole = data.sheet is None and (data.form or isinstance(data.content, records.Records))
        return pieces_of(data) if is_whole else [data]
    if data is None:
        raise InputError(f"{argument} is missing: give a path or the data itself.")
    if isinstance(data, str | os.PathLike):
        return parts_at(data)
    if isinstance(data, pa.Table) or (hasattr(data, "iloc") and hasattr(data, "columns")):
        return split_into_parts(argument, "", {"": records.from_frame(argument, data)})
    if records.is_records(data) and column_for("query", list(data[0])) is not None:
        return split_into_parts(argument, "", {"": records.from_records(argument, data)})
    return [Part(argument, data)]


def only_part(parts: list[Part]) -> Part:
    if len(parts) > 1:
        raise InputError(
            f"{parts[0].file} holds several things: "
            f"{a_few((p.member or p.file for p in parts), 12)}. Pick one, as in {parts[0].name}."
        )
    return parts[0]


def parts_at(
    location: str | os.PathLike[str], correct: Callable[[Part], Part] = lambda part: part
) -> list[Part]:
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
    parts = corrected(parts, correct)
    if not member:
        return parts
    chosen = [part for part in parts if f"{part.member}:".startswith(f"{member}:")]
    chosen = chosen or named(parts, member)
    if not chosen:
        held = (
            a_few((part.member for part in parts), 12) if parts[0].member else "one thing, unnamed"
        )
        raise InputError(f"{path} holds nothing named {quoted(member)}. It holds {held}.")
    return chosen
