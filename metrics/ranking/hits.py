"""Hits: all that the measures need to know about a block of queries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .. import ragged
from ..ragged import Array

T = TypeVar("T", "Hits", "TieGroups", "Judgments")

_LONG_MASK = 1 << 15
_SHORT_BUFFER = 1024


@dataclass(frozen=True)
class Needs:
    """How much of each ranking the measures will look at."""

    depth: int | None = None  # None is all of it
    balls: bool = False

    def __or__(self, other: "Needs") -> "Needs":
        whole = self.depth is None or other.depth is None
        depth = None if whole else max(self.depth or 0, other.depth or 0)
        return Needs(depth, self.balls or other.balls)


@dataclass(frozen=True)
class Judgments:
    """How many items of each grade a query has, retrieved or not; the best grade first."""

    offsets: Array
    grade: Array
    count: Array

    @classmethod
    def tally(cls, queries: int, owner: Array, grade: Array, count: Array) -> "Judgments":
        """Add up counts by query and grade. A negative count takes items away."""
        grade = grade.astype(np.float64)
        order = np.lexsort((-grade, owner))
        owner, grade = owner[order], grade[order]
        starts = ragged.run_starts(owner, grade)
        total = np.add.reduceat(count[order], starts).astype(np.int64)
        return cls(ragged.offsets_by(owner[starts], queries), grade[starts], total)

    def number(self, chosen: Array) -> Array:
        """Return each query's number of items, among the grades that ``chosen`` marks."""
        return ragged.row_sums(self.count * chosen, self.offsets).astype(np.int64)


@dataclass(frozen=True)
class TieGroups:
    """The groups of equal score that hold hits. An item that ties with none is a group of one."""

    offsets: Array
    start: Array  # items ranked above the group
    size: Array  # items in it, hits or not
    count: Array  # hits in it

    def holding(self, count: Array) -> "TieGroups":
        kept = np.flatnonzero(count)
        offsets = np.searchsorted(kept, self.offsets)
        return TieGroups(offsets, self.start[kept], self.size[kept], count[kept])


class Relevant(NamedTuple):
    """The cells of a block whose grade is not 0, sorted by row."""

    row: Array
    item: Array
    grade: Array

    def where(self, chosen: Array) -> "Relevant":
        return Relevant(*(column[chosen] for column in self))


class Placed(NamedTuple):
    """Where they landed: the first fields of :class:`Hits`."""

    offsets: Array
    position: Array
    grade: Array
    ties: TieGroups


@dataclass(frozen=True)
class Hits:
    """The judged items in the rankings of a block of queries, in ranked order.

    They reach at least to the depth asked for, and on to the end of the tie group there.
    """

    offsets: Array
    position: Array  # from 1
    grade: Array
    ties: TieGroups
    length: Array  # of each query's whole list
    judgments: Judgments
    # A gallery is ranked whole, and what is no hit has grade 0. In a run it is unjudged.
    whole_gallery: bool
    balls: Array | None = None  # queries × radii: the items within each Hamming distance

    @property
    def any_ties(self) -> bool:
        return bool((self.ties.size > 1).any())

    def top(self, depth: int) -> "Hits":
        """Return only the hits down to a depth, and to the end of the tie group there."""
        if self.ties.start.max(initial=0) < depth:
            return self
        ties = self.ties.holding(self.ties.count * (self.ties.start < depth))
        offsets = ragged.offsets_of(ties.count)[ties.offsets]
        kept = ragged.add_each(ragged.places(offsets), self.offsets[:-1], offsets)
        position, grade = self.position[kept], self.grade[kept]
        return replace(self, offsets=offsets, position=position, grade=grade, ties=ties)

    def where(self, keep: Array) -> "Hits":
        if keep.all():
            return self
        kept = np.flatnonzero(keep)
        count = np.diff(np.searchsorted(kept, ragged.offsets_of(self.ties.count)))
        return replace(
            self,
            offsets=np.searchsorted(kept, self.offsets),
            position=self.position[kept],
            grade=self.grade[kept],
            ties=self.ties.holding(count),
        )


def joined(blocks: Sequence[T]) -> T:
    """Return consecutive blocks as one. Measuring many small ones would cost a call for each."""
    first = blocks[0]
    if len(blocks) == 1:
        return first
    whole: dict[str, Any] = {}
    for name in vars(first):
        pieces = [getattr(block, name) for block in blocks]
        if name == "offsets":
            whole[name] = ragged.offsets_of(
                np.concatenate([np.diff(offsets_of_piece) for offsets_of_piece in pieces])
            )
        elif isinstance(pieces[0], np.ndarray):
            whole[name] = np.concatenate(pieces)
        elif isinstance(pieces[0], TieGroups | Judgments):
            whole[name] = joined(pieces)
    return replace(first, **whole)


def tie_edges(offsets: Array, score: Array) -> Array:
    """Return where each group of equal scores begins in sorted lists, and where the last ends."""
    is_edge = np.ones(len(score) + 1, dtype=bool)
    np.not_equal(score[1:], score[:-1], out=is_edge[1:-1])
    is_edge[offsets] = True
    return np.flatnonzero(is_edge)


def locate(offsets: Array, edges: Array, at: Array) -> tuple[Array, Array, TieGroups]:
    """Return the offsets, positions and tie groups of the entries ``at`` of sorted lists."""
    hit_offsets = np.searchsorted(at, offsets)
    position = ragged.add_each(at, 1 - offsets[:-1], hit_offsets, np.empty_like(at))
    # Look up the shorter of the two in the longer: Hamming has few groups, floats have few hits.
    if len(edges) < len(at):
        count = np.diff(np.searchsorted(at, edges))
        group = np.flatnonzero(count)
        count = count[group]
    else:
        group_of_hit = np.searchsorted(edges, at, side="right") - 1
        starts = ragged.run_starts(group_of_hit)
        group = group_of_hit[starts]
        count = np.diff(starts, append=len(at))

    first = edges[group]
    group_offsets = np.searchsorted(first, offsets)
    start = first - ragged.each(offsets[:-1], group_offsets)
    return hit_offsets, position, TieGroups(group_offsets, start, edges[group + 1] - first, count)


def placed_hits(
    queries: int, relevant: Relevant, start: Array, tied: Array, within: Array
) -> Placed:
    """``start`` items beat a hit, and ``tied`` have its score: ``within`` of them before it."""
    row, _, grade = relevant
    position = start + within + 1
    order = np.argsort(row * position.max(initial=0) + position)
    start, tied = start[order], tied[order]
    first = ragged.run_starts(row, start)
    count = np.diff(first, append=len(row))
    ties = TieGroups(ragged.offsets_by(row[first], queries), start[first], tied[first], count)
    return Placed(ragged.offsets_by(row, queries), position[order], grade[order], ties)


@contextmanager
def unbuffered() -> Iterator[None]:
    """NumPy copies short rows into its buffer before it compares them, which doubles the time."""
    with np.errstate():  # which restores the size, and holds for this thread alone
        np.setbufsize(_SHORT_BUFFER)
        yield


def is_by_rows(values: Array) -> bool:
    """False for a transposed matrix."""
    return abs(values.strides[1]) <= abs(values.strides[0])


def count_true(mask: Array) -> Array:
    # Each way is several times faster than count_nonzero along an axis.
    narrow = np.min_scalar_type(mask.shape[1])
    if not is_by_rows(mask):
        counts: Array = mask.view(np.uint8).sum(axis=1, dtype=narrow)
    elif mask.shape[1] > _LONG_MASK:
        counts = np.array([np.count_nonzero(row) for row in mask])
    else:
        counts = np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=narrow)
    return counts.astype(np.int64)
