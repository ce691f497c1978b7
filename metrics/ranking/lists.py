"""The ranked items themselves, where hits hold only the places of the judged ones."""

from dataclasses import dataclass

import numpy as np

from .. import ragged
from ..ragged import Array
from .hits import tie_edges


@dataclass(frozen=True)
class Lists:
    """The rankings of consecutive queries, end to end."""

    offsets: Array
    item: Array  # its number in the source
    key: Array  # equal where items tie
    score: Array  # as the user knows it; NaN where there is none
    grade: Array  # NaN where there is no judgment

    @property
    def tie_edges(self) -> Array:
        return tie_edges(self.offsets, self.key)

    def where(self, keep: Array) -> "Lists":
        at = np.flatnonzero(keep)
        offsets = np.searchsorted(at, self.offsets)
        return Lists(offsets, self.item[at], self.key[at], self.score[at], self.grade[at])

    def cut(self, depth: int | None) -> "Lists":
        return self if depth is None else self.where(ragged.places(self.offsets) < depth)
