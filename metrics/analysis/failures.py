"""Which queries a system fails on, the worst first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..engine.rows import Row
from ..formatting import pluralize
from ..ids import are_among
from ..measures.names import parse_measure
from ..results import Results


@dataclass(frozen=True)
class Failures:
    queries: list[str]  # the worst first
    sentence: str


def _first_ranks(row: Row) -> "pd.Series[float]":
    """Return each query's first hit's rank, which is infinite where no relevant item is ranked."""
    detail = row.result.detail
    return pd.Series(detail.ranks, detail.names, dtype=float).fillna(np.inf)


def worst_first(row: Row, label: str) -> "pd.Index[str]":
    """Return the queries from the worst to the best on a measure.

    Among equal values, the deeper the first right answer, the worse.
    """
    ranks = _first_ranks(row)
    values = row.result.detail.values.get(label)
    worth = np.zeros(len(ranks)) if values is None else values * parse_measure(label).sign
    return ranks.index[np.lexsort((-ranks.to_numpy(), np.nan_to_num(worth, nan=-np.inf)))]


def failures(
    board: Results,
    row: Row,
    label: str,
    finder: Row | None = None,
    among: "pd.Index[str] | None" = None,
) -> Failures:
    """Return the failures; with a ``finder``, only the queries that it finds and the row does not.

    To find a query is to have a right answer within the measure's cut, or else the smallest K.
    """
    measure = parse_measure(label)
    k = measure.k if measure.k and measure.is_cut else min(board.settings.ks)
    place = "in first place" if k == 1 else f"in the top {k:,}"
    # A query with nothing to find counts in some means, but is no failure of the system.
    ranks = _first_ranks(row)[row.result.detail.relevant > 0]
    ranks = ranks if among is None else ranks[are_among(ranks.index, among)]
    missed = ranks.index[ranks > k]
    total = pluralize(len(ranks), "query")
    order = worst_first(row, label)
    if finder is None:
        sentence = f"{row.system} has no right answer {place} for {len(missed):,} of {total}."
        if missed.empty:
            sentence = f"{row.system} has a right answer {place} for every query here."
        if ranks.empty:
            sentence = "No query with a right answer fits these choices."
        return Failures(order[are_among(order, ranks.index)].tolist(), sentence)
    theirs = _first_ranks(finder)
    only = missed[are_among(missed, theirs.index[theirs <= k])]
    reverse = int(are_among(ranks.index[ranks <= k], theirs.index[theirs > k]).sum())
    return Failures(
        order[are_among(order, only)].tolist(),
        f"For {len(only):,} of {total}, {finder.system} has a right answer {place} and "
        f"{row.system} does not. For {reverse:,}, it is the other way round.",
    )
