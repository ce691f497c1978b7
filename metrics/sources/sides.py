"""The queries or the gallery, with what is known of their items: ids, labels and cameras."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..formatting import counted
from ..io.axes import Axis
from ..io.labels import Labels, fitted, read_ids
from ..io.opening import part_of
from ..ragged import Array


@dataclass(frozen=True, eq=False)
class Side(Axis):
    labels: Labels | None = None
    cameras: Labels | None = None

    @classmethod
    def read(cls, axis: Axis, role: str, ids: Any, labels: Any, cameras: Any) -> "Side":
        """``role`` is "query" or "gallery"; the rest are the user's arguments, or None."""
        known = axis.ids
        if ids is not None:
            part = part_of(ids, f"{role}_ids")
            known = read_ids(part)
            if len(known) != axis.size:
                raise InputError(
                    f"{part.name} has {counted(len(known), 'id')}, but {axis.owner} has "
                    f"{counted(axis.size, axis.noun)}."
                )
        owner = f"{axis.owner} (in {axis.noun}s)"
        read_labels, read_cameras = (
            None
            if data is None
            else fitted(part_of(data, f"{role}_{what}"), axis.size, known, owner)
            for what, data in (("labels", labels), ("cameras", cameras))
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
        notes = [note for read in (self.labels, self.cameras) if read for note in read.notes]
        labels = self.labels
        if labels and labels.label.dtype.kind == "i" and (labels.label == -1).any():
            notes.append(f"{labels.name}: the label -1 is taken as a class like any other.")
        return notes
