"""A run with its qrels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import ragged
from ..conventions import Conventions
from ..formatting import pluralize
from ..ids import are_among
from ..io.judgments import merged, no_common_query, read_judgments
from ..io.matching import matched, meet, some
from ..io.objects import Data, by_query
from ..io.parts import Part
from ..io.runs import Entries, read_qrels
from ..io.schema import is_trec
from ..io.table import Column, Table, factorize, joined
from ..lazy import lazy
from ..notes import Note
from ..ragged import Array
from ..ranking.hits import Hits, Judgments, Needs, locate
from ..ranking.lists import Lists
from ..threads import in_order
from .arguments import opened
from .base import Source
from .digest import qrels_digest
from .listing import Judged, query_spans, ranked_run

_TILE_ENTRIES = 1 << 19
_FURTHER_CHUNK = "\0further chunk "  # no id starts so


class Run(Source):
    """Ranked documents for each query, and the judgments to hold them against.

    ``run`` is a path, ``{query: [doc, …]}``, ``{query: {doc: score}}`` or a data frame. With scores
    it is ordered by score, highest first; without, by rank or as listed. A repeated document counts
    once, at its first place. ``qrels`` is a path, ``{query: {doc: grade}}``, ``{query: [doc, …]}``
    or a data frame. Ids are compared as text.

    ``judgments`` adds to the qrels, and wins where they differ: one more such thing, or a list of
    them. A blank grade in it is no judgment.

    >>> from rankscope import metrics
    >>> source = metrics.Run({"q": ["a", "b"]}, {"q": {"b": 1}})
    >>> metrics.evaluate(source, ["RR"]).means
    {'RR': 0.5}
    """

    default_preset = "rag"

    def __init__(self, run: Data, qrels: Data, *, judgments: Data | None = None) -> None:
        more = judgments if isinstance(judgments, list | tuple) else [judgments]
        given = {"run": run, "qrels": qrels} | {
            f"judgments:{n}": added_judgments for n, added_judgments in enumerate(more)
        }
        arguments, parts = opened({key: by_query(data) for key, data in given.items()})
        super().__init__(arguments)
        ranked, judged = matched(parts["run"], parts["qrels"])
        self.log = ranked.facts
        added = [parts[key] for key in parts if key.startswith("judgments")]
        additions = [_more_judgments(part, parts["qrels"], ranked) for part in added]
        self.qrels = judged = merged(judged, additions)
        self.name, self.form = ranked.name, parts["run"].form
        self.is_of_trec = any(map(_is_of_trec, (parts["run"], parts["qrels"])))
        self._notes = [*ranked.notes, *judged.notes]

        # The run's queries come first, so they keep their numbers among all the queries.
        self._queries, number = factorize(pa.concat_arrays([ranked.queries, judged.queries]))
        number = number[len(ranked.queries) :]
        self._in_run = np.arange(len(self._queries)) < len(ranked.queries)
        self._in_qrels = np.zeros(len(self._queries), dtype=bool)
        self._in_qrels[number] = True

        query = number[judged.query]
        order = np.argsort(query, kind="stable")
        self._judged = Judged(query[order], judged.doc.take(order), np.asarray(judged.value)[order])
        self._judged_self = np.asarray(pc.equal(self._queries.take(query[order]), self._judged.doc))
        self._listing = ranked_run(ranked, len(self._queries), self._judged)
        self.repeats = len(self._listing.repeating)
        self._sign = -1 if ranked.are_distances else 1
        self._is_turned = ranked.is_turned
        self._chunks, self._passages = ranked.chunk, ranked.passage
        self._chunked = ranked if self.repeats and self._listing.origin is not None else None
        self._notes += self._listing_notes()

    def _summary(self) -> list[str]:
        results, judgments = len(self._listing.doc), len(self._judged.doc)
        return [pluralize(results, "ranked document"), pluralize(judgments, "judgment")]

    def _listing_notes(self) -> Iterator[str]:
        if len(against := self._listing.contradicting):
            numbers, best = ("distances", "lowest") if self._sign < 0 else ("scores", "highest")
            yield (
                f"{self.name}: the ranks contradict the {numbers} in "
                f"{pluralize(len(np.unique(against)), 'query')}. The {numbers} were followed, "
                f"{best} first."
            )
        if len(affected := np.unique(self._listing.repeating)):
            yield (
                f"{self.name}: {pluralize(self.repeats, 'repeated document')} removed before the "
                f"cut, in {pluralize(len(affected), 'query')} "
                f"({some(self._queries.take(affected))})."
            )
        listed, judged = self._listing.doc, self._judged.doc
        if (
            len(listed)
            and len(judged)
            and (self._listing.entry < 0).all()
            and not meet(listed, judged)
        ):
            yield Note.warning(
                f"{self.name} and {self.qrels.name} have no document id in common, so the score is "
                f"0: the run has {some(listed)}; the qrels have {some(judged)}."
            )

    def _entries(self, rows: slice) -> tuple[slice, Array]:
        """Return some queries' entries, and the query of each, counted from the first of them."""
        offsets = self._listing.offsets[rows.start : rows.stop + 1]
        return slice(*offsets[[0, -1]].tolist()), ragged.owners(offsets)

    def _judgments_of(self, rows: slice) -> slice:
        return slice(*np.searchsorted(self._judged.query, [rows.start, rows.stop]))

    def _is_query(self, rows: slice) -> Array:
        """Mark the entries whose document has its query's id."""
        entries, query = self._entries(rows)
        return np.asarray(pc.equal(self._listing.doc[entries], self._queries[rows].take(query)))

    @lazy
    def _lists_a_query(self) -> bool:
        return any(marks.any() for marks in in_order(self._is_query, self.tiles()))

    @lazy
    def searches_itself(self) -> bool:
        """True if most queries return their own id first, and are not judged for it."""
        finds_itself = np.zeros(len(self._queries), dtype=bool)
        has_results = np.diff(self._listing.offsets) > 0
        for tile in self.tiles():
            offsets = self._listing.offsets[tile.start : tile.stop + 1]
            listed = self._listing.doc[offsets[0] : offsets[-1]]
            queries = tile.start + np.flatnonzero(has_results[tile])
            first = listed.take(self._listing.offsets[queries] - offsets[0])
            finds_itself[queries] = pc.equal(first, self._queries.take(queries))
        finds_itself[self._judged.query[self._judged_self]] = False
        return bool(finds_itself.sum() > has_results.sum() / 2)

    def _suited(self, conventions: Conventions) -> Conventions:
        if self.qrels.of_results:  # where no result is marked, the query has failed
            conventions = replace(conventions, empty="zero")
        return super()._suited(conventions)

    @property
    def digest(self) -> str:
        return qrels_digest(self.qrels)

    @lazy
    def query_ids(self) -> Array:
        return np.asarray(self._queries.to_numpy(zero_copy_only=False))

    @property
    def longest(self) -> int:
        return max(int(np.diff(self._listing.offsets).max()), 1)

    @lazy
    def grades(self) -> Array:
        return np.unique(self._judged.grade[self._judged.grade > 0])

    @lazy
    def unjudged_queries(self) -> Array:
        return ~self._in_qrels

    @lazy
    def missing_queries(self) -> Array:
        return ~self._in_run

    def facts(self) -> dict[str, str]:
        return {"input": "run"}

    def notes(self, conventions: Conventions) -> list[str]:
        notes = list(self._notes)
        if self._goes_by_highest(conventions):
            notes.append(f"{self.name} is ordered by its highest score even so, as trec_eval does.")
        if conventions.identical != "keep" and self.searches_itself:
            notes.append("Most queries return themselves first. Each is left out of its results.")
        return notes

    @property
    def has_negative_grades(self) -> bool:
        return bool((self._judged.grade < 0).any())

    def no_op_switches(self) -> set[str]:
        idle = {
            "missing": self._in_run.all(),
            "identical": not (self._judged_self.any() or self._lists_a_query),
            "ties": self._listing.score is None,
            "precision": self._listing.score is None,
        }
        return super().no_op_switches() | {key for key, is_idle in idle.items() if is_idle}

    @property
    def has_scores(self) -> bool:
        return self._listing.score is not None

    @property
    def lower_is_better(self) -> bool:
        return self._sign < 0

    def tiles(self) -> list[slice]:
        return query_spans(self._listing.offsets, _TILE_ENTRIES)

    def _ranked(self, rows: slice, conventions: Conventions) -> Lists:
        """Return some queries' whole lists. An item goes by the number of its entry."""
        listing = self._listing
        judged = self._judgments_of(rows)
        entries, query = self._entries(rows)
        item = np.arange(entries.start, entries.stop)
        at = listing.entry[judged]
        grade = np.full(len(item), np.nan)
        grade[at[at >= 0] - entries.start] = self._judged.grade[judged][at >= 0]
        if listing.score is None:
            key = item
            score = np.full(len(item), np.nan)
        else:
            key = score = listing.score[entries]
            if conventions.precision == "single":
                with np.errstate(over="ignore"):
                    key = score.astype(np.float32)
            if moved := self._settled_ties(entries, query, key, conventions):
                score = score.copy()
                for column in (item, score, grade):
                    column[moved[0]] = column[moved[1]]
            if self._goes_by_highest(conventions):
                order = np.lexsort((key, query))
                item = item[order]
                key = -key[order]
                score = score[order]
                grade = grade[order]

        offsets = listing.offsets[rows.start : rows.stop + 1] - entries.start
        lists = Lists(offsets, item, key, score, grade)
        if conventions.identical != "keep":
            lists = lists.where(~self._is_query(rows)[item - entries.start])
        if conventions.unjudged == "drop":
            lists = lists.where(
                lists.grade >= (0 if conventions.negative == "unjudged" else -np.inf)
            )
        return lists

    def _goes_by_highest(self, conventions: Conventions) -> bool:
        """trec_eval's way of sorting never reads the ranks that show scores to be distances."""
        return self._is_turned and (conventions.ties, conventions.precision) == ("id", "single")

    def _settled_ties(
        self, entries: slice, query: Array, key: Array, conventions: Conventions
    ) -> tuple[Array, Array] | None:
        """Return the places of tied entries, and whose turn it is at each, if any must move."""
        by_id = conventions.ties == "id"
        listed = self._listing.listed
        if not by_id and (conventions.precision == "full" or listed is None):
            return None
        follows = np.zeros(len(key) + 1, dtype=bool)
        follows[1:-1] = (key[1:] == key[:-1]) & (query[1:] == query[:-1])
        tied = np.flatnonzero(follows[:-1] | follows[1:])
        if listed is not None and not by_id:
            turn = listed[entries][tied]
        else:
            turn = -np.asarray(pc.rank(self._listing.doc[entries].take(tied)), dtype=np.int64)
        return tied, tied[np.lexsort((turn, np.cumsum(~follows[tied])))]

    def hits(self, tile: slice, conventions: Conventions, needs: Needs) -> Iterator[Hits]:
        lists = self._ranked(tile, conventions)
        judged = self._judgments_of(tile)
        at = np.flatnonzero(~np.isnan(lists.grade))
        offsets, position, ties = locate(lists.offsets, lists.tie_edges, at)
        judgments = Judgments.tally(
            tile.stop - tile.start,
            self._judged.query[judged] - tile.start,
            self._judged.grade[judged],
            self._counting(judged, conventions).astype(np.int64),
        )
        length = np.diff(lists.offsets)
        yield Hits(offsets, position, lists.grade[at], ties, length, judgments, False)

    def _counting(self, judged: slice, conventions: Conventions) -> Array:
        counts: Array = ~(self._judged_self[judged] & (conventions.identical == "drop"))
        return counts

    def lists(self, rows: slice, conventions: Conventions, depth: int | None) -> Iterator[Lists]:
        lists = self._ranked(rows, conventions).cut(depth)
        if conventions.negative == "unjudged":
            lists.grade[lists.grade < 0] = np.nan
        yield replace(lists, score=self._sign * lists.score)

    def judged_items(self, query: int, conventions: Conventions) -> tuple[Array, Array]:
        judged = self._judgments_of(slice(query, query + 1))
        grade, entry = self._judged.grade[judged], self._listing.entry[judged]
        # The judged documents that the run does not list are numbered after its entries.
        unlisted = np.arange(judged.start, judged.stop) + len(self._listing.doc)
        counts = (grade > 0) & self._counting(judged, conventions)
        return np.where(entry < 0, unlisted, entry)[counts], grade[counts]

    def repeats_of(self, query: int) -> list[str]:
        return list(self._listing.repeated.filter(self._listing.repeating == query).to_pylist())

    def some_results(self, most: int) -> Array:
        """Return some of the items that it lists, evenly spread."""
        entries = len(self._listing.doc)
        return np.arange(0, entries, entries // most + 1)

    @lazy
    def as_sent(self) -> "Run":
        """The run with every chunk in its place. Only a document's best chunk is judged."""
        if self._chunked is None:
            return self
        is_best = np.zeros(len(self._chunked.doc), dtype=bool)
        is_best[self._listing.origin] = True
        numbers = pa.array(np.arange(len(is_best))).cast(pa.string())
        others = pc.binary_join_element_wise(_FURTHER_CHUNK, numbers, "")
        doc = pc.if_else(is_best, self._chunked.doc.cast(pa.string()), others)
        return Run(Part(self.name, replace(self._chunked, doc=doc)), Part(self.name, self.qrels))

    def as_returned(self, items: Array) -> list[tuple[str | None, str | None]]:
        """Return the id of each item's own chunk and its passage, as far as the run has them."""
        origin = self._listing.origin

        def cell(column: Column | None, item: int) -> str | None:
            if column is None or origin is None or item >= len(origin):
                return None
            return column[origin[item]].as_py() or None

        return [(cell(self._chunks, item), cell(self._passages, item)) for item in items]

    def item_ids(self, items: Array) -> Column:
        # Arrow joins all the pieces of a column to take from it, so it gets only those needed.
        listed = self._listing.doc
        is_listed = items < len(listed)
        first = int(items.min(initial=len(listed)))
        near = listed[first : int(items.max(initial=first, where=is_listed)) + 1]
        places = np.where(is_listed, items - first, items - len(listed) + len(near))
        ids = joined([near, self._judged.doc]).cast(pa.large_string()).combine_chunks()
        return ids.take(places).cast(pa.string())


def _is_of_trec(part: Part) -> bool:
    table = part.content
    return isinstance(table, Table) and table.width in (4, 6) and is_trec(table)


def _more_judgments(part: Part, qrels: Part, ranked: Entries) -> Entries:
    """Another sheet of the qrels' own workbook needs no more grades than they do."""
    is_sheet = part.form and part.file == qrels.file and part.member != qrels.member
    ungraded = is_sheet and not read_qrels(qrels).is_graded
    more = read_qrels(part) if ungraded else read_judgments(part)
    known = pa.concat_arrays([ranked.queries, read_qrels(qrels).queries])
    # The logs whose judgments are merged may each have queries of their own.
    if len(more.queries) and not part.piece and not are_among(more.queries, known).any():
        raise no_common_query(more.name, more.queries[:4].to_pylist(), known[:4].to_pylist())
    return more
