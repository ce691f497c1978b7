"""Where a system fails, and why. The names in ``__all__`` are the public ones.

The functions that take a source also take a preset and conventions, as :func:`evaluate` does.
"""

from .downstream import answers
from .gallery import confusions, hubs, score_distribution
from .likeness import fuse, overlap
from .query import ranking
from .slicing import slices
from .unknown import pool, unjudged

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
