"""A run with its qrels."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import ragged
from ..conventions import SWITCHES, Conventions
from ..errors import Alert, InputError
from ..lazy import lazy
from ..phrases import a_few, counted
from ..ragged import Array
from ..ranking.hits import Hits, Judgments, Needs, locate
from ..ranking.lists import Lists
from ..reading.entries import Entries, coded, read_qrels, read_run
from ..reading.recognise import part_of
from ..reading.table import Column
from .base import Source

_TILE_ENTRIES = 1 << 19


class NoCommonQueryError(InputError):
    pass


class Run(Source):
    """Ranked documents for each query, and the judgments to hold them against.

    ``run`` is a path, ``{query: [doc, …]}``, ``{query: {doc: score}}`` or a data frame. With scores
    it is ordered by score, highest first; without, by rank or as listed. A repeated document counts
    once, at its first place. ``qrels`` is a path, ``{query: {doc: grade}}``, ``{query: [doc, …]}``
    or a data frame. Ids are compared as text.

    >>> from rankscope import metrics
    >>> source = metrics.Run({"q": ["a", "b"]}, {"q": {"b": 1}})
    >>> metrics.evaluate(source, ["RR"]).means
    {'RR': 0.5}
    """

    default_preset = "rag"

    def __init__(self, run: Any, qrels: Any) -> None:
        super().__init__()
        self.qrels = part_of(qrels, "qrels")
        ranked, judged = read_run(part_of(run, "run")), read_qrels(self.qrels)
        self.name = ranked.name
        self._notes = [*ranked.notes, *judged.notes]

        # The run's queries come first, so they keep their numbers among all the queries.
        self._queries, number = coded(pa.concat_arrays([ranked.queries, judged.queries]))
        number = number[len(ranked.queries) :]
        self._in_run = np.arange(len(self._queries)) < len(ranked.queries)
        self._in_qrels = np.zeros(len(self._queries), dtype=bool)
        self._in_qrels[number] = True
        if not (self._in_run & self._in_qrels).any():
            raise NoCommonQueryError(
                f"{ranked.name} and {judged.name} have no query id in common: the run has "
                f"{_some(ranked.queries)}; the qrels have {_some(judged.queries)}."
            )

        self._docs, doc = coded(ranked.doc)
        order, self._listed = _ranked_order(ranked)
        self._query, self._doc = ranked.query[order], doc[order]
        self._score = None if ranked.value is None else ranked.value[order]
        fields = dict(ranked.roles)
        self._sign = -1 if "distance" in fields and "score" not in fields else 1
        self._note_contradictions(ranked, order)
        self._remove_repeats()
        self._offsets = ragged.offsets_by(self._query, len(self._queries))
        self._attach(judged, number[judged.query])

    def _note_contradictions(self, run: Entries, order: Array | slice) -> None:
        if run.rank is None or self._score is None:
            return
        rank, query = run.rank[order], self._query
        against = (rank[1:] < rank[:-1]) & (self._score[1:] < self._score[:-1])
        against &= query[1:] == query[:-1]
        if against.any():
            affected = len(np.unique(query[1:][against]))
            note = (
                f"{self.name}: the ranks contradict the scores in {counted(affected, 'query')}. "
                "The scores were followed, highest first."
            )
            mostly = against.sum() > 0.9 * (len(query) - len(run.queries))
            self._notes.append(Alert(f"{note} Are they distances?") if mostly else note)

    def _remove_repeats(self) -> None:
        pairs = self._query * len(self._docs) + self._doc
        ordered = np.sort(pairs)
        self.repeats = int(np.count_nonzero(ordered[1:] == ordered[:-1]))
        if self.repeats:
            kept = np.sort(np.unique(pairs, return_index=True)[1])
            affected = np.unique(np.delete(self._query, kept))
            self._query, self._doc = self._query[kept], self._doc[kept]
            self._score = None if self._score is None else self._score[kept]
            self._listed = None if self._listed is None else self._listed[kept]
            self._notes.append(
                f"{self.name}: {counted(self.repeats, 'repeated document')} removed before the "
                f"cut, in {counted(len(affected), 'query')} "
                f"({_some(self._queries.take(affected))})."
            )

    def _attach(self, qrels: Entries, query: Array) -> None:
        """Find the grade of each ranked document; NaN where it has none."""
        judged_docs, doc = coded(qrels.doc)
        grade = np.asarray(qrels.value)
        order = np.lexsort((doc, query))
        self._judged_query, self._judged_grade = query[order], grade[order]
        self._judged_doc = doc[order]
        self._judged_self = np.asarray(
            pc.equal(self._queries.take(query[order]), judged_docs.take(doc[order]))
        )
        pairs = np.append((query * len(judged_docs) + doc)[order], -1)

        as_judged = _places(self._docs, judged_docs)
        # The judged documents that the run never lists are numbered after its own.
        self._judged_items = np.arange(len(judged_docs)) + len(self._docs)
        self._judged_items[as_judged[as_judged >= 0]] = np.flatnonzero(as_judged >= 0)
        self._items = pa.chunked_array([self._docs, judged_docs])
        known = np.flatnonzero((as_judged >= 0)[self._doc])
        wanted = self._query[known] * len(judged_docs) + as_judged[self._doc[known]]
        at = np.searchsorted(pairs[:-1], wanted)
        found = pairs[at] == wanted
        self._grade = np.full(len(self._doc), np.nan)
        self._grade[known[found]] = self._judged_grade[at[found]]
        if not len(known) and len(self._docs) and len(judged_docs):
            self._notes.append(
                Alert(
                    f"{self.name} and {qrels.name} have no document id in common, so the score is "
                    f"0: the run has {_some(self._docs)}; the qrels have {_some(judged_docs)}."
                )
            )

    @lazy
    def _own_doc(self) -> Array:
        """For each query, the document with the same id; -1 if there is none."""
        return _places(self._queries, self._docs)

    @lazy
    def query_ids(self) -> Array:
        return np.asarray(self._queries.to_numpy(zero_copy_only=False))

    @property
    def longest(self) -> int:
        return max(int(np.diff(self._offsets).max()), 1)

    @lazy
    def grades(self) -> Array:
        return np.unique(self._judged_grade[self._judged_grade > 0])

    @property
    def unjudged_queries(self) -> Array:
        return ~self._in_qrels

    @property
    def missing_queries(self) -> Array:
        return ~self._in_run

    def facts(self) -> dict[str, str]:
        return {"input": "run"}

    def notes(self, conventions: Conventions) -> list[str]:
        return list(self._notes)

    def headline(self, ks: list[int]) -> list[str]:
        return [*(f"Recall@{k}" for k in ks), "MRR", *(f"nDCG@{k}" for k in ks)]

    def choices(self) -> dict[str, list[Any]]:
        keys = ["missing", "unjudged", "identical"]
        if (self._judged_grade < 0).any():
            keys.append("negative")
        return super().choices() | {key: list(SWITCHES[key].meanings) for key in keys}

    def inert(self) -> set[str]:
        idle = {
            "missing": self._in_run.all(),
            "identical": (self._own_doc < 0).all() and not self._judged_self.any(),
            "ties": self._score is None,
            "precision": self._score is None,
        }
        return super().inert() | {key for key, is_idle in idle.items() if is_idle}

    def tiles(self) -> list[slice]:
        marks = np.arange(_TILE_ENTRIES, len(self._doc), _TILE_ENTRIES)
        bounds = np.unique([0, *np.searchsorted(self._offsets, marks), len(self._queries)])
        return [slice(start, stop) for start, stop in pairwise(bounds.tolist())]

    def _ranked(self, rows: slice, conventions: Conventions) -> tuple[Array, Array, Array]:
        """Some queries' lists: their offsets, their entries in order, and what those tie by."""
        entries = np.arange(self._offsets[rows.start], self._offsets[rows.stop])
        if conventions.identical != "keep":
            entries = entries[self._doc[entries] != self._own_doc[self._query[entries]]]
        if conventions.unjudged == "drop":
            lowest = 0 if conventions.negative == "unjudged" else -np.inf
            entries = entries[self._grade[entries] >= lowest]
        query = self._query[entries] - rows.start
        score = entries if self._score is None else self._score[entries]
        if self._score is not None:
            if conventions.precision == "single":
                with np.errstate(over="ignore"):
                    score = score.astype(np.float32)
            self._settle_ties(entries, query, score, conventions)
        return ragged.offsets_by(query, rows.stop - rows.start), entries, score

    def hits(self, tile: slice, conventions: Conventions, needs: Needs) -> Iterator[Hits]:
        offsets, entries, score = self._ranked(tile, conventions)
        grade = self._grade[entries]
        at = np.flatnonzero(~np.isnan(grade))
        hit_offsets, position, ties = locate(offsets, score, at)
        judgments = self._judgments(tile, conventions)
        yield Hits(hit_offsets, position, grade[at], ties, np.diff(offsets), judgments, False)

    def lists(self, rows: slice, conventions: Conventions, depth: int | None) -> Iterator[Lists]:
        offsets, entries, key = self._ranked(rows, conventions)
        score = np.full(len(key), np.nan) if self._score is None else self._score[entries]
        grade = self._grade[entries]
        if conventions.negative == "unjudged":
            grade[grade < 0] = np.nan
        yield Lists(offsets, self._doc[entries], key, self._sign * score, grade).cut(depth)

    def judged_items(self, query: int, conventions: Conventions) -> tuple[Array, Array]:
        own = slice(*np.searchsorted(self._judged_query, [query, query + 1]))
        grade, dropped = self._judged_grade[own], conventions.identical == "drop"
        counts = (grade > 0) & ~(self._judged_self[own] & dropped)
        return self._judged_items[self._judged_doc[own][counts]], grade[counts]

    def item_ids(self, items: Array) -> Column:
        return self._items.take(items)

    def _settle_ties(
        self, entries: Array, query: Array, score: Array, conventions: Conventions
    ) -> None:
        """Reorder the tied entries in place, where the conventions ask for another order."""
        by_id = conventions.ties == "id"
        if not by_id and (conventions.precision == "full" or self._listed is None):
            return
        sizes = np.diff(ragged.run_starts(query, score), append=len(query))
        tied = np.flatnonzero(np.repeat(sizes > 1, sizes))
        group = np.repeat(np.flatnonzero(sizes > 1), sizes[sizes > 1])
        if self._listed is not None and not by_id:
            key = self._listed[entries[tied]]
        else:
            ids = self._docs.take(self._doc[entries[tied]])
            key = -np.asarray(pc.rank(ids), dtype=np.int64)
        entries[tied] = entries[tied][np.lexsort((key, group))]

    def _judgments(self, tile: slice, conventions: Conventions) -> Judgments:
        own = slice(*np.searchsorted(self._judged_query, [tile.start, tile.stop]))
        count = ~(self._judged_self[own] & (conventions.identical == "drop"))
        owner = self._judged_query[own] - tile.start
        return Judgments.tally(
            tile.stop - tile.start, owner, self._judged_grade[own], count.astype(np.int64)
        )


def _ranked_order(run: Entries) -> tuple[Array | slice, Array | None]:
    """The order by query, score, rank and line; and each entry's place by rank and line alone."""
    by_listing = [run.query] if run.rank is None else [run.query, run.rank]
    by_score = by_listing if run.value is None else [run.query, -run.value, *by_listing[1:]]
    order, listing = _order_by(by_score), _order_by(by_listing)
    if isinstance(order, slice) and isinstance(listing, slice):
        return order, None
    place = np.empty(len(run.query), dtype=np.int64)
    place[listing] = np.arange(len(place))
    return order, place[order]


def _order_by(keys: list[Array]) -> Array | slice:
    """A stable order by the first key, then the next. Most runs come sorted, and need none."""
    undecided = np.ones(max(len(keys[0]) - 1, 0), dtype=bool)
    for key in keys:
        if (undecided & (key[1:] < key[:-1])).any():
            return np.lexsort(keys[::-1])
        undecided &= key[1:] == key[:-1]
    return slice(None)


def _places(ids: Column, among: Column) -> Array:
    return np.asarray(pc.index_in(ids, among).fill_null(-1), dtype=np.int64)


def _some(ids: Column) -> str:
    return a_few(ids.slice(0, 4).to_pylist(), 3)
