"""Folders as a dashboard gets and lists them: many files, whose names are paths."""

from collections.abc import Callable, Iterable, Mapping, Sized
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from ..errors import InputError
from ..io import disk
from ..io.files import File, is_data
from .description import Inputs
from .factors import proposed
from .given import Input, moved_to_disk
from .name_hints import located, natural_order, relative

MOST_LINES = 12


class Branch(NamedTuple):
    """A folder, a bundle or a single input, with its inputs by their numbers."""

    name: str
    inputs: dict[int, Input]
    depth: int  # how many steps of the path its inputs share

    @property
    def files(self) -> int:
        return len({located(item.part)[0] for item in self.inputs.values()})


def worth_reading(names: Iterable[str]) -> list[str]:
    """Return a folder's files in order, without its hidden files and paperwork.

    Loose files all stay.
    """
    names = list(names)
    inside = [name for name in names if "/" in name and is_data(PurePosixPath(name))]
    return [name for name in names if "/" not in name] + sorted(inside, key=natural_order)


def are_many(names: Sized) -> bool:
    return len(names) >= disk.MANY_FILES


def opened_on_disk(file: File, read: Callable[[File], list[Input]]) -> list[Input]:
    """Read one of many files. Its bytes and its arrays leave memory, if the disk has room."""
    if len(data := file.data) >= disk.MAPPED_AMONG_MANY_FROM:
        with suppress(InputError):
            file = replace(file, data=disk.scratch(file.name, lambda copy: copy.write(data)))
    inputs = moved_to_disk(read(file))
    disk.release_pages(file.data)
    return inputs


def branches(inputs: Mapping[int, Input], depth: int = 0) -> list[Branch]:
    """Return what lies next below the ``depth`` steps that the inputs share."""
    steps = {n: _steps(item) for n, item in inputs.items()}
    below: dict[str, dict[int, Input]] = {}
    for number, path in steps.items():
        below.setdefault("".join(path[depth : depth + 1]), {})[number] = inputs[number]
    children = [Branch(name, held, depth + 1) for name, held in below.items()]
    children.sort(key=lambda branch: natural_order(branch.name))
    if len(children) == 1 and any(len(of_input) > depth + 1 for of_input in steps.values()):
        inner = branches(inputs, depth + 1)
        return inner if depth or len(inner) <= MOST_LINES else children
    return children


def _steps(item: Input) -> list[str]:
    path, member = located(item.part)
    return [*path.split("/"), *([member] if member else [])]


def may_be_grid(inputs: Inputs) -> bool:
    """True if the paths suggest a grid, before anything is evaluated."""
    paths = relative([system.paths[0] for system in inputs.systems.values()])
    datasets = {system.by_role.get("qrels") for system in inputs.systems.values()}
    return (
        inputs.are_many
        or 1 < len(datasets) < len(paths)
        or (len(paths) > 3 and bool(proposed(paths, [None] * len(paths))))
    )
