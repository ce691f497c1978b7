"""What a new dashboard opens with: files and their roles, or else sources; and the choices.

Each handover is a folder with a manifest, inside one temporary folder that only its user can read.
Files on disk are named there, not copied. The folder lasts no longer than its server, so the
manifest needs no version.
"""

import json
import os
import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..inputs.description import Inputs
from ..inputs.given import Input, inputs_in
from ..inputs.roles import KINDS, NAMED
from ..inputs.varying import without_variants
from ..inputs.workspace import Workspace
from ..io.files import open_path, path_named
from ..io.opening import Location
from ..notes import Note
from ..settings import Settings
from ..sources.base import Source
from .choices import choices_for
from .launch import folder_of_this_server
from .snapshots import read_sources, write_sources

_MANIFEST = "handover.json"
_SOURCES = "sources.pickle"
_MOST_KEPT = 10  # a training loop may hand over a board after each epoch

Entry = dict[str, Any]  # a file's name, its path, and its inputs as a link describes them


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
