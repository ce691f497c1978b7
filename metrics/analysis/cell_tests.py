"""Whether the means of two cells of a leaderboard differ by chance alone."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..engine.rows import Row
from ..measures.names import parse_measure
from ..ragged import Array
from ..statistics.paired import p_value, sum_of_means_test
from .cell_means import by_factor, cell_mean, seed_means
from .comparison import TIE_DECIMALS, values_by_id


class CellTest(NamedTuple):
    difference: float
    p_value: float
    sample: str  # the test, with what it takes for its sample


def cell_test(
    baseline: Sequence[Row], system: Sequence[Row], label: str, over_seeds: bool
) -> CellTest:
    """Over the seeds, of which both need several; or over the queries, which must be the same."""
    difference = cell_mean(system, label) - cell_mean(baseline, label)
    if over_seeds:
        before, after = (np.array(seed_means(rows, label)) for rows in (baseline, system))
        p = sum_of_means_test([after, -before]) if min(len(before), len(after)) > 1 else math.nan
        return CellTest(difference, p, "Welch's t-test whose sample is the seeds")
    sample = "paired t-test whose sample is the queries"
    if not parse_measure(label).is_paired:
        return CellTest(difference, math.nan, sample)
    theirs = by_factor(baseline, system[0].kinds.dataset)
    ours = by_factor(system, system[0].kinds.dataset)
    changes = [_changes(theirs[name], own, label) for name, own in ours.items()]
    p = p_value(changes[0], "t", 0) if len(changes) == 1 else sum_of_means_test(changes)
    return CellTest(difference, p, sample)


def _changes(baseline: Sequence[Row], system: Sequence[Row], label: str) -> Array:
    def by_query(rows: Sequence[Row]) -> "pd.Series[float]":
        return pd.concat([values_by_id(row.result, label) for row in rows], axis=1).mean(axis=1)

    change, first = (by_query(system) - by_query(baseline)).round(TIE_DECIMALS), baseline[0].result
    if len({row.direction for row in baseline}) > 1:  # their queries are not the same things
        return np.zeros(0)
    return first.detail.units(change.reindex(first.detail.names).to_numpy())
