"""The top of several runs with their qrels: enough to score them under other judgments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from .. import ragged
from ..conventions import Conventions
from ..engine.evaluation import run_jobs
from ..engine.job import Job
from ..errors import InputError
from ..formatting import quoted
from ..io.entries import Entries, coded
from ..io.parts import Part
from ..lazy import lazy
from ..measures.names import parse_measure
from ..measures.ties import CASES
from ..ragged import Array
from ..ranking.hits import tie_edges
from ..sources.base import Source
from ..sources.run import Run
from .tops import tops_of

PAIR = ["query_id", "doc_id"]


@dataclass(frozen=True, eq=False)
class PooledRuns:
    """The tops go past ``depth`` where a measure can: to the end of a tie, or of the list.

    Where the order of ties is left open, they have a column ``tie``: the rank at which each
    document's tie begins.
    """

    tops: pd.DataFrame  # system, query_id, doc_id, rank; with no doc_id for an empty ranking
    qrels: pd.DataFrame  # query_id, doc_id, grade
    depth: int
    conventions: Conventions
    own_qrels: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # by system; never stored

    @classmethod
    def of(
        cls,
        sources: Mapping[str, Source],
        depth: int,
        conventions: Conventions,
        whole: bool = False,
    ) -> "PooledRuns":
        runs = runs_among(sources)
        conventions = replace(conventions, unjudged="keep")
        wanted = None if whole or conventions.ap == "first" else depth
        tops = []
        for name, run in runs.items():
            reach, tie = _ties_of(run, conventions, wanted)
            found = tops_of(run, conventions, reach)
            table = found.named(run).drop_columns("grade").rename_columns([*PAIR, "rank"])
            if tie is not None:
                table = table.append_column("tie", pa.array(tie))
            empty = ~run.missing_queries
            empty[found.query] = False
            bare = pa.table({"query_id": pa.array(run.query_ids[empty], pa.string())})
            table = pa.concat_tables([table, bare], promote_options="default")
            tops.append(table.to_pandas().assign(system=name))
        tables = {
            qrels: _table_of(qrels) for qrels in dict.fromkeys(r.qrels for r in runs.values())
        }
        own = {name: tables[run.qrels] for name, run in runs.items()}
        merged = _merged(list(tables.values()))
        return cls(pd.concat(tops, ignore_index=True), merged, depth, conventions, own)

    @lazy
    def systems(self) -> list[str]:
        return list(self.tops["system"].unique())

    @lazy
    def top_grade(self) -> float:
        top = float(self.qrels["grade"].max())
        return top if top > 0 else 1.0

    @property
    def unjudged_queries(self) -> int:
        return len(set(self.tops["query_id"].unique()) - set(self.qrels["query_id"].unique()))

    def unjudged(self, all_queries: bool = False) -> pd.DataFrame:
        """The rows of ``tops`` with no judgment; only for judged queries, unless all are wanted."""
        within = self.tops["tie" if "tie" in self.tops else "rank"] <= self.depth
        table = self.tops[within].merge(self.qrels, "left", PAIR)
        unknown = table["grade"].isna()
        if self.conventions.negative == "unjudged":
            unknown |= table["grade"] < 0
        if not all_queries:
            unknown &= table["query_id"].isin(self.qrels["query_id"].unique())
        return table[unknown].drop(columns="grade")

    def qrels_with(self, judgments: pd.DataFrame) -> pd.DataFrame:
        return _added(self.qrels, judgments)

    @lazy
    def _runs(self) -> dict[str, Part]:
        return {str(n): _part(str(n), top) for n, top in self.tops.groupby("system", sort=False)}

    def means(self, labels: Sequence[str], judgments: pd.DataFrame | None = None) -> pd.DataFrame:
        """Systems × measures, with these judgments added. No cut may be deeper than the lists."""
        return self._means(labels, judgments, {})

    def own_means(
        self, labels: Sequence[str], judgments: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """The same with each run held to the qrels that it came with, as ``evaluate`` holds it."""
        return self._means(labels, judgments, self.own_qrels)

    def _means(
        self, labels: Sequence[str], judgments: pd.DataFrame | None, own: Mapping[str, pd.DataFrame]
    ) -> pd.DataFrame:
        tables = [own.get(system, self.qrels) for system in self._runs]
        distinct = {id(table): table for table in tables}
        qrels = {key: _part("the qrels", _added(one, judgments)) for key, one in distinct.items()}
        job = Job(tuple(map(parse_measure, labels)), "rag", self.conventions, means_only=True)
        means = [
            run_jobs(Run(run, qrels[id(table)]), [job])[0].means
            for run, table in zip(self._runs.values(), tables, strict=True)
        ]
        return pd.DataFrame(means, pd.Index(self.systems, name="system"))

    def ideal_dcg(self) -> "pd.Series[float]":
        """For each query with a relevant document."""
        qrels, label = _part("the qrels", self.qrels), f"DCG@{self.depth}"
        job = Job((parse_measure(label),), "rag", Conventions(gain=self.conventions.gain))
        return run_jobs(Run(qrels, qrels), [job])[0].per_query[label]


def runs_among(sources: Mapping[str, Source]) -> dict[str, Run]:
    given = sources if isinstance(sources, Mapping) else {}
    runs = {name: source for name, source in given.items() if isinstance(source, Run)}
    if not runs or len(runs) < len(given):
        raise InputError("Only runs have unjudged documents. Give a mapping from name to Run.")
    return runs


def _ties_of(
    run: Run, conventions: Conventions, depth: int | None
) -> tuple[int | None, Array | None]:
    """The depth that takes in every tie across the cut; and down to it, where each tie begins."""
    if conventions.ties not in CASES:
        return depth, None
    ranks, ties = [], []
    for lists in (one for tile in run.tiles() for one in run.lists(tile, conventions, None)):
        edges = tie_edges(lists.offsets, lists.key.__getitem__)
        ranks.append(ragged.places(lists.offsets) + 1)
        ties.append(ranks[-1][edges[:-1]].repeat(np.diff(edges)))
    rank, tie = np.concatenate(ranks), np.concatenate(ties)
    reach = int((rank if depth is None else rank[tie <= depth]).max(initial=1))
    return reach, tie[rank <= reach]


def _table_of(qrels: Entries) -> pd.DataFrame:
    """With no doc_id for a query that is listed without any judgment."""
    judged = pa.table([qrels.queries.take(qrels.query), qrels.doc, qrels.value], [*PAIR, "grade"])
    bare = qrels.queries.filter(np.bincount(qrels.query, minlength=len(qrels.queries)) == 0)
    both = pa.concat_tables([judged, pa.table({"query_id": bare})], promote_options="default")
    table: pd.DataFrame = both.to_pandas()
    return table


def _added(qrels: pd.DataFrame, judgments: pd.DataFrame | None) -> pd.DataFrame:
    if judgments is None or not len(judgments):
        return qrels
    both = pd.concat([qrels, judgments[[*PAIR, "grade"]]], ignore_index=True)
    return both.drop_duplicates(PAIR, keep="last")


def _merged(tables: list[pd.DataFrame]) -> pd.DataFrame:
    qrels = pd.concat(tables).dropna(subset="doc_id").drop_duplicates(ignore_index=True)
    if len(twice := qrels[qrels.duplicated(PAIR)]):
        query, doc = map(quoted, twice.iloc[0][PAIR])
        raise InputError(
            f"The runs have different qrels: the query {query} and the document {doc} have two "
            "grades. Give them one file of judgments."
        )
    return qrels


def _part(name: str, table: pd.DataFrame) -> Part:
    queries, query = coded(pa.array(table["query_id"], pa.string()))
    listed = table["doc_id"].notna().to_numpy()
    doc = pa.array(table["doc_id"], pa.string()).filter(listed)
    value = None
    if "grade" in table:
        value = table["grade"].to_numpy(np.float64)[listed]
    elif "tie" in table:
        value = -table["tie"].to_numpy(np.float64)[listed]  # scores that tie as the run's did
    return Part(name, Entries(name, queries, query[listed], doc, value))
