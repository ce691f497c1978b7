"""Scorers: each gives the scores of a tile of queries against the whole gallery."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from ..notes import Note
from ..ragged import Array
from ..threads import spans

_TILE_CELLS = 1 << 24
_MOST_TILE_ROWS = 256
_MOST_GIVEN_ROWS = 2048
_FEWEST_TILE_ROWS = 128
_MOST_PRODUCT_CELLS = 1 << 26
_GALLERY_CHUNK = 8192
_WORDS_AT_ONCE = 1 << 18
_FLOAT32_EXACT = 1 << 24
_FLOAT32_SAFE_SQUARES = (1e-30, 1e30)

# A product is rounded by about 1e-7 of the squared length in single precision, and 1e-16 in double.
# The squared distance between neighbours must be well above that for their order to hold.
_PROBES = 32
_LEAST_SINGLE_SPACING = 1e-2
_LEAST_PLAIN_SPACING = 1e-8
_LEAST_CENTRED_SPACING = 1e-11
_LEAST_POINT_SPACING = 1e-26  # below this, the coordinates themselves differ in their last digits
_OUT_OF_PRECISION = (
    "Precision ran out: many gallery vectors are so close together, for their length, that "
    "rounding may decide their order. Look for a huge offset or scale in some dimensions, or for "
    "vectors that are nearly copies or multiples of each other."
)


class Scorer(ABC):
    lower_is_better = False

    def __init__(self, queries: int, gallery: int) -> None:
        self.shape = (queries, gallery)
        self.notes: list[Note] = []

    @property
    def tile_rows(self) -> int:
        """Fixed by the shape alone, since BLAS rounds differently in tiles of another size."""
        return min(max(_TILE_CELLS // self.shape[1], 1), _MOST_TILE_ROWS)

    @property
    def cells_at_once(self) -> int:
        """The scores that ranking one tile holds in memory."""
        return min(self.tile_rows, self.shape[0]) * self.shape[1]

    def tiles(self) -> list[slice]:
        return spans(self.shape[0], self.tile_rows)

    def scored_with(self, rows: slice) -> slice:
        """Return the queries to score along with some of one tile, so that all round alike."""
        start = rows.start - rows.start % self.tile_rows
        return slice(start, min(start + self.tile_rows, self.shape[0]))

    @abstractmethod
    def scores(self, tile: slice) -> Array: ...

    def searching(self, searched: Callable[[slice], Array]) -> "Scorer":
        """Return the scorer for queries that search only the marked items.

        That matters only to a shortlist.
        """
        return self

    def as_known(self, scores: Array, rows: slice, row: Array) -> Array:
        """Return some scores as the user knows them; ``row`` is each one's query in ``rows``."""
        return scores.astype(np.float64)


class PrecomputedScorer(Scorer):
    def __init__(self, matrix: Array, lower_is_better: bool) -> None:
        super().__init__(*matrix.shape)
        self._matrix = matrix
        self.lower_is_better = lower_is_better

    @property
    def tile_rows(self) -> int:
        # A tile of a transposed matrix is a strip of its memory, and a narrow one reads slowly.
        cells = _TILE_CELLS // 2 if self._matrix.flags.c_contiguous else 2 * _TILE_CELLS
        return min(max(cells // self.shape[1], 1), _MOST_GIVEN_ROWS)

    @property
    def cells_at_once(self) -> int:
        return min(super().cells_at_once, max(_TILE_CELLS // 2, self.shape[1]))

    def scores(self, tile: slice) -> Array:
        return self._matrix[tile]


class Hamming(Scorer):
    """Differing bits between boolean codes."""

    lower_is_better = True

    def __init__(self, query: Array, gallery: Array) -> None:
        super().__init__(len(query), len(gallery))
        self._dtype = np.min_scalar_type(query.shape[1])
        self._query = _words(query)
        self._gallery = np.ascontiguousarray(_words(gallery).T)

    def scored_with(self, rows: slice) -> slice:
        return rows

    def scores(self, tile: slice) -> Array:
        query = self._query[tile]
        distances = np.empty((len(query), self.shape[1]), self._dtype)
        for rows in spans(len(query), _WORDS_AT_ONCE // min(self.shape[1], _WORDS_AT_ONCE)):
            for chunk in spans(self.shape[1], _WORDS_AT_ONCE):
                part, gallery = distances[rows, chunk], self._gallery[:, chunk]
                np.bitwise_count(query[rows, :1] ^ gallery[0], out=part)
                for word in range(1, len(gallery)):
                    part += np.bitwise_count(query[rows, word, None] ^ gallery[word])
        return distances


class ProductScorer(Scorer):
    """Scores from one matrix product, in the quickest arithmetic that tells the items apart.

    A term that is the same for a query's whole row is left out, as it cannot change the order
    and its rounding could make ties. Where vectors lie close together for their length, as with
    a large common offset, the product is widened to double precision, and then centred.
    """

    _single_will_do = True
    _exact_below = 2.0**51  # the squared length up to which whole numbers are never rounded

    def __init__(self, query: Array, gallery: Array) -> None:
        super().__init__(len(query), len(gallery))
        self._query, self._gallery = query, gallery
        self._squares = squared_norms(gallery)
        self._zeros = np.flatnonzero(self._squares == 0)
        self._whole = is_whole(query) and is_whole(gallery)
        self._copies, self._originals = _repeated_rows(gallery)
        self._centre: Array | None = None
        squares = np.concatenate([squared_norms(query), self._squares])
        self._dtype = self._working_type(squares)
        if not (self._whole and squares.max() < self._exact_below):
            self._sharpen()

    @abstractmethod
    def _from_products(self, products: Array, query: Array) -> Array:
        """Return the scores of some queries, given their products with the gallery."""

    @property
    def tile_rows(self) -> int:
        # A thin tile spends its time on reading the gallery, not on multiplying.
        return max(super().tile_rows, min(_MOST_PRODUCT_CELLS // self.shape[1], _FEWEST_TILE_ROWS))

    def scores(self, tile: slice) -> Array:
        query = self._query[tile]
        scores = self._from_products(self._products(self._query_factor(query)), query)
        # BLAS rounds equal rows differently by position, so a copy takes its original's score.
        scores[:, self._copies] = scores[:, self._originals]
        return scores

    def _points(self, vectors: Array) -> Array:
        """Return the vectors as this distance tells them apart."""
        return vectors.astype(np.float64)

    def _factor(self, vectors: Array) -> Array:
        """Return the vectors as they are multiplied."""
        if self._centre is None:
            return np.require(vectors, self._dtype, "A")
        centred: Array = self._points(vectors) - self._centre
        return centred

    def _query_factor(self, query: Array) -> Array:
        return self._factor(query)

    def _products(self, factor: Array) -> Array:
        products = np.empty((len(factor), self.shape[1]), self._dtype)
        with _single_threaded_blas():
            for chunk in spans(self.shape[1], _GALLERY_CHUNK):
                np.matmul(factor, self._factor(self._gallery[chunk]).T, out=products[:, chunk])
        return products

    def _nearness(self, products: Array) -> Array:
        """Return values that are higher for the items whose points are nearer."""
        nearness: Array = 2 * products - self._squares
        return nearness

    def _working_type(self, squares: Array) -> type[np.floating]:
        if self._whole:
            return np.float32 if squares.max() < _FLOAT32_EXACT / 4 else np.float64
        low, high = _FLOAT32_SAFE_SQUARES
        narrow = max(self._query.itemsize, self._gallery.itemsize) <= 4
        safe = ((squares == 0) | ((low < squares) & (squares < high))).all()
        return np.float32 if narrow and safe and self._single_will_do else np.float64

    def _sharpen(self) -> None:
        distinct = np.delete(np.arange(self.shape[1]), self._copies)
        probes = distinct[:: -(-len(distinct) // min(_PROBES, self.tile_rows))]
        spacing = self._spacing(probes)
        if self._dtype is np.float32 and spacing < _LEAST_SINGLE_SPACING:
            self._dtype = np.float64
            spacing = self._spacing(probes)
        if spacing >= _LEAST_PLAIN_SPACING:
            return
        # Each coordinate of the centre is one of the data's, so nearby values subtract exactly.
        self._centre = np.quantile(self._points(self._gallery[probes]), 0.5, 0, method="lower")
        chunks = spans(self.shape[1], _GALLERY_CHUNK)
        self._squares = np.concatenate(
            [squared_norms(self._factor(self._gallery[chunk])) for chunk in chunks]
        )
        if spacing < _LEAST_POINT_SPACING or self._spacing(probes) < _LEAST_CENTRED_SPACING:
            self.notes.append(Note.warning(_OUT_OF_PRECISION))

    def _spacing(self, probes: Array) -> float:
        """Return (distance to the nearest other / own length)², for the more crowded items."""
        nearness = self._nearness(self._products(self._factor(self._gallery[probes])))
        nearness[:, self._copies] = nearness[np.arange(len(probes)), probes] = -np.inf
        probed, other = (
            self._points(self._gallery[at]) for at in (probes, nearness.argmax(axis=1))
        )
        gaps = squared_norms(probed - other)
        lengths = squared_norms(probed if self._centre is None else probed - self._centre)
        spacings = np.full(len(probes), np.inf)
        np.divide(gaps, lengths, out=spacings, where=(gaps > 0) & (lengths > 0))
        return float(np.sort(spacings)[len(probes) // 4])


class Dot(ProductScorer):
    def _query_factor(self, query: Array) -> Array:
        # Moving the gallery adds one term to a query's whole row; moving the query would not.
        return np.require(query, self._dtype, "A")

    def _from_products(self, products: Array, query: Array) -> Array:
        return products

    def as_known(self, scores: Array, rows: slice, row: Array) -> Array:
        known = scores.astype(np.float64)
        if self._centre is not None:
            known += (self._query[rows] @ self._centre)[row]
        return known


class Euclidean(ProductScorer):
    lower_is_better = True
    _single_will_do = False  # |g|² − 2 q·g cancels digits, which single precision cannot spare

    def _from_products(self, products: Array, query: Array) -> Array:
        products *= -2
        products += self._squares
        return products

    def as_known(self, scores: Array, rows: slice, row: Array) -> Array:
        squares = squared_norms(self._factor(self._query[rows]))[row]
        known: Array = np.sqrt(np.maximum(scores + squares, 0))
        return known


class Cosine(ProductScorer):
    """Once centred, it ranks by the distance between unit vectors, which gives the same order."""

    _exact_below = 2.0**26  # as their products are squared

    def _points(self, vectors: Array) -> Array:
        units: Array = vectors / np.sqrt(_or_one(squared_norms(vectors)))[:, None]
        return units

    def _nearness(self, products: Array) -> Array:
        if self._centre is not None:
            products = super()._nearness(products)
        elif self._whole:
            # One division of exact integers and no root: equal cosines come out exactly equal.
            products = products.astype(np.float64)
            products *= np.abs(products)
            products /= _or_one(self._squares)
        else:
            products /= np.sqrt(_or_one(self._squares)).astype(products.dtype)
        products[:, self._zeros] = -np.inf
        return products

    def _from_products(self, products: Array, query: Array) -> Array:
        scores = self._nearness(products)
        if self._centre is not None:
            blank = ~query.any(axis=1)
            scores[blank] = np.where(np.isinf(scores[blank]), -np.inf, 0)
        return scores

    def as_known(self, scores: Array, rows: slice, row: Array) -> Array:
        known = scores.astype(np.float64)
        squares = squared_norms(self._query[rows])[row]
        if self._centre is not None:
            apart = squared_norms(self._factor(self._query[rows]))[row] - known
            return np.where(squares == 0, known, 1 - apart / 2)
        known = np.sign(known) * np.sqrt(np.abs(known)) if self._whole else known
        known /= np.sqrt(_or_one(squares))
        return known


@dataclass(frozen=True)
class Distance:
    title: str
    scorer: Callable[[Array, Array], Scorer]  # from the queries and the gallery, a vector a row
    on_bits: bool = False  # the vectors are first turned into boolean codes


DISTANCES = {
    "cosine": Distance("Cosine", Cosine),
    "hamming": Distance("Hamming", Hamming, on_bits=True),
    "euclidean": Distance("Euclidean", Euclidean),
    "dot": Distance("Dot product", Dot),
}


def _or_one(squares: Array) -> Array:
    return np.where(squares == 0, 1, squares)


def squared_norms(vectors: Array) -> Array:
    squares: Array = np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64, casting="unsafe")
    return squares


def is_whole(values: Array) -> bool:
    if values.dtype.kind != "f":
        return True
    # Real features fail on their first row, so that is tried before the rest.
    parts = [slice(1), *spans(len(values), _GALLERY_CHUNK)]
    return all((np.rint(values[part]) == values[part]).all() for part in parts)


def _words(bits: Array) -> Array:
    packed = np.packbits(bits, axis=1)
    padded = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))
    return np.ascontiguousarray(padded).view(np.uint64)


def _repeated_rows(vectors: Array) -> tuple[Array, Array]:
    """Return the rows that repeat an earlier one, and that earlier row for each."""
    # A few columns clear nearly all rows, so that few are compared whole.
    sample = vectors[:, :: max(vectors.shape[1] // 8, 1)].astype(np.float64) + 0.0
    mixers = np.arange(1, 2 * sample.shape[1], 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = sample.view(np.uint64)
    digest = ((bits ^ (bits >> np.uint64(29))) * mixers).sum(axis=1)
    _, kind, count = np.unique(digest, return_inverse=True, return_counts=True)
    suspects = np.flatnonzero(count[kind] > 1)
    first, same = distinct_rows(vectors[suspects] + 0)  # adding 0 turns −0.0 into 0.0
    originals = suspects[first[same]]
    return suspects[originals != suspects], originals[originals != suspects]


def distinct_rows(values: Array) -> tuple[Array, Array]:
    """Return where each distinct row first occurs, and which of those each row equals."""
    rows = np.ascontiguousarray(values).view(f"V{values.itemsize * values.shape[1]}").ravel()
    _, first, same = np.unique(rows, return_index=True, return_inverse=True)
    return first, same


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0
_libraries = cache(ThreadpoolController)  # finding them takes longer than a small product


@contextmanager
def _single_threaded_blas() -> Iterator[None]:
    """BLAS's thread count is global, so it is restored only when the last user leaves."""
    global _blas_users
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.close()
