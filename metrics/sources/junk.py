"""Junk: items that are neither right nor wrong for a query, as in Oxford and Market-1501."""

from dataclasses import dataclass

import numpy as np

from ..conventions import Conventions
from ..formatting import pluralize
from ..io.truth import Pairs
from ..notes import Note, Remedy
from ..ragged import Array
from .relevance import PairRelevance
from .sides import Side


@dataclass(frozen=True, eq=False)
class Junk:
    shape: tuple[int, int]
    pairs: PairRelevance | None  # those with a negative grade
    items: Array  # those that are junk for every query
    description: str

    @classmethod
    def of(cls, pairs: Pairs | None, queries: Side, gallery: Side) -> "Junk | None":
        shape = (queries.size, gallery.size)
        items = gallery.junk
        if pairs is not None:
            marked = f"{pluralize(len(pairs.row), 'pair')} marked as junk or with a negative grade"
            return cls(shape, PairRelevance(pairs, gallery.size), items, marked)
        marked = f"{pluralize(len(items), 'gallery item')} with the label -1"
        return cls(shape, None, items, marked) if len(items) else None

    def cells(self, rows: slice, folds: int) -> Array:
        """Mark the junk among queries × gallery, within each query's own fold."""
        queries, size = self.shape
        if self.pairs is None:
            marks = np.zeros((rows.stop - rows.start, size), dtype=bool)
            marks[:, self.items] = True
            return marks
        marks = self.pairs.of(rows).grades
        if folds > 1:
            fold = np.arange(rows.start, rows.stop) * folds // queries
            marks &= fold[:, None] == np.arange(size) * folds // size
        return marks

    def note(self, conventions: Conventions) -> Note:
        wanted = {"negative": "unjudged", "unjudged": "drop"}
        lacking = [Remedy(k, v) for k, v in wanted.items() if getattr(conventions, k) != v]
        if not lacking:
            return Note(f"Removed from the rankings as junk: {self.description}.")
        fate = "not relevant"
        if self.pairs is None and conventions.negative == "judged":
            fate = "a class like any other"
        steps = [lacking[0], " and ", lacking[1]] if len(lacking) > 1 else lacking
        return Note(
            f"Kept in the rankings, as {fate}: {self.description}. To remove junk, ", *steps, "."
        )
