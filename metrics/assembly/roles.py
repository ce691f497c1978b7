"""Guess each part's role from its name, its shape and the other parts."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..errors import InputError
from ..reading.entries import has_header, is_trec, read_run
from ..reading.headers import column_for
from ..reading.parts import Part
from ..reading.table import Table, is_number
from .clues import (
    clues_of,
    first_values,
    is_sparse_bits,
    is_whole_numbers,
    length_of,
    numbers_of,
    words_of,
)

UNUSED = "unused"
SIDES = ("query", "gallery")

_OF_SIDES = ("labels", "ids", "cameras")
_NAMES = {"labels": "labels", "ids": "ids", "cameras": "camera ids"}

# Each kind of input, with its roles and what a page calls them. The roles are the names of the
# source's arguments.
ROLES = {
    "matrix": {
        "scores": "Scores",
        "truth": "Ground truth",
        "reverse": "Scores, other direction",
        **{
            f"{s}_{w}": f"{n} {_NAMES[w]}"
            for w in _OF_SIDES
            for s, n in zip(SIDES, ("Row", "Column"), strict=True)
        },
    },
    "runs": {"run": "Run", "qrels": "Qrels"},
    "features": {
        "query": "Query features",
        "gallery": "Gallery features",
        "truth": "Ground truth pairs",
        **{
            f"{side}_{what}": f"{side.title()} {_NAMES[what]}"
            for what in _OF_SIDES
            for side in SIDES
        },
        "ranked": "Ranked gallery indices",
    },
}

Chosen = Mapping[Part, str]


def guess_kind(parts: Sequence[Part]) -> str:
    """The page that some files belong on."""
    grids = [(p, n) for p in parts if (n := numbers_of(p)) is not None and min(n.shape) > 1]
    if any(_is_run_like(part) for part in parts) and not any(
        isinstance(p.content, np.ndarray) or n.shape[1] > 6 for p, n in grids
    ):
        return "runs"
    kinds = [clues_of(part).kind for part, _ in grids]
    if "scores" in kinds or "vectors" in kinds:
        return "matrix" if "scores" in kinds else "features"
    main = [(p, n) for p, n in grids if clues_of(p).kind is None and not is_sparse_bits(n)]
    if any(clues_of(p).side or clues_of(p).modality or p.member.isdecimal() for p, _ in main):
        return "features"
    if len({n.shape[0] for _, n in main}) > 1 or any(clues_of(p).kind == "labels" for p in parts):
        return "features"
    return "matrix" if grids else "runs"


def guess_roles(kind: str, parts: Sequence[Part], chosen: Chosen) -> dict[Part, str]:
    """A role for every part. Those in ``chosen`` keep theirs, and inform the rest."""
    guess = {"matrix": _matrix_roles, "runs": _run_roles, "features": _feature_roles}[kind]
    roles = guess([part for part in parts if chosen.get(part) != UNUSED], chosen)
    return {part: chosen.get(part) or roles.get(part, UNUSED) for part in parts}


def _is_run_like(part: Part) -> bool:
    content = part.content
    if isinstance(content, Table):
        return 2 <= content.width <= 12 and (
            is_trec(content) or has_header(part, content) or content.width == 3
        )
    return isinstance(content, Mapping)


def _run_roles(parts: Sequence[Part], chosen: Chosen) -> dict[Part, str]:
    roles = {part: chosen.get(part) or _run_role(part) for part in parts}
    unsure = [part for part in parts if roles[part] is None]
    if "qrels" not in roles.values() and unsure and (len(parts) > 1):
        roles[min(unsure, key=_entries_in)] = "qrels"  # judgments are the shorter lists
    guessed_qrels = [part for part in parts if roles[part] == "qrels" and part not in chosen]
    in_logs = [
        part for part in guessed_qrels if part.member.endswith("qrels") and part.form == "JSON"
    ]
    files = [part for part in guessed_qrels if part not in in_logs]
    # All runs are held against one set of judgments, unless each log brings its own.
    for part in (
        guessed_qrels if "qrels" in chosen.values() else [*files[1:], *(in_logs if files else [])]
    ):
        roles[part] = UNUSED
    return {part: role or "run" for part, role in roles.items()}


def _entries_in(part: Part) -> float:
    try:
        return len(read_run(part).query)
    except InputError:
        return 0 if isinstance(part.content, Table) else np.inf


def _run_role(part: Part) -> str | None:
    content = part.content
    if isinstance(content, Table):
        top = content.names or content.head(1)[0]
        if has_header(part, content):
            if column_for("rank", top) is not None:
                return "run"
            if column_for("grade", top) is not None:
                return "qrels"
        elif content.width >= 4:
            return "qrels" if content.width == 4 and is_trec(content) else "run"
        elif content.width == 2 and all(" " in row[1] for row in content.head(3)):
            return UNUSED  # ids with their texts
    if kind := {"truth": "qrels", "scores": "run"}.get(clues_of(part).kind or ""):
        return kind
    if isinstance(content, Table) and content.width > 2:
        numbers = [cell for row in content.head(200)[1:] if is_number(cell := row[-1])]
    elif isinstance(content, Mapping):
        numbers = [
            str(n)
            for value in first_values(content)
            if isinstance(value, Mapping)
            for n in value.values()
        ]
    else:
        numbers = []
    return (
        "run"
        if any(not n.lstrip("-").isdecimal() or len(n) > 1 + n.startswith("-") for n in numbers)
        else None
    )


def _matrix_roles(parts: Sequence[Part], chosen: Chosen) -> dict[Part, str]:
    roles = {part: chosen[part] for part in parts if part in chosen}
    rest = [part for part in parts if part not in roles]
    for part in rest:
        kind, numbers = clues_of(part).kind, numbers_of(part)
        unlike_truth = (
            numbers is not None and min(numbers.shape) > 1 and not is_whole_numbers(numbers)
        )
        if kind == "scores" or (kind in (None, "vectors") and unlike_truth):
            roles[part] = "scores"
    if "scores" not in roles.values():
        unnamed = [
            part
            for part in rest
            if clues_of(part).kind in (None, "vectors") and not isinstance(part.content, Mapping)
        ]
        grids = {
            part: n for part in unnamed if (n := numbers_of(part)) is not None and min(n.shape) > 1
        }
        if grids:
            roles[
                max(grids, key=lambda part: (not is_sparse_bits(grids[part]), grids[part].size))
            ] = "scores"
        elif unnamed and isinstance(unnamed[0].content, Table) and unnamed[0].content.width > 2:
            roles[unnamed[0]] = "scores"  # unreadable, which its message will explain

    scores = [part for part in parts if roles.get(part) == "scores"]
    backwards = [part for part in scores if part not in chosen and _is_backwards(part)]
    if backwards and len(backwards) < len(scores):
        roles |= dict.fromkeys(backwards, "reverse")
    shapes = [
        n.shape
        for part in scores
        if roles[part] == "scores" and (n := numbers_of(part)) is not None
    ]
    sizes = {side: {shape[axis] for shape in shapes} for axis, side in enumerate(SIDES)}

    kinds: dict[Part, str] = {}
    for part in (part for part in rest if part not in roles):
        kind, numbers = clues_of(part).kind, numbers_of(part)
        if kind in _OF_SIDES:
            kinds[part] = kind
        elif (
            kind != "truth"
            and numbers is not None
            and numbers.shape in shapes
            and not is_sparse_bits(numbers)
        ) or (
            kind != "truth"
            and numbers is None
            and isinstance(part.content, Table)
            and part.content.width > 4
            and length_of(part) in sizes["query"]
            and part.content.width in {s + n for s in sizes["gallery"] for n in (0, 1)}
        ):
            roles[part] = "scores"
        else:
            kinds[part] = kind if kind == "truth" else "list"
    return roles | _companions(kinds, sizes, roles)


def _is_backwards(part: Part) -> bool:
    words = "".join(words_of(part.name.rsplit("/", 1)[-1]))
    return any(mark in words for mark in ("t2i", "t2v", "txt2img", "text2image", "texttoimage"))


def _feature_roles(parts: Sequence[Part], chosen: Chosen) -> dict[Part, str]:
    roles = {part: chosen[part] for part in parts if part in chosen}
    kinds = {part: _feature_kind(part, parts) for part in parts if part not in roles}
    roles |= {part: kind for part, kind in kinds.items() if kind in ("ranked", UNUSED)}

    vectors = [part for part, kind in kinds.items() if kind == "vectors"]
    roles |= {part: side for part in vectors if (side := clues_of(part).side)}
    sizes = {side: {length_of(p) for p, role in roles.items() if role == side} for side in SIDES}
    for part in kinds:
        if kinds[part] == "labels" and (side := clues_of(part).side):
            sizes[side].add(length_of(part))
    unplaced = [part for part in vectors if part not in roles]
    lengths = {length_of(part) for part in unplaced}
    for part in unplaced:
        fitting = [side for side in SIDES if length_of(part) in sizes[side]]
        layer, modality = part.member.rpartition(":")[2], clues_of(part).modality
        if len(fitting) == 1 and sizes["query"] and sizes["gallery"]:
            roles[part] = fitting[0]
        elif modality or layer in ("0", "1"):
            roles[part] = (
                "query" if modality == "image" or (not modality and layer == "0") else "gallery"
            )
        elif len(lengths) > 1:
            roles[part] = "query" if length_of(part) == min(lengths) else "gallery"
        else:
            taken = list(roles.values())
            roles[part] = "query" if taken.count("query") <= taken.count("gallery") else "gallery"
    if (
        "gallery" in roles.values()
        and "query" not in roles.values()
        and len(vectors) == 1 == len(unplaced)
    ):
        roles[vectors[0]] = "query"

    sizes = {side: {length_of(p) for p, role in roles.items() if role == side} for side in SIDES}
    return roles | _companions(
        {p: kind for p, kind in kinds.items() if p not in roles}, sizes, roles
    )


def _feature_kind(part: Part, parts: Sequence[Part]) -> str:
    kind, numbers = clues_of(part).kind, numbers_of(part)
    is_grid = numbers is not None and min(numbers.shape) > 1
    indices = (
        numbers is not None
        and is_grid
        and is_whole_numbers(numbers)
        and numbers[:200].min() >= -1
        and numbers[:200].max() > 1
    )
    if (
        indices
        and kind in (None, "ids")
        and not clues_of(part).side
        and (kind or numbers.dtype.itemsize > 1)
    ):  # type: ignore[union-attr]
        if min(numbers.shape) <= 3 and not kind:  # type: ignore[union-attr]
            return "truth"
        if kind or numbers[:200].max() > 255:  # type: ignore[index]
            return "ranked"
    if kind == "scores":
        return UNUSED if part.member else "vectors"
    if kind:
        return kind
    if numbers is None or not is_grid:
        wide = isinstance(part.content, Table) and part.content.width > 2 and not _has_labels(part)
        return "vectors" if wide else "list"
    accompanies = any(other is not part and length_of(other) == len(numbers) for other in parts)
    path_list = isinstance(part.content, Table) and not is_number(part.content.head(2)[-1][0])
    return "labels" if is_sparse_bits(numbers) and (accompanies or path_list) else "vectors"


def _has_labels(part: Part) -> bool:
    cells = [cell for row in part.content.head(20) for cell in row if cell]
    return sum("." in cell and is_number(cell) for cell in cells) < len(cells) / 4


def _companions(
    kinds: dict[Part, str], sizes: dict[str, set[int]], placed: Chosen
) -> dict[Part, str]:
    """Roles for what comes with scores or features. A "list" is labels or ground truth."""
    lists = [part for part, kind in kinds.items() if kind == "list"]
    flat = [
        p
        for p in lists
        if not isinstance(p.content, Mapping) and length_of(p) in sizes["query"] | sizes["gallery"]
    ]
    has_labels = "labels" in kinds.values() or any(
        role.endswith("labels") for role in placed.values()
    )
    alone = bool(sizes["query"]) and not sizes["gallery"]
    for part in lists:
        is_labels = part in flat and (has_labels or alone or len(flat) > 1)
        stray = bool(part.member) and part not in flat and not isinstance(part.content, Mapping)
        kinds[part] = "labels" if is_labels else UNUSED if stray else "truth"

    roles: dict[Part, str] = {}
    for part, kind in sorted(
        kinds.items(), key=lambda item: (clues_of(item[0]).side is None, item[0] in lists)
    ):
        taken = [*placed.values(), *roles.values()]
        if kind == "truth":
            # One ground truth serves all systems, unless each bundle brings its own.
            shared = [
                p
                for p, role in {**placed, **roles}.items()
                if role == "truth" and (not p.member or p.file == part.file)
            ]
            roles[part] = UNUSED if shared else kind
        elif kind in _OF_SIDES:
            fitting = [side for side in SIDES if length_of(part) in sizes[side]] or list(SIDES)
            named = clues_of(part).side
            if len(fitting) == 1 and sizes["gallery"] and (named is None or "scores" in taken):
                named = fitting[0]
            if named is None and (modality := clues_of(part).modality) and len(fitting) == 2:
                named = SIDES[modality == "text"]
            if (
                named is None
                and not sizes["query"]
                and len({length_of(p) for p in kinds if kinds[p] == kind}) > 1
            ):
                named = SIDES[
                    length_of(part) > min(length_of(p) for p in kinds if kinds[p] == kind)
                ]
            roles[part] = (
                f"{named or min(fitting, key=lambda side: taken.count(f'{side}_{kind}'))}_{kind}"
            )
    return roles
