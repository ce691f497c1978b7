"""How alike systems are, and what they would make together."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .. import ragged
from ..engine.blocks import Progress, share_of
from ..errors import InputError
from ..io.entries import coded
from ..io.table import Column, joined
from ..measures.names import checked_k
from ..ragged import Array
from ..sources.base import Source
from .tops import tops_of

FUSION_CONSTANT = 60


def overlap(
    sources: Mapping[str, Source],
    k: int = 10,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """For each pair of systems, the share of their top ``k`` that they have in common.

    It is the mean over the queries that both rank. Where both lists are shorter than ``k``, the
    longer counts as the whole.

    >>> from rankscope import metrics
    >>> one, two = (metrics.Run({"q": docs}, {"q": ["a"]}) for docs in (["a", "b"], ["c", "a"]))
    >>> metrics.analysis.overlap({"one": one, "two": two}, 2)["overlap"].tolist()
    [0.5]
    """
    tables = _tables(list(sources.values()), checked_k(k), preset, conventions, progress)
    queries, docs, pairs = _pairs(tables)
    pair_of = dict(zip(sources, pairs, strict=True))
    rows = []
    for one, other in combinations(sources, 2):
        shared = np.intersect1d(pair_of[one], pair_of[other])
        common, *lengths = (
            np.bincount(part // max(len(docs), 1), minlength=len(queries))
            for part in (shared, pair_of[one], pair_of[other])
        )
        both = np.minimum(*lengths) > 0
        mean = (common[both] / np.maximum(*lengths)[both]).mean() if both.any() else np.nan
        rows.append((one, other, int(both.sum()), float(mean)))
    return pd.DataFrame(rows, columns=["system", "other", "queries", "overlap"])


def fuse(
    sources: Mapping[str, Source],
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """Reciprocal-rank fusion: a document scores 1 / (60 + rank) in each run that lists it.

    The result is a run with the columns ``query_id``, ``doc_id``, ``rank`` and ``score``, which
    :class:`Run` takes. Equal scores keep the order in which the runs first list them.

    >>> from rankscope import metrics
    >>> one, two = (metrics.Run({"q": docs}, {"q": ["a"]}) for docs in (["a", "b"], ["c", "b"]))
    >>> metrics.analysis.fuse({"one": one, "two": two})["doc_id"].tolist()
    ['b', 'a', 'c']
    """
    if len(sources) < 2 or any(source.gallery_size for source in sources.values()):
        raise InputError("Fusion needs two or more runs.")
    # A fused run is made without the judgments, whatever is done with it afterwards.
    changes = conventions | {"unjudged": "keep"}
    tables = _tables(list(sources.values()), None, preset, changes, progress)
    queries, docs, pairs = _pairs(tables)
    pair, rank = np.concatenate(pairs), np.concatenate([table["rank"] for table in tables])
    # Summed in order of rank, so that equal ranks in other runs give exactly equal scores.
    order = np.lexsort((rank, pair))
    starts = ragged.run_starts(pair[order])
    score = np.add.reduceat(1 / (FUSION_CONSTANT + rank[order]), starts)
    query, doc = np.divmod(pair[order][starts], max(len(docs), 1))
    final = np.lexsort((np.minimum.reduceat(order, starts), -score, query))
    columns = {
        "query_id": queries.take(query[final]),
        "doc_id": docs.take(doc[final]),
        "rank": ragged.places(ragged.offsets_by(query[final], len(queries))) + 1,
        "score": score[final],
    }
    fused: pd.DataFrame = pa.table(columns).to_pandas()
    return fused


def _tables(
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
        ).named(source)
        for at, source in enumerate(sources)
    ]


def _pairs(tables: Sequence[pa.Table]) -> tuple[Column, Column, list[Array]]:
    """The query and document ids of all tables, and each table's rows as one number a pair."""
    (queries, query), (docs, doc) = (
        coded(joined([table[column] for table in tables])) for column in ("query", "doc")
    )
    ends = np.cumsum([len(table) for table in tables])
    return queries, docs, np.split(query * len(docs) + doc, ends[:-1])
