"""Place the relevant items in whole rankings, without putting the other items in order."""

from collections.abc import Callable

import numpy as np

from .. import ragged
from ..ragged import Array
from ..threads import spans
from .hits import Placed, Relevant, count_true, is_by_rows, placed_hits, unbuffered

_CELLS_IN_CACHE = 1 << 18
_MOST_TIES_A_QUERY = 32  # each takes a pass over its row, and with more a stable sort is quicker


@unbuffered()
def by_counting(
    scores: Array,
    comparable: Callable[[Array], Array],
    lower_is_better: bool,
    relevant: Relevant,
    removed: Array | None = None,
) -> Placed:
    """Count the scores that beat or equal each relevant item. ``comparable`` may round them.

    The scores are read once, as they lie in memory, so a transposed matrix is not turned.
    """
    queries = len(scores)
    row, item, _ = relevant
    # A turn takes each query's nth relevant item; -1 stands in where it has no more.
    turn = ragged.places(ragged.offsets_by(row, queries))
    items = np.full((turn.max(initial=-1) + 1, queries), -1)
    items[turn, row] = item
    bars = comparable(scores[np.arange(queries), items])
    beats = np.less if lower_is_better else np.greater

    start, tied, within = np.zeros((3, *items.shape), dtype=np.int64)
    for rows, columns in _pieces(scores):
        rivals = comparable(scores[rows, columns])
        listed = None if removed is None else ~removed[rows, columns]
        for nth, (bar, own) in enumerate(zip(bars[:, rows, None], items[:, rows], strict=True)):
            ahead, level = beats(rivals, bar), rivals == bar
            if listed is not None:
                ahead &= listed
                level &= listed
            start[nth, rows] += count_true(ahead)
            tied[nth, rows] += count_true(level)
            shared = np.flatnonzero(tied[nth, rows] > 1)
            shared = shared[(columns.start <= own[shared]) & (own[shared] < columns.stop)]
            if len(shared):
                later = np.arange(columns.start, columns.stop) >= own[shared, None]
                at = nth, rows.start + shared
                within[at] = tied[at] - count_true(level[shared] & later)
    return placed_hits(queries, relevant, start[turn, row], tied[turn, row], within[turn, row])


def _pieces(scores: Array) -> list[tuple[slice, slice]]:
    """Return rows and columns that lie together in memory, and fit in the processor's cache."""
    queries, size = scores.shape
    if is_by_rows(scores):
        return [(rows, slice(0, size)) for rows in spans(queries, _CELLS_IN_CACHE // size)]
    return [(slice(0, queries), columns) for columns in spans(size, _CELLS_IN_CACHE // queries)]


def by_searching(
    scores: Array, lower_is_better: bool, relevant: Relevant, removed: Array | None
) -> Placed | None:
    """Look each relevant item up among the sorted floats of its row. None if many of them tie.

    Sorting bare scores takes a fraction of the time that sorting the items by them does.
    """
    queries, size = scores.shape
    row, item, _ = relevant
    bar = scores[row, item]
    if removed is not None:
        scores = np.where(removed, np.nan, scores)  # which sorts last, and compares with nothing
    rising = np.sort(scores, axis=1)
    lower = _count_sorted(rising, row, bar, np.less)
    has_equal = (lower + 1 < size) & (rising[row, np.minimum(lower + 1, size - 1)] == bar)
    shared = np.flatnonzero(has_equal)
    if len(shared) > _MOST_TIES_A_QUERY * queries:
        return None

    tied, within = np.ones_like(lower), np.zeros_like(lower)
    tied[shared] = _count_sorted(rising, row[shared], bar[shared], np.less_equal) - lower[shared]
    for some in spans(len(shared), _CELLS_IN_CACHE // size):
        at = shared[some]
        hit, rival = np.divmod(np.flatnonzero(scores[row[at]] == bar[at, None]), size)
        within[at] = np.bincount(hit[rival < item[at][hit]], minlength=len(at))
    length = size if removed is None else size - count_true(removed)[row]
    start = lower if lower_is_better else length - lower - tied
    return placed_hits(queries, relevant, start, tied, within)


def _count_sorted(rising: Array, row: Array, bar: Array, is_below: np.ufunc) -> Array:
    """Return how many values of its row are below each bar, by binary searches in step."""
    left = rising.shape[1]
    first = row * left
    at = first.copy()
    while left > 1:
        half = left // 2
        at += is_below(rising.take(at + half), bar) * half
        left -= half
    counts: Array = at - first + is_below(rising.take(at), bar)
    return counts
