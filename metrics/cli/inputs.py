"""From a command's file arguments and corrections to its systems."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formatting import a_few, quoted
from ..inputs.extras import Extras
from ..inputs.roles import ROLES, UNUSED, guess_roles
from ..inputs.systems import ONE_FOR_EACH, Plan, lacking, plan_systems, plans_of
from ..io.files import File, open_path
from ..io.opening import only_part, parts_at
from ..io.parts import Part

_ANSWERS = {"yes": True, "no": False}


class Opener:
    """Opens each location once, and applies the corrections that name it."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._opened: dict[str, list[Part]] = {}
        self._fixes: list[tuple[str, str, Any]] = []
        self._applied: set[str] = set()
        for fix in ("transpose", "from_one", "unpack_bits"):
            self._fixes += [(file, fix, True) for file in options[fix]]
        for fix in ("header", "id_column"):
            for file, answer in (split(text, fix, "FILE=yes|no") for text in options[fix]):
                if answer not in _ANSWERS:
                    raise InputError(
                        f"--{fix.replace('_', '-')} takes yes or no, not {quoted(answer)}."
                    )
                self._fixes.append((file, fix, _ANSWERS[answer]))
        for file, layout in (
            split(text, "layout", "FILE=pairs|lists|matrix") for text in options["layout"]
        ):
            self._fixes.append((file, "layout", layout))
        for target, column in (
            split(text, "column", "FILE:ROLE=COLUMN") for text in options["column"]
        ):
            file, _, role = target.rpartition(":")
            self._fixes.append((file, "columns", (role, column)))

    def parts(self, location: str) -> list[Part]:
        if location not in self._opened:
            self._opened[location] = [self._fixed(part) for part in parts_at(location)]
        return self._opened[location]

    def part(self, location: str) -> Part:
        return only_part(self.parts(location))

    def _fixed(self, part: Part) -> Part:
        for file, fix, value in self._fixes:
            names = (
                part.name,
                part.file,
                os.path.basename(part.name),
                os.path.basename(part.file),
                part.member,
            )
            if file and os.path.normpath(file) in names:
                self._applied.add(file)
                part = part.with_options(
                    **{fix: (*part.read_options.columns, value) if fix == "columns" else value}
                )
        return part

    def check_all_applied(self) -> None:
        for file, _, _ in self._fixes:
            if file not in self._applied:
                raise InputError(
                    f"A correction names {quoted(file)}, which is not among the files given."
                )


def split(text: str, option: str, form: str) -> tuple[str, str]:
    left, equals, right = text.rpartition("=")
    if not (left and equals and right):
        raise InputError(f"--{option.replace('_', '-')} takes {form}, not {quoted(text)}.")
    return left.strip(), right.strip()


class Inputs:
    """A command's systems by name, its other files, and notes on the roles that were guessed."""

    def __init__(self, kind: str, options: Mapping[str, Any]) -> None:
        given, loose = _opened(kind, options)
        self.notes: list[str] = []
        self._roles = [(part, role) for role, parts in given.items() for part in parts]
        self.plans = self._guessed(kind, loose) if loose else _as_given(kind, given)
        if names := options["name"]:
            if len(names) != len(self.plans) or len(set(names)) < len(names):
                raise InputError(
                    f"--name needs a different name for each system: {a_few(self.plans, 12)}."
                )
            self.plans = dict(zip(names, self.plans.values(), strict=True))
        self.extras = Extras.of(self._roles, self.plans)
        if self.extras.errors:
            raise InputError(self.extras.errors[0])

    def _guessed(self, kind: str, loose: list[Part]) -> dict[str, Plan]:
        # One file may play two roles, such as the labels of both sides.
        chosen = {replace(part): role for part, role in self._roles}
        roles = guess_roles(kind, [*chosen, *loose], chosen)
        guesses = "; ".join(
            f"{part.name} as {ROLES[kind].get(roles[part], UNUSED).lower()}" for part in loose
        )
        if needed := lacking(kind, roles):
            raise InputError(f"Add {needed}. So far there is {guesses}.")
        self._roles = list(roles.items())
        self.notes.append(f"Roles taken from names and shapes: {guesses}.")
        return plan_systems(roles, {})

    def files(self) -> list[File]:
        """Opened anew, as their bytes are not kept."""
        names = dict.fromkeys(part.file for part, role in self._roles if role != UNUSED)
        return [file for name in names for file in open_path(Path(name))]


def _opened(kind: str, options: Mapping[str, Any]) -> tuple[dict[str, list[Part]], list[Part]]:
    """The parts that were given a role, and the loose ones."""
    opener = Opener(options)
    given = {
        role: [opener.part(location) for location in options.get(role, ())]
        for role in ROLES[kind]
        if role != "qrels"
    }
    loose: list[Part] = []
    if kind == "runs" and not options["files"]:
        loose = opener.parts(options["qrels"])
    elif kind == "runs":
        given["qrels"] = [only_part(_preferring("qrels", opener.parts(options["qrels"])))]
        given["run"] = [
            part for one in options["files"] for part in _preferring("run", opener.parts(one))
        ]
    else:
        for parts in map(opener.parts, options["files"]):
            if kind == "matrix" and len(parts) == 1:
                given["scores"] += parts
            else:
                loose += parts
    opener.check_all_applied()
    return given, loose


def _preferring(role: str, parts: list[Part]) -> list[Part]:
    """Of a file that holds both runs and qrels, the parts in one role."""
    if len(parts) == 1:
        return parts
    is_qrels = [
        part.member.endswith("qrels") or "qrels" in part.name.rsplit("/", 1)[-1] for part in parts
    ]
    return [
        part for part, marked in zip(parts, is_qrels, strict=True) if marked == (role == "qrels")
    ] or parts


def _as_given(kind: str, given: dict[str, list[Part]]) -> dict[str, Plan]:
    """Options pair up in their order; a single one serves every system."""
    cores = [{"ranked": part} for part in given.get("ranked", [])]
    paired = {
        role: given[role]
        for role in ("scores", "run", "query", "gallery", "reverse")
        if given.get(role)
    }
    if kind == "features" and "query" not in paired and (paired or not cores):
        raise InputError("Give the query features with --query, or files to take them from.")
    number = max(map(len, paired.values()), default=0)
    for role, parts in paired.items():
        if len(parts) != number and (len(parts) > 1 or kind == "matrix"):
            raise InputError(f"There are {number} systems, but {len(parts)} given as {role}.")
    cores += [
        {role: parts[at % len(parts)] for role, parts in paired.items()} for at in range(number)
    ]
    plans = plans_of(cores, given, {})
    for role, parts in given.items():
        if len(parts) > 1 and role in ONE_FOR_EACH:
            if len(parts) != len(plans):
                raise InputError(
                    f"There are {len(plans)} systems, but {len(parts)} given as {role}."
                )
            for name, part in zip(list(plans), parts, strict=True):
                plans[name] = Plan(tuple((dict(plans[name].parts) | {role: part}).items()))
    return plans
