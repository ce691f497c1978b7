"""A large corpus in JSON Lines, made into a table a stretch of lines at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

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
        for table in each_parsed(data, lambda span: _texts(name, values_in(data[span])), spans):
            headers.append(table.names or [])
            yield [table.texts(at) for at in range(table.width)]

    try:
        kept = with_long_texts_on_disk(pieces())
    except (_NoCorpusError, InputError):
        return None
    named = [dict(zip(*pair, strict=True)) for pair in zip(headers, kept, strict=True)]
    names = list(dict.fromkeys(field for header in headers for field in header))
    limits.check_items(name, len(names) * sum(len(piece[0]) for piece in kept), 4)
    columns = [pa.chunked_array([_filled(piece, field) for piece in named]) for field in names]
    return Table(columns, names, unit="record")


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
