"""A cell of a leaderboard: its mean, its test against another, and the results that it lacks."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..engine.rows import Row
from ..inputs.factors import DIRECTION, SYSTEM, VARIANT, Value
from ..measures.names import parse_measure
from ..ragged import Array
from ..results import Results
from ..statistics.paired import p_value, sum_of_means_test
from .comparison import TIE_DECIMALS, values_by_id

Experiment = tuple[tuple[str, Value], ...]  # a row's factors, without its seed

Place = tuple[tuple[Value, ...], str]  # a cell's values of all the shown factors, and its measure


def by_factor(rows: Sequence[Row], factor: str) -> dict[object, list[Row]]:
    groups: dict[object, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.factors.get(factor), []).append(row)
    return groups


def experiments(rows: Sequence[Row]) -> list[Experiment]:
    """Return each row's experiment.

    A system's name may hold its seed, so it counts only where it must.
    """

    def without(*names: str) -> list[Experiment]:
        return [tuple(pair for pair in row.factors.items() if pair[0] not in names) for row in rows]

    seed = rows[0].kinds.seed
    return without(seed, SYSTEM) if len(set(without(SYSTEM))) == len(rows) else without(seed)


def weights(rows: Sequence[Row]) -> list[float]:
    """Each dataset counts equally, and so does each of its experiments, whatever their seeds."""
    of_rows = experiments(rows)
    dataset = rows[0].kinds.dataset
    seeds = Counter(of_rows)
    in_dataset = Counter(dict(experiment).get(dataset) for experiment in seeds)
    return [
        1 / (seeds[experiment] * in_dataset[dict(experiment).get(dataset)])
        for experiment in of_rows
    ]


def cell_mean(rows: Sequence[Row], label: str) -> float:
    return float(np.average([row.result.means[label] for row in rows], weights=weights(rows)))


def seed_means(rows: Sequence[Row], label: str) -> list[float]:
    """Return the mean of each seed that has every experiment."""
    whole = len(set(experiments(rows)))
    return [
        cell_mean(of_seed, label)
        for of_seed in by_factor(rows, rows[0].kinds.seed).values()
        if len(of_seed) == whole
    ]


def missing_seeds(rows: Sequence[Row]) -> dict[Experiment, list[Value]]:
    """Return the experiments with fewer seeds than others have, and the seeds that they lack."""
    seeds: dict[Experiment, set[Value]] = {}
    for experiment, row in zip(experiments(rows), rows, strict=True):
        if row.kinds.seed in row.factors:
            seeds.setdefault(experiment, set()).add(row.factors[row.kinds.seed])
    most = max(map(len, seeds.values()), default=0)
    full = [present for present in seeds.values() if len(present) == most]
    return {
        experiment: min((sorted(other - present) for other in full), key=len)
        for experiment, present in seeds.items()
        if len(present) < most
    }


class CellTest(NamedTuple):
    difference: float
    p_value: float
    sample: str  # the test, with what it takes for its sample


def cell_test(
    baseline: Sequence[Row], system: Sequence[Row], label: str, over_seeds: bool
) -> CellTest:
    """Test over the seeds, of which both need several; or over the queries, if those are equal."""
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
    changes = [_changes(theirs[name], of_dataset, label) for name, of_dataset in ours.items()]
    p = p_value(changes[0], "t", 0) if len(changes) == 1 else sum_of_means_test(changes)
    return CellTest(difference, p, sample)


def _changes(baseline: Sequence[Row], system: Sequence[Row], label: str) -> Array:
    def by_query(rows: Sequence[Row]) -> "pd.Series[float]":
        return pd.concat([values_by_id(row.result, label) for row in rows], axis=1).mean(axis=1)

    change = (by_query(system) - by_query(baseline)).round(TIE_DECIMALS)
    first = baseline[0].result
    if len({row.direction for row in baseline}) > 1:  # their queries are not the same things
        return np.zeros(0)
    return first.detail.units(change.reindex(first.detail.names).to_numpy())


def needed_factors(varying: Sequence[str], shown: Sequence[str], board: Results) -> list[str]:
    """Return the hidden factors of which a cell needs every value.

    A missing seed only makes it less sure.
    """
    hidden = [name for name in varying if name not in (*shown, board.kinds.seed)]
    if f"{{{SYSTEM}}}" in board.pattern:
        return hidden
    # Otherwise the system is a whole name, which spells out the factors of its path.
    if SYSTEM in shown:
        return [name for name in hidden if name in (board.kinds.dataset, DIRECTION, VARIANT)]
    return [name for name in hidden if name != SYSTEM]


def lacking_in_columns(
    cells: Mapping[Place, Sequence[Row]], factors: Sequence[str], down: int
) -> dict[Place, list[Experiment]]:
    """Return for each cell the values of these factors that only others in its column have.

    The first ``down`` values of a place say its row.
    """
    held = {
        place: [tuple((name, row.factors[name]) for name in factors) for row in rows]
        for place, rows in cells.items()
    }
    needed: dict[Place, dict[Experiment, None]] = {}
    for (key, label), present in held.items():
        needed.setdefault((key[down:], label), {}).update(dict.fromkeys(present))
    return {
        (key, label): [values for values in needed[key[down:], label] if values not in has]
        for (key, label), has in held.items()
    }


def lacking_in_margins(
    lacking: Mapping[Place, list[Experiment]], at: int, margin: str, dataset: str
) -> dict[Place, list[Experiment]]:
    """A mean over datasets lacks what its cells lack. ``at`` is the dataset's index in a place."""
    margins: dict[Place, list[Experiment]] = {}
    for (key, label), absent in lacking.items():
        place = (*key[:at], margin, *key[at + 1 :]), label
        margins.setdefault(place, []).extend(((dataset, key[at]), *values) for values in absent)
    return margins


def lacking_datasets(rows: Sequence[Row], datasets: Sequence[Value]) -> list[Experiment]:
    held = {row.dataset for row in rows}
    return [((rows[0].kinds.dataset, name),) for name in datasets if name not in held]
