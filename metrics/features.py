"""The plain function for features and hash codes with labels."""

from typing import Any

from .engine.evaluation import evaluate
from .io.opening import part_of
from .ragged import Array
from .sources.features import Features

__all__ = ["precision_at_top_r"]


def precision_at_top_r(
    query: Any,
    gallery: Any,
    query_labels: Any,
    gallery_labels: Any,
    distance: str = "cosine",
    top_k: int | None = None,
) -> tuple[Array, Array]:
    """R = 1..top_k, and the mean share of each query's top R that shares a label with it.

    Features are one vector a row; labels are class ids or multi-hot rows. Ties go to the lower
    index, and a query with no relevant item counts as 0. If ``top_k`` is None, -1 or too large, R
    runs over the whole gallery.

    >>> r, precision = precision_at_top_r([[1, 1]], [[1, 1], [1, -1]], [0], [0, 1], "hamming")
    >>> r.tolist(), precision.tolist()
    ([1, 2], [1.0, 0.5])
    """
    labels = part_of(query_labels, "query_labels"), part_of(gallery_labels, "gallery_labels")
    source = Features(query, gallery, *labels, distance=distance)
    result = evaluate(source, [], curves="precision", max_rank=None if top_k == -1 else top_k)
    curve = result.curves["precision"]
    return curve["R"].to_numpy(copy=True), curve["Precision"].to_numpy(copy=True)
