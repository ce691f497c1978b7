"""Rows with named fields, from JSON, Parquet or a data frame. A nested field goes by its path."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import quoted, shape_of
from . import limits
from .arrays import text_array
from .grid import Grid
from .headers import column_for, field_for, key_field
from .table import Table, id_of, texts_of

Fields = dict[str, list[Any]]  # each field's value in every record, by its dotted path

_DEEPEST_PATH = 6


@dataclass(frozen=True, eq=False)
class Records:
    """As the file has them, before any field has a role."""

    rows: Sequence[Mapping[str, Any]]
    keyed: Mapping[str, Any] | None = None  # the mapping that they were made from, if any

    def __len__(self) -> int:
        return len(self.rows)


def is_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, Mapping) for v in value)


def is_one_record(value: Any) -> bool:
    """True for JSON Lines with a single line."""
    key = field_for("query", value) if isinstance(value, dict) else None
    return key is not None and len(value) > 1 and not isinstance(value[key], list | dict)


def is_nested(values: Sequence[Any]) -> bool:
    return any(issubclass(kind, list | tuple | Mapping) for kind in set(map(type, values)))


def fields_of(name: str, rows: Sequence[Any], whole: Collection[str] = ()) -> Fields:
    """The paths in ``whole`` are not entered, nor is a mapping from documents to numbers."""
    fields: Fields = {}

    def enter(prefix: str, records: Sequence[Any], depth: int) -> None:
        keys = dict.fromkeys(key for record in records if record for key in record)
        limits.check_items(name, (len(fields) + len(keys)) * len(records), 16)
        for key in keys:
            path, values = f"{prefix}{key}", [one.get(key) if one else None for one in records]
            kinds = set(map(type, values)) - {type(None)}
            stays = path in whole or depth == _DEEPEST_PATH or kinds != {dict}
            if stays or _is_by_document(path, values):
                fields[path] = values
            else:
                enter(f"{path}.", values, depth + 1)

    enter("", rows, 1)
    return fields


def _is_by_document(path: str, values: Sequence[Any]) -> bool:
    sample = [one for one in values[:50] if one]
    if not all(isinstance(n, int | float) for one in sample for n in one.values()):
        return False
    named = any(field_for(role, [path]) for role in ("results", "relevant"))
    keys = {key for one in sample for key in one}
    return named or len(keys) > 1.4 * max(map(len, sample), default=0)


def as_text(value: Any) -> str:
    if isinstance(value, list | tuple | Mapping):
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return id_of(value)


def from_records(name: str, records: Sequence[Mapping[str, Any]]) -> Any:
    if not any(records):
        raise InputError(f"{name} is empty: it holds no values.")
    if all(len(record) == 1 for record in records):
        joined = {key: value for record in records for key, value in record.items()}
        if len(joined) == len(records) > 1:
            return joined
    return Records(records)


def plain_content(name: str, records: Records, as_table: bool = False) -> Any:
    """Records that are no log: a table, or the vectors or labels of each id."""
    if records.keyed is not None and not as_table:
        return records.keyed
    top = fields_of(name, records.rows, {key for row in records.rows for key in row})
    nested = [field for field, values in top.items() if is_nested(values)]
    plain = [field for field in top if field not in nested]
    listed = field_for("vector", nested) or field_for("label", nested)
    of_documents = field_for("doc", plain) and (
        field_for("query", plain)
        or all(isinstance(top[one][0], dict) for one in nested)
        or (not listed and any(field_for(role, plain) for role in ("rank", "score", "grade")))
    )
    of_texts = field_for("text", plain) and not listed
    key = key_field(plain)
    repeats = key is not None and len(set(map(id_of, top[key]))) < len(records)
    is_table = of_documents or of_texts or ((as_table or repeats) and not listed)
    if not is_table and (len(nested) == 1 or field_for("vector", nested)):
        values = top[listed or nested[0]]
        return values if key is None else keyed(name, [*map(id_of, top[key])], values)
    fields = fields_of(name, records.rows) if nested else top
    columns = ([*map(as_text, v)] if is_nested(v) else v for v in fields.values())
    return Table.of_values(columns, names=list(fields), unit="record") if fields else top


def keyed(name: str, ids: list[str], values: list[Any]) -> dict[str, Any]:
    by_id: dict[str, Any] = {}
    for number, (key, value) in enumerate(zip(ids, values, strict=True), 1):
        if not key:
            raise InputError(f"{name}, record {number:,} has no id.")
        if by_id.setdefault(key, value) is not value and by_id[key] != value:
            raise InputError(
                f"{name}, record {number:,} repeats the id {quoted(key)} with other values."
            )
    return by_id


def from_arrow(name: str, table: pa.Table) -> Any:
    if not table.num_rows or not table.num_columns:
        raise InputError(f"{name} is empty: it holds no rows.")
    names, index = table.column_names, _index_of(table)
    table = pa.Table.from_arrays([_plain_column(name, c) for c in table.columns], names)
    if len(set(names)) == len(names):  # pandas writes its index last
        table = table.select(index + [n for n in names if n not in index])
    names = table.column_names
    nested = [n for n, f in zip(names, table.schema, strict=True) if pa.types.is_nested(f.type)]
    if not nested:
        return Table(table.columns, names, index_columns=len(index))
    of_a_log = any(column_for(role, nested) is not None for role in ("results", "relevant"))
    if len(nested) == 1 and not of_a_log:
        column = table.column(names.index(nested[0]))
        if (values := _even_vectors(column.combine_chunks())) is not None:
            plain = [n for n in names if n not in nested]
            key = next(iter(index), None) or field_for("id", plain)
            key = field_for("id", [n for n in plain if n not in index]) or key
            return Grid(values, None if key is None else _ids(name, table[key]))
    limits.check_items(
        name, sum(_count_values(c) for column in table.columns for c in column.chunks)
    )
    return Records(table.to_pylist())


def _index_of(table: pa.Table) -> list[str]:
    """The columns that pandas says were its index."""
    said = (table.schema.pandas_metadata or {}).get("index_columns", [])
    return [n for n in table.column_names if n in said or n.startswith("__index_level_")]


def _ids(name: str, column: pa.ChunkedArray) -> Any:
    limits.check_items(name, len(column))
    return text_array(name, [id_of(value) for value in column.to_pylist()])


def _plain_column(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """An extension column as what it stores: a tensor of one dimension is a list of numbers."""
    kind = column.type
    if not isinstance(kind, pa.BaseExtensionType):
        return column
    if sum(side > 1 for side in getattr(kind, "shape", ())) > 1:
        raise InputError(
            f"{name} holds a tensor of {shape_of(kind.shape)} values in each row, where a vector "
            "belongs. Pool or flatten each one, and save it again."
        )
    stored = pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type)
    if kind.extension_name == "arrow.uuid":
        return pa.chunked_array([texts_of(column.to_pylist())])
    return stored


def _count_values(values: pa.Array) -> int:
    """At every depth of lists and records."""
    if pa.types.is_struct(values.type):
        return len(values) + sum(map(_count_values, values.flatten()))
    if pa.types.is_map(values.type):
        return len(values) + _count_values(values.values)
    if pa.types.is_nested(values.type) and hasattr(values, "flatten"):
        return len(values) + _count_values(values.flatten())
    return len(values)


def _even_vectors(lists: pa.Array) -> Any:
    inner = getattr(lists.type, "value_type", pa.null())
    if lists.null_count or not (pa.types.is_floating(inner) or pa.types.is_integer(inner)):
        return None
    lengths = pc.min_max(pc.list_value_length(lists)).as_py()
    if lengths["min"] != lengths["max"]:
        return None
    return np.asarray(lists.flatten()).reshape(len(lists), lengths["max"])


def from_frame(argument: str, frame: Any) -> Any:
    return from_arrow(argument, _arrow(argument, frame))


def _arrow(argument: str, frame: Any) -> pa.Table:
    if isinstance(frame, pa.Table):
        return frame
    labelled = frame.index.name is not None or frame.index.dtype.kind not in "iu"
    columns = {"id": frame.index} if labelled else {}
    if labelled and column_for("query", [str(frame.index.name)]) is not None:
        columns = {str(frame.index.name): frame.index}
    columns |= {str(name): frame.iloc[:, n] for n, name in enumerate(frame.columns)}
    try:
        return pa.table({name: pa.array(values) for name, values in columns.items()})
    except pa.ArrowException as error:
        raise InputError(f"{argument} has a column of mixed types: {error}") from error
