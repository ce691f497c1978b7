"""Open what a caller names or passes: a path, a path with :NAME, an archive, or an object."""

import math
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..formatting import preview_list, printable, quoted
from . import disk, files, formats, limits, objects, progress, records
from .bundles import Unbundled, joined_arrays
from .fields import field_for, names_relevance
from .files import File
from .formats import archives, isolated, numpy, pictures, printed
from .formats.base import Members, Parsed, Unread
from .nesting import datasets_in
from .parts import Part, ReadOptions, graded_words
from .pieces import corrected, for_role, named, pieces_of, whole_of

_MOST_STACKED = 16
_MOST_ARCHIVES = 3
_ZIP_DEPTH = 2  # a zip counts double, so that one inside another is not unpacked any further
_ARRAYS_A_FILE = 10  # room for a study of many files that each bundle a few arrays
_SECONDS = 10**9


def read(
    path: str | os.PathLike[str],
    *,
    transpose: bool | None = None,
    from_one: bool | None = None,
    unpack_bits: bool = False,
    header: bool | None = None,
    id_column: bool | None = None,
    layout: str | None = None,
    columns: Mapping[str, str | int] | None = None,
    grades: Mapping[str, float] | None = None,
    chunk_separator: str | None = None,
    ranked_by: str | None = None,
    loose_ids: bool | None = None,
) -> Part:
    """Open a file with corrections to how it is read. Pass the result wherever a path goes.

    ``"file.npz:name"`` picks one array of several. ``from_one`` says that indices count from 1.
    ``layout`` is ``"pairs"``, ``"lists"`` or ``"matrix"`` for ground truth. ``columns`` maps roles
    (``query``, ``doc``, ``rank``, ``score``, ``distance``, ``grade``, ``label``, ``text``,
    ``system``, ``results``, ``relevant``, ``question``, ``passage``, ``answer_score``,
    ``latency``) to a field's name or dotted path, to several with commas between them, to a
    column's number from 1, or to ``"none"``. ``grades`` gives each word among the grades its
    number. ``chunk_separator`` cuts a run's ids, so that ``"#"`` makes ``faq.md#3`` count as
    ``faq.md``. ``ranked_by`` tells :func:`load` the distance of this system alone, or whether its
    matrix holds ``"distances"`` or ``"similarities"``. ``loose_ids`` lets a run's ids differ from
    those of the qrels in letter case, in a file's folders, or in the end of a web address.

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
        ranked_by=ranked_by,
        loose_ids=loose_ids,
    )
    parts = _parts_in(objects.plain(path, "path"), "path")
    parts = corrected(parts, lambda part: part.with_options(**vars(options)))
    if len(parts) > 1 and all(part.piece and part.sheet is parts[0].sheet for part in parts):
        return whole_of(parts[0])
    return only_part(parts)


def part_of(data: Any, argument: str) -> Part:
    """Return the one part that a data argument stands for: a path, a part, or a plain object."""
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
        return pieces_of(Part(argument, records.from_frame(argument, data)))
    if records.is_records(data) and field_for("query", map(str, data[0])):
        return pieces_of(Part(argument, records.from_records(argument, data)))
    return [Part(argument, data)]


def only_part(parts: list[Part]) -> Part:
    readable = [part for part in parts if not isinstance(part.content, Unread)]
    if not readable:
        raise InputError(parts[0].content.why)
    if len(readable) > 1:
        held = preview_list((part.member or part.file for part in readable), 12)
        raise InputError(
            f"{readable[0].file} holds several things: {held}. Pick one, as in {readable[0].name}."
        )
    return readable[0]


def parts_at(
    location: str | os.PathLike[str], correct: Callable[[Part], Part] = lambda part: part
) -> list[Part]:
    """Return the parts of a file or a folder; or, for ``FILE:NAME``, the ones of that name."""
    text = files.name_of(location)
    if not text or "\0" in text:
        raise InputError(f"{text!r} is not a file name.")
    splits = [(text, "")] + [(text[:at], text[at + 1 :]) for at, c in enumerate(text) if c == ":"]
    existing = (pair for pair in splits if pair[0] and os.path.exists(files.path_named(pair[0])))
    path, member = next(existing, splits[0])
    parts = corrected([p for file in files.open_path(path) for p in parts_of(file)], correct)
    if not member:
        return parts
    chosen = [part for part in parts if f"{part.member}:".startswith(f"{member}:")]
    if chosen := chosen or named(parts, member):
        return chosen
    held = (
        preview_list((part.member for part in parts), 12)
        if parts[0].member
        else "one thing, unnamed"
    )
    raise InputError(f"{path} holds nothing named {quoted(member)}. It holds {held}.")


def parts_of(file: File, depth: int = 0) -> list[Part]:
    """Return all that a file holds. ``depth`` counts the archives that it was packed in."""
    if depth > _MOST_ARCHIVES:
        raise InputError(f"{file.name} is packed inside too many other archives. Unpack it first.")
    with progress.of_file(file.name):
        if file.starts_with(archives.GZIP_MAGIC):
            return parts_of(archives.gunzipped(file), depth + 1)
        if not formats.binary_format(file) and (archive := archives.Zip.of(file)):
            return _parts_of_zip(archive, depth + _ZIP_DEPTH)
        return _parts(file.name, formats.parse(file))


def unread(file: str, error: InputError, member: str = "") -> Part:
    """Return a stand-in for one of several files, whose fault need not stop the rest."""
    return Part(file, Unread(error.note), member, "not readable")


def _parts(name: str, parsed: Parsed) -> list[Part]:
    """Return a part for each data set, each slice of a stacked array and each system of a log."""
    members, notes = _members(name, parsed)
    unread = {key: value.why for key, value in members.items() if isinstance(value, Unread)}
    passed_over = printable(
        preview_list((f"{k} ({why})" if k else why for k, why in unread.items()), 8)
    )
    if len(unread) == len(members):
        only = f", only {passed_over}. Load it, and {isolated.SAVE_PLAINLY}" if unread else ""
        raise InputError(f"{name} holds no arrays or lists that can be read{only}.")
    shared = parsed.notes
    if unread:
        shared += (f"Passed over in {name}: {passed_over}.",)
    parts = []
    for member, content in members.items():
        if member in unread:
            if names_relevance(member) and content.why not in ("a single value", "settings"):
                why = f"{name}:{member} cannot be read: it is {content.why}."
                parts.append(Part(name, Unread(why), member, parsed.form))
            continue
        for layer, inner in _layers(content):
            title = ":".join(filter(None, [member, layer]))
            parts += pieces_of(
                Part(name, inner, title, parsed.form, (*shared, *notes.get(member, ())))
            )
    return parts


def _members(name: str, parsed: Parsed) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """Return the data sets by name, and notes on some of them."""
    value = parsed.value
    if isinstance(value, Members):
        return joined_arrays(value, value.attributes), {}
    if isinstance(value, pa.Table):
        with files.damaged(name, parsed.form):
            return {"": records.from_arrow(name, value)}, {}
    if parsed.form in ("JSON", printed.PRINTED_FORM) and isinstance(value, dict | list):
        return datasets_in(name, value), {}
    if parsed.form in ("pickle", "PyTorch", "NumPy") and not isinstance(value, np.ndarray):
        with files.damaged(name, parsed.form):
            unbundled = Unbundled(name, value)
        return joined_arrays(unbundled.members, {}), unbundled.notes
    return {"": value}, {}


def _layers(content: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(content, np.ndarray) and content.ndim == 3 and 0 < len(content) <= _MOST_STACKED:
        yield from ((str(index), layer) for index, layer in enumerate(content))
    else:
        yield "", content


def _parts_of_zip(archive: archives.Zip, depth: int) -> list[Part]:
    """Each file inside is read as it would be alone. One that cannot be does not stop the rest."""
    name = archive.file.name
    is_npz = all(entry.endswith(".npy") and "/" not in entry for entry in archive.entries)
    entries = [entry for entry in archive.entries if is_npz or files.is_data(PurePosixPath(entry))]
    if not entries:
        raise InputError(f"{name} is empty: it holds no data files.")
    shown = [entry for entry in entries if pictures.is_picture(entry)]
    entries = [entry for entry in entries if not pictures.is_picture(entry)]
    limits.check_members(name, len(entries))
    parts = []
    if shown:
        parts.append(
            Part(name, pictures.Pictures(archive, shown), "pictures" if entries else "", "zip")
        )
    size = archive.unpacked_size
    for entry in entries:
        member = entry.removesuffix(".npy") if is_npz else entry
        data = archive.view(entry) if is_npz else None  # its arrays are damaged as a whole
        try:
            inner, packed_again = _entry(archive, entry, f"{name}:{member}", data, depth)
        except InputError as error:
            parts.append(unread(name, error, member))
            continue
        if packed_again:  # it draws on the same allowance
            size += packed_again
            limits.check_unpacked(name, size)
        if len(entries) >= disk.MANY_FILES and not is_npz:
            inner = on_disk(inner)
        parts += [
            replace(p, file=name, member=":".join(filter(None, [member, p.member]))) for p in inner
        ]
        counts_as = math.ceil(len(parts) / _ARRAYS_A_FILE)
        held = f"{name} holds {len(parts):,} or more arrays, as many as {counts_as:,} files"
        limits.MEMBERS.check(counts_as, held)
    if all(isinstance(part.content, Unread) for part in parts):
        raise InputError(parts[0].content.why)
    if not is_npz:
        return parts
    joined = joined_arrays({part.member: part.content for part in parts}, {})
    parts = [replace(part, content=joined[part.member]) for part in parts if part.member in joined]
    return [piece for p in parts for piece in (pieces_of(p) if p.sheet is None else [p])]


def _entry(
    archive: archives.Zip, entry: str, name: str, data: bytes | memoryview | None, depth: int
) -> tuple[list[Part], int]:
    """Return an entry's parts, and the size of whatever is packed again inside it."""
    data = archive.view(entry) if data is None else data
    if data[: len(numpy.NPY_MAGIC)] == numpy.NPY_MAGIC:
        return _parts(name, numpy.parse_npy(name, data)), 0
    file = File(name, bytes(data))
    size = 0
    if file.starts_with(archives.GZIP_MAGIC):
        file = archives.gunzipped(file)
        size = len(file.data)
    elif inner := archives.Zip.of(file):
        size = sum(packed.file_size for packed in inner.entries.values())
    return parts_of(file, depth), size


def on_disk(parts: list[Part]) -> list[Part]:
    """Return the parts of one of many files, with their arrays moved out of memory."""
    moved = (
        disk.with_arrays_on_disk(parts[0].file, [part.content for part in parts]) if parts else []
    )
    return [
        p if p.content is c else replace(p, content=c) for p, c in zip(parts, moved, strict=True)
    ]


@dataclass(frozen=True)
class Location:
    """Where some data lies on disk, so that another machine can open the same."""

    path: str  # absolute, and perhaps with :NAME
    member: str | None = None
    read_options: ReadOptions = ReadOptions()  # noqa: RUF009  (it is frozen)
    stamp: tuple[int, int] | None = None

    @classmethod
    def of(cls, data: object) -> "Location | None":
        """Return None for data that is only in memory."""
        if isinstance(data, Part) and data.form:
            location = cls(os.path.abspath(data.file), data.member, data.read_options)
        elif isinstance(data, str | os.PathLike):
            location = cls(os.path.abspath(data))
        else:
            return None
        return replace(location, stamp=location._stamp_now())

    def _stamp_now(self) -> tuple[int, int] | None:
        path = self.path
        while not os.path.exists(path) and ":" in path:
            path = path.rpartition(":")[0]
        status = os.stat(path) if os.path.exists(path) else None
        return status and (status.st_size, status.st_mtime_ns // _SECONDS)

    def open(self) -> Part:
        if self._stamp_now() != self.stamp:
            raise InputError(
                f"A worker finds no {self.path}, or another one: its size or time of change "
                "differs. All machines need the same file at the same path."
            )
        parts = parts_at(self.path, lambda part: part.with_options(**vars(self.read_options)))
        return only_part([part for part in parts if self.member in (None, part.member)])
