"""Rows of unequal length, held as one flat array and the offsets at which the rows begin."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_LONG_ROW = 4000  # from here on, a call for each row costs less than one more pass over all


def offsets_of(counts: Array) -> Array:
    offsets = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def offsets_by(owner: Array, rows: int) -> Array:
    """Return the offsets of entries that are sorted by the row they belong to."""
    return np.searchsorted(owner, np.arange(rows + 1, dtype=np.promote_types(owner.dtype, "i4")))


def each(per_row: Array, offsets: Array) -> Array:
    """Return a row's value, once for each of its entries."""
    return np.repeat(per_row, offsets[1:] - offsets[:-1])


def add_each(values: Array, per_row: Array, offsets: Array, out: Array | None = None) -> Array:
    """Add a row's value to each of its entries: in place, unless ``out`` is given."""
    out = values if out is None else out
    if len(values) > _LONG_ROW * len(per_row):
        for value, start, stop in zip(per_row, offsets, offsets[1:], strict=False):
            np.add(values[start:stop], value, out=out[start:stop])
    else:
        np.add(values, each(per_row, offsets), out=out)
    return out


def owners(offsets: Array) -> Array:
    return each(np.arange(len(offsets) - 1), offsets)


def places(offsets: Array) -> Array:
    """Return each entry's index within its row."""
    return add_each(np.arange(offsets[-1]), -offsets[:-1], offsets)


def run_starts(*keys: Array) -> Array:
    """Return the indices at which any of the keys differs from the entry before."""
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
    bounds = np.concatenate([offsets[:-1, None], ends], axis=1).ravel()
    inside = bounds.searchsorted(len(values))
    pieces = np.zeros(len(bounds))
    pieces[:inside] = np.add.reduceat(values, bounds[:inside], dtype=np.float64)
    pieces[:-1][bounds[:-1] == bounds[1:]] = 0
    return pieces.reshape(len(ends), ends.shape[1] + 1)[:, :-1].cumsum(axis=1)


def row_sums(values: Array, offsets: Array) -> Array:
    return sums_up_to(values, offsets, offsets[1:, None])[:, 0]


def ends_at_most(values: Array, offsets: Array, bounds: Array) -> Array:
    """Return the flat index just past the values ≤ each bound, in rows of ascending integers."""
    rows = len(offsets) - 1
    if len(values) > _LONG_ROW * rows:
        bounds = np.broadcast_to(bounds, (rows, bounds.shape[1]))
        rows_of = zip(np.split(values, offsets[1:-1]), bounds, strict=True)
        ends: Array = offsets[:-1, None] + [row.searchsorted(b, "right") for row, b in rows_of]
        return ends
    stride = int(values.max(initial=0)) + 1
    base = np.arange(rows) * stride
    wanted = base[:, None] + np.minimum(bounds, stride - 1)
    return np.searchsorted(each(base, offsets) + values, wanted, side="right")


def totals_before(counts: Array, offsets: Array) -> Array:
    """Return for each entry the sum of the whole numbers before it in its row."""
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
    """Return for each entry, the index of the first entry that equals it in all the keys."""
    order = np.lexsort(keys)
    starts = run_starts(*(key[order] for key in keys))
    first = np.empty_like(order)
    first[order] = np.repeat(order[starts], np.diff(starts, append=len(order)))
    return first


def order_within(keys: Array, offsets: Array) -> Array:
    """Return the stable order of the keys within each row."""
    if keys.itemsize > 4 or len(offsets) > 1 << 16:
        return np.lexsort((keys, owners(offsets)))
    whole = as_unsigned(keys)  # so that 16-bit radix sorts can do it all
    digits = (whole, whole >> 16, owners(offsets))
    return np.lexsort([digit.astype(np.uint16) for digit in digits])


def as_unsigned(keys: Array) -> Array:
    """Return new 64-bit whole numbers from 0, in the same order and with the same ties."""
    if keys.dtype.kind == "f":
        bits = (keys + 0).view(f"i{keys.itemsize}")  # adding 0 turns −0.0 into 0.0
        keys = bits ^ (bits >> (8 * keys.itemsize - 1)) & np.iinfo(bits.dtype).max
    whole = keys.astype(np.uint64)
    if keys.size:
        whole -= keys.min().astype(np.uint64)
    return whole
