"""The inputs of an evaluation: what each file holds, and what was said or guessed about it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..errors import InputError, Question
from ..formatting import pluralize, preview_list
from ..io.disk import MANY_FILES
from ..io.doubts import GUESSES, where_judgments_may_be
from ..io.files import File, open_path, path_named
from ..io.formats.base import Unread
from ..io.formats.pictures import is_picture
from ..io.parts import QRELS, RUN, Part
from ..io.pieces import whole_of
from ..io.runs import read_qrels, read_run
from ..lazy import lazy
from ..notes import Note, Remedy
from ..sources.base import Source
from .distances import ranked_by, usual_distance
from .extras import Extras
from .fit import Fit, fit
from .fit_extras import why_not_reported
from .fit_runs import agreeing, is_judging, suitability
from .given import Input, is_meant, with_remedy
from .name_hints import is_named_as_data, relative
from .naming import short_names
from .questions import all_at_once, build_or_ask, each_fault_once, tried
from .roles import EXTRAS, ONE_FOR_EACH, ROLES, UNUSED, lacking
from .systems import System, matched_systems, systems_apart, systems_in_order, with_common_ids

LEFT_OUT, PICTURES = "left out", "pictures"  # the topics of notes
_MOST_STRAY_PICTURES = 9  # as plots are
_MOST_IN_WORDS = 12
_MOST_REASONS = 5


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
    _left_out: dict[str, Note] = field(default_factory=dict, init=False, compare=False)
    _built: dict[System, Source | InputError] = field(
        default_factory=dict, init=False, compare=False
    )
    _tried: dict[str, Question] = field(default_factory=dict, init=False, compare=False)

    @lazy
    def apart(self) -> dict[str, dict[Part, str]]:
        """The roles of each system that takes nothing from the other inputs, and gives nothing."""
        return systems_apart((item.part, item.role, item.system) for item in self.given)

    @lazy
    def _fit(self) -> Fit:
        rest = [item for item in self.given if item.part not in self.apart.get(item.system, ())]
        chosen = {item.part: item.role for item in rest if item.role}
        return fit(self.kind, [item.part for item in rest], chosen)

    @lazy
    def _guessed(self) -> dict[Part, str]:
        return {item.part: self._fit.roles[item.part] for item in self.given if not item.role}

    @lazy
    def _matched(self) -> dict[str, System]:
        """The systems as their files make them, before judgments are shared."""
        if self.in_order:
            return systems_in_order(
                self.kind, {item.part: item.role or UNUSED for item in self.given}
            )
        names = {item.part: item.system for item in self.given if item.system}
        systems = matched_systems(self._fit.roles, names, self._fit.groups)
        for roles in self.apart.values():
            for name, system in matched_systems(roles, names).items():
                systems[f"{name} (2)" if name in systems else name] = system
        return systems

    @lazy
    def _spare(self) -> list[Part]:
        """The parts that could play a role in which every system took another."""
        taken = {part for system in self._matched.values() for part in system.all_parts}
        shared = (part for part, role in self._guessed.items() if role in ONE_FOR_EACH)
        return [part for part in shared if taken and part not in taken]

    @lazy
    def _all_qrels(self) -> list[Part]:
        """Those that are in use or were chosen, and then the idle ones that fit a run."""
        runs = [system.by_role[RUN] for system in self._matched.values() if RUN in system.by_role]
        roles = {item.part: item.role or self._guessed[item.part] for item in self.given}
        in_use = [part for part, role in roles.items() if role == QRELS and part not in self._spare]
        idle = [p for p, role in self._guessed.items() if role == UNUSED and runs and is_judging(p)]
        fitting = (p for p in (*self._spare, *idle) if any(suitability(r, p)[0] for r in runs))
        return [*in_use, *fitting]

    @lazy
    def roles(self) -> dict[Part, str]:
        guessed = self._guessed | dict.fromkeys(self._spare, UNUSED)
        if self.merge_judgments:
            guessed |= dict.fromkeys(self._all_qrels, QRELS)
        return {item.part: item.role or guessed[item.part] for item in self.given}

    @property
    def lacking(self) -> str | None:
        """What must still be added before anything can be evaluated."""
        each = [roles for roles in (self._fit.roles, *self.apart.values()) if roles]
        return next(filter(None, (lacking(self.kind, roles) for roles in each or [{}])), None)

    @property
    def usual_distances(self) -> set[str]:
        """What the systems would be ranked by if nothing were said."""
        return {
            usual_distance(system.by_role) for system in self.systems.values() if system.ranked_by
        }

    @lazy
    def _short_names(self) -> dict[str, str]:
        chosen = {item.system for item in self.given}
        unnamed = {name: system for name, system in self._matched.items() if name not in chosen}
        names = {name: name for name in self._matched}
        shortened = names | short_names(unnamed)
        return shortened if len(set(shortened.values())) == len(names) else names

    @property
    def names_by_spelling(self) -> dict[str, str]:
        """Each system's name, under itself and under its full one, which may have been stored."""
        full = dict(zip(self._matched, self.systems, strict=True))
        return full | {name: name for name in self.systems}

    @lazy
    def systems(self) -> dict[str, System]:
        matched = with_common_ids(self._matched)
        systems = {self._short_names[name]: system for name, system in matched.items()}
        if self.names and (len(self.names) != len(systems) or len(set(self.names)) < len(systems)):
            raise InputError(f"Give a different name for each system: {preview_list(systems, 12)}.")
        chosen = self.distance
        if self.distances is not None:
            chosen = "distances" if self.distances else "similarities"
        each = ranked_by(self.kind, [system.by_role for system in systems.values()], chosen)
        return {
            name: self._with_shared_judgments(system).ranked(by)
            for name, system, by in zip(self.names or systems, systems.values(), each, strict=True)
        }

    def _with_shared_judgments(self, system: System) -> System:
        sets = [self._all_qrels] if self.merge_judgments else self._agreeing
        qrels = system.by_role.get(QRELS)
        return system.judged_by(next((s for s in sets if self.merge_judgments or qrels in s), ()))

    @lazy
    def _agreeing(self) -> list[list[Part]]:
        if self.in_order or self.merge_judgments or self.kind != "runs":
            return []
        in_use = {system.by_role.get(QRELS) for system in self._matched.values()}
        groups = self._fit.groups or [list(self._fit.roles)]
        return [logs for group in groups for logs in agreeing([p for p in group if p in in_use])]

    def built(
        self, known: Mapping[System, Source] = {}
    ) -> tuple[dict[str, Source], dict[str, InputError]]:
        """Return the systems that can be built, and why each of the others cannot.

        Those that are ``known`` are not built again, unless one of their roles is in doubt.
        """
        sources, errors = {}, {}
        for name, system in self.systems.items():
            if system not in self._built:
                is_settled = system in known and not self._spare
                self._built[system] = known[system] if is_settled else self._outcome(system)
            outcome = self._built[system]
            if isinstance(outcome, InputError):
                errors[name] = outcome
            else:
                sources[name] = known.get(system, outcome)
                self.release(name, outcome)
        return sources, errors

    @property
    def has_questions(self) -> bool:
        """True if one was met in building the systems."""
        return any(isinstance(outcome, Question) for outcome in self._built.values())

    def _outcome(self, system: System) -> Source | InputError:
        try:
            return build_or_ask(
                self.kind, system, self._guessed, () if self.merge_judgments else self._spare
            )
        except InputError as error:
            return error.with_traceback(None)

    def problems(self, errors: Iterable[InputError]) -> list[InputError]:
        """Return each fault once, with any that the runs and qrels have when read alone."""
        errors = list(errors)
        if any(isinstance(error, Question) for error in errors):
            errors += (error for error in self.faults.values() if isinstance(error, Question))
        return each_fault_once(map(self.with_tried_answers, errors))

    @lazy
    def faults(self) -> dict[Part, InputError]:
        """Why a run or qrels cannot be read, whatever it is held against."""
        faults = {}
        for part, role in self.roles.items():
            if role in (RUN, QRELS) and part.sheet is not None:
                try:
                    read_run(part) if role == RUN else read_qrels(part)
                except InputError as error:
                    faults[part] = error.with_traceback(None)
        return faults

    def with_tried_answers(self, error: InputError) -> InputError:
        if not isinstance(error, Question):
            return error
        if str(error) not in self._tried:
            self._tried[str(error)] = tried(error, self._trial)
        return self._tried[str(error)]

    def _trial(self, remedy: Remedy) -> InputError | None:
        """Return what is still wrong with a file once a remedy is applied."""
        files = {item.part.file for item in self.given if is_meant(remedy, item.part)}
        try:
            if remedy.option == "merge_judgments":
                answered = replace(self, merge_judgments=True)
            else:
                answered = replace(self, given=tuple(with_remedy(self.given, remedy)), names=())
            systems = [] if answered.lacking else answered.systems.values()
        except InputError as error:
            return error
        errors = [error for part, error in answered.faults.items() if part.file in files]
        if errors or answered.faults:  # another file's fault says nothing about this remedy
            return next(iter(errors), None)
        concerned = (s for s in systems if not files or files & {p.file for p in s.all_parts})
        outcomes = map(answered._outcome, concerned)
        return next((error for error in outcomes if isinstance(error, InputError)), None)

    def sources(self) -> dict[str, Source]:
        """Return every system, built. What is wrong raises, but for a few of a folder's many."""
        if not self.in_order and (needed := self.lacking):
            runs = [part for part, role in self.roles.items() if role == RUN]
            if faults := [self.faults[run] for run in runs if run in self.faults]:
                raise self.problems(faults)[0]
            raise InputError(
                f"Add {needed}. So far you have given {self._in_words(self.given)}.",
                *map(where_judgments_may_be, runs[:1]),
                *(f" {why}" for why in self.unread),
            )
        sources, errors = self.built()
        if questions := [error for error in errors.values() if isinstance(error, Question)]:
            raise all_at_once(self.problems(questions))
        for name, error in errors.items():
            if not (sources and self.paths) or set(self.paths) & set(self.systems[name].paths):
                raise error
            self._left_out[name] = error.note
        if self.extras.errors:
            raise self.extras.errors[0]
        return sources

    @property
    def unread(self) -> list[Note]:
        """Why some files that are named as data cannot be read."""
        parts = (item.part for item in self.given if isinstance(item.part.content, Unread))
        return [Note.of(part.content.why) for part in parts if is_named_as_data(part)]

    @property
    def are_many(self) -> bool:
        return len(self.systems) >= MANY_FILES

    def release(self, name: str, source: Source) -> None:
        """Of many systems, only the one at hand stays in memory."""
        if self.are_many and name in self.systems:
            self.systems[name].release(source)

    def extras_for(self, names: Iterable[str]) -> Extras:
        """Return the extras of some systems, without those of other datasets."""
        in_use = {
            part for name in names if name in self.systems for part in self.systems[name].all_parts
        }
        others = {part for group in self._fit.groups if in_use.isdisjoint(group) for part in group}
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
        in_use = {system.by_role.get(QRELS) for system in self.systems.values()}
        return len(in_use) > 1 or any(self.roles[part] == UNUSED for part in self._all_qrels)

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
        if unread := self.unread:
            reasons: list[str] = [*unread[:_MOST_REASONS]]
            if more := unread[_MOST_REASONS:]:
                reasons.append(f"{len(more):,} more cannot be read.")
            notes.append(Note.warning(f"Left out: {' '.join(reasons)}", topic=LEFT_OUT))
        for logs in self._agreeing:
            names = preview_list((whole_of(log).name for log in logs), 3)
            notes.append(Note(f"{names} agree wherever their judgments overlap, and share them."))
        notes += [
            Note(f"{name} is taken to have the rows and columns of {system.ids_from.name}.")
            for name, system in self.systems.items()
            if system.ids_from
        ]
        notes += [
            Note(f"Not evaluated: {part.name}, which holds saved results.", topic=GUESSES)
            for part in self.extras.saved
        ]
        guessed = [
            item for item in self.given if item.role is None and item.part not in self.unused
        ]
        if guessed:
            words = f"Roles taken from names and shapes: {self._in_words(guessed)}."
            notes.append(Note(words, topic=GUESSES))
        if idle := [part.name for part in self.unused if self.roles[part] == UNUSED]:
            names = preview_list(relative(idle) if len(idle) > 1 else idle, 12)
            notes.append(Note(f"Not used: {names}.", topic=GUESSES))
            if sum(map(is_picture, idle)) > _MOST_STRAY_PICTURES:
                notes.append(Note("To see the pictures, add them as one zip file.", topic=PICTURES))
        for part in self.unused:
            if part in self._guessed and (fault := why_not_reported(part)):
                notes.append(Note.warning("Not shown as published figures: ", fault))
            if (role := self.roles[part]) != UNUSED:
                meaning = ROLES[self.kind][role].lower()
                notes.append(
                    Note.warning(f"Not used: {part.name}. No system takes it as {meaning}.")
                )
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
            each = "; ".join(f"{by} for {preview_list(some)}" for by, some in names.items())
            notes.append(Note(f"Each system is ranked by what suits it: {each}."))
        return notes

    def _in_words(self, some: Iterable[Input]) -> str:
        meanings = ROLES[self.kind] | {UNUSED: "unused"}
        said = [(item.part.name, meanings[self.roles[item.part]].lower()) for item in some]
        if len(said) <= _MOST_IN_WORDS:
            return "; ".join(f"{name} as {role}" for name, role in said)
        firsts = {role: name for name, role in reversed(said)}
        sizes = Counter(role for _, role in said)
        return "; ".join(
            f"{pluralize(size, 'input')} as {role}, such as {firsts[role]}"
            for role, size in sizes.items()
        )

    def files(self) -> list[File]:
        """Return the files that are in use."""
        used = {i.part.file: i.file for i in self.given if i.part not in self.unused}
        return [
            f
            for name, file in used.items()
            for f in ([file] if file else open_path(path_named(name)))
        ]
