"""How a source was made from files, so that another machine can make the same one."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any

from ..errors import InputError
from ..io.opening import only_part, parts_at
from ..io.parts import Part, ReadOptions

_SETTINGS = ("direction", "distance", "distances")
_SECONDS = 10**9


@dataclass(frozen=True)
class Location:
    path: str  # absolute, and perhaps with :NAME
    member: str | None = None
    read_options: ReadOptions = ReadOptions()  # noqa: RUF009  (it is frozen)
    stamp: tuple[int, int] | None = None

    @classmethod
    def of(cls, data: object) -> "Location | None":
        """None for data that is only in memory."""
        if isinstance(data, Part) and data.form:
            found = cls(os.path.abspath(data.file), data.member, data.read_options)
        elif isinstance(data, str | os.PathLike):
            found = cls(os.path.abspath(data))
        else:
            return None
        return replace(found, stamp=found._stamp_now())

    def _stamp_now(self) -> tuple[int, int] | None:
        path = self.path
        while not os.path.exists(path) and ":" in path:
            path = path.rpartition(":")[0]
        status = os.stat(path) if os.path.exists(path) else None
        return status and (status.st_size, status.st_mtime_ns // _SECONDS)

    def open(self) -> Part:
        if self._stamp_now() != self.stamp:
            raise InputError(
                f"A worker finds no {self.path}, or another one: its size or time of change "
                "differs. All machines need the same file at the same path."
            )
        parts = [part for part in parts_at(self.path) if self.member in (None, part.member)]
        return replace(only_part(parts), read_options=self.read_options)


@dataclass(frozen=True)
class Origin:
    kind: Any  # the source's class
    files: tuple[tuple[str, Location | None], ...]
    settings: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def of(cls, kind: Any, values: tuple[Any, ...], named: Mapping[str, Any]) -> "Origin":
        names = list(signature(kind.__init__).parameters)[1:]
        given = dict(zip(names, values, strict=False)) | dict(named)
        files = ((k, v) for k, v in given.items() if k not in _SETTINGS and v is not None)
        each = ((k, one) for k, v in files for one in (v if _is_several(k, v) else [v]))
        return cls(kind, tuple((name, Location.of(data)) for name, data in each))

    def of_source(self, source: Any) -> "Origin":
        """With the settings that the source has now, which may be another direction's."""
        if in_memory := [name for name, location in self.files if location is None]:
            raise InputError(
                f"A cluster's workers open files by path, but {in_memory[0]} was given as an "
                "object. Save it, and give its path."
            )
        accepted = [name for name in _SETTINGS if name in signature(self.kind.__init__).parameters]
        return replace(self, settings=tuple((name, getattr(source, name)) for name in accepted))

    def open(self) -> Any:
        parts: dict[str, list[Any]] = {}
        for name, location in self.files:
            parts.setdefault(name, []).append(location and location.open())
        named = {name: held if len(held) > 1 else held[0] for name, held in parts.items()}
        return self.kind(**named, **dict(self.settings))


def _is_several(argument: str, value: object) -> bool:
    return argument == "judgments" and isinstance(value, list | tuple)
