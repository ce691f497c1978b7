"""A similarity or distance matrix."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..errors import InputError
from ..formatting import shape_of
from ..io.axes import Axis
from ..io.grid import Grid, read_grid
from ..io.opening import part_of
from ..lazy import lazy
from ..ragged import Array
from ..ranking.scoring import PrecomputedScorer, Scorer, is_whole
from .base import Source
from .scored import ScoredSource
from .sides import Side

_MOST_BITS = 4096
_SAMPLE_ROWS = 64


class Matrix(ScoredSource):
    """The score of every query (row) against every item (column).

    ``truth`` says which columns belong to each row: one index a row, lists of indices,
    (row, column[, grade]) pairs, a 0/1 or graded matrix, or ``{id: [ids]}``. Without it, the truth
    is the diagonal, or consecutive captions where one side is a multiple of the other. Labels for
    both sides can take its place. ``direction="columns"`` makes the columns the queries.

    Higher scores are better unless ``distances`` is true; ties go to the lower index. ``reverse``
    is a second matrix for the other direction, with its own queries in its rows. The ``query_…``
    arguments describe the rows, and the ``gallery_…`` ones the columns.

    >>> from rankscope import metrics
    >>> source = metrics.Matrix([[0.9, 0.1], [0.8, 0.2]])
    >>> metrics.evaluate(source, ["Recall@1"]).means
    {'Recall@1': 0.5}
    """

    _sides = ("rows", "columns")

    def __init__(
        self,
        scores: Any,
        truth: Any = None,
        direction: str = "rows",
        distances: bool = False,
        *,
        reverse: Any = None,
        query_labels: Any = None,
        gallery_labels: Any = None,
        query_ids: Any = None,
        gallery_ids: Any = None,
        query_cameras: Any = None,
        gallery_cameras: Any = None,
    ) -> None:
        grid = read_grid(part_of(scores, "scores"))
        self.name, self._values, self.distances = grid.name, grid.values, bool(distances)
        notes = list(grid.notes)
        self._reverse = grid.values.T
        if reverse is not None:
            other = read_grid(part_of(reverse, "reverse"))
            self._reverse = _reverse_of(grid, other)
            notes += [
                *other.notes,
                f"With the columns as queries, the scores are those of {other.name}.",
            ]

        height, width = grid.values.shape
        if gallery_labels is None and query_labels is not None and height == width:
            gallery_labels = query_labels
            gallery_cameras = query_cameras if gallery_cameras is None else gallery_cameras
        rows = Axis(height, grid.row_ids, grid.name, "row")
        columns = Axis(width, grid.column_ids, grid.name, "column")
        super().__init__(
            Side.read(rows, "query", query_ids, query_labels, query_cameras),
            Side.read(columns, "gallery", gallery_ids, gallery_labels, gallery_cameras),
            truth,
            direction,
            notes,
        )

    @lazy
    def _same_items(self) -> bool:
        """True if both sides have the same labels, and each row scores its own column best."""
        query, gallery = self._rows.labels, self._columns.labels
        if query is None or gallery is None or query.size != gallery.size:
            return False
        sample = self._values[:_SAMPLE_ROWS]
        best = sample.min(axis=1) if self.distances else sample.max(axis=1)
        same_labels = np.array_equal(query.item, gallery.item) and np.array_equal(
            query.label, gallery.label
        )
        return same_labels and bool((sample.diagonal() == best).mean() > 0.9)

    @lazy
    def scorer(self) -> Scorer:
        return PrecomputedScorer(
            self._values if self.direction == "rows" else self._reverse, self.distances
        )

    @lazy
    def max_radius(self) -> int | None:
        values = self._values if self.direction == "rows" else self._reverse
        if not (self.distances and is_whole(values) and values.min() >= 0):
            return None
        return int(values.max()) if values.max().item() <= _MOST_BITS else None

    def facts(self) -> dict[str, str]:
        values = "distances" if self.distances else "similarities"
        return {"input": "matrix", "values": values, "direction": self.direction}

    def no_op_switches(self) -> set[str]:
        narrow = max(self._values.itemsize, self._reverse.itemsize) <= 4
        return super().no_op_switches() | ({"precision"} if narrow else set())

    def variations(self) -> dict[str, dict[str, Source]]:
        flipped: Source = self.varied(distances=not self.distances)
        return {"values": {flipped.facts()["values"]: flipped}} | super().variations()

    def diagnostics(self) -> Iterator[tuple[str, Source]]:
        other = "similarities (higher is better)" if self.distances else "distances (--distances)"
        yield f"It would fit if the values were {other}.", self.varied(distances=not self.distances)
        yield from super().diagnostics()


def _reverse_of(scores: Grid, reverse: Grid) -> Array:
    if reverse.values.shape == scores.values.shape[::-1]:
        return reverse.values
    if reverse.values.shape == scores.values.shape:
        return reverse.values.T
    raise InputError(
        f"{reverse.name} is {shape_of(reverse.values.shape)}, but the other direction of "
        f"{scores.name} must be {shape_of(scores.values.shape[::-1])}."
    )
