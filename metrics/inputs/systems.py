"""Put together the parts that make each system, and name it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from ..errors import InputError
from ..io.parts import Part
from ..io.spill import let_go
from ..lazy import forget
from ..sources.base import Source
from ..sources.features import Features
from ..sources.matrix import Matrix
from ..sources.ranked_ids import RankedIds
from ..sources.run import Run
from .array_roles import is_named_as_truth
from .clues import clues_of, grid_of, length_of
from .naming import Core, system_names
from .paths import located, relative
from .roles import EXTRAS, ROLES, UNUSED
from .sides import sides_of

# Each part in one of these roles is a system, perhaps with a partner. Other parts are shared.
_PARTNERS = {"scores": "reverse", "run": "", "query": "gallery", "ranked": ""}
NAMED = (*_PARTNERS, "reverse", "gallery")
# Of the shared parts in each of these roles, a system takes one.
ONE_FOR_EACH = {role for roles in ROLES.values() for role in roles} - {*NAMED, *EXTRAS, "judgments"}


_SOURCES: dict[str, Callable[..., Source]] = {
    "scores": Matrix,
    "run": Run,
    "query": Features,
    "ranked": RankedIds,
}


@dataclass(frozen=True)
class System:
    """One system's inputs by role, its own first. Equal systems build equal sources."""

    parts: tuple[tuple[str, Part], ...]
    judgments: tuple[Part, ...] = ()
    scoring: tuple[tuple[str, Any], ...] = ()  # the distance, or whether values are distances

    @property
    def by_role(self) -> dict[str, Part]:
        return dict(self.parts)

    @property
    def all_parts(self) -> list[Part]:
        return [*self.by_role.values(), *self.judgments]

    @property
    def source_class(self) -> Callable[..., Source]:
        return _SOURCES[self.parts[0][0]]

    @property
    def keywords(self) -> dict[str, Any]:
        """The arguments of its source, after the first."""
        more = {"judgments": list(self.judgments)} if self.judgments else {}
        return dict(self.parts[1:]) | more | dict(self.scoring)

    @property
    def sides(self) -> tuple[str, str] | None:
        """What its queries and its gallery are, such as image and text, if the names say."""
        return sides_of(self.by_role)

    @property
    def ranked_by(self) -> str | None:
        said = dict(self.scoring)
        if "distances" in said:
            return "distances" if said["distances"] else "similarities"
        return said.get("distance")

    def ranked(self, by: str | None) -> "System":
        """By a distance; or, for a matrix, by its "similarities" or "distances"."""
        scoring = ("distances", by == "distances") if "scores" in self.by_role else ("distance", by)
        return replace(self, scoring=(scoring,)) if by else self

    @property
    def paths(self) -> list[str]:
        """Of its own files."""
        return [located(part)[0] for role, part in self.parts if role in NAMED]

    def let_go(self, source: Source) -> None:
        """Free what evaluating it took. It can still be evaluated again."""
        forget(source)
        for part in self.all_parts:
            let_go(part)

    def judged_by(self, qrels: Sequence[Part]) -> "System":
        """Held against all these judgments together."""
        if not qrels:
            return self
        parts = tuple((self.by_role | {"qrels": qrels[0]}).items())
        return replace(self, parts=parts, judgments=(*qrels[1:], *self.judgments))

    def build(self) -> Source:
        try:
            return self.source_class(self.parts[0][1], **self.keywords)
        except InputError as error:
            truth = self.by_role.get("truth")
            if truth is None or is_named_as_truth(truth) or truth.name not in str(error):
                raise
            # Any stray list among the files is taken for ground truth.
            hint = f" {truth.name} was read as ground truth. If it is something else, remove it."
            raise InputError(error.note, hint) from error


def lacking(kind: str, roles: Mapping[Part, str]) -> str | None:
    """What must still be added before anything can be evaluated."""
    present = set(roles.values())
    if kind == "matrix":
        return None if "scores" in present else "a matrix of scores"
    if kind == "runs":
        return "a run" if "run" not in present else None if "qrels" in present else "the qrels"
    if not present & {"query", "ranked"}:
        return "the query features"
    if "gallery" in present or "ranked" in present:
        unjudged = "ranked" in present and "truth" not in present
        wanted = unjudged or present & {"query_labels", "gallery_labels"}
        absent = [role for role in ("query_labels", "gallery_labels") if role not in present]
        if wanted and absent and not _one_set_of_labels(roles):
            return "the " + " and the ".join(ROLES[kind][role].lower() for role in absent)
        return None
    alone = present & {"query_labels", "truth"} and "gallery_labels" not in present
    return (
        None
        if alone
        else "the gallery features" + ("" if "gallery_labels" in present else ", or labels")
    )


def _one_set_of_labels(roles: Mapping[Part, str]) -> bool:
    """True for paired items, such as images and their texts, with one label file for both."""
    labels = [part for part, role in roles.items() if role.endswith("labels")]
    sides = {length_of(part) for part, role in roles.items() if role in ("query", "gallery")}
    return (
        len(labels) == 1
        and roles[labels[0]] == "query_labels"
        and clues_of(labels[0]).side is None
        and sides == {length_of(labels[0])}
    )


def matched_systems(
    roles: Mapping[Part, str], names: Mapping[Part, str], groups: Sequence[Sequence[Part]] = ()
) -> dict[str, System]:
    """The systems by name. Parts that the user gave the same name go together.

    A system of one of the ``groups`` takes what it needs from there, or else from what is in none.
    """
    apart = {part for group in groups for part in group}
    shared = {part: role for part, role in roles.items() if part not in apart}
    found: list[tuple[Core, System]] = []
    for own, fallback in (*(({p: roles[p] for p in g}, shared) for g in groups), (shared, roles)):
        by_role = _by_role(own)
        if _one_set_of_labels(own) and "gallery" in by_role:
            by_role["gallery_labels"] = by_role["query_labels"]
        offered = _by_role(fallback) | by_role
        for lead, partner in _PARTNERS.items():
            leads, partners = by_role.get(lead, []), by_role.get(partner, [])
            for one, other in _paired(leads, partners, names, partner == "gallery"):
                core = {lead: one, partner: other} if other else {lead: one}
                found.append((core, _completed(core, offered)))
    cores = [core for core, _ in found]
    titles = _names_by_folder(cores, names) if groups else system_names(cores, names)
    return {title: system for title, (_, system) in zip(titles, found, strict=True)}


def _names_by_folder(cores: Sequence[Core], chosen: Mapping[Part, str]) -> list[str]:
    """Each as within its own folder; with that folder in front, if two would be the same."""
    folders = [
        p.rpartition("/")[0] for p in relative([located(next(iter(c.values())))[0] for c in cores])
    ]
    unzipped = {
        p: Part(located(p)[0], None, located(p)[1]) for core in cores for p in core.values()
    }
    said = {unzipped[part]: name for part, name in chosen.items() if part in unzipped}
    names = [""] * len(cores)
    for folder in dict.fromkeys(folders):
        places = [at for at, other in enumerate(folders) if other == folder]
        own = [{role: unzipped[part] for role, part in cores[at].items()} for at in places]
        for at, name in zip(places, system_names(own, said), strict=True):
            names[at] = name
    if len(set(names)) == len(names):
        return names
    return [f"{folder}/{name}".lstrip("/") for folder, name in zip(folders, names, strict=True)]


def systems_in_order(kind: str, roles: Mapping[Part, str]) -> dict[str, System]:
    """Inputs pair up in their order, and a single one serves every system."""
    by_role = _by_role(roles)
    cores = [{"ranked": part} for part in by_role.get("ranked", [])]
    paired: dict[str, list[Part]] = {
        role: by_role[role]
        for role in ("scores", "run", "query", "gallery", "reverse")
        if role in by_role
    }
    if kind == "features" and "query" not in paired and (paired or not cores):
        raise InputError("Give the query features, or files to take them from.")
    number = max(map(len, paired.values()), default=0)
    for role, parts in paired.items():
        if len(parts) != number and (len(parts) > 1 or kind == "matrix"):
            raise InputError(f"There are {number} systems, but {len(parts)} given as {role}.")
    cores += [
        {role: parts[at % len(parts)] for role, parts in paired.items()} for at in range(number)
    ]
    systems = {
        name: _completed(core, by_role)
        for name, core in zip(system_names(cores, {}), cores, strict=True)
    }
    for role, parts in by_role.items():
        if len(parts) > 1 and role in ONE_FOR_EACH:
            if len(parts) != len(systems):
                raise InputError(
                    f"There are {len(systems)} systems, but {len(parts)} given as {role}."
                )
            for (name, system), part in zip(list(systems.items()), parts, strict=True):
                systems[name] = replace(
                    system, parts=tuple((system.by_role | {role: part}).items())
                )
    return systems


def _by_role(roles: Mapping[Part, str]) -> dict[str, list[Part]]:
    by_role: dict[str, list[Part]] = {}
    for part, role in roles.items():
        if role != UNUSED:
            by_role.setdefault(role, []).append(part)
    return by_role


def _completed(core: Core, by_role: Mapping[str, Sequence[Part]]) -> System:
    """Of the shared parts in each role, it takes the one that is closest to it."""
    parts = dict(core)
    for role, candidates in by_role.items():
        owner = core.get(role.partition("_")[0]) or next(iter(core.values()))
        if candidates and role in ONE_FOR_EACH:
            parts[role] = max(candidates, key=partial(_closeness, owner))
    return System(tuple(parts.items()), tuple(by_role.get("judgments", ())))


def _paired(
    leads: list[Part], partners: list[Part], names: Mapping[Part, str], may_share: bool
) -> list[tuple[Part, Part | None]]:
    """The best-fitting pairs first, each part once; then the rest, sharing if they may."""
    candidates = sorted(
        product(leads, partners), key=lambda pair: _fit(pair[0], pair[1], names), reverse=True
    )
    pairs: list[tuple[Part, Part | None]] = []
    for accept in (all, any) if may_share else (all,):
        for pair in candidates:
            if accept(all(part not in taken for taken in pairs) for part in pair):
                pairs.append(pair)
    pairs += [(lead, None) for lead in leads if all(lead not in pair for pair in pairs)]
    return sorted(pairs, key=lambda pair: leads.index(pair[0]))


def _fit(one: Part, other: Part, names: Mapping[Part, str]) -> tuple[float, ...]:
    """How well two parts would make one system; the greater the better."""
    widths = [grid.shape[1] if (grid := grid_of(part)) is not None else 0 for part in (one, other)]
    same_name = one in names and names[one] == names.get(other)
    crosses = clues_of(one).modality != clues_of(other).modality
    return same_name, widths[0] == widths[1], *_closeness(one, other), crosses


def _closeness(one: Part, other: Part) -> tuple[float, ...]:
    mine, theirs = set(clues_of(one).rest), set(clues_of(other).rest)
    return located(one)[0] == located(other)[0], len(mine & theirs) / len(
        mine | theirs
    ) if mine | theirs else 1
