"""Guess the roles of arrays: scores or features, and the labels and truth that come with them."""

import re
from collections.abc import Mapping, Sequence

from ..io.neighbours import Neighbours, are_indices
from ..io.parts import Part
from ..io.table import Table, is_number
from .clues import (
    SIDES,
    Roles,
    clues_of,
    grid_of,
    is_sparse_bits,
    is_whole_numbers,
    length_of,
    own_name,
    own_words,
)
from .paths import located

Sizes = dict[str, set[int]]  # the numbers of items that each side is known to have

_OF_SIDES = ("labels", "ids", "cameras")
_LIST = "list"  # labels or ground truth: the company that it keeps decides
_BACKWARDS = re.compile("t2[iv]|te?xt.?(2|to).?(im|vid)", re.I)
_LARGEST_BYTE = 255


def matrix_roles(parts: Sequence[Part], roles: Roles) -> Roles:
    unnamed = [part for part in parts if clues_of(part).kind in (None, "vectors")]
    grids = {part: grid for part in unnamed if (grid := grid_of(part)) is not None}
    scores = [
        part
        for part in parts
        if clues_of(part).kind == "scores" or (part in unnamed and _has_decimals(part))
    ]
    if grids and not scores and "scores" not in roles.values():
        scores = [max(grids, key=lambda part: (not is_sparse_bits(grids[part]), grids[part].size))]
    known = [*scores, *(part for part, role in roles.items() if role == "scores")]
    shapes = {grid.shape for part in known if (grid := grid_of(part)) is not None}
    scores += [p for p, grid in grids.items() if grid.shape in shapes and not is_sparse_bits(grid)]

    backwards = {part for part in scores if is_backwards(part)}
    has_forwards = len(backwards) < len({*known, *scores})
    roles |= {
        part: "reverse" if part in backwards and has_forwards else "scores" for part in scores
    }
    forwards = [
        g.shape for p, role in roles.items() if role == "scores" and (g := grid_of(p)) is not None
    ]
    sizes = {side: {shape[axis] for shape in forwards} for axis, side in enumerate(SIDES)}
    kinds = {part: clues_of(part).kind or _LIST for part in parts if part not in roles}
    return _with_companions(roles, kinds, sizes)


def is_backwards(part: Part) -> bool:
    """True for a matrix that is named as text to image."""
    return _BACKWARDS.search(own_name(part)) is not None


def lists_indices(part: Part, beyond: int = _LARGEST_BYTE) -> bool:
    """True for rows of distinct whole numbers, too large to be features or distances."""
    grid = grid_of(part)
    if grid is None or grid.shape[1] <= 3 or not is_whole_numbers(grid):
        return False
    return bool(grid[:200].max() > beyond) and are_indices(grid)


def feature_roles(parts: Sequence[Part], roles: Roles) -> Roles:
    kinds = {part: _feature_kind(part, [*parts, *roles]) for part in parts}
    roles |= {part: kind for part, kind in kinds.items() if kind == "ranked"}
    vectors = [part for part, kind in kinds.items() if kind == "vectors"]
    roles |= {part: side for part in vectors if (side := clues_of(part).side)}

    sizes = _sizes(roles)
    for part, kind in kinds.items():
        if kind == "labels" and (side := clues_of(part).side):
            sizes[side].add(length_of(part))
    unplaced = [part for part in vectors if part not in roles]
    for part in unplaced:
        roles[part] = _side_of(part, unplaced, sizes, list(roles.values()))
    if len(unplaced) == 1 and "query" not in roles.values() and not all(sizes.values()):
        roles[unplaced[0]] = "query"  # one set, to search itself
    return _with_companions(
        roles, {p: kind for p, kind in kinds.items() if p not in roles}, _sizes(roles)
    )


def _sizes(roles: Roles) -> Sizes:
    return {
        side: {length_of(part) for part, role in roles.items() if role == side} for side in SIDES
    }


def _side_of(part: Part, unplaced: list[Part], sizes: Sizes, taken: list[str]) -> str:
    """For features whose name gives no side."""
    fitting = [side for side in SIDES if length_of(part) in sizes[side]]
    if len(fitting) == 1 and all(sizes.values()):
        return fitting[0]
    if modality := clues_of(part).modality:
        return SIDES[modality == "text"]
    if (layer := part.member.rpartition(":")[2]) in ("0", "1"):
        return SIDES[int(layer)]
    if len(lengths := {length_of(other) for other in unplaced}) > 1:
        return SIDES[length_of(part) > min(lengths)]
    return min(SIDES, key=taken.count)


def _feature_kind(part: Part, everything: Sequence[Part]) -> str:
    clues, grid = clues_of(part), grid_of(part)
    if isinstance(part.content, Neighbours) and part.content.are_results:
        return "ranked"
    if clues.kind in (None, "scores", "ids") and (role := _role_of_indices(part, everything)):
        return role
    if "learn" in own_words(part) and any("base" in own_words(other) for other in everything):
        return "training"  # a benchmark's third set, which is not searched
    if (
        grid is not None
        and clues.kind in (None, "ids")
        and not clues.side
        and is_whole_numbers(grid)
    ):
        top = grid[:200]
        if top.min() >= -1 and top.max() > 1:
            if clues.kind or (top.max() > _LARGEST_BYTE and min(grid.shape) > 3):
                return "ranked"
            if min(grid.shape) <= 3:
                return "truth"
    if clues.kind:
        return clues.kind
    if grid is None:
        return "vectors" if _has_decimals(part) else _LIST
    if not is_sparse_bits(grid) or part.member.isdecimal():
        return "vectors"
    return (
        "labels"
        if any(o is not part and length_of(o) == len(grid) for o in everything)
        else "vectors"
    )


def _role_of_indices(part: Part, everything: Sequence[Part]) -> str | None:
    """Lists of indices are what a search returned if there is ground truth as well."""
    is_listed = isinstance(part.content, Neighbours)
    others = [other for other in everything if other is not part]
    if is_named_as_truth(part):
        return "truth"
    if any(map(is_named_as_truth, others)):
        return "ranked" if is_listed or lists_indices(part, beyond=1) else None
    if any(clues_of(other).kind == "labels" for other in others):
        return "ranked" if is_listed else None
    has_features = any(map(_has_decimals, others))
    return "truth" if is_listed or (has_features and lists_indices(part)) else None


def is_named_as_truth(part: Part) -> bool:
    """What a search returned has no telling name of its own, so its file's counts."""
    by_file = isinstance(part.content, Neighbours) and clues_of(Part(part.file, None)).kind
    return "truth" in (clues_of(part).kind, by_file)


def _has_decimals(part: Part) -> bool:
    """True for scores and features, even those with a fault that their message will explain."""
    if (grid := grid_of(part)) is not None:
        return not is_whole_numbers(grid)
    content = part.content
    if isinstance(content, Table):
        cells = (
            [cell for row in content.head(20) for cell in row if cell] if content.width > 1 else []
        )
        return (
            sum(bool(re.search("[.,]0*[1-9]", c)) and is_number(c) for c in cells) > len(cells) / 4
        )
    while isinstance(content, list) and content:
        content = content[0]
    return isinstance(content, float) and not content.is_integer()


def _with_companions(roles: Roles, kinds: dict[Part, str], sizes: Sizes) -> Roles:
    """Add the roles of labels, ids, cameras and ground truth."""
    lists = [part for part, kind in kinds.items() if kind == _LIST]
    lengths = sizes["query"] | sizes["gallery"]
    fitting = [p for p in lists if _has_an_entry_each(p, lengths)]
    labelled = "labels" in kinds.values() or any(role.endswith("labels") for role in roles.values())
    one_set = bool(sizes["query"]) and not sizes["gallery"]
    for part in lists:
        if part in fitting and (labelled or one_set or len(fitting) > 1):
            kinds[part] = "labels"
        elif part in fitting or not part.member or isinstance(part.content, Mapping):
            kinds[part] = "truth"

    # Those whose names say most choose first.
    for part in sorted(kinds, key=lambda part: (clues_of(part).side is None, part in lists)):
        kind = kinds[part]
        if kind in _OF_SIDES:
            alike = [other for other in kinds if kinds[other] == kind]
            taken = [
                role.removesuffix(f"_{kind}") for role in roles.values() if role.endswith(kind)
            ]
            roles[part] = f"{_companion_side(part, alike, sizes, taken)}_{kind}"
        elif kind == "truth":
            # One ground truth serves all systems, unless each bundle brings its own.
            others = [other for other, role in roles.items() if role == "truth"]
            (path, member), places = located(part), map(located, others)
            if all(member and inner and other != path for other, inner in places):
                roles[part] = kind
    return roles


def _has_an_entry_each(part: Part, lengths: set[int]) -> bool:
    content = part.content
    if isinstance(content, Table) and length_of(part) - 1 in lengths:
        # Its header is in words of its own, above classes that repeat.
        classes = content.texts(content.width - 1).to_pylist()[1:]
        if len(set(classes)) < len(classes) and not any(map(is_number, classes[:50])):
            return True
    return not isinstance(content, Mapping) and length_of(part) in lengths


def _companion_side(part: Part, alike: list[Part], sizes: Sizes, taken: list[str]) -> str:
    clues = clues_of(part)
    fitting = [side for side in SIDES if length_of(part) in sizes[side]]
    fitting = fitting or [side for side in SIDES if _has_an_entry_each(part, sizes[side])]
    if len(fitting) == 1 and (clues.side is None or all(sizes.values())):
        return fitting[0]
    if clues.side or clues.modality:
        return clues.side or SIDES[clues.modality == "text"]
    if not fitting and len(lengths := {length_of(other) for other in alike}) > 1:
        return SIDES[length_of(part) > min(lengths)]
    return min(SIDES, key=taken.count)
