"""The queries or the gallery, with what is known of their items: ids, labels and cameras."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..formatting import pluralize
from ..io.axes import Axis
from ..io.labels import Labels, as_cameras, fitted, read_ids
from ..io.objects import unbatched
from ..io.parts import Part
from ..io.truth import Pairs, repeated_rows, truth_of_repeats
from ..ragged import Array, run_starts


@dataclass(frozen=True, eq=False)
class Side(Axis):
    labels: Labels | None = None
    cameras: Labels | None = None

    @classmethod
    def read(cls, axis: Axis, role: str, parts: Mapping[str, Part]) -> "Side":
        """Read it from the arguments whose names begin with ``role``: "query" or "gallery"."""
        known = axis.ids
        if ids := parts.get(f"{role}_ids"):
            part = unbatched(ids, axis.size)
            known = read_ids(part)
            if part.form and len(known) == axis.size + 1 and _has_pandas_header(known):
                known = known[1:]
            if len(known) != axis.size:
                raise InputError(
                    f"{part.name} has {pluralize(len(known), 'id')}, but {axis.owner} has "
                    f"{pluralize(axis.size, axis.noun)}."
                )
        owner = f"{axis.owner} (in {axis.noun}s)"
        labels, cameras = (parts.get(f"{role}_{what}") for what in ("labels", "cameras"))
        read_labels, read_cameras = (
            None if data is None else fitted(as_labels(data, axis.size), axis.size, known, owner)
            for data in (labels, cameras and as_cameras(cameras))
        )
        if read_cameras and not np.array_equal(np.sort(read_cameras.item), np.arange(axis.size)):
            raise InputError(f"{read_cameras.name} must give exactly one camera for each item.")
        return cls(axis.size, known, axis.owner, axis.noun, read_labels, read_cameras)

    @property
    def names(self) -> Array:
        """What its items are called in tables."""
        for ids in (self.ids, self.labels and self.labels.ids):
            if ids is not None:
                return ids  # type: ignore[return-value]
        return np.arange(self.size)

    def notes(self) -> list[str]:
        return [note for read in (self.labels, self.cameras) if read for note in read.notes]

    @property
    def junk(self) -> Array:
        """The items with the label -1, which is how Market-1501 marks a bad detection."""
        if self.labels is None:
            return np.zeros(0, dtype=np.int64)
        label = self.labels.label
        items: Array = self.labels.item[label == ("-1" if label.dtype.kind == "U" else -1)]
        return items


class Distinct(NamedTuple):
    """Both sides, with each picture or clip once, where a file holds it for every caption."""

    sides: tuple[Side, Side]
    kept: tuple[Array | slice, Array | slice]
    truth: Pairs


def without_repeats(sides: Sequence[Side], values: Sequence[Array]) -> Distinct | None:
    """Count equal consecutive rows once, for sides that have no ground truth.

    ``values`` has the rows of numbers of each.
    """
    if sides[0].size != sides[1].size or sides[0].labels:
        return None
    for at, side in enumerate(sides):
        if (number := repeated_rows(values[at])) is not None:
            first = run_starts(number)
            ids = None if side.ids is None else side.ids[first]
            fewer = replace(side, size=len(first), ids=ids)
            truth = truth_of_repeats(number, side.owner)
            if at == 0:
                return Distinct((fewer, sides[1]), (first, slice(None)), truth)
            return Distinct((sides[0], fewer), (slice(None), first), truth.transposed())
    return None


def as_labels(part: Part, size: int, or_more: bool = False) -> Part:
    """Labels in memory mean the same as an array, as lists and in batches."""
    part = unbatched(part, size, or_more)
    values = part.content
    if part.form or not isinstance(values, np.ndarray) or values.dtype.kind not in "iu":
        return part
    several_classes = values.ndim == 2 and min(values.shape) > 1 and values.max() > 1
    return replace(part, content=values.tolist()) if several_classes else part


def _has_pandas_header(ids: Array) -> bool:
    """True if the first id is a lone 0, as pandas heads a bare column, and not the first count."""
    counts_up = np.array_equal(ids, np.arange(len(ids)).astype(str))
    return bool(ids[0] == "0" and ids[1] != "0" and not counts_up)
