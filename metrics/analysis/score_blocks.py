"""Some rows and columns of a source's scores, reduced to a few blocks, one tile at a time."""

from dataclasses import replace
from threading import Lock
from typing import NamedTuple

import numpy as np

from ..conventions import Conventions
from ..engine.blocks import Progress, over_tiles
from ..ragged import Array
from ..sources.gallery import BLOCK_CELLS
from ..sources.scored import ScoredSource
from ..threads import spans


class Blocks(NamedTuple):
    best: Array  # each block's best score; NaN if it has none that is finite and ranked
    relevant: Array  # the share of its cells that are relevant
    row_edges: Array  # where each block starts among the rows, and where the last ends
    column_edges: Array


def blocks_of(
    source: ScoredSource,
    conventions: Conventions,
    rows: Array,
    columns: Array,
    shape: tuple[int, int],
    progress: Progress | None = None,
) -> Blocks:
    """``rows`` and ``columns`` are the queries and items to draw, in order."""
    source = source.current()
    row_edges, column_edges = _edges(len(rows), shape[0]), _edges(len(columns), shape[1])
    block_of = np.full(len(source.query_ids), -1)
    block_of[rows] = np.repeat(np.arange(len(row_edges) - 1), np.diff(row_edges))
    best = np.full((len(row_edges) - 1, len(column_edges) - 1), np.nan)
    relevant = np.zeros(best.shape)
    lock = Lock()
    better = np.fmin if source.lower_is_better else np.fmax
    # Every item in its own column, whatever the evaluation's folds and order of ties.
    whole = replace(conventions, folds=1, ties="index", neighbours="all")

    def work(tile: slice) -> None:
        if not len(wanted := np.flatnonzero(block_of[tile] >= 0) + tile.start):
            return
        for queries, _, block in source.blocks(slice(wanted[0], wanted[-1] + 1), whole):
            drawn = np.flatnonzero(block_of[queries] >= 0)
            for span in spans(len(drawn), max(BLOCK_CELLS // len(columns), 1)):
                cells = np.ix_(drawn[span], columns)
                target = block_of[queries][drawn[span]]
                scores = source.scorer.as_known(block.scores[cells], queries, cells[0])
                grades = block.grades[cells]
                gone = ~np.isfinite(scores)
                right = grades > 0 if whole.level is None else grades >= whole.level
                if block.removed is not None:
                    gone |= block.removed[cells]
                    right &= ~block.removed[cells]
                scores = better.reduceat(np.where(gone, np.nan, scores), column_edges[:-1], axis=1)
                counts = np.add.reduceat(right, column_edges[:-1], axis=1, dtype=np.float64)
                with lock, np.errstate(invalid="ignore"):
                    better.at(best, target, scores)
                    np.add.at(relevant, target, counts)

    over_tiles(source, work, progress)
    sizes = np.outer(np.diff(row_edges), np.diff(column_edges))
    return Blocks(best, relevant / sizes, row_edges, column_edges)


def _edges(size: int, most: int) -> Array:
    return np.append(np.arange(0, size, -(-size // most)), size)
