"""A similarity or distance matrix."""

from typing import Any

import numpy as np

from ..errors import InputError
from ..formatting import shape_of
from ..io.axes import Axis
from ..io.grid import Grid, read_grid
from ..io.objects import Data, as_entries
from ..lazy import lazy
from ..ragged import Array
from ..ranking.scoring import PrecomputedScorer, Scorer, is_whole
from .arguments import opened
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

    Arrays and tensors are not copied: each evaluation uses what they hold at that moment. To keep
    the values of now, pass a copy. Files, data frames, lists and lists of batches are read once.

    >>> from rankscope import metrics
    >>> source = metrics.Matrix([[0.9, 0.1], [0.8, 0.2]])
    >>> metrics.evaluate(source, ["Recall@1"]).means
    {'Recall@1': 0.5}
    """

    _sides = ("rows", "columns")

    def __init__(
        self,
        scores: Data,
        truth: Data | None = None,
        direction: str = "rows",
        distances: bool = False,
        *,
        reverse: Data | None = None,
        query_labels: Data | None = None,
        gallery_labels: Data | None = None,
        query_ids: Data | None = None,
        gallery_ids: Data | None = None,
        query_cameras: Data | None = None,
        gallery_cameras: Data | None = None,
    ) -> None:
        arguments, parts = opened(
            {
                "scores": scores,
                "reverse": reverse,
                "query_labels": query_labels,
                "gallery_labels": gallery_labels,
                "query_ids": query_ids,
                "gallery_ids": gallery_ids,
                "query_cameras": query_cameras,
                "gallery_cameras": gallery_cameras,
                "truth": as_entries(truth),
            }
        )
        grid = read_grid(parts["scores"])
        self.name, self._values, self.distances = grid.name, grid.values, bool(distances)
        notes = list(grid.notes)
        self._reverse = grid.values.T
        if reverse is not None:
            other = read_grid(parts["reverse"])
            self._reverse = _reverse_of(grid, other)
            notes += [
                *other.notes,
                f"With the columns as queries, the scores are those of {other.name}.",
            ]

        height, width = grid.values.shape
        if gallery_labels is None and query_labels is not None and height == width:
            parts["gallery_labels"] = parts["query_labels"]
            if query_cameras is not None:
                parts.setdefault("gallery_cameras", parts["query_cameras"])
        rows = Axis(height, grid.row_ids, grid.name, "row")
        columns = Axis(width, grid.column_ids, grid.name, "column")
        sides = Side.read(rows, "query", parts), Side.read(columns, "gallery", parts)
        super().__init__(arguments, *sides, parts.get("truth"), direction, notes)

    def options(self) -> dict[str, Any]:
        return {"direction": self.direction, "distances": self.distances}

    @property
    def _same_items(self) -> bool:
        """True if both sides have the same labels, and each row scores its own column best."""
        query, gallery = self.rows.labels, self.columns.labels
        if query is None or gallery is None or query.size != gallery.size:
            return False
        sample = self._values[:_SAMPLE_ROWS]
        best = sample.min(axis=1) if self.distances else sample.max(axis=1)
        same_labels = np.array_equal(query.item, gallery.item) and np.array_equal(
            query.label, gallery.label
        )
        return same_labels and bool((sample.diagonal() == best).mean() > 0.9)

    @lazy
    def plain_scorer(self) -> Scorer:
        return PrecomputedScorer(
            self._values if self.direction == "rows" else self._reverse, self.distances
        )

    @lazy
    def max_radius(self) -> int | None:
        values = self._values if self.direction == "rows" else self._reverse
        if self.variant or not (self.distances and is_whole(values) and values.min() >= 0):
            return None
        return int(values.max()) if values.max().item() <= _MOST_BITS else None

    def facts(self) -> dict[str, str]:
        values = "distances" if self.distances else "similarities"
        return {"input": "matrix", "values": values} | super().facts()

    def no_op_switches(self) -> set[str]:
        narrow = not self.variant and max(self._values.itemsize, self._reverse.itemsize) <= 4
        return super().no_op_switches() | ({"precision"} if narrow else set())

    def variations(self) -> dict[str, dict[str, Source]]:
        flipped: Source = self.varied(distances=not self.distances)
        return {"values": {flipped.facts()["values"]: flipped}} | super().variations()


def _reverse_of(scores: Grid, reverse: Grid) -> Array:
    if reverse.values.shape == scores.values.shape[::-1]:
        return reverse.values
    if reverse.values.shape == scores.values.shape:
        return reverse.values.T
    raise InputError(
        f"{reverse.name} is {shape_of(reverse.values.shape)}, but the other direction of "
        f"{scores.name} must be {shape_of(scores.values.shape[::-1])}."
    )
