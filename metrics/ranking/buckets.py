"""Rank whole galleries by scores that take few values, as Hamming distances do.

Each item goes into the bucket of its score. That is a counting sort, and the buckets are the ties.
"""

import numpy as np

from ..ragged import Array
from ..threads import spans

_ITEMS_A_BUCKET = 16  # with fewer, most of the work would be on empty buckets
_CELLS_AT_ONCE = 1 << 18  # stay in the processor's cache


def in_buckets(
    scores: Array, lower_is_better: bool, grades: Array, removed: Array | None
) -> tuple[Array, Array] | None:
    """Return the grades of each row in ranked order, end to end, and where each tie group begins.

    Removed items come last in their row, with grade 0. None if the scores take too many values.
    """
    if scores.dtype.kind == "f":
        return None
    low, high = int(scores.min()), int(scores.max())
    queries, size = scores.shape
    buckets = high - low + 2  # the last is for removed items
    if buckets * _ITEMS_A_BUCKET > size or max(-low, high) >= 1 << 30:
        return None
    ranked = np.empty_like(grades)
    edges = []
    for rows in spans(queries, _CELLS_AT_ONCE // size):
        first = np.arange(rows.stop - rows.start, dtype=np.int32)[:, None] * buckets
        bucket = scores[rows].astype(np.int32, "C")
        listed = grades[rows]
        if lower_is_better:
            bucket += first - low
        else:
            np.subtract(first + high, bucket, out=bucket)
        if removed is not None:
            np.copyto(bucket, first + (buckets - 1), where=removed[rows])
            listed = listed * ~removed[rows]
        values, starts = _counting_sort(listed.ravel(), bucket.ravel(), len(first) * buckets)
        ranked[rows] = values.reshape(-1, size)
        edges.append(starts + np.int64(rows.start * size))
    return ranked.ravel(), np.unique(np.concatenate(edges))


def _counting_sort(values: Array, bucket: Array, buckets: int) -> tuple[Array, Array]:
    """Return the values in the stable order of their buckets, and the offsets of those.

    SciPy sorts like this to store a sparse row by columns. It moves the values along, where
    NumPy's radix sort gives only an order to fetch them by, which is slower.
    """
    from scipy.sparse import csr_array

    ends = np.array([0, len(values)], dtype=np.int32)
    by_columns = csr_array((values, bucket, ends), shape=(1, buckets)).tocsc()
    return by_columns.data, by_columns.indptr
