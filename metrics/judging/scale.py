"""The grades that a judge can give. They follow the qrels'."""

from collections.abc import Sequence
from typing import NamedTuple

_NAMES = {
    2: ("Not relevant", "Relevant"),
    3: ("Not relevant", "Partly relevant", "Highly relevant"),
    4: ("Not relevant", "Related", "Highly relevant", "Perfect"),
}
_HIGHEST_KEY = 9


class Step(NamedTuple):
    key: int  # what a judge answers
    grade: float
    name: str


def scale_to(top: float) -> list[Step]:
    """Return each whole grade; or four even steps, if the top one is no single digit."""
    number = int(top) + 1 if top.is_integer() and top <= _HIGHEST_KEY else 4
    between = (f"Grade {key}" for key in range(1, number - 1))
    names = _NAMES.get(number, ("Not relevant", *between, "Perfect"))
    return [Step(key, top * key / (number - 1), name) for key, name in enumerate(names)]


def spelled(scale: Sequence[Step]) -> str:
    """Return the scale as text with no comma or semicolon, which a spreadsheet might split at."""
    return " | ".join(f"{step.grade:g} = {step.name}" for step in scale)
