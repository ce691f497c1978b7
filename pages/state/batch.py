"""Files as they were read, on their way to a page."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from metrics.errors import InputError
from metrics.examples import example_files
from metrics.inputs.workspace import Placing, Workspace
from metrics.io.files import File
from metrics.io.folder import Folder
from metrics.io.opening import parts_of
from metrics.io.parts import Part

from .upload_guard import check_accepted


class Origin(Enum):
    UPLOAD = auto()
    EXAMPLE = auto()
    FOLDER = auto()


@dataclass
class Loaded:
    file: File
    parts: list[Part]
    stamp: object = None  # of a file in the shared folder
    placings: list[Placing] | None = None  # None takes every part as it comes


@dataclass
class Batch:
    origin: Origin
    files: list[Loaded] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    workspace: Workspace | None = None

    @classmethod
    def uploaded(cls, files: Iterable[File]) -> "Batch":
        batch = cls(Origin.UPLOAD)
        for file in files:
            batch._try(batch._read, file)
        return batch

    @classmethod
    def example(cls, kind: str) -> "Batch":
        return cls(Origin.EXAMPLE, [Loaded(file, parts_of(file)) for file in example_files(kind)])

    @classmethod
    def from_folder(cls, names: Iterable[str]) -> "Batch":
        batch, folder = cls(Origin.FOLDER), Folder.shared()

        def read(name: str) -> None:
            if folder is None:
                raise InputError("This server shares no folder. Start it with --data DIR.")
            stamp = folder.stamp(name)
            batch._read(folder.open(name), stamp)

        for name in names:
            batch._try(read, name)
        return batch

    def _try(self, read: Callable[..., None], *arguments: object) -> None:
        try:
            read(*arguments)
        except InputError as error:
            self.refusals += [str(error)] * (str(error) not in self.refusals)

    def _read(self, file: File, stamp: object = None) -> None:
        check_accepted(file)
        if (workspace := Workspace.opened(file)) is None:
            self.files.append(Loaded(file, parts_of(file), stamp))
            return
        if self.workspace:
            raise InputError(f"{file.name} is a second workspace. Open one at a time.")
        self.files += [Loaded(one, parts_of(one), None, said) for one, said in workspace.files]
        self.origin, self.workspace = Origin.UPLOAD, workspace
