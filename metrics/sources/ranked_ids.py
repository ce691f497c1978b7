"""The top gallery indices of each query, as a nearest-neighbour search returns them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import ragged
from ..conventions import Conventions
from ..errors import InputError
from ..formatting import counted, shape_of
from ..io.axes import Axis, checked_indices
from ..io.grid import read_grid
from ..io.labels import read_labels
from ..io.opening import part_of
from ..ranking.hits import Hits, Judgments, Needs, locate
from ..ranking.lists import Lists
from ..threads import spans
from .gallery import BLOCK_CELLS, GallerySource
from .sides import Side

_PADDING = -1


class RankedIds(GallerySource):
    """Gallery indices, queries × k and the best first, with labels for both sides.

    -1 pads a short list, as in FAISS. A k × queries matrix is recognised by the number of query
    labels. For indices that count from 1, pass ``metrics.read(path, from_one=True)``.

    >>> from rankscope import metrics
    >>> source = metrics.RankedIds([[2, 0]], ["cat"], ["cat", "cat", "dog"])
    >>> metrics.evaluate(source, ["P@2"]).means
    {'P@2': 0.5}
    """

    def __init__(self, ids: Any, query_labels: Any, gallery_labels: Any) -> None:
        part = part_of(ids, "ids")
        grid = read_grid(part)
        labels = [part_of(query_labels, "query_labels"), part_of(gallery_labels, "gallery_labels")]
        query, gallery = map(read_labels, labels)
        self.name, notes = grid.name, list(grid.notes)
        if len(grid.values) != query.size:
            if grid.values.shape[1] != query.size:
                raise InputError(
                    f"{grid.name} is {shape_of(grid.values.shape)}, but {query.name} has labels "
                    f"for {counted(query.size, 'query')}."
                )
            grid = grid.transposed()
            notes.append(
                f"{grid.name} was read with a query in each column, as only that fits the labels."
            )

        rows = Axis(query.size, grid.row_ids, grid.name, "row")
        items = Axis(gallery.size, None, gallery.name, "item")
        listed = grid.values.astype(np.float64) != _PADDING
        item = checked_indices(
            grid.name, grid.values[listed], items, int(part.read_options.from_one)
        )
        row = np.nonzero(listed)[0]
        first = np.sort(np.unique(row * gallery.size + item, return_index=True)[1])
        self.repeats = len(item) - len(first)
        if self.repeats:
            notes.append(
                f"{grid.name}: {counted(self.repeats, 'repeated item')} removed before the cut."
            )
        if len(item) and item.min() > 0 and not part.read_options.from_one:
            notes.append(
                f"{grid.name} never lists item 0. It was read as counting from 0 all the same."
            )
        self._row, self._item, self._depth = row[first], item[first], grid.values.shape[1]
        sides = (
            Side.read(rows, "query", None, labels[0], None),
            Side.read(items, "gallery", None, labels[1], None),
        )
        super().__init__(*sides, None, "rows", notes)
        tops = ragged.run_starts(self._row)
        self._same_items = (
            query.size == gallery.size
            and (self._item[tops] == self._row[tops]).sum() > 0.9 * query.size
        )

    @property
    def longest(self) -> int:
        return int(self._depth)

    @property
    def cut(self) -> int | None:
        depth = int(np.bincount(self._row).max(initial=0))
        return depth if depth < self.gallery.size else None

    def facts(self) -> dict[str, str]:
        return {"input": "ranked-ids"}

    def headline(self, ks: list[int]) -> list[str]:
        # A list that is cut short has no mAP over the whole gallery.
        return super().headline(ks)[1:]

    def choices(self) -> dict[str, list[Any]]:
        return {k: v for k, v in super().choices().items() if k not in ("ties", "precision")}

    def diagnostics(self) -> Iterator[tuple[str, Any]]:
        lower = self.varied(_item=np.maximum(self._item - 1, 0))
        yield "It would fit if the indices counted from 1 (--from-one).", lower
        yield from super().diagnostics()

    def tiles(self) -> list[slice]:
        return spans(self._rows.size, 16 * BLOCK_CELLS // self._columns.size)

    def _listed(self, rows: slice, conventions: Conventions) -> tuple[Lists, Judgments]:
        grades, removed, judgments = self._marks(rows, conventions)
        own = slice(*np.searchsorted(self._row, [rows.start, rows.stop]))
        row, item = self._row[own] - rows.start, self._item[own]
        size = np.full(len(grades), self._columns.size)
        if removed is not None:
            kept = ~removed[row, item]
            row, item, size = row[kept], item[kept], size - removed.sum(axis=1)
        offsets, unscored = ragged.offsets_by(row, len(grades)), np.full(len(row), np.nan)
        lists = Lists(offsets, item, np.arange(len(row)), unscored, grades[row, item].astype(float))
        # The labels judge the whole gallery: whatever is not relevant has grade 0.
        return lists, judgments.filled_to(size)

    def hits(self, tile: slice, conventions: Conventions, needs: Needs) -> Iterator[Hits]:
        lists, judgments = self._listed(tile, conventions)
        offsets, position, ties = locate(lists.offsets, lists.key.__getitem__, lists.key)
        yield Hits(offsets, position, lists.grade, ties, np.diff(lists.offsets), judgments, False)

    def lists(self, rows: slice, conventions: Conventions, depth: int | None) -> Iterator[Lists]:
        yield self._listed(rows, conventions)[0].cut(depth)
