"""Where some data lies on disk, so that another machine can open the same."""

import os
from dataclasses import dataclass, replace

from ..errors import InputError
from .opening import only_part, parts_at
from .parts import Part, ReadOptions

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
        parts = parts_at(self.path, lambda part: part.with_options(**vars(self.read_options)))
        return only_part([part for part in parts if self.member in (None, part.member)])
