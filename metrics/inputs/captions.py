"""Texts and pictures, matched to the queries and items of a source."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..io.formats.pictures import Pictures
from ..io.texts import Texts
from ..ragged import Array
from ..sources.base import Source
from ..sources.gallery import GallerySource
from ..sources.run import Run

Corpus = Texts | Pictures

_SAMPLE = 50


class Caption(NamedTuple):
    text: str | None = None
    picture: str | None = None  # a data URL


@dataclass(frozen=True)
class Captions:
    """What shows the rows or queries, and what shows the columns or documents."""

    rows: list[Corpus] = field(default_factory=list)
    columns: list[Corpus] = field(default_factory=list)

    @property
    def texts_of_items(self) -> list[Texts]:
        return [corpus for corpus in self.columns if isinstance(corpus, Texts)]

    def of_queries(self, source: Source, numbers: Array, pictures: bool = True) -> list[Caption]:
        corpora = self.rows if source.direction == "rows" else self.columns
        ids = source.query_ids[numbers].astype(str).tolist()
        side = source.queries.names if isinstance(source, GallerySource) else None
        return find([s for s in corpora if pictures or isinstance(s, Texts)], ids, numbers, side)

    def of_items(self, source: Source, numbers: Array) -> list[Caption]:
        corpora = self.columns if source.direction == "rows" else self.rows
        side = source.gallery.names if isinstance(source, GallerySource) else None
        captions = find(corpora, source.item_ids(numbers).to_pylist(), numbers, side)
        if not isinstance(source, Run):
            return captions
        # A chunk shows its own text, also where it counts as its document.
        returned = source.as_returned(numbers)
        of_chunks = find(corpora, [chunk or "" for chunk, _ in returned])
        return [
            caption._replace(text=passage or of_chunk.text or caption.text)
            for caption, of_chunk, (_, passage) in zip(captions, of_chunks, returned, strict=True)
        ]

    def notes(self, source: Source) -> list[str]:
        """Return a note on each corpus that is matched by position, or not at all."""
        if not isinstance(source, GallerySource):
            return []
        sides = source.rows, source.columns
        notes = []
        for corpora, side in zip((self.rows, self.columns), sides, strict=True):
            for corpus in corpora:
                if _goes_by_position(corpus, side.names):
                    notes.append(f"{corpus.name} is matched by position, in order of line.")
                elif not _goes_by_id(corpus, side.names) and side.ids is None:
                    notes.append(
                        f"{corpus.name} is not shown, since nothing says which {side.noun} each of "
                        f"its entries belongs to. Add a list of their names, by {side.noun}."
                    )
                elif not _knows_any(corpus, side.names):
                    notes.append(
                        f"{corpus.name} has {corpus.size:,} entries for {side.size:,} "
                        f"{side.noun}s, and none of their ids."
                    )
        return list(dict.fromkeys(notes))


def find(
    corpora: Sequence[Corpus],
    ids: Sequence[str],
    numbers: Array | None = None,
    side: Array | None = None,
) -> list[Caption]:
    """``side`` names all the items of a gallery's side, in which these have their ``numbers``."""
    captions = [Caption()] * len(ids)
    for corpus in corpora:
        by_position = numbers is not None and side is not None and _goes_by_position(corpus, side)
        if side is not None and not by_position and not _goes_by_id(corpus, side):
            continue
        values = corpus.at(np.asarray(numbers).tolist() if by_position else corpus.places(ids))
        kind = "picture" if isinstance(corpus, Pictures) else "text"
        captions = [
            caption._replace(**{kind: value}) if value and not getattr(caption, kind) else caption
            for caption, value in zip(captions, values, strict=True)
        ]
    return captions


def _knows_any(corpus: Corpus, side: Array) -> bool:
    sample = side[:: len(side) // _SAMPLE + 1].astype(str).tolist()
    return any(place is not None for place in corpus.places(sample))


def _goes_by_id(corpus: Corpus, side: Array) -> bool:
    """Mere row numbers are ids only if they all are there."""
    ends = [str(number) for number in (0, len(side) // 2, len(side) - 1)]
    return side.dtype.kind != "i" or None not in corpus.places(ends)


def _goes_by_position(corpus: Corpus, side: Array) -> bool:
    """A file of texts states an order, which a zip of pictures does not."""
    if not isinstance(corpus, Texts) or corpus.size != len(side):
        return False
    return corpus.ids is None or not _goes_by_id(corpus, side)
