"""From a command's file arguments and flags to the evaluation that they ask for."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from .. import InputError
from ..formatting import quoted
from ..inputs.given import Input
from ..inputs.opening import open_spec
from ..inputs.roles import FLAGGED_ROLES
from ..inputs.spec import EvaluationSpec
from ..io.files import name_of
from ..io.opening import only_part, parts_at
from ..io.parts import Part, graded_words
from ..io.pieces import for_role, whole_of
from ..measures.names import checked_k, listed, parse_ks
from ..settings import Settings

_ANSWERS = {"yes": True, "no": False}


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
        for option in ("transpose", "from_one", "unpack_bits", "loose_ids"):
            for text in options[option]:
                self._given.append((text.removesuffix("=no"), option, not text.endswith("=no")))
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
            self._given.append((file, "columns", {role: column}))
        for text in options.get("grades", ()):
            self._given.append(_grades(text))
        self._chunk_separator = options.get("chunk_separator")

    def __call__(self, part: Part) -> Part:
        if self._chunk_separator is not None:
            part = part.with_options(chunk_separator=self._chunk_separator)
        for file, option, value in self._given:
            if file and _is_named(part, name_of(os.path.normpath(file))):
                self._applied.add(file)
                if isinstance(value, dict):
                    value = tuple((dict(getattr(part.read_options, option)) | value).items())
                part = part.with_options(**{option: value})
        return part

    def check_all_applied(self) -> None:
        for file, _, _ in self._given:
            if file not in self._applied:
                raise InputError(
                    f"A correction names {quoted(file)}, which is not among the files given."
                )


def _grades(text: str) -> tuple[str, str, dict[str, float]]:
    file, _, word = text.partition("=")[0].rpartition(":")
    if not (file and word):
        raise InputError(f"--grades takes FILE:WORD=N,…, not {quoted(text)}.")
    pairs = re.findall(r"([^=]*=[^,]*|[^=]+),?", text[len(file) + 1 :])
    return (
        file,
        "grades",
        dict(graded_words(dict(split(p, "grades", "FILE:WORD=N,…") for p in pairs))),
    )


def _is_named(part: Part, name: str) -> bool:
    """The systems and the judgments of one table or log are read alike, so any names them all."""
    if name in (part.name, part.file, *map(os.path.basename, (part.name, part.file)), part.member):
        return True
    sheet = whole_of(part).name
    return part.sheet is not None and any(
        f"{name}:".startswith(f"{spelling}:") for spelling in (sheet, os.path.basename(sheet))
    )


def spec_of(kind: str | None, options: Mapping[str, Any]) -> EvaluationSpec:
    """Return the inputs of one ``kind``, or of whichever they seem to be."""
    correct = Corrections(options)
    opened = dict[str, list[Part]]()

    def parts(location: str) -> list[Part]:
        if location not in opened:
            opened[location] = parts_at(location, correct)
        return opened[location]

    # One file may play two roles, such as the labels of both sides.
    flagged = [
        Input(replace(only_part(for_role(parts(location), role))), role)
        for role in FLAGGED_ROLES
        for location in options.get(role, ())
    ]
    said = {key: options.get(key) or None for key in ("distance", "distances", "merge_judgments")}
    spec = open_spec(options["files"], flagged, correct, kind, names=options["name"], **said)
    correct.check_all_applied()
    if options.get("chunk_separator") and spec.kind != "runs":
        raise InputError(f"--chunk-separator applies to runs, but these files are {spec.kind}.")
    return spec


def comma_separated(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(word.strip() for text in texts if text for word in text.split(","))


def settings_from_flags(options: Mapping[str, Any]) -> Settings:
    """Return those that a page can hold too."""
    return Settings(
        ks=() if options["ks"] is None else tuple(parse_ks(options["ks"])),
        measures=tuple(listed(options["measure"])),
        preset=options["preset"],
        changes=tuple(split(text, "set", "KEY=VALUE") for text in options["set"]),
        direction=options.get("direction"),
        beside=tuple(split(text, "beside", "KEY=VALUE") for text in options["beside"]),
        variants=options.get("variant", ()),
        max_rank=options["max_rank"] and checked_k(options["max_rank"], "--max-rank"),
    )
