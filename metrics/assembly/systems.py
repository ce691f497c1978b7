"""Put together the parts that make each system, and name it."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..reading.parts import Part
from ..sources.base import Source
from ..sources.features import Features, is_code
from ..sources.matrix import Matrix
from ..sources.ranked_ids import RankedIds
from ..sources.run import Run
from .clues import clues_of, length_of, numbers_of, stem, words_of
from .roles import ROLES, SIDES, UNUSED

# The roles whose parts are systems. The others' parts are shared.
LEADS = ("scores", "run", "query", "ranked")
NAMED = (*LEADS, "gallery", "reverse")


@dataclass(frozen=True)
class Plan:
    """One system's parts by role. Equal plans build equal sources."""

    parts: tuple[tuple[str, Part], ...]

    def build(self, **options: Any) -> Source:
        parts = dict(self.parts)
        if "run" in parts:
            return Run(**parts)
        if "scores" in parts:
            return Matrix(**parts, **options)
        if "ranked" in parts:
            return RankedIds(
                parts["ranked"], parts.get("query_labels"), parts.get("gallery_labels")
            )
        return Features(**parts, **options)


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
        wanted = "ranked" in present or present & {"query_labels", "gallery_labels"}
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


def usual_distance(roles: Mapping[Part, str]) -> str:
    """Hamming for codes, and for files that are named as such; otherwise cosine."""

    def is_hash(part: Part) -> bool:
        numbers = numbers_of(part)
        named = {"hash", "binary"} & set(words_of(part.name))
        return bool(named) or (numbers is not None and numbers.size > 0 and is_code(numbers[:200]))

    return "hamming" if all(is_hash(p) for p, role in roles.items() if role in SIDES) else "cosine"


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


def plan_systems(
    roles: Mapping[Part, str], names: Mapping[Part, str] | None = None
) -> dict[str, Plan]:
    """The systems by name. Parts that the user gave the same name go together."""
    names = names or {}
    by_role: dict[str, list[Part]] = {}
    for part, role in roles.items():
        if role != UNUSED:
            by_role.setdefault(role, []).append(part)
    if _one_set_of_labels(roles) and "gallery" in by_role:
        by_role["gallery_labels"] = by_role["query_labels"]

    cores: list[dict[str, Part]] = [{role: p} for role in LEADS for p in by_role.get(role, [])]
    for lead, role in (("query", "gallery"), ("scores", "reverse")):
        leads, free = by_role.get(lead, []), list(by_role.get(role, []))
        pairs = sorted(
            ((one, other) for one in leads for other in free),
            key=lambda pair: _fit(*pair, names),
            reverse=True,
        )
        for one, other in pairs:  # the closest first, each part once
            core = next(core for core in cores if core.get(lead) is one)
            if role not in core and other in free:
                core[role] = other
                free.remove(other)
        if role == "gallery" and pairs:  # what is left over shares a partner
            for core in (core for core in cores if lead in core and role not in core):
                core[role] = next(other for one, other in pairs if one is core[lead])
            cores += [
                {lead: next(one for one, o in pairs if o is other), role: other} for other in free
            ]
    return plans_of(cores, {r: parts for r, parts in by_role.items() if r not in NAMED}, names)


def plans_of(
    cores: Sequence[dict[str, Part]],
    shared: Mapping[str, Sequence[Part]],
    names: Mapping[Part, str],
) -> dict[str, Plan]:
    """Give each system, of the shared parts in each role, the one that is closest to it."""
    plans = {}
    for name, core in zip(_names(cores, names), cores, strict=True):
        parts = dict(core)
        for role, candidates in shared.items():
            owner = core.get(role.partition("_")[0]) or next(iter(core.values()))
            if candidates:
                parts[role] = max(candidates, key=partial(_closeness, owner))
        plans[name] = Plan(tuple(parts.items()))
    return plans


def _fit(one: Part, other: Part, names: Mapping[Part, str]) -> tuple[float, ...]:
    """How well two parts would make one system; the greater the better."""
    widths = [n.shape[1] if (n := numbers_of(part)) is not None else 0 for part in (one, other)]
    same_name = one in names and names[one] == names.get(other)
    crosses = clues_of(one).modality != clues_of(other).modality
    return same_name, widths[0] == widths[1], *_closeness(one, other), crosses


def _closeness(one: Part, other: Part) -> tuple[float, ...]:
    mine, theirs = set(clues_of(one).rest), set(clues_of(other).rest)
    return one.file == other.file, len(mine & theirs) / len(mine | theirs) if mine | theirs else 1


def _names(cores: Sequence[dict[str, Part]], chosen: Mapping[Part, str]) -> list[str]:
    paths = [part.file for core in cores for part in core.values()]
    folder = os.path.commonprefix([re.sub(r"[^/\\]*$", "", path) for path in paths])
    folder = re.sub(r"[^/\\]*$", "", folder)

    def spelled(part: Part, long: bool) -> str:
        name = part.name.removeprefix(folder)
        return name if long else stem(re.sub(r"^[^:]*[/\\]", "", name)).removesuffix(":run")

    def name_of(core: dict[str, Part], level: int) -> str:
        lead = next(iter(core.values()))
        if given := next((chosen[part] for part in core.values() if chosen.get(part)), None):
            return given
        if "gallery" not in core:
            return spelled(lead, level > 0)
        if level == 0:
            return _pair_name(core["query"], core["gallery"], cores) or spelled(lead, False)
        both = [lead] if level == 1 else [lead, core["gallery"]]
        return " / ".join(stem(spelled(part, True)) for part in both)

    for level in range(3):
        names = [name_of(core, level) for core in cores]
        if len(set(names)) == len(names):
            return names
    return [
        f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]


def _pair_name(query: Part, gallery: Part, cores: Sequence[dict[str, Part]]) -> str:
    """What the names of a query and a gallery part say beyond their sides, such as "64 bits"."""
    one, other = clues_of(query), clues_of(gallery)
    if query.file == gallery.file:
        name = stem(re.split(r"[/\\]", query.file)[-1])
        name = (
            ""
            if all(core[next(iter(core))].file == query.file for core in cores) and len(cores) > 1
            else name
        )
    else:
        pieces = [
            re.split(r"[\s_]+", stem(re.split(r"[/\\]", p.name)[-1])) for p in (query, gallery)
        ]
        name = " ".join(piece for piece in pieces[0] if piece in pieces[1])
    if one.side and other.side and one.modality and other.modality:
        name = f"{name} {one.modality}→{other.modality}".strip()
    return name
