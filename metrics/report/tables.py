"""A scoreboard's queries and curves as data frames."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from ..engine.result import Result
from ..engine.rows import Row
from ..ids import are_among
from ..inputs.captions import Captions
from ..measures.names import parse_measure
from ..results import Results

_RANK_EDGES = np.unique([1, 2, 3, 4, 5, *(np.outer(10 ** np.arange(12), [5, 10, 20]).ravel())])
NOT_FOUND = "not found"
BAND_COLUMNS = ("Worst", "Best", "Low", "High")


def rank_column(first_rank: int) -> str:
    return f"Rank ({first_rank} = top)"


def per_query(result: Result, first_rank: int) -> pd.DataFrame:
    """Return each query's relevant items, the rank of the first one, and its values."""
    table = result.per_query.drop(
        columns=[label for label in result.per_query if parse_measure(str(label)).is_rank]
    )
    table.insert(0, "relevant", result.detail.relevant)
    if result.detail.ranks is not None:
        ranks = result.detail.ranks - 1 + first_rank
        whole = bool((np.isnan(ranks) | (ranks == np.rint(ranks))).all())
        table.insert(
            0, rank_column(first_rank), pd.array(ranks, dtype="Int64" if whole else "Float64")
        )
    return table.reset_index()


def matching(table: pd.DataFrame, text: str, among: "pd.Index[str] | None" = None) -> pd.DataFrame:
    """Return the rows whose query's id or text holds the text; first the one whose id it is."""
    table = table if among is None else table[are_among(table["query"].astype(str), among)]
    ids = table["query"].astype(str)
    text = text.strip()
    matches = ids.str.contains(text, case=False, regex=False)
    if "text" in table:
        matches |= table["text"].str.contains(text, case=False, regex=False)
    return pd.concat([table[ids == text], table[matches & (ids != text)]])


def sorted_by(table: pd.DataFrame, column: str, falls: bool) -> pd.DataFrame:
    """A query with no value, as when nothing was found, comes after the highest."""
    if column not in table:
        return table
    gaps: Literal["first", "last"] = "first" if falls else "last"
    return table.sort_values(column, ascending=not falls, kind="stable", na_position=gaps)


def with_texts(table: pd.DataFrame, row: Row, captions: Captions) -> pd.DataFrame:
    """Return a :func:`per_query` table with each query's text, if there are any."""
    source = row.source
    everyone = np.arange(len(source.query_ids))
    texts = [caption.text or "" for caption in captions.of_queries(source, everyone, False)]
    if any(texts):
        by_id = dict(zip(source.query_ids.tolist(), texts, strict=True))
        table.insert(1, "text", table["query"].map(by_id))
    return table


def stacked(board: Results, tables: Sequence[tuple[Row, pd.DataFrame]]) -> pd.DataFrame:
    named = [
        pd.DataFrame(board.key_of(row), index=table.index).join(table) for row, table in tables
    ]
    return pd.concat(named, ignore_index=True)


def all_per_query(board: Results, first_rank: int) -> pd.DataFrame:
    return stacked(board, [(row, per_query(row.result, first_rank)) for row in board.rows])


def curve(board: Results, name: str) -> pd.DataFrame:
    return stacked(board, [(row, row.result.curves[name]) for row in board.main_rows])


def curve_at_landmarks(board: Results, name: str) -> pd.DataFrame:
    """Return a curve at the chosen Ks, at round numbers and at its end."""
    tables = []
    for row in board.main_rows:
        table = row.result.curves[name].drop(columns=["Worst", "Best"], errors="ignore")
        points = table.iloc[:, 0]
        if table.columns[0] in ("R", "K"):
            table = table[points.isin([*board.settings.ks, *10 ** np.arange(12), points.max()])]
        tables.append((row, table))
    return stacked(board, tables)


def left_out(board: Results) -> pd.DataFrame:
    """Return which queries were skipped, and which are missing from a run."""
    tables = []
    for row in board.main_rows:
        skipped, missing = row.result.skipped, row.result.missing
        why = ["skipped: nothing is judged relevant"] * len(skipped) + [
            "missing from the run"
        ] * len(missing)
        tables.append((row, pd.DataFrame({"query": skipped + missing, "why": why})))
    return stacked(board, tables)


def rank_histogram(rows: Sequence[Row], first_rank: int) -> pd.DataFrame:
    """Return how many queries have their first relevant item in each widening band of ranks."""
    ranks = [np.asarray(row.result.detail.ranks) for row in rows]
    deepest = max(np.nanmax(of_row, initial=1) for of_row in ranks)
    ends = _RANK_EDGES[: np.searchsorted(_RANK_EDGES, deepest) + 1]
    spans = zip(np.append(0, ends[:-1]) + first_rank, ends - 1 + first_rank, strict=True)
    bands = [f"{low:,}" if low == high else f"{low:,}–{high:,}" for low, high in spans]
    counts = np.column_stack(
        [np.bincount(np.searchsorted(ends, of_row), minlength=len(ends) + 1) for of_row in ranks]
    )
    table = pd.DataFrame(counts, index=[*bands, NOT_FOUND])
    return table if counts[-1].any() else table.iloc[:-1]
