"""From hits to numbers: the measures, their names, and the curves made of them.

The command line and the pages take the names below from here.
"""

from ..ranking.scoring import DISTANCES
from .curves import CURVES
from .definitions import DEFINITIONS
from .names import checked_k, describe, listed, parse_ks, parse_measure, usage

__all__ = [
    "CURVES",
    "DEFINITIONS",
    "DISTANCES",
    "checked_k",
    "describe",
    "listed",
    "parse_ks",
    "parse_measure",
    "usage",
]
