"""Rank a block of queries × gallery scores by the cheapest way: count, search, select or sort."""

from dataclasses import dataclass

import numpy as np

from .. import ragged
from ..ragged import Array
from ..threads import spans
from .buckets import in_buckets
from .hits import (
    Hits,
    Judgments,
    Needs,
    Placed,
    Relevant,
    count_true,
    is_by_rows,
    locate,
    tie_edges,
)
from .placing import by_counting, by_searching

# Counting takes two passes over a row for each relevant item; past this many, sorting is faster.
MOST_TO_COUNT = 12
# Selecting first pays only if it leaves a small part of the gallery to sort.
_LARGEST_SHARE_TO_SELECT = 1 / 8
# Selecting no more than this share costs as much as counting for two items.
_SLIGHT_SHARE = 1 / 256
_LARGEST_SHARE_TO_SEARCH = 1 / 16  # of relevant items in the gallery
_FEWEST_GROUPS = 512
_STRIP_COLUMNS = 256


@dataclass(frozen=True)
class Block:
    """Queries × gallery arrays. Equal scores rank in the order of their columns."""

    scores: Array
    lower_is_better: bool
    grades: Array
    removed: Array | None
    judgments: Judgments

    def scores_at(self, cells: Array) -> Array:
        if self.scores.flags.c_contiguous:
            return self.scores.take(cells)
        return self.scores[np.divmod(cells, self.scores.shape[1])]


def hits_of(block: Block, needs: Needs, max_radius: int | None) -> Hits:
    queries, size = block.scores.shape
    length = np.full(queries, size)
    if block.removed is not None:
        length -= count_true(block.removed)

    balls = _balls(block, max_radius) if max_radius is not None else None
    return Hits(*_placed(block, needs.depth), length, block.judgments, True, balls)


def is_for_counting(judgments: Judgments, size: int, depth: int | None) -> bool:
    slight = (depth or size) <= size * _SLIGHT_SHARE
    return bool(judgments.number(judgments.grade != 0).max() <= (2 if slight else MOST_TO_COUNT))


def _placed(block: Block, depth: int | None) -> Placed:
    scores, lower, removed = block.scores, block.lower_is_better, block.removed
    size = scores.shape[1]
    if is_for_counting(block.judgments, size, depth):
        return by_counting(_by_rows(scores), np.asarray, lower, _relevant(block), removed)
    whole = (depth or size) > size * _LARGEST_SHARE_TO_SELECT
    if whole and scores.dtype.kind == "f":
        relevant = block.judgments.number(block.judgments.grade != 0).sum()
        if relevant <= scores.size * _LARGEST_SHARE_TO_SEARCH and (
            placed := by_searching(_by_rows(scores), lower, _relevant(block), removed)
        ):
            return placed
    return _by_ordering(block, depth, whole)


def _relevant(block: Block) -> Relevant:
    cells = _nonzero(block.grades)
    if block.removed is not None:
        cells = cells[~block.removed.take(cells)]
    return Relevant(*np.divmod(cells, block.scores.shape[1]), block.grades.take(cells))


def _by_ordering(block: Block, depth: int | None, whole: bool) -> Placed:
    queries, size = block.scores.shape
    if whole and (
        ranked := in_buckets(block.scores, block.lower_is_better, block.grades, block.removed)
    ):
        offsets = np.arange(queries + 1) * size
        grades, edges = ranked
    else:
        offsets, cells = ranked_cells(block, depth)
        grades = block.grades.take(cells, mode="wrap")  # the quickest mode; all are in range
        edges = tie_edges(offsets, block.scores_at(cells))
    at = _nonzero(grades)
    offsets, position, ties = locate(offsets, edges, at)
    return Placed(offsets, position, grades.take(at, mode="wrap"), ties)


def ranked_cells(block: Block, depth: int | None) -> tuple[Array, Array]:
    """Return the offsets and flat cells of each ranking, to the end of the tie at ``depth``."""
    scores = block.scores
    size = block.scores.shape[1]
    depth = depth or size
    if block.removed is not None:
        depth += int(count_true(block.removed).max())
    if depth <= size * _LARGEST_SHARE_TO_SELECT:
        offsets, cells = _select(block, depth)
    else:
        offsets, cells = _sort(_keys(_by_rows(scores), block.lower_is_better))
    if block.removed is not None:
        kept = np.flatnonzero(~block.removed.take(cells))
        offsets = np.searchsorted(kept, offsets)
        cells = cells[kept]
    return offsets, cells


def _keys(scores: Array, lower_is_better: bool) -> Array:
    """Return keys by which the best is the lowest."""
    if lower_is_better:
        return scores
    return -scores if scores.dtype.kind == "f" else ~scores


def _by_rows(scores: Array) -> Array:
    """Return the array laid out row by row.

    A transposed matrix is turned in strips, which stay in the cache.
    """
    if is_by_rows(scores):
        return np.ascontiguousarray(scores)
    turned = np.empty(scores.shape, scores.dtype)
    for strip in spans(scores.shape[1], _STRIP_COLUMNS):
        turned[:, strip] = scores[:, strip].copy("K")
    return turned


def _select(block: Block, depth: int) -> tuple[Array, Array]:
    """Return the flat cells of each row's best scores: ``depth`` or more, and whole ties."""
    scores, lower = block.scores, block.lower_is_better
    queries, size = scores.shape
    # Each group of columns has a best score, so `depth` scores reach the depth-th best of those.
    groups = min(max(4 * depth, _FEWEST_GROUPS), size)
    grouped = scores[:, : size - size % groups].reshape(queries, -1, groups)
    keys = _keys(grouped.min(axis=1) if lower else grouped.max(axis=1), lower)
    wide = keys.astype(np.int32 if keys.itemsize < 4 else keys.dtype, "C")  # for SIMD
    wide.partition(depth - 1, axis=1)
    bar = _keys(wide[:, depth - 1, None].astype(scores.dtype), lower)

    reach = scores <= bar if lower else scores >= bar
    if reach.flags.c_contiguous:
        cells = np.flatnonzero(reach)
    else:
        column, row = np.divmod(np.flatnonzero(reach.T), queries)
        cells = np.sort(row * size + column)
    offsets = np.searchsorted(cells, np.arange(queries + 1) * size)
    return offsets, cells[ragged.order_within(_keys(block.scores_at(cells), lower), offsets)]


def _sort(keys: Array) -> tuple[Array, Array]:
    """Return the flat cells of each whole row, in order."""
    queries, size = keys.shape
    offsets = np.arange(queries + 1) * size
    if keys.itemsize <= 2:
        order = np.argsort(keys, axis=1, kind="stable")  # a radix sort
        order += offsets[:-1, None]
        return offsets, order.ravel()

    # With its column in its last bits, each key is sorted by SIMD: far faster than any argsort.
    packed = ragged.as_unsigned(keys)
    bits = size.bit_length()
    dropped = max(int(packed.max()).bit_length() + bits - 64, 0)
    packed >>= dropped
    packed <<= bits
    packed |= np.arange(size, dtype=np.uint64)
    packed.sort(axis=1)
    order = (packed & ((1 << bits) - 1)).view(np.int64)
    order += offsets[:-1, None]
    if dropped:
        _mend(order, keys, packed >> bits)
    return offsets, order.ravel()


def _mend(cells: Array, keys: Array, rough: Array) -> None:
    """Put in order the cells whose keys differ only in the bits that were dropped."""
    follows = np.zeros((len(cells), cells.shape[1] + 1), dtype=bool)
    np.equal(rough[:, 1:], rough[:, :-1], out=follows[:, 1:-1])
    close = follows[:, :-1] | follows[:, 1:]
    suspects = cells[close]
    in_group = follows[:, :-1][close]
    exact = keys.take(suspects)
    if (in_group[1:] & (exact[1:] < exact[:-1])).any():
        cells[close] = suspects[np.lexsort((exact, np.cumsum(~in_group)))]


def _balls(block: Block, max_radius: int) -> Array:
    queries = len(block.scores)
    radii = max_radius + 1
    bins = block.scores.astype(np.int64) + np.arange(queries)[:, None] * radii
    listed = bins.ravel() if block.removed is None else bins[~block.removed]
    return np.bincount(listed, minlength=queries * radii).reshape(queries, radii).cumsum(axis=1)


def _nonzero(grades: Array) -> Array:
    # NumPy's quick search is for booleans, among which it takes any byte but 0 as true.
    return np.flatnonzero(grades.view(bool) if grades.itemsize == 1 else grades != 0)
