"""What one page has loaded. It lives in the session, since widgets forget on a page switch."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import streamlit as st

from metrics import memory
from metrics.errors import InputError
from metrics.inputs.extras import Extras
from metrics.inputs.roles import guess_roles
from metrics.inputs.run_roles import is_pool
from metrics.inputs.systems import NAMED, Plan, plan_systems
from metrics.inputs.workspace import Placing, Workspace
from metrics.io.files import File
from metrics.io.folder import Folder
from metrics.io.parts import Part
from metrics.report.board import Request
from metrics.sources.base import Source

from .batch import Batch, Loaded, Origin
from .choices import Choices
from .renaming import follow_renames

_TIDY_SECONDS = 2


@dataclass(eq=False)
class Item:
    """A loaded part, with what the user has said about it."""

    number: int
    part: Part
    file: File
    siblings: int  # the parts that its file holds
    origin: Origin
    stamp: object
    role: str | None
    system: str

    @property
    def placing(self) -> Placing:
        return Placing(self.part.member, self.role, self.system, self.part.read_options)


class PageState:
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.items: list[Item] = []
        self.refusals: list[str] = []
        self.choices = Choices(kind)
        self.scoring: dict[str, Any] = {}
        self.request = Request()  # as last chosen
        self.is_new = True
        self._numbers = count()
        self._names: dict[tuple[str, ...], str] = {}  # of the systems, by their own files
        self._sources: dict[tuple[Plan, tuple[Any, ...]], Source] = {}
        self._guess: tuple[object, dict[Part, str]] = (None, {})

    @staticmethod
    def of(kind: str) -> "PageState":
        state: PageState = st.session_state.setdefault(f"{kind}.state", PageState(kind))
        return state

    def key(self, *words: object) -> str:
        return ".".join(map(str, (self.kind, *words)))

    @property
    def holds_example(self) -> bool:
        return any(item.origin is Origin.EXAMPLE for item in self.items)

    def by_file(self) -> dict[File, list[Item]]:
        files: dict[File, list[Item]] = {}
        for item in self.items:
            files.setdefault(item.file, []).append(item)
        return files

    def add(self, batch: Batch, afresh: bool = False) -> None:
        """A workspace replaces everything. Other files replace the example, or with ``afresh``
        everything, unless they are a graded pool, which is of no use alone."""
        only_grades = all(is_pool(part) for loaded in batch.files for part in loaded.parts)
        if batch.workspace or (afresh and not only_grades):
            self.clear()
        elif self.holds_example and not only_grades:
            self._unload(*(item for item in self.items if item.origin is Origin.EXAMPLE))
            self._forget_choices()
        if batch.workspace:
            self.choices.update(_without_tab(batch.workspace.choices))
        self.refusals, self.is_new = batch.refusals, False
        for loaded in batch.files:
            self.items += self._items(loaded, batch.origin)

    def _items(self, loaded: Loaded, origin: Origin) -> list[Item]:
        file = self._named(loaded.file)
        present = {item.part.member for item in self.items if item.file is file}
        placings = {part.member: Placing() for part in loaded.parts}
        if loaded.placings is not None:
            placings = {placing.member: placing for placing in loaded.placings}
        return [
            Item(
                next(self._numbers),
                replace(part, file=file.name, read_options=said.read_options),
                *(file, len(loaded.parts), origin, loaded.stamp, said.role, said.system),
            )
            for part in loaded.parts
            if part.member not in present and (said := placings.get(part.member))
        ]

    def _named(self, file: File) -> File:
        """Two checkpoints often save under one name, and both must stay."""
        taken = {other.name: other for other in self.by_file()}
        name, numbers = file.name, count(2)
        while other := taken.get(name):
            if len(other.data) == len(file.data) and other.digest == file.digest:
                return other
            name = f"{file.name} ({next(numbers)})"
        return replace(file, name=name)

    def load_example(self) -> None:
        self.add(Batch.example(self.kind))

    def refresh(self) -> None:
        """Catch up with what has changed since the last run."""
        self._reopen_changed()
        self._follow_renames()

    def _follow_renames(self) -> None:
        """A system keeps its files when the user, or the arrival of a namesake, renames it."""
        names = {
            tuple(part.name for role, part in plan.parts if role in NAMED): name
            for name, plan in self.plans().items()
        }
        if names != self._names:
            staying = names.keys() & self._names.keys()
            follow_renames(self.choices, {self._names[own]: names[own] for own in staying})
            self._names = names

    def _reopen_changed(self) -> None:
        """Open again what has changed in the shared folder, before a stale mapping is read."""
        folder = Folder.shared()
        for file, (first, *rest) in self.by_file().items():
            if first.origin is Origin.FOLDER and folder and folder.stamp(file.name) != first.stamp:
                at, batch = self.items.index(first), Batch.from_folder([file.name])
                placings = [item.placing for item in (first, *rest)]
                self._unload(first, *rest)
                self.refusals += batch.refusals
                for loaded in batch.files:
                    self.items[at:at] = self._items(
                        replace(loaded, placings=placings), first.origin
                    )

    def clear(self) -> None:
        self.refusals = []
        self.remove(*self.items)

    def remove(self, *items: Item) -> None:
        """The choices go with the last file: an empty page shows none, so it holds none."""
        self._unload(*items)
        if not self.items:
            self._forget_choices()

    def _forget_choices(self) -> None:
        self.choices.clear()
        self.scoring, self.request, self._names = {}, Request(), {}

    def _unload(self, *items: Item) -> None:
        self.items = [item for item in self.items if item not in items]
        for item in items:
            # Streamlit keeps old widgets' callbacks, and so the item; its data must not stay too.
            item.part, item.file = Part(item.part.file, None), File(item.part.file, b"")
        self._forget_unused()
        if items:
            # Later, since the last run's widgets hold on to its results until this one ends.
            tidying = threading.Timer(_TIDY_SECONDS, memory.give_back)
            tidying.daemon = True
            tidying.start()

    def fix(self, item: Item, **changes: Any) -> None:
        item.part = item.part.with_options(**changes)
        self._forget_unused()

    def _forget_unused(self) -> None:
        loaded, self._guess = {item.part for item in self.items}, (None, {})
        self._sources = {
            key: source
            for key, source in self._sources.items()
            if loaded >= {*dict(key[0].parts).values(), *key[0].judgments}
        }

    def roles(self) -> dict[Part, str]:
        said = {item.part: item.role for item in self.items}
        if self._guess[0] != said:
            chosen = {part: role for part, role in said.items() if role}
            self._guess = said, guess_roles(self.kind, list(said), chosen)
        return self._guess[1]

    def plans(self) -> dict[str, Plan]:
        return plan_systems(
            self.roles(), {item.part: item.system for item in self.items if item.system}
        )

    def extras(self) -> Extras:
        return Extras.of(list(self.roles().items()), self.plans())

    def systems(self) -> tuple[dict[str, Source], list[str]]:
        """The systems that can be built, and why the others cannot. Sources keep their results."""
        systems, errors = {}, []
        for name, plan in self.plans().items():
            key = (plan, tuple(self.scoring.items()))
            try:
                source = self._sources.get(key) or plan.build(**self.scoring)
                systems[name] = self._sources[key] = source
            except InputError as error:
                errors.append(str(error))
        return systems, list(dict.fromkeys(errors))

    def workspace(self) -> Workspace:
        """With every role spelled out, so that it opens alike if the guessing changes."""
        roles = self.roles()
        files = [
            (file, [replace(item.placing, role=roles[item.part]) for item in items])
            for file, items in self.by_file().items()
        ]
        return Workspace(self.kind, files, _without_tab(self.choices))


def _without_tab(choices: Mapping[str, str]) -> dict[str, str]:
    """A workspace is saved on the Export tab, which is not what its reader came to see."""
    return {name: value for name, value in choices.items() if name != "tab"}
