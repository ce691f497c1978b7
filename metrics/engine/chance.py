"""Notice a result that is no better than a random order, and look for the mistake behind it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..conventions import Conventions
from ..io.labels import Labels
from ..io.objects import correction
from ..io.truth import Pairs
from ..measures.ties import EXPECTED
from ..measures.view import HitsView
from ..notes import Note, Remedy
from ..ragged import Array
from ..ranking.hits import Needs
from ..sources.base import Source
from ..sources.features import Features
from ..sources.gallery import GallerySource
from ..sources.matrix import Matrix
from ..sources.ranked_ids import RankedIds

CHANCE = "chance"  # the topic of its note
_TOP_SHARE = 0.1
_LEAST_SIGMAS = 2.5
_CLEAR_SIGMAS = 5


def depth_for(size: int, depth: int | None = None) -> int:
    """Return how much of a gallery counts as the top, where the rankings are known to a depth."""
    return max(min(int(size * _TOP_SHARE), depth or size), 1)


def evidence(view: HitsView, size: int, depth: int) -> Array:
    """Return the relevant items near the top: found, by chance, at best, and chance's variance."""
    cut = np.minimum(depth, view.length)
    relevant = view.all_relevant
    share = np.minimum(relevant / size, 1)
    variance = cut * share * (1 - share) * (1 - cut / size)
    hits = view.relevant.count(cut)
    return np.array(
        [part.sum() for part in (hits, cut * share, np.minimum(cut, relevant), variance)]
    )


def _beats_chance(sums: Array, sigmas: float) -> bool:
    hits, by_chance, at_best, variance = sums
    # Queries of one class err together, so a sliver above chance counts for nothing however sure.
    sliver = min(0.15 * by_chance, 0.05 * (at_best - by_chance))
    return bool(hits - by_chance > max(sigmas * np.sqrt(variance), sliver))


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
    for advice, twin in candidate_fixes(source):
        tiles = twin.tiles()
        blocks = twin.hits(tiles[len(tiles) // 2], conventions, Needs(depth))
        views = (HitsView(hits, conventions, EXPECTED) for hits in blocks)
        sums = np.sum([evidence(view, size, depth) for view in views], axis=0)
        if _beats_chance(sums, _CLEAR_SIGMAS - 1):
            fitting.append(((sums[0] - sums[1]) / (sums[2] - sums[1]), advice))
    if fitting:
        return Note(max(fitting)[1], " Nothing was changed.")
    return "Are its rows in the same order as the labels or the ground truth?"


def candidate_fixes(source: Source) -> Iterator[tuple[Note, Source]]:
    files = source.arguments.files
    if isinstance(source, Matrix):
        flipped = not source.distances
        values = "distances (lower is better)" if flipped else "similarities (higher is better)"
        advice = _fits(f"if the values were {values}", Remedy("distances", flipped))
        yield advice, source.varied(distances=flipped)
    if isinstance(source, Features):
        for distance, other in source.variations()["distance"].items():
            yield _fits(f"with the distance {distance}", Remedy("distance", distance)), other
    if isinstance(source, RankedIds):
        advice = _fits("if the indices counted from 1", correction(files["ids"], "from_one"))
        yield advice, source.varied(item=(source.item - 1) % source.columns.size)
    if not isinstance(source, GallerySource):
        return
    rows, columns = source.rows, source.columns
    if source.truth is not None:
        for advice, pairs in _mended_truths(source, source.truth):
            yield advice, source.varied(truth=pairs)
    elif rows.labels and columns.labels:
        for advice, query, gallery in _mended_labels(rows.labels, columns.labels):
            sides = replace(rows, labels=query), replace(columns, labels=gallery)
            yield advice, source.varied(rows=sides[0], columns=sides[1])


def _fits(how: str, remedy: Remedy | str | None = None) -> Note:
    if remedy is None:
        return Note(f"It would fit {how}.")
    return Note(f"It would fit {how}. If so, ", remedy, ".")


def _mended_truths(source: GallerySource, pairs: Pairs) -> Iterator[tuple[Note, Pairs]]:
    rows, columns, files = source.rows.size, source.columns.size, source.arguments.files
    given = "truth" in files
    file = files.get("truth")
    lower, higher = (replace(pairs, column=(pairs.column + step) % columns) for step in (-1, 1))
    if given:
        yield _fits("if the ground truth counted from 1", correction(file, "from_one")), lower
    else:
        yield _fits("with each index of the ground truth 1 lower"), lower
    yield _fits("with each index of the ground truth 1 higher"), higher
    if given and rows == columns:
        advice = _fits("with the ground truth transposed", correction(file, "transpose"))
        yield advice, pairs.transposed()
    if not given and rows != columns:
        index = np.arange(max(rows, columns))
        apart = (
            f"if an item's captions were {min(rows, columns):,} places apart and not consecutive"
        )
        spread = replace(pairs, row=index % rows, column=index % columns)
        yield _fits(apart, "add the ground truth"), spread


def _mended_labels(query: Labels, gallery: Labels) -> Iterator[tuple[Note, Labels, Labels]]:
    if query.width is None and gallery.width is None and query.label.dtype.kind == "i":
        for step in (-1, 1):
            advice = _fits("if both label files counted their classes from the same number")
            yield advice, replace(query, label=query.label + step), gallery
    if query.size == gallery.size:
        yield _fits("with the two label files swapped"), gallery, query
    if len(query.item) == query.size and len(gallery.item) == gallery.size:
        new_query, other = (
            replace(s, item=np.arange(s.size), label=np.sort(s.label)) for s in (query, gallery)
        )
        for sides in ((new_query, gallery), (query, other), (new_query, other)):
            yield _fits("with the labels sorted by class"), *sides
