"""A scoreboard as data frames."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..analysis.captions import Captions
from ..engine.result import Result
from ..formatting import format_value
from ..measures.names import is_rsum, parse_measure
from .board import Board, Row

_RANK_EDGES = np.unique([1, 2, 3, 4, 5, *(np.outer(10 ** np.arange(12), [5, 10, 20]).ravel())])
NOT_FOUND = "not found"
COUNTS = ("queries", "skipped", "missing", "repeats")
BAND_COLUMNS = ("Worst", "Best", "Low", "High")


def is_rank(label: str) -> bool:
    return not is_rsum(label) and parse_measure(label).definition.is_rank


def shown(label: str, value: float, percent: bool = False) -> str:
    """A measure's value with the decimals that it always gets."""
    if is_rsum(label):
        return format_value(value, 2)
    definition = parse_measure(label).definition
    if definition.is_rank:
        return format_value(value, 1 if definition.by_median else 3)
    return format_value(100 * value, 2) if percent and definition.is_share else format_value(value)


def is_best(board: Board, row: Row, label: str) -> bool:
    """True if some comparable row is worse on the measure, and none is better."""
    sign = -1 if is_rank(label) else 1
    rivals = [r for r in board.rows if (r.direction, r.beside) == (row.direction, row.beside)]
    values = [sign * round(r.result.means[label], 10) for r in rivals]
    own = values[[r is row for r in rivals].index(True)]
    return any(own > value for value in values) and not any(own < value for value in values)


def _names(board: Board, row: Row) -> dict[str, str]:
    names = {"system": row.system}
    if board.has_directions:
        names["direction"] = row.direction
    if board.request.beside:
        names["setting"] = row.beside
    return names


def _counts(row: Row) -> dict[str, int]:
    result = row.result
    numbers = result.queries, len(result.skipped), len(result.missing), row.source.repeats
    return dict(zip(COUNTS, numbers, strict=True))


def counts_of(board: Board, row: Row, always: Sequence[str] = ()) -> dict[str, int]:
    """A row's queries, skipped and missing queries, and removed repeats: those that any row has."""
    wanted = {*always, *(name for other in board.rows for name, n in _counts(other).items() if n)}
    return {name: number for name, number in _counts(row).items() if name in wanted}


def summary(board: Board) -> pd.DataFrame:
    rows = [
        _names(board, row) | counts_of(board, row, ("queries", "skipped")) | row.result.means
        for row in board.rows
    ]
    return pd.DataFrame(rows)


def intervals(board: Board) -> pd.DataFrame:
    """A row for each mean."""
    rows = [
        _names(board, row)
        | {"measure": label, "mean": mean}
        | row.result.intervals[label]._asdict()
        for row in board.rows
        for label, mean in row.result.means.items()
    ]
    return pd.DataFrame(rows)


def rank_column(first_rank: int) -> str:
    return f"Rank ({first_rank} = top)"


def per_query(result: Result, first_rank: int) -> pd.DataFrame:
    """Each query's relevant items, the rank of the first one, and its values."""
    table = result.per_query.drop(
        columns=[label for label in result.per_query if is_rank(str(label))]
    )
    table.insert(0, "relevant", result.detail.relevant)
    if result.detail.ranks is not None:
        ranks = result.detail.ranks - 1 + first_rank
        whole = bool((np.isnan(ranks) | (ranks == np.rint(ranks))).all())
        table.insert(
            0, rank_column(first_rank), pd.array(ranks, dtype="Int64" if whole else "Float64")
        )
    return table.reset_index()


def matching(table: pd.DataFrame, text: str) -> pd.DataFrame:
    """The rows whose query's id or text holds the text; first the one whose id it is."""
    ids, text = table["query"].astype(str), text.strip()
    found = ids.str.contains(text, case=False, regex=False)
    if "text" in table:
        found |= table["text"].str.contains(text, case=False, regex=False)
    return pd.concat([table[ids == text], table[found & (ids != text)]])


def with_texts(table: pd.DataFrame, row: Row, captions: Captions) -> pd.DataFrame:
    """A :func:`per_query` table with each query's text, if there are any."""
    source = row.source
    everyone = np.arange(len(source.query_ids))
    texts = [caption.text or "" for caption in captions.of_queries(source, everyone, False)]
    if any(texts):
        by_id = dict(zip(source.query_ids.tolist(), texts, strict=True))
        table.insert(1, "text", table["query"].map(by_id))
    return table


def with_captions(table: pd.DataFrame, row: Row, captions: Captions) -> pd.DataFrame:
    """A table that is indexed by gallery item, with any pictures and texts in front."""
    shown = pd.DataFrame(captions.of_items(row.source, table.index.to_numpy()), index=table.index)
    return shown[["picture", "text"]].dropna(axis=1, how="all").join(table)


def hub_summary(hubs: pd.DataFrame, k: int) -> str:
    lists = hubs["lists"]
    return (
        f"The greatest hub is in {lists.max():,} of the top-{k} lists, where an even spread would "
        f"give each item {lists.mean():,.1f}. {(lists == 0).mean():.0%} of the gallery is in none."
    )


def stacked(board: Board, tables: Sequence[tuple[Row, pd.DataFrame]]) -> pd.DataFrame:
    named = [
        pd.DataFrame(_names(board, row), index=table.index).join(table) for row, table in tables
    ]
    return pd.concat(named, ignore_index=True)


def all_per_query(board: Board, first_rank: int) -> pd.DataFrame:
    return stacked(board, [(row, per_query(row.result, first_rank)) for row in board.rows])


def curve(board: Board, name: str) -> pd.DataFrame:
    return stacked(board, [(row, row.result.curves[name]) for row in board.main_rows])


def curve_at_landmarks(board: Board, name: str) -> pd.DataFrame:
    """A curve at the chosen Ks, at round numbers and at its end."""
    tables = []
    for row in board.main_rows:
        table = row.result.curves[name].drop(columns=["Worst", "Best"], errors="ignore")
        points = table.iloc[:, 0]
        if table.columns[0] in ("R", "K"):
            table = table[points.isin([*board.request.ks, *10 ** np.arange(12), points.max()])]
        tables.append((row, table))
    return stacked(board, tables)


def left_out(board: Board) -> pd.DataFrame:
    """Which queries were skipped, and which are missing from a run."""
    tables = []
    for row in board.main_rows:
        skipped, missing = row.result.skipped, row.result.missing
        why = ["skipped: nothing is judged relevant"] * len(skipped) + [
            "missing from the run"
        ] * len(missing)
        tables.append((row, pd.DataFrame({"query": skipped + missing, "why": why})))
    return stacked(board, tables)


def rank_histogram(rows: Sequence[Row], first_rank: int) -> pd.DataFrame:
    """How many queries have their first relevant item in each of some widening bands of ranks."""
    ranks = [np.asarray(row.result.detail.ranks) for row in rows]
    deepest = max(np.nanmax(one, initial=1) for one in ranks)
    ends = _RANK_EDGES[: np.searchsorted(_RANK_EDGES, deepest) + 1]
    spans = zip(np.append(0, ends[:-1]) + first_rank, ends - 1 + first_rank, strict=True)
    bands = [f"{low:,}" if low == high else f"{low:,}–{high:,}" for low, high in spans]
    counts = np.column_stack(
        [np.bincount(np.searchsorted(ends, one), minlength=len(ends) + 1) for one in ranks]
    )
    table = pd.DataFrame(counts, index=[*bands, NOT_FOUND])
    return table if counts[-1].any() else table.iloc[:-1]
