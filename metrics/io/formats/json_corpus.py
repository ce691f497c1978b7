"""A large corpus in JSON Lines, made into a table a stretch of lines at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
from pyarrow import json as arrow_json

from ...errors import InputError
from .. import limits
from ..files import Bytes
from ..headers import field_for
from ..log_fields import log_fields
from ..long_texts import with_long_texts_on_disk
from ..parts import Part
from ..records import Records, is_records, plain_content
from ..stretches import each_parsed, end_of_text, stretches_of
from ..table import Column, Table

_LONGEST_FIRST_LINE = 1 << 20


class _NoCorpusError(Exception):
    pass


def corpus_in(name: str, data: Bytes, values_in: Callable[[bytes], list[Any]]) -> Table | None:
    """None for any other file, and for one with a fault, which the general reader then names."""
    if data[:1] != b"{" or data.find(b"}\n", 0, _LONGEST_FIRST_LINE) < 0:
        return None
    headers: list[list[str]] = []

    def pieces() -> Iterator[list[Column]]:
        spans = stretches_of(data, stop=end_of_text(data))
        first = values_in(data[spans[0]])
        names, schema = _texts(name, first).names, pa.schema(_strings_like(first[0]))

        def parse(span: slice) -> Table:
            table = _by_arrow(data[span], schema)
            return table if table and table.names == names else _texts(name, values_in(data[span]))

        for table in each_parsed(data, parse, spans):
            headers.append(table.names or [])
            yield [table.texts(at) for at in range(table.width)]

    try:
        kept = with_long_texts_on_disk(pieces())
    except (_NoCorpusError, InputError, RecursionError):
        return None
    named = [dict(zip(*pair, strict=True)) for pair in zip(headers, kept, strict=True)]
    names = list(dict.fromkeys(field for header in headers for field in header))
    limits.check_items(name, len(names) * sum(len(piece[0]) for piece in kept), 4)
    columns = [pa.chunked_array([_filled(piece, field) for piece in named]) for field in names]
    return Table(columns, names, unit="record")


def _strings_like(record: dict[str, Any]) -> list[tuple[str, pa.DataType]]:
    return [
        (key, pa.struct(_strings_like(value)) if isinstance(value, dict) else pa.string())
        for key, value in record.items()
    ]


def _by_arrow(text: bytes, schema: pa.Schema) -> Table | None:
    """Far faster, for lines that have only these fields, once each, and strings in them."""
    if not text.startswith(b"{"):
        return None
    try:
        table = arrow_json.read_json(
            pa.BufferReader(text),
            arrow_json.ReadOptions(use_threads=False, block_size=len(text) + 1),
            arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    columns = [column.combine_chunks() for column in table.columns]
    return Table(columns, table.column_names) if not any(c.null_count for c in columns) else None


def _texts(name: str, rows: list[Any]) -> Table:
    """Records that have a text, and are neither queries nor a log."""
    if is_records(rows) and not log_fields(Part(name, Records(rows))):
        table = plain_content(name, Records(rows))
        if isinstance(table, Table) and _is_of_texts(table.names or []):
            return table
    raise _NoCorpusError


def _is_of_texts(names: list[str]) -> bool:
    return bool(field_for("text", names)) and not field_for("query", names)


def _filled(piece: dict[str, Column], field: str) -> Column:
    return piece[field] if field in piece else pa.repeat("", len(next(iter(piece.values()))))
