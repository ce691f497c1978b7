"""Lists of nearest neighbours, with what their file says of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..ragged import Array
from .grid import Grid
from .parts import Part

_NAMES = ("neighbors", "neighbours")
# The indices and the distances of a search, as FAISS, scikit-learn and PyTorch give them.
_SEARCHES = (
    *(("I", "D"), ("indices", "distances"), ("ids", "distances")),
    *(("indices", "values"), ("1", "0")),
)
# As ann-benchmarks and its relatives name them.
_DISTANCES = {"angular": "cosine", "l2": "euclidean", "ip": "dot"}


@dataclass(frozen=True, eq=False)
class Neighbours(Grid):
    """A row of gallery indices for each query, the nearest first."""

    distances: Array | None = None
    distance: str | None = None  # what they were found by
    are_results: bool = False  # an index returned them, so they are no ground truth


def with_neighbours(contents: Mapping[str, Any], attributes: Mapping[str, str]) -> dict[str, Any]:
    """Return a file's arrays by name, with ``neighbors`` and their ``distances`` made one."""
    joined = dict(contents)
    for ids, numbers in _SEARCHES:
        if _is_search(joined.get(ids), joined.get(numbers)):
            joined[ids] = Neighbours(joined[ids], distances=joined.pop(numbers))
    name = next((name for name in _NAMES if name in joined), "")
    indices, distances = joined.get(name), joined.get("distances")
    if not (name and isinstance(indices, np.ndarray) and indices.ndim == 2):
        return joined
    fits = isinstance(distances, np.ndarray) and distances.shape == indices.shape
    distance = attributes.get("distance")
    are_results = "times" in joined or "algo" in attributes
    if fits or distance or are_results:
        joined[name] = Neighbours(
            indices,
            distances=joined.pop("distances") if fits else None,
            distance=distance and _DISTANCES.get(distance.lower(), distance.lower()),
            are_results=are_results,
        )
    return joined


def _is_search(indices: Any, distances: Any) -> bool:
    if not (isinstance(indices, np.ndarray) and isinstance(distances, np.ndarray)):
        return False
    fits = indices.ndim == 2 and indices.size > 0 and indices.shape == distances.shape
    kinds = indices.dtype.kind in "iu" and distances.dtype.kind in "iuf"
    if not (fits and kinds and are_indices(indices)):
        return False
    # A whole matrix with its argsort has the same shapes, and stays a matrix.
    return bool(indices[:200].max() >= indices.shape[1])


def neighbours_in(content: Mapping[Any, Any]) -> tuple[Any, Any] | None:
    """Return the indices and distances of ``{"neighbors": …, "distances": …}``."""
    name = next((name for name in _NAMES if set(content) == {name, "distances"}), None)
    return None if name is None else (content[name], content["distances"])


def holds_neighbours(truth: Part) -> bool:
    """True if its form or its name says so."""
    content = truth.content
    if isinstance(content, Mapping) and neighbours_in(content) is not None:
        return True
    return isinstance(content, Neighbours) or "neighbo" in truth.name.rpartition("/")[2].lower()


def ranks_of(shape: tuple[int, ...], distances: Array | None) -> Array:
    """Return each neighbour's rank from 1.

    Those that are equally near share the best of their ranks.
    """
    ranks = np.broadcast_to(np.arange(1, shape[1] + 1, dtype=np.int32), shape)
    if distances is None:
        return ranks
    is_farther = np.ones(shape, dtype=bool)
    is_farther[:, 1:] = distances[:, 1:] != distances[:, :-1]
    return np.maximum.accumulate(ranks * is_farther, axis=1)


def are_indices(values: Array) -> bool:
    """True if no row repeats a number, where grades and whole-number features repeat many."""
    rows = np.sort(values[:200], axis=1)
    if rows.dtype.kind == "b" or rows.min() < -1 or rows.max() <= 1:
        return False
    repeats = (rows[:, 1:] == rows[:, :-1]) & (rows[:, 1:] != -1)
    return bool((rows == np.rint(rows)).all() and not repeats.any())
