"""The grade of every gallery item for a block of queries, from pairs or from shared labels."""

from dataclasses import dataclass

import numpy as np

from .. import ragged
from ..errors import InputError
from ..formatting import pluralize, preview_list, quoted
from ..io import limits
from ..io.labels import Labels, lookalikes
from ..io.truth import Pairs
from ..lazy import lazy
from ..notes import Note
from ..ragged import Array
from ..ranking.dense import MOST_TO_COUNT
from ..ranking.hits import count_true
from ..ranking.scoring import distinct_rows
from ..threads import spans

_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Graded:
    grades: Array  # queries × gallery, or one for each of the cells that were asked for
    # Each query's relevant items by grade, those outside the gallery included.
    owner: Array
    grade: Array
    count: Array
    outside: Array | int = 0  # how many of each query's are not in the gallery


class PairRelevance:
    def __init__(self, pairs: Pairs, gallery_size: int) -> None:
        order = np.argsort(pairs.row, kind="stable")
        order = order[pairs.row[order] >= 0]
        self._row = pairs.row[order]
        self._item = pairs.column[order]
        self._grade = pairs.grade[order]
        self._size = gallery_size
        self.is_sparse = bool(np.bincount(self._row).max(initial=0) <= MOST_TO_COUNT)
        self.notes = list(pairs.notes)
        if absent := np.count_nonzero(self._item < 0):
            self.notes.append(
                f"Not in the gallery, yet counted as relevant: {pluralize(int(absent), 'item')} of "
                f"the ground truth ({preview_list(pairs.outside_columns)})."
            )
        if strangers := pairs.outside_rows:
            self.notes.append(
                f"Left out for having no scores: {pluralize(len(strangers), 'query')} of the "
                f"ground truth ({preview_list(strangers)})."
            )
        self.grades = np.unique(self._grade).astype(np.float64)

    def pairs(self, rows: slice) -> tuple[Array, Array, Array]:
        """Return some queries' (query, item, grade); an item outside the gallery is below 0."""
        pairs = slice(*np.searchsorted(self._row, [rows.start, rows.stop]))
        return self._row[pairs] - rows.start, self._item[pairs], self._grade[pairs]

    def of(self, rows: slice, cells: tuple[Array, Array] | None = None) -> Graded:
        """``cells`` are (query, item) pairs, to spare a huge gallery its array of grades."""
        owner, item, grade = self.pairs(rows)
        inside = item >= 0
        queries = rows.stop - rows.start
        if cells is None:
            grades = np.zeros((queries, self._size), dtype=grade.dtype)
            grades[owner[inside], item[inside]] = grade[inside]
        else:
            keys = cells[0] * self._size + cells[1], (owner * self._size + item)[inside]
            _, asked, known = np.intersect1d(*keys, assume_unique=True, return_indices=True)
            grades = np.zeros(len(cells[0]), dtype=grade.dtype)
            grades[asked] = grade[inside][known]
        outside = np.bincount(owner[~inside], minlength=queries)
        return Graded(grades, owner, grade, np.ones(len(owner), dtype=np.int64), outside)


class LabelRelevance:
    """An item's grade is the number of labels that it shares with the query."""

    is_sparse = False

    def __init__(self, query: Labels, gallery: Labels) -> None:
        query_label, gallery_label = comparable(query, gallery)
        shared = np.intersect1d(query_label, gallery_label)
        self._shares_labels = len(shared) > 0
        self.notes: list[str] = []
        if not self._shares_labels:
            mine, theirs = (preview_list(np.unique(side.label), 3) for side in (query, gallery))
            self.notes.append(
                Note.warning(
                    f"{query.name} and {gallery.name} have no label in common, so nothing is "
                    f"relevant: one has {mine}; the other {theirs}."
                )
            )
        if alike := lookalikes(query, gallery):
            self.notes.append(
                Note.warning(f"The labels {' and '.join(map(quoted, alike))} count as two classes.")
            )
        self._single = all(
            len(ragged.run_starts(np.sort(s.item))) == len(s.item) for s in (query, gallery)
        )
        if self._single:
            self._query = _class_numbers(query, query_label, shared, -1)
            self._gallery = _class_numbers(gallery, gallery_label, shared, len(shared))
            self._class_sizes = np.bincount(self._gallery, minlength=len(shared) + 1)
            return
        self._query = _multi_hot(query, query_label, shared).T
        self._gallery = _multi_hot(gallery, gallery_label, shared)

    @lazy
    def grades(self) -> Array:
        if self._single:
            return np.ones(int(self._shares_labels))
        sets = self._query[distinct_rows(np.packbits(self._query, axis=1))[0]]
        some = spans(len(sets), _CELLS_AT_ONCE // self._gallery.shape[1])
        return np.arange(1.0, max(int(self._shared(sets[rows]).max()) for rows in some) + 1)

    def _shared(self, queries: Array) -> Array:
        """Return queries × gallery.

        Queries have few labels, so adding rows beats a matrix product.
        """
        query, label = np.nonzero(queries)
        slot = ragged.places(ragged.offsets_by(query, len(queries)))
        nth_labels = np.full((slot.max(initial=0) + 1, len(queries)), -1)  # no item has the last
        nth_labels[slot, query] = label
        rows = (self._gallery.view(np.uint8).take(labels, axis=0) for labels in nth_labels)
        shared: Array = next(rows).astype(np.min_scalar_type(len(nth_labels)), copy=False)
        for row in rows:
            shared += row
        return shared

    def of(self, rows: slice) -> Graded:
        query = self._query[rows]
        if self._single:
            owner = np.flatnonzero(query >= 0)
            grades = (query[:, None] == self._gallery).view(np.uint8)
            return Graded(grades, owner, np.ones(len(owner)), self._class_sizes[query[owner]])
        grades = self._shared(query)
        counts = np.zeros((len(query), int(grades.max()) + 1), dtype=np.int64)
        for level in range(1, counts.shape[1]):
            counts[:, level] = count_true(grades == level)
        owner, grade = np.nonzero(counts)
        return Graded(grades, owner, grade, counts[owner, grade])


def comparable(query: Labels, gallery: Labels) -> tuple[Array, Array]:
    """Return both sides' labels in one vocabulary."""
    if query.width is not None and gallery.width is not None:
        names = [side.column_names for side in (query, gallery)]
        if names[0] is not None and names[1] is not None and set(names[0]) & set(names[1]):
            return names[0][query.label], names[1][gallery.label]
        if query.width != gallery.width:
            raise InputError(
                f"{query.name} has {query.width} label columns, but {gallery.name} has "
                f"{gallery.width}."
            )
    elif query.width is not None:
        return _as_classes(query, gallery), gallery.label
    elif gallery.width is not None:
        return query.label, _as_classes(gallery, query)
    if query.label.dtype.kind != gallery.label.dtype.kind:
        return query.label.astype(str), gallery.label.astype(str)
    return query.label, gallery.label


def _as_classes(multi_hot: Labels, classes: Labels) -> Array:
    """Return multi-hot columns as the class ids or names that the other side uses."""
    names = multi_hot.column_names
    width = multi_hot.width or 0
    if classes.label.dtype.kind == "U":
        if names is not None:
            return names[multi_hot.label]
    elif classes.label.min() == 0 and classes.label.max() < width:
        return multi_hot.label
    elif classes.label.min() >= 1 and classes.label.max() == width:
        return multi_hot.label + 1
    raise InputError(
        f"{multi_hot.name} has {width} columns of 0 and 1, and {classes.name} has classes "
        f"({preview_list(np.unique(classes.label))}); which column is which class cannot be told. "
        "Save both in the same form."
    )


def _class_numbers(labels: Labels, label: Array, shared: Array, none: int) -> Array:
    numbers = np.full(labels.size, none, dtype=np.int16 if len(shared) < 1 << 15 else np.int32)
    known = np.isin(label, shared)
    numbers[labels.item[known]] = np.searchsorted(shared, label[known])
    return numbers


def _multi_hot(labels: Labels, label: Array, shared: Array) -> Array:
    """Return labels × items, and one more row with nothing in it."""
    limits.check_unpacked(labels.name, labels.size * len(shared))
    rows = np.zeros((len(shared) + 1, labels.size), dtype=bool)
    known = np.isin(label, shared)
    rows[np.searchsorted(shared, label[known]), labels.item[known]] = True
    return rows
