"""Showing the typed measures alone, as ``rankscope open -m`` and ``Scoreboard.show`` do."""

from ..model import Control
from .settings import CONTROLS as SETTINGS
from .settings import MORE

_TYPED = next(control for control in SETTINGS if control.label == "More measures")


def _only(question, is_on):
    if is_on:  # the cuts belong to the usual measures
        question.cuts.clear()


CONTROLS = [
    Control(
        "Only these measures",
        "toggle",
        [True, False],
        False,
        overlay=MORE,
        applies=lambda held: bool(_TYPED.value(held)),
        means=_only,
    )
]
