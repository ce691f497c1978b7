"""Folders and bundles that each bring their own judgments or labels, and so are read apart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..io.parts import Part
from .clues import Roles, clues_of, words_of
from .paths import located
from .roles import UNUSED, guess_roles
from .systems import lacking

_RELEVANCE = {"qrels", "truth", "query_labels"}
_SIDE_WORDS = {"query", "queries", "probe", "test", "gallery", "database", "base", "train"}


class Grouping(NamedTuple):
    roles: Roles
    groups: list[list[Part]]  # what is in none is shared by all


def grouped(kind: str, parts: Sequence[Part], chosen: Mapping[Part, str]) -> Grouping:
    """The role of every part, guessed within its group."""
    groups, roles = _split(kind, list(parts), chosen, 0), dict[Part, str]()
    if len(groups) < 2:
        groups = []
    for group in groups:
        roles |= _guessed(kind, group, chosen)
    if len(roles) < len(parts):
        roles = _guessed(kind, parts, {**chosen, **roles})
    return Grouping({part: roles[part] for part in parts}, groups)


def _guessed(kind: str, parts: Sequence[Part], chosen: Mapping[Part, str]) -> Roles:
    roles = guess_roles(kind, parts, {part: chosen[part] for part in parts if part in chosen})
    # A second file of qrels is in use if runs are named for it, as dl20_bm25 is for qrels.dl20.
    taken = {w for p in parts if roles[p] == "qrels" for w in clues_of(p).rest}
    of_runs = {w for p in parts if roles[p] == "run" for w in clues_of(p).rest}
    for part in parts:
        idle = kind == "runs" and roles[part] == UNUSED and part not in chosen
        if idle and clues_of(part).kind == "truth" and (set(clues_of(part).rest) - taken) & of_runs:
            roles[part] = "qrels"
    return roles


def _split(
    kind: str, parts: list[Part], chosen: Mapping[Part, str], depth: int
) -> list[list[Part]]:
    """The smallest groups below one folder; or all its parts as one, if it has no two."""
    children: dict[tuple[str, bool], list[Part]] = {}
    for part in parts:
        steps = located(part)[0].split("/")
        children.setdefault((steps[depth], depth < len(steps) - 1), []).append(part)

    def below(is_folder: bool, child: list[Part]) -> list[list[Part]]:
        return _split(kind, child, chosen, depth + 1) if is_folder else [child]

    if len(children) == 1:
        (((_, is_folder), child),) = children.items()
        return below(is_folder, child)
    alone = {
        (name, is_folder): child
        for (name, is_folder), child in children.items()
        if (is_folder or kind != "runs")
        and _stands_alone(kind, name, child, chosen, is_folder or len(children) > 2)
    }
    rest = [part for key, child in children.items() if key not in alone for part in child]
    one_qrels = kind == "runs" and any(clues_of(part).kind == "truth" for part in rest)
    if len(alone) < 2 or one_qrels:
        return [parts]
    return [group for (_, is_folder), child in alone.items() for group in below(is_folder, child)]


def _stands_alone(
    kind: str, name: str, parts: list[Part], chosen: Mapping[Part, str], may_search_itself: bool
) -> bool:
    if len(parts) < 2:
        return False
    roles = _guessed(kind, parts, chosen)
    present = set(roles.values())
    if lacking(kind, roles) or not present & _RELEVANCE:
        return False
    # Features with labels may be only one side, whose other side lies next to it.
    one_set = "query" in present and "gallery" not in present
    return not one_set or (may_search_itself and not _SIDE_WORDS & set(words_of(name)))
