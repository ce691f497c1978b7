"""Find the score matrices or the features among some arrays, by shape and then by name."""

from collections.abc import Sequence

from ..io.neighbours import Neighbours
from ..io.parts import Part
from ..io.table import Table
from .fit_companions import (
    FAIR_SHARE,
    LIST,
    Sizes,
    is_named_as_truth,
    share_of_first_hits,
    sizes_of,
    with_companions,
)
from .name_hints import SIDES, SPLIT_WORDS, hints_of, is_backwards, own_words
from .roles import RELEVANCE, Roles
from .shapes import (
    LARGEST_BYTE,
    grid_of,
    has_decimals,
    is_by_product,
    is_faulty_grid,
    is_sparse_bits,
    is_whole_numbers,
    length_of,
    lists_indices,
)
from .systems import System, matched_systems

_SUMMARY_SIDE = 8  # a table this narrow or short, beside a larger one, sums something up


def matrix_roles(parts: Sequence[Part], roles: Roles) -> Roles:
    scores = _matrices(parts, [part for part, role in roles.items() if role == "scores"])
    backwards = {part for part in scores if is_backwards(part)}
    has_forwards = len(backwards) < len(scores) or "scores" in roles.values()
    roles = roles | {p: "reverse" if p in backwards and has_forwards else "scores" for p in scores}
    shapes = _shapes([part for part, role in roles.items() if role == "scores"])
    kinds = {part: hints_of(part).kind or LIST for part in parts if part not in roles}
    roles = with_companions(roles, kinds)
    if len(shapes) > 1:  # an unnamed array is a stray if it fails where those of other shapes fit
        systems = matched_systems(roles, {}).values()
        sound = _shapes([system.parts[0][1] for system in systems if system.built()])
        strays = [
            p for p in scores if sound and not _is_named_matrix(p) and not _has_shape(p, sound)
        ]
        roles = {part: role for part, role in roles.items() if part not in strays}
    if not any(role in RELEVANCE for role in roles.values()):
        roles |= {p: "scores" for p, kind in kinds.items() if kind == LIST and _has_a_diagonal(p)}
    return roles


def _has_a_diagonal(part: Part) -> bool:
    """True for scores of a shape of their own, which plainly find the items that are assumed."""
    grid = grid_of(part)
    if grid is None or min(grid.shape) <= _SUMMARY_SIDE or is_whole_numbers(grid):
        return False
    source = System((("scores", part),)).built()
    return source is not None and share_of_first_hits(source) >= max(
        FAIR_SHARE, 4 / min(grid.shape)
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
        if p in likely or not lists_indices(p, beyond=_SUMMARY_SIDE)  # such as an argsort
    ]
    return [part for part in parts if part in (*named, *alike)]


def feature_roles(parts: Sequence[Part], roles: Roles) -> Roles:
    kinds = {
        part: _feature_kind(part, [*parts, *roles], "truth" in roles.values()) for part in parts
    }
    roles = roles | {part: kind for part, kind in kinds.items() if kind == "ranked"}
    vectors = _features(kinds, roles)
    if not _are_splits_of_pairs(vectors, kinds | roles):
        roles |= {part: side for part in vectors if (side := hints_of(part).side)}

    sizes = sizes_of(roles)
    for part, kind in kinds.items():
        if kind == "labels" and (side := hints_of(part).side):
            sizes[side].add(length_of(part))
    unplaced = [part for part in vectors if part not in roles]
    for part in unplaced:
        roles[part] = _side_of(part, unplaced, sizes, list(roles.values()))
    if len(unplaced) == 1 and "query" not in roles.values() and not all(sizes.values()):
        roles[unplaced[0]] = "query"  # one set, to search itself
    return with_companions(roles, {p: kind for p, kind in kinds.items() if p not in roles})


def _are_splits_of_pairs(vectors: Sequence[Part], kinds: dict[Part, str]) -> bool:
    """With no labels, test and train are two sets of pictures and texts, and not two sides."""
    modalities: dict[str | None, set[str | None]] = {}
    for part in vectors:
        if hints_of(part).side and not own_words(part) & SPLIT_WORDS:
            return False
        modalities.setdefault(hints_of(part).side, set()).add(hints_of(part).modality)
    are_pairs = all(len(of_side) == 2 and "text" in of_side for of_side in modalities.values())
    return are_pairs and not any(kind.endswith("labels") for kind in kinds.values())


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
        has_labelled_pair = sum(map(is_labelled, paired)) > 1
        if has_labelled_pair and not (is_labelled(part) or has_side(part) or part in named):
            return False  # such as a codebook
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


def _side_of(part: Part, unplaced: list[Part], sizes: Sizes, taken: list[str]) -> str:
    """Return the side of some features whose name gives none."""
    fitting = [side for side in SIDES if length_of(part) in sizes[side]]
    if len(fitting) == 1 and all(sizes.values()):
        return fitting[0]
    if modality := hints_of(part).modality:
        return "gallery" if modality == "text" else "query"
    if (layer := part.member.rpartition(":")[2]) in ("0", "1"):
        return SIDES[int(layer)]
    if len(lengths := {length_of(other) for other in unplaced}) > 1:
        return "gallery" if length_of(part) > min(lengths) else "query"
    return min(SIDES, key=taken.count)


def _feature_kind(part: Part, everything: Sequence[Part], has_truth: bool) -> str:
    hints = hints_of(part)
    grid = grid_of(part)
    if isinstance(part.content, Neighbours) and part.content.are_results:
        return "ranked"
    if is_by_product(part):
        return "stray"
    may_be_indices = hints.kind in (None, "scores", "ids") or lists_indices(part)
    if may_be_indices and (role := _role_of_indices(part, everything, has_truth)):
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
    if grid is not None and hints.side and isinstance(part.content, Table):
        has_two_numbers = grid.shape[1] == 2 and is_whole_numbers(grid)
        if has_two_numbers and part.content.width > 2:  # a path, a person and a camera
            return "labels"
    if grid is None:
        return "vectors" if is_faulty_grid(part) else LIST
    if not is_sparse_bits(grid) or part.member.isdecimal():
        return "vectors"
    return (
        "labels"
        if any(o is not part and length_of(o) == len(grid) for o in everything)
        else "vectors"
    )


def _role_of_indices(part: Part, everything: Sequence[Part], has_truth: bool) -> str | None:
    """Lists of indices are what a search returned if there is ground truth as well."""
    is_listed = isinstance(part.content, Neighbours)
    if is_named_as_truth(part):
        return "truth"
    if not (is_listed or lists_indices(part, beyond=1)):
        return None
    others = [other for other in everything if other is not part]
    if has_truth or any(map(is_named_as_truth, others)):
        return "ranked"
    if any(hints_of(other).kind == "labels" for other in others):
        return "ranked" if is_listed else None
    has_features = any(map(has_decimals, others))
    return "truth" if is_listed or (has_features and lists_indices(part)) else None
