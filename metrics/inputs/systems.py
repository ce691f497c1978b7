"""Put together the parts that make each system, and name it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

from ..io.parts import Part
from ..sources.base import Source
from ..sources.features import Features, is_code
from ..sources.matrix import Matrix
from ..sources.ranked_ids import RankedIds
from ..sources.run import Run
from .clues import SIDES, clues_of, grid_of, length_of, words_of
from .naming import Core, system_names
from .roles import EXTRAS, ROLES, UNUSED

# Each part in one of these roles is a system, perhaps with a partner. Other parts are shared.
_PARTNERS = {"scores": "reverse", "run": "", "query": "gallery", "ranked": ""}
NAMED = (*_PARTNERS, "reverse", "gallery")
# Of the shared parts in each of these roles, a system takes one.
ONE_FOR_EACH = {role for roles in ROLES.values() for role in roles} - {*NAMED, *EXTRAS, "judgments"}


@dataclass(frozen=True)
class Plan:
    """One system's parts by role. Equal plans build equal sources."""

    parts: tuple[tuple[str, Part], ...]
    judgments: tuple[Part, ...] = ()

    def build(self, **options: Any) -> Source:
        parts: dict[str, Any] = dict(self.parts)
        if "run" in parts:
            return Run(**parts, judgments=self.judgments)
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
        numbers = grid_of(part)
        named = {"hash", "binary"} & set(words_of(part.name))
        return bool(named) or (numbers is not None and is_code(numbers[:200]))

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


def plan_systems(roles: Mapping[Part, str], names: Mapping[Part, str]) -> dict[str, Plan]:
    """The systems by name. Parts that the user gave the same name go together."""
    by_role: dict[str, list[Part]] = {}
    for part, role in roles.items():
        if role != UNUSED:
            by_role.setdefault(role, []).append(part)
    if _one_set_of_labels(roles) and "gallery" in by_role:
        by_role["gallery_labels"] = by_role["query_labels"]

    cores: list[Core] = []
    for lead, partner in _PARTNERS.items():
        pairs = _paired(
            by_role.get(lead, []), by_role.get(partner, []), names, partner == "gallery"
        )
        cores += [{lead: one, partner: other} if other else {lead: one} for one, other in pairs]
    return plans_of(cores, by_role, names)


def plans_of(
    cores: Sequence[Core], by_role: Mapping[str, Sequence[Part]], names: Mapping[Part, str]
) -> dict[str, Plan]:
    """Give each system, of the shared parts in each role, the one that is closest to it."""
    plans = {}
    for name, core in zip(system_names(cores, names), cores, strict=True):
        parts = dict(core)
        for role, candidates in by_role.items():
            owner = core.get(role.partition("_")[0]) or next(iter(core.values()))
            if candidates and role in ONE_FOR_EACH:
                parts[role] = max(candidates, key=partial(_closeness, owner))
        plans[name] = Plan(tuple(parts.items()), tuple(by_role.get("judgments", ())))
    return plans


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
    return one.file == other.file, len(mine & theirs) / len(mine | theirs) if mine | theirs else 1
