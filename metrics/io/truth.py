"""Ground truth: which columns belong to each row, as checked pairs."""

from dataclasses import dataclass, replace

import numpy as np

from .. import ragged
from ..errors import InputError
from ..formatting import pluralize
from ..notes import Note, Remedy
from ..ragged import Array
from ..threads import spans
from .axes import Axis, Places, order_matching, places_on
from .logs import Log
from .objects import correction, file_of
from .parts import Part
from .records import Records
from .runs import read_qrels
from .texts import captioned_pictures
from .truth_layouts import Written, matrix_width, written_truth

_ENDLESS = 1 << 31
_SAMPLE_ROWS = 200
_FEWEST_VALUES = 8

ASSUMED = "assumed truth"  # the topic of the note on what stands in for ground truth


@dataclass(frozen=True, eq=False)
class Pairs:
    """The relevant (row, column) cells. The ids that are not on an axis count down from −1."""

    row: Array
    column: Array
    grade: Array
    notes: tuple[str, ...] = ()
    outside_rows: tuple[str, ...] = ()
    outside_columns: tuple[str, ...] = ()
    rank: Array | None = None  # of each among its row's, where the file lists them in order
    junk: "Pairs | None" = None  # the cells with a negative grade
    names_junk: bool = False  # the file itself calls them junk

    def transposed(self) -> "Pairs":
        outside = self.outside_columns, self.outside_rows
        turned = Pairs(self.column, self.row, self.grade, self.notes, *outside)
        return replace(
            turned, junk=self.junk and self.junk.transposed(), names_junk=self.names_junk
        )


def assumed_truth(rows: Axis, columns: Axis) -> Pairs:
    """Return the diagonal, or consecutive items where one side is a multiple of the other."""
    few, many = sorted([rows, columns], key=lambda axis: axis.size)
    if many.size % few.size:
        raise InputError(
            f"There is no ground truth, and {pluralize(rows.size, 'query')} against "
            f"{pluralize(columns.size, 'item')} in {rows.owner} have no diagonal. "
            "Add a file that says which items belong to each query, or labels for both."
        )
    index = np.arange(many.size)
    row, column = index * rows.size // many.size, index * columns.size // many.size
    assumption = "item i is taken to be the right one for query i"
    if many.size > few.size:
        side, item = ("query", "item") if few is rows else ("item", "query")
        several = pluralize(many.size // few.size, f"consecutive {item}")
        assumption = f"each {side} is taken to have {several}, as an image has its captions"
    elif (by_id := order_matching(columns.ids, rows.ids)) is not None:
        column = by_id
        assumption = "each query is paired with the item of the same id"
    note = Note(f"No ground truth was given, so {assumption}.", topic=ASSUMED)
    return Pairs(row, column, np.ones(many.size, dtype=np.uint8), (note,))


def repeated_rows(values: Array) -> Array | None:
    """Return each row's number among the distinct ones, if most come in stretches of equal rows."""
    sample = values[:_SAMPLE_ROWS]
    if values.dtype.kind != "f" or (sample[1:] == sample[:-1]).all(axis=1).sum() < len(sample) / 3:
        return None
    starts = [
        (values[r.start + 1 : r.stop + 1] != values[r]).any(axis=1)
        for r in spans(len(values) - 1, _SAMPLE_ROWS)
    ]
    number = np.cumsum(np.concatenate([[0], *starts]))
    is_varied = len(np.unique(sample)) > _FEWEST_VALUES  # codes and ties repeat by chance
    return number if is_varied and 1 < number[-1] + 1 <= len(values) * 2 / 3 else None


def truth_of_repeats(number: Array, name: str) -> Pairs:
    """Return the pairs of a side that holds each of its items once for every partner."""
    note = (
        f"{name} repeats each of {pluralize(number[-1] + 1, 'item')} for its captions, so equal "
        "consecutive ones are taken as one item, which has those captions."
    )
    return Pairs(number, np.arange(len(number)), np.ones(len(number), dtype=np.uint8), (note,))


def read_truth(part: Part, rows: Axis, columns: Axis) -> Pairs:
    if part.read_options.transpose:
        return read_truth(part.with_options(transpose=False), columns, rows).transposed()
    written = _written(part, rows, columns)
    is_listed = written.rows is None and not written.resolved
    is_by_column = len(written.lengths) == columns.size and columns.size != rows.size
    if part.form and is_listed and is_by_column:
        turned = read_truth(part, columns, rows).transposed()
        if len(np.unique(turned.row)) == rows.size:  # as each caption names its picture
            note = f"{part.name} has an entry for each {columns.noun} of {columns.owner}."
            return replace(turned, notes=(*turned.notes, note))
    if written.resolved:
        row, column = Places(written.rows), Places(written.columns)
    else:
        first = 1 if part.read_options.from_one else 0
        if written.rows is None:
            row = _one_entry_a_row(part, written.lengths, rows, columns)
        else:
            row = places_on(rows, part.name, written.rows, first, columns)
        column = places_on(columns, part.name, written.columns, first, rows)

    grade = np.ones(len(row.index)) if written.grades is None else written.grades
    if not np.isfinite(grade).all():
        raise InputError(f"{part.name} holds a grade that is NaN or infinite.")
    kept = _without_repeats(part.name, row.index, column.index, grade)
    junk = kept[(grade[kept] < 0) & (row.index[kept] >= 0) & (column.index[kept] >= 0)]
    kept = kept[grade[kept] > 0]
    grade = grade[kept]
    fits_a_byte = (grade == np.minimum(np.rint(grade), 255)).all()
    return Pairs(
        row.index[kept],
        column.index[kept],
        grade.astype(np.uint8 if fits_a_byte else np.float64),
        tuple(dict.fromkeys(part.notes + written.notes)),
        row.outside,
        column.outside,
        None if written.ranks is None else written.ranks[kept],
        Pairs(row.index[junk], column.index[junk], np.ones(len(junk), bool)) if len(junk) else None,
        written.names_junk,
    )


def _written(part: Part, rows: Axis, columns: Axis) -> Written:
    if (pictures := captioned_pictures(part)) is not None:
        return Written(pictures, lengths=np.ones(len(pictures), dtype=np.int64))
    if not (part.piece or isinstance(part.content, Log | Records)):
        return written_truth(part, rows, columns)
    qrels = read_qrels(part)
    return Written(qrels.doc, qrels.queries.take(qrels.query), grades=qrels.value)


def items_named(part: Part, rows: Axis) -> int:
    """Return the smallest gallery that some ground truth fits."""
    if width := matrix_width(part, rows):
        return width
    pairs = read_truth(part, rows, Axis(_ENDLESS, None, "the gallery", "item"))
    return max(int(some.column.max(initial=-1)) for some in (pairs, pairs.junk) if some) + 1


def _one_entry_a_row(part: Part, lengths: Array, rows: Axis, columns: Axis) -> Places:
    if len(lengths) != rows.size:
        hint: list[str | Remedy] = []
        if len(lengths) == columns.size:
            remedy = correction(file_of(part), "transpose")
            hint = [" It has one for each item, so is it transposed? If so, ", remedy, "."]
        raise InputError(
            f"{part.name} has {pluralize(len(lengths), 'entry')}, but {rows.owner} has "
            f"{pluralize(rows.size, rows.noun)}.",
            *hint,
        )
    return Places(np.repeat(np.arange(rows.size), lengths))


def _without_repeats(name: str, row: Array, column: Array, grade: Array) -> Array:
    first = ragged.first_of_equals(row, column)
    if len(clash := np.flatnonzero(grade != grade[first])):
        at = clash[0]
        raise InputError(
            f"{name} gives query {row[at]} and item {column[at]} (from 0) two grades: "
            f"{grade[first[at]]:g} and {grade[at]:g}. Keep one."
        )
    return np.unique(first)
