"""The data that a source was given: read once, except for the arrays that can still change."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from ..io.objects import Data, can_change, file_of, is_tensor, plain
from ..io.opening import Location, part_of
from ..io.parts import Part
from ..ragged import Array
from ..threads import in_order, spans

_CHECKED_AT_ONCE = 1 << 23  # bytes


class Parts(dict[str, Part]):
    """By the name of their argument. Asking for one that was not given is the user's error."""

    def __missing__(self, name: str) -> Part:
        return part_of(None, name)


@dataclass(frozen=True, eq=False)
class Arguments:
    """Keyed by name; one of a list of several is keyed ``name:number``."""

    locations: dict[str, Location | None]  # None for an object in memory
    files: dict[str, str | None]  # as messages name them
    changeable: dict[str, Any]  # the caller's own arrays and tensors, which are not copied
    fixed: dict[str, Part]  # the rest, held only if the source may have to be made again

    def checksum(self) -> tuple[object, ...]:
        """Return a value that changes when the values of an array do."""
        return tuple(_checksum(plain(data, key)) for key, data in self.changeable.items())


def opened(given: Mapping[str, Data | None]) -> tuple[Arguments, Parts]:
    parts = Parts()
    locations = {}
    changeable = {}
    for key, data in given.items():
        if data is not None:
            name = key.partition(":")[0]
            content = plain(data, name)
            parts[key] = part_of(content, name)
            locations[key] = Location.of(data)
            if is_tensor(data) or can_change(content):
                changeable[key] = data
    files = {key: file_of(part) for key, part in parts.items()}
    fixed = {key: part for key, part in parts.items() if changeable and key not in changeable}
    return Arguments(locations, files, changeable, fixed), parts


def keywords(given: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Return keyed data as the arguments of a constructor."""
    named: dict[str, Any] = {}
    for key, data in sorted(given, key=lambda pair: int(pair[0].partition(":")[2] or 0)):
        name, several, _ = key.partition(":")
        named[name] = [*named.get(name, []), data] if several else data
    return named


def _checksum(values: Array) -> tuple[object, ...]:
    rows = values.T if values.flags.f_contiguous else values  # as they lie in memory
    pieces = spans(len(rows), _CHECKED_AT_ONCE // max(rows[:1].nbytes, 1))
    sums = in_order(
        lambda some: xxh3_64_intdigest(np.ravel(rows[some]).view(np.uint8).data), pieces
    )
    return values.shape, values.dtype, *sums
