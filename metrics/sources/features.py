"""Query and gallery features, or hash codes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..conventions import Conventions
from ..errors import InputError
from ..formatting import counted, one_of, quoted, shape_of
from ..io.axes import Axis
from ..io.grid import Grid, read_features, unpacked
from ..io.labels import read_labels
from ..io.opening import part_of
from ..io.parts import Part, how_to
from ..lazy import lazy
from ..notes import Note
from ..ragged import Array
from ..ranking.scoring import DISTANCES, Hamming, Product, Scorer
from .base import Source
from .scored import ScoredSource
from .sides import Side


class Features(ScoredSource):
    """One vector a row for the queries and for the gallery, ranked by a distance.

    An item is relevant if it shares a label with the query, or if ``truth`` pairs them (see
    :class:`Matrix`); with neither, item i belongs to query i. ``distance`` is ``"cosine"``,
    ``"hamming"``, ``"euclidean"`` or ``"dot"``. For Hamming, ±1, 0/1 and boolean codes are the
    same, and real values are cut at zero. Ties go to the lower index.

    With no ``gallery``, the queries are their own gallery and each is left out of its ranking.
    ``direction="columns"`` swaps the two sides.

    >>> from rankscope import metrics
    >>> source = metrics.Features([[1, 0]], [[0, 1], [1, 1]], ["cat"], ["cat", "dog"])
    >>> metrics.evaluate(source, ["AP"]).means
    {'AP': 0.5}
    """

    def __init__(
        self,
        query: Any,
        gallery: Any = None,
        query_labels: Any = None,
        gallery_labels: Any = None,
        truth: Any = None,
        distance: str = "cosine",
        direction: str = "rows",
        *,
        query_ids: Any = None,
        gallery_ids: Any = None,
        query_cameras: Any = None,
        gallery_cameras: Any = None,
    ) -> None:
        self.distance = checked_distance(distance)
        query = part_of(query, "query")
        if query_labels is not None:
            query_labels = part_of(query_labels, "query_labels")
        if gallery is None:
            if query_labels is None and truth is None:
                raise InputError(
                    f"{query.name} alone needs labels or ground truth; or add a gallery."
                )
            self._leaves_self_out = True
            gallery, gallery_labels = query, query_labels
            gallery_ids, gallery_cameras = query_ids, query_cameras
        grids = [read_features(query), read_features(part_of(gallery, "gallery"))]
        notes = [note for grid in grids for note in grid.notes]

        if query_labels is not None and gallery_labels is not None:
            gallery_labels = part_of(gallery_labels, "gallery_labels")
            if _both_by_columns(grids, [query_labels, gallery_labels]):
                grids = [grid.transposed() for grid in grids]
                notes.append(
                    f"{grids[0].name} and {grids[1].name} were read with an item in each column, "
                    "as only that fits the labels."
                )
        _check_widths(*grids)
        self.name, self._grids = grids[0].name, grids
        rows, columns = (Axis(len(g.values), g.row_ids, g.name, "row") for g in grids)
        super().__init__(
            Side.read(rows, "query", query_ids, query_labels, query_cameras),
            Side.read(columns, "gallery", gallery_ids, gallery_labels, gallery_cameras),
            truth,
            direction,
            notes,
        )

    @lazy
    def _same_items(self) -> bool:
        query, gallery = (grid.values for grid in self._grids)
        if not (self.has_labels or self._leaves_self_out):
            return False
        return np.array_equal(query[:1], gallery[:1]) and np.array_equal(query, gallery)

    @lazy
    def _codes(self) -> tuple[list[Array], list[str]]:
        """Both sides as bits, and notes on how they became so."""
        if (
            all(g.values.dtype == np.uint8 for g in self._grids)
            and max(g.values.max() for g in self._grids) > 1
        ):
            notes = [
                f"{g.name} holds bytes, which were unpacked to 8 bits each." for g in self._grids
            ]
            return [unpacked(grid) for grid in self._grids], notes
        codes, notes = [], []
        for grid in self._grids:
            ready = is_code(grid.values)
            codes.append(grid.values > 0 if ready else grid.values >= 0)
            if not ready and codes[-1].all():
                notes.append(
                    Note.warning(
                        f"{grid.name} has no negative value, so cut at zero all its codes are the "
                        "same. "
                        "Centre the values first; or, if they are packed bytes, "
                        f"{how_to('unpack_bits')}."
                    )
                )
            elif not ready:
                notes.append(f"{grid.name} holds real values, which were cut at zero (x ≥ 0 is 1).")
        return codes, notes

    @lazy
    def scorer(self) -> Scorer:
        step = 1 if self.direction == "rows" else -1
        if self.distance == "hamming":
            return Hamming(*self._codes[0][::step])
        query, gallery = self._grids[::step]
        return Product(query.values, gallery.values, self.distance)

    @property
    def max_radius(self) -> int | None:
        return self._codes[0][0].shape[1] if self.distance == "hamming" else None

    def facts(self) -> dict[str, str]:
        return {"input": "features", "distance": self.distance, "direction": self.direction}

    def headline(self, ks: list[int]) -> list[str]:
        return list(dict.fromkeys(["mAP", *super().headline(ks)]))

    @lazy
    def _zero_vectors(self) -> list[int]:
        # Only rows that begin with 0 need a look, and real features have next to none.
        return [int((~g.values[g.values[:, 0] == 0].any(axis=1)).sum()) for g in self._grids]

    def notes(self, conventions: Conventions) -> list[str]:
        notes = super().notes(conventions)
        if self.distance == "hamming":
            notes += self._codes[1]
        if self.distance == "cosine":
            notes += [
                f"{grid.name} has {counted(zeros, 'zero vector')}, for which cosine is undefined: "
                "as an item it ranks last, and as a query it ties with every item."
                for grid, zeros in zip(self._grids, self._zero_vectors, strict=True)
                if zeros
            ]
        return notes

    def no_op_switches(self) -> set[str]:
        return super().no_op_switches() | ({"precision"} if self.distance == "hamming" else set())

    def variations(self) -> dict[str, dict[str, Source]]:
        others: dict[str, Source] = {
            d: self.varied(distance=d) for d in DISTANCES if d != self.distance
        }
        return {"distance": others} | super().variations()

    def diagnostics(self) -> Iterator[tuple[str, Source]]:
        for distance, source in self.variations()["distance"].items():
            yield f"It would fit with the distance {distance}.", source
        yield from super().diagnostics()


def checked_distance(distance: str) -> str:
    if str(distance).lower() not in DISTANCES:
        raise InputError(f"distance must be {one_of(DISTANCES)}, not {quoted(distance)}.")
    return distance.lower()


def is_code(values: Array) -> bool:
    """True for 0/1 or ±1."""
    if values.dtype == bool:
        return True
    low = -1 if values.min() == -1 else 0
    return all(((part == 1) | (part == low)).all() for part in (values[:1], values))


def _both_by_columns(grids: list[Grid], labels: list[Part]) -> bool:
    """True if both sides are stored dimensions × items, as MATLAB code often has them."""
    sizes = [read_labels(part).size for part in labels]
    heights, widths = ([grid.values.shape[axis] for grid in grids] for axis in (0, 1))
    return heights != sizes and widths == sizes and heights[0] == heights[1]


def _check_widths(query: Grid, gallery: Grid) -> None:
    one, other = query.values.shape, gallery.values.shape
    if one[1] == other[1]:
        return
    hint = ""
    if one[0] == other[0] and one[0] < max(one[1], other[1]):
        hint = f" Are both transposed? If so, {how_to('transpose')}."
    elif one[1] == other[0] or one[0] == other[1]:
        turned = gallery if one[1] == other[0] else query
        hint = f" Is {turned.name} transposed? If so, {how_to('transpose')}."
    elif 8 * min(one[1], other[1]) == max(one[1], other[1]):
        hint = f" If one holds packed bits, {how_to('unpack_bits')}."
    raise InputError(
        f"{query.name} is {shape_of(one)} and {gallery.name} is {shape_of(other)}, but queries and "
        f"gallery need the same number of columns.{hint}"
    )
