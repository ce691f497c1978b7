"""What the rows and the columns of a system are, such as images and texts, if its names say."""

import re
from collections.abc import Mapping

from ..io.parts import Part
from .clues import SIDES, clues_of, own_name

_SPELLINGS = {
    "image": "i|ims?|imgs?|images?",
    "video": "v|vid|videos?",
    "text": "t|te?xts?|captions?",
}
_ANY = "|".join(_SPELLINGS.values())
_ARROW = re.compile(rf"(?<![a-z])({_ANY})[\W_]?(?:2|to)[\W_]?({_ANY})(?![a-z])")


def sides_of(parts: Mapping[str, Part]) -> tuple[str, str] | None:
    """``parts`` are one system's, by role."""
    if "scores" in parts and (named := direction_of(parts["scores"])):
        return named
    one, other = (_modality(parts, side) for side in SIDES)
    return (one, other) if one and other else None


def direction_of(part: Part) -> tuple[str, str] | None:
    """From a name such as sim_i2t or textToVideo."""
    found = _ARROW.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", own_name(part)).lower())
    if found is None:
        return None
    one, other = (
        next(name for name, spellings in _SPELLINGS.items() if re.fullmatch(spellings, word))
        for word in found.groups()
    )
    return one, other


def _modality(parts: Mapping[str, Part], side: str) -> str | None:
    for what in ("", "_ids", "_labels"):
        # One file for both sides tells them no further apart.
        shared = parts.get(f"query{what}") is parts.get(f"gallery{what}")
        if (part := parts.get(side + what)) and not shared and clues_of(part).modality:
            return clues_of(part).modality
    return None
