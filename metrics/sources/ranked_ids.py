"""The top gallery indices of each query, as a nearest-neighbour search returns them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .. import ragged
from ..conventions import Conventions
from ..errors import InputError
from ..formatting import pluralize, shape_of
from ..io import limits
from ..io.axes import Axis, checked_indices
from ..io.grid import Grid, read_grid
from ..io.labels import read_ids, read_labels
from ..io.objects import Data, as_entries, unbatched
from ..io.truth import items_named
from ..lazy import lazy
from ..ragged import Array
from ..ranking.hits import Hits, Judgments, Needs, locate
from ..ranking.lists import Lists
from ..threads import spans
from .arguments import Parts, opened
from .gallery import BLOCK_CELLS, GallerySource
from .relevance import PairRelevance
from .sides import Side, as_labels

_PADDING = -1


class RankedIds(GallerySource):
    """Gallery indices, queries × k and the best first, with labels for both sides or ``truth``.

    ``truth`` and the other keywords are those of :class:`Matrix`. With truth and no
    ``gallery_ids``, the gallery is taken to end at the highest index that is named.

    -1 pads a short list, as in FAISS. A k × queries matrix is recognised by the number of query
    labels. For indices that count from 1, pass ``metrics.read(path, from_one=True)``.

    >>> from rankscope import metrics
    >>> source = metrics.RankedIds([[2, 0]], ["cat"], ["cat", "cat", "dog"])
    >>> metrics.evaluate(source, ["P@2"]).means
    {'P@2': 0.5}
    """

    def __init__(
        self,
        ids: Data,
        query_labels: Data | None = None,
        gallery_labels: Data | None = None,
        *,
        truth: Data | None = None,
        query_ids: Data | None = None,
        gallery_ids: Data | None = None,
        query_cameras: Data | None = None,
        gallery_cameras: Data | None = None,
    ) -> None:
        arguments, parts = opened(
            {
                "ids": ids,
                "query_labels": query_labels,
                "gallery_labels": gallery_labels,
                "query_ids": query_ids,
                "gallery_ids": gallery_ids,
                "query_cameras": query_cameras,
                "gallery_cameras": gallery_cameras,
                "truth": as_entries(truth),
            }
        )
        part = parts["ids"]
        grid = _by_rows(read_grid(part), parts)
        self.name = grid.name
        notes = list(grid.notes)
        rows = Side.read(Axis(len(grid.values), grid.row_ids, grid.name, "row"), "query", parts)
        items = _gallery_of(grid.values, rows, parts)
        if gallery_labels is None and gallery_ids is None:
            notes.append(
                f"The gallery is taken to have {pluralize(items.size, 'item')}, as {grid.name} and "
                "the ground truth name no more. If it has more, add their ids."
            )
        listed = grid.values.astype(np.float64) != _PADDING
        item = checked_indices(
            grid.name, grid.values[listed], items, 1 if part.read_options.from_one else 0
        )
        row = np.nonzero(listed)[0]
        first = np.sort(np.unique(row * items.size + item, return_index=True)[1])
        self.repeats = len(item) - len(first)
        if self.repeats:
            notes.append(
                f"{grid.name}: {pluralize(self.repeats, 'repeated item')} removed before the cut."
            )
        if len(item) and item.min() > 0 and not part.read_options.from_one:
            notes.append(
                f"{grid.name} never lists item 0. It was read as counting from 0 all the same."
            )
        self._row, self.item, self._depth = row[first], item[first], grid.values.shape[1]
        columns = Side.read(items, "gallery", parts)
        super().__init__(arguments, rows, columns, parts.get("truth"), "rows", notes)

    @property
    def _same_items(self) -> bool:
        """True if nearly every query returns its own index first."""
        if not self._same_labels:
            return False
        tops = ragged.run_starts(self._row)
        return bool((self.item[tops] == self._row[tops]).sum() > 0.9 * self.rows.size)

    @property
    def longest(self) -> int:
        return int(self._depth)

    @lazy
    def cut(self) -> int | None:
        depth = int(np.bincount(self._row).max(initial=0))
        if depth >= self.gallery.size:
            return None
        return depth - 1 if self.searches_itself and depth > 1 else depth

    def facts(self) -> dict[str, str]:
        return {"input": "ranked-ids"}

    def fold_problem(self, folds: int) -> str:
        return "needs to be a matrix or features with pairs"

    def tiles(self) -> list[slice]:
        of_lists = 0 if self.has_labels else BLOCK_CELLS // 4 // self._depth
        return spans(self.rows.size, max(self._dense_rows, of_lists))

    @property
    def _dense_rows(self) -> int:
        """For how many queries the grades of the whole gallery are held at once."""
        return max(16 * BLOCK_CELLS // self.columns.size, 1)

    def _listed(self, rows: slice, conventions: Conventions) -> Iterator[tuple[Lists, Judgments]]:
        relevance = self._relevance_under(conventions)
        if isinstance(relevance, PairRelevance) and not self._changes_marks(conventions):
            row, item = self._entries(rows)
            graded = relevance.of(rows, (row, item))
            yield _lists(rows, row, item, graded.grades), self._judgments(rows, graded, conventions)
            return
        for start in range(rows.start, rows.stop, self._dense_rows):
            block = slice(start, min(start + self._dense_rows, rows.stop))
            grades, removed, judgments = self._marks(block, conventions)
            row, item = self._entries(block)
            if removed is not None:
                kept = ~removed[row, item]
                row, item = row[kept], item[kept]
            yield _lists(block, row, item, grades[row, item]), judgments

    def _entries(self, rows: slice) -> tuple[Array, Array]:
        pairs = slice(*np.searchsorted(self._row, [rows.start, rows.stop]))
        return self._row[pairs] - rows.start, self.item[pairs]

    def hits(self, tile: slice, conventions: Conventions, needs: Needs) -> Iterator[Hits]:
        for lists, judgments in self._listed(tile, conventions):
            at = np.flatnonzero(~np.isnan(lists.grade))
            offsets, position, ties = locate(lists.offsets, lists.tie_edges, at)
            length = np.diff(lists.offsets)
            yield Hits(offsets, position, lists.grade[at], ties, length, judgments, False)

    def lists(self, rows: slice, conventions: Conventions, depth: int | None) -> Iterator[Lists]:
        for lists, _ in self._listed(rows, replace(conventions, neighbours="all")):
            yield lists.cut(depth)


def _lists(rows: slice, row: Array, item: Array, grade: Array) -> Lists:
    offsets = ragged.offsets_by(row, rows.stop - rows.start)
    unscored = np.full(len(row), np.nan)
    grade = np.where(grade < 0, np.nan, grade.astype(np.float64))
    return Lists(offsets, item, np.arange(len(row)), unscored, grade)


def _by_rows(grid: Grid, parts: Parts) -> Grid:
    """Return the lists with a query in each row, as the labels of the queries tell."""
    if "query_labels" not in parts:
        if "truth" in parts:
            return grid
        raise InputError(
            f"{grid.name} needs labels for the queries and the gallery, or ground truth."
        )
    query = read_labels(as_labels(parts["query_labels"], len(grid.values)))
    if len(grid.values) == query.size:
        return grid
    if grid.values.shape[1] != query.size:
        raise InputError(
            f"{grid.name} is {shape_of(grid.values.shape)}, but {query.name} has labels "
            f"for {pluralize(query.size, 'query')}."
        )
    note = f"{grid.name} was read with a query in each column, as only that fits the labels."
    return replace(grid.transposed(), notes=(*grid.notes, note))


def _gallery_of(listed: Array, rows: Axis, parts: Parts) -> Axis:
    """The lists do not say how large the gallery is, so its ids, labels or the truth must."""
    highest = int(np.max(listed, where=np.isfinite(listed), initial=0))
    least = highest + (0 if parts["ids"].read_options.from_one else 1)
    if ids := parts.get("gallery_ids"):
        return Axis(len(read_ids(unbatched(ids, least, or_more=True))), None, ids.name, "item")
    if "gallery_labels" in parts or "truth" not in parts:
        labels = read_labels(as_labels(parts["gallery_labels"], least, or_more=True))
        return Axis(labels.size, None, labels.name, "item")
    size = max(least, items_named(unbatched(parts["truth"], rows.size), rows))
    limits.check_unpacked(rows.owner, 8 * size)
    return Axis(size, None, f"the gallery of {rows.owner}", "item")
