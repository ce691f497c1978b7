"""What the sources with a gallery share: two sides, ground truth or labels, and a direction."""

from abc import abstractmethod
from dataclasses import replace
from itertools import cycle

import numpy as np
import pyarrow as pa

from ..conventions import Conventions
from ..errors import InputError
from ..formatting import pluralize, quoted
from ..io.neighbours import holds_neighbours
from ..io.objects import unbatched
from ..io.parts import Part
from ..io.table import Column
from ..io.truth import Pairs, assumed_truth, read_truth
from ..lazy import lazy
from ..notes import Remedy
from ..ragged import Array
from ..ranking.hits import Judgments
from .arguments import Arguments
from .base import Source
from .digest import digest_of, pairs_digest, with_junk
from .junk import Junk
from .relevance import Graded, LabelRelevance, PairRelevance, comparable
from .sides import Side

DIRECTIONS = ("rows", "columns")
_LONG_LIST = 10  # the fewest items for every query that are taken for its neighbours

# Small enough for a block's working arrays to stay in the processor's cache.
BLOCK_CELLS = 1 << 20


class GallerySource(Source):
    _leaves_self_out = False  # the user gave no gallery but the queries

    def __init__(
        self,
        arguments: Arguments,
        rows: Side,
        columns: Side,
        truth: Part | Pairs | None,
        direction: str,
        notes: list[str],
    ) -> None:
        super().__init__(arguments)
        if direction not in DIRECTIONS:
            raise InputError(f'direction must be "rows" or "columns", not {quoted(direction)}.')
        self.direction, self.rows, self.columns = direction, rows, columns
        self._notes = [*notes, *rows.notes(), *columns.notes()]
        self._truth_given = isinstance(truth, Part)
        self.truth: Pairs | None = None
        for what in ("labels", "cameras"):
            if (getattr(rows, what) is None) != (getattr(columns, what) is None):
                given = getattr(rows, what) or getattr(columns, what)
                raise InputError(
                    f"{given.name} gives {what} for one side; queries and gallery both need them."
                )
        if rows.labels is None:
            if rows.cameras:
                raise InputError(
                    f"The camera ids in {rows.cameras.name} need labels to go with them."
                )
            if isinstance(truth, Part):
                self.truth = read_truth(unbatched(truth, rows.size), rows, columns)
            else:
                self.truth = truth or assumed_truth(rows, columns)
        elif truth is not None:
            raise InputError(
                "Give either ground truth or labels, not both: each says what is relevant."
            )
        if isinstance(truth, Part) and self.listed_neighbours and self._lists_neighbours(truth):
            self.default_preset = "ann"
        elif self.truth:
            self.default_preset = "image-text"
        else:
            self.default_preset = "reid" if rows.cameras else "hashing"
        self._relevance  # noqa: B018  (labels that do not fit each other fail here, at the door)

    def _summary(self) -> list[str]:
        judged = "labels" if self.truth is None else pluralize(len(self.truth.row), "relevant pair")
        return [pluralize(self.gallery.size, "item"), judged]

    @property
    @abstractmethod
    def _same_items(self) -> bool:
        """True if the queries are the gallery's own items, in the same order."""

    @lazy
    def searches_itself(self) -> bool:
        if self.truth is None:
            return self._same_items
        # Ground truth that pairs a query with itself, as the diagonal does, asks for just that.
        return not (self.truth.row == self.truth.column).any() and self._same_items

    @property
    def _same_labels(self) -> bool:
        """True if both sides have one list of labels; or none, and are of one size."""
        query, gallery = self.rows.labels, self.columns.labels
        if self.rows.size != self.columns.size:
            return False
        if query is None or gallery is None:
            return True
        same_items = np.array_equal(query.item, gallery.item)
        return same_items and np.array_equal(query.label, gallery.label)

    def _lists_neighbours(self, truth: Part) -> bool:
        """True if the ground truth is the answer of an exact nearest-neighbour search."""
        if holds_neighbours(truth):
            return True
        pairs, length = self.truth, self.listed_neighbours
        assert pairs is not None
        if length < _LONG_LIST or len(pairs.row) != length * self.rows.size:
            return False
        # Captions share out the gallery, and the members of a class are listed by their index.
        is_shared_out = len(pairs.column) == self.columns.size == len(np.unique(pairs.column))
        by_index = (np.diff(pairs.column.reshape(-1, length)) > 0).all()
        return not (is_shared_out or by_index)

    @property
    def queries(self) -> Side:
        return self.rows if self.direction == "rows" else self.columns

    @property
    def gallery(self) -> Side:
        return self.columns if self.direction == "rows" else self.rows

    @property
    def has_labels(self) -> bool:
        return self.truth is None

    @lazy
    def _relevance(self) -> PairRelevance | LabelRelevance:
        if self.truth is None:
            return LabelRelevance(*(s.labels for s in (self.queries, self.gallery) if s.labels))
        return PairRelevance(self._directed(self.truth), self.gallery.size)

    def _directed(self, pairs: Pairs) -> Pairs:
        return pairs if self.direction == "rows" else pairs.transposed()

    @lazy
    def listed_neighbours(self) -> int:
        pairs = self.truth
        if pairs is None or pairs.rank is None or self.direction != "rows":
            return 0
        return int(np.bincount(pairs.row[pairs.row >= 0]).max(initial=0))

    @lazy
    def _neighbour_ranks(self) -> PairRelevance:
        assert self.truth is not None
        assert self.truth.rank is not None
        rank = self.truth.rank.astype(np.min_scalar_type(self.truth.rank.max()))
        return PairRelevance(replace(self.truth, grade=rank), self.gallery.size)

    def _relevance_under(self, conventions: Conventions) -> PairRelevance | LabelRelevance:
        """Under neighbours=first, each item's rank takes the place of its grade."""
        return self._neighbour_ranks if conventions.neighbours == "first" else self._relevance

    @lazy
    def _junk(self) -> Junk | None:
        pairs = self.truth and self.truth.junk
        return Junk.of(pairs and self._directed(pairs), self.queries, self.gallery)

    @lazy
    def digest(self) -> str:
        junk = self.truth and self.truth.junk
        if junk is None:
            return self._directed_digest()
        junk = self._directed(junk)
        queries, items = (self.queries.names, junk.row), (self.gallery.names, junk.column)
        return with_junk(self._directed_digest(), pairs_digest(queries, items))

    def _directed_digest(self) -> str:
        digest = self._judgments_digest()
        # A square diagonal reads the same from both sides, which still ask different questions.
        if self.direction != "rows" and digest == self.varied(direction="rows")._judgments_digest():
            return digest_of([digest, self.direction])
        return digest

    def _judgments_digest(self) -> str:
        sides = self.queries, self.gallery
        if self.truth is not None:
            pairs = self._directed(self.truth)
            query, item = (
                np.append(side.names.astype(str), outside[::-1]) if outside else side.names
                for side, outside in zip(
                    sides, (pairs.outside_rows, pairs.outside_columns), strict=True
                )
            )
            return pairs_digest((query, pairs.row), (item, pairs.column), pairs.grade)
        pieces = [str(side.size) for side in sides]
        cameras = [(np.arange(len(camera)), camera) for camera in self._cameras]
        for side, (item, label) in zip(cycle(sides), [*self.classes, *cameras]):
            pieces.append(pairs_digest((side.names, item), np.unique(label, return_inverse=True)))
        return digest_of(pieces)

    @property
    def query_ids(self) -> Array:
        return self.queries.names

    @property
    def longest(self) -> int:
        return self.gallery.size

    @property
    def gallery_size(self) -> int:
        return self.gallery.size

    @property
    def grades(self) -> Array:
        return self._relevance.grades

    def notes(self, conventions: Conventions) -> list[str]:
        notes = [*self._notes, *self._relevance.notes]
        if self._junk:
            notes.append(self._junk.note(conventions))
        if conventions.identical != "keep" and self.searches_itself:
            notes.append("The queries are the gallery. Each is left out of its own results.")
        if conventions.cameras == "keep" and self.rows.cameras and not self._has_several_cameras:
            notes.append("Every item has the same camera id, so none is removed for its camera.")
        return notes

    @property
    def has_cameras(self) -> bool:
        return self.rows.cameras is not None

    @property
    def has_junk(self) -> bool:
        return self._junk is not None

    @property
    def may_hold_queries(self) -> bool:
        """True if the queries could be among the gallery's items, and not be their own answers."""
        if not (self.has_labels or self._truth_given):
            return False
        if self.rows.ids is None or self.columns.ids is None or self.searches_itself:
            return self.rows.size == self.columns.size
        return bool((self._own_item >= 0).any())

    def _adapted(self, preset: str, conventions: Conventions) -> Conventions:
        if self._leaves_self_out:
            conventions = replace(conventions, identical="drop")
        if self._junk and (preset == "reid" or (self.truth and self.truth.names_junk)):
            conventions = replace(conventions, negative="unjudged", unjudged="drop")
        return conventions if self._has_several_cameras else super()._adapted(preset, conventions)

    @property
    def _has_several_cameras(self) -> bool:
        """One id for every item is a placeholder, under which no match would be left."""
        return any((ids != self._cameras[0][0]).any() for ids in self._cameras)

    def fold_problem(self, folds: int) -> str | None:
        pairs, rows, columns = self.truth, self.rows.size, self.columns.size
        if pairs is None:
            return "needs pairs as ground truth, not labels"
        if rows % folds or columns % folds:
            return f"must divide evenly, but is {rows:,} × {columns:,}"
        crossing = pairs.row * folds // rows != pairs.column * folds // columns
        crossing &= (pairs.row >= 0) & (pairs.column >= 0)
        if crossing.any():
            row, column = pairs.row[crossing][0], pairs.column[crossing][0]
            return f"must keep pairs in one part, but row {row} goes with column {column}"
        return None

    def check(self, conventions: Conventions) -> None:
        if conventions.ties == "id" and self.gallery.ids is None:
            raise InputError(
                f"For ties=id, {self.name} needs ids for its items. Give them, or ",
                Remedy("ties", "index"),
                ".",
            )
        if conventions.neighbours == "first" and self.direction != "rows":
            raise InputError(
                "Nearest neighbours have one direction: the ground truth lists those of the "
                "queries, and not those of the gallery."
            )
        super().check(conventions)

    def groups(self, conventions: Conventions) -> tuple[Array, Array] | None:
        queries = np.arange(self.queries.size)
        if conventions.folds > 1:
            return queries, queries * conventions.folds // len(queries)
        labels = self.queries.labels
        if conventions.average != "classes" or labels is None:
            return None
        return labels.item, np.unique(labels.label, return_inverse=True)[1]

    def query_classes(self) -> tuple[Array, Array] | None:
        return self.classes[0] if self.classes else None

    @lazy
    def classes(self) -> list[tuple[Array, Array]]:
        """(item, class name) pairs for the queries and for the gallery, if they have labels."""
        sides = [side.labels for side in (self.queries, self.gallery) if side.labels]
        if not sides:
            return []
        return [(side.item, name) for side, name in zip(sides, comparable(*sides), strict=True)]

    def item_ids(self, items: Array) -> Column:
        return pa.array(self.gallery.names[items]).cast(pa.string())

    def judged_items(self, query: int, conventions: Conventions) -> tuple[Array, Array]:
        # A hidden item still counts among the relevant ones.
        hidden = conventions.identical == "hide"
        identical = "keep" if hidden else conventions.identical
        counting = replace(conventions, identical=identical, neighbours="all")
        grades, removed, _ = self._marks(slice(query, query + 1), counting)
        items = np.flatnonzero((grades[0] > 0) & (True if removed is None else ~removed[0]))
        return items, grades[0, items].astype(np.float64)

    @lazy
    def _own_item(self) -> Array:
        """For each query, itself in the gallery: by id, or else by index. -1 if it is not there."""
        query, gallery = self.queries, self.gallery
        if query.ids is None or gallery.ids is None or self.searches_itself:
            index = np.arange(query.size)
            return np.where(index < gallery.size, index, -1)
        order = np.argsort(gallery.ids, kind="stable")
        at = order[np.minimum(np.searchsorted(gallery.ids[order], query.ids), gallery.size - 1)]
        return np.where(gallery.ids[at] == query.ids, at, -1)

    @lazy
    def _cameras(self) -> list[Array]:
        sides = [side.cameras for side in (self.queries, self.gallery) if side.cameras]
        if not sides:
            return []
        return [
            label[np.argsort(s.item)] for s, label in zip(sides, comparable(*sides), strict=True)
        ]

    def _changes_marks(self, conventions: Conventions) -> bool:
        """True if some items leave the rankings, or lose their judgment."""
        has_junk = self._junk is not None and conventions.negative == "unjudged"
        return has_junk or conventions.cameras == "drop" or conventions.identical != "keep"

    def _marks(
        self, rows: slice, conventions: Conventions
    ) -> tuple[Array, Array | None, Judgments]:
        """Return a block's grades, the items removed from its rankings, and its judgments."""
        graded = self._relevance_under(conventions).of(rows)
        grades = graded.grades
        if not self._changes_marks(conventions):
            return grades, None, self._judgments(rows, graded, conventions)
        removed = np.zeros(grades.shape, dtype=bool)
        if conventions.cameras == "drop":
            removed = (self._cameras[0][rows, None] == self._cameras[1]) & (grades > 0)
        present = np.flatnonzero(self._own_item[rows] >= 0)
        itself = present, self._own_item[rows][present]
        removed[itself] |= conventions.identical == "drop"
        # What is dropped leaves the judgments too; what is hidden leaves only the ranking.
        unjudged = removed
        if self._junk and conventions.negative == "unjudged":
            unjudged = removed | self._junk.cells(rows, conventions.folds)
        judgments = self._judgments(rows, graded, conventions, unjudged)
        if conventions.unjudged == "drop":
            removed = unjudged
        elif unjudged is not removed:
            grades = np.where(unjudged, np.int8(-1), grades)
        removed[itself] |= conventions.identical == "hide"
        return grades, removed, judgments

    def _judgments(
        self, rows: slice, graded: Graded, conventions: Conventions, without: Array | None = None
    ) -> Judgments:
        """All but the cells ``without`` are judged: whatever is not relevant has grade 0."""
        queries = np.arange(rows.stop - rows.start)
        tallies = [(graded.owner, graded.grade, graded.count)]
        size = self.gallery.size // conventions.folds + graded.outside
        if without is not None:
            cells = np.flatnonzero(without & (graded.grades > 0))
            owner = cells // without.shape[1]
            tallies.append((owner, graded.grades.take(cells), np.full(len(cells), -1)))
            size = size - np.count_nonzero(without, axis=1)
        relevant = sum(np.bincount(owner, count, len(queries)) for owner, _, count in tallies)
        tallies.append((queries, 0 * queries, np.asarray(size - relevant).astype(np.int64)))
        owner, grade, count = map(np.concatenate, zip(*tallies, strict=True))
        return Judgments.tally(len(queries), owner, grade, count)
