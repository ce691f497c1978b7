"""The one folder whose files a dashboard's users may open without uploading them."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..formatting import quoted
from .files import File, is_data, name_of, open_file, path_named

VARIABLE = "RANKSCOPE_DATA"
MOST_LISTED = 5000


@dataclass(frozen=True)
class Folder:
    root: Path

    @classmethod
    def shared(cls) -> "Folder | None":
        return cls(Path(os.environ[VARIABLE]).resolve()) if os.environ.get(VARIABLE) else None

    def _path(self, name: str) -> Path | None:
        """Return the path of a visible file that lies inside once links are followed, or None."""
        try:
            path = path_named(self.root / name).resolve()
            inside = path.relative_to(self.root)
            plain = not Path(name).is_absolute() and ".." not in Path(name).parts
            visible = is_data(PurePosixPath(name)) and is_data(inside)
            return path if plain and visible and path.is_file() else None
        except (OSError, RuntimeError, ValueError):
            return None

    def names(self, inside: str = "") -> list[str]:
        """Return its files, or those of a folder ``inside`` it; the nearest to the top first."""

        def walk() -> Iterator[str]:
            waiting = [self.root / inside]
            for folder in waiting:
                _, inner, files = next(os.walk(folder), ("", [], []))
                deeper = (folder / name for name in sorted(inner) if not name.startswith("."))
                waiting += [path for path in deeper if not path.is_symlink()]
                for name in sorted(files):
                    yield name_of((folder / name).relative_to(self.root).as_posix())

        return list(islice(filter(self._path, walk()), MOST_LISTED))

    @staticmethod
    def folders(names: Iterable[str]) -> list[str]:
        """Return those that hold these files, each with a slash at its end."""
        parents = {parent for name in names for parent in PurePosixPath(name).parents[:-1]}
        return sorted(f"{parent}/" for parent in parents)

    def under(self, name: str) -> list[str]:
        """Return the files of one of its :meth:`folders`. Any other name stands for itself."""
        path = PurePosixPath(name)
        is_folder = name.endswith("/") and not path.is_absolute() and ".." not in path.parts
        return (self.names(name) if is_folder and "\0" not in name else []) or [name]

    def stamp(self, name: str) -> tuple[int, int] | None:
        """Return a value that changes when the file does."""
        try:
            status = path.stat() if (path := self._path(name)) else None
        except OSError:  # it was removed just now
            return None
        return status and (status.st_size, status.st_mtime_ns)

    def open(self, name: str) -> File:
        if (path := self._path(name)) is None:
            raise InputError(f"The shared folder has no file {quoted(name)}.")
        return open_file(path, name)
