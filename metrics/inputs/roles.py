"""The roles that parts can play, and those that an evaluation cannot do without."""

from collections.abc import Mapping

from ..io.parts import Part
from .name_hints import SIDES, hints_of
from .shapes import length_of

Roles = dict[Part, str]

UNUSED = "unused"

_NOUNS = {"labels": "labels", "ids": "ids", "cameras": "camera ids"}


def _extras(*names: str) -> dict[str, str]:
    sides = {
        f"{side}_texts": f"{name} texts or pictures"
        for side, name in zip(SIDES, names, strict=True)
    }
    return sides | {
        "texts": "Texts or pictures, both sides",
        "attributes": "Query attributes",
        "answers": "Answer scores",
        "saved": "Saved results",
        "reported": "Published figures",
    }


def _of_sides(*names: str) -> dict[str, str]:
    return {
        f"{side}_{what}": f"{name} {noun}"
        for what, noun in _NOUNS.items()
        for side, name in zip(SIDES, names, strict=True)
    }


# Each kind of input, with its roles and what a page calls them. Apart from the extras, the roles
# are the names of the source's arguments.
EXTRAS = tuple(_extras("", ""))
ROLES = {
    "matrix": {
        "scores": "Scores",
        "truth": "Ground truth",
        "reverse": "Scores, other direction",
        **_of_sides("Row", "Column"),
        **_extras("Row", "Column"),
    },
    "runs": {
        "run": "Run",
        "qrels": "Qrels",
        "judgments": "More judgments",
        **_extras("Query", "Document"),
    },
    "features": {
        "query": "Query features",
        "gallery": "Gallery features",
        "truth": "Ground truth",
        **_of_sides("Query", "Gallery"),
        "ranked": "Ranked gallery indices",
        **_extras("Query", "Gallery"),
    },
}
# Those that a flag can give, in the order in which a command takes them.
FLAGGED_ROLES = [
    *dict.fromkeys(r for roles in ROLES.values() for r in roles if r not in ("texts", "saved")),
    UNUSED,
]
# The kind of input for each name that a result's settings may give.
KINDS = {"matrix": "matrix", "run": "runs", "features": "features", "ranked-ids": "features"}
# Each part in one of these roles is a system, perhaps with a partner. Other parts are shared.
PARTNERS = {"scores": "reverse", "run": "", "query": "gallery", "ranked": ""}
NAMED = (*PARTNERS, "reverse", "gallery")
# Of the shared parts in each of these roles, a system takes one.
ONE_FOR_EACH = {role for roles in ROLES.values() for role in roles} - {*NAMED, *EXTRAS, "judgments"}
RELEVANCE = ("qrels", "truth", "query_labels")


def lacking(kind: str, roles: Mapping[Part, str]) -> str | None:
    """Return what must still be added before anything can be evaluated."""
    present = set(roles.values())
    if kind == "matrix":
        return None if "scores" in present else "a matrix of scores"
    if kind == "runs":
        if "run" not in present:
            return "a run"
        return None if "qrels" in present else "the qrels"
    if not present & {"query", "ranked"}:
        return "the query features"
    if "gallery" in present or "ranked" in present:
        unjudged = "ranked" in present and "truth" not in present
        wanted = unjudged or present & {"query_labels", "gallery_labels"}
        absent = [role for role in ("query_labels", "gallery_labels") if role not in present]
        if wanted and absent and not is_one_set_of_labels(roles):
            return "the " + " and the ".join(ROLES[kind][role].lower() for role in absent)
        return None
    if "gallery_labels" in present:
        return "the gallery features"
    return None if present & {"query_labels", "truth"} else "the gallery features, or labels"


def is_one_set_of_labels(roles: Mapping[Part, str]) -> bool:
    """True for paired items, such as images and their texts, with one label file for both."""
    labels = [part for part, role in roles.items() if role.endswith("labels")]
    sides = {length_of(part) for part, role in roles.items() if role in ("query", "gallery")}
    return (
        len(labels) == 1
        and roles[labels[0]] == "query_labels"
        and hints_of(labels[0]).side is None
        and sides == {length_of(labels[0])}
    )
