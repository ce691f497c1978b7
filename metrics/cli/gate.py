"""The options that save a result, hold a later one against it, and fail a check."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from .. import InputError
from ..analysis.gate import Failure, Gate, changes_from, changes_since, compared
from ..engine.saved import SavedResults
from ..formatting import quoted
from ..io.opening import parts_at
from ..report.report import Report
from ..results import Results
from ..settings import Comparison
from .inputs import split


def gate_of(options: Mapping[str, Any], saved: SavedResults | None) -> Gate:
    def rules(option: str) -> dict[str, float]:
        pairs = dict(split(text, option, "MEASURE=VALUE") for text in options[option])
        try:
            numbers = [*map(float, pairs.values())]
        except ValueError:
            flag = f"--{option.replace('_', '-')}"
            raise InputError(
                f"{flag} takes MEASURE=NUMBER, not {quoted(' '.join(options[option]))}."
            ) from None
        return dict(zip(map(saved.label_for, pairs) if saved else pairs, numbers, strict=True))

    for flag, given in (
        ("--fail-if-worse", options["fail_if_worse"]),
        ("--max-drop", options["max_drop"]),
    ):
        if given and not (options["baseline"] or options["against"]):
            raise InputError(f"{flag} needs a --baseline, or a saved result to hold it --against.")
    if options["against"] and options["all_pairs"]:
        raise InputError("Choose either --against or --all-pairs.")
    return Gate(options["fail_if_worse"], rules("max_drop"), rules("fail_under"))


def saved_at(path: str | None) -> SavedResults | None:
    return None if path is None else SavedResults.of(parts_at(path)[0])


@dataclass(frozen=True)
class Outcome:
    failures: list[Failure] | None  # None where there is no rule
    comparisons: pd.DataFrame | None
    stands_apart: bool  # its comparisons are not the report's, and so are shown besides

    def added_to(self, report: Report, form: str) -> Report:
        """Return the report with this outcome as tables, for the forms that a program reads."""
        tables = dict(report.more_tables)
        notes = list(report.more_notes)
        if self.stands_apart and self.comparisons is not None:
            notes += self.comparisons.attrs["notes"]
            if form in ("json", "csv", "latex"):
                tables["comparisons"] = self.comparisons
        if self.failures is not None and form == "json":
            tables["failures"] = pd.DataFrame(self.failures, columns=list(Failure._fields))
        return replace(report, more_tables=tables, more_notes=notes)


def checked(
    board: Results,
    gate: Gate,
    saved: SavedResults | None,
    report: Report,
    options: Mapping[str, Any],
) -> Outcome | None:
    if not (gate or saved):
        return None
    changes = []
    table = report.comparisons
    if saved:
        changes = changes_since(board, saved, options["baseline"])
    elif report.view.comparison and report.view.comparison.baseline and options["baseline"]:
        changes = changes_from(board, report.view.comparison.baseline)
    if changes:
        table = compared(changes, Comparison(None, options["test"], options["correction"]))
    stands_apart = bool(saved) or any(change.scope for change in changes)
    return Outcome(gate.failures(board, changes, table) if gate else None, table, stands_apart)
