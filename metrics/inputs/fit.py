"""Fit all the files together: each gets the role under which it meets the others, or none.

Folders and bundles that each bring their own judgments or labels are fitted apart.
"""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from ..io.files import is_data
from ..io.formats.base import Unread
from ..io.formats.json import RESULTS_FORM
from ..io.parts import Part
from .fit_arrays import feature_roles, matrix_roles
from .fit_companions import with_implied_truth
from .fit_extras import is_about_the_queries, is_reported, is_texts, table_role, texts_role
from .fit_runs import lists_documents, run_roles
from .name_hints import hints_of, is_named_as_data, located, words_of
from .roles import EXTRAS, RELEVANCE, UNUSED, Roles, lacking

_FITTERS = {"matrix": matrix_roles, "runs": run_roles, "features": feature_roles}
_SIDE_WORDS = {"query", "queries", "probe", "test", "gallery", "database", "base", "train"}


class Fit(NamedTuple):
    roles: Roles
    groups: list[list[Part]]  # what is in none is shared by all


def fit(kind: str, parts: Sequence[Part], chosen: Mapping[Part, str]) -> Fit:
    """Return a role for every part. Those in ``chosen`` keep theirs, and inform the rest."""
    groups = _split(kind, list(parts), chosen, 0)
    roles = dict[Part, str]()
    if len(groups) < 2:
        groups = []
    for group in groups:
        roles |= _guessed(kind, group, chosen)
    if len(roles) < len(parts):
        roles = _guessed(kind, parts, {**chosen, **roles})
    return Fit({part: roles[part] for part in parts}, groups)


def _guessed(kind: str, parts: Sequence[Part], chosen: Mapping[Part, str]) -> Roles:
    said = {part: "saved" for part in parts if part.form == RESULTS_FORM}
    said |= {part: "reported" for part in parts if is_reported(part, parts)}
    said |= {part: chosen[part] for part in parts if part in chosen}
    free = [part for part in parts if part not in said and not _is_unread_stray(kind, part)]
    tables = {part: role for part in free if (role := table_role(kind, part))}
    texts = [part for part in free if part not in tables and is_texts(part)]
    if kind == "runs":
        others = [part for part in parts if part not in (*tables, *texts)]
        tables = {
            p: role
            for p, role in tables.items()
            if role == "answers" or not lists_documents(p, others)
        }
    given = {part: role for part, role in said.items() if role not in (UNUSED, *EXTRAS)}
    roles = _FITTERS[kind]([part for part in free if part not in (*tables, *texts)], given)
    texts = [part for part in texts if is_data(PurePosixPath(PurePosixPath(part.file).name))]
    roles |= {part: texts_role(kind, part, roles) for part in texts}
    roles |= {p: role for p, role in tables.items() if is_about_the_queries(kind, p, roles)}
    if kind != "runs":
        roles = with_implied_truth(free, roles)
    return {part: said.get(part) or roles.get(part, UNUSED) for part in parts}


def _is_unread_stray(kind: str, part: Part) -> bool:
    """What cannot be read keeps a role only if nothing may stand in for it."""
    needed = ("truth",) if kind == "runs" else ("truth", "labels")
    is_needed = hints_of(part).kind in needed and is_named_as_data(part)
    return isinstance(part.content, Unread) and not is_needed


def _split(
    kind: str, parts: list[Part], chosen: Mapping[Part, str], depth: int
) -> list[list[Part]]:
    """Return the smallest groups below one folder; or all its parts as one, if it has no two."""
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
    one_qrels = kind == "runs" and any(hints_of(part).kind == "truth" for part in rest)
    if one_qrels:
        return [parts]
    groups = [group for (_, is_folder), child in alone.items() for group in below(is_folder, child)]
    return groups if len(groups) > 1 else [parts]


def _stands_alone(
    kind: str, name: str, parts: list[Part], chosen: Mapping[Part, str], may_search_itself: bool
) -> bool:
    if len(parts) < 2:
        return False
    roles = _guessed(kind, parts, chosen)
    present = set(roles.values())
    if lacking(kind, roles) or present.isdisjoint(RELEVANCE):
        return False
    # Features with labels may be only one side, whose other side lies next to it.
    one_set = "query" in present and "gallery" not in present
    return not one_set or (may_search_itself and not _SIDE_WORDS & set(words_of(name)))
