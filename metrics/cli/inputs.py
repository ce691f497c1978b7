"""From a command's file arguments and corrections to the description of its inputs."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .. import InputError
from ..formatting import quoted
from ..inputs import ROLES, UNUSED, Input, Inputs, Part, name_of, only_part, open_inputs, parts_at

_ANSWERS = {"yes": True, "no": False}
_FLAGGED_ROLES = dict.fromkeys(
    role for roles in ROLES.values() for role in roles if role != "qrels"
)


def split(text: str, option: str, form: str) -> tuple[str, str]:
    left, equals, right = text.rpartition("=")
    if not (left and equals and right):
        raise InputError(f"--{option.replace('_', '-')} takes {form}, not {quoted(text)}.")
    return left.strip(), right.strip()


class Corrections:
    """The flags that say how to read a file, each applied to the inputs that it names."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._given: list[tuple[str, str, Any]] = []
        self._applied: set[str] = set()
        for option in ("transpose", "from_one", "unpack_bits"):
            self._given += [(file, option, True) for file in options[option]]
        for option in ("header", "id_column"):
            for file, answer in (split(text, option, "FILE=yes|no") for text in options[option]):
                if answer not in _ANSWERS:
                    flag = f"--{option.replace('_', '-')}"
                    raise InputError(f"{flag} takes yes or no, not {quoted(answer)}.")
                self._given.append((file, option, _ANSWERS[answer]))
        for option, form in (("layout", "FILE=pairs|lists|matrix"), ("ranked_by", "FILE=NAME")):
            for file, value in (split(text, option, form) for text in options.get(option, ())):
                self._given.append((file, option, value))
        for text in options["column"]:
            target, column = split(text, "column", "FILE:ROLE=COLUMN")
            file, _, role = target.rpartition(":")
            self._given.append((file, "columns", (role, column)))

    def __call__(self, part: Part) -> Part:
        names = (part.name, part.file, *map(os.path.basename, (part.name, part.file)), part.member)
        for file, option, value in self._given:
            if file and name_of(os.path.normpath(file)) in names:
                self._applied.add(file)
                if option == "columns":
                    value = (*part.read_options.columns, value)
                part = part.with_options(**{option: value})
        return part

    def check_all_applied(self) -> None:
        for file, _, _ in self._given:
            if file not in self._applied:
                raise InputError(
                    f"A correction names {quoted(file)}, which is not among the files given."
                )


def inputs_of(kind: str | None, options: Mapping[str, Any]) -> tuple[Inputs, dict[str, str]]:
    """Those of one ``kind``, or of whichever they seem to be; and the choices of any workspace."""
    correct, opened = Corrections(options), dict[str, list[Part]]()

    def parts(location: str) -> list[Part]:
        if location not in opened:
            opened[location] = [correct(part) for part in parts_at(location)]
        return opened[location]

    def given(part: Part, role: str) -> Input:
        # One file may play two roles, such as the labels of both sides.
        return Input(replace(part), role)

    flagged = [
        given(only_part(parts(location)), role)
        for role in _FLAGGED_ROLES
        for location in options.get(role, ())
    ]
    files = options["files"]
    said = {
        key: options[key] for key in ("distance", "distances", "merge_judgments") if key in options
    }
    said["names"] = options["name"]
    choices: dict[str, str] = {}
    if kind is None:
        said["distances"] = said["distances"] or None
        inputs, choices = open_inputs(files, flagged, correct, **said)
    else:
        if kind == "runs" and files:
            runs = [part for one in files for part in _preferring("run", parts(one))]
            bare = [given(only_part(_preferring("qrels", parts(options["qrels"]))), "qrels")]
            bare += [given(part, "run") for part in runs]
            named = {one.part.name for one in (*bare, *flagged)}
            held = dict.fromkeys(part for one in (options["qrels"], *files) for part in parts(one))
            bare += [Input(part, UNUSED) for part in held if part.name not in named]
        else:
            bare = [
                given(part, "scores") if kind == "matrix" and len(held) == 1 else Input(part)
                for held in map(parts, [options["qrels"]] if kind == "runs" else files)
                for part in held
            ]
        every = (*flagged, *bare)
        inputs = Inputs(kind, every, in_order=all(one.role for one in every), **said)
    correct.check_all_applied()
    return inputs, choices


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
