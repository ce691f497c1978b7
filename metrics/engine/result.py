"""The result of an evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ..lazy import lazy
from ..ragged import Array
from ..version import __version__

if TYPE_CHECKING:
    import pandas as pd


class TieRange(NamedTuple):
    """A figure over all orders of the tied items. ``expected`` is NaN without a closed form."""

    worst: float
    expected: float
    best: float


@dataclass(frozen=True, eq=False)
class Result:
    """What :func:`evaluate` found. A value that is not available is NaN."""

    means: dict[str, float]
    """Each measure over the evaluated queries, keyed as it was asked for."""
    ties: dict[str, TieRange] = field(repr=False)
    """How far the order of tied items could move each mean."""
    queries: int
    """The number of queries evaluated."""
    skipped: list[str] = field(repr=False)
    """The queries left out for having no judgments, or nothing relevant."""
    missing: list[str] = field(repr=False)
    """The judged queries that a run lacks."""
    notes: list[str]
    """What was assumed, skipped or looks wrong."""
    settings: dict[str, str] = field(repr=False)
    """The preset, the conventions and the facts of the source: what the signature spells out."""
    _ids: Array = field(repr=False)
    _relevant: Array = field(repr=False)
    _ranks: Array | None = field(repr=False)
    _values: dict[str, Array] = field(repr=False)
    _curves: dict[str, dict[str, Array]] = field(repr=False)

    @lazy
    def per_query(self) -> "pd.DataFrame":
        """A row for each evaluated query, indexed by its id, and a column for each measure."""
        import pandas as pd

        return pd.DataFrame(self._values, index=pd.Index(self._ids, name="query"))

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
    keys = dict.fromkeys(key for one in settings for key in one)
    values = {
        key: ",".join(dict.fromkeys(one[key] for one in settings if key in one)) for key in keys
    }
    return " ".join(
        [f"rankscope {__version__}", *(f"{key}={value}" for key, value in values.items())]
    )
