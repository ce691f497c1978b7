"""Where a system fails, and why. The names in ``__all__`` are the public ones.

The functions that take a source also take a preset and conventions, as :func:`evaluate` does.
"""

from .answers import answers
from .confusions import confusions
from .fusion import fuse
from .hubs import hubs
from .overlap import overlap
from .pooling import pool
from .query import ranking
from .scores import score_distribution
from .slices import slices
from .unjudged import unjudged

__all__ = [
    "answers",
    "confusions",
    "fuse",
    "hubs",
    "overlap",
    "pool",
    "ranking",
    "score_distribution",
    "slices",
    "unjudged",
]
