"""Which queries a system fails on, and why."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pyarrow as pa

from ..charts.theme import new_figure
from ..engine.blocks import Progress
from ..engine.rows import Row
from ..formatting import pluralize
from ..ids import are_among
from ..measures.names import parse_measure
from ..ragged import Array
from ..results import Results
from ..sources.run import Run
from .definition import Analysis, Finding, FindingTable, Focus

ABSENT = "not in the collection"
UNANSWERED = "not in the run"
JUST_MISSED = "just missed"
FOUND_BY_ANOTHER = "found by another"
MISSED_BY_ALL = "missed by all"
FAR_OFF = "far off"

_NEXT_STEPS = {
    ABSENT: "add it, or correct its id",
    UNANSWERED: "run these queries again",
    JUST_MISSED: "rerank the top {deeper}",
    FOUND_BY_ANOTHER: "fuse the systems",
    MISSED_BY_ALL: "check the query and its judgments",
    FAR_OFF: "check the query, or try another model",
}
CAUSE_COLOURS = dict(
    zip(
        _NEXT_STEPS, ("#8256D0", "#CC79A7", "#56B4E9", "#0072B2", "#8C8C8C", "#8C8C8C"), strict=True
    )
)
_SAMPLE = 200


@dataclass(frozen=True)
class Failures:
    queries: list[str]  # the worst first
    sentence: str
    causes: pd.DataFrame  # of those that fail: each cause, its queries and its next step
    by_query: "pd.Series[str]"  # the cause of each that fails
    cause: str  # to which the queries were narrowed, if any


def _first_ranks(row: Row) -> "pd.Series[float]":
    """Return each query's first hit's rank, which is infinite where no relevant item is ranked."""
    detail = row.result.detail
    return pd.Series(detail.ranks, detail.index, dtype=float).fillna(np.inf)


def worst_first(row: Row, label: str) -> "pd.Index[str]":
    """Return the queries from the worst to the best on a measure.

    Among equal values, the deeper the first right answer, the worse.
    """
    ranks = _first_ranks(row)
    values = row.result.detail.values.get(label)
    worth = np.zeros(len(ranks)) if values is None else values * parse_measure(label).sign
    return ranks.index[np.lexsort((-ranks.to_numpy(), np.nan_to_num(worth, nan=-np.inf)))]


def _failing_cut(board: Results, label: str) -> int:
    """Return the K within which a query must have a right answer: the cut, or the smallest K."""
    measure = parse_measure(label)
    return measure.k if measure.k and measure.is_cut else min(board.settings.ks)


def _can_fail(row: Row) -> Array:
    """Qrels with nothing relevant make a query unanswerable, but flags on results do not."""
    has_answer: Array = row.result.detail.relevant > 0
    is_unanswerable = isinstance(row.source, Run) and not row.source.qrels.of_results
    return has_answer if is_unanswerable else np.ones_like(has_answer)


def _causes(board: Results, row: Row, k: int) -> "pd.Series[str]":
    """Return the first cause that holds, for each query with no right answer in its top k."""
    ranks = _first_ranks(row)
    alike = [
        other
        for other in board.rows_in(row.direction).values()
        if other.result.digest == row.result.digest
    ]
    has_rivals = len(alike) > 1
    holds = {ABSENT: _are_absent(board, row)}
    if row.result.unanswered.any():
        holds[UNANSWERED] = row.result.unanswered
    holds[JUST_MISSED] = (ranks <= 2 * k).to_numpy()
    if has_rivals:
        key = _found_by_any, row.direction, row.result.digest, k, *board.measures
        found = board.cached(key, lambda: _found_by_any(alike, k))
        holds[FOUND_BY_ANOTHER] = are_among(ranks.index, found)
    names = pd.Index([*holds, MISSED_BY_ALL if has_rivals else FAR_OFF])
    first = np.select(list(holds.values()), range(len(holds)), len(holds))
    causes = pd.Series(pd.Categorical.from_codes(first, names), ranks.index)
    return causes[(ranks > k).to_numpy() & _can_fail(row)]


def _found_by_any(rows: list[Row], k: int) -> Array:
    found = (row.result.detail.names[_first_ranks(row) <= k] for row in rows)
    return np.unique(np.concatenate([*found]))


def _are_absent(board: Results, row: Row) -> Array:
    """Mark the queries that have no right item in the gallery, or in a corpus that is loaded."""
    source, detail = row.source, row.result.detail
    if not isinstance(source, Run):
        is_unranked = np.isnan(np.asarray(detail.ranks)) & (source.cut is None)
        marks: Array = (detail.relevant == 0) | is_unranked
        return marks
    if source.qrels.of_results or not board.extras.corpora:
        return np.zeros(len(detail.names), dtype=bool)
    key = _are_absent, row.conventions, *(corpus.serial for corpus in board.extras.corpora)
    absent = board.cache.cached(source, key, lambda: _lacking_in_corpus(board, row, source))
    return are_among(detail.names, absent)


def _lacking_in_corpus(board: Results, row: Row, run: Run) -> Array:
    qrels, level = run.qrels, row.conventions.level
    returned = run.item_ids(run.some_results(_SAMPLE))
    # Texts that lack what the run returned are an excerpt, or have other ids, and prove nothing.
    if 2 * board.extras.are_in_corpus(returned).sum() <= len(returned):
        return np.zeros(0, dtype=str)
    grades = np.asarray(qrels.value)
    is_right = grades > 0 if level is None else grades >= level
    has_one = np.zeros(len(qrels.queries), dtype=bool)
    has_one[qrels.query[is_right & board.extras.are_in_corpus(qrels.doc)]] = True
    return np.asarray(qrels.queries.filter(pa.array(~has_one)).to_pylist(), dtype=str)


def _counted(causes: "pd.Series[str]", row: Row, k: int) -> pd.DataFrame:
    deeper = f"{2 * k:,} documents" if row.source.repeats else f"{2 * k:,}"
    counts = causes.value_counts(sort=False)
    steps = [_NEXT_STEPS[cause].format(deeper=deeper) for cause in counts.index]
    return pd.DataFrame(
        {"cause": [*counts.index], "queries": counts.to_numpy(), "next_step": steps}
    )


def failures(
    board: Results,
    row: Row,
    label: str,
    finder: Row | None = None,
    among: "pd.Index[str] | None" = None,
    cause: str = "",
) -> Failures:
    """Return the queries; with a ``finder``, only those that it finds and the row does not.

    A ``cause`` narrows them further, and leaves the sentence and the counts as they are.
    """
    k = _failing_cut(board, label)
    place = "in first place" if k == 1 else f"in the top {k:,}"
    ranks = _first_ranks(row)[_can_fail(row)]
    ranks = ranks if among is None else ranks[are_among(ranks.index, among)]
    missed = ranks.index[ranks > k]
    total = pluralize(len(ranks), "query")
    shown = ranks.index
    sentence = f"{row.system} has no right answer {place} for {len(missed):,} of {total}."
    if ranks.empty:
        sentence = "No query with a right answer fits these choices."
    elif finder:
        theirs = _first_ranks(finder)
        shown = missed[are_among(missed, theirs.index[theirs <= k])]
        reverse = int(are_among(ranks.index[ranks <= k], theirs.index[theirs > k]).sum())
        sentence = (
            f"For {len(shown):,} of {total}, {finder.system} has a right answer {place} and "
            f"{row.system} does not. For {reverse:,}, it is the other way round."
        )
    elif missed.empty:
        sentence = f"{row.system} has a right answer {place} for every query here."
    causes = _causes(board, row, k)
    causes = causes[are_among(causes.index, shown)]
    cause = cause if (causes == cause).any() else ""
    shown = causes.index[causes == cause] if cause else shown
    order = worst_first(row, label)
    queries = order[are_among(order, shown)].tolist()
    return Failures(queries, sentence, _counted(causes, row, k), causes, cause)


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    failed = failures(board, focus.row_of(board), focus.measure)
    occurring = failed.causes[failed.causes["queries"] > 0].to_dict("records")

    def figure() -> go.Figure:
        drawn = new_figure("Queries that fail", "", barmode="stack", height=190)
        for cause in occurring:
            colour = CAUSE_COLOURS[cause["cause"]]
            drawn.add_bar(
                x=[cause["queries"]], name=cause["cause"], orientation="h", marker_color=colour
            )
        return drawn.update_yaxes(visible=False).update_layout(legend_traceorder="normal")

    k = _failing_cut(board, focus.measure)
    caption = f"A query fails with no right item in its top {k:,}, for the first cause that holds."
    detail = "; ".join(f"{c['queries']:,} {c['cause']}: {c['next_step']}" for c in occurring)
    return Finding(
        failed.sentence,
        [FindingTable("causes", failed.causes, caption)],
        {"causes": figure},
        detail=detail and f"{detail}.",
    )


CAUSES = Analysis(
    "causes",
    "Causes",
    "rankings",
    lambda board: True,
    _find,
    per=("system", "direction"),
    picks=("measure",),
    measures=lambda board: board.measures,
    tab=None,
    needs_ranks=True,
)
