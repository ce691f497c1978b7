"""Hand systems and settings from a command or a program to its own dashboard.

Each handover is a folder with a manifest, inside one temporary folder that only its user can read.
It lasts no longer than its server, so the manifest needs no version. Files on disk are named there,
not copied. Sources in memory go as a pickle, so that nothing is guessed a second time. Only the
program that started the server writes that pickle, and it is never a user's file.
"""

import json
import os
import pickle
import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..inputs.choices import choices_for, choices_of_reading
from ..inputs.description import Inputs
from ..inputs.given import Input
from ..inputs.roles import KINDS, NAMED
from ..inputs.spec import Entry, EvaluationSpec
from ..inputs.varying import without_variants
from ..io.files import File, open_path, path_named
from ..io.opening import Location
from ..io.parts import Part
from ..notes import Note
from ..settings import Settings
from ..sources.arguments import Arguments
from ..sources.base import Source
from .launch import folder_of_this_server

_MANIFEST = "handover.json"
_SOURCES = "sources.pickle"
_MOST_KEPT = 10  # a training loop may hand over a board after each epoch

_PACKAGE = __name__.rsplit(".", 2)[0]


def _keys(folder: Path) -> list[str]:
    """Return the keys of the handovers, the oldest first."""
    return sorted(manifest.parent.name for manifest in folder.glob(f"*/{_MANIFEST}"))


@dataclass(frozen=True)
class Handover:
    key: str
    spec: EvaluationSpec
    sources: dict[str, Source]  # that have no files
    problems: list[Note]

    @classmethod
    def received(cls, key: str | None) -> "Handover | None":
        """Return, within a server, the one with that key or else the latest.

        None if it was given none.
        """
        folder = folder_of_this_server()
        keys = _keys(folder) if folder else []
        if key and key not in keys:
            raise InputError("That scoreboard is no longer here. Call show() on it again.")
        if not (folder and keys):
            return None
        key = key or keys[-1]
        manifest = json.loads((folder / key / _MANIFEST).read_text("utf-8"))
        kind = manifest["page"]
        given: list[Input] = []
        problems = []
        for entry in manifest["files"]:
            try:
                given += EvaluationSpec.from_entries(kind, [entry], _open, {}).inputs.given
            except InputError as error:
                problems.append(error.note)
            else:
                if entry["stamp"] != _stamp(entry["path"]):
                    changed = f"{entry['name']} has changed on disk, and is shown as it is now."
                    problems.append(Note(changed))
        sources = {} if manifest["files"] else read_sources(folder / key / _SOURCES)
        return cls(key, EvaluationSpec.of(kind, given, manifest["choices"]), sources, problems)


def _open(entry: Entry) -> File:
    return replace(open_path(Path(entry["path"]))[0], name=entry["name"])


def _stamp(path: str) -> list[int]:
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns]


def hand_over(
    folder: Path,
    sources: Mapping[str, Source],
    settings: Settings,
    inputs: Inputs | None,
    more_choices: Mapping[str, str] | None = None,
) -> str:
    """Put systems where the server of ``folder`` finds them, and give their key."""
    sources = {name: source.current() for name, source in without_variants(sources).items()}
    kind = _page_for(sources)
    choices = {**(more_choices or {}), **choices_for(sources, settings)}
    older = _keys(folder)
    number = int(older[-1].partition("-")[0]) + 1 if older else 1
    destination = folder / f"{number:06}-{secrets.token_hex(4)}"
    destination.mkdir()
    try:
        if inputs and _is_on_disk(inputs, sources) and (given := _described(inputs)):
            entries = EvaluationSpec.of(kind, given, {}).entries(partial(_locate, destination))
            choices |= choices_of_reading(inputs.distance, inputs.distances, inputs.merge_judgments)
        else:
            entries = []
            write_sources(sources, destination / _SOURCES)
        manifest = {"page": kind, "files": entries, "choices": choices}
        (destination / "draft").write_text(json.dumps(manifest), "utf-8")
        (destination / "draft").rename(destination / _MANIFEST)  # the server never sees half of it
    except BaseException:
        shutil.rmtree(destination, ignore_errors=True)
        raise
    for key in older[: 1 - _MOST_KEPT]:
        shutil.rmtree(folder / key, ignore_errors=True)
    return destination.name


def _page_for(sources: Mapping[str, Source]) -> str:
    kinds = {KINDS[source.facts()["input"]] for source in sources.values()}
    if len(kinds) > 1:
        raise InputError(
            "The dashboard shows one kind of input at a time, and these systems have several: "
            f"{', '.join(sorted(kinds))}. Show a scoreboard of each, or write one report."
        )
    return kinds.pop()


def _is_on_disk(inputs: Inputs, sources: Mapping[str, Source]) -> bool:
    """False for a pipe, and for a file that has been rewritten or moved since it was read."""
    known = {at for source in sources.values() for at in source.arguments.locations.values()}
    scored = {part for system in inputs.systems.values() for part in system.all_parts}
    return all(
        path_named(item.part.file).resolve().is_file()
        and (item.part not in scored or Location.of(item.part) in known)
        for item in inputs.given
        if item.file is None
    )


def _described(inputs: Inputs) -> Sequence[Input] | None:
    """Return the inputs, with as little said as makes a page find the same systems.

    None if it cannot.
    """
    if len({item.part.name for item in inputs.given}) < len(inputs.given):
        return None  # a page gives each one role
    wanted = [(name, system.by_role) for name, system in inputs.systems.items()]
    names: dict[object, list[str]] = {}
    for name, system in inputs.systems.items():
        for role, part in system.parts:
            if role in NAMED:
                names.setdefault(part, []).append(name)
    alone = {part: systems[0] for part, systems in names.items() if len(systems) == 1}
    spelled = tuple(
        replace(item, role=inputs.roles[item.part], system=alone.get(item.part, ""))
        for item in inputs.given
    )
    for given in (inputs.given, spelled):
        again = replace(inputs, given=given, names=(), in_order=False)
        if not again.lacking and wanted == [(n, s.by_role) for n, s in again.systems.items()]:
            return given
    return None


def _locate(folder: Path, items: list[Input]) -> Entry:
    path = path_named(items[0].part.file).resolve()
    if file := items[0].file:  # it came in a workspace
        path = folder / file.digest
        path.write_bytes(file.data)
    return {"path": str(path), "stamp": _stamp(str(path))}


class _Writer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Part):
            return Part, (value.file, value.content, value.member, "", (), value.read_options)
        if isinstance(value, Arguments):  # without the caller's own objects, such as tensors
            return Arguments, ({}, dict.fromkeys(value.files), {}, {})
        return NotImplemented


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """A program knows this package as ``rankscope.metrics``, and the pages as ``metrics``."""
        package, dot, rest = module.removeprefix("rankscope.").partition(".")
        return super().find_class(_PACKAGE + dot + rest if package == "metrics" else module, name)


def write_sources(sources: Mapping[str, Source], path: Path) -> None:
    bare = {name: source.varied(_checksum_now=None) for name, source in sources.items()}
    with path.open("wb") as file:
        _Writer(file, pickle.HIGHEST_PROTOCOL).dump(bare)


def read_sources(path: Path) -> dict[str, Source]:
    with path.open("rb") as file:
        sources: dict[str, Source] = _Reader(file).load()
    for source in sources.values():
        Source.__init__(source, source.arguments)  # for a serial number of this process
    return sources
