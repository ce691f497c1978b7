"""Folders as a dashboard gets and lists them: many files, whose names are paths."""

from collections.abc import Callable, Iterable, Mapping, Sized
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from ..errors import InputError
from ..io import disk
from ..io.files import File, is_data
from ..io.opening import on_disk
from .description import Inputs
from .factors import proposed
from .given import Input
from .name_hints import located, natural_order, relative

MOST_LINES = 12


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
    return len(names) >= disk.MANY_FILES


def opened_on_disk(file: File, read: Callable[[File], list[Input]]) -> list[Input]:
    """For one of many files. Its bytes and its arrays leave memory, if the disk has room."""
    if len(data := file.data) >= disk.MAPPED_AMONG_MANY_FROM:
        with suppress(InputError):
            file = replace(file, data=disk.scratch(file.name, lambda copy: copy.write(data)))
    inputs = read(file)
    parts = on_disk([one.part for one in inputs])
    disk.release_pages(file.data)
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
