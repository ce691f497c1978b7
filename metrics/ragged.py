"""Rows of unequal length, held as one flat array and the offsets at which the rows begin."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def offsets_of(counts: Array) -> Array:
    offsets = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def offsets_by(owner: Array, rows: int) -> Array:
    """The offsets of entries that are sorted by the row they belong to."""
    return np.searchsorted(owner, np.arange(rows + 1))


def each(per_row: Array, offsets: Array) -> Array:
    """A row's value, once for each of its entries."""
    return np.repeat(per_row, np.diff(offsets))


def owners(offsets: Array) -> Array:
    return each(np.arange(len(offsets) - 1), offsets)


def places(offsets: Array) -> Array:
    """Each entry's index within its row."""
    index: Array = np.arange(offsets[-1]) - each(offsets[:-1], offsets)
    return index


def run_starts(*keys: Array) -> Array:
    """The indices at which any of the keys differs from the entry before."""
    starts = np.zeros(len(keys[0]), dtype=bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return np.flatnonzero(starts)


def sums_up_to(values: Array, offsets: Array, ends: Array) -> Array:
    """Sum each row from its start to each of its ``ends``: rows × cuts flat indices, ascending.

    Differences of one running total would be shorter, but a query's last digits would then
    depend on the queries before it in the block.
    """
    bounds = np.column_stack([offsets[:-1], ends]).ravel()
    inside = np.searchsorted(bounds, len(values))
    pieces = np.zeros(len(bounds))
    pieces[:inside] = np.add.reduceat(values, bounds[:inside], dtype=np.float64)
    pieces[:-1][bounds[:-1] == bounds[1:]] = 0
    return pieces.reshape(len(ends), ends.shape[1] + 1)[:, :-1].cumsum(axis=1)


def row_sums(values: Array, offsets: Array) -> Array:
    return sums_up_to(values, offsets, offsets[1:, None])[:, 0]


def ends_at_most(values: Array, offsets: Array, bounds: Array) -> Array:
    """For rows of ascending whole numbers, the flat index just past the values ≤ each bound."""
    stride = int(values.max(initial=0)) + 1
    base = np.arange(len(offsets) - 1) * stride
    wanted = base[:, None] + np.minimum(bounds, stride - 1)
    return np.searchsorted(each(base, offsets) + values, wanted, side="right")


def totals_before(counts: Array, offsets: Array) -> Array:
    """For each entry, the sum of the whole numbers before it in its row."""
    totals = offsets_of(counts)
    before: Array = totals[:-1] - each(totals[offsets[:-1]], offsets)
    return before


def running(operation: np.ufunc, values: Array, offsets: Array) -> Array:
    """Accumulate within each row, as ``cumsum`` does for ``np.add``."""
    counts = np.diff(offsets)
    filled = np.arange(counts.max(initial=0)) < counts[:, None]
    padded = np.zeros(filled.shape)
    padded[filled] = values
    accumulated: Array = operation.accumulate(padded, axis=1)[filled]
    return accumulated


def first_of_equals(*keys: Array) -> Array:
    """For each entry, the index of the first entry that equals it in all the keys."""
    order = np.lexsort(keys)
    starts = run_starts(*(key[order] for key in keys))
    first = np.empty_like(order)
    first[order] = np.repeat(order[starts], np.diff(starts, append=len(order)))
    return first
