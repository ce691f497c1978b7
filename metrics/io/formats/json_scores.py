"""A large ``{query: {document: score}}``, read a few queries at a time into the arrays of a run.

Nothing is refused here. Whatever is unusual is left to the general reader, which has the messages.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ... import ragged
from ...ragged import Array
from ...threads import in_order
from .. import progress
from ..entry_lists import Flat, Flattened
from ..files import Bytes, release_pages
from ..table import Column, blanks_in

_MOST_WRAPPED = 64  # the entries of a mapping that may bundle runs, as MTEB's does its splits
_BYTES_AT_ONCE = 1 << 19
_OPENING_OF_SCORES = re.compile(rb'\{\s*(\}|"([^"\\]|\\.)*+"\s*:\s*[-\d])')
_AROUND_A_SCORE = '":,{} \t\n'


class _UnusualError(Exception):
    pass


class _Key:
    """Equal only to itself, so that a key which is given twice stays twice."""

    def __init__(self, _: type, name: str) -> None:
        self.name = name


_ENTRIES = msgspec.json.Decoder(dict[_Key, msgspec.Raw], dec_hook=_Key)


class _Scores(Flattened):
    """One query is decoded again when it is asked for, with its numbers as they are written."""

    def __init__(self, queries: Mapping[str, msgspec.Raw]) -> None:
        self._queries, self.flat = queries, _flat(queries)

    def __getitem__(self, query: str) -> Any:
        return json.loads(bytes(self._queries[query]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._queries)

    def __len__(self) -> int:
        return len(self._queries)


class _Sample(dict[str, Any]):
    """One query, which stands for its run while the wrapping is taken off."""

    def __init__(self, whole: _Scores) -> None:
        query = list(whole)[int(np.flatnonzero(whole.flat.lengths)[0])]
        super().__init__({query: whole[query]})
        self.whole = whole


def contents_with_scores(
    data: Bytes, least: int, parsed: Callable[[bytes], Any], unwrap: Callable[[Any], dict[str, Any]]
) -> dict[str, Any] | None:
    """The members of a file whose bulk is scores by query, or None for any other file.

    Values of under ``least`` bytes, such as the name of the model, are simply ``parsed``.
    """
    samples: list[_Sample] = []

    def value_of(text: Any) -> Any:
        if len(text) < least:
            return parsed(bytes(text))
        entries = _entries(text)
        if all(map(_OPENING_OF_SCORES.match, entries.values())):
            samples.append(_Sample(_Scores(entries)))
            return samples[-1]
        if len(entries) > _MOST_WRAPPED:
            raise _UnusualError
        return {key: value_of(entry) for key, entry in entries.items()}

    try:
        contents = unwrap(value_of(data))
    except (_UnusualError, msgspec.MsgspecError, ValueError, RecursionError):
        return None
    finally:
        release_pages(data, 0, len(data))
    runs = {member: one.whole for member, one in contents.items() if isinstance(one, _Sample)}
    return contents | runs if len(runs) == len(samples) else None


def _entries(text: Any) -> dict[str, msgspec.Raw]:
    pairs = _ENTRIES.decode(text)
    entries = {key.name: value for key, value in pairs.items()}
    if len(entries) < len(pairs):
        raise _UnusualError
    return entries


def _flat(queries: Mapping[str, msgspec.Raw]) -> Flat:
    texts = list(queries.values())
    ends = ragged.offsets_of(np.array([*map(len, texts)]))
    starts = np.unique(ends.searchsorted(np.arange(0, ends[-1], _BYTES_AT_ONCE))).tolist()
    batches = [texts[a:b] for a, b in pairwise([*starts, len(texts)]) if a < b]
    pieces = list(progress.counting(in_order(_columns, batches), len(batches)))
    if not any(len(piece.doc) for piece in pieces):
        raise _UnusualError
    lengths, docs, scores = zip(*pieces, strict=True)
    return Flat(np.concatenate(lengths), pa.chunked_array(docs), np.concatenate(scores))


def _columns(queries: list[msgspec.Raw]) -> Flat:
    """They are known to be valid JSON. So ids stand in quotation marks, and scores between ids."""
    text = b"".join(queries)
    ends = ragged.offsets_of(np.array([*map(len, queries)]))
    has_escapes = b"\\" in text
    bare = text.replace(b"\\\\", b"__").replace(b'\\"', b"__") if has_escapes else text
    cuts = np.append(np.flatnonzero(np.frombuffer(bare, np.uint8) == ord('"')), len(text))
    offsets = cuts.searchsorted(ends) // 2
    cuts[:-1:2] += 1
    buffers = [None, pa.py_buffer(cuts), pa.py_buffer(text)]
    cells = pa.Array.from_buffers(pa.large_string(), len(cuts) - 1, buffers)
    ids = np.arange(0, len(cells), 2)
    score = np.asarray(pc.ascii_trim(cells.take(ids + 1), _AROUND_A_SCORE).cast(pa.float64()))
    doc = cells.take(ids).cast(pa.string())
    if has_escapes:
        doc = _unescaped(doc)
    if blanks_in(doc) or not np.isfinite(score).all() or _repeats_an_id(doc, offsets):
        raise _UnusualError
    return Flat(np.diff(offsets), doc, score)


def _unescaped(ids: Column) -> Column:
    escaped = pc.match_substring(ids, "\\")
    meant = [msgspec.json.decode(f'"{one}"') for one in ids.filter(escaped).to_pylist()]
    return pc.replace_with_mask(ids, escaped, pa.array(meant, pa.string()))


def _repeats_an_id(doc: Column, offsets: Array) -> bool:
    pairs = np.sort(ragged.owners(offsets) * len(doc) + np.asarray(doc.dictionary_encode().indices))
    return bool((pairs[1:] == pairs[:-1]).any())
