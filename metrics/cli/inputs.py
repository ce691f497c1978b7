"""From a command's file arguments and corrections to its systems."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..assembly.roles import ROLES, UNUSED, guess_roles
from ..assembly.systems import Plan, lacking, plan_systems, plans_of
from ..errors import InputError
from ..phrases import quoted
from ..reading.parts import Part
from ..reading.recognise import only_part, parts_at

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
                part = part.fixed(
                    **{fix: (*part.fixes.columns, value) if fix == "columns" else value}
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


def systems_of(kind: str, options: Mapping[str, Any]) -> tuple[dict[str, Plan], list[str]]:
    """The systems by name, and notes on the roles that were guessed."""
    opener = Opener(options)
    given: dict[str, list[Part]] = {}
    loose: list[Part] = []
    for role in ROLES[kind]:
        locations = options.get(role) or ()
        if role != "qrels":
            given[role] = [
                opener.part(one)
                for one in ([locations] if isinstance(locations, str) else locations)
            ]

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

    if not loose:
        return _as_given(kind, given), []
    # One file may play two roles, such as the labels of both sides.
    chosen = {replace(part): role for role, parts in given.items() for part in parts}
    roles = guess_roles(kind, [*chosen, *loose], chosen)
    guesses = "; ".join(
        f"{part.name} as {ROLES[kind].get(roles[part], UNUSED).lower()}" for part in loose
    )
    if needed := lacking(kind, roles):
        raise InputError(f"Add {needed}. So far there is {guesses}.")
    return plan_systems(roles, {}), [f"Roles taken from names and shapes: {guesses}."]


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
    return plans_of(cores, given, {})
