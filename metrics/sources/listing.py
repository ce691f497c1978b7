"""A run's entries in ranked order, each document once, and where the judged ones stand."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import ragged
from ..io.runs import Entries
from ..io.table import Column, factorize, joined
from ..ragged import Array
from ..threads import in_order

# Ids are matched a few queries at a time: a hash table of all of them would be ten times slower.
_PIECE_ENTRIES = 1 << 15
_SCATTERING = np.uint64(0x9E3779B97F4A7C15)  # sends neighbouring queries far apart


class Judged(NamedTuple):
    """Judgments, sorted by query."""

    query: Array
    doc: Column
    grade: Array


@dataclass(frozen=True)
class RankedRun:
    offsets: Array
    doc: Column
    score: Array | None
    listed: Array | None  # sorts a query's entries as their ranks and lines do, if any have moved
    entry: Array  # of each judgment; -1 if its document is not listed
    repeating: Array  # the query of each repeat that was removed
    repeated: Column  # and its document
    contradicting: Array  # the query of each rank that its score contradicts
    origin: Array | None  # each entry's place in the run, if that has passages or chunks


class _Piece(NamedTuple):
    doc: Column  # in ranked order
    score: Array | None
    listed: Array | slice  # a slice if every entry stays where it was
    entry: Array
    repeating: Array
    repeated: Column
    contradicting: Array
    kept: Array | slice


def query_spans(offsets: Array, entries: int) -> list[slice]:
    """Return ranges of whole queries, with about this many entries each."""
    marks = np.searchsorted(offsets, np.arange(entries, offsets[-1], entries))
    return [slice(*ends) for ends in pairwise(np.unique([0, *marks, len(offsets) - 1]).tolist())]


def ranked_run(run: Entries, queries: int, judged: Judged) -> RankedRun:
    """``queries`` counts those of the run, and after them those that only the qrels have."""
    stretches = (
        run.query[at : at + _PIECE_ENTRIES + 1] for at in range(0, len(run.query), _PIECE_ENTRIES)
    )
    is_grouped = all(_is_sorted([stretch]) for stretch in stretches)
    grouping = slice(None) if is_grouped else np.argsort(run.query, kind="stable")
    query = run.query[grouping]
    doc = _taken(run.doc, grouping)
    score, rank = (None if column is None else column[grouping] for column in (run.value, run.rank))
    offsets, judged_offsets = (ragged.offsets_by(q, queries) for q in (query, judged.query))

    def work(rows: slice) -> _Piece:
        entries, theirs = (
            slice(ends[rows.start], ends[rows.stop]) for ends in (offsets, judged_offsets)
        )
        scores, ranks = (None if column is None else column[entries] for column in (score, rank))
        return _piece(
            query[entries], doc[entries], scores, ranks, Judged(*(c[theirs] for c in judged))
        )

    spans = query_spans(offsets, _PIECE_ENTRIES)
    pieces = list(in_order(work, spans))
    repeating = np.concatenate([piece.repeating for piece in pieces])
    final = offsets - ragged.offsets_by(repeating, queries)
    listed = None
    if not all(isinstance(piece.listed, slice) for piece in pieces):
        doc = joined([piece.doc for piece in pieces])
        score = None if score is None else np.concatenate([piece.score for piece in pieces])
        listed = np.concatenate([_indices(piece.listed, len(piece.doc)) for piece in pieces])
    entry = [
        np.where(piece.entry < 0, -1, piece.entry + final[rows.start])
        for piece, rows in zip(pieces, spans, strict=True)
    ]
    origin = None
    if run.passage is not None or run.chunk is not None:
        places = _indices(grouping, len(query))
        origin = np.concatenate(
            [
                places[offsets[rows.start] : offsets[rows.stop]][piece.kept]
                for piece, rows in zip(pieces, spans, strict=True)
            ]
        )
    return RankedRun(
        final,
        doc,
        score,
        listed,
        np.concatenate(entry),
        repeating,
        joined([piece.repeated for piece in pieces]),
        np.concatenate([piece.contradicting for piece in pieces]),
        origin,
    )


def _piece(
    query: Array, doc: Column, score: Array | None, rank: Array | None, judged: Judged
) -> _Piece:
    by_listing = [query] if rank is None else [query, rank]
    kept = listing = _order_by(by_listing)
    listed: Array | slice = slice(None)
    contradicting = query[:0]
    if score is not None:
        kept = _by_score(query, score, by_listing[1:])
    if not (isinstance(kept, slice) and isinstance(listing, slice)):
        places = np.empty(len(query), dtype=np.int32)
        places[listing] = np.arange(len(query))
        listed = places[kept]
        if score is not None and rank is not None:
            falls = [numbers[1:] < numbers[:-1] for numbers in (rank[kept], score[kept])]
            contradicting = query[1:][falls[0] & falls[1] & (query[1:] == query[:-1])]

    # Only the few entries that may be judged or repeated are compared by their whole ids.
    suspects = np.flatnonzero(_may_be_judged_or_repeated(query, doc, judged.doc)[kept])
    suspected = doc.take(_indices(kept, len(query))[suspects])
    distinct, number = factorize(joined([suspected, judged.doc]))
    pairs = query[suspects].astype(np.int64) * len(distinct) + number[: len(suspects)]
    pairs, first = np.unique(pairs, return_index=True)
    repeats = np.delete(suspects, first)
    repeated = suspected.take(np.searchsorted(suspects, repeats))
    if len(repeats):
        kept = np.delete(_indices(kept, len(query)), repeats)
        listed = np.delete(_indices(listed, len(query)), repeats)

    judged_pairs = judged.query * len(distinct) + number[len(suspects) :]
    _, among_pairs, judgments = np.intersect1d(pairs, judged_pairs, True, return_indices=True)
    judged_places = suspects[first[among_pairs]]
    entry = np.full(len(judged_pairs), -1)
    entry[judgments] = judged_places - np.searchsorted(repeats, judged_places)
    ranked = None if score is None else score[kept]
    return _Piece(
        _taken(doc, kept), ranked, listed, entry, query[repeats], repeated, contradicting, kept
    )


def _may_be_judged_or_repeated(query: Array, doc: Column, judged_docs: Column) -> Array:
    """Mark them by their ids' last bytes, which are far quicker to sort than ids are to hash."""
    marks = _last_bytes(doc) + query.astype(np.uint64) * _SCATTERING
    ordered = np.sort(marks)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    is_judged: Array = np.asarray(pc.is_in(doc, judged_docs))
    return is_judged | np.isin(marks, repeated)


def _last_bytes(ids: Column) -> Array:
    """Return the last eight bytes of each id as one number."""
    ids = joined([ids]).combine_chunks().cast(pa.large_string())
    _, bounds, characters = ids.buffers()
    bounds = np.frombuffer(bounds, np.int64)[ids.offset :][: len(ids) + 1]
    padded = bytes(8) + characters[bounds[0] : bounds[-1]].to_pybytes()
    windows: Array = np.ndarray(len(padded) - 7, "<u8", padded, strides=1)
    foreign_bits = 8 * (8 - np.minimum(np.diff(bounds), 8))  # of the ids before a short one
    last: Array = windows[bounds[1:] - bounds[0]] >> foreign_bits.astype(np.uint64)
    return last


def _by_score(query: Array, score: Array, then: list[Array]) -> Array | slice:
    """Return the order by score within each query.

    The unstable sort is five times as fast, and only ties need more.
    """
    if _is_sorted([query, -score, *then]):
        return slice(None)
    order = np.argsort(-score)
    few = (query - query[0]).astype(np.min_scalar_type(query[-1] - query[0]))  # for a radix sort
    order = order[np.argsort(few[order], kind="stable")]
    follows = np.zeros(len(order) + 1, dtype=bool)
    follows[1:-1] = (score[order[1:]] == score[order[:-1]]) & (query[1:] == query[:-1])
    at = np.flatnonzero(follows[:-1] | follows[1:])
    tied = order[at]
    order[at] = tied[np.lexsort([tied, *(key[tied] for key in then), np.cumsum(~follows[at])])]
    return order


def _order_by(keys: list[Array]) -> Array | slice:
    """Return a stable order by the first key, then the next.

    Most runs come sorted, and need none.
    """
    return slice(None) if _is_sorted(keys) else np.lexsort(keys[::-1])


def _is_sorted(keys: list[Array]) -> bool:
    undecided = np.ones(max(len(keys[0]) - 1, 0), dtype=bool)
    for key in keys:
        if (undecided & (key[1:] < key[:-1])).any():
            return False
        undecided &= key[1:] == key[:-1]
    return True


def _indices(order: Array | slice, size: int) -> Array:
    return np.arange(size, dtype=np.int32) if isinstance(order, slice) else order


def _taken(ids: Column, order: Array | slice) -> Column:
    return ids if isinstance(order, slice) else ids.take(order)
