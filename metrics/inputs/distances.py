"""What each system is ranked by: its distance, or whether a matrix's values are distances."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..errors import InputError
from ..formatting import one_of, quoted
from ..io.neighbours import Neighbours, are_indices
from ..io.parts import Part
from ..ranking.scoring import DISTANCES
from ..sources.features import is_code
from .name_hints import SIDES, own_words, words_of
from .shapes import grid_of, is_whole_numbers

Parts = Mapping[str, Part]  # of one system, by role
# For each kind of input that has a choice, what a system can be ranked by, with its title.
RANKED_BY = {
    "features": {name: distance.title for name, distance in DISTANCES.items()},
    "matrix": {"similarities": "Similarities", "distances": "Distances"},
}
_SAMPLE_ROWS = 200
_SAMPLE_QUERIES = 20
_FEWEST_STEPS = 12  # from one neighbour to the next; fewer could be in order by chance


def usual_distance(parts: Parts) -> str:
    """Return the exact neighbours' distance; else Hamming for codes; else cosine."""
    if "scores" in parts:
        return _only_distance(parts) or "similarities"
    if of_truth := _distance_of_neighbours(parts):
        return of_truth

    def is_hash(part: Part) -> bool:
        numbers = grid_of(part)
        named = {"hash", "binary"} & set(words_of(part.name))
        return bool(named) or (numbers is not None and is_code(numbers[:_SAMPLE_ROWS]))

    sides = [parts[side] for side in SIDES if side in parts]
    return _only_distance(parts) or ("hamming" if all(map(is_hash, sides)) else "cosine")


def _only_distance(parts: Parts) -> str | None:
    """Return the one that suits a system, where no other does."""
    if "scores" in parts:
        named = {"dist", "dists", "distmat", "distance", "distances"} & own_words(parts["scores"])
        return "distances" if named else None
    packed = all(_is_packed(parts[side]) for side in SIDES if side in parts)
    return "hamming" if packed and not _distance_of_neighbours(parts) else None


def _distance_of_neighbours(parts: Parts) -> str | None:
    """Return the one that their file names; or else the first by which its lists are in order."""
    if not {"truth", *SIDES} <= parts.keys():
        return None
    truth = parts["truth"].content
    if isinstance(truth, Neighbours) and truth.distance in DISTANCES:
        return truth.distance
    query, gallery, listed = (grid_of(parts[role]) for role in (*SIDES, "truth"))
    if query is None or gallery is None or listed is None or not is_whole_numbers(listed):
        return None
    fits = len(listed) == len(query) and query.shape[1] == gallery.shape[1]
    listed = listed[:_SAMPLE_QUERIES, :_SAMPLE_ROWS].astype(np.int64)
    if not (fits and listed.min() >= 0 and listed.max() < len(gallery) and are_indices(listed)):
        return None
    if listed.size - len(listed) < _FEWEST_STEPS or is_code(gallery[:_SAMPLE_ROWS]):
        return None
    queries, near = (
        query[: len(listed), None].astype(np.float64),
        gallery[listed].astype(np.float64),
    )
    with np.errstate(all="ignore"):
        products = (queries * near).sum(axis=2)
        farness = {
            "euclidean": np.square(queries - near).sum(axis=2),
            "cosine": -products / np.linalg.norm(near, axis=2),
            "dot": -products,
        }
        in_order = (name for name, far in farness.items() if (np.diff(far) >= 0).mean() > 0.99)
        return next(in_order, None)


def _is_packed(part: Part) -> bool:
    """Bytes of bits spread over all their values, where bytes that measure something bunch up."""
    numbers = grid_of(part)
    if numbers is None or numbers.dtype != np.uint8 or part.read_options.unpack_bits:
        return False
    sample = numbers[:_SAMPLE_ROWS].ravel()
    quarters = np.bincount(sample >> 6, minlength=4) / len(sample)
    named = {"packed", "hash", "binary", "ubinary", "bit", "bits"} & set(words_of(part.name))
    return bool(sample.max() > 1 and (named or quarters.min() > 0.15))


def ranked_by(kind: str, systems: Sequence[Parts], chosen: str | None) -> list[str | None]:
    """Return what was said of each system's files, else the choice if it suits, else the usual.

    A choice that suits no system was meant all the same. A system that comes ranked has None.
    """
    scored = [parts for parts in systems if parts.keys() & {"scores", "query"}]
    suits_some = any(_only_distance(parts) in (None, chosen) for parts in scored)

    def of(parts: Parts) -> str:
        for part in parts.values():
            if said := part.read_options.ranked_by:
                if said not in RANKED_BY[kind]:
                    known = one_of(list(RANKED_BY[kind]))
                    raise InputError(f"{part.name} can be ranked by {known}, not {quoted(said)}.")
                return said
        if chosen is None:
            return usual_distance(parts)
        return (_only_distance(parts) or chosen) if suits_some else chosen

    return [of(parts) if parts in scored else None for parts in systems]
