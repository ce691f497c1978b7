"""From a merged tally to a result: means over queries, folds or classes, and the notes."""

import math

import numpy as np

from .. import ragged
from ..formatting import format_value, pluralize, preview_list
from ..measures.curves import CURVES
from ..measures.definitions import Definition
from ..measures.names import Measure
from ..measures.ties import CASES, EXPECTED
from ..notes import Note
from ..ragged import Array
from ..sources.base import Source
from ..statistics.intervals import bounds_from_sums
from . import chance
from .job import Job, Tally
from .result import QueryValues, Result, TieRange

Groups = tuple[Array, Array] | None

# The closed forms round differently from the plain sums.
_ROUNDING = 1e-11
TIES = "ties"


def summarise(source: Source, job: Job, tally: Tally) -> Result:
    conventions = job.conventions
    groups = source.groups(conventions)
    counting = [tally.column("counted", measure.label) for measure in job.measures]
    evaluated = np.any(counting or [tally.column("counted")], axis=0)

    means = {}
    ties = {}
    values = {}
    expected = {}
    notes: list[str] = []
    for measure in job.measures:
        label, definition = measure.label, measure.definition
        counts = _counted(measure, tally, evaluated, notes)
        value = tally.column("value", label)
        cases = [case for case in CASES if (case, label) in tally.per_query]
        moved = {c: v for c in cases if not np.array_equal(v := tally.column(c, label), value)}
        means[label], *others = _aggregate(definition, [value, *moved.values()], counts, groups)
        values[label] = np.where(counts, value, np.nan)[evaluated]
        if EXPECTED in moved:
            expected[label] = np.where(counts, moved[EXPECTED], np.nan)[evaluated]
        if unknown := np.count_nonzero(np.isnan(value) & counts):
            notes.append(
                f"{label} is not available: it is undefined for {pluralize(int(unknown), 'query')} "
                "whose ranking lacks a relevant item that it needs."
            )
        elif cases and counts.any():
            by_case = dict.fromkeys(cases, means[label]) | dict(zip(moved, others, strict=True))
            extremes = (by_case.get(case, math.nan) for case in CASES)
            ties[label] = TieRange(
                *(means[label] if abs(v - means[label]) < _ROUNDING else v for v in extremes)
            )

    ids, missing = source.query_ids, source.missing_queries
    skipped = ~evaluated & ~missing
    notes = [*source.notes(conventions), *_query_notes(source, job, tally, evaluated), *notes]
    if not evaluated.any():
        notes.append(Note.warning("No query was evaluated, as none has a relevant item."))
    if job.chance:
        notes += chance.doubts(source, conventions, tally.sums["chance", job.chance])
    notes += tie_notes(ties)
    tied = [m for m in job.measures if tally.sums["tied", m.label]]
    if open_ended := [m.label for m in tied if not m.tie_cases(conventions)]:
        notes.append(f"Ties may move {', '.join(open_ended)}, for which there is no exact range.")
    return Result(
        means,
        ties,
        int(evaluated.sum()),
        ids[skipped].astype(str).tolist(),
        ids[missing].astype(str).tolist(),
        sorted(map(Note.of, dict.fromkeys(notes)), key=lambda note: not note.is_warning),
        source.facts() | {"preset": job.preset} | conventions.spelled(),
        QueryValues(
            ids[evaluated],
            tally.column("relevant")[evaluated],
            tally.column("rank")[evaluated] if job.ranks else None,
            values,
            _among(groups, evaluated) if conventions.average == "classes" else None,
            expected,
        ),
        {name: _curve(source, job, tally, name) for name in job.curves},
    )


def _among(groups: Groups, chosen: Array) -> Groups:
    """Return the groups of the chosen queries, which are numbered anew."""
    if groups is None:
        return None
    query, group = groups
    return (chosen.cumsum() - 1)[query[chosen[query]]], group[chosen[query]]


def moves_visibly(extremes: TieRange) -> bool:
    return format_value(extremes.worst) != format_value(extremes.best)


def tie_notes(ties: dict[str, TieRange]) -> list[Note]:
    spans = [
        f"{label} from {format_value(min(r.worst, r.best))} to {format_value(max(r.worst, r.best))}"
        for label, r in ties.items()
        if moves_visibly(r)
    ]
    return [Note(f"The order of ties could move {'; '.join(spans)}.", topic=TIES)] if spans else []


def _counted(measure: Measure, tally: Tally, evaluated: Array, notes: list[str]) -> Array:
    """Return the queries that count in a measure's mean, with a note on any that stand out."""
    counts = tally.column("counted", measure.label)
    case = measure.definition.case
    if fewer := np.count_nonzero(evaluated & ~counts):
        notes.append(
            f"{measure.label} leaves out {pluralize(int(fewer), 'query')} with no grade at this "
            "level."
        )
    differs = ("caveat", measure.label) in tally.per_query
    if measure.caveat and differs and (tally.column("caveat", measure.label) & counts).any():
        notes.append(measure.caveat.note.about(measure.label))
    if case and (special := tally.column("case", measure.label) & counts).any():
        notes.append(
            case.note.format(measure=measure.label, queries=pluralize(special.sum(), "query")) + "."
        )
        if case.left_out:
            return counts & ~special
    return counts


def _aggregate(
    definition: Definition, columns: list[Array], counts: Array, groups: Groups
) -> list[float]:
    """Return each column's mean or median: over the queries, or within groups and then all."""
    query, group = groups or (np.arange(len(counts)), np.zeros(len(counts), dtype=np.int64))
    query, group = query[counts[query]], group[counts[query]]
    if not len(query):
        return [math.nan] * len(columns)
    # Sorting also makes the sums independent of the queries' order.
    values = np.array([column[query] for column in columns], dtype=np.float64)
    if groups:
        values = np.array([column[np.lexsort((column, group))] for column in values])
    else:
        values.sort()
    starts = ragged.run_starts(np.sort(group))
    stops = np.append(starts[1:], len(query))
    if definition.by_median:
        within = (values[:, (starts + stops - 1) // 2] + values[:, (starts + stops) // 2]) / 2
    else:
        within = np.add.reduceat(values, starts, axis=1) / (stops - starts)
    means = np.ascontiguousarray(within).mean(axis=1)
    return [*map(float, np.where(np.isnan(values).any(axis=1), np.nan, means))]


def _query_notes(source: Source, job: Job, tally: Tally, evaluated: Array) -> list[str]:
    unjudged, missing = source.unjudged_queries, source.missing_queries
    counts_as_zero = tally.column("counted") & (tally.column("relevant") == 0) & ~missing
    lacked = "of the qrels missing from the run"
    why_not = lacked if job.conventions.missing == "skip" else f"{lacked}, with no relevant item"
    return [
        f"{what}: {pluralize(int(marks.sum()), 'query')} {why} "
        f"({preview_list(source.query_ids[marks], 3)})."
        for marks, what, why in (
            (unjudged, "Skipped", "with no judgments"),
            (~evaluated & ~missing & ~unjudged, "Skipped", "with no relevant item"),
            (counts_as_zero, "Counted as 0", "with no relevant item"),
            (missing & evaluated, "Counted as 0", lacked),
            (missing & ~evaluated, "Left out", why_not),
        )
        if marks.any()
    ]


def _curve(source: Source, job: Job, tally: Tally, name: str) -> dict[str, Array]:
    curve = CURVES[name]
    columns = {curve.axis: curve.points(job.depth(source), source.max_radius)}
    for key, sums in tally.sums.items():
        if isinstance(key, tuple) and key[0] == name:
            columns[key[1]] = curve.means(sums)
    if job.bands:
        points = columns[curve.axis]
        at = np.searchsorted(points, curve.with_squares().points(points[-1], source.max_radius))
        total, number, squares = tally.sums["band", name]
        columns["Low"], columns["High"] = np.full((2, len(points)), np.nan)
        columns["Low"][at], columns["High"][at] = bounds_from_sums(
            total, number, squares, curve.is_share
        )
    return columns
