"""Which classes are returned in error for which."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts.plots import MOST_GROUPS, shares_figure
from ..engine.blocks import Progress
from ..errors import InputError
from ..measures.names import checked_k
from ..results import Results
from ..sources.base import Source
from ..sources.gallery import GallerySource
from .definition import Analysis, Finding, FindingTable, Focus, for_row
from .tops import tops_of

_HEADINGS = {
    "class": "Class of the query",
    "returned": "Class returned",
    "results": "Wrong results",
}
_FORMATS = {"share": "{:.1%}".format}


def confusions(
    source: Source,
    k: int = 10,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """Return which classes are returned in error for which, the largest share first.

    ``share`` is the part of all the top-``k`` results of a class's queries that shares no label
    with its query and has the ``returned`` class.

    >>> from rankscope import metrics
    >>> source = metrics.RankedIds([[2, 0]], ["cat"], ["cat", "cat", "dog"])
    >>> metrics.analysis.confusions(source, 2).values.tolist()
    [['cat', 'dog', 1, 0.5]]
    """
    from scipy.sparse import csr_array

    if not (isinstance(source, GallerySource) and source.classes):
        raise InputError(f"{source.name} has no labels, so no classes to confuse.")
    tops = tops_of(
        source, source.resolve_conventions(preset, conventions)[1], checked_k(k), progress
    )
    sizes = source.queries.size, source.gallery.size
    names, members = [], []
    for (item, name), size in zip(source.classes, sizes, strict=True):
        distinct, number = np.unique(name, return_inverse=True)
        names.append(pd.Index(distinct.astype(str)))
        members.append(csr_array((np.ones(len(item)), (item, number)), (size, len(distinct))))
    wrong = tops.grade == 0
    errors = csr_array((np.ones(wrong.sum()), (tops.query[wrong], tops.item[wrong])), sizes)
    counts = (members[0].T @ errors @ members[1]).tocoo()
    results = members[0].T @ np.bincount(tops.query, minlength=sizes[0])
    share = counts.data / results[counts.row]
    alphabetical = [np.argsort(of_side.argsort()) for of_side in names]
    order = np.lexsort((alphabetical[1][counts.col], alphabetical[0][counts.row], -share))
    columns = {
        "class": names[0].take(counts.row[order]),
        "returned": names[1].take(counts.col[order]),
        "results": counts.data[order].astype(np.int64),
        "share": share[order],
    }
    return pd.DataFrame(columns)


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    k = max(board.settings.ks)
    table = for_row(board, focus.row_of(board), confusions, k, progress=progress)
    caption = f"The share of a class's top-{k} results that is wrong, and of the other class."
    tables = [FindingTable("confusions", table, caption, headings=_HEADINGS, formats=_FORMATS)]
    if table.empty:
        return Finding(f"No top {k} holds an item of a wrong class.", tables)
    worst = table.iloc[0]
    return Finding(
        f"“{worst['class']}” is most often mistaken for “{worst['returned']}”, which makes up "
        f"{worst['share']:.0%} of its top {k}.",
        tables,
        {"confusions": lambda: _figure(table)},
    )


def _figure(table: pd.DataFrame) -> go.Figure:
    """Draw the confusions; of many classes, only those in the largest."""
    largest = table.head(MOST_GROUPS**2)  # so many pairs name at least that many classes
    involved = pd.unique(largest[["class", "returned"]].to_numpy().ravel())[:MOST_GROUPS]
    names = sorted(involved.tolist(), key=lambda name: (name.isdecimal() and len(name), name))
    drawn = table[table["class"].isin(names) & table["returned"].isin(names)]
    shares = drawn.set_index(["class", "returned"])["share"].unstack()
    square = shares.reindex(index=names, columns=names).fillna(0)
    return shares_figure(square, "Class returned in error", "Class of the query", "for")


CONFUSIONS = Analysis(
    "confusions",
    "Confusions",
    "labels",
    lambda board: all(source.query_classes() for source in board.sources.values()),
    _find,
    per=("system", "direction"),
)
