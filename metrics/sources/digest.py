"""A digest of queries and judgments, which says whether two results can be compared.

Digests are stored in files, so the bytes that are hashed here must never change. Another recipe
needs another version.
"""

import hashlib
import re
from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..io.runs import Entries
from ..io.table import Column, joined
from ..ragged import Array

_VERSION = "1"
_OF_QRELS: WeakKeyDictionary[Entries, str] = WeakKeyDictionary()  # many runs share one qrels

Named = tuple[Column | Array, Array]  # some names, and each entry's index among them


def digest_of(pieces: Iterable[str | bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        data = piece.encode() if isinstance(piece, str) else piece
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return f"{_VERSION}-{digest.hexdigest()[:24]}"


def with_junk(digest: str, of_junk: str) -> str:
    return f"{digest}+{of_junk}"


def without_junk(digest: str) -> str:
    """Return the digest as saved results of format 1 have it."""
    return re.sub(r"^([^\s+]+)\+\S+", r"\1", digest)


def qrels_digest(qrels: Entries) -> str:
    if qrels not in _OF_QRELS:
        docs = qrels.doc, np.arange(len(qrels.doc))
        _OF_QRELS[qrels] = pairs_digest((qrels.queries, qrels.query), docs, np.asarray(qrels.value))
    return _OF_QRELS[qrels]


def pairs_digest(left: Named, other: Named, grade: Array | None = None) -> str:
    """Return a digest of pairs of names, such as (query, document), whatever their order."""
    (names, first), (other_names, second) = _alphabetical(*left), _alphabetical(*other)
    pair = first * len(other_names) + second
    if grade is None:
        numbers = [np.sort(pair).astype("<i8")]
    else:
        order = np.lexsort((grade, pair))
        numbers = [pair[order].astype("<i8"), (grade[order] + 0.0).astype("<f8")]  # no −0.0
    return digest_of([*_bytes(names), *_bytes(other_names), *(n.tobytes() for n in numbers)])


def _alphabetical(names: Column | Array, index: Array) -> tuple[Column, Array]:
    """Return the distinct names in use, sorted as text, and each entry's index among those."""
    used = np.zeros(len(names), dtype=bool)
    used[index] = True
    texts = pa.array(names) if isinstance(names, np.ndarray) else names
    texts = joined([texts.filter(used).cast(pa.string())]).cast(pa.large_string()).combine_chunks()
    place = np.zeros(len(names), dtype=np.int64)
    place[used] = np.asarray(pc.rank(texts, tiebreaker="dense")) - 1
    holder = np.zeros(place.max(initial=-1) + 1 if used.any() else 0, dtype=np.int64)
    holder[place[used]] = np.arange(len(texts))
    return texts.take(holder), place[index]


def _bytes(names: Column) -> tuple[bytes, bytes]:
    """Return the length of each name, and all of them end to end."""
    lengths = np.asarray(pc.binary_length(names)).astype("<i8")
    data = names.buffers()[2]
    return lengths.tobytes(), data[: int(lengths.sum())].to_pybytes() if data else b""
