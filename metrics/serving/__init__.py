"""Start the dashboard, and hand it systems that were described somewhere else."""

from typing import TYPE_CHECKING

from ..lazy import late_imports
from .launch import VARIABLE, command, new_folder, tied_to_its_starter
from .token import given_token, token_for

if TYPE_CHECKING:
    from .handover import Handover, hand_over
    from .showing import show
else:  # starting a server waits for none of the engine
    __getattr__ = late_imports(
        __name__, {"Handover": ".handover", "hand_over": ".handover", "show": ".showing"}
    )

__all__ = [
    "VARIABLE",
    "Handover",
    "command",
    "given_token",
    "hand_over",
    "new_folder",
    "show",
    "tied_to_its_starter",
    "token_for",
]
