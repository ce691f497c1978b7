"""What an id stands for: some files, by their digests, and how each is read."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from ..inputs.description import Inputs
from ..inputs.given import Input, inputs_in
from ..io.disk import MANY_FILES, release_pages
from ..io.files import File
from ..io.opening import on_disk
from . import contents


@dataclass(frozen=True)
class Description:
    kind: str
    text: str  # JSON
    files: tuple[File, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, inputs: Inputs) -> "Description":
        """Cheap after the first time, since a file keeps its digest."""
        entries: dict[File, dict[str, Any]] = {}
        for one in inputs.given:
            assert one.file, "only what holds its files can be stored"
            empty = {"name": one.file.name, "digest": one.file.digest, "parts": [], "roles": {}}
            entry = entries.setdefault(one.file, empty)
            entry["parts"].append(one.as_plain())
            entry["roles"][one.part.member] = inputs.roles[one.part]
        return cls(inputs.kind, json.dumps(list(entries.values())), tuple(entries))

    def read(self) -> list[Input]:
        """Guessed roles stay guesses, unless this version of Rankscope would guess others."""
        given, roles, entries = [], {}, json.loads(self.text)
        for entry in entries:
            file = contents.read(entry["digest"], entry["name"])
            held = inputs_in(file, self.kind, entry["parts"])
            parts = [one.part for one in held]
            if len(entries) >= MANY_FILES:
                parts = on_disk(parts)
                release_pages(file.data)
            for one, part in zip(held, parts, strict=True):
                given.append(replace(one, part=part))
                roles[part] = entry["roles"].get(part.member)
        if Inputs(self.kind, tuple(given)).roles == roles:
            return given
        return [replace(one, role=roles[one.part]) for one in given]
