"""The number of hits at each rank, summed over queries at a cost that follows the hits."""

from typing import Self

import numpy as np

from ..ragged import Array


class ByRank:
    """Single hits at their positions, and steps: changes in the hits a rank, from some rank on."""

    def __init__(self, depth: int, queries: int = 0) -> None:
        self.depth, self.queries = depth, queries
        self._positions: list[Array] = []
        self._steps: list[tuple[Array, Array]] = []
        self._counts: Array | None = None  # of the positions, once several are summed

    def add_hits(self, positions: Array) -> None:
        self._positions.append(positions)

    def add_steps(self, above: Array, change: Array) -> None:
        """``above`` is the number of ranks that each step leaves as they are."""
        self._steps.append((np.minimum(above, self.depth), change))

    def __iadd__(self, other: "ByRank") -> Self:
        self.queries += other.queries
        self._steps += other._steps
        if sum(len(above) for above, _ in self._steps) > 2 * self.depth:
            changes = self._changes()
            above = np.flatnonzero(changes)
            self._steps = [(above, changes[above])]
        if other._positions or other._counts is not None:
            if self._counts is None:
                self._counts = np.zeros(self.depth + 1, dtype=np.int32)
            if other._counts is not None:
                self._counts += other._counts
            for at in other._positions:
                within = at if at.max(initial=0) <= self.depth else at[at <= self.depth]
                np.add.at(self._counts, within, np.int32(1))
        return self

    def __radd__(self, zero: int) -> "ByRank":
        total = ByRank(self.depth)
        total += self
        return total

    def found(self) -> Array:
        """Return the hits in the top R, for each R."""
        total = 0 + self
        hits = np.maximum(total._changes()[:-1].cumsum(), 0)
        if total._counts is not None:
            hits += total._counts[1:]
        return np.cumsum(hits)

    def _changes(self) -> Array:
        changes = np.zeros(self.depth + 1)
        for above, change in self._steps:
            np.add.at(changes, above, change)
        return changes
