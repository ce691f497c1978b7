"""The inputs of an evaluation: what each file holds, and what was said or guessed about it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from ..errors import InputError
from ..formatting import a_few
from ..io.disk import path_named
from ..io.entries import read_run
from ..io.entry_checks import GUESSES as GUESSES
from ..io.entry_checks import where_judgments_may_be
from ..io.files import File, open_path
from ..io.opening import parts_of
from ..io.parts import Part, ReadOptions, graded_words
from ..io.pieces import corrected, named
from ..io.spill import MANY_FILES
from ..lazy import lazy
from ..notes import Note
from ..sources.base import Source
from .apart import systems_apart
from .distances import ranked_by, usual_distance
from .extras import Extras
from .groups import Grouping, grouped
from .roles import EXTRAS, ROLES, UNUSED
from .run_roles import doubtful_qrels, left_out_judgments, spare_qrels
from .systems import System, lacking, matched_systems, systems_in_order

LEFT_OUT = "left out"
_MOST_IN_WORDS = 12
_IN_WORDS = ("layout", "ranked_by", "chunk_separator")  # the read options that are no switches


@dataclass(frozen=True)
class Input:
    """One array, table or log of a file, with what the user has said about it."""

    part: Part
    role: str | None = None  # None leaves it to be guessed
    system: str = ""  # inputs with the same name go together
    file: File | None = field(default=None, repr=False)  # unless it can be opened again by name
    siblings: int = 0  # how many inputs its file holds in all, if that is known

    @property
    def corrections(self) -> dict[str, Any]:
        return corrections_of(self.part)

    @property
    def is_described(self) -> bool:
        return bool(self.role or self.system or self.corrections)

    def as_plain(self) -> dict[str, Any]:
        """As a link and a workspace hold it."""
        named = {"member": self.part.member, "role": self.role, "system": self.system}
        return {key: value for key, value in named.items() if value} | self.corrections


def _options_of(plain: Mapping[str, Any]) -> ReadOptions:
    """As :meth:`Input.as_plain` wrote them. A wrong form raises whatever it leads to."""
    options = {k: v for k, v in plain.items() if k not in ("member", "role", "system")}
    columns = tuple((key, str(value)) for key, value in options.pop("columns", {}).items())
    grades = graded_words(options.pop("grades", {}))
    switches: Any = {k: v if k in _IN_WORDS else bool(v) for k, v in options.items()}
    return ReadOptions(**switches, columns=columns, grades=grades)


def corrections_of(part: Part) -> dict[str, Any]:
    """Its read options that are set, as :func:`read` takes them."""
    usual = vars(ReadOptions())
    changed = {key: value for key, value in vars(part.read_options).items() if value != usual[key]}
    return {key: dict(v) if isinstance(v, tuple) else v for key, v in changed.items()}


def inputs_of_parts(parts: list[Part], whole: bool, file: File | None = None) -> list[Input]:
    """``whole`` says that these are all the parts of their files."""
    sizes = Counter(part.file for part in parts if whole)
    return [Input(part, file=file, siblings=sizes[part.file]) for part in parts]


def inputs_in(
    file: File, kind: str = "", described: Iterable[Mapping[str, Any]] | None = None
) -> list[Input]:
    """All that a file holds; or only what is ``described``, as :meth:`Input.as_plain` does it."""
    parts = parts_of(file)
    if described is None:
        return inputs_of_parts(parts, True, file)

    @cache
    def read_with(options: ReadOptions) -> list[Part]:
        return corrected(parts, lambda part: part.with_options(**vars(options)))

    found = {}
    for plain in described:
        member, role, system = (str(plain.get(key, "")) for key in ("member", "role", "system"))
        if role not in ("", UNUSED, *ROLES[kind]):
            raise ValueError(f"no role {role}")
        held = read_with(_options_of(plain))
        for part in named(held, member, role or "run"):
            found[held.index(part), part.member] = Input(
                part, role or None, system, file, len(held)
            )
    return [found[place] for place in sorted(found)]


def corrected_inputs(inputs: Sequence[Input], correct: Callable[[Part], Part]) -> list[Input]:
    """New roles of fields may cut a file into other inputs. Those that stay keep what was said."""
    before = {one.part.name: one for one in inputs}
    of_sheet = {id(one.part.sheet): one for one in inputs if one.part.sheet is not None}
    parts = corrected([one.part for one in inputs], correct)
    gain = Counter(part.file for part in parts)
    gain.subtract(one.part.file for one in inputs)
    found = []
    for part in parts:
        one = before.get(part.name) or replace(of_sheet[id(part.sheet)], role=None, system="")
        found.append(
            replace(
                one, part=part, siblings=one.siblings and max(one.siblings + gain[part.file], 1)
            )
        )
    return found


@dataclass(frozen=True)
class Inputs:
    """The library, the command line and the pages all describe their files with this."""

    kind: str  # matrix, runs or features
    given: tuple[Input, ...]
    distance: str | None = None  # of features; None is the one that suits them
    distances: bool | None = None  # a matrix's lower values are better
    merge_judgments: bool = False  # hold every log against the judgments of all
    names: tuple[str, ...] = ()  # of the systems, in order
    in_order: bool = False  # inputs pair up by their order, as flags do, and not by their names
    paths: tuple[str, ...] = ()  # the files, folders and workspace that were named
    passed_over: tuple[Note, ...] = ()  # on the files of a folder that could not be read
    _left_out: dict[str, Note] = field(default_factory=dict, init=False, compare=False)

    @lazy
    def apart(self) -> dict[str, dict[Part, str]]:
        """The roles of each system that takes nothing from the other inputs, and gives nothing."""
        return systems_apart((one.part, one.role, one.system) for one in self.given)

    @lazy
    def _grouping(self) -> Grouping:
        rest = [one for one in self.given if one.part not in self.apart.get(one.system, ())]
        chosen = {one.part: one.role for one in rest if one.role}
        grouping = grouped(self.kind, [one.part for one in rest], chosen)
        if self.merge_judgments:
            grouping.roles.update(dict.fromkeys(self._spare_qrels(grouping.roles), "judgments"))
        return grouping

    def _spare_qrels(self, roles: dict[Part, str]) -> list[Part]:
        idle = [one.part for one in self.given if not one.role and roles[one.part] == UNUSED]
        return spare_qrels(roles, idle) if self.kind == "runs" else []

    @lazy
    def roles(self) -> dict[Part, str]:
        return {one.part: one.role or self._grouping.roles[one.part] for one in self.given}

    @property
    def lacking(self) -> str | None:
        """What must still be added before anything can be evaluated."""
        each = [roles for roles in (self._grouping.roles, *self.apart.values()) if roles]
        return next(filter(None, (lacking(self.kind, roles) for roles in each or [{}])), None)

    @property
    def usual_distances(self) -> set[str]:
        """What the systems would be ranked by if nothing were said."""
        return {usual_distance(one.by_role) for one in self.systems.values() if one.ranked_by}

    @lazy
    def systems(self) -> dict[str, System]:
        if self.in_order:
            systems = systems_in_order(self.kind, self.roles)
        else:
            names = {one.part: one.system for one in self.given if one.system}
            systems = matched_systems(self._grouping.roles, names, self._grouping.groups)
            for roles in self.apart.values():
                for name, system in matched_systems(roles, names).items():
                    systems[f"{name} (2)" if name in systems else name] = system
        if self.names and (len(self.names) != len(systems) or len(set(self.names)) < len(systems)):
            raise InputError(f"Give a different name for each system: {a_few(systems, 12)}.")
        chosen = self.distance
        if self.distances is not None:
            chosen = "distances" if self.distances else "similarities"
        each = ranked_by(self.kind, [system.by_role for system in systems.values()], chosen)
        qrels = [part for part, role in self.roles.items() if role == "qrels"]
        return {
            name: (system.judged_by(qrels) if self.merge_judgments else system).ranked(by)
            for name, system, by in zip(self.names or systems, systems.values(), each, strict=True)
        }

    def sources(self) -> dict[str, Source]:
        """Every system, built. What is wrong raises, but for a few of a folder's or zip's many."""
        if not self.in_order and (needed := self.lacking):
            runs = [part for part, role in self.roles.items() if role == "run"]
            for run in runs:
                read_run(run)  # whose own question comes first
            raise InputError(
                f"Add {needed}. So far there is {self._in_words(self.given)}.",
                *map(where_judgments_may_be, runs[:1]),
                *(f" {note}" for note in self.passed_over),
            )
        sources, errors = {}, []
        for name, system in self.systems.items():
            try:
                sources[name] = system.build()
                self.let_go(name, sources[name])
            except InputError as error:
                if not self.paths or set(self.paths) & set(system.paths):
                    raise
                errors.append(error)
                self._left_out[name] = error.note
        if not sources or self.extras.errors:
            raise (self.extras.errors or errors)[0]
        return sources

    @property
    def are_many(self) -> bool:
        return len(self.systems) >= MANY_FILES

    def let_go(self, name: str, source: Source) -> None:
        """Of many systems, only the one at hand stays in memory."""
        if self.are_many and name in self.systems:
            self.systems[name].let_go(source)

    def extras_for(self, names: Iterable[str]) -> Extras:
        """Without those of other datasets."""
        own = {
            part for name in names if name in self.systems for part in self.systems[name].all_parts
        }
        others = {
            part for group in self._grouping.groups if own.isdisjoint(group) for part in group
        }
        if not others:
            return self.extras
        return Extras.of({p: r for p, r in self.roles.items() if p not in others}, self.systems)

    @lazy
    def extras(self) -> Extras:
        return Extras.of(self.roles, self.systems)

    @lazy
    def sides(self) -> dict[str, tuple[str, str]]:
        """What the rows and the columns of each system are, where its files say."""
        return {name: sides for name, system in self.systems.items() if (sides := system.sides)}

    @property
    def has_several_qrels(self) -> bool:
        in_use = {system.by_role.get("qrels") for system in self.systems.values()}
        return len(in_use) > 1 or bool(self._spare_qrels(self.roles))

    @lazy
    def unused(self) -> list[Part]:
        """What no system takes, whether or not it has a role."""
        taken = {part for system in self.systems.values() for part in system.all_parts}
        return [p for p, role in self.roles.items() if p not in taken and role not in EXTRAS]

    @lazy
    def notes(self) -> list[Note]:
        notes = [
            Note.warning(f"Left out: {name}. ", why, topic=LEFT_OUT)
            for name, why in self._left_out.items()
        ]
        notes += self.passed_over
        notes += [
            Note(f"Not evaluated: {part.name}, which holds saved results.", topic=GUESSES)
            for part in self.extras.saved
        ]
        guessed = [one for one in self.given if one.role is None and one.part not in self.unused]
        if guessed:
            words = f"Roles taken from names and shapes: {self._in_words(guessed)}."
            notes.append(Note(words, topic=GUESSES))
        if idle := [part.name for part in self.unused if self.roles[part] == UNUSED]:
            notes.append(Note(f"Not used: {a_few(idle, 12)}.", topic=GUESSES))
        for part in self.unused:
            if (role := self.roles[part]) != UNUSED:
                meaning = ROLES[self.kind][role].lower()
                notes.append(
                    Note.warning(f"Not used: {part.name}. No system takes it as {meaning}.")
                )
        notes += left_out_judgments(self.roles, self._spare_qrels(self.roles))
        notes += doubtful_qrels(self.roles, [one.part for one in guessed])
        return notes + self._ranking_notes()

    def _ranking_notes(self) -> list[Note]:
        names: dict[str, list[str]] = {}
        for name, system in self.systems.items():
            if system.ranked_by:
                names.setdefault(system.ranked_by, []).append(name)
        notes = [
            Note(f"Not used: ranking {part.name} by {by}, as it holds no features or scores.")
            for part in self.roles
            if (by := part.read_options.ranked_by) and by not in names
        ]
        if len(names) > 1 or ("distances" in names and self.distances is None):
            each = "; ".join(f"{by} for {a_few(some)}" for by, some in names.items())
            notes.append(Note(f"Each system is ranked by what suits it: {each}."))
        return notes

    def _in_words(self, some: Iterable[Input]) -> str:
        meanings = ROLES[self.kind] | {UNUSED: "unused"}
        said = [(one.part.name, meanings[self.roles[one.part]].lower()) for one in some]
        if len(said) <= _MOST_IN_WORDS:
            return "; ".join(f"{name} as {role}" for name, role in said)
        firsts, sizes = (
            {role: name for name, role in reversed(said)},
            Counter(role for _, role in said),
        )
        return "; ".join(
            f"{size} as {role}, such as {firsts[role]}" for role, size in sizes.items()
        )

    def files(self) -> list[File]:
        """Those that are in use."""
        used = {i.part.file: i.file for i in self.given if i.part not in self.unused}
        return [
            f
            for name, file in used.items()
            for f in ([file] if file else open_path(path_named(name)))
        ]
