"""Folders as a dashboard gets and lists them: many files, whose names are paths."""

import mmap
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sized
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from ..io.disk import scratch_folder
from ..io.files import File, is_data, release_pages
from ..io.spill import MANY_FILES, spilled
from .description import Input, Inputs
from .factors import proposed
from .paths import located, natural_order, relative

MOST_LINES = 12
_LEAST_BYTES = 1 << 18  # of a file that is worth keeping open on disk


class Branch(NamedTuple):
    """A folder, a bundle or a single input, with its inputs by their numbers."""

    name: str
    inputs: dict[int, Input]
    depth: int  # how many steps of the path its inputs share

    @property
    def files(self) -> int:
        return len({located(one.part)[0] for one in self.inputs.values()})


def worth_reading(names: Iterable[str]) -> list[str]:
    """A folder's files in order, without its hidden files and paperwork. Loose files all stay."""
    names = list(names)
    inside = [name for name in names if "/" in name and is_data(PurePosixPath(name))]
    return [name for name in names if "/" not in name] + sorted(inside, key=natural_order)


def are_many(names: Sized) -> bool:
    return len(names) >= MANY_FILES


def opened_on_disk(file: File, read: Callable[[File], list[Input]]) -> list[Input]:
    """For one of many files. Its bytes and its arrays leave memory, if the disk has room."""
    if len(file.data) >= _LEAST_BYTES:
        with suppress(OSError), tempfile.TemporaryFile(dir=scratch_folder()) as copy:
            copy.write(file.data)
            copy.flush()
            file = replace(file, data=mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ))
    inputs = read(file)
    parts = spilled([one.part for one in inputs])
    release_pages(file.data, 0, len(file.data))
    return [replace(one, part=part) for one, part in zip(inputs, parts, strict=True)]


def branches(inputs: Mapping[int, Input], depth: int = 0) -> list[Branch]:
    """What lies next below the ``depth`` steps that the inputs share."""
    steps = {n: _steps(one) for n, one in inputs.items()}
    below: dict[str, dict[int, Input]] = {}
    for number, own in steps.items():
        below.setdefault("".join(own[depth : depth + 1]), {})[number] = inputs[number]
    found = [Branch(name, held, depth + 1) for name, held in below.items()]
    found.sort(key=lambda branch: natural_order(branch.name))
    if len(found) == 1 and any(len(own) > depth + 1 for own in steps.values()):
        inner = branches(inputs, depth + 1)
        return inner if depth or len(inner) <= MOST_LINES else found
    return found


def _steps(one: Input) -> list[str]:
    path, member = located(one.part)
    return [*path.split("/"), *([member] if member else [])]


def may_be_grid(inputs: Inputs) -> bool:
    """As far as the paths tell, before anything is evaluated."""
    paths = relative([system.paths[0] for system in inputs.systems.values()])
    datasets = {system.by_role.get("qrels") for system in inputs.systems.values()}
    return (
        inputs.are_many
        or 1 < len(datasets) < len(paths)
        or (len(paths) > 3 and bool(proposed(paths, [None] * len(paths))))
    )
