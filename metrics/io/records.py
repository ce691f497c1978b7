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
from .fields import field_for, key_field
from .grid import Grid
from .table import Column, Table, id_of, texts_of

Fields = dict[str, list[Any]]  # each field's value in every record, by its dotted path
_DEEPEST_PATH = 16
_SAMPLE = 50


@dataclass(frozen=True, eq=False)
class Records:
    """As the file has them, before any field has a role."""

    rows: Sequence[Mapping[str, Any]]
    keyed: Mapping[str, Any] | None = None  # the mapping that they were made from, if any

    def __len__(self) -> int:
        return len(self.rows)


def is_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, Mapping) for v in value)


def is_nested(values: Sequence[Any]) -> bool:
    return any(issubclass(kind, list | tuple | Mapping) for kind in set(map(type, values)))


def fields_of(name: str, rows: Sequence[Any], whole: Collection[str] = ()) -> Fields:
    """The paths in ``whole`` are not entered, nor is a mapping from documents to numbers."""
    fields: Fields = {}

    def enter(prefix: str, records: Sequence[Any], depth: int) -> None:
        keys = dict.fromkeys(key for record in records if record for key in record)
        limits.check_items(name, (len(fields) + len(keys)) * len(records), 16)
        for key in keys:
            path = f"{prefix}{key}"
            values = [record.get(key) if record else None for record in records]
            are_records = set(map(type, values)) - {type(None)} == {dict}
            may_enter = are_records and path not in whole and depth < _DEEPEST_PATH
            if may_enter and not _is_by_document(path, values):
                enter(f"{path}.", values, depth + 1)
            else:
                fields[path] = values

    enter("", rows, 1)
    return fields


def _is_by_document(path: str, mappings: Sequence[Any]) -> bool:
    sample = [mapping for mapping in mappings[:_SAMPLE] if mapping]
    if not all(isinstance(n, int | float) for mapping in sample for n in mapping.values()):
        return False
    is_named_so = any(field_for(role, [path]) for role in ("results", "relevant"))
    keys = {key for mapping in sample for key in mapping}
    return is_named_so or len(keys) > 1.4 * max(map(len, sample), default=0)


def as_text(value: Any) -> str:
    if isinstance(value, list | tuple | Mapping):
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return id_of(value)


def column_of(values: list[Any]) -> Column:
    if set(map(type, values)) == {float}:
        return pa.array(values, pa.float64())
    return texts_of([*map(as_text, values)] if is_nested(values) else values).fill_null("")


def table_of(fields: Fields) -> Table:
    return Table([*map(column_of, fields.values())], list(fields), unit="record")


def from_records(name: str, records: Sequence[Mapping[str, Any]]) -> Any:
    """Records of one key each are the lines of one mapping."""
    if not any(records):
        raise InputError(f"{name} is empty: it holds no values.")
    if all(len(record) == 1 for record in records):
        joined = {key: value for record in records for key, value in record.items()}
        if len(records) > 1 and len(joined) == len(records):
            return joined
    return Records(records)


def plain_content(name: str, records: Records, as_table: bool = False) -> Any:
    """Return records that are no log: as a table, or as the vector or the labels of each id."""
    if records.keyed is not None and not as_table:
        return records.keyed
    top = fields_of(name, records.rows, {key for row in records.rows for key in row})
    nested = [field for field, values in top.items() if is_nested(values)]
    plain = [field for field in top if field not in nested]
    key = key_field(plain)
    listed = field_for("vector", nested) or field_for("label", nested)
    repeats = key is not None and len(set(map(id_of, top[key]))) < len(records)
    if field_for("doc", plain) and field_for("query", plain):
        listed = None
    elif not listed and len(nested) == 1 and isinstance(top[nested[0]][0], list):
        roles = ("text", "rank", "score", "grade")
        says_more = as_table or repeats or any(field_for(role, plain) for role in roles)
        listed = None if says_more else nested[0]
    if listed:
        return top[listed] if key is None else _by_id(name, [*map(id_of, top[key])], top[listed])
    fields = fields_of(name, records.rows) if nested else top
    return table_of(fields) if fields else top


def _by_id(name: str, ids: list[str], values: list[Any]) -> dict[str, Any]:
    by_id: dict[str, Any] = {}
    for number, (key, value) in enumerate(zip(ids, values, strict=True), 1):
        if not key:
            raise InputError(f"{name}, record {number:,} has no id.")
        if by_id.setdefault(key, value) is not value and by_id[key] != value:
            raise InputError(
                f"{name}, record {number:,} repeats the id {quoted(key)} with other values."
            )
    return by_id


def from_frame(argument: str, frame: Any) -> Table | Grid | Records:
    if isinstance(frame, pa.Table):
        return from_arrow(argument, frame)
    columns = {}
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        columns[field_for("query", [str(frame.index.name)]) or "id"] = frame.index
    columns |= {str(name): frame.iloc[:, at] for at, name in enumerate(frame.columns)}
    try:
        table = pa.table({name: pa.array(values) for name, values in columns.items()})
    except pa.ArrowException as error:
        raise InputError(f"{argument} has a column of mixed types: {error}") from error
    return from_arrow(argument, table)


def from_arrow(name: str, table: pa.Table) -> Table | Grid | Records:
    if not table.num_rows or not table.num_columns:
        raise InputError(f"{name} is empty: it holds no rows.")
    names = table.column_names
    said = (table.schema.pandas_metadata or {}).get("index_columns", [])
    index = [field for field in names if field in said or field.startswith("__index_level_")]
    table = pa.Table.from_arrays([_stored_column(name, c) for c in table.columns], names)
    if len(set(names)) == len(names):  # pandas writes its index last
        table = table.select(index + [field for field in names if field not in index])
    nested = [field.name for field in table.schema if pa.types.is_nested(field.type)]
    if not nested:
        return Table(table.columns, table.column_names, index_columns=len(index))
    of_a_log = any(field_for(role, nested) for role in ("results", "relevant"))
    if len(nested) == 1 and not of_a_log:
        column = table.column(table.column_names.index(nested[0]))
        if (vectors := _even_vectors(column.combine_chunks())) is not None:
            others = [field for field in names if field not in (*nested, *index)]
            key = field_for("id", others) or next(iter(index), None)
            return Grid(vectors, None if key is None else Table([table[key]]).id_array(name, 0))
    limits.check_items(
        name, sum(_count_values(c) for column in table.columns for c in column.chunks)
    )
    return Records(table.to_pylist())


def _stored_column(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return an extension column as what it stores: a tensor is then a list of numbers."""
    kind = column.type
    if not isinstance(kind, pa.BaseExtensionType):
        return column
    if sum(side > 1 for side in getattr(kind, "shape", ())) > 1:
        raise InputError(
            f"{name} holds a tensor of {shape_of(kind.shape)} values in each row, where a vector "
            "belongs. Pool or flatten each one, and save it again."
        )
    if kind.extension_name == "arrow.uuid":
        return pa.chunked_array([texts_of(column.to_pylist())])
    return pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type)


def _count_values(values: pa.Array) -> int:
    """Count at every depth of lists and records."""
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
