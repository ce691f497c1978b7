"""What keeping only the results past some score would give."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import ragged
from ..charts.theme import NEUTRAL, PALETTE, new_figure
from ..conventions import Conventions
from ..engine.blocks import Progress, over_tiles, share_of
from ..engine.rows import Row
from ..errors import InputError
from ..ids import are_among
from ..ragged import Array
from ..results import Results
from ..sources.base import Source
from ..sources.scored import ScoredSource
from ..statistics.folds import FOLDS, folds_of
from .definition import WHAT_IF, Analysis, Finding, FindingTable, Focus, Number

_STEPS = 101
_SAMPLE = 20_000  # of a block's relevant scores, among which the thresholds are spread
_HEADINGS = {"results": "Results a query", "empty": "Queries left empty", "f1": "F1"}
_FORMATS = {"results": "{:,.1f}".format, "empty": "{:.1%}".format}


class _Pairs(NamedTuple):
    """Some queries' results, with scores of which the higher are better."""

    query: Array
    score: Array
    relevant: Array


def _pairs(source: Source, tile: slice, conventions: Conventions) -> Iterator[_Pairs]:
    sign = -1 if source.lower_is_better else 1

    def pairs(query: Array, score: Array, grade: Array) -> _Pairs:
        return _Pairs(
            query,
            sign * score,
            grade > 0 if conventions.level is None else grade >= conventions.level,
        )

    if not isinstance(source, ScoredSource):
        for lists in source.lists(tile, conventions, None):
            yield pairs(ragged.owners(lists.offsets) + tile.start, lists.score, lists.grade)
        return
    for rows, _, block in source.blocks(tile, conventions):  # with no need to sort
        cells = (
            np.arange(block.scores.size)
            if block.removed is None
            else np.flatnonzero(~block.removed)
        )
        row = cells // block.scores.shape[1]
        score = source.scorer.as_known(block.scores_at(cells), rows, row)
        yield pairs(row + rows.start, score, block.grades.take(cells))


def _counts(row: Row, given: float | None, progress: Progress | None) -> tuple[Array, Array]:
    """Return the thresholds, and by fold the results, hits and answered queries at each."""
    source = row.source.current()
    conventions = row.conventions
    sign = -1 if source.lower_is_better else 1
    fold = np.full(len(source.query_ids), FOLDS)  # one more, for the queries that do not count
    fold[are_among(source.query_names, row.result.detail.names)] = folds_of(row.result.detail.ids)

    def sample(tile: slice) -> Array:
        scores = [pairs.score[pairs.relevant] for pairs in _pairs(source, tile, conventions)]
        return np.concatenate([of_block[:: len(of_block) // _SAMPLE + 1] for of_block in scores])

    scores = np.concatenate(over_tiles(source, sample, share_of(progress, 0, 2)))
    if not len(scores := scores[np.isfinite(scores)]):
        raise InputError(
            f"{row.system} gives no relevant item a score, so no threshold can be tried."
        )
    steps = np.quantile(scores, np.linspace(0, 1, _STEPS), method="lower")
    steps = np.union1d(steps, [] if given is None else [sign * given])

    def count(tile: slice) -> Array:
        counts = np.zeros((3, (FOLDS + 1) * len(steps)))
        for query, score, relevant in _pairs(source, tile, conventions):
            kept = np.flatnonzero(score >= steps[0])
            bins = fold[query[kept]] * len(steps) + np.searchsorted(steps, score[kept], "right") - 1
            best = np.maximum.reduceat(bins, ragged.run_starts(query[kept])) if len(kept) else bins
            counts += [
                np.bincount(b, minlength=counts.shape[1])
                for b in (bins, bins[relevant[kept]], best)
            ]
        return counts.reshape(3, FOLDS + 1, -1)[:, :FOLDS, ::-1].cumsum(axis=2)[..., ::-1]

    return sign * steps, np.sum(over_tiles(source, count, share_of(progress, 1, 2)), axis=0)


def _rates(counts: Array, relevant: float, queries: int) -> dict[str, Any]:
    results, hits, answered = counts
    return {
        "precision": hits / np.where(results > 0, results, np.nan),
        "recall": hits / max(relevant, 1),
        "f1": 2 * hits / np.maximum(results + relevant, 1),
        "results": results / queries,
        "empty": 1 - answered / queries,
    }


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    row = focus.row_of(board)
    given = THRESHOLD.number_in(focus)
    steps, counts = board.cache.cached(
        row.source, (_counts, row.conventions, given), lambda: _counts(row, given, progress)
    )
    detail = row.result.detail
    total = counts.sum(axis=1)
    relevant = np.bincount(folds_of(detail.ids), detail.relevant, FOLDS)
    table = pd.DataFrame({"threshold": steps} | _rates(total, relevant.sum(), row.result.queries))
    at = int(table["f1"].argmax()) if given is None else int(np.flatnonzero(steps == given)[0])
    bound = "up to" if row.source.lower_is_better else "from"
    rates = {str(name): value for name, value in table.iloc[at].items()}
    lead = f"Keeping the scores {bound} {steps[at]:.4g} gives"
    if given is None:
        best = [
            _rates(total - counts[:, f], relevant.sum() - relevant[f], 1)["f1"].argmax()
            for f in range(FOLDS)
        ]
        rates = _rates(
            counts[:, np.arange(FOLDS), best].sum(axis=1), relevant.sum(), row.result.queries
        )
        lead = (
            f"For the best F1, keep the scores {bound} {steps[at]:.4g}. Tuned on other queries, "
            "that gives"
        )

    def figure() -> go.Figure:
        drawn = new_figure(f"Keep the scores {bound}", "Share", hovermode="x unified")
        lines = {"precision": "solid", "recall": "dash", "empty": "dot"}
        for (name, dash), colour in zip(lines.items(), PALETTE, strict=False):
            title = _HEADINGS.get(name, name.title())
            line = {"color": colour, "dash": dash}
            drawn.add_scatter(
                x=steps,
                y=table[name],
                name=title,
                mode="lines",
                line=line,
                hovertemplate="%{y:.4f}",
            )
        return drawn.add_vline(steps[at], line={"color": NEUTRAL, "width": 1})

    caption = "Precision and recall are over the results of all queries together."
    shown = sorted({at, *range(0, len(table), -(-len(table) // 8))})
    return Finding(
        f"{lead} precision {rates['precision']:.4f} and recall {rates['recall']:.4f}.",
        [
            FindingTable(
                "threshold", table, caption, "", _HEADINGS, lambda: table.iloc[shown], _FORMATS
            )
        ],
        {"threshold": figure},
        detail=f"That keeps {rates['results']:,.1f} results a query, and leaves "
        f"{rates['empty']:.0%} of the queries with none.",
    )


THRESHOLD = Analysis(
    "threshold",
    "Threshold",
    "scores",
    lambda board: all(row.source.has_scores and row.result.queries for row in board.main_rows),
    _find,
    per=("system", "direction"),
    number=Number("Threshold", None, "Left empty, it is the one with the best F1."),
    tab=WHAT_IF,
)
