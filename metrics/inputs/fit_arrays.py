"""Fit arrays together by their shapes: scores or features, and their labels, ids and truth."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from ..conventions import Conventions
from ..io.logs import Log
from ..io.neighbours import Neighbours
from ..io.parts import Part
from ..io.schema import is_named
from ..io.table import Table, id_of, is_number
from ..sources.base import Source
from .name_hints import SIDES, hints_of, is_backwards, located, own_words
from .roles import NAMED, RELEVANCE, Roles
from .shapes import (
    LARGEST_BYTE,
    grid_of,
    has_decimals,
    is_faulty_grid,
    is_sparse_bits,
    is_whole_numbers,
    labels_of,
    length_of,
    lists_indices,
)
from .systems import System, matched_systems

Sizes = dict[str, set[int]]  # the numbers of items that each side is known to have

_OF_SIDES = ("labels", "ids", "cameras")
_LIST = "list"  # labels, ids, ground truth or a stray: its values and its company decide
_SUMMARY_SIDE = 8  # a table this narrow or short, beside a larger one, sums something up
_SAMPLE = 200
_FAIR_SHARE = 0.2  # of the first results are right, which is no accident


def matrix_roles(parts: Sequence[Part], roles: Roles) -> Roles:
    scores = _matrices(parts, [part for part, role in roles.items() if role == "scores"])
    backwards = {part for part in scores if is_backwards(part)}
    has_forwards = len(backwards) < len(scores) or "scores" in roles.values()
    roles = roles | {p: "reverse" if p in backwards and has_forwards else "scores" for p in scores}
    shapes = _shapes([part for part, role in roles.items() if role == "scores"])
    sizes = {side: {shape[axis] for shape in shapes} for axis, side in enumerate(SIDES)}
    kinds = {part: hints_of(part).kind or _LIST for part in parts if part not in roles}
    roles = _with_companions(roles, kinds, sizes)
    if len(shapes) > 1:  # an unnamed array is a stray if it fails where those of other shapes fit
        systems = matched_systems(roles, {}).values()
        sound = _shapes([system.parts[0][1] for system in systems if system.built()])
        strays = [
            p for p in scores if sound and not _is_named_matrix(p) and not _has_shape(p, sound)
        ]
        roles = {part: role for part, role in roles.items() if part not in strays}
    if not any(role in RELEVANCE for role in roles.values()):
        roles |= {p: "scores" for p, kind in kinds.items() if kind == _LIST and _has_a_diagonal(p)}
    return roles


def _has_a_diagonal(part: Part) -> bool:
    """True for scores of a shape of their own, which plainly find the items that are assumed."""
    grid = grid_of(part)
    if grid is None or min(grid.shape) <= _SUMMARY_SIDE or is_whole_numbers(grid):
        return False
    source = System((("scores", part),)).built()
    return source is not None and share_of_first_hits(source) >= max(
        _FAIR_SHARE, 4 / min(grid.shape)
    )


def _shapes(parts: Sequence[Part]) -> set[tuple[int, ...]]:
    return {grid.shape for part in parts if (grid := grid_of(part)) is not None}


def _has_shape(part: Part, shapes: set[tuple[int, ...]]) -> bool:
    """True also if it is transposed; and for a faulty table of about that size."""
    if (grid := grid_of(part)) is not None:
        return grid.shape in shapes or grid.shape[::-1] in shapes
    return any(0 <= len(part.content) - height <= 1 for height, _ in shapes)


def _is_named_matrix(part: Part) -> bool:
    return hints_of(part).kind == "scores" or is_backwards(part)


def _matrices(parts: Sequence[Part], chosen: Sequence[Part]) -> list[Part]:
    grids = {part: grid for part in parts if (grid := grid_of(part)) is not None}
    tables = [part for part in parts if part in grids or is_faulty_grid(part)]
    named = [part for part in tables if hints_of(part).kind == "scores"]
    unnamed = [part for part in tables if hints_of(part).kind in (None, "vectors")]
    likely = [part for part in unnamed if has_decimals(part)]
    if not (named or chosen or likely):
        whole = [part for part in unnamed if part in grids]
        if not whole:
            return [part for part in parts if hints_of(part).kind == "scores" or has_decimals(part)]
        likely = [max(whole, key=lambda part: (not is_sparse_bits(grids[part]), grids[part].size))]

    shapes = _shapes([*named, *chosen])
    lengths = {length_of(part) for part in parts if hints_of(part).kind in ("truth", "labels")}
    if not shapes:
        widest = max((min(shape) for shape in _shapes(likely)), default=0)
        shapes = {
            shape for shape in _shapes(likely) if min(shape) >= min(widest, _SUMMARY_SIDE + 1)
        }
    shapes |= {shape for shape in _shapes(likely) if shape[0] in lengths - {s[0] for s in shapes}}
    alike = [p for p in likely if not shapes or _has_shape(p, shapes)]
    alike += [
        p
        for p in unnamed
        if p in grids and grids[p].shape in shapes and not is_sparse_bits(grids[p])
    ]
    return [part for part in parts if part in (*named, *alike)]


def feature_roles(parts: Sequence[Part], roles: Roles) -> Roles:
    kinds = {part: _feature_kind(part, [*parts, *roles]) for part in parts}
    roles = roles | {part: kind for part, kind in kinds.items() if kind == "ranked"}
    vectors = _features(kinds, roles)
    roles |= {part: side for part in vectors if (side := hints_of(part).side)}

    sizes = _sizes(roles)
    for part, kind in kinds.items():
        if kind == "labels" and (side := hints_of(part).side):
            sizes[side].add(length_of(part))
    unplaced = [part for part in vectors if part not in roles]
    for part in unplaced:
        roles[part] = _side_of(part, unplaced, sizes, list(roles.values()))
    if len(unplaced) == 1 and "query" not in roles.values() and not all(sizes.values()):
        roles[unplaced[0]] = "query"  # one set, to search itself
    return _with_companions(
        roles, {p: kind for p, kind in kinds.items() if p not in roles}, _sizes(roles)
    )


def _features(kinds: dict[Part, str], roles: Roles) -> list[Part]:
    """Return the arrays that are named so, or fit each other and the labels; and their like."""
    candidates = [part for part, kind in kinds.items() if kind == "vectors"]
    chosen = [part for part, role in roles.items() if role in SIDES]
    candidates = _without_summaries(candidates, chosen)
    grids = {part: grid for part in (*chosen, *candidates) if (grid := grid_of(part)) is not None}
    labels = [p for p, kind in (kinds | roles).items() if kind.endswith("labels")]
    lengths = {length_of(part) - header for part in labels for header in (0, 1)}

    def width(part: Part) -> int:
        """MATLAB stores an item in each column."""
        height, width = map(int, grids[part].shape)
        return height if width in lengths and height not in lengths else width

    def has_partner(part: Part) -> bool:
        return any(other is not part and width(other) == width(part) for other in grids)

    def is_labelled(part: Part) -> bool:
        return not lengths.isdisjoint(grids[part].shape)

    def has_side(part: Part) -> bool:
        return bool(hints_of(part).side or hints_of(part).modality)

    named = [part for part in candidates if hints_of(part).kind == "vectors"]
    paired = [part for part in grids if has_partner(part)]
    sure = [part for part in (*chosen, *named) if part in grids]
    sure += filter(is_labelled if lengths else has_side, paired)
    sure = sure or [*filter(is_labelled, grids)] or paired
    if not sure:
        return [] if "ranked" in roles.values() else candidates
    widths, heights = {width(part) for part in sure}, {len(grids[part]) for part in sure}
    is_one_set = len(heights) == 1 and bool(lengths)

    def belongs(part: Part) -> bool:
        if part not in grids:
            return part in named or (has_side(part) and len(widths) == len(sure))
        is_partner = has_side(part) and len(sure) == 1 and (is_labelled(part) or not lengths)
        return width(part) in widths or is_partner or (is_one_set and len(grids[part]) in heights)

    return [*filter(belongs, candidates)]


def _without_summaries(parts: Sequence[Part], chosen: Sequence[Part]) -> list[Part]:
    """A few columns of numbers beside wide arrays are a history or a summary, unless named so."""
    shapes = [shape for shape in _shapes([*parts, *chosen]) if min(shape) > _SUMMARY_SIDE]
    heights = {height for height, _ in shapes}

    def is_summary(part: Part) -> bool:
        grid = grid_of(part)
        if not shapes or grid is None or hints_of(part).kind == "vectors":
            return False
        return min(grid.shape) <= _SUMMARY_SIDE and len(grid) not in heights and has_decimals(part)

    return [part for part in parts if not is_summary(part)]


def _sizes(roles: Roles) -> Sizes:
    return {
        side: {length_of(part) for part, role in roles.items() if role == side} for side in SIDES
    }


def _side_of(part: Part, unplaced: list[Part], sizes: Sizes, taken: list[str]) -> str:
    """For features whose name gives no side."""
    fitting = [side for side in SIDES if length_of(part) in sizes[side]]
    if len(fitting) == 1 and all(sizes.values()):
        return fitting[0]
    if modality := hints_of(part).modality:
        return SIDES[modality == "text"]
    if (layer := part.member.rpartition(":")[2]) in ("0", "1"):
        return SIDES[int(layer)]
    if len(lengths := {length_of(other) for other in unplaced}) > 1:
        return SIDES[length_of(part) > min(lengths)]
    return min(SIDES, key=taken.count)


def _feature_kind(part: Part, everything: Sequence[Part]) -> str:
    hints, grid = hints_of(part), grid_of(part)
    if isinstance(part.content, Neighbours) and part.content.are_results:
        return "ranked"
    if hints.kind in (None, "scores", "ids") and (role := _role_of_indices(part, everything)):
        return role
    if "learn" in own_words(part) and any("base" in own_words(other) for other in everything):
        return "training"  # a benchmark's third set, which is not searched
    if (
        grid is not None
        and hints.kind in (None, "ids")
        and not hints.side
        and is_whole_numbers(grid)
    ):
        top = grid[:200]
        if top.min() >= -1 and top.max() > 1:
            if hints.kind or (top.max() > LARGEST_BYTE and min(grid.shape) > 3):
                return "ranked"
            if min(grid.shape) <= 3:
                return "truth"
    if hints.kind:
        return hints.kind
    if grid is None:
        return "vectors" if is_faulty_grid(part) else _LIST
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
    if any(hints_of(other).kind == "labels" for other in others):
        return "ranked" if is_listed else None
    has_features = any(map(has_decimals, others))
    return "truth" if is_listed or (has_features and lists_indices(part)) else None


def is_named_as_truth(part: Part) -> bool:
    """What a search returned has no telling name of its own, so its file's counts."""
    by_file = isinstance(part.content, Neighbours) and hints_of(Part(part.file, None)).kind
    return "truth" in (hints_of(part).kind, by_file)


def _with_companions(roles: Roles, kinds: dict[Part, str], sizes: Sizes) -> Roles:
    """Add the roles of labels, ids, cameras and ground truth, and give strays none."""
    lists = [part for part, kind in kinds.items() if kind == _LIST and not has_decimals(part)]
    said = kinds | roles
    if "truth" not in said.values():
        named = [part for part, kind in said.items() if kind.endswith("labels")]
        kinds |= dict.fromkeys(_unnamed_labels(lists, named, roles, sizes), "labels")
    if not any(kind.endswith("ids") for kind in said.values()):
        kinds |= {p: "ids" for p in lists if kinds[p] == _LIST and _names_one_side(p, sizes)}

    # Those whose names say most choose first.
    for part in sorted(kinds, key=lambda part: (hints_of(part).side is None, part in lists)):
        kind = kinds[part]
        if kind in _OF_SIDES and (kind != "ids" or _may_be_ids(part, sizes)):
            alike = [other for other in kinds if kinds[other] == kind]
            taken = [
                role.removesuffix(f"_{kind}") for role in roles.values() if role.endswith(kind)
            ]
            roles[part] = f"{_companion_side(part, alike, sizes, taken)}_{kind}"
    chosen = [located(part) for part, role in roles.items() if role == "truth"]
    for part in (part for part, kind in kinds.items() if kind == "truth"):
        # The one that the user chose serves all systems, unless each bundle brings its own.
        path, member = located(part)
        if all(member and inner and other != path for other, inner in chosen):
            roles[part] = "truth"
    if not any(role == "truth" or role.endswith("labels") for role in roles.values()):
        free = [part for part in lists if part not in roles]
        roles |= dict.fromkeys(_unnamed_truths(free, roles, sizes), "truth")
    return roles


def _may_be_ids(part: Part, sizes: Sizes) -> bool:
    """Class names and the ids of another split fit neither side, and are far from it."""
    lengths = sizes["query"] | sizes["gallery"]
    return not lengths or any(abs(length_of(part) - n) <= 1 for n in lengths) or not length_of(part)


def _names_one_side(part: Part, sizes: Sizes) -> bool:
    """True for as many distinct words as one side has items."""
    fitting = [side for side in SIDES if length_of(part) in sizes[side]]
    has_side = len(fitting) == 1 or (fitting and (hints_of(part).side or hints_of(part).modality))
    return bool(has_side) and _are_names(part)


def _are_names(part: Part) -> bool:
    labels = labels_of(part)
    if labels is None or labels.ids is not None or labels.label.dtype.kind != "U":
        return False
    return len(np.unique(labels.label)) == len(labels.label) == labels.size


def _classes(part: Part) -> set[str]:
    labels = labels_of(part)
    return set(np.unique(labels.label).astype(str)) if labels else set()


def _unnamed_labels(
    lists: Sequence[Part], named: Sequence[Part], roles: Roles, sizes: Sizes
) -> list[Part]:
    """Return the lists whose classes are those of a list for the other side."""
    lengths = sizes["query"] | sizes["gallery"]
    is_one_set = bool(sizes["query"]) and not sizes["gallery"]
    serves_both = named and len(lengths) == 1 and hints_of(named[0]).side is None
    if len(named) > 1 or (named and is_one_set) or serves_both:
        return []
    fitting = [p for p in lists if _has_an_entry_each(p, lengths) and not _counts_rows(p)]
    if is_one_set:
        return [
            p for p in fitting if len(_classes(p)) < length_of(p) or length_of(p) not in lengths
        ]

    def go_together(one: Part, other: Part) -> bool:
        if (_are_names(one) and _are_names(other)) or (one.member and one.member == other.member):
            return False
        mine, theirs = _classes(one), _classes(other)
        are_two_sides = one is not other and (
            len(lengths) == 1 or length_of(one) != length_of(other)
        )
        return are_two_sides and 2 * len(mine & theirs) > min(len(mine), len(theirs))

    return [p for p in fitting if any(go_together(p, other) for other in named or fitting)]


def _counts_rows(part: Part) -> bool:
    labels = labels_of(part)
    return labels is not None and labels.width is None and np.array_equal(labels.label, labels.item)


def _unnamed_truths(lists: Sequence[Part], roles: Roles, sizes: Sizes) -> list[Part]:
    """Return the lists that fit as ground truth; or else those that look like it, and must fail."""
    lengths = sizes["query"] | sizes["gallery"]
    likely = [part for part in lists if _looks_like_truth(part, lengths)]
    if not likely or not any(role in NAMED for role in roles.values()):
        return likely

    def first_hits(roles: Roles) -> float | None:
        sources = (system.built() for system in matched_systems(roles, {}).values())
        return next(map(share_of_first_hits, filter(None, sources)), None)

    assumed = first_hits(roles) or 0
    shares = {part: first_hits(roles | {part: "truth"}) for part in likely}
    if assumed >= _FAIR_SHARE:  # so a list that does far worse, or is flawless, is something else
        shares = {
            p: s
            for p, s in shares.items()
            if s is None or assumed / 2 <= s < 1 or s == assumed or not is_flat(p)
        }
    return [part for part, share in shares.items() if share is not None] or list(shares)


def share_of_first_hits(source: Source) -> float:
    """Return how many of the first queries have a relevant item on top."""
    rows = slice(0, min(source.tiles()[0].stop, _SAMPLE))
    grades = np.concatenate([lists.grade for lists in source.lists(rows, Conventions(), 1)])
    return float(np.mean(grades > 0)) if len(grades) else 0.0


def is_flat(part: Part) -> bool:
    """True for one number for each query, as ranks and predictions are too."""
    labels = labels_of(part)
    if labels is None or labels.width is not None or labels.ids is not None:
        return False
    return labels.label.dtype.kind == "i" and len(labels.label) == labels.size


def _looks_like_truth(part: Part, lengths: set[int]) -> bool:
    """True for whole numbers or ids, with an entry for each query or a pair for most."""
    content = part.content
    if not hasattr(content, "__len__") or getattr(content, "ndim", 1) == 0:
        return False
    if is_flat(part):
        return not lengths or any(abs(length_of(part) - length) <= 1 for length in lengths)
    if part.listing and (
        part.listing.path
        or ({"query", "doc"} <= part.listing.roles.keys() and is_named(part.listing.table))
    ):
        return True
    is_long = 2 * len(content) >= min(lengths, default=0)
    if isinstance(content, Mapping):
        kinds = {type(value) for value in islice(content.values(), _SAMPLE)}
        are_ids = all(any(map(str.isdigit, id_of(key))) for key in islice(content, _SAMPLE))
        if kinds <= {list, dict}:
            return are_ids or is_long
        return len(kinds) == 1 and is_long and (are_ids or len(content) in lengths)
    if not is_long or isinstance(content, Log):
        return False
    if isinstance(content, Table):
        cells = [cell for row in content.head(20)[1:] for cell in row if cell]
        is_setting = any(re.search(r":$|: |=", cell) for cell in cells)
        return not is_setting and all(re.search(r"\d", cell) for cell in cells)
    return not isinstance(content, np.ndarray) or content.ndim <= 2


def _has_an_entry_each(part: Part, lengths: set[int]) -> bool:
    content = part.content
    if isinstance(content, Table) and length_of(part) - 1 in lengths:
        # Its header is in words of its own, above classes that repeat.
        classes = content.texts(content.width - 1).to_pylist()[1:]
        if len(set(classes)) < len(classes) and not any(map(is_number, classes[:50])):
            return True
    return not isinstance(content, Mapping) and length_of(part) in lengths


def _companion_side(part: Part, alike: list[Part], sizes: Sizes, taken: list[str]) -> str:
    hints = hints_of(part)
    fitting = [side for side in SIDES if length_of(part) in sizes[side]]
    fitting = fitting or [side for side in SIDES if _has_an_entry_each(part, sizes[side])]
    if len(fitting) == 1 and (hints.side is None or all(sizes.values())):
        return fitting[0]
    if hints.side or hints.modality:
        return hints.side or SIDES[hints.modality == "text"]
    if not fitting and len(lengths := {length_of(other) for other in alike}) > 1:
        return SIDES[length_of(part) > min(lengths)]
    return min(SIDES, key=taken.count)
