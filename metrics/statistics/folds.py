"""Cross-validation: whatever is tuned is reported on queries that it was not tuned on."""

import numpy as np

from ..ragged import Array

FOLDS = 5


def folds_of(ids: Array, seed: int = 0) -> Array:
    """Return each query's fold. They are dealt in the order of their ids, and not of a file."""
    folds = np.empty(len(ids), dtype=np.int64)
    dealt = np.random.default_rng(seed).permutation(len(ids)) % FOLDS
    folds[np.argsort(ids.astype(str), kind="stable")] = dealt
    return folds


def held_out(values: Array, folds: Array) -> Array:
    """Return each query's value at the setting that is best on the other folds.

    Of equally good settings, the first is taken.
    """
    sums = np.array([values[folds != fold].sum(axis=0) for fold in range(FOLDS)])
    chosen: Array = values[np.arange(len(values)), sums.round(10).argmax(axis=1)[folds]]
    return chosen
