"""What each system is ranked by: its distance, or whether a matrix's values are distances."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..errors import InputError
from ..formatting import one_of, quoted
from ..io.parts import Part
from ..ranking.scoring import DISTANCES
from ..sources.features import is_code
from .clues import SIDES, grid_of, own_words, words_of

Parts = Mapping[str, Part]  # of one system, by role
# For each kind of input that has a choice, what a system can be ranked by, with its title.
RANKED_BY = {
    "features": {name: distance.title for name, distance in DISTANCES.items()},
    "matrix": {"similarities": "Similarities", "distances": "Distances"},
}
_SAMPLE_ROWS = 200


def usual_distance(parts: Parts) -> str:
    """Hamming for codes, and for files that are named as such; otherwise cosine."""
    if "scores" in parts:
        return _only_distance(parts) or "similarities"

    def is_hash(part: Part) -> bool:
        numbers = grid_of(part)
        named = {"hash", "binary"} & set(words_of(part.name))
        return bool(named) or (numbers is not None and is_code(numbers[:_SAMPLE_ROWS]))

    sides = [parts[side] for side in SIDES if side in parts]
    return _only_distance(parts) or ("hamming" if all(map(is_hash, sides)) else "cosine")


def _only_distance(parts: Parts) -> str | None:
    """The one that suits a system, where no other does."""
    if "scores" in parts:
        named = {"dist", "dists", "distmat", "distance", "distances"} & own_words(parts["scores"])
        return "distances" if named else None
    return "hamming" if all(_is_packed(parts[side]) for side in SIDES if side in parts) else None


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
    """For each system: what was said of its files, else the choice if it suits, else the usual.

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
