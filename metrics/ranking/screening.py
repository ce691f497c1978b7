"""Place a few relevant items near the top of long rankings, with one read of the scores.

Each row is cut into stretches, and the best score of each is found. Only a stretch whose best
reaches a relevant item's score can hold a rival of it, and near the top there are few of those.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..ragged import Array
from .hits import Placed, Relevant, count_true, is_by_rows, placed_hits, unbuffered

# In a transposed matrix each score of a stretch lies apart, so a stretch is costly to fetch.
_WIDEST, _WIDEST_TRANSPOSED, _NARROWEST = 128, 32, 16
_STRETCHES_A_RANK = 4
_MOST_SHARE_TO_FETCH = 1 / 8  # past this, as with many ties, reading all again is quicker


@unbuffered()
def by_screening(
    scores: Array,
    comparable: Callable[[Array], Array],
    lower_is_better: bool,
    relevant: Relevant,
    depth: int,
) -> Placed | None:
    """Return None where screening would not pay. ``comparable`` may round the scores."""
    queries, size = scores.shape
    by_rows = is_by_rows(scores)
    width = min(size // (_STRETCHES_A_RANK * depth), _WIDEST if by_rows else _WIDEST_TRANSPOSED)
    if width < _NARROWEST:
        return None
    beats, best = (np.less, np.minimum) if lower_is_better else (np.greater, np.maximum)
    row, item, _ = relevant
    hit_scores = comparable(scores[row, item])[:, None]
    rivals = comparable(_bests(scores, width, best, by_rows))[row]
    # An item that `depth` stretches beat lies past the depth, and so do its ties.
    near = np.flatnonzero(count_true(beats(rivals, hit_scores)) < depth)
    row, item, _ = relevant = relevant.where(near)
    hit_scores = hit_scores[near]
    hit, stretch = np.divmod(np.flatnonzero(~beats(hit_scores, rivals[near])), rivals.shape[1])
    if len(hit) * width > _MOST_SHARE_TO_FETCH * scores.size:
        return None

    first = np.minimum(stretch * width, size - width)
    fetched = comparable(sliding_window_view(scores, width, axis=1)[row[hit], first])
    ahead = beats(fetched, hit_scores[hit])
    level = fetched == hit_scores[hit]
    # The last stretch is short, and was filled up with the end of the one before.
    for marks in (ahead, level):
        marks[first < stretch * width, : -size % width] = False

    def total(marks: Array, of: Array | slice = slice(None)) -> Array:
        return np.bincount(hit[of], count_true(marks), len(row)).astype(np.int64)

    start, tied = total(ahead), total(level)
    shared = np.flatnonzero(tied[hit] > 1)
    earlier = np.arange(width) < (item[hit] - first)[shared, None]
    within = total(level[shared] & earlier, shared)
    top = start < depth  # of the deeper ones only some were found
    return placed_hits(queries, relevant.where(top), start[top], tied[top], within[top])


def _bests(scores: Array, width: int, best: np.ufunc, by_rows: bool) -> Array:
    """Return queries × stretches, by the way that reads the scores in the order of memory."""
    queries, size = scores.shape
    if by_rows:
        bests: Array = best.reduceat(scores, np.arange(0, size, width), axis=1)
        return bests
    whole = size - size % width
    pieces = [best.reduce(scores[:, :whole].reshape(queries, -1, width), axis=2)]
    if whole < size:
        pieces.append(best.reduce(scores[:, whole:], axis=1, keepdims=True))
    return np.ascontiguousarray(np.hstack(pieces))
