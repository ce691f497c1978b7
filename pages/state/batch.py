"""Files as they were read, on their way to a page."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any

from metrics import InputError
from metrics.examples import example_files
from metrics.inputs import folders
from metrics.inputs.given import Input, inputs_in
from metrics.inputs.spec import EvaluationSpec
from metrics.inputs.workspace import read_workspace
from metrics.io.files import File
from metrics.io.folder import Folder
from metrics.notes import Note
from metrics.serving.handover import Handover
from metrics.sources.base import Source

# By file name, its inputs as a link describes them. A file that is not named is taken whole.
Described = Mapping[str, Iterable[Mapping[str, Any]]]


class Origin(Enum):
    UPLOAD = auto()
    EXAMPLE = auto()
    FOLDER = auto()
    HANDOVER = auto()  # from rankscope open or show()


@dataclass
class Batch:
    origin: Origin
    inputs: list[Input] = field(default_factory=list)
    stamps: dict[str, object] = field(default_factory=dict)  # of the files of the shared folder
    refusals: list[Note] = field(default_factory=list)
    spec: EvaluationSpec | None = None  # of a workspace, a stored link or a handover
    sources: dict[str, Source] = field(default_factory=dict)  # of a program, which have no files
    is_large: bool = False  # so that its files are kept on disk

    @classmethod
    def uploaded(cls, files: Iterable[File]) -> "Batch":
        files = list(files)
        batch = cls(Origin.UPLOAD, is_large=folders.are_many(files))
        for file in files:
            batch._try(batch._read, file)
        return batch

    @classmethod
    def example(cls, kind: str, described: Described | None = None, name: str = "") -> "Batch":
        batch = cls(Origin.EXAMPLE)
        for file in example_files(name or kind):
            batch._read(file, kind, described)
        return batch

    @classmethod
    def from_folder(
        cls, names: Iterable[str], kind: str = "", described: Described | None = None
    ) -> "Batch":
        names = list(names)
        batch = cls(Origin.FOLDER, is_large=folders.are_many(names))
        folder = Folder.shared()

        def read(name: str) -> None:
            if folder is None:
                raise InputError("This server shares no folder. Start it with --data DIR.")
            batch.stamps[name] = folder.stamp(name)
            batch._read(folder.open(name), kind, described)

        for name in names:
            batch._try(read, name)
        return batch

    @classmethod
    def of_spec(cls, spec: EvaluationSpec) -> "Batch":
        return cls(Origin.UPLOAD, list(spec.inputs.given), spec=spec)

    @classmethod
    def handed_over(cls, handover: Handover) -> "Batch":
        batch = cls.of_spec(handover.spec)
        batch.origin, batch.refusals = Origin.HANDOVER, handover.problems
        batch.sources = handover.sources
        return batch

    def _try(self, read: Callable[..., None], *arguments: object) -> None:
        try:
            read(*arguments)
        except InputError as error:
            if error.note not in self.refusals:
                self.refusals.append(error.note)

    def _read(self, file: File, kind: str = "", described: Described | None = None) -> None:
        if (workspace := read_workspace(file)) is None:
            read = partial(inputs_in, kind=kind, described=(described or {}).get(file.name))
            self.inputs += folders.opened_on_disk(file, read) if self.is_large else read(file)
            return
        if self.spec:
            raise InputError(f"{file.name} is a second workspace. Open one at a time.")
        self.inputs += workspace.inputs.given
        self.origin, self.spec = Origin.UPLOAD, workspace
