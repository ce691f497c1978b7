"""The result of an evaluation."""

import html
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..formatting import pluralize, printable
from ..ids import are_among
from ..lazy import lazy
from ..measures.names import parse_measure
from ..notes import Note
from ..ragged import Array
from ..statistics.intervals import NO_INTERVAL, Interval, mean_interval, median_interval, t_interval
from ..version import __version__

if TYPE_CHECKING:
    import pandas as pd


class TieRange(NamedTuple):
    """A figure over all orders of the tied items. ``expected`` is NaN without a closed form."""

    worst: float
    expected: float
    best: float


@dataclass(frozen=True, eq=False)
class QueryValues:
    """The arrays behind a result, for the package's own analyses: an entry for each query."""

    ids: Array
    relevant: Array  # how many relevant items each has
    ranks: Array | None  # of the first of them, from 1
    values: dict[str, Array]
    classes: tuple[Array, Array] | None  # (query, class) pairs, for means over classes
    # The mean over all orders of ties, for the measures whose values that changes.
    expected: dict[str, Array] = field(default_factory=dict)

    @lazy
    def names(self) -> Array:
        """The ids as text."""
        return self.ids.astype(str)

    @lazy
    def index(self) -> "pd.Index[str]":
        """The same for pandas, which is slow to take text in."""
        import pandas as pd

        return pd.Index(self.names, dtype=str, name="query")

    def units(self, values: Array) -> Array:
        """Return per-query values as the units of a mean: the counted queries, or their classes."""
        counts = ~np.isnan(values)
        if self.classes is None:
            return np.asarray(values[counts])
        query, group = (column[counts[self.classes[0]]] for column in self.classes)
        sizes = np.bincount(group)
        means: Array = np.bincount(group, values[query])[sizes > 0] / sizes[sizes > 0]
        return means


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What :func:`evaluate` found. A value that is not available is NaN."""

    means: dict[str, float]
    """Each measure over the evaluated queries, keyed as it was asked for."""
    ties: dict[str, TieRange]
    """How far the order of tied items could move each mean."""
    queries: int
    """The number of queries evaluated."""
    skipped: list[str]
    """The queries left out for having no judgments, or nothing relevant."""
    missing: list[str]
    """The judged queries that a run lacks."""
    notes: list[Note]
    """What was assumed, skipped or looks wrong."""
    settings: dict[str, str]
    """The preset, the conventions and the facts of the source: what the signature spells out."""
    detail: QueryValues
    _curves: dict[str, dict[str, Array]]
    # For a sum over both directions, its units in each.
    _sums: dict[str, tuple[Array, ...]] = field(default_factory=dict)
    digest: str = field(default="", kw_only=True)
    """Names the queries, the judgments and the side that asks. Results compare if it is equal."""
    cut: int | None = field(default=None, kw_only=True)
    """The depth at which the rankings of a larger gallery were cut short, if they were."""

    @lazy
    def unanswered(self) -> Array:
        """Marks the evaluated queries that a run lacks, and that so count as 0."""
        return are_among(self.detail.names, self.missing)

    def __repr__(self) -> str:
        table = self._table().to_string().splitlines() if self.means else []
        return "\n".join(map(printable, [self._title(), *table, *self._remarks()]))

    def _repr_html_(self) -> str:
        table = self._table().to_html(escape=True) if self.means else ""
        title, *remarks = (
            f"<p>{html.escape(line)}</p>" for line in (self._title(), *self._remarks())
        )
        return "".join(["<div>", title, table, *remarks, "</div>"])

    def _title(self) -> str:
        return (
            f"Result of {pluralize(self.queries, 'query')}, with the preset "
            f"{self.settings['preset']}"
        )

    def _remarks(self) -> list[str]:
        curves = [f"Curves: {', '.join(self._curves)}"] if self._curves else []
        return [*curves, *(f"{note.severity.value}: {note}" for note in self.notes)]

    def _table(self) -> "pd.DataFrame":
        import pandas as pd

        rows = []
        for label, mean in self.means.items():
            shown = parse_measure(label).format
            low, high = self.intervals[label]
            rows.append(
                [shown(mean), "n/a" if math.isnan(low) else f"{shown(low)} to {shown(high)}"]
            )
        return pd.DataFrame(rows, index=list(self.means), columns=["value", "95% interval"])

    @lazy
    def intervals(self) -> dict[str, Interval]:
        """The 95% interval of each mean, as (low, high)."""
        return {
            label: NO_INTERVAL if math.isnan(mean) else self._interval(label, mean)
            for label, mean in self.means.items()
        }

    def _interval(self, label: str, mean: float) -> Interval:
        measure = parse_measure(label)
        if measure.parts:
            # The directions share their items, so their margins add in full.
            spans = (t_interval(part) for part in self._sums[label])
            margin = sum(high - low for low, high in spans) / 2
            ceiling = 2 * measure.scale * len(measure.parts)
            return Interval(*np.clip([mean - margin, mean + margin], 0, ceiling).tolist())
        definition = measure.definition
        values = self.detail.values[label]
        if definition.by_median:
            pooled = self.detail.classes is None and self.settings["folds"] == "1"
            return median_interval(self.detail.units(values)) if pooled else NO_INTERVAL
        low, high = mean_interval(self.detail.units(values), definition.is_share)
        return Interval(max(low, float(definition.is_rank)), high)

    @lazy
    def per_query(self) -> "pd.DataFrame":
        """A row for each evaluated query, indexed by its id, and a column for each measure."""
        import pandas as pd

        return pd.DataFrame(self.detail.values, index=pd.Index(self.detail.ids, name="query"))

    @lazy
    def curves(self) -> dict[str, "pd.DataFrame"]:
        """The curves that were asked for, each with its points in the first column."""
        import pandas as pd

        return {name: pd.DataFrame(columns) for name, columns in self._curves.items()}

    @property
    def signature(self) -> str:
        """One line that names the version and every convention."""
        return signature_of([self.settings])


def signature_of(settings: Sequence[Mapping[str, str]]) -> str:
    """Where results differ in a setting, their values are listed in order."""
    keys = dict.fromkeys(key for of_row in settings for key in of_row)
    values = {
        key: ",".join(dict.fromkeys(of_row[key] for of_row in settings if key in of_row))
        for key in keys
    }
    return " ".join(
        [f"rankscope {__version__}", *(f"{key}={value}" for key, value in values.items())]
    )
