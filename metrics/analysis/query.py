"""What one query returned."""

from typing import Any

import numpy as np
import pandas as pd

from .. import ragged
from ..errors import InputError
from ..formatting import preview_list, quoted
from ..measures.ties import BEST, WORST
from ..sources.base import Source

RELEVANT, NOT_RELEVANT, UNJUDGED = "relevant", "not relevant", "unjudged"


def ranking(
    source: Source, query: str | int, preset: str | None = None, **conventions: Any
) -> pd.DataFrame:
    """Return one query's whole ranking, followed by the relevant items that it lacks.

    The columns are ``item``, ``rank`` (from 1; missing for what is not ranked), ``score``,
    ``grade``, ``status`` (relevant, not relevant or unjudged), and ``tie_from`` and ``tie_to``: the
    first and last rank with the same score. The index is the item's place in the gallery.

    >>> from rankscope import metrics
    >>> source = metrics.Run({"q": {"a": 2.0, "b": 1.0}}, {"q": {"b": 1, "c": 2}})
    >>> metrics.analysis.ranking(source, "q")[["item", "rank", "status"]].values.tolist()
    [['a', 1, 'unjudged'], ['b', 2, 'relevant'], ['c', <NA>, 'relevant']]
    """
    source = source.current()
    settled = source.resolve_conventions(preset, conventions)[1]
    number = query_number(source, query)
    (lists,) = source.lists(slice(number, number + 1), settled, None)
    groups = lists.tie_edges
    order = np.arange(len(lists.key))
    if settled.ties in (BEST, WORST):
        worth = np.nan_to_num(lists.grade) * (-1 if settled.ties == BEST else 1)
        order = np.lexsort((worth, ragged.owners(groups)))

    judged, grades = source.judged_items(number, settled)
    lacking = ~np.isin(judged, lists.item) & (grades >= (settled.level or 0))
    item = np.append(lists.item[order], judged[lacking])
    grade = np.append(lists.grade[order], grades[lacking])
    is_relevant = grade > 0 if settled.level is None else grade >= settled.level
    status = np.where(np.isnan(grade), 2, ~is_relevant)

    def ranked(values: Any) -> Any:
        return pd.array(np.append(values, np.full(lacking.sum(), np.nan)), dtype="Int64")

    columns = {
        "item": source.item_ids(item).to_pandas().array,
        "rank": ranked(np.arange(len(order)) + 1),
        "score": np.append(lists.score[order], np.full(lacking.sum(), np.nan)),
        "grade": grade,
        "status": pd.Categorical.from_codes(status, pd.Index([RELEVANT, NOT_RELEVANT, UNJUDGED])),
        "tie_from": ranked(ragged.each(groups[:-1] + 1, groups)),
        "tie_to": ranked(ragged.each(groups[1:], groups)),
    }
    return pd.DataFrame(columns, index=item)


def query_number(source: Source, query: str | int) -> int:
    places = np.flatnonzero(source.query_names == str(query))
    if len(places) != 1:
        problem = "several queries" if len(places) else "no query"
        raise InputError(
            f"{source.name} has {problem} with the id {quoted(query)}. Its ids are "
            f"{preview_list(source.query_ids, 3)}."
        )
    return int(places[0])


def excerpt(whole: pd.DataFrame, k: int, other: pd.DataFrame | None, missed: int) -> pd.DataFrame:
    """Return a ranking's top k, then the first ``missed`` relevant items past it.

    ``attrs["missed"]`` counts all of those. ``other_rank`` is the rank in another ranking.
    """
    in_top = (whole["rank"] <= k).fillna(False)
    past = whole[~in_top & (whole["status"] == RELEVANT)]
    past = past.sort_values(["rank", "grade"], ascending=[True, False], kind="stable")
    table = pd.concat([whole[in_top].assign(top=True), past.head(missed).assign(top=False)])
    if other is not None:
        there = other[other["item"].isin(table["item"])].drop_duplicates("item")
        table["other_rank"] = there.set_index("item")["rank"].reindex(table["item"]).array
    table.attrs["missed"] = len(past)
    return table
