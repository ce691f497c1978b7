"""One query's lists, for one or two systems of a scoreboard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..analysis.answers import Answer, answer_to
from ..analysis.query import excerpt, ranking
from ..engine.rows import Row
from ..errors import InputError
from ..formatting import quoted, shortened
from ..inputs.captions import Caption
from ..results import Results
from ..sources.matrix import Matrix
from ..threads import in_order
from .tables import stacked

_MOST_MISSED = 10


@dataclass(frozen=True)
class Panel:
    row: Row
    table: pd.DataFrame  # an excerpt
    captions: list[Caption]
    values: dict[str, float]  # the query's, by measure; empty if it was not evaluated
    answer: Answer | None


def query_view(
    board: Results, rows: Sequence[Row], query: str, k: int
) -> tuple[Caption, list[Panel]]:
    """Return the query's own caption, and a panel for each of the systems that has it."""
    captions = board.extras.captions
    numbers = [np.flatnonzero(row.source.query_names == query) for row in rows]
    having = [(row, number) for row, number in zip(rows, numbers, strict=True) if len(number)]
    if not having:
        raise InputError(f"There is no query {quoted(query)}.")

    def whole(row: Row) -> pd.DataFrame:
        return ranking(row.source, query, **row.keywords)

    rankings = list(in_order(whole, [row for row, _ in having]))
    panels = []
    for at, (row, _) in enumerate(having):
        table = excerpt(
            rankings[at], k, rankings[1 - at] if len(having) == 2 else None, _MOST_MISSED
        )
        place = np.flatnonzero(row.result.detail.names == query)
        values = {m: float(all_[n]) for m, all_ in row.result.detail.values.items() for n in place}
        items = captions.of_items(row.source, table.index.to_numpy())
        panels.append(Panel(row, table, items, values, answer_to(board, row.system, query)))
    return captions.of_queries(having[0][0].source, having[0][1])[0], panels


def whole_lists(board: Results, row: Row) -> Iterator[tuple[str, str, Panel]]:
    """Yield each query's id, its title and its whole list. A bare number says what it counts."""
    source = row.source
    asks, item = ("query", "item")
    if isinstance(source, Matrix):
        asks, item = source.in_direction("row", "column")
    for query in source.query_names:
        caption, (panel,) = query_view(board, [row], query, source.longest)
        names = [f"{item} {name}" if name.isdecimal() else name for name in panel.table["item"]]
        title = shortened(caption.text or f"{asks.title()} {query}")
        yield query, title, replace(panel, table=panel.table.assign(item=names))


def ranking_table(board: Results, query: str) -> pd.DataFrame:
    """Return what each system returned for a query, in one table."""
    rows = list(board.rows_in(board.directions[0]).values())
    tables = []
    for panel in query_view(board, rows, query, max(board.settings.ks))[1]:
        table = panel.table.drop(columns="top")
        texts = [text or "" for text, _ in panel.captions]
        table = table.assign(text=texts) if any(texts) else table
        tables.append((panel.row, table.reset_index(drop=True)))
    return stacked(board, tables)
