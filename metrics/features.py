"""The plain function for features and hash codes with labels."""

from .engine.evaluation import evaluate
from .errors import InputError
from .io.objects import Data
from .ragged import Array
from .sources.features import Features

__all__ = ["precision_at_top_r"]


def precision_at_top_r(
    query: Data,
    gallery: Data,
    query_labels: Data,
    gallery_labels: Data,
    distance: str = "cosine",
    top_k: int | None = None,
) -> tuple[Array, Array]:
    """Return R = 1..top_k, and the mean share of each query's top R that shares a label with it.

    Features are one vector a row; labels are class ids or multi-hot rows. Ties go to the lower
    index, and a query with no relevant item counts as 0. If ``top_k`` is None, -1 or too large, R
    runs over the whole gallery.

    >>> r, precision = precision_at_top_r([[1, 1]], [[1, 1], [1, -1]], [0], [0, 1], "hamming")
    >>> r.tolist(), precision.tolist()
    ([1, 2], [1.0, 0.5])
    """
    if query_labels is None or gallery_labels is None:
        absent = "query_labels" if query_labels is None else "gallery_labels"
        raise InputError(f"{absent} is missing: give a path or the data itself.")
    source = Features(query, gallery, query_labels, gallery_labels, distance=distance)
    max_rank, identical = None if top_k == -1 else top_k, "drop" if gallery is None else "keep"
    result = evaluate(source, [], curves="precision", max_rank=max_rank, identical=identical)
    curve = result.curves["precision"]
    return curve["R"].to_numpy(copy=True), curve["Precision"].to_numpy(copy=True)
