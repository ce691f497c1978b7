"""A similarity or distance matrix."""

from typing import Any

import numpy as np

from ..errors import InputError
from ..formatting import shape_of
from ..io.axes import Axis
from ..io.grid import Grid, read_grid
from ..io.neighbours import holds_neighbours
from ..io.objects import Data, as_entries
from ..io.parts import Part
from ..lazy import lazy
from ..ragged import Array
from ..ranking.scoring import PrecomputedScorer, Scorer, is_whole
from .arguments import opened
from .base import Source
from .scored import ScoredSource
from .sides import Side, without_repeats

_MOST_BITS = 4096
_SAMPLE_ROWS = 64
_ROUNDING = 1e-3  # of a product in half precision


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
        self.name = grid.name
        self._values = grid.values
        self.distances = bool(distances)
        notes = list(grid.notes)
        self._reverse: Array | None = None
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
        is_bare = parts["scores"].form and truth is None and reverse is None
        if is_bare and (distinct := without_repeats(sides, (grid.values, grid.values.T))):
            self._values = grid.values[distinct.kept[0]][:, distinct.kept[1]]
            super().__init__(arguments, *distinct.sides, distinct.truth, direction, notes)
        else:
            super().__init__(arguments, *sides, parts.get("truth"), direction, notes)

    def options(self) -> dict[str, Any]:
        return {"direction": self.direction, "distances": self.distances}

    @property
    def _same_items(self) -> bool:
        """True for a matrix with one list of labels or ids that is symmetric, but for rounding."""
        ids = self.rows.ids, self.columns.ids
        same_ids = ids[0] is not None and ids[1] is not None and np.array_equal(ids[0], ids[1])
        if not (self._same_labels and (self.has_labels or same_ids)):
            return False
        sample = slice(None, None, max(self.rows.size // _SAMPLE_ROWS, 1))
        rows = self._values[sample]
        columns = self._values[:, sample].T
        scale = np.abs(rows[np.isfinite(rows)].astype(np.float64)).max(initial=0)
        return bool(np.allclose(rows, columns, rtol=0, atol=_ROUNDING * scale))

    def _lists_neighbours(self, truth: Part) -> bool:
        """A whole matrix is seldom a nearest-neighbour search, so its ground truth must say so."""
        return holds_neighbours(truth)

    @property
    def _directed_values(self) -> Array:
        if self.direction == "rows":
            return self._values
        return self._values.T if self._reverse is None else self._reverse

    @lazy
    def plain_scorer(self) -> Scorer:
        return PrecomputedScorer(self._directed_values, self.distances)

    @lazy
    def max_radius(self) -> int | None:
        values = self._directed_values
        if self.variant or not (self.distances and is_whole(values) and values.min() >= 0):
            return None
        return int(values.max()) if values.max().item() <= _MOST_BITS else None

    def facts(self) -> dict[str, str]:
        values = "distances" if self.distances else "similarities"
        return {"input": "matrix", "values": values} | super().facts()

    def no_op_switches(self) -> set[str]:
        narrow = not self.variant and all(
            v.itemsize <= 4 for v in (self._values, self._reverse) if v is not None
        )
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
