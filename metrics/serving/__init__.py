"""Start the dashboard, and hand it systems that were described somewhere else."""

from .handover import VARIABLE, Handover, hand_over, new_folder
from .launch import command, tied_to_its_starter
from .showing import show

__all__ = [
    "VARIABLE",
    "Handover",
    "command",
    "hand_over",
    "new_folder",
    "show",
    "tied_to_its_starter",
]
