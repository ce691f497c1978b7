"""Put together the parts that make each system, and name it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product, takewhile
from typing import Any

import numpy as np

from ..errors import InputError
from ..io.axes import order_matching
from ..io.disk import release_pages
from ..io.grid import read_grid
from ..io.labels import camera_column
from ..io.parts import Part
from ..io.table import Table
from ..lazy import forget
from ..sources.base import Source
from ..sources.features import Features
from ..sources.matrix import Matrix
from ..sources.ranked_ids import RankedIds
from ..sources.run import Run
from .fit_runs import suitability
from .name_hints import SIDES, closeness, hints_of, located, relative, sides_of, stem
from .roles import EXTRAS, NAMED, ONE_FOR_EACH, PARTNERS, UNUSED, Roles, is_one_set_of_labels
from .shapes import grid_of

_SOURCES: dict[str, Callable[..., Source]] = {
    "scores": Matrix,
    "run": Run,
    "query": Features,
    "ranked": RankedIds,
}

Core = dict[str, Part]  # the parts that are a system's own, by role; the leading one first


@dataclass(frozen=True)
class System:
    """One system's inputs by role, its own first. Equal systems build equal sources."""

    parts: tuple[tuple[str, Part], ...]
    judgments: tuple[Part, ...] = ()
    scoring: tuple[tuple[str, Any], ...] = ()  # the distance, or whether values are distances
    ids_from: Part | None = None  # another matrix, which names the same rows and columns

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
        """Return it ranked by a distance; or, for a matrix, by "similarities" or "distances"."""
        scoring = ("distances", by == "distances") if "scores" in self.by_role else ("distance", by)
        return replace(self, scoring=(scoring,)) if by else self

    @property
    def paths(self) -> list[str]:
        """Of its own files."""
        return [located(part)[0] for role, part in self.parts if role in NAMED]

    def release(self, source: Source) -> None:
        """Free what evaluating it took. It can still be evaluated again."""
        forget(source)
        for part in self.all_parts:
            release_pages(part.content)

    def judged_by(self, qrels: Sequence[Part]) -> "System":
        """Return it held against all these judgments together."""
        if not qrels:
            return self
        return replace(self.taking("qrels", qrels[0]), judgments=(*qrels[1:], *self.judgments))

    def taking(self, role: str, part: Part) -> "System":
        return replace(self, parts=tuple((self.by_role | {role: part}).items()))

    def claim_on(self, role: str, part: Part) -> tuple[int, ...]:
        """Return how surely a shared part is this system's. Between equals, nothing decides."""
        of_gallery = role.startswith("gallery_") and "gallery" in self.by_role
        owner = self.by_role["gallery"] if of_gallery else self.parts[0][1]
        by_ids = suitability(owner, part) if role == "qrels" else ()
        return (*by_ids, *closeness(owner, part)[:2])

    def build(self) -> Source:
        lent = {}
        if self.ids_from:
            grid = read_grid(self.ids_from)
            sides = zip(("query_ids", "gallery_ids"), (grid.row_ids, grid.column_ids), strict=True)
            lent = {role: ids.tolist() for role, ids in sides if ids is not None}
        return self.source_class(self.parts[0][1], **self.keywords, **lent)

    def built(self) -> Source | None:
        """Return the source, or None if the parts do not fit together."""
        with suppress(InputError):
            return self.build()
        return None


def with_common_ids(systems: Mapping[str, System]) -> dict[str, System]:
    """Give a bare matrix the ids of a table of its shape, where that changes no number.

    Only then are its queries known to be the table's, so that the two can be compared.
    """

    def task(system: System) -> object:
        grid = grid_of(system.parts[0][1])
        return grid is not None and grid.shape, system.parts[1:]

    def goes_by_position(system: System) -> bool:
        others = (part.content for _, part in system.parts[1:])
        is_bare = all(isinstance(content, np.ndarray | list) for content in others)
        return (
            is_bare and "scores" in system.by_role and not any("ids" in r for r in system.by_role)
        )

    lenders: dict[object, Part] = {}
    for system in filter(goes_by_position, systems.values()):
        lead = system.parts[0][1]
        if isinstance(lead.content, Table) and grid_of(lead) is not None:
            grid = read_grid(lead)
            has_names = any(
                ids is not None and ids[0] != "0" for ids in (grid.row_ids, grid.column_ids)
            )
            if has_names and order_matching(grid.column_ids, grid.row_ids) is None:
                lenders.setdefault(task(system), lead)
    return {
        name: replace(system, ids_from=lenders.get(task(system)))
        if lenders and isinstance(system.parts[0][1].content, np.ndarray)
        else system
        for name, system in systems.items()
    }


def systems_apart(said: Iterable[tuple[Part, str | None, str]]) -> dict[str, Roles]:
    """Return the roles of each system that brings its own judgments or labels under its name.

    ``said`` gives every input's role and system, if any.
    """
    named: dict[str, Roles] = {}
    for part, role, system in said:
        if system and role and role not in (UNUSED, *EXTRAS):
            named.setdefault(system, {})[part] = role
    return {
        name: roles
        for name, roles in named.items()
        if {role in NAMED for role in roles.values()} == {True, False}
    }


def matched_systems(
    roles: Mapping[Part, str], names: Mapping[Part, str], groups: Sequence[Sequence[Part]] = ()
) -> dict[str, System]:
    """Return the systems by name. Parts that the user gave the same name go together.

    A system of one of the ``groups`` takes what it needs from there, or else from what is in none.
    """
    apart = {part for group in groups for part in group}
    shared = {part: role for part, role in roles.items() if part not in apart}
    systems: list[tuple[Core, System]] = []
    for of_group, fallback in (
        *(({p: roles[p] for p in g}, shared) for g in groups),
        (shared, roles),
    ):
        by_role = _by_role(of_group)
        if is_one_set_of_labels(of_group) and "gallery" in by_role:
            by_role["gallery_labels"] = by_role["query_labels"]
        offered = _by_role(fallback) | by_role
        for lead, partner in PARTNERS.items():
            leads, partners = by_role.get(lead, []), by_role.get(partner, [])
            for leading, other in _paired(leads, partners, names, partner == "gallery"):
                core = {lead: leading, partner: other} if other else {lead: leading}
                systems.append((core, _completed(core, offered)))
    cores = [core for core, _ in systems]
    titles = _names_by_folder(cores, names) if groups else system_names(cores, names)
    return {title: system for title, (_, system) in zip(titles, systems, strict=True)}


def _names_by_folder(cores: Sequence[Core], chosen: Mapping[Part, str]) -> list[str]:
    """Name each as within its own folder; with that folder in front, if two would be the same."""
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
        in_folder = [{role: unzipped[part] for role, part in cores[at].items()} for at in places]
        for at, name in zip(places, system_names(in_folder, said), strict=True):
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
    firsts = {role: parts[:1] if role in ONE_FOR_EACH else parts for role, parts in by_role.items()}
    systems = {
        name: _completed(core, firsts)
        for name, core in zip(system_names(cores, {}), cores, strict=True)
    }
    for role, parts in by_role.items():
        if len(parts) > 1 and role in ONE_FOR_EACH:
            if len(parts) != len(systems):
                raise InputError(
                    f"There are {len(systems)} systems, but {len(parts)} given as {role}."
                )
            for (name, system), part in zip(list(systems.items()), parts, strict=True):
                systems[name] = system.taking(role, part)
    return systems


def _by_role(roles: Mapping[Part, str]) -> dict[str, list[Part]]:
    by_role: dict[str, list[Part]] = {}
    for part, role in roles.items():
        if role != UNUSED:
            by_role.setdefault(role, []).append(part)
    return by_role


def _completed(core: Core, by_role: Mapping[str, Sequence[Part]]) -> System:
    """Of the shared parts in each role, a system takes the one that it has the best claim on."""
    system = System(tuple(core.items()), tuple(by_role.get("judgments", ())))
    equals: dict[str, list[Part]] = {}
    for role, candidates in by_role.items():
        if role not in ONE_FOR_EACH:
            continue
        if len(candidates) > 1:
            claims = {part: system.claim_on(role, part) for part in candidates}
            best = max(claims.values())
            candidates = [part for part in candidates if claims[part] == best]
            candidates.sort(key=partial(closeness, system.parts[0][1]), reverse=True)
            equals[role] = candidates
        system = system.taking(role, candidates[0])
    for role, candidates in equals.items():
        if len(candidates) > 1 and role != "qrels":
            trials = (system.taking(role, part) for part in candidates)
            system = next(filter(System.built, trials), system)
    for side in SIDES:
        labels = system.by_role.get(f"{side}_labels")
        if labels and f"{side}_cameras" not in by_role and camera_column(labels):
            system = system.taking(f"{side}_cameras", labels)
    return system


def _paired(
    leads: list[Part], partners: list[Part], names: Mapping[Part, str], may_share: bool
) -> list[tuple[Part, Part | None]]:
    """Return the best-fitting pairs first, each part once; then the rest, sharing if they may."""
    candidates = sorted(
        product(leads, partners), key=lambda pair: _fit(pair[0], pair[1], names), reverse=True
    )
    pairs: list[tuple[Part, Part | None]] = []
    taken: set[Part] = set()
    rounds = [all, any] if may_share else [all]  # which parts of a pair must still be free
    for accept in rounds:
        for pair in candidates:
            if accept(part not in taken for part in pair):
                pairs.append(pair)
                taken.update(pair)
    pairs += [(lead, None) for lead in leads if lead not in taken]
    return sorted(pairs, key=lambda pair: leads.index(pair[0]))


def _fit(leading: Part, other: Part, names: Mapping[Part, str]) -> tuple[float, ...]:
    """Return how well two parts would make one system; the greater the better."""
    widths = [
        grid.shape[1] if (grid := grid_of(part)) is not None else 0 for part in (leading, other)
    ]
    same_name = leading in names and names[leading] == names.get(other)
    crosses = hints_of(leading).modality != hints_of(other).modality
    same_split = hints_of(leading).side == hints_of(other).side
    return same_name, widths[0] == widths[1], *closeness(leading, other)[::2], crosses, same_split


def system_names(cores: Sequence[Core], chosen: Mapping[Part, str]) -> list[str]:
    """Return the shortest of three spellings that tells all apart, unless the user chose a name."""
    folders = [re.findall(r"[^/\\]*[/\\]", part.file) for core in cores for part in core.values()]
    shared = "".join(
        f[0] for f in takewhile(lambda f: len(set(f)) == 1, zip(*folders, strict=False))
    )
    files = {part.file for core in cores for part in core.values()}
    one_bundle = len(files) == 1 and len(cores) > 1

    def spellings(core: Core) -> list[str]:
        if given := next((chosen[part] for part in core.values() if part in chosen), None):
            return [given] * 3
        paths = [part.name.removeprefix(shared) for part in core.values()]
        short = _base(paths[0]).removesuffix(":run")
        if "gallery" not in core:
            return [short, stem(paths[0]), paths[0]]
        pair = _pair_name(core["query"], core["gallery"], one_bundle)
        return [pair or short, stem(paths[0]), " / ".join(map(stem, paths))]

    names: Sequence[str] = ()
    for names in zip(*map(spellings, cores), strict=True):
        if len(set(names)) == len(names):
            return list(names)
    return [
        f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]


def _base(path: str) -> str:
    return stem(re.split(r"[/\\]", path)[-1])


def _pair_name(query: Part, gallery: Part, one_bundle: bool) -> str:
    """Return what the names of a query and a gallery say beyond their sides, such as "64 bits"."""
    places = located(query), located(gallery)
    if query.file == gallery.file and not one_bundle:
        name = _base(places[0][0] if places[0][0] == places[1][0] else query.file)
    else:
        mine, theirs = (re.split(r"[\s_]+", _base(inner or path)) for path, inner in places)
        name = " ".join(word for word in mine if word in theirs)
    of_query, other = hints_of(query), hints_of(gallery)
    if {of_query.side, other.side} == set(SIDES) and of_query.modality and other.modality:
        name = f"{name} {of_query.modality}→{other.modality}"
    return name.strip()
