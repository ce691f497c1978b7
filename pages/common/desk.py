"""What one page has loaded. It lives in the session, since widgets forget on a page switch."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import streamlit as st

from metrics.assembly.roles import guess_roles
from metrics.assembly.systems import Plan, plan_systems
from metrics.errors import InputError
from metrics.examples import example_files
from metrics.reading.files import File
from metrics.reading.parts import Part
from metrics.reading.recognise import parts_of
from metrics.sources.base import Source


@dataclass(eq=False)
class Item:
    """A loaded part, with what the user has said about it."""

    number: int
    part: Part
    origin: tuple[str, str]  # its file's name as uploaded, and digest
    is_example: bool
    role: str | None = None
    system: str = ""


@dataclass
class Batch:
    """Files as they were read: their parts by origin, and why any were refused."""

    parts: dict[tuple[str, str], list[Part]] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, files: Iterable[File]) -> "Batch":
        batch = cls()
        for file in files:
            try:
                batch.parts[file.name, hashlib.sha256(file.data).hexdigest()] = parts_of(file)
            except InputError as error:
                batch.refusals.append(str(error))
        return batch


class Desk:
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.items: list[Item] = []
        self.refusals: list[str] = []
        self._numbers = count()
        self._sources: dict[tuple[Plan, tuple[Any, ...]], Source] = {}

    @staticmethod
    def of(kind: str) -> "Desk":
        desk: Desk = st.session_state.setdefault(f"{kind}.desk", Desk(kind))
        return desk

    def key(self, *words: object) -> str:
        return ".".join(map(str, (self.kind, *words)))

    @property
    def holds_example(self) -> bool:
        return any(item.is_example for item in self.items)

    def add(self, batch: Batch, is_example: bool = False) -> None:
        self.refusals = batch.refusals
        if batch.parts:
            self.remove(*(item for item in self.items if item.is_example))
        for origin, parts in batch.parts.items():
            same = [item.part for item in self.items if item.origin == origin]
            # Two checkpoints often save under one name, and both must stay.
            taken = {item.part.file for item in self.items}
            names = (origin[0] if n == 1 else f"{origin[0]} ({n})" for n in count(1))
            name = same[0].file if same else next(name for name in names if name not in taken)
            self.items += [
                Item(next(self._numbers), replace(part, file=name), origin, is_example)
                for part in parts
                if part.member not in {loaded.member for loaded in same}
            ]

    def load_example(self) -> None:
        self.add(Batch.read(example_files(self.kind)), is_example=True)

    def remove(self, *items: Item) -> None:
        self.items = [item for item in self.items if item not in items]
        for item in items:
            # Streamlit keeps old widgets' callbacks, and so the item; its data must not stay too.
            item.part = Part(item.part.file, None)
        self._forget_unused()

    def fix(self, item: Item, **changes: Any) -> None:
        item.part = item.part.fixed(**changes)
        self._forget_unused()

    def _forget_unused(self) -> None:
        loaded = {item.part for item in self.items}
        self._sources = {
            key: source
            for key, source in self._sources.items()
            if all(p in loaded for _, p in key[0].parts)
        }

    def roles(self) -> dict[Part, str]:
        chosen = {item.part: item.role for item in self.items if item.role}
        return guess_roles(self.kind, [item.part for item in self.items], chosen)

    def plans(self) -> dict[str, Plan]:
        return plan_systems(
            self.roles(), {item.part: item.system for item in self.items if item.system}
        )

    def systems(self, **options: Any) -> tuple[dict[str, Source], list[str]]:
        """The systems that can be built, and why the others cannot. Sources keep their results."""
        systems, errors = {}, []
        for name, plan in self.plans().items():
            key = (plan, tuple(options.items()))
            try:
                systems[name] = self._sources[key] = self._sources.get(key) or plan.build(**options)
            except InputError as error:
                errors.append(str(error))
        return systems, list(dict.fromkeys(errors))
