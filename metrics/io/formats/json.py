"""JSON and JSON Lines.

Python's own parser reads any such file, NaN included, and words its faults. The two forms that
come by the gigabyte go through msgspec and Arrow a chunk at a time, and are held as arrays.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ... import memory, ragged, threads
from ...errors import InputError
from ...formatting import quoted
from ...ragged import Array
from .. import limits, progress
from ..chunks import each_parsed, end_of_text, line_chunks
from ..disk import Bytes, release_pages, with_long_texts_on_disk
from ..files import File, damaged
from ..table import Column, Table, factorize, texts_of
from .base import Format, NumbersByKey, Parsed

RESULTS_MARK = "rankscope_results"  # the first key of saved results, with the format's number
RESULTS_FORM = "saved results"
_OPENING = re.compile(
    rb'(?:\s*(?:#|//)[^\n]*\n)*\s*(?:\{\s*(?:["\'}]|$)|\[\s*(?:[\[\]{"\'\d-]|NaN|$))'
)
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//).*$", re.M)
_LONE_SURROGATE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.I)
_NEXT_VALUE = re.compile(r"\S")
_OPENING_OF_NUMBERS = re.compile(rb'\{\s*(\}|"([^"\\]|\\.)*+"\s*:\s*[-\d])')
_LARGE = 1 << 20  # bytes
_MOST_WRAPPED = 64  # the entries of a mapping that bundles large ones, as MTEB's does its splits
_KEYS_AT_ONCE = 64
_COPIES_AS_OBJECTS = 8  # the memory that Python's values take on top, in sizes of the file


class _Key:
    """Equal only to itself, so that a key which is given twice stays twice."""

    def __init__(self, _: type, name: str) -> None:
        self.name = name


_ENTRIES = msgspec.json.Decoder(dict[_Key, msgspec.Raw], dec_hook=_Key)
_FLAT_RECORDS = msgspec.json.Decoder(dict[str, str | int | dict[str, str | int]])


def _parse(file: File) -> Parsed:
    name, data = file.name, file.data
    quick_readers = [_large_lines, _large_mapping] if len(data) >= _LARGE else []
    for read_large in quick_readers:
        try:
            return Parsed("JSON", read_large(name, data))
        except (msgspec.MsgspecError, pa.ArrowInvalid, RecursionError):
            release_pages(data)
    with memory.reserved(f"Reading {name}", _COPIES_AS_OBJECTS * len(data)):
        return Parsed("JSON", _any_json(name, data))


def _any_json(name: str, data: Bytes) -> Any:
    """Return one value; or a list of them, if several follow each other."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) == len(pairs):
            return mapping
        for key, value in pairs:
            if mapping[key] != value:
                raise InputError(
                    f"{name} gives the key {quoted(key)} twice, with different values."
                )
        return mapping

    text = str(data, "utf-8")
    if "#" in text or "//" in text:
        text = _COMMENT_LINE.sub("", text)
    if "\\ud" in text or "\\uD" in text:  # half a character cannot be shown, so keep its escape
        text = _LONE_SURROGATE.sub(lambda match: f"\\{match[1]}" if match[1] else match[0], text)
    limits.check_items(name, text.count("[") + text.count("{"))
    decoder = json.JSONDecoder(object_pairs_hook=without_repeats)
    values: list[Any] = []
    at = 0
    try:
        while start := _NEXT_VALUE.search(text, at):
            if len(values) == 1:
                limits.check_line_length(name, data)
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except RecursionError:
        limits.check_depth(name, np.inf)
    except json.JSONDecodeError as error:
        hint = "" if text[error.pos :].strip() else " Is it cut short?"
        raise InputError(
            f"{name}, line {error.lineno:,}, column {error.colno:,} is not valid JSON: "
            f"{re.sub('( starting)? at$', '', error.msg)}.{hint}"
        ) from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{name} holds a number with too many digits.") from error
    return values[0] if len(values) == 1 else values


def _large_mapping(name: str, data: Any) -> Any:
    """Return a mapping whose bulk is ``{key: {key: number}}``, perhaps inside others."""
    if len(data) < _LARGE:
        return _any_json(name, bytes(data))
    pairs = _ENTRIES.decode(data)
    entries = {key.name: text for key, text in pairs.items()}
    if len(entries) == len(pairs) and all(map(_OPENING_OF_NUMBERS.match, entries.values())):
        return _numbers_by_key(entries)
    if len(entries) < len(pairs) or len(entries) > _MOST_WRAPPED:
        raise msgspec.ValidationError
    for text in entries.values():  # so that a fault is named with its place in the whole file
        if len(text) < _LARGE:
            msgspec.json.decode(text)
    return {key: _large_mapping(name, text) for key, text in entries.items()}


def _numbers_by_key(entries: dict[str, msgspec.Raw]) -> NumbersByKey:
    texts = list(entries.values())
    batches = [texts[span] for span in threads.spans(len(texts), _KEYS_AT_ONCE)]
    parsed = progress.counting(threads.in_order(_keys_and_numbers, batches), len(batches))
    lengths, keys, numbers = zip(*parsed, strict=True)
    offsets = ragged.offsets_of(np.concatenate(lengths)).tolist()
    spans = {key: slice(*ends) for key, ends in zip(entries, pairwise(offsets), strict=True)}
    return NumbersByKey(spans, pa.chunked_array(keys), np.concatenate(numbers))


def _keys_and_numbers(objects: list[msgspec.Raw]) -> tuple[Array, Column, Array]:
    """Return the size of each ``{key: number}``, and all their keys and numbers.

    They are known to be valid JSON, so a cut at each quote leaves keys and numbers in turn.
    """
    decoded = [str(text, "utf-8") for text in objects]
    has_escapes = any("\\" in text for text in decoded)
    texts = texts_of(decoded)
    if has_escapes:
        texts = pc.replace_substring(texts, r"\\", r"\u005c")
        texts = pc.replace_substring(texts, r"\"", r"\u0022")
    pieces = pc.split_pattern(texts, '"')
    lengths = np.asarray(pc.list_value_length(pieces)) // 2
    owners = np.repeat(np.arange(len(objects)), lengths)
    places = 2 * np.arange(len(owners)) + owners + 1  # after each object's opening brace
    keys = pieces.values.take(places)
    numbers = pc.ascii_trim(pieces.values.take(places + 1), ":,} \t\r\n").cast(pa.float64())
    if has_escapes and len(keys):
        keys = texts_of(msgspec.json.decode('["' + '","'.join(keys.to_pylist()) + '"]'))
    distinct, codes = factorize(keys)
    pairs = np.sort(owners * len(distinct) + codes)
    if (pairs[1:] == pairs[:-1]).any() or np.isinf(numbers).any():
        raise msgspec.ValidationError  # the general reader names the fault
    return lengths, keys, np.asarray(numbers)


def _large_lines(name: str, data: Bytes) -> Table:
    """Return JSON Lines of texts and whole numbers, such as a corpus, as a table."""
    first_end = data.find(b"\n")
    if data[:1] != b"{" or data[first_end - 1 : first_end + 2] != b"}\n{":
        raise msgspec.ValidationError
    headers: list[list[str]] = []

    def parse(chunk: slice) -> dict[str, Column]:
        return dict(_columns("", _FLAT_RECORDS.decode_lines(data[chunk])))

    def chunks() -> Iterator[list[Column]]:
        for columns in each_parsed(data, parse, line_chunks(data, stop=end_of_text(data))):
            if columns:
                headers.append(list(columns))
                yield list(columns.values())

    kept = with_long_texts_on_disk(name, len(data), chunks())
    names = list(dict.fromkeys(chain.from_iterable(headers)))
    limits.check_items(name, len(names) * sum(len(columns[0]) for columns in kept), 4)
    filled: dict[str, list[Column]] = {field: [] for field in names}
    for header, columns in zip(headers, kept, strict=True):
        by_field = dict(zip(header, columns, strict=True))
        for field in names:
            filled[field].append(
                by_field[field] if field in by_field else pa.repeat("", len(columns[0]))
            )
    return Table([*map(pa.chunked_array, filled.values())], names, unit="record")


def _columns(prefix: str, records: list[Any]) -> Iterator[tuple[str, Column]]:
    keys = dict.fromkeys(chain.from_iterable(records))
    if len(keys) > _MOST_WRAPPED:  # they are ids, and no fields
        raise msgspec.ValidationError
    for key in keys:
        values = [record.get(key, "") for record in records]
        if dict not in set(map(type, values)):
            yield prefix + key, texts_of(values)
        elif key == "metadata" and all(isinstance(value, dict) or not value for value in values):
            yield from _columns(f"{key}.", [value or {} for value in values])
        else:
            raise msgspec.ValidationError


def _parse_results(file: File) -> Parsed:
    limits.check_items(file.name, len(file.data), _COPIES_AS_OBJECTS)
    with damaged(file.name, RESULTS_FORM):
        return Parsed(RESULTS_FORM, json.loads(bytes(file.data)))


JSON = Format(lambda file: bool(_OPENING.match(file.data)), _parse)
RESULTS = Format(lambda file: f'"{RESULTS_MARK}"'.encode() in file.data[:64], _parse_results)
