"""Rows with named fields, from JSON Lines, Parquet or a data frame, as simpler contents."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import a_few, quoted, shape_of
from . import limits
from .arrays import text_array
from .grid import Grid
from .headers import column_for, field_for, id_field
from .table import Table, id_of, texts_of


class Log(dict[str, Any]):
    """A RAG log's rankings by query, with what else its records say."""

    fields: Table
    query_texts: dict[str, str]
    doc_texts: dict[str, str]


def is_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, Mapping) for v in value)


def is_one_record(value: Any) -> bool:
    """True for JSON Lines with a single line."""
    key = field_for("query", value) if isinstance(value, dict) else None
    return key is not None and len(value) > 1 and not isinstance(value[key], list | dict)


def from_records(name: str, records: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    fields = list(dict.fromkeys(key for record in records for key in record))
    if not fields:
        raise InputError(f"{name} is empty: it holds no values.")
    if all(len(record) == 1 for record in records) and len(fields) == len(records) > 1:
        return {"": {key: value for record in records for key, value in record.items()}}
    limits.check_items(name, len(fields) * len(records), 16)  # a field that one has, all get
    return _from_columns(name, {f: [record.get(f) for record in records] for f in fields})


def from_arrow(name: str, table: pa.Table) -> dict[str, Any]:
    if not table.num_rows or not table.num_columns:
        raise InputError(f"{name} is empty: it holds no rows.")
    names = table.column_names
    table = pa.Table.from_arrays([_plain_column(name, c) for c in table.columns], names)
    index = [n for n in names if n.startswith("__index_level_")]  # pandas writes its index last
    if len(set(names)) == len(names):
        table = table.select(index + [n for n in names if n not in index])
    names = table.column_names
    nested = [
        n for n, field in zip(names, table.schema, strict=True) if pa.types.is_nested(field.type)
    ]
    if not nested:
        return {"": Table(table.columns, names)}
    if len(nested) == 1 and column_for("results", nested) is None:
        vectors = table[nested[0]].combine_chunks()
        if (values := _even_vectors(vectors)) is not None and column_for(
            "relevant", nested
        ) is None:
            plain = [n for n in names if n not in nested]
            at = column_for("id", plain)
            ids = None if at is None else _ids(name, table[plain[at]])
            return {"": Grid(values, ids)}
    limits.check_items(
        name, sum(_count_values(c) for column in table.columns for c in column.chunks)
    )
    return _from_columns(name, table.to_pydict())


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


def _from_columns(name: str, columns: dict[str, list[Any]]) -> dict[str, Any]:
    nested = [f for f, values in columns.items() if any(isinstance(v, list | dict) for v in values)]
    plain = [field for field in columns if field not in nested]

    lists = {role: field for role in ("results", "relevant") if (field := field_for(role, nested))}
    of_documents = field_for("doc", plain) and field_for("query", plain)
    of_texts = field_for("text", plain) and not any(
        field_for(r, nested) for r in ("vector", "label")
    )
    if plain and (not nested or (not lists and (of_documents or of_texts))):
        table = Table.of_values((columns[field] for field in plain), names=plain, unit="record")
        return {"": table}

    query, own_id = field_for("query", plain), field_for("id", plain)
    key = own_id if own_id and (not query or "id" not in query.lower()) else query
    ids = None if key is None else [id_of(value) for value in columns[key]]
    if not lists:
        field = field_for("vector", nested) or field_for("label", nested) or nested[0]
        if len(nested) > 1 and field_for("vector", nested) is None:
            raise InputError(
                f"{name} has several fields that hold lists ({a_few(nested)}). "
                'Name the one to read "vector", "retrieved" or "relevant".'
            )
        return {"": columns[field] if ids is None else _keyed(name, ids, columns[field])}
    if ids is None:
        raise InputError(f'{name} has no "query_id" field. Its fields are {a_few(columns, 12)}.')

    members: dict[str, Any] = {}
    if "results" in lists:
        rankings = columns[lists["results"]]
        if scores := field_for("scores", nested):
            rankings = [
                _scored(name, *row) for row in zip(ids, rankings, columns[scores], strict=True)
            ]
        system = field_for("system", plain)
        systems = [id_of(value) for value in columns[system]] if system else [""] * len(ids)
        for label in dict.fromkeys(systems):
            rows = [row for row, other in enumerate(systems) if other == label]
            log = members[label or "run"] = Log(
                _keyed(name, [ids[r] for r in rows], [rankings[r] for r in rows])
            )
            facts = {f: [columns[f][r] for r in rows] for f in plain if f not in (key, system)}
            log.fields = Table.of_values(
                [[ids[r] for r in rows], *facts.values()], names=["query_id", *facts], unit="record"
            )
            asked = facts.get(field_for("text", facts) or "", [])
            log.query_texts = {ids[r]: id_of(text) for r, text in zip(rows, asked, strict=False)}
            log.doc_texts = _document_texts(columns, lists["results"], rows)
    if "relevant" in lists:
        members["qrels"] = _keyed(name, ids, columns[lists["relevant"]])
    return members if len(members) > 1 else {"": next(iter(members.values()))}


def _document_texts(
    columns: dict[str, list[Any]], retrieved: str, rows: list[int]
) -> dict[str, str]:
    """From a list parallel to the ids, or from the retrieved records themselves."""
    parallel = field_for("texts", (field for field in columns if field != retrieved))
    texts: dict[str, str] = {}
    for row in rows:
        listed = columns[retrieved][row] if isinstance(columns[retrieved][row], list) else []
        given = columns[parallel][row] if parallel else None
        if isinstance(given, list) and len(given) == len(listed):
            texts.update(zip(map(id_of, listed), map(id_of, given), strict=True))
        elif listed and isinstance(listed[0], Mapping):
            for item in (item for item in listed if isinstance(item, Mapping)):
                key = id_field(item)
                if key and (text := field_for("text", (field for field in item if field != key))):
                    texts[id_of(item[key])] = id_of(item[text])
    return texts


def _scored(name: str, query: str, documents: Any, scores: Any) -> Any:
    if not (isinstance(documents, list) and isinstance(scores, list)):
        return documents
    if len(documents) != len(scores):
        raise InputError(
            f"{name}: the query {quoted(query)} has {len(documents)} ids but {len(scores)} scores."
        )
    return list(zip(documents, scores, strict=True))


def _keyed(name: str, ids: list[str], values: list[Any]) -> dict[str, Any]:
    keyed: dict[str, Any] = {}
    for number, (key, value) in enumerate(zip(ids, values, strict=True), 1):
        if not key:
            raise InputError(f"{name}, record {number:,} has no id.")
        if keyed.setdefault(key, value) is not value and keyed[key] != value:
            raise InputError(
                f"{name}, record {number:,} repeats the id {quoted(key)} with other values."
            )
    return keyed


def from_frame(argument: str, frame: Any) -> dict[str, Any]:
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
