"""What a matrix or a set of features does to the whole gallery: its scores, hubs and confusions."""

from typing import Any

import numpy as np
import pandas as pd

from ..engine.blocks import Progress, over_tiles
from ..errors import InputError
from ..measures.names import checked_k
from ..ragged import Array
from ..sources.base import Source
from ..sources.gallery import GallerySource
from ..sources.scored import ScoredSource
from .tops import tops_of

_BINS = 60
_MOST_WHOLE_BINS = 257
_SAMPLE = 1_000_000


def score_distribution(
    source: Source,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """The shares of the ``relevant`` and of the ``other`` pairs, in bins from ``low`` to ``high``.

    Of more than a million pairs of a kind, a seeded sample stands for the rest;
    ``attrs["sampled"]`` says if so. Infinite scores are left out.
    """
    if not isinstance(source, ScoredSource):
        raise InputError(f"{source.name} has no score for every item, so no distribution.")
    settled, scorer = source.resolve_conventions(preset, conventions)[1], source.scorer

    def work(tile: slice) -> list[tuple[Array, Array, Array]]:
        found, random = [], np.random.default_rng(tile.start)
        for rows, _, block in source.blocks(tile, settled):
            allowed = -(-_SAMPLE * len(block.scores) // scorer.shape[0])
            relevant = np.flatnonzero(block.grades != 0)
            for is_relevant, number in ((True, len(relevant)), (False, block.scores.size)):
                whole = number <= allowed
                drawn = np.arange(number) if whole else random.integers(number, size=allowed)
                cells = relevant[drawn] if is_relevant else drawn[block.grades.take(drawn) == 0]
                if block.removed is not None:
                    cells = cells[~block.removed.take(cells)]
                row = cells // block.scores.shape[1]
                score = scorer.as_known(block.scores_at(cells), rows, row)
                score = score[np.isfinite(score)]
                weight = np.full(len(score), 1 if whole else number / allowed)
                found.append((score, weight, np.full(len(score), is_relevant)))
        return found

    pieces = (piece for tile in over_tiles(source, work, progress) for piece in tile)
    score, weight, relevant = map(np.concatenate, zip(*pieces, strict=True))
    edges = np.histogram_bin_edges(score, _BINS)
    if len(score) and (score == np.rint(score)).all() and np.ptp(score) < _MOST_WHOLE_BINS:
        edges = np.arange(score.min() - 0.5, score.max() + 1)
    table = pd.DataFrame({"low": edges[:-1], "high": edges[1:]})
    for name, chosen in (("relevant", relevant), ("other", ~relevant)):
        counts = np.histogram(score[chosen], edges, weights=weight[chosen])[0]
        table[name] = counts / (counts.sum() or 1)
    table.attrs["sampled"] = bool((weight > 1).any())
    return table


def hubs(
    source: Source,
    k: int = 10,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """Each gallery item, by the number of top-``k`` lists that it is in, the most first.

    ``wrong`` counts the lists of queries that it is not relevant to. The index is its place in the
    gallery.

    >>> from rankscope import metrics
    >>> source = metrics.Matrix([[0.9, 0.1], [0.8, 0.2]])
    >>> metrics.analysis.hubs(source, 1).values.tolist()
    [['0', 2, 1], ['1', 0, 0]]
    """
    if not (size := source.gallery_size):
        raise InputError(f"{source.name} has no gallery, so no hubs.")
    tops = tops_of(
        source, source.resolve_conventions(preset, conventions)[1], checked_k(k), progress
    )
    columns = {
        "item": source.item_ids(np.arange(size)).to_pandas(),
        "lists": np.bincount(tops.item, minlength=size),
        "wrong": np.bincount(tops.item[tops.grade == 0], minlength=size),
    }
    return pd.DataFrame(columns).sort_values("lists", ascending=False, kind="stable")


def confusions(
    source: Source,
    k: int = 10,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """Which classes are returned in error for which, the largest share first.

    ``share`` is the part of all the top-``k`` results of a class's queries that shares no label
    with its query and has the ``returned`` class.

    >>> from rankscope import metrics
    >>> source = metrics.RankedIds([[2, 0]], ["cat"], ["cat", "cat", "dog"])
    >>> metrics.analysis.confusions(source, 2).values.tolist()
    [['cat', 'dog', 1, 0.5]]
    """
    from scipy.sparse import csr_array

    if not (isinstance(source, GallerySource) and source.classes):
        raise InputError(f"{source.name} has no labels, so no classes to confuse.")
    tops = tops_of(
        source, source.resolve_conventions(preset, conventions)[1], checked_k(k), progress
    )
    sizes = source.queries.size, source.gallery.size
    names, members = [], []
    for (item, name), size in zip(source.classes, sizes, strict=True):
        distinct, number = np.unique(name, return_inverse=True)
        names.append(distinct.astype(str))
        members.append(csr_array((np.ones(len(item)), (item, number)), (size, len(distinct))))
    wrong = tops.grade == 0
    errors = csr_array((np.ones(wrong.sum()), (tops.query[wrong], tops.item[wrong])), sizes)
    counts = (members[0].T @ errors @ members[1]).tocoo()
    results = members[0].T @ np.bincount(tops.query, minlength=sizes[0])
    columns = {
        "class": names[0][counts.row],
        "returned": names[1][counts.col],
        "results": counts.data.astype(np.int64),
        "share": counts.data / results[counts.row],
    }
    order = ["share", "class", "returned"]
    return pd.DataFrame(columns).sort_values(
        order, ascending=[False, True, True], ignore_index=True
    )
