"""Rank a block of queries × gallery scores by the cheapest way: count, select or sort."""

from dataclasses import dataclass

import numpy as np

from .. import ragged
from ..ragged import Array
from .hits import Hits, Judgments, Needs, TieGroups, locate

# Counting takes two passes over a row for each relevant item; past this many, sorting is faster.
_MOST_TO_COUNT = 12
# Selecting first pays only if it leaves a small part of the gallery to sort.
_LARGEST_SHARE_TO_SELECT = 1 / 8


@dataclass(frozen=True)
class Block:
    """Queries × gallery arrays. Equal scores rank in the order of their columns."""

    scores: Array
    lower_is_better: bool
    grades: Array
    removed: Array | None
    judgments: Judgments


def hits_of(block: Block, needs: Needs, max_radius: int | None) -> Hits:
    queries, size = block.scores.shape
    length = np.full(queries, size)
    if block.removed is not None:
        length -= _count_true(block.removed)

    most_relevant = block.judgments.number(block.judgments.grade > 0).max()
    if most_relevant <= _MOST_TO_COUNT:
        offsets, position, ties, grade = _by_counting(block)
    else:
        offsets, position, ties, grade = _by_ordering(block, needs.depth)
    balls = _balls(block, max_radius) if max_radius is not None else None
    return Hits(offsets, position, grade, ties, length, block.judgments, True, balls)


def _by_counting(block: Block) -> tuple[Array, Array, TieGroups, Array]:
    """Place each relevant item by counting the scores that beat it or equal it."""
    scores = block.scores
    queries, size = scores.shape
    listed = None if block.removed is None else ~block.removed
    relevant = block.grades != 0
    row, item = np.divmod(np.flatnonzero(relevant if listed is None else relevant & listed), size)
    offsets = ragged.offsets_by(row, queries)
    slot = ragged.places(offsets)
    beats = np.less if block.lower_is_better else np.greater

    start, tied, within = np.zeros((3, len(row)), dtype=np.int64)
    for nth in range(slot.max(initial=-1) + 1):
        at = np.flatnonzero(slot == nth)
        rows = slice(None) if len(at) == queries else row[at]
        rivals, own = scores[rows], scores[row[at], item[at], None]
        ahead, level = beats(rivals, own), rivals == own
        if listed is not None:
            ahead &= listed[rows]
            level &= listed[rows]
        start[at], tied[at] = _count_true(ahead), _count_true(level)
        shared = np.flatnonzero(tied[at] > 1)
        earlier = np.arange(size) < item[at[shared], None]
        within[at[shared]] = _count_true(level[shared] & earlier)

    position = start + within + 1
    order = np.lexsort((position, row))
    start, tied = start[order], tied[order]
    first = ragged.run_starts(row, start)
    count = np.diff(first, append=len(row))
    ties = TieGroups(ragged.offsets_by(row[first], queries), start[first], tied[first], count)
    return offsets, position[order], ties, block.grades[row, item[order]]


def _by_ordering(block: Block, depth: int | None) -> tuple[Array, Array, TieGroups, Array]:
    offsets, cells = ranked_cells(block, depth)
    grades = block.grades.take(cells)
    at = np.flatnonzero(grades != 0)
    return *locate(offsets, block.scores.take(cells), at), grades.take(at)


def ranked_cells(block: Block, depth: int | None) -> tuple[Array, Array]:
    """The offsets and flat cells of each row's ranking, to the end of the tie at ``depth``."""
    keys, size = block.scores, block.scores.shape[1]
    if not block.lower_is_better:
        keys = -keys if keys.dtype.kind == "f" else ~keys
    depth = depth or size
    if block.removed is not None:
        depth += int(_count_true(block.removed).max())
    selective = depth <= size * _LARGEST_SHARE_TO_SELECT
    offsets, cells = _select(keys, depth) if selective else _sort(keys)
    if block.removed is not None:
        kept = np.flatnonzero(~block.removed.take(cells))
        offsets, cells = np.searchsorted(kept, offsets), cells[kept]
    return offsets, cells


def _select(keys: Array, depth: int) -> tuple[Array, Array]:
    """The flat cells of each row's lowest keys, with all that tie at the cut, in order."""
    wide = keys.astype(np.int32) if keys.itemsize < 4 else keys  # narrower has no SIMD partition
    bar = np.partition(wide, depth - 1, axis=1)[:, depth - 1, None].astype(keys.dtype)
    cells = np.flatnonzero(keys <= bar)
    row = cells // keys.shape[1]
    return ragged.offsets_by(row, len(keys)), cells[np.lexsort((keys.take(cells), row))]


def _sort(keys: Array) -> tuple[Array, Array]:
    """The flat cells of each whole row, in order."""
    queries, size = keys.shape
    offsets = np.arange(queries + 1) * size
    if keys.itemsize <= 2:
        order = np.argsort(keys, axis=1, kind="stable")  # a radix sort
        order += offsets[:-1, None]
        return offsets, order.ravel()

    # The unstable SIMD sort, then mending the ties, is several times faster than the stable one.
    cells = (np.argsort(keys, axis=1) + offsets[:-1, None]).ravel()
    ordered = keys.take(cells)
    follows = np.zeros(len(cells) + 1, dtype=bool)
    np.equal(ordered[1:], ordered[:-1], out=follows[1:-1])
    follows[offsets] = False
    tied = np.flatnonzero(follows[:-1] | follows[1:])
    group = np.cumsum(~follows[tied]) * keys.size
    cells[tied] = np.sort(group + cells[tied]) - group
    return offsets, cells


def _balls(block: Block, max_radius: int) -> Array:
    queries, radii = len(block.scores), max_radius + 1
    bins = block.scores.astype(np.int64) + np.arange(queries)[:, None] * radii
    listed = bins.ravel() if block.removed is None else bins[~block.removed]
    return np.bincount(listed, minlength=queries * radii).reshape(queries, radii).cumsum(axis=1)


def _count_true(mask: Array) -> Array:
    # Several times faster than count_nonzero along an axis.
    counts: Array = np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int64)
    return counts
