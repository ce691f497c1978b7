"""The rows of a scoreboard: which of them compare, and what is said about them together."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ..conventions import Conventions
from ..formatting import format_value, pluralize, preview_list
from ..lazy import lazy
from ..measures.names import parse_measure
from ..notes import Note, Remedy
from ..sources.base import Source
from .result import Result
from .summary import TIES, moves_visibly

T = TypeVar("T")
UNLIKE = "unlike"  # the topic of notes on systems that do not compare
_MOST_NAMED = 6


class FactorKinds(NamedTuple):
    """The names of the two factors that the statistics treat in a way of their own."""

    dataset: str = "dataset"
    seed: str = "seed"


@dataclass(frozen=True, eq=False)
class Row:
    """One system in one direction."""

    system: str
    beside: str  # the convention that sets this row apart, such as "folds=5"
    arrow: str  # the direction in words
    source: Source
    conventions: Conventions
    result: Result
    factors: Mapping[str, str | int | float] = field(default_factory=dict)
    kinds: FactorKinds = field(default_factory=FactorKinds)

    @property
    def dataset(self) -> str | int | float | None:
        return self.factors.get(self.kinds.dataset)

    @property
    def direction(self) -> str:
        return self.source.direction

    @property
    def keywords(self) -> dict[str, Any]:
        """Its preset and conventions, as :func:`evaluate` takes them."""
        return {"preset": self.result.settings["preset"], **self.conventions.spelled()}

    @property
    def judged_by(self) -> Hashable:
        """Equal for rows with the same judgments, whichever queries each has answered."""
        return self.result.digest, self.beside

    @lazy
    def evaluated(self) -> Hashable:
        """Equal for rows whose means are over the same queries, under the same judgments."""
        return self.judged_by, frozenset(self.result.detail.ids.tolist())


def cut_short(result: Result, label: str) -> int | None:
    """Return the depth of a result's lists, if the measure would look past their end."""
    measure = parse_measure(label)
    within = result.cut is None or (measure.is_cut and (measure.k or 0) <= result.cut)
    return None if within else result.cut


def rivals(rows: Sequence[Row], row: Row, label: str) -> list[Row]:
    """Return the rows whose means of a measure compare with this row's, itself among them."""
    task = row.evaluated, cut_short(row.result, label)
    return [other for other in rows if (other.evaluated, cut_short(other.result, label)) == task]


class Contender(NamedTuple):
    score: float  # the higher the better
    task: Hashable  # equal for those whose scores compare
    judged_by: Hashable  # equal also where only some answered queries or a list's length differ


def score_of(label: str, mean: float) -> float:
    """Return a mean so that higher is better, and equal sums in another order are level."""
    return parse_measure(label).sign * round(mean, 10)


def best_first(rows: Iterable[Row], label: str) -> list[Row]:
    return sorted(rows, key=lambda row: -score_of(label, row.result.means[label]))


def best_rival(rows: Sequence[Row], label: str) -> Row:
    """Return the best of the rows that compare with the first."""
    return best_first(rivals(rows, rows[0], label), label)[0]


def best_among(contenders: Mapping[T, Contender]) -> set[T]:
    """Return those that beat a rival, and that nothing with their judgments beats.

    A better score over other queries is not the best, but a mark below it would mislead.
    """
    scored = {key: entry for key, entry in contenders.items() if not math.isnan(entry.score)}
    rising = sorted(scored.values(), key=lambda entry: entry.score)
    lowest = {entry.task: entry.score for entry in reversed(rising)}
    highest = {entry.judged_by: entry.score for entry in rising}
    return {
        key
        for key, entry in scored.items()
        if lowest[entry.task] < entry.score == highest[entry.judged_by]
    }


def contender(row: Row, label: str) -> Contender:
    task = row.evaluated, cut_short(row.result, label)
    return Contender(score_of(label, row.result.means[label]), task, row.judged_by)


def unsure_of_ties(rows: Sequence[Row], label: str) -> set[Row]:
    """Return the best rows that a rival would pass under some order of tied items."""

    def reach(row: Row) -> list[float]:
        ties = row.result.ties.get(label)
        means = (ties.worst, ties.best) if ties else [row.result.means[label]]
        return [score_of(label, mean) for mean in means]

    return {
        best
        for best in best_among({row: contender(row, label) for row in rows})
        for rival in rivals(rows, best, label)
        if rival is not best and max(reach(rival)) > min(reach(best))
    }


def gathered_notes(rows: Sequence[Row], label: Callable[[Row], str]) -> list[Note]:
    """Return each note once; with its row's name, unless it holds for all or names its own file."""
    holders: dict[Note, list[Row]] = {}
    for row in rows:
        for note in row.result.notes:
            holders.setdefault(note, []).append(row)
    notes = []
    if sum(note.topic == TIES for note in holders) > 1:
        holders = {note: having for note, having in holders.items() if note.topic != TIES}
        holders[_on_all_ties(rows, label)] = list(rows)
    for note, having in holders.items():
        if len(having) < len(rows) and not note.startswith(having[0].source.name):
            names = list(dict.fromkeys(row.system for row in having))
            if len(having) < sum(row.system in names for row in rows):
                names = [label(row) for row in having]
            more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            note = note.about("; ".join(names[:_MOST_NAMED]) + more)
        notes.append(note)
    return notes


def _on_all_ties(rows: Sequence[Row], label: Callable[[Row], str]) -> Note:
    moved = [
        (row, measure, min(ties.worst, ties.best), max(ties.worst, ties.best))
        for row in rows
        for measure, ties in row.result.ties.items()
        if moves_visibly(ties)
    ]
    # A rank or a sum has a wider range than any share, only for its unit.
    row, measure, low, high = max(
        moved, key=lambda move: (parse_measure(move[1]).is_share, move[3] - move[2])
    )
    return Note(
        f"The order of ties could move {pluralize(len(moved), 'figure')}. It matters most to "
        f"{label(row)}, whose {measure} could be from {format_value(low)} to {format_value(high)}.",
        topic=TIES,
    )


def unlike_notes(rows: Sequence[Row], could_merge: bool) -> list[Note]:
    """Return why some rows of one direction are not held against each other."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.result.digest, []).append(row)
    notes = []
    if len(groups) > 1:
        names = " | ".join(
            preview_list((row.system for row in group), 3) for group in groups.values()
        )
        differ = "search in different directions"
        if len({row.arrow for row in rows}) == 1:
            differ = "have different queries or judgments"
        cure = [" To hold all against one set, ", Remedy("merge_judgments", True), "."]
        notes.append(
            Note.warning(
                f"These systems {differ}, so they are not ranked or tested against each other: "
                f"{names}.",
                *(cure if could_merge else ()),
                topic=UNLIKE,
            )
        )
    if any(len({row.evaluated for row in group}) > 1 for group in groups.values()):
        lacking = any(row.result.missing for row in rows)
        cure = [" To count a missing query as 0, ", Remedy("missing", "zero"), "."]
        notes.append(
            Note.warning(
                "The systems were evaluated on different queries, so their means do not compare.",
                *(cure if lacking else ()),
                topic=UNLIKE,
            )
        )
    return notes
