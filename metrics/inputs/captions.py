"""Texts and pictures, matched to the queries and items of a source."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..io.formats.pictures import Pictures
from ..io.texts import Texts
from ..ragged import Array
from ..sources.base import Source
from ..sources.gallery import GallerySource

Corpus = Texts | Pictures

_SAMPLE = 50


class Caption(NamedTuple):
    text: str | None = None
    picture: str | None = None  # a data URL


@dataclass(frozen=True)
class Captions:
    """What shows the rows or queries, and what shows the columns or documents."""

    rows: Sequence[Corpus] = ()
    columns: Sequence[Corpus] = ()

    def of_queries(self, source: Source, numbers: Array, pictures: bool = True) -> list[Caption]:
        corpora = self.rows if source.direction == "rows" else self.columns
        ids = source.query_ids[numbers].astype(str).tolist()
        side = source.queries.names if isinstance(source, GallerySource) else None
        return find([s for s in corpora if pictures or isinstance(s, Texts)], ids, numbers, side)

    def of_items(self, source: Source, numbers: Array) -> list[Caption]:
        corpora = self.columns if source.direction == "rows" else self.rows
        side = source.gallery.names if isinstance(source, GallerySource) else None
        return find(corpora, source.item_ids(numbers).to_pylist(), numbers, side)

    def notes(self, source: Source) -> list[str]:
        """On each corpus that is matched by position, or not at all."""
        if not isinstance(source, GallerySource):
            return []
        sides = [source.queries, source.gallery][:: 1 if source.direction == "rows" else -1]
        notes = []
        for corpora, side in zip((self.rows, self.columns), sides, strict=True):
            for corpus in corpora:
                if _goes_by_position(corpus, side.names):
                    order = "name" if isinstance(corpus, Pictures) else "line"
                    notes.append(f"{corpus.name} is matched by position, in order of {order}.")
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
    found = [Caption()] * len(ids)
    for corpus in corpora:
        by_position = numbers is not None and side is not None and _goes_by_position(corpus, side)
        values = corpus.at(np.asarray(numbers).tolist() if by_position else corpus.places(ids))
        field = "picture" if isinstance(corpus, Pictures) else "text"
        found = [
            caption._replace(**{field: value}) if value and not getattr(caption, field) else caption
            for caption, value in zip(found, values, strict=True)
        ]
    return found


def _knows_any(corpus: Corpus, side: Array) -> bool:
    sample = side[:: len(side) // _SAMPLE + 1].astype(str).tolist()
    return any(place is not None for place in corpus.places(sample))


def _goes_by_position(corpus: Corpus, side: Array) -> bool:
    """Only where the counts agree, and there are no ids to go by."""
    if corpus.size != len(side):
        return False
    if side.dtype.kind == "i":  # mere row numbers, which are ids only if they all are there
        return None in corpus.places([str(n) for n in (0, len(side) // 2, len(side) - 1)])
    return isinstance(corpus, Texts) and corpus.ids is None
