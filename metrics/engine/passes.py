"""Evaluate jobs in one pass over a source's tiles, going on from what an earlier pass has kept."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from ..conventions import Conventions
from ..ranking.hits import Hits, Needs, joined
from ..sources.base import Source
from ..threads import in_order
from .blocks import Progress, room_for, share_of
from .cache import Cache, KeptHits
from .cluster import on_cluster
from .job import Job, Tally

# Hits are kept, so that a new K needs no new ranking: all if they are few, or else the top ones.
_MOST_WHOLE_HITS = 3_000_000
_MOST_KEPT_HITS = 6_000_000
KEPT_TOP = 1000


def tally_jobs(
    source: Source, jobs: Sequence[Job], progress: Progress | None, cache: Cache | None
) -> list[Tally]:
    """Jobs that rank alike share one ranking."""
    by_ranking: dict[Conventions, list[int]] = {}
    for index, job in enumerate(jobs):
        job.check(source)
        by_ranking.setdefault(job.conventions.of_ranking(), []).append(index)
    tallies: dict[int, Tally] = {}
    for step, (ranking, indices) in enumerate(by_ranking.items()):
        alike = [jobs[index] for index in indices]
        work = partial(_one_pass, source, ranking, share_of(progress, step, len(by_ranking)))
        of_pass = (
            cache.slot(source, ranking).compute_missing(alike, partial(work, keeps=True))
            if cache
            else work(alike)[0]
        )
        tallies.update(zip(indices, of_pass, strict=True))
    return [tallies[index] for index in range(len(jobs))]


@dataclass(frozen=True)
class _Pass:
    """What is done to each tile, here or on a worker."""

    ranking: Conventions
    needs: Needs
    jobs: list[tuple[Job | None, Job | None]]  # the parts that need more than the top, and the rest
    keeps: bool

    def __call__(
        self, source: Source, tile: slice, known: Hits | None = None
    ) -> tuple[list[Tally], Needs, Hits | None]:
        """Return the tallies, and the hits to keep with how deep they reach."""
        tallies = [Tally() for _ in self.jobs]
        start = tile.start
        blocks = []
        reach = self.needs
        queries = len(source.query_ids)
        holds = self.keeps or any(shallow for _, shallow in self.jobs)
        ranked = [known] if known else source.hits(tile, self.ranking, self.needs)
        for hits in ranked:
            rows = slice(start, start + len(hits.length))
            for (deep, _), tally in zip(self.jobs, tallies, strict=True):
                if deep:
                    tally.add(deep.tally(source, hits, rows))
            start = rows.stop
            if holds and len(hits.position) / len(hits.length) * queries > _MOST_WHOLE_HITS:
                reach = replace(reach, depth=min(reach.depth or KEPT_TOP, KEPT_TOP))
                blocks.append(hits.top(KEPT_TOP))
            elif holds:
                blocks.append(hits)
        held = joined(blocks) if blocks else None
        # The top of a whole tile is little, and is measured at once.
        for at, (_, shallow) in enumerate(self.jobs):
            if shallow and held:
                top = held.top(shallow.needs(source).depth or KEPT_TOP)
                tallies[at] = tallies[at].updated(shallow.tally(source, top, tile))
        return tallies, reach, held if self.keeps else None


def _one_pass(
    source: Source,
    ranking: Conventions,
    progress: Progress | None,
    jobs: list[Job],
    earlier: KeptHits | None = None,
    keeps: bool = False,
) -> tuple[list[Tally], KeptHits | None]:
    needs = Needs(1)
    for job in jobs:
        needs |= job.needs(source)
    tiles = source.tiles()
    scheduler = jobs[0].scheduler
    known = earlier[1] if earlier and earlier[0] | needs == earlier[0] else None
    keeps = keeps and not (known or scheduler)
    work = _Pass(ranking, needs, [job.split(KEPT_TOP) for job in jobs], keeps)
    if known:
        outcomes = in_order(lambda at: work(source, tiles[at], known[at]), range(len(tiles)))
    elif scheduler:
        outcomes = on_cluster(scheduler, work, source, tiles)
    else:
        outcomes = in_order(partial(work, source), tiles)

    totals = [Tally() for _ in jobs]
    kept: list[Hits] = []
    size = 0
    reach = needs
    with room_for(source, 0 if scheduler else len(tiles)), closing(outcomes):
        for number, (tallies, deep, hits) in enumerate(outcomes):
            for total, tally in zip(totals, tallies, strict=True):
                total.add(tally)
            size += _size(hits) if hits else 0
            kept = [*kept, hits] if hits and size <= _MOST_KEPT_HITS else []
            reach = reach if deep == needs else deep
            if progress:
                progress((number + 1) / len(tiles))
    return totals, (reach, kept) if kept else earlier


def _size(hits: Hits) -> int:
    return len(hits.position) + (0 if hits.balls is None else hits.balls.size)
