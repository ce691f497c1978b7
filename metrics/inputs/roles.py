"""The roles that parts can play, and the guess of which each plays."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from ..io.files import is_data
from ..io.formats import results
from ..io.parts import Part
from .array_roles import feature_roles, matrix_roles
from .clues import SIDES, Roles
from .extra_roles import is_texts, table_role, texts_role
from .kinds import guess_kind
from .run_roles import run_roles

__all__ = ["EXTRAS", "ROLES", "UNUSED", "guess_kind", "guess_roles"]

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


def guess_roles(kind: str, parts: Sequence[Part], chosen: Mapping[Part, str]) -> Roles:
    """A role for every part. Those in ``chosen`` keep theirs, and inform the rest."""
    guess = {"matrix": matrix_roles, "runs": run_roles, "features": feature_roles}[kind]
    chosen = {part: "saved" for part in parts if part.form == results.FORM} | dict(chosen)
    free = [part for part in parts if part not in chosen]
    tables = {part: role for part in free if (role := table_role(kind, part))}
    texts = [part for part in free if part not in tables and is_texts(part)]
    given = {part: role for part, role in chosen.items() if role not in EXTRAS}
    roles = guess([part for part in free if part not in (*tables, *texts)], given)
    texts = [part for part in texts if is_data(PurePosixPath(PurePosixPath(part.file).name))]
    roles |= {part: texts_role(kind, part, roles) for part in texts} | tables | dict(chosen)
    return {part: roles.get(part, UNUSED) for part in parts}
