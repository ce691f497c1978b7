"""Common slips in ground truth and labels: for each, the advice and the data with it mended."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..io.labels import Labels
from ..io.truth import Pairs


def mended_truths(
    pairs: Pairs, given: bool, rows: int, columns: int
) -> Iterator[tuple[str, Pairs]]:
    for step, how in ((-1, "1 lower: does it count from 1?"), (1, "1 higher.")):
        shifted = replace(pairs, column=(pairs.column + step) % columns)
        yield f"It would fit with each index of the ground truth {how}", shifted
    if given and rows == columns:
        yield "It would fit with the ground truth transposed.", pairs.transposed()
    if not given and rows != columns:
        index = np.arange(max(rows, columns))
        advice = (
            f"It would fit if an item's captions were {min(rows, columns):,} places apart and not "
            "consecutive. If so, add the ground truth."
        )
        yield advice, replace(pairs, row=index % rows, column=index % columns)


def mended_labels(query: Labels, gallery: Labels) -> Iterator[tuple[str, Labels, Labels]]:
    if query.width is None and gallery.width is None and query.label.dtype.kind == "i":
        for step in (-1, 1):
            advice = "It would fit if both label files counted their classes from the same number."
            yield advice, replace(query, label=query.label + step), gallery
    if query.size == gallery.size:
        yield "It would fit with the two label files swapped.", gallery, query
    if len(query.item) == query.size and len(gallery.item) == gallery.size:
        one, other = (
            replace(s, item=np.arange(s.size), label=np.sort(s.label)) for s in (query, gallery)
        )
        for sides in ((one, gallery), (query, other), (one, other)):
            yield "It would fit with the labels sorted by class.", *sides
