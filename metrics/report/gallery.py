"""Queries as cards: what was asked, the top results, and where the next right answer landed."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..analysis.failures import CAUSE_COLOURS
from ..analysis.query import RELEVANT, excerpt, query_number, ranking
from ..charts.examples import Card, Item, Strip
from ..engine.rows import Row
from ..formatting import ordinal
from ..inputs.captions import Caption
from ..measures.names import parse_measure
from ..ragged import Array
from ..results import Results
from ..sources.gallery import GallerySource
from ..sources.run import Run
from ..threads import in_order
from .writers import macros

_LONGEST_ROW = 8
_LONGEST_LIST = 5


def cards_of(board: Results, rows: Sequence[Row], queries: Sequence[str], label: str) -> list[Card]:
    """Return a card for each query, with a strip for each of the rows."""
    source = rows[0].source
    numbers = np.array([query_number(source, query) for query in queries], dtype=np.int64)
    captions = board.extras.captions.of_queries(source, numbers)
    classes = _classes(rows[0], 0, numbers)
    tops = [_tops(board, row, queries) for row in rows]
    cards = []
    for at, query in enumerate(queries):
        strips = [
            _strip(board, row, query, of_row[at], label)
            for row, of_row in zip(rows, tops, strict=True)
        ]
        results = [item for strip in strips for item in strip.top]
        as_list = any(item.text for item in results) and not any(item.picture for item in results)
        if as_list:
            strips = [strip.cut(_LONGEST_LIST) for strip in strips]
        asked = _item("query", query, captions[at], classes[at])
        cards.append(Card(query, asked, strips, as_list))
    return cards


def gallery(
    cards: Sequence[Card], causes: Mapping[str, str] = {}, pinned: Collection[str] | None = None
) -> Markup:
    """Given those that are ``pinned``, the cards are a page's, to open and to pin."""
    length = max((len(strip.top) for card in cards for strip in card.strips), default=0)
    return Markup(macros("gallery").gallery(cards, length, causes, pinned))


def cause_bar(causes: pd.DataFrame, chosen: str | None = None) -> Markup:
    """Given the ``chosen`` cause, which may be empty, the bar is a page's, and filters."""
    occurring = causes[causes["queries"] > 0].to_dict("records")
    return Markup(macros("gallery").causes(occurring, CAUSE_COLOURS, chosen))


def _tops(board: Results, row: Row, queries: Sequence[str]) -> list[pd.DataFrame]:
    def top(query: str) -> pd.DataFrame:
        return excerpt(ranking(row.source, query, **row.keywords), _LONGEST_ROW, None, 1)

    key = gallery, row.conventions, *queries
    return board.cache.cached(row.source, key, lambda: list(in_order(top, queries)))


def _classes(row: Row, side: int, numbers: Array) -> list[list[str]]:
    """Return the labels of some queries (side 0) or items (side 1)."""
    if not (isinstance(row.source, GallerySource) and row.source.classes):
        return [[]] * len(numbers)
    item, name = row.source.classes[side]
    return [name[item == number].astype(str).tolist() for number in numbers]


def _item(noun: str, name: str, caption: Caption, classes: Sequence[str]) -> Item:
    """A bare number says what it is, since a query's and a class's look alike."""
    words = ", ".join(classes)
    if any(map(str.isdecimal, classes)):
        words = f"{'class' if len(classes) == 1 else 'classes'} {words}"
    name = f"{noun} {name}" if name.isdecimal() else name
    return Item(name, caption.text or "", caption.picture or "", words)


def _strip(board: Results, row: Row, query: str, table: pd.DataFrame, label: str) -> Strip:
    source, detail = row.source, row.result.detail
    numbers = table.index.to_numpy()
    names = table["item"].tolist()
    if isinstance(source, Run):
        returned = zip(source.as_returned(numbers), names, strict=True)
        # Where passages have no ids, each goes by its text, and its document is the better name.
        names = [chunk if chunk and chunk.count(" ") < 4 else name for (chunk, _), name in returned]
    noun = "document" if isinstance(source, Run) else "item"
    captions = board.extras.captions.of_items(source, numbers)
    classes = _classes(row, 1, numbers)
    items = [
        _item(noun, names[at], captions[at], classes[at])._replace(
            status=status,
            is_right=status == RELEVANT,
            place="" if pd.isna(rank) else ordinal(rank),
        )
        for at, (status, rank) in enumerate(zip(table["status"], table["rank"], strict=True))
    ]
    values = detail.values[label][detail.names == query] if label in detail.values else []
    value = f"{label} {parse_measure(label).format(values[0])}" if len(values) else ""
    shown = int(table["top"].sum())
    colour = board.styles[row.system].colour
    return Strip(row.system, colour, value, items[:shown], next(iter(items[shown:]), None))
