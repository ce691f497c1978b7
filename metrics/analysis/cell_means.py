"""The mean of several rows of a scoreboard: over seeds, then other factors, then datasets."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..engine.rows import Row
from ..inputs.factors import SYSTEM, Value

Experiment = tuple[tuple[str, Value], ...]  # a row's factors, without its seed


def by_factor(rows: Sequence[Row], factor: str) -> dict[object, list[Row]]:
    groups: dict[object, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.factors.get(factor), []).append(row)
    return groups


def experiments(rows: Sequence[Row]) -> list[Experiment]:
    """One for each row. A system's name may hold its seed, so it counts only where it must."""

    def without(*names: str) -> list[Experiment]:
        return [tuple(pair for pair in row.factors.items() if pair[0] not in names) for row in rows]

    seed = rows[0].kinds.seed
    return without(seed, SYSTEM) if len(set(without(SYSTEM))) == len(rows) else without(seed)


def weights(rows: Sequence[Row]) -> list[float]:
    """Each dataset counts equally, and so does each of its experiments, whatever their seeds."""
    own = experiments(rows)
    dataset = rows[0].kinds.dataset
    seeds = Counter(own)
    in_dataset = Counter(dict(one).get(dataset) for one in seeds)
    return [1 / (seeds[one] * in_dataset[dict(one).get(dataset)]) for one in own]


def cell_mean(rows: Sequence[Row], label: str) -> float:
    return float(np.average([row.result.means[label] for row in rows], weights=weights(rows)))


def seed_means(rows: Sequence[Row], label: str) -> list[float]:
    """Of each seed that has every experiment."""
    whole = len(set(experiments(rows)))
    return [
        cell_mean(own, label)
        for own in by_factor(rows, rows[0].kinds.seed).values()
        if len(own) == whole
    ]


def missing_seeds(rows: Sequence[Row]) -> dict[Experiment, list[Value]]:
    """The experiments with fewer seeds than others have, and the seeds that they lack."""
    seeds: dict[Experiment, set[Value]] = {}
    for experiment, row in zip(experiments(rows), rows, strict=True):
        if row.kinds.seed in row.factors:
            seeds.setdefault(experiment, set()).add(row.factors[row.kinds.seed])
    most = max(map(len, seeds.values()), default=0)
    full = [own for own in seeds.values() if len(own) == most]
    return {
        experiment: min((sorted(other - own) for other in full), key=len)
        for experiment, own in seeds.items()
        if len(own) < most
    }
