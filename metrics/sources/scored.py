"""A gallery in which every item has a score for every query: a matrix, or features."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, cast

import numpy as np

from ..conventions import Conventions
from ..lazy import lazy
from ..ragged import Array
from ..ranking.dense import Block, hits_of, is_for_counting, ranked_cells
from ..ranking.hits import Hits, Needs, Relevant
from ..ranking.lists import Lists
from ..ranking.placing import by_counting
from ..ranking.scoring import Scorer
from ..ranking.screening import by_screening
from .base import Source
from .gallery import BLOCK_CELLS, GallerySource
from .relevance import PairRelevance
from .variants import VARIANTS, Scored, Variant, parse_variant

# With few relevant items nothing is sorted, and larger blocks spread the cost of each call.
_SPARSE_BLOCKS = 8
_SAMPLE_QUERIES = 32


class ScoredSource(GallerySource):
    @property
    @abstractmethod
    def plain_scorer(self) -> Scorer:
        """Without any variant."""

    @lazy
    def scorer(self) -> Scorer:
        if self.variant is None:
            return self.plain_scorer
        return self.variant.definition.scorer(cast(Scored, self), self.variant.number)

    def why_not(self, variant: Variant) -> str | None:
        if variant.definition.needs != "scores":
            return "holds scores, and not features"
        return self._why_no_rescoring(variant)

    def _why_no_rescoring(self, variant: Variant) -> str | None:
        """A weight below 1 lifts a negative score, and so would put the best items last."""
        if not variant.definition.for_similarities:
            return None
        if self.plain_scorer.lower_is_better:
            return "is ranked by distances, and not by similarities"
        return None if self._best_are_positive else "has best scores that are negative"

    @lazy
    def _best_are_positive(self) -> bool:
        """For most of the first queries."""
        sample = slice(0, min(self.queries.size, _SAMPLE_QUERIES))
        scores = self.plain_scorer.scores(sample).max(axis=1)
        best = self.plain_scorer.as_known(scores, sample, np.arange(sample.stop))
        return bool(np.mean(best > 0) >= 0.5)

    def facts(self) -> dict[str, str]:
        return {"direction": self.direction} | (
            {"variant": str(self.variant)} if self.variant else {}
        )

    def notes(self, conventions: Conventions) -> list[str]:
        notes = super().notes(conventions)
        if self.variant and self.variant.definition.uses_all_queries:
            notes.append(
                f"{self.variant} uses all the test queries at once, which a live system cannot."
            )
        return notes

    @property
    def has_scores(self) -> bool:
        return not (self.variant and self.variant.name == "binary" and self.variant.number)

    @property
    def lower_is_better(self) -> bool:
        return self.scorer.lower_is_better

    def tiles(self) -> list[slice]:
        return self.scorer.tiles()

    @property
    def tile_bytes(self) -> int:
        size = self.scorer.shape[1]
        cells = self.scorer.cells_at_once
        return (16 if self.variant else 8) * cells + 100 * min(max(BLOCK_CELLS, size), cells)

    def reversed(self) -> "ScoredSource":
        return self.varied(direction="columns" if self.direction == "rows" else "rows")

    def variations(self) -> dict[str, dict[str, Source]]:
        other = self.reversed()
        usual = (
            parse_variant(name)
            for name, definition in VARIANTS.items()
            if definition.uses_all_queries
        )
        rescored: dict[str, Source] = {
            str(variant): self.varied(variant=variant)
            for variant in usual
            if not (self.variant or self.why_not(variant))
        }
        return {"direction": {other.direction: other}, "variant": rescored}

    @lazy
    def _by_id_descending(self) -> Array:
        return np.argsort(np.asarray(self.gallery.ids), kind="stable")[::-1]

    def _scores(self, tile: slice, conventions: Conventions) -> Array:
        return self.scorer.searching(partial(self._searched, conventions)).scores(tile)

    def _searched(self, conventions: Conventions, rows: slice) -> Array:
        """Mark the items that some queries search: those of their fold, less themselves."""
        queries, items = np.arange(rows.start, rows.stop), np.arange(self.gallery.size)
        fold = queries * conventions.folds // self.queries.size
        searched: Array = fold[:, None] == items * conventions.folds // len(items)
        if conventions.identical != "keep":
            searched &= self._own_item[rows, None] != items
        return searched

    def blocks(
        self, rows: slice, conventions: Conventions, scores: Array | None = None
    ) -> Iterator[tuple[slice, Any, Block]]:
        """Yield each block of part of one tile, with its queries and the items in its columns."""
        tile = self.scorer.scored_with(rows)
        scores = self._scores(tile, conventions) if scores is None else scores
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
        scored = self.scorer.scored_with(tile)
        scores = self._scores(scored, conventions)
        own = scores[tile.start - scored.start : tile.stop - scored.start]
        if not needs.balls and (hits := self._of_pairs(tile, own, conventions, needs.depth)):
            yield hits
            return
        for _, _, block in self.blocks(tile, conventions, scores):
            yield hits_of(block, needs, self.max_radius if needs.balls else None)

    def _of_pairs(
        self, tile: slice, scores: Array, conventions: Conventions, depth: int | None
    ) -> Hits | None:
        """Find the hits quickly, where few items are relevant and the gallery stays whole."""
        relevance = self._relevance_under(conventions)
        rearranged = conventions.folds > 1 or conventions.ties == "id"
        if not (isinstance(relevance, PairRelevance) and relevance.is_sparse):
            return None
        if rearranged or self._changes_marks(conventions):
            return None
        row, item, grade = relevance.pairs(tile)
        relevant = Relevant(row, item, grade).where((item >= 0) & (grade != 0))
        judgments = self._judgments(tile, relevance.of(tile, (row[:0], item[:0])), conventions)
        comparable = partial(_comparable, conventions=conventions)
        block = scores, comparable, self.scorer.lower_is_better, relevant
        queries, size = scores.shape
        placed = by_screening(*block, depth) if depth else None
        if not placed and is_for_counting(judgments, size, depth):
            placed = by_counting(*block)
        return placed and Hits(*placed, np.full(queries, size), judgments, True)

    def lists(self, rows: slice, conventions: Conventions, depth: int | None) -> Iterator[Lists]:
        numbers = np.arange(self.gallery.size)
        for queries, items, block in self.blocks(rows, replace(conventions, neighbours="all")):
            offsets, cells = ranked_cells(block, depth)
            row, column = np.divmod(cells, block.scores.shape[1])
            key = block.scores_at(cells)
            grade = block.grades.take(cells).astype(np.float64)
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
