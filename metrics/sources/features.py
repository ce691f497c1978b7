"""Query and gallery features, or hash codes."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..conventions import Conventions
from ..errors import InputError
from ..formatting import one_of, pluralize, quoted, shape_of
from ..io.axes import Axis
from ..io.grid import Grid, read_features, unpacked
from ..io.labels import read_ids, read_labels
from ..io.neighbours import Neighbours
from ..io.objects import Data, as_entries, correction, file_of
from ..io.parts import Part
from ..lazy import lazy
from ..notes import Note, Remedy
from ..ragged import Array
from ..ranking.scoring import DISTANCES, Hamming, Scorer
from .arguments import Parts, opened
from .base import Source
from .scored import ScoredSource
from .sides import Side, as_labels, without_repeats
from .variants import Variant


class Features(ScoredSource):
    """One vector a row for the queries and for the gallery, ranked by a distance.

    An item is relevant if it shares a label with the query, or if ``truth`` pairs them (see
    :class:`Matrix`); with neither, item i belongs to query i. ``distance`` is ``"cosine"``,
    ``"hamming"``, ``"euclidean"`` or ``"dot"``. For Hamming, ±1, 0/1 and boolean codes are the
    same, and real values are cut at zero. Ties go to the lower index.

    With no ``gallery``, or one that equals the queries, each is left out of its own ranking.
    ``direction="columns"`` swaps the two sides. Arrays and tensors are not copied, as in a Matrix.

    >>> from rankscope import metrics
    >>> source = metrics.Features([[1, 0]], [[0, 1], [1, 1]], ["cat"], ["cat", "dog"])
    >>> metrics.evaluate(source, ["AP"]).means
    {'AP': 0.5}
    """

    def __init__(
        self,
        query: Data,
        gallery: Data | None = None,
        query_labels: Data | None = None,
        gallery_labels: Data | None = None,
        truth: Data | None = None,
        distance: str = "cosine",
        direction: str = "rows",
        *,
        query_ids: Data | None = None,
        gallery_ids: Data | None = None,
        query_cameras: Data | None = None,
        gallery_cameras: Data | None = None,
    ) -> None:
        self.distance = checked_distance(distance)
        arguments, parts = opened(
            {
                "query": query,
                "gallery": gallery,
                "query_labels": query_labels,
                "gallery_labels": gallery_labels,
                "query_ids": query_ids,
                "gallery_ids": gallery_ids,
                "query_cameras": query_cameras,
                "gallery_cameras": gallery_cameras,
                "truth": as_entries(truth),
            }
        )
        if gallery is None:
            self._leaves_self_out = True
            _use_queries_as_gallery(parts)
        features = [parts["query"], parts["gallery"]]
        grids = [read_features(part) for part in features]
        notes = [note for grid in grids for note in grid.notes]
        self._files = [file_of(part) for part in features]

        if _both_by_columns(grids, parts):
            grids = [grid.transposed() for grid in grids]
            notes.append(
                f"{grids[0].name} and {grids[1].name} were read with an item in each column, "
                f"as only that fits the {'ground truth' if 'truth' in parts else 'labels'}."
            )
        _check_widths(grids, self._files)
        self.name, self._grids = grids[0].name, grids
        listed = parts["truth"].content if "truth" in parts else None
        self._distance_of_truth = listed.distance if isinstance(listed, Neighbours) else None
        rows, columns = (Axis(len(g.values), g.row_ids, g.name, "row") for g in grids)
        sides = Side.read(rows, "query", parts), Side.read(columns, "gallery", parts)
        is_bare = all(self._files) and truth is None
        if is_bare and (distinct := without_repeats(sides, [grid.values for grid in grids])):
            kept = zip(grids, distinct.kept, strict=True)
            self._grids = [replace(grid, values=grid.values[rows]) for grid, rows in kept]
            super().__init__(arguments, *distinct.sides, distinct.truth, direction, notes)
        else:
            super().__init__(arguments, *sides, parts.get("truth"), direction, notes)

    def options(self) -> dict[str, Any]:
        return {"direction": self.direction, "distance": self.distance}

    @property
    def _same_items(self) -> bool:
        query, gallery = (grid.values for grid in self._grids)
        return query is gallery or (
            np.array_equal(query[:1], gallery[:1]) and np.array_equal(query, gallery)
        )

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
        for grid, file in zip(self._grids, self._files, strict=True):
            ready = is_code(grid.values)
            codes.append(grid.values > 0)
            if not ready and codes[-1].all():
                notes.append(
                    Note.warning(
                        f"{grid.name} has only positive values, so cut at zero all its codes are "
                        "the same. Centre the values first; or, if they are packed bytes, ",
                        Remedy("unpack_bits", True, file) if file else "give them as uint8",
                        ".",
                    )
                )
            elif not ready:
                notes.append(f"{grid.name} holds real values, which were cut at zero (x > 0 is 1).")
        return codes, notes

    @lazy
    def plain_scorer(self) -> Scorer:
        distance = DISTANCES[self.distance]
        sides = self._codes[0] if distance.on_bits else [grid.values for grid in self._grids]
        return distance.scorer(*self.in_direction(*sides))

    @property
    def vectors(self) -> tuple[Array, Array]:
        """The queries and the gallery, in the direction asked; packed codes as their bits."""
        sides = [grid.values for grid in self._grids]
        if DISTANCES[self.distance].on_bits and self._codes[0][0].shape != sides[0].shape:
            sides = self._codes[0]
        return self.in_direction(*sides)

    def scorer_of(self, query: Array, gallery: Array, distance: str | None = None) -> Scorer:
        """Return a scorer of these items' other vectors, by this source's distance or another."""
        chosen = DISTANCES[distance or self.distance]
        if chosen.on_bits:
            query, gallery = query > 0, gallery > 0
        return chosen.scorer(query, gallery)

    @lazy
    def _is_all_positive(self) -> bool:
        gallery = self._grids[1].values
        return all(rows.min() > 0 for rows in (gallery[:1], gallery))

    def why_not(self, variant: Variant) -> str | None:
        if variant.definition.needs == "values" and DISTANCES[self.distance].on_bits:
            return "is ranked by its bits already"
        if variant.name == "binary" and self._is_all_positive:
            return "has only values above zero, so all its bits would be 1"
        if variant.name == "dims" and variant.number > (width := self.vectors[0].shape[1]):
            return f"has only {pluralize(width, 'dimension')}"
        return self._why_no_rescoring(variant)

    def bytes_a_vector(self, variant: Variant | None) -> int:
        """Return what a search reads of each item, as it is or under a variant."""
        gallery = self.vectors[1]
        width = gallery.shape[1]
        bits = 1 if DISTANCES[self.distance].on_bits else 8 * gallery.itemsize
        total = variant.definition.bits(width, bits, variant.number) if variant else width * bits
        return -(-int(total) // 8)

    @property
    def max_radius(self) -> int | None:
        on_bits = (
            isinstance(self.scorer, Hamming) if self.variant else DISTANCES[self.distance].on_bits
        )
        return self.vectors[0].shape[1] if on_bits else None

    def facts(self) -> dict[str, str]:
        return {"input": "features", "distance": self.distance} | super().facts()

    @lazy
    def _zero_vectors(self) -> list[int]:
        # Only rows that begin with 0 need a look, and real features have next to none.
        return [int((~g.values[g.values[:, 0] == 0].any(axis=1)).sum()) for g in self._grids]

    def notes(self, conventions: Conventions) -> list[str]:
        notes = [*super().notes(conventions), *self.scorer.notes]
        if DISTANCES[self.distance].on_bits:
            notes += self._codes[1]
        if self._distance_of_truth not in (None, self.distance):
            notes.append(
                Note.warning(
                    f"The exact neighbours were found by {self._distance_of_truth} distance, as "
                    f"their file says, but the features are ranked by {self.distance}."
                )
            )
        if self.distance == "cosine":
            notes += [
                f"{grid.name} has {pluralize(zeros, 'zero vector')}, for which cosine is "
                "undefined: as an item it ranks last, and as a query it ties with every item."
                for grid, zeros in zip(self._grids, self._zero_vectors, strict=True)
                if zeros
            ]
        return notes

    def no_op_switches(self) -> set[str]:
        return super().no_op_switches() | (
            {"precision"} if DISTANCES[self.distance].on_bits else set()
        )

    def variations(self) -> dict[str, dict[str, Source]]:
        others: dict[str, Source] = {
            d: self.varied(distance=d) for d in DISTANCES if d != self.distance
        }
        return {"distance": others} | super().variations()


def checked_distance(distance: str) -> str:
    if str(distance).lower() not in DISTANCES:
        raise InputError(f"distance must be {one_of(list(DISTANCES))}, not {quoted(distance)}.")
    return distance.lower()


def is_code(values: Array) -> bool:
    """True for 0/1 or ±1."""
    if values.dtype == bool:
        return True
    low = -1 if values.min() == -1 else 0
    return all(((part == 1) | (part == low)).all() for part in (values[:1], values))


def _use_queries_as_gallery(parts: Parts) -> None:
    query = parts["gallery"] = parts["query"]
    for what in ("labels", "ids", "cameras"):
        of_query, other = parts.get(f"query_{what}"), parts.get(f"gallery_{what}")
        if other and not (of_query and _say_the_same(of_query, other, what)):
            raise InputError(
                f"{other.name} gives {what} for a gallery, but there is no gallery. Add its "
                f"features; or leave these {what} out, to rank {query.name} against itself."
            )
        if of_query:
            parts[f"gallery_{what}"] = of_query
    if "query_labels" not in parts and "truth" not in parts:
        raise InputError(f"{query.name} alone needs labels or ground truth; or add a gallery.")


def _say_the_same(part: Part, other: Part, what: str) -> bool:
    if what == "ids":
        return np.array_equal(read_ids(part), read_ids(other))
    mine, theirs = read_labels(part), read_labels(other)
    return np.array_equal(mine.item, theirs.item) and np.array_equal(mine.label, theirs.label)


def _both_by_columns(grids: list[Grid], parts: Parts) -> bool:
    """True if both sides are stored dimensions × items, as MATLAB code often has them."""
    heights, widths = ([grid.values.shape[axis] for grid in grids] for axis in (0, 1))
    if heights[0] != heights[1]:
        return False
    if (truth := parts.get("truth")) and truth.form and isinstance(truth.content, list):
        return bool(len(truth.content) == widths[0] and widths[0] != widths[1])
    labels = [parts[role] for role in ("query_labels", "gallery_labels") if role in parts]
    sizes = [read_labels(as_labels(part, heights[0])).size for part in labels]
    return heights != sizes and widths == sizes


def _check_widths(grids: list[Grid], files: list[str | None]) -> None:
    query, gallery = grids
    query_shape, other = query.values.shape, gallery.values.shape
    if query_shape[1] == other[1]:
        return
    turn = [correction(file, "transpose") for file in files]
    hint: list[str | Remedy] = [" If they are of two models or code lengths, is a file missing?"]
    if query_shape[0] == other[0] and query_shape[0] < max(query_shape[1], other[1]):
        hint = [" Are both transposed? If so, ", turn[0], ", and likewise the other."]
    elif query_shape[1] == other[0] or query_shape[0] == other[1]:
        side = int(query_shape[1] == other[0])
        hint = [f" Is {grids[side].name} transposed? If so, ", turn[side], "."]
    elif 8 * min(query_shape[1], other[1]) == max(query_shape[1], other[1]):
        side = int(other[1] < query_shape[1])
        unpack = Remedy("unpack_bits", True, files[side]) if files[side] else "unpack them"
        hint = [f" If {grids[side].name} holds packed bits, ", unpack, "."]
    raise InputError(
        f"{query.name} is {shape_of(query_shape)} and {gallery.name} is {shape_of(other)}, "
        "but queries and gallery need the same number of columns.",
        *hint,
    )
