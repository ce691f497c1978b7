"""Tell a file's form from its content, and split it into parts."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa

from .. import memory
from ..errors import InputError
from ..formatting import a_few, quoted
from . import files, limits, records
from .encoding import as_utf8
from .files import File
from .formats import arrays, delimited, json, pictures, prose
from .formats.excel import is_prose, sheet_table
from .formats.isolated import read_isolated
from .headers import column_for
from .parts import Part
from .table import Table

_MOST_STACKED = 16
_MOST_WRAPPINGS = 3
_TEXT_COPIES, _JSON_COPIES = 4, 12  # the memory that reading takes, in sizes of the file
_HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
_PICKLE_MAGICS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_TEXT_FORMS = {",": "CSV", ";": "CSV", "\t": "TSV"}
_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook. Save it as .xlsx or CSV",
    b"BZh9": "packed with bzip2. Unpack it, or use gzip",
    b"\xfd7zXZ": "packed with xz. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or use gzip",
    **dict.fromkeys(pictures.MAGICS, "a picture. Put the pictures in one zip file"),
    b"version https://git-lfs": "a Git LFS pointer, not the data. Fetch it with: git lfs pull",
}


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
    return part_of(path, "path").with_options(
        transpose=transpose,
        from_one=from_one,
        unpack_bits=unpack_bits,
        header=header,
        id_column=id_column,
        layout=layout,
        columns=tuple((role, str(column)) for role, column in (columns or {}).items()),
    )


def part_of(data: Any, argument: str) -> Part:
    """The one part that a data argument stands for: a path, a part, or an object."""
    if isinstance(data, Part):
        return data
    if data is None:
        raise InputError(f"{argument} is missing: give a path or the data itself.")
    if isinstance(data, str | os.PathLike):
        return only_part(parts_at(data))
    if hasattr(data, "detach"):  # a PyTorch tensor, whose half types NumPy may lack
        data = data.detach().cpu()
        data = (data.float() if "bfloat" in str(data.dtype) else data).numpy()
    elif hasattr(data, "toarray"):
        data = data.toarray()
    elif isinstance(data, pa.Table) or (hasattr(data, "iloc") and hasattr(data, "columns")):
        return only_part(_parts(argument, "", records.from_frame(argument, data)))
    elif records.is_records(data) and column_for("query", list(data[0])) is not None:
        return only_part(_parts(argument, "", records.from_records(argument, data)))
    elif hasattr(data, "__array__"):
        data = np.asarray(data)
    elif hasattr(data, "__next__") or isinstance(data, range):
        data = list(data)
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
    text = os.fspath(location)
    if not text or "\0" in text:
        raise InputError(f"{text!r} is not a file name.")
    splits = [(text, "")] + [
        (text[:at], text[at + 1 :]) for at in range(len(text)) if text[at] == ":"
    ]
    path, member = next(((p, m) for p, m in splits if p and os.path.exists(p)), splits[0])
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


def parts_of(file: File, wrappings: int = 0) -> list[Part]:
    name = file.name
    if not len(file.data):
        raise InputError(f"{name} is empty.")
    if wrappings > _MOST_WRAPPINGS:
        raise InputError(f"{name} is packed inside too many other archives. Unpack it first.")
    for magic, remedy in _UNREAD.items():
        if file.starts_with(magic):
            raise InputError(f"{name} is {remedy}.")

    if file.starts_with(b"\x1f\x8b\x08"):
        return parts_of(files.gunzipped(file), wrappings + 1)
    if file.starts_with(files.NPY_MAGIC):
        return _npy_parts(name, file.data)
    if file.starts_with(b"PK\x03\x04", b"PK\x05\x06"):
        return _zip_parts(file, wrappings)
    if file.starts_with(_HDF5_MAGIC, b"MATLAB 7.3"):
        return _isolated_parts(file, "HDF5")
    if file.starts_with(b"MATLAB 5.0"):
        return _isolated_parts(file, "MATLAB")
    if file.starts_with(b"PAR1") and b"\0" in file.data[-8:]:
        return _parquet_parts(file)
    if arrays.is_safetensors(file):
        return _parts(name, "safetensors", arrays.read_safetensors(file))
    if width := arrays.vecs_width(file):
        return _parts(name, "vecs", {"": arrays.read_vecs(file, width)})
    if file.starts_with(*_PICKLE_MAGICS) or (
        name.lower().endswith((".pkl", ".pickle")) and _is_old_pickle(file)
    ):
        raise arrays.PickleError(name, "a pickle", 'np.save("data.npy", np.asarray(data))')
    copies = _JSON_COPIES if json.looks_like_json(file.data) else _TEXT_COPIES
    with memory.reserved(f"Reading {name}", copies * len(file.data)):
        return _text_parts(file)


def _npy_parts(name: str, data: files.Bytes | memoryview) -> list[Part]:
    return _parts(name, "NumPy", {"": arrays.read_npy(name, data)})


def _is_old_pickle(file: File) -> bool:
    return file.data[-1:] == b"."


def _parts(
    name: str, form: str, contents: Mapping[str, Any], notes: tuple[str, ...] = ()
) -> list[Part]:
    """One part for each content, each slice of a stacked array and each system of a table."""
    parts = []
    for member, content in contents.items():
        for piece, inner in _pieces(content).items():
            parts.append(Part(name, inner, ":".join(filter(None, [member, piece])), form, notes))
    if not parts:
        raise InputError(f"{name} is empty: it holds no arrays.")
    return parts


def _pieces(content: Any) -> dict[str, Any]:
    if isinstance(content, np.ndarray) and content.ndim == 3 and 0 < len(content) <= _MOST_STACKED:
        return {str(index): layer for index, layer in enumerate(content)}
    if isinstance(content, Table) and content.width < 64 and len(content) > 1:
        names = content.names or content.head(1)[0]
        system = column_for("system", names)
        if system is not None and None not in (
            column_for("query", names),
            column_for("doc", names),
        ):
            table = content.with_header("")
            coded = pa.chunked_array([table.texts(system)]).combine_chunks().dictionary_encode()
            labels, codes = coded.dictionary.to_pylist(), np.asarray(coded.indices)
            if 1 < len(labels) <= limits.MEMBERS.value:
                return {
                    label or "unnamed": table.rows(codes == n) for n, label in enumerate(labels)
                }
    return {"": content}


def _text_parts(file: File) -> list[Part]:
    data, notes = as_utf8(file)
    if not json.looks_like_json(data):
        delimited.check_line_length(file.name, data)
        if sentences := prose.read_prose(data):
            return _parts(file.name, "text", {"": sentences}, notes)
        table, titles = delimited.read_delimited(file.name, data)
        return _parts(
            file.name, _TEXT_FORMS.get(table.delimiter, "text"), {"": table}, notes + titles
        )
    contents: dict[str, Any] = {}
    for member, value in json.read_json(file.name, data).items():
        rows = [value] if records.is_one_record(value) else value
        inner = records.from_records(file.name, rows) if records.is_records(rows) else {"": value}
        contents |= {":".join(filter(None, [member, key])): v for key, v in inner.items()}
    return _parts(file.name, "JSON", contents, notes)


def _zip_parts(file: File, wrappings: int) -> list[Part]:
    entries = files.zip_index(file)
    names = [entry.filename for entry in entries]
    if any(name.endswith("data.pkl") for name in names):
        remedy = 'np.save("data.npy", tensor.float().cpu().numpy())'
        raise arrays.PickleError(file.name, "a PyTorch pickle", remedy)
    if "xl/workbook.xml" in names:
        limits.check_members(file.name, len(entries))
        return _isolated_parts(file, "Excel")

    is_npz = all(name.endswith(".npy") and "/" not in name for name in names)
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
        if stored is not None and stored[: len(files.NPY_MAGIC)] == files.NPY_MAGIC:
            read_inner = partial(_npy_parts, name, stored)
        else:
            inner = File(name, files.unzipped(file, [entry])[0].data)
            # Whatever is packed again inside draws on the same allowance.
            if inner.starts_with(b"\x1f\x8b\x08"):
                inner = files.gunzipped(inner)
                size += len(inner.data)
            elif inner.starts_with(b"PK\x03\x04"):
                size += sum(entry.file_size for entry in files.zip_index(inner))
            limits.check_unpacked(file.name, size)
            read_inner = partial(parts_of, inner, wrappings + _MOST_WRAPPINGS - 1)
        try:
            found = read_inner()
        except InputError as error:
            refused.append(error)
            continue
        parts += [
            replace(part, file=file.name, member=":".join(filter(None, [member, part.member])))
            for part in found
        ]
        limits.check_members(file.name, len(parts))
    if not parts:
        raise refused[0]
    notes = tuple(f"Passed over: {error}" for error in refused)
    return [replace(part, notes=part.notes + notes) for part in parts]


def _isolated_parts(file: File, kind: str) -> list[Part]:
    contents, skipped = read_isolated(file, kind)
    notes = tuple(f"{file.name}: passed over, since {reason}." for reason in skipped)
    if kind != "Excel":
        return _parts(file.name, "MATLAB" if file.starts_with(b"MATLAB") else kind, contents, notes)
    sheets = {sheet: rows for sheet, rows in contents.items() if not is_prose(rows)} or contents
    notes += tuple(
        f"{file.name}: passed over the sheet {quoted(sheet)}, which holds only prose."
        for sheet in contents
        if sheet not in sheets
    )
    parts = []
    for sheet, rows in sheets.items():
        table, titles = sheet_table(file.name, rows)
        parts += _parts(file.name, kind, {sheet if len(sheets) > 1 else "": table}, notes + titles)
    return parts


def _parquet_parts(file: File) -> list[Part]:
    from pyarrow import parquet

    with files.damaged(file.name, "Parquet"):
        source = parquet.ParquetFile(pa.BufferReader(file.data))
        groups = [source.metadata.row_group(n) for n in range(source.num_row_groups)]
        chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
        sizes = (max(chunk.total_uncompressed_size, 4 * chunk.num_values) for chunk in chunks)
        limits.check_unpacked(file.name, sum(sizes))
        table = source.read()
        table.validate(full=True)
        return _parts(file.name, "Parquet", records.from_arrow(file.name, table))
