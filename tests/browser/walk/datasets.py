"""Small generated files for each input page, and the library's sources for them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import metrics
from tests import samples

_random = np.random.default_rng(0)
_NAMES = ("alpha", "beta", "gamma")


@dataclass(frozen=True)
class Dataset:
    title: str  # of its page
    systems: dict[str, object]  # each file's content, by its name
    needed: dict[str, object]
    optional: dict[str, object]
    source: Callable  # of a system's content, the other files' by name, and the source's options

    @property
    def contents(self):
        return self.systems | self.needed | self.optional

    def files(self, names):
        return {name: _written(name, self.contents[name]) for name in names}


def _written(name, content):
    return samples.npy(content) if name.endswith(".npy") else samples.as_json(content)


def _by_query(queries, count, values):
    return {
        f"q{query}": {f"d{d}": values() for d in _random.choice(20, count, replace=False)}
        for query in queries
    }


def _codes(count):
    return _random.choice([-1.0, 1.0], (count, 8))


DATASETS = {
    "matrix": Dataset(
        "Similarity matrix",
        # Too faint a diagonal for any choice to seem a mistake, which the page would ask about.
        {f"{name}.npy": (_random.random((12, 12)) + np.eye(12) / 10).round(1) for name in _NAMES},
        {},
        {"truth.json": {str(row): [row, (row + 5) % 12] for row in range(12)}},
        lambda scores, others, **options: metrics.Matrix(
            scores, others.get("truth.json"), **options
        ),
    ),
    "runs": Dataset(
        "Runs and qrels",
        {
            f"{name}.json": _by_query(range(9), 15, lambda: round(_random.random(), 1) + 0.05)
            for name in _NAMES
        },
        {"qrels.json": _by_query(range(1, 10), 8, lambda: int(_random.integers(4)))},
        {},
        lambda run, others: metrics.Run(run, others["qrels.json"]),
    ),
    "features": Dataset(
        "Features",
        {f"query_{name}.npy": _codes(10) for name in _NAMES},
        {
            "gallery.npy": _codes(120),
            "query_labels.npy": np.arange(10) % 4,
            "gallery_labels.npy": np.arange(120) % 4,
        },
        {},
        lambda query, others, **options: metrics.Features(
            query,
            others["gallery.npy"],
            others["query_labels.npy"],
            others["gallery_labels.npy"],
            **options,
        ),
    ),
}
