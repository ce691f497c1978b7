"""Variants: the same system scored another way. Each is one definition in ``VARIANTS``."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .. import memory
from ..errors import InputError
from ..formatting import one_of, quoted
from ..ragged import Array
from ..ranking.rescoring import Csls, DualSoftmax, Reranked
from ..ranking.scoring import Scorer
from ..threads import spans

_ROWS_AT_ONCE = 8192
_STEPS = 255  # between the 256 values of a byte


class Scored(Protocol):
    """What a variant asks of a matrix or of features."""

    @property
    def plain_scorer(self) -> Scorer: ...

    @property
    def vectors(self) -> tuple[Array, Array]:
        """The queries and the gallery, in the direction asked."""

    def scorer_of(self, query: Array, gallery: Array, distance: str | None = None) -> Scorer: ...


@dataclass(frozen=True)
class VariantDefinition:
    meaning: str
    scorer: Callable[[Scored, float], Scorer]  # from the source and the variant's number
    needs: str  # "scores"; "features"; or "values": features that are not cut to bits
    number: float | None = None  # its default; None if it takes none, and NaN if one is a must
    is_whole: bool = True
    uses_all_queries: bool = False
    for_similarities: bool = False
    bits: Callable[[int, int, float], float] = lambda width, bits, number: width * bits  # a vector


def _mapped(vectors: Array, change: Callable[[Array], Array]) -> Array:
    """Return a changed copy, worked out in double precision a few rows at a time."""
    kind = np.float32 if vectors.itemsize <= 4 else np.float64
    memory.check_room("A variant of the features", vectors.size * np.dtype(kind).itemsize)
    changed = np.empty(vectors.shape, kind)
    for rows in spans(len(vectors), _ROWS_AT_ONCE):
        changed[rows] = change(vectors[rows].astype(np.float64))
    return changed


def _centred(source: Scored, _: float) -> Scorer:
    def less_mean(vectors: Array) -> Array:
        mean = vectors.mean(axis=0, dtype=np.float64)
        return _mapped(vectors, lambda rows: rows - mean)

    return source.scorer_of(*map(less_mean, source.vectors))  # type: ignore[arg-type]


def _first_dimensions(source: Scored, number: float) -> Scorer:
    query, gallery = source.vectors
    return source.scorer_of(query[:, : int(number)], gallery[:, : int(number)])


def _rounded(source: Scored, _: float) -> Scorer:
    query, gallery = source.vectors
    least = gallery.min(axis=0).astype(np.float64)
    step = (gallery.max(axis=0) - least) / _STEPS
    step[step == 0] = 1
    return source.scorer_of(
        query, _mapped(gallery, lambda x: least + np.rint((x - least) / step) * step)
    )


def _binary(source: Scored, depth: float) -> Scorer:
    query, gallery = source.vectors
    bits = source.scorer_of(query, gallery, "hamming")
    return Reranked(source.plain_scorer, bits, int(depth)) if depth else bits


VARIANTS = {
    "dual-softmax": VariantDefinition(
        "Each score times the softmax of N times the scores, down its gallery column. N is 100, "
        "or 1 for logits.",
        lambda source, sharpness: DualSoftmax(source.plain_scorer, sharpness),
        "scores",
        0,
        is_whole=False,
        for_similarities=True,
        uses_all_queries=True,
    ),
    "csls": VariantDefinition(
        "Twice each score, less the means of the N (10) highest in its column and in its row.",
        lambda source, neighbours: Csls(source.plain_scorer, int(neighbours)),
        "scores",
        10,
        uses_all_queries=True,
    ),
    "center": VariantDefinition(
        "Each side less its own mean.", _centred, "features", uses_all_queries=True
    ),
    "dims": VariantDefinition(
        "Only the first N dimensions.",
        _first_dimensions,
        "features",
        math.nan,
        bits=lambda width, bits, number: number * bits,
    ),
    "int8": VariantDefinition(
        "Each gallery dimension rounded to 256 even steps.",
        _rounded,
        "values",
        bits=lambda width, bits, number: 8 * width,
    ),
    "binary": VariantDefinition(
        "Cut at zero and ranked by Hamming distance; with N, the first N by the full vectors.",
        _binary,
        "values",
        0,
        bits=lambda width, bits, number: width,
    ),
}


@dataclass(frozen=True)
class Variant:
    name: str
    number: float

    @property
    def definition(self) -> VariantDefinition:
        return VARIANTS[self.name]

    def __str__(self) -> str:
        is_usual = self.definition.number in (None, self.number)
        return self.name if is_usual else f"{self.name}={self.number:.12g}"


def parse_variant(text: str) -> Variant:
    """Return the variant of a name such as ``csls`` or ``dims=128``."""
    name, has_number, written = str(text).strip().lower().replace("_", "-").partition("=")
    if name not in VARIANTS:
        raise InputError(f"There is no variant {quoted(text)}. Choose {one_of(list(VARIANTS))}.")
    definition = VARIANTS[name]
    if definition.number is None:
        if has_number:
            raise InputError(f"The variant {name} takes no number, but {quoted(text)} gives one.")
        return Variant(name, 0)
    if not (has_number or math.isnan(definition.number)):
        return Variant(name, definition.number)
    try:
        number = float(written)
    except ValueError:
        number = math.nan
    if not 0 < number < 1e9 or (definition.is_whole and not number.is_integer()):
        kind = "a whole number" if definition.is_whole else "a number"
        raise InputError(f"The variant {name} needs {kind} above 0, as in {name}=64.")
    return Variant(name, number)
