"""The top of every ranking, as one table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from .. import memory, ragged
from ..conventions import Conventions
from ..engine.blocks import Progress, over_tiles, share_of
from ..io.table import Column, factorize, joined
from ..ragged import Array
from ..sources.base import Source

_ENTRY_BYTES = 200  # with its ids, and what is made of them


class Tops(NamedTuple):
    """A row for each listed item, by query and rank. Queries and items go by their numbers."""

    query: Array
    item: Array
    rank: Array  # from 1
    grade: Array  # NaN where there is no judgment
    score: Array  # NaN where there is none

    def named(self, source: Source, with_scores: bool = False) -> pa.Table:
        queries = pa.array(source.query_ids).cast(pa.string()).take(self.query)
        items = source.item_ids(self.item)
        columns = {"query": queries, "doc": items, "rank": self.rank, "grade": self.grade}
        return pa.table(columns | ({"score": self.score} if with_scores else {}))


def tops_of(
    source: Source, conventions: Conventions, depth: int | None, progress: Progress | None = None
) -> Tops:
    source = source.current()

    def work(tile: slice) -> list[Tops]:
        blocks = []
        start = tile.start
        for lists in source.lists(tile, conventions, depth):
            query, rank = ragged.owners(lists.offsets) + start, ragged.places(lists.offsets) + 1
            blocks.append(Tops(query, lists.item, rank, lists.grade, lists.score))
            start += len(lists.offsets) - 1
        return blocks

    entries = len(source.query_ids) * min(depth or source.longest, source.longest)
    with memory.reserved(f"Listing the results of {source.name}", entries * _ENTRY_BYTES):
        blocks = (block for tile in over_tiles(source, work, progress) for block in tile)
        return Tops(*map(np.concatenate, zip(*blocks, strict=True)))


def named_tops(
    sources: Sequence[Source],
    depth: int | None,
    preset: str | None,
    changes: Mapping[str, object],
    progress: Progress | None,
) -> list[pa.Table]:
    return [
        tops_of(
            source,
            source.resolve_conventions(preset, changes)[1],
            depth,
            share_of(progress, at, len(sources)),
        ).named(source, with_scores=True)
        for at, source in enumerate(sources)
    ]


def numbered_pairs(tables: Sequence[pa.Table]) -> tuple[Column, Column, list[Array]]:
    """Return the query and document ids of all tables, and a number for each row's pair."""
    (queries, query), (docs, doc) = (
        factorize(joined([table[column] for table in tables])) for column in ("query", "doc")
    )
    ends = np.cumsum([len(table) for table in tables])
    return queries, docs, np.split(query * len(docs) + doc, ends[:-1])
