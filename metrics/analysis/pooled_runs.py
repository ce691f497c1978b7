"""The top of several runs with their qrels: enough to score them under other judgments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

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
from ..sources.base import Source
from ..sources.run import Run
from .tops import tops_of

PAIR = ["query_id", "doc_id"]


@dataclass(frozen=True, eq=False)
class PooledRuns:
    tops: pd.DataFrame  # system, query_id, doc_id, rank; with no doc_id for an empty ranking
    qrels: pd.DataFrame  # query_id, doc_id, grade
    depth: int
    conventions: Conventions

    @classmethod
    def of(
        cls, sources: Mapping[str, Source], depth: int, conventions: Conventions
    ) -> "PooledRuns":
        runs = runs_among(sources)
        ties = "index" if conventions.ties in CASES else conventions.ties
        conventions = replace(conventions, unjudged="keep", ties=ties)
        tops = []
        for name, run in runs.items():
            found = tops_of(run, conventions, depth)
            table = found.named(run).drop_columns("grade").rename_columns([*PAIR, "rank"])
            empty = ~run.missing_queries
            empty[found.query] = False
            bare = pa.table({"query_id": pa.array(run.query_ids[empty], pa.string())})
            table = pa.concat_tables([table, bare], promote_options="default")
            tops.append(table.to_pandas().assign(system=name))
        return cls(pd.concat(tops, ignore_index=True), _qrels_of(runs), depth, conventions)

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
        table = self.tops.dropna(subset="doc_id").merge(self.qrels, "left", PAIR)
        unknown = table["grade"].isna()
        if self.conventions.negative == "unjudged":
            unknown |= table["grade"] < 0
        if not all_queries:
            unknown &= table["query_id"].isin(self.qrels["query_id"].unique())
        return table[unknown].drop(columns="grade")

    def qrels_with(self, judgments: pd.DataFrame) -> pd.DataFrame:
        both = pd.concat([self.qrels, judgments[[*PAIR, "grade"]]], ignore_index=True)
        return both.drop_duplicates(PAIR, keep="last") if len(judgments) else self.qrels

    @lazy
    def _runs(self) -> dict[str, Part]:
        return {str(n): _part(str(n), top) for n, top in self.tops.groupby("system", sort=False)}

    def means(self, labels: Sequence[str], judgments: pd.DataFrame | None = None) -> pd.DataFrame:
        """Systems × measures, with these judgments added. No cut may be deeper than the lists."""
        qrels = _part("the qrels", self.qrels if judgments is None else self.qrels_with(judgments))
        job = Job(tuple(map(parse_measure, labels)), "rag", self.conventions, means_only=True)
        means = [run_jobs(Run(run, qrels), [job])[0].means for run in self._runs.values()]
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


def _qrels_of(runs: Mapping[str, Run]) -> pd.DataFrame:
    tables = [
        pa.table([one.queries.take(one.query), one.doc, one.value], [*PAIR, "grade"]).to_pandas()
        for one in dict.fromkeys(run.qrels for run in runs.values())
    ]
    qrels: pd.DataFrame = pd.concat(tables).drop_duplicates(ignore_index=True)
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
    grade = table["grade"].to_numpy(np.float64) if "grade" in table else None
    return Part(name, Entries(name, queries, query[listed], doc, grade))
