"""Scorers that change another's scores. Those that need its columns first pass over all of it."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from ..ragged import Array
from ..threads import in_order, spans
from .scoring import Scorer

_CELLS_AT_ONCE = 1 << 20
_HIGHEST_COSINE = 1.01  # with the rounding of half precision
_COSINE_SHARPNESS = 100  # CLIP's, by which its logits are multiplied already
_LEAST_EXPONENT = -60  # well within single precision


class _Rescorer(Scorer):
    def __init__(self, base: Scorer) -> None:
        super().__init__(*base.shape)
        self._base, self.notes = base, base.notes

    @property
    def tile_rows(self) -> int:
        return self._base.tile_rows

    def _similarities(self, tile: slice) -> Iterator[tuple[slice, Array]]:
        """Yield a few of the tile's rows at a time, in double precision, with distances negated."""
        scores = self._base.scores(tile)
        for rows in spans(len(scores), _CELLS_AT_ONCE // self.shape[1]):
            queries = slice(tile.start + rows.start, tile.start + rows.stop)
            known = self._base.as_known(
                scores[rows], queries, np.arange(rows.stop - rows.start)[:, None]
            )
            yield rows, -known if self._base.lower_is_better else known

    def scores(self, tile: slice) -> Array:
        scores = np.empty((tile.stop - tile.start, self.shape[1]))
        for rows, similarities in self._similarities(tile):
            scores[rows] = self._rescored(
                similarities, slice(tile.start + rows.start, tile.start + rows.stop)
            )
        return scores

    @abstractmethod
    def _rescored(self, similarities: Array, queries: slice) -> Array: ...


def _finite(similarities: Array) -> Array:
    """An infinite score, as of a masked pair, takes no part in any mean, and keeps its place."""
    return np.where(np.isfinite(similarities), similarities, -np.inf)


class DualSoftmax(_Rescorer):
    """Each score times its softmax down the gallery's column. A sharpness of 0 is the usual."""

    def __init__(self, base: Scorer, sharpness: float) -> None:
        super().__init__(base)
        if not sharpness:
            are_logits = any(in_order(self._exceeds_a_cosine, self.tiles()))
            sharpness = 1 if are_logits else _COSINE_SHARPNESS
        self._sharpness = sharpness
        self._log_sums = np.full(self.shape[1], -np.inf)
        for log_sums in in_order(self._log_sums_of, self.tiles()):
            self._log_sums = np.logaddexp(self._log_sums, log_sums)

    def _exceeds_a_cosine(self, tile: slice) -> bool:
        return any(_finite(s).max() > _HIGHEST_COSINE for _, s in self._similarities(tile))

    def _log_sums_of(self, tile: slice) -> Array:
        from scipy.special import logsumexp

        pieces = [
            logsumexp(self._sharpness * _finite(s), axis=0) for _, s in self._similarities(tile)
        ]
        return np.asarray(np.logaddexp.reduce(pieces))

    def _rescored(self, similarities: Array, queries: slice) -> Array:
        with np.errstate(invalid="ignore", divide="ignore"):
            log_weights = self._sharpness * similarities - self._log_sums
            exponents = np.log(np.abs(similarities)) + log_weights
            # Products that would underflow to 0 shrink more slowly, and so keep their order.
            excess = np.maximum(_LEAST_EXPONENT - exponents, 0)
            sizes = np.exp(np.maximum(exponents, _LEAST_EXPONENT)) / (1 + excess)
        return np.where(np.isfinite(similarities), np.sign(similarities) * sizes, similarities)


class Csls(_Rescorer):
    """Twice each score, less how close its item and its query are to their nearest neighbours."""

    def __init__(self, base: Scorer, neighbours: int) -> None:
        super().__init__(base)
        self._neighbours = neighbours
        tops = np.empty((0, self.shape[1]))
        for more in in_order(self._column_tops, self.tiles()):
            tops = self._highest(np.concatenate([tops, more]))
        self._of_items = self._mean(tops)

    def _highest(self, values: Array) -> Array:
        if len(values) <= self._neighbours:
            return values
        return np.partition(values, -self._neighbours, axis=0)[-self._neighbours :].copy()

    def _column_tops(self, tile: slice) -> Array:
        return self._highest(
            np.concatenate([self._highest(_finite(s)) for _, s in self._similarities(tile)])
        )

    def _mean(self, tops: Array) -> Array:
        # Sorted, so that equal columns give exactly equal means.
        ordered = np.sort(tops, axis=0)
        counted = np.isfinite(ordered)
        mean: Array = np.where(counted, ordered, 0).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
        return mean

    def _rescored(self, similarities: Array, queries: slice) -> Array:
        of_queries = self._mean(self._highest(_finite(similarities).T))
        rescored: Array = 2 * similarities - self._of_items - of_queries[:, None]
        return rescored


class Reranked(Scorer):
    """A rough ranking, whose first items are ranked again by the exact scores."""

    lower_is_better = True
    _searched: Callable[[slice], Array] | None = None

    def __init__(self, exact: Scorer, rough: Scorer, depth: int) -> None:
        super().__init__(*exact.shape)
        self._exact, self.notes = exact, exact.notes
        self._rough = rough
        self._depth = min(depth, exact.shape[1])

    @property
    def tile_rows(self) -> int:
        return self._exact.tile_rows

    def searching(self, searched: Callable[[slice], Array]) -> Scorer:
        twin = copy.copy(self)
        twin._searched = searched
        return twin

    def scores(self, tile: slice) -> Array:
        """Return the rough distances, with the first items' exact ranks below them all."""
        from scipy.stats import rankdata

        rough = self._rough.scores(tile)
        first = self._shortlist(rough, tile)
        exact = np.take_along_axis(self._exact.scores(tile), first, 1)
        known = self._exact.as_known(exact, tile, np.arange(len(first))[:, None])
        ranks = rankdata(known if self._exact.lower_is_better else -known, "min", axis=1)
        # The narrower the type, the quicker the ranking.
        distances = rough.astype(np.min_scalar_type(int(rough.max()) + self._depth))
        distances += self._depth
        np.put_along_axis(distances, first, ranks - 1, 1)
        return distances

    def _shortlist(self, rough: Array, tile: slice) -> Array:
        """Each key ends in its column, since selecting keys is far quicker than their places."""
        size = self.shape[1]
        past_all = (int(rough.max()) + 1) * size
        columns = np.arange(size, dtype=np.promote_types(np.min_scalar_type(2 * past_all), "u4"))
        first = np.empty((len(rough), self._depth), np.int64)
        for rows in spans(len(rough), _CELLS_AT_ONCE // size):
            keys = rough[rows].astype(columns.dtype) * size + columns
            if self._searched:
                queries = slice(tile.start + rows.start, tile.start + rows.stop)
                keys[~self._searched(queries)] += past_all
            keys.partition(self._depth - 1, axis=1)
            first[rows] = keys[:, : self._depth] % size
        return first

    def as_known(self, scores: Array, rows: slice, row: Array) -> Array:
        return np.full(scores.shape, np.nan)  # two kinds of score, which only give an order
