"""The unjudged pairs in the runs' tops: which to judge first, and what their grades change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from .. import ragged
from ..conventions import Conventions
from ..engine.evaluation import run_jobs
from ..engine.job import Job
from ..engine.result import Result
from ..errors import InputError
from ..formatting import quoted
from ..ids import are_among
from ..io.parts import Part
from ..io.runs import Entries
from ..io.table import factorize
from ..lazy import lazy
from ..measures.definitions import log_discount
from ..measures.names import checked_k, parse_measure
from ..measures.ties import CASES
from ..measures.view import exponential_gain
from ..ragged import Array
from ..sources.base import Source
from ..sources.run import Run
from .comparison import TIE_DECIMALS
from .tops import tops_of

USUAL_DEPTH, DEPTH_FOR_A_BUDGET = 10, 100

PAIR = ["query_id", "doc_id"]


class Change(NamedTuple):
    """What some judgments do to a measure."""

    table: pd.DataFrame  # system, before, after, judged; and after_all if any query joined
    joined: int  # the queries that count only now, and so are in neither before nor after


@dataclass(frozen=True, eq=False)
class PooledRuns:
    """Each run's top, which is small enough to store and is scored again under new judgments.

    The tops go past ``depth`` where a measure can: to the end of a tie, or of the list.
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
            top = tops_of(run, conventions, reach)
            table = top.named(run).drop_columns("grade").rename_columns([*PAIR, "rank"])
            if tie is not None:
                table = table.append_column("tie", pa.array(tie))
            empty = ~run.missing_queries
            empty[top.query] = False
            bare = pa.table({"query_id": pa.array(run.query_ids[empty], pa.string())})
            table = pa.concat_tables([table, bare], promote_options="default")
            tops.append(table.to_pandas().assign(system=name))
        tables = {qrels: frame_of(qrels) for qrels in dict.fromkeys(r.qrels for r in runs.values())}
        judged_by = {name: tables[run.qrels] for name, run in runs.items()}
        merged = _merged(list(tables.values()))
        return cls(pd.concat(tops, ignore_index=True), merged, depth, conventions, judged_by)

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
        """Return the unjudged rows of ``tops``: of judged queries, unless all are wanted."""
        table = self._within_depth().merge(self.qrels, "left", PAIR)
        unknown = table["grade"].isna()
        if self.conventions.negative == "unjudged":
            unknown |= table["grade"] < 0
        if not all_queries:
            unknown &= are_among(table["query_id"], self.qrels["query_id"])
        return table[unknown].drop(columns="grade")

    def shares_of(self, some: pd.DataFrame) -> "pd.Series[float]":
        """Return each system's share of ``some``, among its results for judged queries."""
        results = self._within_depth()
        results = results[are_among(results["query_id"], self.qrels["query_id"])]
        shares = some["system"].value_counts() / results["system"].value_counts()
        return shares.reindex(self.systems).fillna(0)

    def _within_depth(self) -> pd.DataFrame:
        return self.tops[self.tops["tie" if "tie" in self.tops else "rank"] <= self.depth]

    def qrels_with(self, judgments: pd.DataFrame) -> pd.DataFrame:
        return _added(self.qrels, judgments)

    @lazy
    def _runs(self) -> dict[str, Part]:
        return {str(n): _part(str(n), top) for n, top in self.tops.groupby("system", sort=False)}

    @property
    def measures(self) -> list[str]:
        """Some that the lists are deep enough for."""
        cuts = dict.fromkeys([min(self.depth, 10), self.depth, min(self.depth, 5), 1])
        return [f"{name}@{k}" for k in cuts for name in ("nDCG", "Recall", "P", "RR", "AP")]

    def change(self, label: str, judgments: pd.DataFrame) -> Change:
        """Before and after are means over the same queries, so that a new one is no gain."""
        judged = f"Judged@{self.depth}"
        then = self._results([label], None, self.systems)
        now = self._results([label, judged], judgments, self.systems)
        rows = []
        joined = set[str]()
        for system, old, new in zip(self.systems, then, now, strict=True):
            before, after = (result.per_query[label].dropna() for result in (old, new))
            both = before.index.intersection(after.index)
            joined.update(after.index.difference(both))
            means = before[both].mean(), after[both].mean(), new.means[label], new.means[judged]
            rows.append((system, *means))
        table = pd.DataFrame(rows, columns=["system", "before", "after", "after_all", "judged"])
        return Change(table if joined else table.drop(columns="after_all"), len(joined))

    @lazy
    def rankings(self) -> set[int]:
        """A digest of each run's top, whatever the run is called."""
        rows = pd.util.hash_pandas_object(self.tops[PAIR].fillna(""), index=False)
        rows *= 2 * self.tops["rank"].fillna(0).astype(np.uint64) + 1
        return set(rows.groupby(self.tops["system"]).sum())

    def own_means(
        self,
        labels: Sequence[str],
        judgments: pd.DataFrame | None = None,
        systems: Sequence[str] = (),
    ) -> pd.DataFrame:
        """Return systems × measures, with these judgments added. With none named, for all.

        No cut may be deeper than the lists.
        """
        systems = systems or self.systems
        means = [result.means for result in self._results(labels, judgments, systems, True)]
        return pd.DataFrame(means, pd.Index(systems, name="system"))

    def _results(
        self,
        labels: Sequence[str],
        judgments: pd.DataFrame | None,
        systems: Sequence[str],
        means_only: bool = False,
    ) -> list[Result]:
        """Each run is held to the qrels that it came with, if they are known."""
        tables = [self.own_qrels.get(system, self.qrels) for system in systems]
        distinct = {id(table): table for table in tables}
        qrels = {
            key: _part("the qrels", _added(qrels, judgments)) for key, qrels in distinct.items()
        }
        job = Job(tuple(map(parse_measure, labels)), "rag", self.conventions, means_only=means_only)
        return [
            run_jobs(Run(self._runs[system], qrels[id(table)]), [job])[0]
            for system, table in zip(systems, tables, strict=True)
        ]

    def ideal_dcg(self) -> "pd.Series[float]":
        """Return the ideal DCG of each query with a relevant document."""
        qrels = _part("the qrels", self.qrels)
        label = f"DCG@{self.depth}"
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
    """Return the depth that takes in every tie across the cut, and where each tie begins."""
    if conventions.ties not in CASES:
        return depth, None
    ranks, ties = [], []
    for lists in (lists for tile in run.tiles() for lists in run.lists(tile, conventions, None)):
        edges = lists.tie_edges
        ranks.append(ragged.places(lists.offsets) + 1)
        ties.append(ranks[-1][edges[:-1]].repeat(np.diff(edges)))
    rank, tie = np.concatenate(ranks), np.concatenate(ties)
    reach = int((rank if depth is None else rank[tie <= depth]).max(initial=1))
    return reach, tie[rank <= reach]


def frame_of(qrels: Entries) -> pd.DataFrame:
    """Return judgments as a frame, where a query that has none is listed with no doc_id."""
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
    queries, query = factorize(pa.array(table["query_id"], pa.string()))
    listed = table["doc_id"].notna().to_numpy()
    doc = pa.array(table["doc_id"], pa.string()).filter(listed)
    value = None
    if "grade" in table:
        value = table["grade"].to_numpy(np.float64)[listed]
    elif "tie" in table:
        value = -table["tie"].to_numpy(np.float64)[listed]  # scores that tie as the run's did
    return Part(name, Entries(name, queries, query[listed], doc, value))


def pool(
    sources: Mapping[str, Source],
    depth: int | None = None,
    preset: str | None = None,
    *,
    budget: int | None = None,
    all_queries: bool = False,
    **conventions: Any,
) -> pd.DataFrame:
    """Return the unjudged pairs in the runs' tops, those that could move the comparison most first.

    ``depth`` is 10, or 100 with a ``budget`` of pairs. Queries with no judgment at all are left
    out, unless ``all_queries``.

    >>> from rankscope import metrics
    >>> one, two = (metrics.Run({"q": docs}, {"q": ["a"]}) for docs in (["b", "c"], ["b", "a"]))
    >>> metrics.analysis.pool({"one": one, "two": two}).values.tolist()
    [['q', 'c'], ['q', 'b']]
    """
    return pooled(pooled_runs_for(sources, depth, budget, preset, conventions), budget, all_queries)


def pooled_runs_for(
    sources: Mapping[str, Source],
    depth: int | None,
    budget: int | None,
    preset: str | None,
    changes: Mapping[str, object],
) -> PooledRuns:
    if depth is None:
        depth = USUAL_DEPTH if budget is None else DEPTH_FOR_A_BUDGET
    conventions = next(iter(runs_among(sources).values())).resolve_conventions(preset, changes)[1]
    if conventions.ties in CASES:  # a pool takes exactly `depth` documents from each run
        conventions = conventions.changed({"ties": "index"})
    return PooledRuns.of(sources, checked_k(depth, "The depth"), conventions)


def pooled(pooled_runs: PooledRuns, budget: int | None, all_queries: bool = False) -> pd.DataFrame:
    """Return the pool, by what a top grade adds to one system's nDCG alone, and then to any."""
    unknown = pooled_runs.unjudged(all_queries)
    gain = np.array([pooled_runs.top_grade])
    gain = gain if pooled_runs.conventions.gain == "linear" else exponential_gain(gain)
    ideal = np.fmax(pooled_runs.ideal_dcg().reindex(unknown["query_id"]).to_numpy(), gain)
    unknown["stake"] = log_discount(unknown["rank"].to_numpy()) * gain / ideal
    stakes = unknown.groupby(PAIR, sort=False)["stake"].agg(["max", "min", "size"])
    lowest = stakes["min"].where(stakes["size"] == len(pooled_runs.systems), 0)
    stakes["spread"] = (stakes["max"] - lowest).round(TIE_DECIMALS)
    # Equal stakes go by id, as the order of the runs would tell a judge which found what.
    order = stakes.reset_index().sort_values(
        ["spread", "max", *PAIR], ascending=[False] * 2 + [True] * 2
    )
    most = None if budget is None else checked_k(budget, "The budget")
    return order[PAIR].iloc[:most].reset_index(drop=True)
