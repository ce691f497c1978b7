"""Add a system of a saved evaluation to the present one, judged as it was when it was saved."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count

from ..errors import InputError
from ..inputs.choices import reading_of
from ..inputs.description import Inputs
from ..inputs.given import Input
from ..inputs.roles import NAMED
from ..inputs.systems import System
from ..io.files import File
from ..io.parts import Part
from .saved import Saved, open_saved


def with_saved_system(present: Inputs, saved: Saved, system: str) -> list[Input]:
    """The present inputs with their roles spelled out, and after them the system's.

    It shares the present judgments only if they are the same as its own, and else brings its own.
    """
    workspace = open_saved(saved)
    theirs = Inputs(saved.kind, tuple(workspace.inputs), **reading_of(saved.choices, saved.kind))
    if system not in theirs.systems:
        raise InputError(f"{saved.name} has no system named {system}.")
    wanted, name = theirs.systems[system], f"{system} ({saved.name})"
    if name in present.systems and _own(present.systems[name], present) == _own(wanted, theirs):
        raise InputError(f"{name} is already here.")
    name = _free_name(name, present.systems)  # two entries may share their name
    spelled = [replace(one, role=present.roles[one.part]) for one in present.given]
    # A page knows a set's grades by their file's name, which is to stay free for the present ones.
    taken = {part.file for part in (*present.roles, *wanted.judgments)}
    whole = _inputs_of(wanted, theirs, name, taken)
    for added in ([one for one in whole if one.role in NAMED], whole):
        joined = replace(present, given=(*spelled, *added))
        others = {one for title, one in joined.systems.items() if title != name}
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
    found = []
    for one in (one for one in inputs.given if one.part in roles):
        assert one.file
        if one.part.file not in files:
            free = _free_name(one.part.file, taken | {file.name for file in files.values()})
            files[one.part.file] = replace(one.file, name=free)
        file = files[one.part.file]
        part = replace(one.part, file=file.name)
        if one.part is system.parts[0][1] and system.ranked_by:
            part = part.with_options(ranked_by=system.ranked_by)
        found.append(replace(one, part=part, role=roles[one.part], system=name, file=file))
    return found


def _free_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(one for one in numbered if one not in taken) if name in taken else name


def _own(system: System, inputs: Inputs) -> list[object]:
    """Its own files, by content."""
    files = {one.part: one.file and one.file.digest for one in inputs.given}
    return [(files[part], part.member) for role, part in system.parts if role in NAMED]


def _judging(system: System, inputs: Inputs) -> list[object]:
    """What it takes besides its own files, by content and not by name."""
    given = {one.part: one for one in inputs.given}

    def contents(parts: Iterable[Part]) -> list[object]:
        files = ((given[part].file, part) for part in parts)
        return [(file and file.digest, part.member, part.read_options) for file, part in files]

    shared = {role: contents([part]) for role, part in system.parts if role not in NAMED}
    return [shared, contents(system.judgments)]
