"""What several runs would score together."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .. import ragged
from ..engine.blocks import Progress
from ..errors import InputError
from ..io.opening import part_of
from ..io.parts import Part
from ..measures.names import parse_measure
from ..sources.base import Source
from ..sources.run import Run
from .definition import Analysis, Finding, Focus, Table
from .summary import summary
from .tops import named_tops, numbered_pairs

if TYPE_CHECKING:
    from ..scoreboard import Scoreboard

FUSED = "fused"
FUSION_CONSTANT = 60


def fuse(
    sources: Mapping[str, Source],
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: Any,
) -> pd.DataFrame:
    """Reciprocal-rank fusion: a document scores 1 / (60 + rank) in each run that lists it.

    The result is a run with the columns ``query_id``, ``doc_id``, ``rank`` and ``score``, which
    :class:`Run` takes. Equal scores keep the order in which the runs first list them.

    >>> from rankscope import metrics
    >>> one, two = (metrics.Run({"q": docs}, {"q": ["a"]}) for docs in (["a", "b"], ["c", "b"]))
    >>> metrics.analysis.fuse({"one": one, "two": two})["doc_id"].tolist()
    ['b', 'a', 'c']
    """
    if len(sources) < 2 or any(source.gallery_size for source in sources.values()):
        raise InputError("Fusion needs two or more runs.")
    # A fused run is made without the judgments, whatever is done with it afterwards.
    changes = conventions | {"unjudged": "keep"}
    tables = named_tops(list(sources.values()), None, preset, changes, progress)
    queries, docs, pairs = numbered_pairs(tables)
    pair, rank = np.concatenate(pairs), np.concatenate([table["rank"] for table in tables])
    # Summed in order of rank, so that equal ranks in other runs give exactly equal scores.
    order = np.lexsort((rank, pair))
    starts = ragged.run_starts(pair[order])
    score = np.add.reduceat(1 / (FUSION_CONSTANT + rank[order]), starts)
    query, doc = np.divmod(pair[order][starts], max(len(docs), 1))
    final = np.lexsort((np.minimum.reduceat(order, starts), -score, query))
    columns = {
        "query_id": queries.take(query[final]),
        "doc_id": docs.take(doc[final]),
        "rank": ragged.places(ragged.offsets_by(query[final], len(queries))) + 1,
        "score": score[final],
    }
    fused: pd.DataFrame = pa.table(columns).to_pandas()
    return fused


def _find(board: "Scoreboard", focus: Focus, progress: Progress | None) -> Finding:
    first = board.rows[0]

    def fused_run() -> tuple[Run, pd.DataFrame]:
        run = fuse(board.sources, progress=progress, **first.keywords)
        assert isinstance(first.source, Run)
        return Run(part_of(run, FUSED), Part(FUSED, first.source.qrels)), run

    source, run = board.cached(FUSED, fused_run)
    name = f"{FUSED}'" if FUSED in board.systems else FUSED
    fused, label = board.changed({**board.sources, name: source}, curves=()), board.leading_measure
    measure, means = (
        parse_measure(label),
        {row.system: row.result.means[label] for row in fused.main_rows},
    )
    best = max(board.systems, key=lambda system: measure.sign * means[system])
    caption = f"Each run adds 1 / ({FUSION_CONSTANT} + rank) to a document's score."
    return Finding(
        f"Reciprocal-rank fusion gives {label} {measure.format(means[name])}, against "
        f"{measure.format(means[best])} for the best single run, {best}.",
        [Table("fusion", summary(fused), caption)],
        runs={FUSED: run},
    )


FUSION = Analysis(
    "fusion",
    "Fusion",
    "two or more runs with the same judgments",
    lambda board: board.of_runs and len(board.systems) > 1,
    _find,
)
