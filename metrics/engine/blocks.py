"""Run jobs over a source's tiles in threads. Jobs that rank alike share one ranking."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from .. import memory
from ..conventions import Conventions
from ..ranking.hits import Hits, Needs
from ..sources.base import Source
from ..threads import THREADS, in_order
from .cache import Cache, KeptHits
from .cluster import on_cluster
from .job import Job, Tally

T = TypeVar("T")

# Told the share of the work that is done. It may raise, to stop the work.
Progress = Callable[[float], object]

# Few hits are kept, so that a new K needs no new ranking. With dense labels they stream.
_MOST_KEPT_HITS = 3_000_000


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
        work = partial(_one_pass, source, ranking, alike, share_of(progress, step, len(by_ranking)))
        found = (
            cache.with_hits(source, ranking, partial(work, _MOST_KEPT_HITS)) if cache else work()[0]
        )
        tallies.update(zip(indices, found, strict=True))
    return [tallies[index] for index in range(len(jobs))]


@dataclass(frozen=True)
class _Pass:
    """What is done to each tile, here or on a worker."""

    ranking: Conventions
    needs: Needs
    jobs: list[Job]
    most_kept: int

    def __call__(
        self, source: Source, tile: slice, known: list[Hits] | None = None
    ) -> tuple[list[Tally], list[Hits] | None]:
        tallies, start = [Tally() for _ in self.jobs], tile.start
        judged, ranked = ~source.unjudged_queries, ~source.missing_queries
        blocks: list[Hits] = []
        size = 0
        for hits in known or source.hits(tile, self.ranking, self.needs):
            rows = slice(start, start + len(hits.length))
            for job, tally in zip(self.jobs, tallies, strict=True):
                eligible = judged[rows] & (ranked[rows] | (job.conventions.missing == "zero"))
                tally.add(job.tally(source, hits, eligible))
            start, size = rows.stop, size + _size(hits)
            blocks = [*blocks, hits] if size <= self.most_kept else []
        return tallies, blocks or None


def _one_pass(
    source: Source,
    ranking: Conventions,
    jobs: list[Job],
    progress: Progress | None,
    most_kept: int = 0,
    earlier: KeptHits | None = None,
) -> tuple[list[Tally], KeptHits | None]:
    needs = Needs(1)
    for job in jobs:
        needs |= job.needs(source)
    tiles = source.tiles()
    kept: Sequence[list[Hits] | None] = [None] * len(tiles)
    if earlier and earlier[0] | needs == earlier[0]:
        needs, kept = earlier
    if scheduler := jobs[0].scheduler:
        outcomes = on_cluster(scheduler, _Pass(ranking, needs, jobs, 0), source, tiles)
    else:
        work = _Pass(ranking, needs, jobs, most_kept)
        outcomes = in_order(lambda at: work(source, tiles[at], kept[at]), range(len(tiles)))

    totals = [Tally() for _ in jobs]
    keep: list[list[Hits]] | None = []
    size = 0
    with _room_for(source, len(tiles) * (scheduler is None)), closing(outcomes):
        for number, (tallies, blocks) in enumerate(outcomes):
            for total, tally in zip(totals, tallies, strict=True):
                total.add(tally)
            size += sum(map(_size, blocks or []))
            if keep is not None and blocks and size <= most_kept:
                keep.append(blocks)
            else:
                keep = None
            if progress:
                progress((number + 1) / len(tiles))
    return totals, (needs, keep) if keep else None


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
