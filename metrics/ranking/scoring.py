"""Scorers: each gives the scores of a tile of queries against the whole gallery."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from threadpoolctl import threadpool_limits

from ..ragged import Array
from ..threads import spans

DISTANCES = ("cosine", "hamming", "euclidean", "dot")

_TILE_CELLS = 1 << 24
_MOST_TILE_ROWS = 256
_MOST_GIVEN_ROWS = 2048
_FEWEST_TILE_ROWS = 128
_MOST_PRODUCT_CELLS = 1 << 26
_GALLERY_CHUNK = 8192
_WORDS_AT_ONCE = 1 << 18
_FLOAT32_EXACT = 1 << 24
_FLOAT32_SAFE_SQUARES = (1e-30, 1e30)


class Scorer(ABC):
    lower_is_better = False

    def __init__(self, queries: int, gallery: int) -> None:
        self.shape = (queries, gallery)

    @property
    def tile_rows(self) -> int:
        """Fixed by the shape alone, since BLAS rounds differently in tiles of another size."""
        return min(max(_TILE_CELLS // self.shape[1], 1), _MOST_TILE_ROWS)

    def tiles(self) -> list[slice]:
        return spans(self.shape[0], self.tile_rows)

    def tile_of(self, query: int) -> slice:
        start = query - query % self.tile_rows
        return slice(start, min(start + self.tile_rows, self.shape[0]))

    @abstractmethod
    def scores(self, tile: slice) -> Array: ...

    def as_known(self, scores: Array, rows: slice, row: Array) -> Array:
        """Some scores as the user knows them; ``row`` is the query of each, among ``rows``."""
        return scores.astype(np.float64)


class PrecomputedScorer(Scorer):
    def __init__(self, matrix: Array, lower_is_better: bool) -> None:
        super().__init__(*matrix.shape)
        self._matrix = matrix
        self.lower_is_better = lower_is_better

    @property
    def tile_rows(self) -> int:
        return min(max(_TILE_CELLS // 2 // self.shape[1], 1), _MOST_GIVEN_ROWS)

    def scores(self, tile: slice) -> Array:
        return self._matrix[tile]


class Hamming(Scorer):
    """Differing bits between boolean codes."""

    lower_is_better = True

    def __init__(self, query: Array, gallery: Array) -> None:
        super().__init__(len(query), len(gallery))
        self._dtype = np.min_scalar_type(query.shape[1])
        self._query, self._gallery = _words(query), np.ascontiguousarray(_words(gallery).T)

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


class Product(Scorer):
    """Cosine, dot product and Euclidean distance, all from one matrix product.

    A term that is the same for a query's whole row is left out, as it cannot change the order
    and its rounding could make ties.
    """

    def __init__(self, query: Array, gallery: Array, distance: str) -> None:
        super().__init__(len(query), len(gallery))
        self._query, self._gallery, self._distance = query, gallery, distance
        self.lower_is_better = distance == "euclidean"
        self._squares = squared_norms(gallery)
        self._zeros = np.flatnonzero(self._squares == 0)
        self._whole = is_whole(query) and is_whole(gallery)
        self._dtype = self._working_type()
        self._copies, self._originals = _repeated_rows(gallery)

    @property
    def tile_rows(self) -> int:
        # A thin tile spends its time on reading the gallery, not on multiplying.
        return max(super().tile_rows, min(_MOST_PRODUCT_CELLS // self.shape[1], _FEWEST_TILE_ROWS))

    def _working_type(self) -> type[np.floating]:
        squares = np.concatenate([squared_norms(self._query), self._squares])
        if self._whole:
            return np.float32 if squares.max() < _FLOAT32_EXACT / 4 else np.float64
        low, high = _FLOAT32_SAFE_SQUARES
        narrow = max(self._query.itemsize, self._gallery.itemsize) <= 4
        safe = ((squares == 0) | ((low < squares) & (squares < high))).all()
        # |g|² − 2 q·g cancels digits, which single precision cannot spare.
        return np.float32 if narrow and safe and self._distance != "euclidean" else np.float64

    def scores(self, tile: slice) -> Array:
        query = np.require(self._query[tile], self._dtype, "A")
        scores: Array = np.empty((len(query), self.shape[1]), self._dtype)
        with _single_threaded_blas():
            for chunk in spans(self.shape[1], _GALLERY_CHUNK):
                gallery = np.require(self._gallery[chunk], self._dtype, "A")
                np.matmul(query, gallery.T, out=scores[:, chunk])
        if self._distance == "euclidean":
            scores *= -2
            scores += self._squares
        elif self._distance == "cosine":
            scores = self._cosines(scores)
        # BLAS rounds equal rows differently by position, so a copy takes its original's score.
        scores[:, self._copies] = scores[:, self._originals]
        return scores

    def as_known(self, scores: Array, rows: slice, row: Array) -> Array:
        known, squares = scores.astype(np.float64), squared_norms(self._query[rows])[row]
        if self._distance == "euclidean":
            known = np.sqrt(np.maximum(known + squares, 0))
        elif self._distance == "cosine":
            known = np.sign(known) * np.sqrt(np.abs(known)) if self._whole else known
            known /= np.sqrt(np.where(squares == 0, 1, squares))
        return known

    def _cosines(self, products: Array) -> Array:
        squares = np.where(self._squares == 0, 1, self._squares)
        if self._whole:
            # One division of exact integers and no root: equal cosines come out exactly equal.
            products = products.astype(np.float64)
            products *= np.abs(products)
            products /= squares
        else:
            products /= np.sqrt(squares).astype(products.dtype)
        products[:, self._zeros] = -np.inf
        return products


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
    """The rows that repeat an earlier one, and that earlier row for each."""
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
    """The index of each distinct row's first occurrence, and which of those each row equals."""
    rows = np.ascontiguousarray(values).view(f"V{values.itemsize * values.shape[1]}").ravel()
    _, first, same = np.unique(rows, return_index=True, return_inverse=True)
    return first, same


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@contextmanager
def _single_threaded_blas() -> Iterator[None]:
    """BLAS's thread count is global, so it is restored only when the last user leaves."""
    global _blas_users
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit.enter_context(threadpool_limits(1, user_api="blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.close()
