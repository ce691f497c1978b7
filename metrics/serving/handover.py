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
from pathlib import Path
from typing import Any

from ..engine.evaluation import job_for
from ..errors import InputError
from ..inputs.choices import BESIDE, settings_of, usual_ks
from ..inputs.description import Inputs
from ..inputs.given import Input, inputs_in
from ..inputs.roles import KINDS, NAMED
from ..inputs.varying import with_variants, without_variants
from ..inputs.workspace import Workspace
from ..io.files import open_path, path_named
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

Entry = dict[str, Any]  # a file's name, its path, and its inputs as a link describes them

_PACKAGE = __name__.rsplit(".", 2)[0]


def _keys(folder: Path) -> list[str]:
    """The oldest first."""
    return sorted(manifest.parent.name for manifest in folder.glob(f"*/{_MANIFEST}"))


@dataclass(frozen=True)
class Handover:
    key: str
    workspace: Workspace
    sources: dict[str, Source]  # that have no files
    problems: list[Note]

    @classmethod
    def received(cls, key: str | None) -> "Handover | None":
        """Within a server: the one with that key, or else the latest. None if it was given none."""
        folder = folder_of_this_server()
        keys = _keys(folder) if folder else []
        if key and key not in keys:
            raise InputError("That scoreboard is no longer here. Call show() on it again.")
        if not (folder and keys):
            return None
        key = key or keys[-1]
        manifest = json.loads((folder / key / _MANIFEST).read_text("utf-8"))
        inputs, problems = [], []
        for entry in manifest["files"]:
            try:
                inputs += _read(entry, manifest["page"])
            except InputError as error:
                problems.append(error.note)
            else:
                if entry["stamp"] != _stamp(entry["path"]):
                    changed = f"{entry['name']} has changed on disk, and is shown as it is now."
                    problems.append(Note(changed))
        sources = {} if manifest["files"] else read_sources(folder / key / _SOURCES)
        return cls(key, Workspace(manifest["page"], inputs, manifest["choices"]), sources, problems)


def _read(entry: Entry, kind: str) -> list[Input]:
    file = replace(open_path(Path(entry["path"]))[0], name=entry["name"])
    return inputs_in(file, kind, entry["parts"])


def _stamp(path: str) -> list[int]:
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns]


def _entry(name: str, path: Path, parts: list[dict[str, Any]]) -> Entry:
    whole = str(path.absolute())
    return {"name": name, "path": whole, "stamp": _stamp(whole), "parts": parts}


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
    own = folder / f"{number:06}-{secrets.token_hex(4)}"
    own.mkdir()
    try:
        if inputs and _is_on_disk(inputs, sources) and (given := _described(inputs)):
            entries = _entries_of_files(given, own)
            choices |= _reading(inputs)
        else:
            entries = []
            write_sources(sources, own / _SOURCES)
        manifest = {"page": kind, "files": entries, "choices": choices}
        (own / "draft").write_text(json.dumps(manifest), "utf-8")
        (own / "draft").rename(own / _MANIFEST)  # the server never sees half of it
    except BaseException:
        shutil.rmtree(own, ignore_errors=True)
        raise
    for key in older[: 1 - _MOST_KEPT]:
        shutil.rmtree(folder / key, ignore_errors=True)
    return own.name


def _page_for(sources: Mapping[str, Source]) -> str:
    kinds = {KINDS[source.facts()["input"]] for source in sources.values()}
    if len(kinds) > 1:
        raise InputError(
            "The dashboard shows one kind of input at a time, and these systems have several: "
            f"{', '.join(sorted(kinds))}. Show a scoreboard of each, or write one report."
        )
    return kinds.pop()


def _reading(inputs: Inputs) -> dict[str, str]:
    """The reverse of ``reading_of``."""
    values = {None: "", True: "distances", False: "similarities"}[inputs.distances]
    merge = str(int(inputs.merge_judgments))
    return {"distance": inputs.distance or "", "values": values, "merge_judgments": merge}


def _is_on_disk(inputs: Inputs, sources: Mapping[str, Source]) -> bool:
    """False for a pipe, and for a file that has been rewritten or moved since it was read."""
    known = {at for source in sources.values() for at in source.arguments.locations.values()}
    scored = {part for system in inputs.systems.values() for part in system.all_parts}
    return all(
        path_named(one.part.file).resolve().is_file()
        and (one.part not in scored or Location.of(one.part) in known)
        for one in inputs.given
        if one.file is None
    )


def _described(inputs: Inputs) -> Sequence[Input] | None:
    """The inputs, with as little said as makes a page find the same systems. None if it cannot."""
    if len({one.part.name for one in inputs.given}) < len(inputs.given):
        return None  # a page gives each one role
    wanted = [(name, system.by_role) for name, system in inputs.systems.items()]
    names: dict[object, list[str]] = {}
    for name, system in inputs.systems.items():
        for role, part in system.parts:
            if role in NAMED:
                names.setdefault(part, []).append(name)
    alone = {part: found[0] for part, found in names.items() if len(found) == 1}
    spelled = tuple(
        replace(one, role=inputs.roles[one.part], system=alone.get(one.part, ""))
        for one in inputs.given
    )
    for given in (inputs.given, spelled):
        found = replace(inputs, given=given, names=(), in_order=False)
        if not found.lacking and wanted == [(n, s.by_role) for n, s in found.systems.items()]:
            return given
    return None


def _entries_of_files(given: Sequence[Input], folder: Path) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for one in given:
        name = one.part.file
        if name not in entries:
            path = path_named(name).resolve()
            if one.file:  # it came in a workspace
                path = folder / str(len(entries))
                path.write_bytes(one.file.data)
            entries[name] = _entry(name, path, [])
        entries[name]["parts"].append(one.as_plain())
    return list(entries.values())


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


def choices_for(sources: Mapping[str, Source], settings: Settings) -> dict[str, str]:
    """Those under which a page gives the same table. What no page can hold raises."""
    first, changes = next(iter(sources.values())), dict(settings.changes)
    with_variants(sources, settings.variants)  # refuses one that suits none
    measures = [*settings.measures, *settings.more_measures]
    for source in sources.values():
        job_for(source, measures or ["P@1"], settings.preset, changes)  # refuses a bad one
    preset, conventions = first.resolve_conventions(settings.preset, changes)
    changed = {key: conventions.spelled()[key] for key in changes}
    choices = {
        "ks": ", ".join(map(str, settings.ks or usual_ks(first))),
        "measures": ", ".join(measures),
        "only_measures": str(int(bool(settings.measures))),
        "preset": preset,
        "pattern": settings.pattern,
        "direction": _direction(sources, settings),
        "variants": ",".join(settings.variants),
        "max_rank": str(settings.max_rank or ""),
        "offered": ",".join(f"{k}={v}" for k, v in ({"preset": preset} | changed).items()),
        **{f"{preset}.{key}": value for key, value in changed.items()},
        **dict(zip(("side.rows", "side.columns"), settings.sides, strict=False)),
        **{f"beside.{key}": "1" for key, _ in settings.beside if key in BESIDE},
    }
    held = settings_of(choices, sources)
    if lost := [
        f"{key}={value}" for key, value in settings.beside if (key, value) not in held.beside
    ]:
        raise InputError(f"The dashboard cannot add rows with {lost[0]} to these systems.")
    for name, source in sources.items():
        wanted, got = (
            source.resolve_conventions(one.preset, dict(one.changes)) for one in (settings, held)
        )
        if wanted != got:
            raise InputError(
                f"The dashboard holds all systems to one set of conventions, and those of {name} "
                "differ from the others'. Name one preset for all."
            )
    return choices


def _direction(sources: Mapping[str, Source], settings: Settings) -> str:
    if settings.direction not in (None, "rows"):
        for source in sources.values():
            source.reversed()  # refuses if it has only one
    own = {source.direction for source in sources.values()}
    if settings.direction is None and len(own) > 1:
        raise InputError(
            "The dashboard searches in the same direction with every system, and these differ. "
            'Pass direction="both".'
        )
    return settings.direction or own.pop()
