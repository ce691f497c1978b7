"""Notice a result that is no better than a random order, and look for the mistake behind it."""

import numpy as np

from ..conventions import Conventions
from ..measures.ties import EXPECTED
from ..measures.view import View
from ..notes import Note
from ..ragged import Array
from ..ranking.hits import Needs
from ..sources.base import Source
from .diagnostics import mended

CHANCE = "chance"  # the topic of its note
_TOP_SHARE = 0.1
_LEAST_SIGMAS = 2.5
_CLEAR_SIGMAS = 5


def depth_for(size: int, depth: int | None = None) -> int:
    """How much of a gallery counts as the top, where the rankings are known to a depth."""
    return max(min(int(size * _TOP_SHARE), depth or size), 1)


def evidence(view: View, size: int, depth: int) -> Array:
    """The relevant items near the top: found, by chance, at best, and the variance of chance."""
    cut = np.minimum(depth, view.length)
    relevant = view.all_relevant
    share = np.minimum(relevant / size, 1)
    variance = cut * share * (1 - share) * (1 - cut / size)
    found = view.relevant.count(cut)
    return np.array(
        [part.sum() for part in (found, cut * share, np.minimum(cut, relevant), variance)]
    )


def _beats_chance(sums: Array, sigmas: float) -> bool:
    found, by_chance, at_best, variance = sums
    # Queries of one class err together, so a sliver above chance counts for nothing however sure.
    sliver = min(0.15 * by_chance, 0.05 * (at_best - by_chance))
    return bool(found - by_chance > max(sigmas * np.sqrt(variance), sliver))


def doubts(source: Source, conventions: Conventions, sums: Array) -> list[str]:
    _, by_chance, at_best, variance = sums
    too_small_to_tell = at_best - by_chance <= _CLEAR_SIGMAS * np.sqrt(variance)
    if too_small_to_tell or _beats_chance(sums, _LEAST_SIGMAS):
        return []
    plain = Conventions(identical=conventions.identical)
    words = f"{source.name} ranks no better than chance. "
    return [Note.warning(words, _advice(source, plain), topic=CHANCE)]


def _advice(source: Source, conventions: Conventions) -> str:
    """Try each common mistake on a sample of the queries, and name the one that fits best."""
    size = source.gallery_size or 1
    depth = depth_for(size)
    fitting = []
    for advice, twin in mended(source):
        tiles = twin.tiles()
        blocks = twin.hits(tiles[len(tiles) // 2], conventions, Needs(depth))
        views = (View(hits, conventions, EXPECTED) for hits in blocks)
        sums = np.sum([evidence(view, size, depth) for view in views], axis=0)
        if _beats_chance(sums, _CLEAR_SIGMAS - 1):
            fitting.append(((sums[0] - sums[1]) / (sums[2] - sums[1]), advice))
    if fitting:
        return Note(max(fitting)[1], " Nothing was changed.")
    return "Are its rows in the same order as the labels or the ground truth?"
