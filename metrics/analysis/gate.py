"""Whether a change may go ahead: the rules that a check in CI applies."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pandas as pd

from ..engine.result import Result
from ..engine.rows import Row
from ..engine.saved import SavedResults
from ..errors import InputError
from ..formatting import pluralize, preview_list
from ..inputs.description import LEFT_OUT
from ..measures.names import parse_measure
from ..results import Results
from ..settings import Comparison
from .comparison import (
    TIE_DECIMALS,
    WORSE,
    ComparisonTable,
    baselines,
    compare,
    differences,
    on_queries,
    paired_means,
    why_unlike,
)

_MOST_LISTED = 5


@dataclass(frozen=True, eq=False)
class Change:
    """A row of the scoreboard and what it is held against, both on the same queries."""

    row: Row
    baseline: str
    before: Result
    after: Result

    @classmethod
    def of(cls, row: Row, baseline: str, before: Result) -> "Change":
        """Return the change on the queries that the baseline answered.

        A query that it lacks cannot make up for a loss.
        """
        if not (before.missing or row.result.missing):
            return cls(row, baseline, before, row.result)
        queries = before.detail.names[~before.unanswered]
        return cls(row, baseline, on_queries(before, queries), on_queries(row.result, queries))

    def fallen(self, label: str) -> pd.DataFrame:
        """Return the queries that got worse, the worst first."""
        measure = parse_measure(label)
        if not measure.is_paired:
            return pd.DataFrame(columns=["query", "before", "after"])
        paired = differences(self.before, self.after, label)
        loss = -measure.sign * paired.pop("difference")
        order = loss[loss > 0].sort_values(ascending=False, kind="stable").index
        return paired.set_axis(["before", "after"], axis=1).loc[order].reset_index()

    @property
    def lost(self) -> list[str]:
        """The queries that the baseline has, and the system lacks."""
        return list(self.after.detail.names[self.after.unanswered])

    @property
    def scope(self) -> str:
        """Says which queries are compared, if the baseline lacks some."""
        if not self.before.missing:
            return ""
        return f" on the {pluralize(self.before.queries, 'query')} that {self.baseline} has"

    def drop(self, label: str) -> float:
        """Return by how much the mean got worse."""
        if label not in self.before.means:
            raise InputError(
                f"{self.baseline} has no {label}, only {preview_list(self.before.means, 12)}."
            )
        if why := why_unlike(self.before, self.after, label):
            raise InputError(f"{self.row.system} and {self.baseline} are not compared: {why}.")
        measure = parse_measure(label)
        before, after = self.before.means[label], self.after.means[label]
        if measure.is_paired and not math.isnan(before + after):
            before, after = paired_means(self.before, self.after, label)
        return round(measure.sign * (before - after), TIE_DECIMALS)


def changes_since(board: Results, saved: SavedResults, system: str | None = None) -> list[Change]:
    renamed = [replace(row, system=board.name_of(row.system)) for row in saved.rows]
    saved = replace(saved, rows=renamed)
    system = system and board.name_of(system)
    pairs = ((row, saved.baseline_for(row, system)) for row in board.main_rows)
    return [Change.of(row, before.title, before.result) for row, before in pairs]


def changes_from(board: Results, baseline: str) -> list[Change]:
    """Return the change of each row that compares with the baseline."""
    named = baselines(board, baseline)
    bases = {row.result.digest: row for row in board.main_rows if row.system in named}
    return [
        Change.of(row, base.system, base.result)
        for row in board.main_rows
        if (base := bases.get(row.result.digest)) and base is not row
    ]


def compared(changes: list[Change], comparison: Comparison) -> pd.DataFrame:
    """Return the table of :func:`compare` for these changes.

    The systems of one baseline are corrected for together.
    """
    groups: dict[tuple[str, str], dict[str, Result]] = {}
    for change in changes:
        group = groups.setdefault(
            (change.baseline, change.row.direction), {change.baseline: change.before}
        )
        group[change.row.system] = change.after
    tables = []
    for (baseline, direction), results in groups.items():
        test, correction = comparison.test, comparison.correction
        tables.append(compare(results, baseline=baseline, test=test, correction=correction))
        tables[-1].insert(2, "direction", direction)
    notes = [note for table in tables for note in table.attrs.pop("notes")]
    notes += [f"The changes are{c.scope}." for c in changes if c.scope]
    notes += [
        f"Counted as 0: {pluralize(len(c.lost), 'query')} that {c.row.system} has lost."
        for c in changes
        if c.lost
    ]
    table = ComparisonTable(pd.concat(tables, ignore_index=True))
    table.attrs["notes"] = list(dict.fromkeys(notes))
    return table


class Failure(NamedTuple):
    rule: str
    system: str
    message: str
    queries: list[dict[Any, Any]]  # those that fell most: query, before and after


@dataclass(frozen=True)
class Gate:
    """With any rule, a missing query or a system that was left out fails too."""

    if_worse: bool = False  # on a significant loss in any measure
    max_drops: Mapping[str, float] = field(default_factory=dict)
    floors: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for label, value in (*self.max_drops.items(), *self.floors.items()):
            is_share = parse_measure(label).is_share
            if not 0 <= value <= (1 if is_share else math.inf):
                scale = "from 0 to 1, not a percentage" if is_share else "of 0 or more"
                raise InputError(f"A rule on {label} takes a number {scale}, but got {value:g}.")

    def __bool__(self) -> bool:
        return bool(self.if_worse or self.max_drops or self.floors)

    def failures(
        self, board: Results, changes: list[Change], comparisons: pd.DataFrame | None
    ) -> list[Failure]:
        failures = [Failure("left-out", "", n, []) for n in board.notes if n.topic == LEFT_OUT]
        held = {c.row: c for c in changes}
        bases = {c.baseline for c in changes}
        for row in board.main_rows:
            if row.system in bases:
                continue
            name = board.label(row)
            change = held.get(row)
            if lacking := (change.lost if change else row.result.missing):
                whose = change.baseline if change else "the qrels"
                text = (
                    f"{name} lacks {pluralize(len(lacking), 'query')} of {whose}: "
                    f"{preview_list(lacking)}."
                )
                failures.append(Failure("missing", row.system, text, []))
            failures += self._under_floors(name, row)
            if change:
                failures += self._drops(name, change, comparisons)
            elif self.if_worse or self.max_drops:
                failures.append(
                    Failure("unlike", row.system, f"{name} does not compare with the baseline.", [])
                )
        return failures

    def _under_floors(self, name: str, row: Row) -> Iterator[Failure]:
        for label, floor in self.floors.items():
            measure = parse_measure(label)
            mean = row.result.means[label]
            if not round(measure.sign * (mean - floor), TIE_DECIMALS) >= 0:
                text = f"{name} has {label} {measure.format(mean)}, which is worse than {floor:g}."
                yield Failure("fail-under", row.system, text, [])

    def _drops(self, name: str, change: Change, table: pd.DataFrame | None) -> Iterator[Failure]:
        def failure(rule: str, label: str, text: str) -> Failure:
            fallen = change.fallen(label).head(_MOST_LISTED).to_dict("records")
            return Failure(rule, change.row.system, text, fallen)

        for label, most in self.max_drops.items():
            if not (drop := change.drop(label)) <= most:
                fell = f"fell by {parse_measure(label).format(drop)} from {change.baseline}"
                text = f"{label} of {name} {fell}{change.scope}, and {most:g} is allowed."
                yield failure("max-drop", label, text)
        if self.if_worse and table is not None:
            is_of_change = (table["system"] == change.row.system) & (
                table["direction"] == change.row.direction
            )
            for label, verdict in table[is_of_change & (table["outcome"] == WORSE)][
                ["measure", "verdict"]
            ].to_numpy():
                yield failure(
                    "fail-if-worse", label, f"{name} against {change.baseline}: {verdict}"
                )
