"""Add a system of a saved evaluation to the present one, judged as it was when it was saved."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count

from ..errors import InputError
from ..inputs.description import Inputs
from ..inputs.given import Input
from ..inputs.roles import NAMED
from ..inputs.systems import System
from ..io.files import File
from ..io.parts import Part
from .named import NamedEvaluation, open_saved


def with_saved_system(present: Inputs, saved: NamedEvaluation, system: str) -> list[Input]:
    """Return the present inputs with their roles spelled out, and after them the system's.

    It shares the present judgments only if they are the same as its own, and else brings its own.
    """
    theirs = open_saved(saved).inputs
    if system not in theirs.names_by_spelling:
        raise InputError(f"{saved.name} has no system named {system}.")
    wanted = theirs.systems[theirs.names_by_spelling[system]]
    name = f"{system} ({saved.name})"
    if name in present.systems and _own(present.systems[name], present) == _own(wanted, theirs):
        raise InputError(f"{name} is already here.")
    name = _free_name(name, present.systems)  # two entries may share their name
    spelled = [replace(item, role=present.roles[item.part]) for item in present.given]
    # A page knows a set's grades by their file's name, which is to stay free for the present ones.
    taken = {part.file for part in (*present.roles, *wanted.judgments)}
    whole = _inputs_of(wanted, theirs, name, taken)
    for added in ([item for item in whole if item.role in NAMED], whole):
        joined = replace(present, given=(*spelled, *added))
        others = {built for title, built in joined.systems.items() if title != name}
        if (
            name in joined.systems
            and others == set(present.systems.values())
            and _judging(joined.systems[name], joined) == _judging(wanted, theirs)
        ):
            return list(joined.given)
    raise InputError(
        f"{name} was not added, since it would not be judged here as it was when it was saved. "
        "Give both evaluations their ground truth or labels in the same way, and save it again."
    )


def _inputs_of(system: System, inputs: Inputs, name: str, taken: set[str]) -> list[Input]:
    """All bear the system's name, which keeps them together and away from the other systems."""
    roles = dict.fromkeys(system.judgments, "judgments")
    roles |= {part: role for role, part in reversed(system.parts)}
    files: dict[str, File] = {}
    items = []
    for item in (i for i in inputs.given if i.part in roles):
        assert item.file
        if item.part.file not in files:
            free = _free_name(item.part.file, taken | {file.name for file in files.values()})
            files[item.part.file] = replace(item.file, name=free)
        file = files[item.part.file]
        part = replace(item.part, file=file.name)
        if item.part is system.parts[0][1] and system.ranked_by:
            part = part.with_options(ranked_by=system.ranked_by)
        items.append(replace(item, part=part, role=roles[item.part], system=name, file=file))
    return items


def _free_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(free for free in numbered if free not in taken) if name in taken else name


def _own(system: System, inputs: Inputs) -> list[object]:
    """Return its own files, by content."""
    files = {item.part: item.file and item.file.digest for item in inputs.given}
    return [(files[part], part.member) for role, part in system.parts if role in NAMED]


def _judging(system: System, inputs: Inputs) -> list[object]:
    """Return what it takes besides its own files, by content and not by name."""
    given = {item.part: item for item in inputs.given}

    def contents(parts: Iterable[Part]) -> list[object]:
        files = ((given[part].file, part) for part in parts)
        return [(file and file.digest, part.member, part.read_options) for file, part in files]

    shared = {role: contents([part]) for role, part in system.parts if role not in NAMED}
    return [shared, contents(system.judgments)]
