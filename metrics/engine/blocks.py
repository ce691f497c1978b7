"""Run jobs over a source's tiles in threads. Jobs that rank alike share one ranking."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from .. import memory
from ..conventions import Conventions
from ..ranking.hits import Hits, Needs, joined
from ..sources.base import Source
from ..threads import THREADS, in_order
from .cache import Cache, KeptHits, Slot
from .cluster import on_cluster
from .job import Job, Tally

T = TypeVar("T")

# Told the share of the work that is done. It may raise, to stop the work.
Progress = Callable[[float], object]

# Hits are kept, so that a new K needs no new ranking: all if they are few, or else the top ones.
_MOST_WHOLE_HITS = 3_000_000
_MOST_KEPT_HITS = 6_000_000
_TOP = 1000
_MOST_KEPT_VALUES = 8_000_000


def share_of(progress: Progress | None, step: int, steps: int) -> Progress | None:
    """``progress`` for one of several equal steps."""
    return progress and (lambda done: progress((step + done) / steps))


def tally_jobs(
    source: Source, jobs: Sequence[Job], progress: Progress | None, cache: Cache | None
) -> list[Tally]:
    by_ranking: dict[Conventions, list[int]] = {}
    for index, job in enumerate(jobs):
        job.check(source)
        by_ranking.setdefault(job.conventions.of_ranking(), []).append(index)
    tallies: dict[int, Tally] = {}
    for step, (ranking, indices) in enumerate(by_ranking.items()):
        alike = [jobs[index] for index in indices]
        share = share_of(progress, step, len(by_ranking))
        found = (
            _going_on(cache.slot(source, ranking), source, ranking, alike, share)
            if cache
            else _one_pass(source, ranking, alike, share)[0]
        )
        tallies.update(zip(indices, found, strict=True))
    return [tallies[index] for index in range(len(jobs))]


def _going_on(
    slot: Slot, source: Source, ranking: Conventions, jobs: list[Job], progress: Progress | None
) -> list[Tally]:
    """Work out only what is not known. With a new K, that spares all that needs whole rankings."""
    earlier = slot.tallies
    known = [earlier.get(job.kind, Tally()) for job in jobs]
    rest = [job.without(tally) for job, tally in zip(jobs, known, strict=True)]
    found, slot.hits = _one_pass(source, ranking, rest, progress, True, slot.hits)
    found = [old.updated(new) for old, new in zip(known, found, strict=True)]
    latest = {job.kind: tally for job, tally in zip(jobs, found, strict=True)}
    choices: tuple[dict[Job, Tally], ...] = ({**earlier, **latest}, latest, {})
    slot.tallies = next(c for c in choices if sum(t.size for t in c.values()) <= _MOST_KEPT_VALUES)
    return found


@dataclass(frozen=True)
class _Pass:
    """What is done to each tile, here or on a worker."""

    ranking: Conventions
    needs: Needs
    jobs: list[Job]
    keeps: bool

    def __call__(
        self, source: Source, tile: slice, known: Hits | None = None
    ) -> tuple[list[Tally], Needs, Hits | None]:
        """The tallies, and the hits to keep with how deep they reach."""
        tallies, start = [Tally() for _ in self.jobs], tile.start
        judged, ranked = ~source.unjudged_queries, ~source.missing_queries
        blocks, reach = [], self.needs
        for hits in [known] if known else source.hits(tile, self.ranking, self.needs):
            rows = slice(start, start + len(hits.length))
            for job, tally in zip(self.jobs, tallies, strict=True):
                eligible = judged[rows] & (ranked[rows] | (job.conventions.missing == "zero"))
                tally.add(job.tally(source, hits, eligible))
            start = rows.stop
            if self.keeps and len(hits.position) * len(judged) > _MOST_WHOLE_HITS * len(
                hits.length
            ):
                reach = replace(reach, depth=min(reach.depth or _TOP, _TOP))
                blocks.append(hits.top(_TOP))
            elif self.keeps:
                blocks.append(hits)
        return tallies, reach, joined(blocks) if blocks else None


def _one_pass(
    source: Source,
    ranking: Conventions,
    jobs: list[Job],
    progress: Progress | None,
    keeps: bool = False,
    earlier: KeptHits | None = None,
) -> tuple[list[Tally], KeptHits | None]:
    needs = Needs(1)
    for job in jobs:
        needs |= job.needs(source)
    tiles, scheduler = source.tiles(), jobs[0].scheduler
    known = earlier[1] if earlier and earlier[0] | needs == earlier[0] else None
    keeps = keeps and not (known or scheduler)
    work = _Pass(ranking, needs, jobs, keeps)
    if known:
        outcomes = in_order(lambda at: work(source, tiles[at], known[at]), range(len(tiles)))
    elif scheduler:
        outcomes = on_cluster(scheduler, work, source, tiles)
    else:
        outcomes = in_order(partial(work, source), tiles)

    totals = [Tally() for _ in jobs]
    kept: list[Hits] = []
    size, reach = 0, needs
    with _room_for(source, 0 if scheduler else len(tiles)), closing(outcomes):
        for number, (tallies, deep, hits) in enumerate(outcomes):
            for total, tally in zip(totals, tallies, strict=True):
                total.add(tally)
            size += _size(hits) if hits else 0
            kept = [*kept, hits] if hits and size <= _MOST_KEPT_HITS else []
            reach = reach if deep == needs else deep
            if progress:
                progress((number + 1) / len(tiles))
    return totals, (reach, kept) if kept else earlier


def over_tiles(source: Source, work: Callable[[slice], T], progress: Progress | None) -> list[T]:
    """``work`` on each tile, in threads."""
    tiles, found = source.tiles(), []
    with _room_for(source, len(tiles)), closing(in_order(work, tiles)) as outcomes:
        for outcome in outcomes:
            found.append(outcome)
            if progress:
                progress(len(found) / len(tiles))
    return found


def _room_for(source: Source, tiles: int) -> AbstractContextManager[None]:
    size = source.tile_bytes * min(THREADS.value, tiles)
    return memory.reserved(f"Evaluating {source.name}", size)


def _size(hits: Hits) -> int:
    return len(hits.position) + (0 if hits.balls is None else hits.balls.size)
