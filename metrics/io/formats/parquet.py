"""Parquet. Its encodings store a repeated value once, so its size is measured before it is read."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...limit import MEGABYTE
from .. import limits
from ..files import File, damaged
from .base import Format, Parsed

_VALUE_BYTES = {"BOOLEAN": 4, "INT32": 4, "FLOAT": 4, "INT96": 12}  # any other takes 8
_BATCH_BYTES = 64 * MEGABYTE
_FEWEST_ROWS = 16


def _parse(file: File) -> Parsed:
    from pyarrow import parquet

    with damaged(file.name, "Parquet"):
        source = parquet.ParquetFile(pa.BufferReader(file.data))
        size = sum(_declared_size(source, column, chunk) for _, column, chunk in _chunks(source))
        limits.check_unpacked(file.name, size)
        for more in _text_sizes(file, source):
            size += more
            limits.check_unpacked(file.name, size)
        table = source.read()
        table.validate(full=True)
        return Parsed("Parquet", table)


def _chunks(source: Any) -> Iterator[tuple[int, int, Any]]:
    for group in range(source.num_row_groups):
        chunks = source.metadata.row_group(group)
        for column in range(chunks.num_columns):
            yield group, column, chunks.column(column)


def _declared_size(source: Any, column: int, chunk: Any) -> int:
    each = max(_VALUE_BYTES.get(chunk.physical_type, 8), source.schema.column(column).length)
    return int(max(chunk.total_uncompressed_size, each * chunk.num_values))


def _text_sizes(file: File, source: Any) -> Iterator[int]:
    """Yield the bytes of the texts that the file does not spell out, without holding them all."""
    from pyarrow import parquet

    texts = [chunk for chunk in _chunks(source) if chunk[2].physical_type == "BYTE_ARRAY"]
    columns = sorted({column for _, column, _ in texts})
    coded = parquet.ParquetFile(
        pa.BufferReader(file.data), metadata=source.metadata, read_dictionary=columns
    )
    for group, column, chunk in texts:
        if "DELTA_BYTE_ARRAY" in chunk.encodings:  # each text may repeat the one before
            rows = max(_BATCH_BYTES // max(chunk.total_uncompressed_size, 1), _FEWEST_ROWS)
            yield from (b.nbytes for b in source.reader.iter_batches(rows, [group], [column]))
        elif any("DICTIONARY" in encoding for encoding in chunk.encodings):
            values = coded.reader.read_row_group(group, [column]).column(0)
            yield sum(map(_decoded_size, values.chunks))


def _decoded_size(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    if isinstance(values, pa.ExtensionArray):
        return _decoded_size(values.storage)
    if pa.types.is_struct(values.type):
        return sum(map(_decoded_size, values.flatten()))
    return _decoded_size(values.values) if pa.types.is_nested(values.type) else int(values.nbytes)


PARQUET = Format(lambda file: file.starts_with(b"PAR1") and b"\0" in file.data[-8:], _parse)
