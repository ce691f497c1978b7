"""What one page has loaded. It lives in the session, since widgets forget on a page switch."""

import threading
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import streamlit as st

from metrics import memory
from metrics.engine.cache import Cache
from metrics.examples.worked import WORKED
from metrics.inputs.choices import reading_of
from metrics.inputs.description import Inputs
from metrics.inputs.fit_runs import is_pool
from metrics.inputs.given import Input, corrected_inputs, inputs_in, inputs_of_parts, is_meant
from metrics.inputs.naming import follow_renames
from metrics.inputs.roles import NAMED
from metrics.inputs.spec import EvaluationSpec
from metrics.inputs.systems import System
from metrics.io.files import File
from metrics.io.folder import Folder
from metrics.io.opening import parts_of
from metrics.io.reported import could_be_reported
from metrics.notes import Note, Remedy
from metrics.results import Results
from metrics.settings import Settings
from metrics.sources.base import Source
from metrics.storage import evaluations

from .batch import Batch, Origin
from .choices import Choices
from .keeping import StoredLink
from .mapping_state import MappingState

_TIDY_SECONDS = 2
_OF_FACTORS = ("factors_ok", "rows", "columns", "only.", "against")  # choices
_RANKING = {"matrix": "values", "features": "distance"}  # the choice, and the fact of a source


@dataclass(frozen=True)
class _Provenance:
    origin: Origin
    stamp: object  # of a file in the shared folder, when it was read


class PageState:
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.items: dict[int, Input] = {}  # widgets know an input by its number, and not its data
        self.shown: dict[str, Source] = {}  # the systems that a program handed over without files
        self.refusals: list[Note] = []
        self.choices = Choices(kind)
        self.settings = Settings()  # as last chosen
        self.cache = Cache()
        self.keeping = StoredLink()
        self.saves = 0
        self.pattern = ""  # of the factors of the grid that was last shown
        self.board_key: str | None = None  # under which its files were handed over
        self.replaced: PageState | None = None  # what Undo brings back
        self.namesakes: Batch | None = None  # the new files, if they replaced those of their names
        self.addresses: list[object] = []  # that it has had, without their choices
        self.mapping = MappingState()
        self.drawn: tuple[object, Callable[[], None]] | None = None  # to redraw only the tabs
        self._numbers = count()
        self._provenance: dict[str, _Provenance] = {}  # by the file's name
        self._names: dict[tuple[str, ...], str] = {}  # of the systems, by their own files
        self._sources: dict[System, Source] = {}
        self._reranked: dict[tuple[int, str], Source] = {}  # those shown, by another distance
        self._inputs = Inputs(kind, ())

    @staticmethod
    def of(kind: str) -> "PageState":
        state: PageState = st.session_state.setdefault(f"{kind}.state", PageState(kind))
        return state

    def key(self, *words: object) -> str:
        return ".".join(map(str, (self.kind, *words)))

    @property
    def inputs(self) -> Inputs:
        """The same object while nothing changes, since it keeps its guesses."""
        now = Inputs(self.kind, tuple(self.items.values()), **reading_of(self.choices, self.kind))
        if now != self._inputs:
            self._inputs = now
        return self._inputs

    @property
    def spec(self) -> EvaluationSpec:
        """What the page holds now. A later click makes another, and leaves this one as it is."""
        return EvaluationSpec(self.inputs, _without_tab(self.choices))

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.shown)

    @property
    def lacking(self) -> str | None:
        """What must still be added before anything can be evaluated."""
        return None if self.shown else self.inputs.lacking

    @property
    def usual_distances(self) -> set[str]:
        facts = (source.facts() for source in self.shown.values())
        of_program = {said[_RANKING[self.kind]] for said in facts if _RANKING[self.kind] in said}
        return of_program | self.inputs.usual_distances

    @property
    def origins(self) -> set[Origin]:
        of_files = {self._provenance[name].origin for name in self.by_file()}
        return of_files | {Origin.HANDOVER} if self.shown else of_files

    @property
    def holds_example(self) -> bool:
        return Origin.EXAMPLE in self.origins

    @property
    def needs_storing(self) -> bool:
        """An example or the shared folder can be opened again, and a handover is not to be kept."""
        origins = self.origins
        return Origin.HANDOVER not in origins and (Origin.UPLOAD in origins or len(origins) > 1)

    def by_file(self) -> dict[str, dict[int, Input]]:
        files: dict[str, dict[int, Input]] = {}
        for number, item in self.items.items():
            files.setdefault(item.part.file, {})[number] = item
        return files

    def add(self, batch: Batch, afresh: bool = False, beside: bool = False) -> None:
        """A workspace replaces everything. So do other files, over the example or with ``afresh``,
        unless they are a graded pool or published figures, which are of no use alone. A file
        replaces the one of its name, unless it is to stand ``beside`` it."""
        only_additions = all(
            item.role == "judgments" or is_pool(item.part) or could_be_reported(item.part)
            for item in batch.inputs
        )
        self.forget_replaced()
        self._keep_factors()
        if batch.spec or ((afresh or self.holds_example) and not only_additions):
            self.clear_with_undo()
        if batch.spec:
            self.choices.update(_without_tab(batch.spec.choices))
        self.refusals = batch.refusals
        self.shown = self.shown | batch.sources
        if not beside:
            self._replace_namesakes(batch)
        self._take(batch)
        separators = {item.part.read_options.chunk_separator for item in self.items.values()}
        if len(separators) > 1:
            self.cut_chunks(max(filter(None, separators)))

    def type_in(self, name: str, text: str, role: str) -> None:
        """Hold a table as a file in that role, in place of the last one. Bare headings are none."""
        file = File(name, text.encode())
        typed = inputs_in(file) if "\n" in text.strip() else []
        self._unload(*self.by_file().get(name, ()))
        self._take(Batch(Origin.UPLOAD, [replace(item, role=role) for item in typed]))

    def rewrite(self, name: str, text: str) -> None:
        """Put a text in a file's place. If it cannot be read, the file stays as it was."""
        file = File(name, text.encode())
        batch = Batch(Origin.UPLOAD, inputs_of_parts(parts_of(file), True, file))
        self._replace_namesakes(batch)
        self._take(batch)
        self.forget_replaced()

    def _keep_factors(self) -> None:
        """Other files would be given other factors, and the choices that name these be lost."""
        if self.pattern and any(name.startswith(_OF_FACTORS) for name in self.choices):
            self.choices.setdefault("pattern", self.pattern)

    def clear_with_undo(self) -> None:
        """Empty the page in a way that can be undone."""
        before = self._as_it_is()
        self.clear()
        if before.origins - {Origin.EXAMPLE}:
            self.replaced = before

    def _as_it_is(self) -> "PageState":
        before = copy(self)
        before.items, before._provenance = dict(self.items), dict(self._provenance)
        before.replaced = before.namesakes = before.drawn = None
        before.keeping = copy(self.keeping)
        before._sources = {}
        before.choices = Choices(self.kind)
        before.choices.update(self.choices)
        return before

    def _replace_namesakes(self, batch: Batch) -> None:
        """Put each corrected file where the old one was, with its role and its system's name."""
        held = {item.part.file: item.file for item in self.items.values()}
        files = {item.part.file: item.file for item in reversed(batch.inputs)}
        newer = [
            file for name, file in files.items() if name in held and not _same(file, held[name])
        ]
        if not newer:
            return
        self.replaced = self._as_it_is()
        self.namesakes = batch
        fresh = {item.part.name: item for item in batch.inputs if item.file in newer}
        names = {item.part.file for item in fresh.values()}
        outdated = {n: item for n, item in self.items.items() if item.part.file in names}
        self.items = self.items | {
            number: replace(new, role=new.role or old.role, system=old.system)
            for number, old in outdated.items()
            if (new := fresh.get(old.part.name))
        }
        self._provenance |= {n: _Provenance(batch.origin, batch.stamps.get(n)) for n in names}
        self.mapping.closed -= outdated.keys()
        self._unload(*(number for number, old in outdated.items() if old.part.name not in fresh))

    def keep_both(self) -> None:
        """Two checkpoints often save under one name."""
        if batch := self.namesakes:
            self.undo()
            files = {item.part.file for item in batch.inputs}
            for number, loaded in self.items.items():  # so that the two are asked about again
                if loaded.part.file in files and loaded.role not in NAMED:
                    self.items[number] = replace(loaded, role=None)
            self.add(batch, beside=True)

    def undo(self) -> None:
        if before := self.replaced:
            self.clear()
            vars(self).update(vars(before))

    def forget_replaced(self) -> None:
        self.replaced = self.namesakes = None

    def open_stored(self, key: str, spec: EvaluationSpec) -> None:
        self.add(Batch.of_spec(spec))
        self.keeping = StoredLink.opened(key, self.inputs)

    def store(self) -> None:
        """Give what the page now holds an id, if its link needs one."""
        if self.needs_storing:
            self.keeping.update(self.inputs, self._read_from_storage)
        else:
            self.keeping.drop_if_outdated(self.inputs)

    def save(self, name: str, notes: str, board: Results) -> None:
        """From now on the page holds the saved copy, and so its link gives what was saved."""
        self.keeping.save(self.inputs, name, notes, board, self.spec.choices)
        self.saves += 1
        if self.origins != {Origin.EXAMPLE}:
            self._provenance = dict.fromkeys(self._provenance, _Provenance(Origin.UPLOAD, None))

    def _read_from_storage(self) -> None:
        for held in self.by_file().values():
            fresh = evaluations.reopen_mapped(self.kind, list(held.values()))
            self.items |= dict(zip(held, fresh, strict=True))
        self._forget_unused()

    def join(self, inputs: Sequence[Input]) -> None:
        """Take the present inputs back as they are now described, and then some more."""
        self.items = dict(zip(chain(list(self.items), self._numbers), inputs, strict=False))
        for name in self.by_file():
            self._provenance.setdefault(name, _Provenance(Origin.UPLOAD, None))

    def _take(self, batch: Batch) -> None:
        renamed: dict[File | None, File] = {}
        present = {item.part.name for item in self.items.values()}
        for new in batch.inputs:
            assert new.file, "a page holds its files"
            file = renamed.get(new.file) or renamed.setdefault(new.file, self._named(new.file))
            new = replace(new, part=replace(new.part, file=file.name), file=file)
            if new.part.name not in present:
                present.add(new.part.name)
                self.items[next(self._numbers)] = new
                self._provenance[file.name] = _Provenance(batch.origin, batch.stamps.get(file.name))

    def _named(self, file: File) -> File:
        """Return the file that is already here, or else this one under a free name."""
        taken = {item.part.file: item.file for item in self.items.values()}
        name = file.name
        numbers = count(2)
        while other := taken.get(name):
            if _same(file, other):
                return other
            name = f"{file.name} ({next(numbers)})"
        return file if name == file.name else replace(file, name=name)  # it keeps its digest

    def move_to(self, other: "PageState") -> None:
        """Hand every file to another page, which guesses their roles anew."""
        other.clear_with_undo()
        other.items = {
            next(other._numbers): replace(
                item, role=None, part=item.part.with_options(ranked_by=None)
            )
            for item in self.items.values()
        }
        other._provenance = dict(self._provenance)
        self.clear()

    def load_example(self) -> None:
        self.add(Batch.example(self.kind))

    def load_worked_example(self) -> None:
        files, choices = WORKED[self.kind]
        self.add(Batch.uploaded(File(name, text.encode()) for name, text in files.items()), True)
        self.choices.update(choices)

    def refresh(self) -> None:
        """Catch up with what has changed since the last run."""
        self._reopen_changed()
        self._follow_renames()

    def _follow_renames(self) -> None:
        """A system keeps its files when the user, or the arrival of a namesake, renames it."""
        names = {
            tuple(part.name for role, part in system.parts if role in NAMED): name
            for name, system in self.inputs.systems.items()
        }
        if names != self._names:
            staying = names.keys() & self._names.keys()
            renamed = {self._names[files]: names[files] for files in staying}
            follow_renames(self.choices, renamed or self.inputs.names_by_spelling)
            self._names = names

    def _reopen_changed(self) -> None:
        """Open again what has changed in the shared folder. Each input keeps its place."""
        folder = Folder.shared()
        for name, held in self.by_file().items():
            known = self._provenance[name]
            if known.origin is Origin.FOLDER and folder and folder.stamp(name) != known.stamp:
                described = {name: [item.as_plain() for item in held.values()]}
                batch = Batch.from_folder([name], self.kind, described)
                fresh = {item.part.member: item for item in batch.inputs}
                self.items |= {n: fresh.get(item.part.member, item) for n, item in held.items()}
                self._unload(*(n for n, item in held.items() if item.part.member not in fresh))
                self._provenance[name] = replace(known, stamp=batch.stamps.get(name))
                self.refusals += batch.refusals

    def clear(self) -> None:
        self.refusals = []
        self.shown = {}
        self._reranked = {}
        self.remove(*self.items)

    def remove(self, *numbers: int) -> None:
        """The choices go with the last file: an empty page shows none, so it holds none."""
        self.forget_replaced()
        self._keep_factors()
        apart = self.inputs.apart
        self._unload(*numbers)
        # A system's own judgments go with it, or they could be taken for another's.
        loaded = {item.part for item in self.items.values()}
        for roles in apart.values():
            if not any(part in loaded and role in NAMED for part, role in roles.items()):
                self._unload(*(n for n, item in self.items.items() if item.part in roles))
        if self.is_empty:
            self._forget_choices()

    def _forget_choices(self) -> None:
        self.choices.clear()
        self.pattern = ""
        self.settings = Settings()
        self._names = {}
        self.keeping = StoredLink()
        self.board_key = None

    def _unload(self, *numbers: int) -> None:
        self.items = {number: item for number, item in self.items.items() if number not in numbers}
        self._forget_unused()
        if numbers:
            # Later, since the last run's widgets hold on to its results until this one ends.
            tidying = threading.Timer(_TIDY_SECONDS, memory.give_back)
            tidying.daemon = True
            tidying.start()

    def describe(self, number: int, **said: Any) -> None:
        """Give an input its role, or its system's name."""
        if number not in self.items:
            return
        item = self.items[number]
        numbers = [number]
        if "system" in said and (apart := self.inputs.apart.get(item.system)):
            # Only their common name keeps it with its own judgments.
            said["system"] = said["system"] or item.system
            numbers = [n for n, other in self.items.items() if other.part in apart]
        self.items |= {n: replace(self.items[n], **said) for n in numbers}

    def correct(self, number: int, **read_options: Any) -> None:
        """All inputs of one table or log are read alike, and there may then be more or fewer."""
        if number not in self.items:
            return
        numbers = self.of_one_sheet(number)
        held = [self.items[n] for n in numbers]
        fresh = corrected_inputs(held, lambda part: part.with_options(**read_options))
        numbered = dict(zip(chain(numbers, self._numbers), fresh, strict=False))
        self.items = {
            n: item for n, item in self.items.items() if n in numbered or n not in numbers
        }
        self.items |= numbered
        self._forget_unused()

    def assign(self, number: int, fields: Mapping[str, str | None]) -> None:
        """Give fields their roles. None leaves a role to be found by name again."""
        if number in self.items:
            chosen = dict(self.items[number].part.read_options.columns) | dict(fields)
            self.correct(number, columns=tuple((r, f) for r, f in chosen.items() if f is not None))

    def apply(self, remedy: Remedy) -> None:
        """Read as the remedy says all the files that it names."""
        for number in [n for n, item in self.items.items() if is_meant(remedy, item.part)]:
            if remedy.option == "role":
                self.describe(number, role=remedy.value)
            elif remedy.option == "columns":
                self.assign(number, remedy.value)
            else:
                self.correct(number, **{remedy.option: remedy.value})

    def of_one_sheet(self, number: int) -> list[int]:
        """Return the inputs that were cut from the same table or log as this one."""
        part = self.items[number].part
        if part.sheet is None:
            return [number]
        return [n for n, item in self.items.items() if item.part.sheet is part.sheet]

    def cut_chunks(self, separator: str | None) -> None:
        """Cut the ids of all runs at once, as the command line does it."""
        for number in list(self.items):
            self.correct(number, chunk_separator=separator or None)

    def _forget_unused(self) -> None:
        self.drawn = None
        loaded = {item.part for item in self.items.values()}
        self._inputs = Inputs(self.kind, ())
        self._provenance = {name: self._provenance[name] for name in self.by_file()}
        self._sources = {
            system: source
            for system, source in self._sources.items()
            if loaded.issuperset(system.all_parts)
        }

    def sources(self) -> tuple[dict[str, Source], list[Note]]:
        """Return the systems that can be built, and why the others cannot."""
        sources = {name: self._ranked_as_chosen(source) for name, source in self.shown.items()}
        built, errors = self.inputs.built(self._sources)
        for name, source in built.items():
            self._sources[self.inputs.systems[name]] = source
            sources[f"{name} (2)" if name in self.shown else name] = source
        return sources, [error.note for error in self.inputs.problems(errors.values())]

    def _ranked_as_chosen(self, source: Source) -> Source:
        fact = _RANKING.get(self.kind, "")
        if not (chosen := self.choices.get(fact)):
            return source
        if (key := (source.serial, chosen)) not in self._reranked:
            self._reranked[key] = source.variations().get(fact, {}).get(chosen, source)
        return self._reranked[key]


def _same(file: File | None, other: File | None) -> bool:
    assert file, "a page holds its files"
    return other is not None and len(other.data) == len(file.data) and other.digest == file.digest


def _without_tab(choices: Mapping[str, str]) -> dict[str, str]:
    """A workspace is saved on the Export tab, which is not what its reader came to see."""
    return {name: value for name, value in choices.items() if name != "tab"}
