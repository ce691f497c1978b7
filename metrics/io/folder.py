"""The one folder whose files a dashboard's users may open without uploading them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..formatting import quoted
from .files import File, is_data, open_path

VARIABLE = "RANKSCOPE_DATA"
MOST_LISTED = 5000


@dataclass(frozen=True)
class Folder:
    root: Path

    @classmethod
    def shared(cls) -> "Folder | None":
        return cls(Path(os.environ[VARIABLE]).resolve()) if os.environ.get(VARIABLE) else None

    def _path(self, name: str) -> Path | None:
        """None for anything but a visible file that lies inside, once links are followed."""
        try:
            path = (self.root / name).resolve()
            inside = path.relative_to(self.root)
            plain = not Path(name).is_absolute() and ".." not in Path(name).parts
            visible = is_data(PurePosixPath(name)) and is_data(inside)
            return path if plain and visible and path.is_file() else None
        except (OSError, RuntimeError, ValueError):
            return None

    def names(self) -> list[str]:
        """Its files, those nearest the top first."""

        def walk() -> Iterator[str]:
            waiting = [self.root]
            for folder in waiting:
                _, inner, files = next(os.walk(folder), ("", [], []))
                deeper = (folder / name for name in sorted(inner) if not name.startswith("."))
                waiting += [path for path in deeper if not path.is_symlink()]
                yield from ((folder / n).relative_to(self.root).as_posix() for n in sorted(files))

        return list(islice(filter(self._path, walk()), MOST_LISTED))

    def stamp(self, name: str) -> tuple[int, int] | None:
        """It changes when the file does."""
        status = path.stat() if (path := self._path(name)) else None
        return status and (status.st_size, status.st_mtime_ns)

    def open(self, name: str) -> File:
        if (path := self._path(name)) is None:
            raise InputError(f"The shared folder has no file {quoted(name)}.")
        try:
            return replace(open_path(path)[0], name=name)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
