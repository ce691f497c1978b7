"""Find what goes with some scores or features: their labels, ids, cameras and ground truth."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice, permutations

import numpy as np

from ..conventions import Conventions
from ..io.labels import read_labels
from ..io.logs import Log
from ..io.neighbours import Neighbours
from ..io.parts import Part
from ..io.schema import is_named
from ..io.table import Table, id_of, is_number
from ..io.texts import captioned_pictures
from ..ragged import Array, run_starts
from ..sources.base import Source
from .name_hints import SIDES, hints_of, located, own_words
from .roles import NAMED, RELEVANCE, Roles
from .shapes import grid_of, has_decimals, labels_of, length_of, lists_indices
from .systems import matched_systems

Sizes = dict[str, set[int]]  # the numbers of items that each side is known to have

LIST = "list"  # labels, ids, ground truth or a stray: its values and its company decide
FAIR_SHARE = 0.2  # of the first results are right, which is no accident
_OF_SIDES = ("labels", "ids", "cameras")
_EXACT_SEARCHES = {"exact", "flat", "brute", "bruteforce", "bf"}
_CLEAR_GAIN = 1.5
_MOST_TRIED = 4
_FEWEST_HITS = 6  # chance gives one
_SAMPLE = 200


def sizes_of(roles: Roles) -> Sizes:
    sizes = {side: {length_of(part) for part in roles if roles[part] == side} for side in SIDES}
    for part in (part for part, role in roles.items() if role == "scores"):
        if (grid := grid_of(part)) is not None:
            sizes["query"].add(grid.shape[0])
            sizes["gallery"].add(grid.shape[1])
    return sizes


def is_named_as_truth(part: Part) -> bool:
    """What a search returned has no telling name of its own, so its file's counts."""
    if hints_of(part).kind == "truth":
        return True
    if not (isinstance(part.content, Neighbours) or lists_indices(part)):
        return False
    return hints_of(Part(part.file, None)).kind == "truth" or bool(
        own_words(part) & _EXACT_SEARCHES
    )


def with_companions(roles: Roles, kinds: dict[Part, str]) -> Roles:
    """Add the roles of labels, ids, cameras and ground truth, and give strays none."""
    lists = [part for part, kind in kinds.items() if kind == LIST and not has_decimals(part)]
    if not {"truth", "labels"} & {role.rpartition("_")[2] for role in (kinds | roles).values()}:
        kinds |= dict.fromkeys(_ids_of_classes([p for p in kinds if kinds[p] == "ids"]), "labels")
    said = kinds | roles
    sizes = sizes_of(roles)
    if "truth" not in said.values():
        named = [part for part, kind in said.items() if kind.endswith("labels")]
        unnamed = _unnamed_labels(lists, named, roles, sizes)
        if named or not _fit_worse_than_pairs(unnamed, roles, sizes):
            kinds |= dict.fromkeys(unnamed, "labels")
    if not any(kind.endswith("ids") for kind in said.values()):
        kinds |= {p: "ids" for p in lists if kinds[p] == LIST and _names_one_side(p, sizes)}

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


def _ids_of_classes(ids: Sequence[Part]) -> list[Part]:
    """Return two lists of ids that repeat and share their values, as the ids of people do."""
    repeating = [part for part in ids if 0 < len(_classes(part)) < length_of(part)]
    if len(repeating) != 2 or not _share_classes(*repeating):
        return []
    first, other = (read_labels(part).label for part in repeating)
    return [] if np.array_equal(first, other) else repeating  # a picture for each of its captions


def _share_classes(part: Part, other: Part) -> bool:
    mine, theirs = _classes(part), _classes(other)
    return 2 * len(mine & theirs) > min(len(mine), len(theirs))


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

    def go_together(first: Part, other: Part) -> bool:
        if (_are_names(first) and _are_names(other)) or (
            first.member and first.member == other.member
        ):
            return False
        are_two_sides = first is not other and (
            len(lengths) == 1 or length_of(first) != length_of(other)
        )
        return are_two_sides and _share_classes(first, other)

    return [p for p in fitting if any(go_together(p, other) for other in named or fitting)]


def _fit_worse_than_pairs(lists: list[Part], roles: Roles, sizes: Sizes) -> bool:
    """Items that plainly belong together share their class, but not their ranks or lengths."""
    if len(lists) < 2 or (assumed := _first_hits(roles) or 0) < FAIR_SHARE:
        return False

    def could_be_labels(query: Part, gallery: Part) -> bool:
        labelled = _first_hits(roles | {query: "query_labels", gallery: "gallery_labels"}) or 0
        if labelled < assumed or not (is_flat(query) and is_flat(gallery)):
            return labelled >= assumed
        sides = [read_labels(part).label for part in (query, gallery)]
        longest = max(map(len, sides))
        mine, theirs = (np.repeat(side, longest // len(side)) for side in sides)
        return labelled >= _CLEAR_GAIN * assumed or np.array_equal(mine, theirs)

    pairs = permutations(lists[:_MOST_TRIED], 2)
    return not any(could_be_labels(*pair) for pair in pairs if length_of(pair[0]) in sizes["query"])


def _counts_rows(part: Part) -> bool:
    labels = labels_of(part)
    return labels is not None and labels.width is None and np.array_equal(labels.label, labels.item)


def _unnamed_truths(lists: Sequence[Part], roles: Roles, sizes: Sizes) -> list[Part]:
    """Return the lists that fit as ground truth; or else those that look like it, and must fail."""
    lengths = sizes["query"] | sizes["gallery"]
    likely = [part for part in lists if _looks_like_truth(part, lengths)]
    if not likely or not any(role in NAMED for role in roles.values()):
        return likely

    assumed = _first_hits(roles) or 0
    is_no_accident = assumed * min(lengths, default=0) >= _FEWEST_HITS

    def is_something_else(part: Part, share: float | None) -> bool:
        """Where the assumed pairs do well, so is a list that does far worse or is flawless."""
        if assumed < FAIR_SHARE or not (is_flat(part) or is_no_accident):
            return False
        if share is None:
            return is_no_accident and isinstance(part.content, np.ndarray | list)
        return share < assumed / 2 or (is_flat(part) and share == 1 and assumed < 1)

    shares = {part: _first_hits(roles | {part: "truth"}) for part in likely}
    left = [part for part in likely if not is_something_else(part, shares[part])]
    return [part for part in left if shares[part] is not None] or left


def with_implied_truth(parts: Sequence[Part], roles: Roles) -> Roles:
    """Ids, labels or captions that each name an item of the other side are the ground truth.

    So each caption names its picture, and each picture its class among the columns of logits.
    """
    sizes = sizes_of(roles)
    given = roles
    unnamed = [part for part in parts if roles.get(part) == "truth" and not is_named_as_truth(part)]
    roles = {part: role for part, role in roles.items() if part not in unnamed}
    if {"truth", "gallery_labels"} & set(roles.values()):
        return given

    def is_truth(part: Part, side: str, other: str) -> bool:
        owners = _owners(part)
        if owners is None or len(owners) not in sizes[side]:
            return False
        distinct = len(np.unique(owners))
        counts_rows = roles[part] in RELEVANCE and _counts_rows(part)
        if (distinct == len(owners) and not counts_rows) or distinct not in sizes[other]:
            return False
        if _first_hits(roles | {part: "truth"}) is not None:
            return True
        # Names that are listed nowhere else can only confirm the order that is assumed.
        in_order = np.array_equal(run_starts(owners) * distinct, np.arange(distinct) * len(owners))
        return not in_order and roles[part] not in RELEVANCE

    lists = (part for part in parts if roles.get(part, "").endswith(("ids", "labels", "texts")))
    truths = [part for part in lists if is_truth(part, *SIDES) or is_truth(part, *SIDES[::-1])]
    return roles | dict.fromkeys(truths, "truth") if truths else given


def _owners(part: Part) -> Array | None:
    if (pictures := captioned_pictures(part)) is not None:
        return np.asarray(pictures)
    labels = labels_of(part) if hints_of(part).kind else None
    return labels.label if labels and len(labels.label) == labels.size else None


def _first_hits(roles: Roles) -> float | None:
    """Return the share for the first system that these roles make, if they make any."""
    sources = (system.built() for system in matched_systems(roles, {}).values())
    return next(map(share_of_first_hits, filter(None, sources)), None)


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
    if hints.side:
        return hints.side
    if hints.modality:
        return "gallery" if hints.modality == "text" else "query"
    if not fitting and len(lengths := {length_of(other) for other in alike}) > 1:
        return "gallery" if length_of(part) > min(lengths) else "query"
    return min(SIDES, key=taken.count)
