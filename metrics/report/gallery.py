"""Queries as cards: what was asked, the top results, and where the next right answer landed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.query import excerpt, ranking
from ..engine.rows import Row
from ..measures.names import parse_measure
from ..results import Results
from ..sources.gallery import GallerySource
from ..threads import in_order
from .writers import macros

_LONGEST_STRIP = 8
_STRIP_OF_TEXTS = 5


def gallery(board: Results, rows: Sequence[Row], queries: Sequence[str], label: str) -> str:
    """Return a card for each query, with a strip for each of the rows."""
    captions, source = board.extras.captions, rows[0].source
    tops = [_tops(board, row, queries) for row in rows]
    listed = [captions.of_items(source, top.index.to_numpy()[:1]) for top in tops[0]]
    has_texts = any(
        caption.text and not caption.picture for of_query in listed for caption in of_query
    )
    length = _STRIP_OF_TEXTS if has_texts else _LONGEST_STRIP
    ids = source.query_names
    numbers = np.array([np.flatnonzero(ids == query)[0] for query in queries], dtype=np.int64)
    cards = [
        {
            "query": query,
            "caption": caption,
            "label": own_label,
            "strips": [
                _strip(board, row, query, of_row[at], length, label)
                for row, of_row in zip(rows, tops, strict=True)
            ],
        }
        for at, (query, caption, own_label) in enumerate(
            zip(
                queries,
                captions.of_queries(source, numbers),
                _classes(rows[0], 0, numbers),
                strict=True,
            )
        )
    ]
    return str(macros("gallery").gallery(cards, length))


def _tops(board: Results, row: Row, queries: Sequence[str]) -> list[pd.DataFrame]:
    def top(query: str) -> pd.DataFrame:
        return excerpt(ranking(row.source, query, **row.keywords), _LONGEST_STRIP, None, 1)

    key = gallery, row.conventions, *queries
    return board.cache.cached(row.source, key, lambda: list(in_order(top, queries)))


def _classes(row: Row, side: int, numbers: Any) -> list[str]:
    """Return the labels of some queries (side 0) or items (side 1)."""
    if not (isinstance(row.source, GallerySource) and row.source.classes):
        return [""] * len(numbers)
    item, name = row.source.classes[side]
    return [", ".join(name[item == number].astype(str)) for number in numbers]


def _strip(
    board: Results, row: Row, query: str, top: pd.DataFrame, length: int, label: str
) -> dict[str, Any]:
    table = excerpt(top, length, None, 1)
    detail = row.result.detail
    numbers = table.index.to_numpy()
    captions = board.extras.captions.of_items(row.source, numbers)
    classes = _classes(row, 1, numbers)
    items = [
        record | {"caption": caption, "label": class_name}
        for record, caption, class_name in zip(
            table.to_dict("records"), captions, classes, strict=True
        )
    ]
    value = detail.values[label][detail.names == query][0] if label in detail.values else None
    missed: Any = next((item for item in items if not item["top"]), None)
    return {
        "system": row.system,
        "colour": board.styles[row.system].colour,
        "value": "" if value is None else f"{label} {parse_measure(label).format(value)}",
        "top": [item for item in items if item["top"]],
        "missed": missed,
        "place": _ordinal(int(missed["rank"])) if missed and pd.notna(missed["rank"]) else "",
    }


def _ordinal(rank: int) -> str:
    """A place such as 16th reads the same whether a page counts its ranks from 0 or from 1."""
    ending = "th" if 11 <= rank % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{rank:,}{ending}"
