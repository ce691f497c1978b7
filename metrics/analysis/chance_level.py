"""What a measure would give on average if each query's gallery came in a random order."""

import numpy as np

from ..engine.rows import Row, cut_short
from ..measures.names import parse_measure
from ..ragged import Array


def is_exact(row: Row) -> bool:
    """Conventions that remove some items leave each query a gallery of a slightly other size."""
    own = row.conventions
    return own.identical == own.cameras == own.unjudged == "keep"


def chance_values(row: Row, label: str) -> Array | None:
    """For each evaluated query. None with no gallery of a known size, or with no closed form."""
    measure, size = parse_measure(label), row.source.gallery_size
    if not size or measure.parts or "level" in dict(measure.fixed) or cut_short(row.result, label):
        return None
    conventions = measure.under(row.conventions)
    size = max(size // conventions.folds - (conventions.identical != "keep"), 1)
    k, relevant = min(measure.k or size, size), np.minimum(row.result.detail.relevant, size)
    if conventions.neighbours == "first":
        relevant = np.minimum(relevant, k)
    some = np.maximum(relevant, 1)
    capped = np.minimum(some, k)
    match measure.name, conventions.recall, conventions.ap:
        case ("Success", _, _) | ("Recall", "any", _):
            values = _any_hit(size, some, k)
        case "Recall", kind, _:
            values = k * some / size / (capped if kind == "capped" else some)
        case "P", _, _:
            values = some / size
        case "AP", _, kind if kind in ("relevant", "capped") or (kind == "found" and k == size):
            values = _precision_sum(size, some, k) / (capped if kind == "capped" else some)
        case "MeanRank", _, _:
            values = (size + 1) / (some + 1)
        case _:
            return None
    return np.where(relevant > 0, values, 0.0)


def _any_hit(size: int, relevant: Array, k: int) -> Array:
    """One less the chance that all k are drawn from the irrelevant items."""
    from scipy.special import gammaln

    others = size - relevant
    ways = gammaln(others + 1) - gammaln(np.maximum(others - k, 0) + 1)
    return np.where(others < k, 1.0, -np.expm1(ways - gammaln(size + 1) + gammaln(size - k + 1)))


def _precision_sum(size: int, relevant: Array, k: int) -> Array:
    """Place i holds a hit with the chance r/n, and each place above it then with (r−1)/(n−1)."""
    harmonic = (1 / np.arange(1, k + 1)).sum()
    total: Array = relevant / size * (harmonic + (k - harmonic) * (relevant - 1) / max(size - 1, 1))
    return total
