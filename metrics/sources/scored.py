"""A gallery in which every item has a score for every query: a matrix, or features."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..conventions import Conventions
from ..lazy import lazy
from ..ragged import Array
from ..ranking.dense import Block, hits_of, ranked_cells
from ..ranking.hits import Hits, Needs
from ..ranking.lists import Lists
from ..ranking.scoring import Scorer
from .base import Source
from .gallery import BLOCK_CELLS, DIRECTIONS, GallerySource

# With few relevant items nothing is sorted, and larger blocks spread the cost of each call.
_SPARSE_BLOCKS = 8


class ScoredSource(GallerySource):
    @property
    @abstractmethod
    def scorer(self) -> Scorer: ...

    def tiles(self) -> list[slice]:
        return self.scorer.tiles()

    @property
    def tile_bytes(self) -> int:
        queries, size = self.scorer.shape
        cells = min(self.scorer.tile_rows, queries) * size
        return 8 * cells + 100 * min(max(BLOCK_CELLS, size), cells)

    def reversed(self) -> "ScoredSource":
        return self.varied(direction=DIRECTIONS[self.direction == "rows"])

    def variations(self) -> dict[str, dict[str, Source]]:
        other = self.reversed()
        return {"direction": {other.direction: other}}

    @lazy
    def _by_id_descending(self) -> Array:
        return np.argsort(np.asarray(self.gallery.ids), kind="stable")[::-1]

    def blocks(self, rows: slice, conventions: Conventions) -> Iterator[tuple[slice, Any, Block]]:
        """Some queries of one tile: each block with its queries, and the items in its columns."""
        # The whole tile is scored even for one query, so that its ties are the evaluation's.
        tile = self.scorer.tile_of(rows.start)
        scores = self.scorer.scores(tile)
        queries, size = self.scorer.shape
        fold_queries, fold_size = queries // conventions.folds, size // conventions.folds
        step = BLOCK_CELLS * (_SPARSE_BLOCKS if self._relevance.is_sparse else 1) // size
        starts = {*range(rows.start, rows.stop, max(step, 1))}
        starts |= {at for at in range(0, queries, fold_queries) if rows.start < at < rows.stop}
        for start, stop in pairwise([*sorted(starts), rows.stop]):
            first = start // fold_queries * fold_size
            items: Any = slice(first, first + fold_size)
            if conventions.ties == "id":
                items = self._by_id_descending
                items = items[(first <= items) & (items < first + fold_size)]
            grades, removed, judgments = self._marks(slice(start, stop), conventions)
            block = Block(
                _comparable(scores[start - tile.start : stop - tile.start, items], conventions),
                self.scorer.lower_is_better,
                np.ascontiguousarray(grades[:, items]),
                None if removed is None else np.ascontiguousarray(removed[:, items]),
                judgments,
            )
            yield slice(start, stop), items, block

    def hits(self, tile: slice, conventions: Conventions, needs: Needs) -> Iterator[Hits]:
        for _, _, block in self.blocks(tile, conventions):
            yield hits_of(block, needs, self.max_radius if needs.balls else None)

    def lists(self, rows: slice, conventions: Conventions, depth: int | None) -> Iterator[Lists]:
        numbers = np.arange(self.gallery.size)
        for queries, items, block in self.blocks(rows, replace(conventions, neighbours="all")):
            offsets, cells = ranked_cells(block, depth)
            row, column = np.divmod(cells, block.scores.shape[1])
            key, grade = block.scores_at(cells), block.grades.take(cells).astype(np.float64)
            grade[grade < 0] = np.nan  # junk that is kept has no judgment
            score = self.scorer.as_known(key, queries, row)
            yield Lists(offsets, numbers[items][column], key, score, grade).cut(depth)


def _comparable(scores: Array, conventions: Conventions) -> Array:
    # Half precision widens exactly, and NumPy is far slower in it.
    single = scores.dtype == np.float16 or (
        conventions.precision == "single" and scores.itemsize > 2
    )
    with np.errstate(over="ignore"):
        return np.asarray(scores, dtype=np.float32 if single else None)
