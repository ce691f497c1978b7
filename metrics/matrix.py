"""Plain functions for a similarity matrix: rows are queries, and a higher score is better."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .engine.evaluation import evaluate
from .errors import InputError
from .io.objects import Data
from .measures.names import checked_k
from .sources.matrix import Matrix

__all__ = ["ranks", "recall_at_k"]

_FIXED: dict[str, Any] = {"preset": "image-text", "identical": "keep"}


def ranks(sim_matrix: Data, ground_truth: Data | None) -> list[int]:
    """Return each query's rank, from 0, of its best-placed right item. Ties go to the lower index.

    ``sim_matrix`` is queries × gallery. ``ground_truth`` has one gallery index for each query, or a
    list of them, in any container; None means the diagonal.

    >>> ranks([[0.5, 0.5, 0.1], [0.2, 0.9, 0.9], [0.3, 0.1, 0.2]], [1, 1, 1])
    [1, 0, 2]
    """
    result = evaluate(Matrix(sim_matrix, ground_truth), ["MeanRank"], empty="zero", **_FIXED)
    positions = result.per_query["MeanRank"]
    if positions.isna().any():
        query = positions.index[positions.isna()][0]
        raise InputError(f"Query {query} has no right item in the gallery, so it has no rank.")
    return [*(positions.to_numpy(np.int64) - 1).tolist()]


def recall_at_k(
    sim_matrix: Data, ground_truth: Data | None, ks: Iterable[int] | int
) -> list[float]:
    """Return the share of queries with a rank below each K, to 4 decimals, in the order of ``ks``.

    >>> recall_at_k([[0.5, 0.5, 0.1], [0.2, 0.9, 0.9], [0.3, 0.1, 0.2]], [1, 1, 1], [2, 1, 5])
    [0.6667, 0.3333, 1.0]
    """
    wanted = ks if isinstance(ks, Iterable) and not isinstance(ks, str) else [ks]
    labels = [f"Success@{checked_k(k)}" for k in wanted]
    source = Matrix(sim_matrix, ground_truth)
    means = evaluate(source, labels, **_FIXED).means if labels else {}
    return [round(means[label], 4) for label in labels]
