"""The one cache: costly findings about sources, kept for as long as those sources live."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from ..ranking.hits import Hits, Needs
from ..sources.base import Source
from .job import Job, Tally

T = TypeVar("T")

KeptHits = tuple[Needs, list[Hits]]  # how deep they reach, and those of each tile
Work = Callable[[list[Job], KeptHits | None], tuple[list[Tally], KeptHits | None]]

_MOST_FINDINGS = 64
_MOST_SLOTS = 4
_MOST_KEPT_VALUES = 8_000_000


@dataclass
class Slot:
    """What was found under one way of ranking. Threads replace a field whole."""

    hits: KeptHits | None = None
    tallies: Mapping[Job, Tally] = field(default_factory=dict)

    def compute_missing(self, jobs: list[Job], work: Work) -> list[Tally]:
        """Work out only what is not known. A new K then needs no whole rankings."""
        earlier = self.tallies
        known = [earlier.get(job.kind, Tally()) for job in jobs]
        rest = [job.without(tally) for job, tally in zip(jobs, known, strict=True)]
        tallies, self.hits = work(rest, self.hits)
        tallies = [old.updated(new) for old, new in zip(known, tallies, strict=True)]
        latest = {job.kind: tally for job, tally in zip(jobs, tallies, strict=True)}
        choices: tuple[dict[Job, Tally], ...] = ({**earlier, **latest}, latest, {})
        self.tallies = next(
            kept for kept in choices if sum(t.size for t in kept.values()) <= _MOST_KEPT_VALUES
        )
        return tallies


class _Kept:
    """What is known of a source and its twins while their arrays hold certain values."""

    def __init__(self, checksum: Hashable) -> None:
        self.checksum = checksum
        self.findings: LRUCache[Hashable, Any] = LRUCache(_MOST_FINDINGS)
        self.slots: LRUCache[Hashable, Slot] = LRUCache(_MOST_SLOTS)


class Cache:
    """Twins, such as the two directions of a matrix, are told apart by their facts.

    All that was found about a source is dropped when one of its arrays changes. A finding that
    refers to its own source keeps it alive for as long as the cache.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._kept: WeakKeyDictionary[object, _Kept] = WeakKeyDictionary()

    def cached(self, source: Source, key: Hashable, find: Callable[[], T]) -> T:
        findings = self._about(source).findings
        key = (*source.facts().values(), key)
        with self._lock:
            if key in findings:
                known: T = findings[key]
                return known
        finding = find()  # outside the lock, as it may be slow, and may ask for other findings
        with self._lock:
            findings[key] = finding
        return finding

    def slot(self, source: Source, ranking: Hashable) -> Slot:
        """Return what a later evaluation that ranks alike can go on from."""
        slots = self._about(source).slots
        key = (*source.facts().values(), ranking)
        with self._lock:
            slot: Slot = slots.setdefault(key, Slot())
            return slot

    def _about(self, source: Source) -> _Kept:
        checksum = source.checksum()
        with self._lock:
            kept = self._kept.get(source.arguments)
            if kept is None or kept.checksum != checksum:
                kept = self._kept[source.arguments] = _Kept(checksum)
            return kept
