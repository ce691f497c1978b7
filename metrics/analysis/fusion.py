"""What several runs would score together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .. import ragged
from ..engine.blocks import Progress
from ..errors import InputError
from ..formatting import pluralize
from ..io.opening import part_of
from ..io.parts import Part
from ..io.table import Column
from ..measures.names import parse_measure
from ..ragged import Array
from ..results import Results
from ..sources.base import Source
from ..sources.run import Run
from .comparison import BETTER, UNCLEAR, WORSE, compare, on_queries, p_equals, shared_queries
from .definition import WHAT_IF, Analysis, Finding, FindingTable, Focus, Number
from .outcomes import differences_figure
from .summary import summary
from .tops import named_tops, numbered_pairs
from .unjudged import reversals

FUSED = "fused"
FUSION_CONSTANT = 60
_VERDICTS = {
    BETTER: "Fusing helps",
    WORSE: "Fusing hurts",
    UNCLEAR: "Fusing does not clearly help",
}


def fuse(
    sources: Mapping[str, Source],
    preset: str | None = None,
    *,
    weights: Sequence[float] | Mapping[str, float] | None = None,
    constant: float | None = None,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """Reciprocal-rank fusion: each run gives a document 1 / (``constant`` + its rank).

    The constant is 60 unless given. With ``weights``, one for each run and 1 in all, each query's
    scores are instead scaled from 0 to 1 and added; a document that a run lacks counts as 0.

    The result is a run with the columns ``query_id``, ``doc_id``, ``rank`` and ``score``, which
    :class:`Run` takes. Equal scores keep the order in which the runs first list them.

    >>> from rankscope import metrics
    >>> one, two = (metrics.Run({"q": docs}, {"q": ["a"]}) for docs in (["a", "b"], ["c", "b"]))
    >>> metrics.analysis.fuse({"one": one, "two": two})["doc_id"].tolist()
    ['b', 'a', 'c']
    """
    if weights is not None and constant is not None:
        raise InputError("Give either weights or a constant: they are two kinds of fusion.")
    fusion = Fusion.of(sources, preset, progress, **conventions)
    if weights is None:
        return fusion.by_ranks(FUSION_CONSTANT if constant is None else constant)
    if isinstance(weights, Mapping):
        weights = [weights[name] for name in sources] if weights.keys() == sources.keys() else []
    if len(weights) != len(sources) or min(weights) < 0 or not abs(sum(weights) - 1) < 1e-9:
        raise InputError("Give a weight of 0 or more for each run, and 1 in all.")
    return fusion.weighted(weights)


@dataclass(frozen=True, eq=False)
class Fusion:
    """Every result of some runs, as one number for each (query, document) pair."""

    queries: Column
    docs: Column
    pair: Array
    run: Array
    rank: Array
    scaled: Array  # its score from 0 to 1, within its run and query
    by_rank: list[bool]  # for each run, whether its ranks stand in for scores that it lacks

    @classmethod
    def of(
        cls,
        sources: Mapping[str, Source],
        preset: str | None = None,
        progress: Progress | None = None,
        **conventions: Any,
    ) -> "Fusion":
        if len(sources) < 2 or any(source.gallery_size for source in sources.values()):
            raise InputError("Fusion needs two or more runs.")
        # A fused run is made without the judgments, whatever is done with it afterwards.
        changes = conventions | {"unjudged": "keep"}
        tables = named_tops(list(sources.values()), None, preset, changes, progress)
        queries, docs, pairs = numbered_pairs(tables)
        ranks = [table["rank"].to_numpy() for table in tables]
        scores = [table["score"].to_numpy() for table in tables]
        by_rank = [not np.isfinite(score).all() for score in scores]
        signs = [-1 if source.lower_is_better else 1 for source in sources.values()]
        scaled = [
            _scaled(-rank if lacks_scores else sign * score, rank)
            for score, rank, sign, lacks_scores in zip(scores, ranks, signs, by_rank, strict=True)
        ]
        run = np.repeat(np.arange(len(pairs)), [len(of_run) for of_run in pairs])
        pair, rank = np.concatenate(pairs), np.concatenate(ranks)
        return cls(queries, docs, pair, run, rank, np.concatenate(scaled), by_rank)

    def by_ranks(self, constant: float) -> pd.DataFrame:
        if not 0 <= constant < np.inf:
            raise InputError(f"The constant of a fusion is 0 or more, not {constant:g}.")
        return self._summed(self.pair, 1 / (constant + self.rank))

    def weighted(self, weights: Sequence[float]) -> pd.DataFrame:
        weight = np.array(weights, dtype=np.float64)[self.run]
        counts = weight > 0  # a run with no weight must not lend its documents either
        return self._summed(self.pair[counts], (weight * self.scaled)[counts])

    def _summed(self, pair: Array, terms: Array) -> pd.DataFrame:
        # The largest first, so that equal terms from other runs give exactly equal sums.
        order = np.lexsort((-terms, pair))
        starts = ragged.run_starts(pair[order])
        score = np.add.reduceat(terms[order], starts)
        query, doc = np.divmod(pair[order][starts], max(len(self.docs), 1))
        final = np.lexsort((np.minimum.reduceat(order, starts), -score, query))
        columns = {
            "query_id": self.queries.take(query[final]),
            "doc_id": self.docs.take(doc[final]),
            "rank": ragged.places(ragged.offsets_by(query[final], len(self.queries))) + 1,
            "score": score[final],
        }
        fused: pd.DataFrame = pa.table(columns).to_pandas()
        return fused


def _scaled(value: Array, rank: Array) -> Array:
    """Return each query's values from 0 to 1. Those that are all equal become 1."""
    starts = np.flatnonzero(rank == 1)
    list_number = np.cumsum(rank == 1) - 1
    least, most = (
        extreme.reduceat(value, starts)[list_number] for extreme in (np.minimum, np.maximum)
    )
    scaled: Array = np.divide(
        value - least, most - least, out=np.ones(len(value)), where=most > least
    )
    return scaled


def as_source(fused: pd.DataFrame, like: Source) -> Run:
    """Return a fused run as a source, with the judgments of one of its runs."""
    assert isinstance(like, Run)
    return Run(part_of(fused, FUSED), Part(FUSED, like.qrels))


def has_runs_to_fuse(board: Results) -> bool:
    return board.of_runs and len(board.systems) > 1


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    first = board.rows[0]
    constant = FUSION.number_in(focus)

    def fused_run() -> tuple[Run, pd.DataFrame]:
        run = fuse(board.sources, constant=constant, progress=progress, **first.keywords)
        return as_source(run, first.source), run

    source, run = board.cached((FUSED, constant), fused_run)
    name = f"{FUSED}'" if FUSED in board.systems else FUSED
    fused = board.changed({**board.sources, name: source}, curves=())
    label = focus.measure
    measure = parse_measure(label)
    results = fused.results("rows")
    scope = ""
    shared = shared_queries(results.values())
    if len(shared) < results[name].queries:
        if not len(shared):
            raise InputError("The runs have no query in common, so their fusion beats none.")
        results = {system: on_queries(result, shared) for system, result in results.items()}
        scope = f" The figures are over the {pluralize(len(shared), 'query')} that every run has."
    means = {system: result.means[label] for system, result in results.items()}
    best = max(board.systems, key=lambda system: measure.sign * means[system])
    sentence = (
        f"{label} is {measure.format(means[name])} for the fused run, against "
        f"{measure.format(means[best])} for the best single run, {best}"
    )
    figures = {}
    if label in fused.paired_measures:
        against = compare(results, name, label, correction="none")
        # Turned round, so that each row is what fusing gains over one run.
        gains = pd.DataFrame(against).assign(
            difference=-against["difference"],
            low=-against["high"],
            high=-against["low"],
            outcome=against["outcome"].replace({BETTER: WORSE, WORSE: BETTER}),
        )
        of_best = gains[gains["system"] == best].iloc[0]
        verdict = _VERDICTS[str(of_best["outcome"])]
        sentence = f"{verdict}: {sentence} ({p_equals(of_best['p_value'])})"
        title = f"The fused run's {label}, less each run's"
        figures["fusion"] = partial(differences_figure, gains, "system", title)
    return Finding(
        f"{sentence}.",
        [FindingTable("fusion", summary(fused))],
        figures,
        reversals(board),
        runs={FUSED: lambda: run},
        detail=f"Each run adds 1 / ({constant:g} + rank) to a document's score.{scope}",
    )


FUSION = Analysis(
    "fusion",
    "Rank fusion",
    "two or more runs with the same judgments",
    has_runs_to_fuse,
    _find,
    picks=("measure",),
    measures=lambda board: board.paired_measures or board.measures,
    number=Number("Constant", FUSION_CONSTANT, "The larger, the more the lower ranks count."),
    tab=WHAT_IF,
)
