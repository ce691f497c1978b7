"""How the scores of relevant items differ from the others."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import ragged
from ..charts.theme import GAIN, NEUTRAL, new_figure
from ..engine.blocks import Progress, over_tiles
from ..errors import InputError
from ..ragged import Array
from ..results import Results
from ..sources.base import Source
from ..sources.scored import ScoredSource
from .definition import Analysis, Finding, FindingTable, Focus, for_row

_BINS = 60
_MOST_WHOLE_BINS = 257
_SAMPLE = 1_000_000
_SEPARATIONS = (  # by the most that the distributions overlap
    (0.2, "set relevant items well apart from the others"),
    (0.6, "only partly set relevant items apart from the others"),
    (np.inf, "hardly set relevant items apart from the others"),
)


def score_distribution(
    source: Source,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """Return the shares of the ``relevant`` and ``other`` pairs, in bins from ``low`` to ``high``.

    Of more than a million pairs of a kind, a seeded sample stands for the rest;
    ``attrs["sampled"]`` says if so. Infinite scores are left out. Of a run, the pairs are the
    results of its judged queries.
    """
    if not source.has_scores:
        raise InputError(f"{source.name} has no scores, so no distribution.")
    source = source.current()
    settled = source.resolve_conventions(preset, conventions)[1]

    def of_run(tile: slice) -> list[tuple[Array, Array, Array]]:
        (lists,) = source.lists(tile, settled, None)
        kept = (
            np.isfinite(lists.score) & ~source.unjudged_queries[tile][ragged.owners(lists.offsets)]
        )
        relevant = lists.grade > 0 if settled.level is None else lists.grade >= settled.level
        return [(lists.score[kept], np.ones(kept.sum()), relevant[kept])]

    def work(tile: slice) -> list[tuple[Array, Array, Array]]:
        if not isinstance(source, ScoredSource):
            return of_run(tile)
        scorer = source.scorer
        samples = []
        random = np.random.default_rng(tile.start)
        for rows, _, block in source.blocks(tile, settled):
            allowed = -(-_SAMPLE * len(block.scores) // scorer.shape[0])
            relevant = np.flatnonzero(block.grades > 0)
            for is_relevant, number in ((True, len(relevant)), (False, block.scores.size)):
                whole = number <= allowed
                drawn = np.arange(number) if whole else random.integers(number, size=allowed)
                cells = relevant[drawn] if is_relevant else drawn[block.grades.take(drawn) <= 0]
                if block.removed is not None:
                    cells = cells[~block.removed.take(cells)]
                row = cells // block.scores.shape[1]
                score = scorer.as_known(block.scores_at(cells), rows, row)
                score = score[np.isfinite(score)]
                weight = np.full(len(score), 1 if whole else number / allowed)
                samples.append((score, weight, np.full(len(score), is_relevant)))
        return samples

    pieces = (piece for tile in over_tiles(source, work, progress) for piece in tile)
    score, weight, relevant = map(np.concatenate, zip(*pieces, strict=True))
    edges = np.histogram_bin_edges(score, _BINS)
    if len(score) and (score == np.rint(score)).all() and np.ptp(score) < _MOST_WHOLE_BINS:
        edges = np.arange(score.min() - 0.5, score.max() + 1)
    table = pd.DataFrame({"low": edges[:-1], "high": edges[1:]})
    for name, chosen in (("relevant", relevant), ("other", ~relevant)):
        counts = np.histogram(score[chosen], edges, weights=weight[chosen])[0]
        table[name] = counts / (counts.sum() or 1)
    table.attrs["sampled"] = bool((weight > 1).any())
    return table


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    row = focus.row_of(board)
    table = for_row(board, row, score_distribution, progress=progress)
    shared = np.minimum(table["relevant"], table["other"]).sum()
    name = row.source.facts().get("distance", "score").capitalize()
    headings = {
        "low": "From",
        "high": "To",
        "relevant": "Of the relevant",
        "other": "Of the others",
    }
    verdict = next(words for most, words in _SEPARATIONS if shared <= most)
    formats = dict.fromkeys(("relevant", "other"), "{:.2%}".format)
    return Finding(
        f"The scores {verdict}: the two distributions overlap by {shared:.0%}.",
        [
            FindingTable(
                "scores",
                table,
                "The share of the pairs in each range.",
                headings=headings,
                formats=formats,
            )
        ],
        {"scores": lambda: _figure(table, name)},
        ["The scores are those of a random sample of the pairs."] if table.attrs["sampled"] else [],
        detail="The less they overlap, the better one threshold serves all queries.",
    )


def _figure(table: pd.DataFrame, score_name: str) -> go.Figure:
    figure = new_figure(score_name, "Share of the pairs", barmode="overlay", bargap=0)
    for column, colour, pattern in (("other", NEUTRAL, ""), ("relevant", GAIN, "/")):
        figure.add_bar(
            x=((table["low"] + table["high"]) / 2).to_numpy(),
            y=table[column].to_numpy(),
            name=f"{column} items",
            marker={
                "color": colour,
                "opacity": 0.6,
                "pattern": {"shape": pattern, "fillmode": "overlay"},
            },
            hovertemplate="%{x:.4g}: <b>%{y:.2%}</b>",
        )
    return figure.update_yaxes(tickformat=".0%")


SCORES = Analysis(
    "scores",
    "Scores",
    "scores",
    lambda board: all(source.has_scores for source in board.sources.values()),
    _find,
    per=("system", "direction"),
)
