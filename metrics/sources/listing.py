"""A run's entries in ranked order, each document once, and where the judged ones stand."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .. import ragged
from ..io.runs import Entries
from ..io.table import Column, factorize, joined
from ..ragged import Array
from ..threads import in_order

# Ids are matched a few queries at a time: a hash table of all of them would be ten times slower.
_PIECE_ENTRIES = 1 << 15


class Judged(NamedTuple):
    """Judgments, sorted by query."""

    query: Array
    doc: Column
    grade: Array


@dataclass(frozen=True)
class Listing:
    offsets: Array
    doc: Column
    score: Array | None
    listed: Array | None  # sorts a query's entries as their ranks and lines do, if any have moved
    entry: Array  # of each judgment; -1 if its document is not listed
    repeating: Array  # the query of each repeat that was removed
    contradicting: Array  # the query of each rank that its score contradicts
    origin: Array | None  # each entry's place in the run, if that has passages or chunks


class _Piece(NamedTuple):
    doc: Column  # in ranked order
    score: Array | None
    listed: Array | slice  # a slice if every entry stays where it was
    entry: Array
    repeating: Array
    contradicting: Array
    kept: Array | slice


def pieces_of(offsets: Array, entries: int) -> list[slice]:
    """Ranges of whole queries, with about this many entries each."""
    marks = np.searchsorted(offsets, np.arange(entries, offsets[-1], entries))
    return [slice(*ends) for ends in pairwise(np.unique([0, *marks, len(offsets) - 1]).tolist())]


def listing_of(run: Entries, queries: int, judged: Judged) -> Listing:
    """``queries`` counts those of the run, and after them those that only the qrels have."""
    stretches = (
        run.query[at : at + _PIECE_ENTRIES + 1] for at in range(0, len(run.query), _PIECE_ENTRIES)
    )
    is_grouped = all(_is_sorted([stretch]) for stretch in stretches)
    grouping = slice(None) if is_grouped else np.argsort(run.query, kind="stable")
    query, doc = run.query[grouping], _taken(run.doc, grouping)
    score, rank = (None if column is None else column[grouping] for column in (run.value, run.rank))
    offsets, judged_offsets = (ragged.offsets_by(q, queries) for q in (query, judged.query))

    def work(rows: slice) -> _Piece:
        own, theirs = (
            slice(ends[rows.start], ends[rows.stop]) for ends in (offsets, judged_offsets)
        )
        scores, ranks = (None if column is None else column[own] for column in (score, rank))
        return _piece(query[own], doc[own], scores, ranks, Judged(*(c[theirs] for c in judged)))

    spans = pieces_of(offsets, _PIECE_ENTRIES)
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
    return Listing(
        final,
        doc,
        score,
        listed,
        np.concatenate(entry),
        repeating,
        np.concatenate([piece.contradicting for piece in pieces]),
        origin,
    )


def _piece(
    query: Array, doc: Column, score: Array | None, rank: Array | None, judged: Judged
) -> _Piece:
    by_listing = [query] if rank is None else [query, rank]
    kept = listing = _order_by(by_listing)
    listed: Array | slice = slice(None)
    contradicting = repeating = query[:0]
    if score is not None:
        kept = _by_score(query, score, by_listing[1:])
    if not (isinstance(kept, slice) and isinstance(listing, slice)):
        places = np.empty(len(query), dtype=np.int32)
        places[listing] = np.arange(len(query))
        listed = places[kept]
        if score is not None and rank is not None:
            falls = [numbers[1:] < numbers[:-1] for numbers in (rank[kept], score[kept])]
            contradicting = query[1:][falls[0] & falls[1] & (query[1:] == query[:-1])]

    distinct, number = factorize(joined([doc, judged.doc]))
    pairs = query.astype(np.int64) * len(distinct) + number[: len(query)][kept]
    ordered = np.sort(pairs)
    if (ordered[1:] == ordered[:-1]).any():
        first = np.sort(np.unique(pairs, return_index=True)[1])
        kept, listed = (_indices(order, len(query))[first] for order in (kept, listed))
        repeating, pairs = np.delete(query, first), pairs[first]

    is_judged = np.zeros(len(distinct), dtype=bool)
    is_judged[number[len(query) :]] = True
    likely = np.flatnonzero(is_judged[number[: len(query)][kept]])
    wanted = judged.query * len(distinct) + number[len(query) :]
    _, among_likely, found = np.intersect1d(pairs[likely], wanted, True, return_indices=True)
    entry = np.full(len(wanted), -1)
    entry[found] = likely[among_likely]
    ranked = None if score is None else score[kept]
    return _Piece(_taken(doc, kept), ranked, listed, entry, repeating, contradicting, kept)


def _by_score(query: Array, score: Array, then: list[Array]) -> Array | slice:
    """Within each query. The unstable sort is five times as fast, and only ties need more."""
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
    """A stable order by the first key, then the next. Most runs come sorted, and need none."""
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
