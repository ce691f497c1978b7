"""The mean of several rows of a scoreboard, and whether two such means differ by chance alone."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..engine.rows import Row
from ..inputs.factors import DATASET, SEED
from ..measures.names import parse_measure
from ..ragged import Array
from ..statistics.paired import p_value, sum_of_means_test
from .comparison import TIE_DECIMALS, values_by_id


class CellTest(NamedTuple):
    difference: float
    p_value: float
    sample: str  # the test, with what it takes for its sample


def _by(rows: Sequence[Row], factor: str) -> dict[object, list[Row]]:
    groups: dict[object, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.factors.get(factor), []).append(row)
    return groups


def dataset_mean(rows: Sequence[Row], label: str) -> float:
    """Each dataset counts equally, whatever its queries and however many rows it has."""
    groups = _by(rows, DATASET).values()
    return float(np.mean([np.mean([row.result.means[label] for row in own]) for own in groups]))


def seed_means(rows: Sequence[Row], label: str) -> list[float]:
    """Of each seed that has every dataset."""
    whole = len(_by(rows, DATASET))
    seeds = _by(rows, SEED).values()
    return [dataset_mean(own, label) for own in seeds if len(_by(own, DATASET)) == whole]


def cell_test(baseline: Sequence[Row], system: Sequence[Row], label: str) -> CellTest:
    """Over the seeds if both have several; otherwise over the queries, which must be the same."""
    difference = dataset_mean(system, label) - dataset_mean(baseline, label)
    before, after = (np.array(seed_means(rows, label)) for rows in (baseline, system))
    if min(len(before), len(after)) > 1:
        p = sum_of_means_test([after, -before])
        return CellTest(difference, p, "Welch's t-test whose sample is the seeds")
    sample = "paired t-test whose sample is the queries"
    if not parse_measure(label).is_paired:
        return CellTest(difference, math.nan, sample)
    theirs = _by(baseline, DATASET)
    changes = [_changes(theirs[name], own, label) for name, own in _by(system, DATASET).items()]
    p = p_value(changes[0], "t", 0) if len(changes) == 1 else sum_of_means_test(changes)
    return CellTest(difference, p, sample)


def _changes(baseline: Sequence[Row], system: Sequence[Row], label: str) -> Array:
    def by_query(rows: Sequence[Row]) -> "pd.Series[float]":
        return pd.concat([values_by_id(row.result, label) for row in rows], axis=1).mean(axis=1)

    change, first = (by_query(system) - by_query(baseline)).round(TIE_DECIMALS), baseline[0].result
    if len({row.direction for row in baseline}) > 1:  # their queries are not the same things
        return np.zeros(0)
    return first.detail.units(change.reindex(first.detail.ids.astype(str)).to_numpy())
