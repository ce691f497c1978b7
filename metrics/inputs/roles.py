"""The roles that parts can play, and the guess of which each plays."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

import numpy as np

from ..io.entry_columns import has_header, is_trec
from ..io.files import is_data
from ..io.parts import Part
from ..io.table import Table
from .array_roles import feature_roles, is_backwards, matrix_roles
from .clues import SIDES, Roles, clues_of, grid_of, is_sparse_bits
from .extra_roles import is_texts, table_role, texts_role
from .run_roles import run_roles

UNUSED = "unused"

_NOUNS = {"labels": "labels", "ids": "ids", "cameras": "camera ids"}
_WIDEST_RUN = 12


def _extras(*names: str) -> dict[str, str]:
    sides = {
        f"{side}_texts": f"{name} texts or pictures"
        for side, name in zip(SIDES, names, strict=True)
    }
    return sides | {
        "texts": "Texts or pictures, both sides",
        "attributes": "Query attributes",
        "answers": "Answer scores",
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
    free = [part for part in parts if part not in chosen]
    tables = {part: role for part in free if (role := table_role(kind, part))}
    texts = [part for part in free if part not in tables and is_texts(part)]
    given = {part: role for part, role in chosen.items() if role not in EXTRAS}
    roles = guess([part for part in free if part not in (*tables, *texts)], given)
    texts = [part for part in texts if is_data(PurePosixPath(PurePosixPath(part.file).name))]
    roles |= {part: texts_role(kind, part, roles) for part in texts} | tables | dict(chosen)
    return {part: roles.get(part, UNUSED) for part in parts}


def guess_kind(parts: Sequence[Part]) -> str:
    """The page that some files belong on."""
    parts = [part for part in parts if not (is_texts(part) or table_role("", part))]
    arrays = {p: grid for p in parts if not _could_be_run(p) and (grid := grid_of(p)) is not None}
    if not arrays:
        return "runs"
    kinds = {clues_of(part).kind for part in arrays}
    if any(map(is_backwards, arrays)):
        return "matrix"
    if kinds & {"scores", "vectors"}:
        return "matrix" if "scores" in kinds else "features"
    main = [
        p for p, grid in arrays.items() if clues_of(p).kind is None and not is_sparse_bits(grid)
    ]
    sided = any(clues_of(p).side or clues_of(p).modality or p.member.isdecimal() for p in main)
    labelled = any(clues_of(part).kind == "labels" for part in parts)
    return "features" if sided or labelled or len({len(arrays[p]) for p in main}) > 1 else "matrix"


def _could_be_run(part: Part) -> bool:
    content = part.content
    if not isinstance(content, Table):
        return isinstance(content, Mapping) and clues_of(part).kind != "vectors"
    if not 2 <= content.width <= _WIDEST_RUN:
        return False
    # Its first column holds query ids, where an array's holds decimals.
    grid = grid_of(part)
    has_ids = (
        grid is None
        or grid.shape[1] < content.width
        or bool(np.all(grid[:, 0] == np.rint(grid[:, 0])))
    )
    return has_ids and (content.width == 3 or is_trec(content) or has_header(part, content))
