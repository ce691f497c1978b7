"""All that was found about a scoreboard, in each form that it can be handed over in."""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from ..analysis import registry
from ..analysis.comparison import board_comparisons, signed
from ..analysis.definition import Finding
from ..analysis.headline import Headline, headlines, meaning_of
from ..analysis.pivot import Pivot, figure_text, pivot_of
from ..analysis.reported import with_reported_means
from ..analysis.summary import summary, with_factors
from ..analysis.unjudged import reversals
from ..charts.examples import Card
from ..engine.blocks import Progress
from ..engine.expectation import Expectation
from ..engine.rows import Row
from ..engine.sensitivity import means_under
from ..engine.summary import TIES
from ..errors import InputError
from ..formatting import format_value, pluralize, printable
from ..inputs.reported import ON_REPORTED, REPORTED
from ..lazy import lazy
from ..measures.names import parse_measure
from ..notes import Note, Remedy
from ..results import Results
from ..settings import Comparison
from ..sources.run import Run
from . import export, tables, writers
from .export import to_excel
from .gate_text import changes_table
from .grid_slices import grid_slices
from .paper_tables import leaderboard_table, leaderboard_text, pivot_markup, summary_sheet
from .pinned import PINNED, pinned_cards
from .sheet import Sheet, frame_sheet, heading_of
from .view import View, comparison_of, leaderboard_of, picked_analyses, selected_results, view_of

_COMPARED = ("system", "baseline", "direction", "measure", "interval", "wins", "ties", "losses")


def usual_comparison(board: Results, baseline: str | None = None) -> Comparison | None:
    """Return the comparison with a baseline, by default the first system, if it has any rival."""
    if baseline is None and not (board.paired_measures and board.has_rivals(board.systems[0])):
        return None
    return Comparison(baseline or board.systems[0])


def trec_eval_gap(board: Results) -> Note | None:
    """Return a note on the nDCG that trec_eval would give, where the files are TREC's."""
    labels = tuple(label for label in board.measures if parse_measure(label).name == "nDCG")
    if not (labels and all(isinstance(s, Run) and s.is_of_trec for s in board.sources.values())):
        return None
    for row in board.main_rows:
        if row.conventions != row.source.resolve_conventions(None, {})[1]:
            continue
        trial = labels, row.source.resolve_conventions("trec_eval", {})[1]
        find = partial(means_under, row.source, [trial], None, board.cache)
        (means,) = board.cache.cached(row.source, trial, find)
        for label in reversed(labels):
            theirs, ours = format_value(means[label]), format_value(row.result.means[label])
            if theirs != ours:
                return Note(
                    f"trec_eval would give {row.system} an {label} of {theirs}, not {ours}. For "
                    "its conventions, ",
                    Remedy("preset", "trec_eval"),
                    ".",
                )
    return None


def _one_on_ties(notes: Sequence[Note]) -> list[Note]:
    """A grid would otherwise have a note on ties for each of its files."""
    others = [note for note in notes if note.topic != TIES]
    tied = [note for note in notes if note.topic == TIES]
    if len(tied) < 2:
        return list(notes)
    more = f" So it could for {pluralize(len(tied) - 1, 'more system')}; JSON has each range."
    return [*others, Note(tied[0], more, topic=TIES)]


@dataclass(frozen=True)
class Report:
    board: Results
    view: View = field(default_factory=View)
    drawn: tuple[str, ...] = ()  # curves that went into a figure, and so need no printed table
    more_notes: list[Note] = field(default_factory=list)
    more_tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    explanations: list[tuple[Row, pd.DataFrame]] = field(default_factory=list)
    expectations: list[tuple[Row, Expectation]] = field(default_factory=list)
    wording: Callable[[Remedy], str] = str
    progress: Progress | None = None
    enough_rows: int | None = None  # of an analysis's tables, where only the first are shown
    findings: dict[Hashable, Finding] = field(default_factory=dict)  # shared with its copies

    @property
    def first_rank(self) -> int:
        return int(self.board.of_runs) if self.view.ranks_from is None else self.view.ranks_from

    @lazy
    def comparisons(self) -> pd.DataFrame | None:
        return board_comparisons(self.board, self.view.comparison) if self.view.comparison else None

    @lazy
    def pivot(self) -> Pivot | None:
        return leaderboard_of(self.board, self.view) if self.view.layout else None

    @property
    def headlines(self) -> list[Headline]:
        """None for a leaderboard, whose cells each have their own best."""
        test = (self.view.comparison or comparison_of(self.view.choices, self.board)).test
        return (
            [] if self.pivot else headlines(self.board, self.view.measure, self.view.percent, test)
        )

    @property
    def meaning(self) -> str:
        label = self.view.measure or self.board.leading_measure
        return "" if self.pivot else meaning_of(self.board, self.headlines, label)

    def finding(self, name: str) -> Finding:
        focus = self.view.focus_of(self.board, name)
        key = self.board, name, focus
        if key not in self.findings:
            self.findings[key] = registry.find(self.board, name, focus, self.progress)
        return self.findings[key]

    @lazy
    def cards(self) -> list[Card]:
        """Of the queries to picture; in a grid, for the few systems that its tabs show."""
        view = self.view
        if not (view.queries or any(name.startswith(PINNED) for name in view.choices)):
            return []
        if view.layout is None:
            return pinned_cards(self.board, view)
        few = selected_results(view.choices, self.board, self.progress, view.layout)
        return pinned_cards(few, view)

    def closer_look(self) -> "Report | None":
        """Return the analyses that were opened on the few systems that a grid's tabs show."""
        choices = self.view.choices
        if not (self.view.layout and picked_analyses(choices)):
            return None
        few = selected_results(choices, self.board, self.progress)
        view = view_of(choices, few)
        return replace(self, board=few, view=replace(view, analyses=view.opened_analyses(few)))

    @lazy
    def analysed(self) -> dict[str, registry.Tables]:
        """The tables and the notes of each analysis."""
        return {name: self._analysis(name) for name in self.view.analyses}

    def _analysis(self, name: str) -> registry.Tables:
        focus = self.view.focus_of(self.board, name)
        if name == "slices" and self.pivot:
            focus = replace(focus, measure=registry.completed(self.board, name, focus).measure)
            table, notes = grid_slices(self.board, self.pivot, focus)
            return {name: table}, notes
        if name == "sweep" and self.pivot:
            return registry.all_tables(self.board, name, focus, self.progress)
        if self.enough_rows:
            return registry.first_rows(self.board, name, focus, self.enough_rows, self.progress)
        # A sentence is about one system, direction and measure, but a table has them all.
        focus = replace(focus, **dict.fromkeys(registry.named(name).per, ""))
        return registry.all_tables(self.board, name, focus, self.progress)

    def in_full(self) -> "Report":
        """Return it with the usual analyses, and those that were opened.

        One that fails leaves a note.
        """
        view = self.view
        notes = list(self.more_notes)
        names = {registry.named(name).name: name for name in view.analyses}
        opened = view.opened_analyses(self.board)
        for analysis in registry.ANALYSES.values():
            if analysis.name in names or not (analysis.in_report or analysis.name in opened):
                continue
            try:
                is_wanted = analysis.name in opened or analysis.suits_a_report(self.board)
                if not (registry.is_applicable(self.board, analysis) and is_wanted):
                    continue
                if analysis.name not in opened and analysis.is_costly(self.board):
                    reason = "it takes long at this size and K"
                    notes.append(Note(f"The analysis {analysis.title} is left out, as {reason}."))
                    continue
                self.finding(analysis.name)
                names[analysis.name] = analysis.name
            except InputError as error:
                notes.append(error.note)
        view = replace(view, analyses=tuple(dict.fromkeys([*view.analyses, *names.values()])))
        is_usual = view.comparison in (None, usual_comparison(self.board))
        if self.pivot and view.layout and not view.layout.baseline and is_usual:
            # A grid holds its rows against the first, not each of its files against one.
            titles = pivot_of(self.board, view.layout).row_titles  # however they are sorted
            first = titles[0] if len(titles) > 1 else None
            view = replace(view, comparison=None, layout=replace(view.layout, baseline=first))
        return replace(self, view=view, more_notes=notes)

    def changed(self, **changes: Any) -> "Report":
        """Return it with another view."""
        return replace(self, view=replace(self.view, **changes))

    @lazy
    def notes(self) -> list[Note]:
        board = self.board
        compared = [] if self.comparisons is None else self.comparisons.attrs["notes"]
        analysed = [note for _, notes in self.analysed.values() for note in notes]
        notes = [
            *reversals(board),
            *(_one_on_ties(board.notes) if self.pivot else board.notes),
            *(self.pivot.notes if self.pivot else ()),
            *compared,
            *analysed,
            *self.more_notes,
        ]
        return [*map(Note.of, dict.fromkeys(filter(None, [*notes, trec_eval_gap(board)])))]

    @property
    def worded_notes(self) -> list[str]:
        return [note.worded(self.wording) for note in self.notes]

    def tables(self) -> dict[str, pd.DataFrame]:
        board = self.board
        frames = {"summary": summary(board)}
        if self.pivot:
            frames["summary"] = with_factors(board, frames["summary"])
            frames["leaderboard"] = self.pivot.records()
        frames["summary"] = with_reported_means(board, frames["summary"])
        if self.comparisons is not None:
            frames["comparisons"] = self.comparisons
        if board.settings.ranks:
            frames["per query"] = tables.all_per_query(board, self.first_rank)
        frames |= {f"{name} curve": tables.curve(board, name) for name in board.settings.curves}
        if self.explanations:
            explained = [(r, t.rename_axis("under").reset_index()) for r, t in self.explanations]
            frames["conventions"] = tables.stacked(board, explained)
        return frames | self._added_tables()

    def _printed_tables(self) -> dict[str, pd.DataFrame]:
        drawn = [f"{name} curve" for name in self.drawn]
        return {name: table for name, table in self.tables().items() if name not in drawn}

    def _added_tables(self) -> dict[str, pd.DataFrame]:
        analysed = {key: t for frames, _ in self.analysed.values() for key, t in frames.items()}
        return analysed | self.more_tables

    def _sheet(self, table: pd.DataFrame, heading: Callable[[str], str] = str) -> Sheet:
        def text(label: str, value: float) -> str:
            return figure_text(label, value, self.view.percent, self.view.digits) or "n/a"

        formats = {label: partial(text, label) for label in self.board.measures}
        return frame_sheet(table, {**formats, "needed": partial(format_value, decimals=0)}, heading)

    def _text(self, table: pd.DataFrame, width: int | None) -> str:
        """A short table that is wider than ``width`` is turned on its side."""
        sheet = self._sheet(table)
        text = writers.to_text(sheet)
        is_too_wide = width is not None and len(text.split("\n", 2)[1]) > width
        is_short = len(sheet.rows) + 1 < len(sheet.columns)
        if is_too_wide and is_short and "verdict" not in table:
            return writers.to_text(sheet.transposed())
        return text

    def text_blocks(self, width: int | None = None) -> list[str]:
        """Return the paragraphs and tables for a terminal. One may have millions of lines."""
        frames = self._printed_tables()
        lines = self.answers()
        if self.view.comparison:
            compared = frames["comparisons"]
            spans = [f"{signed(a)} to {signed(b)}" for a, b in compared[["low", "high"]].to_numpy()]
            shown = [name for name in _COMPARED if name != "direction" or self.board.has_directions]
            frames["comparisons"] = compared.assign(interval=spans)[[*shown, "verdict"]]
            lines.append(f"Compared by a {self.view.comparison.method}.")
        first = ["\n".join(printable(str(line)) for line in self.headlines)]
        if self.pivot:
            del frames["summary"], frames["leaderboard"]
            first = [leaderboard_text(self.pivot, self.view.percent, self.view.digits)]
        elif sentences := [self.finding(name).sentence for name in self.view.analyses]:
            first.append("\n".join(map(printable, sentences)))
        blocks = first + [self._text(table, width) for table in frames.values()]
        return [*blocks, *lines, self.board.signature]

    def answers(self) -> list[str]:
        """Return the answer to each number that was expected."""
        board = self.board
        return [
            printable(f"{board.label(row)}: {answer}" if len(board.rows) > 1 else str(answer))
            for row, answer in self.expectations
        ]

    def as_json(self) -> str:
        document: dict[str, Any] = {
            "results": [self._entry(row) for row in self.board.rows],
            **self._added_tables(),
        }
        if self.board.reported:
            document[REPORTED] = [
                {"system": row.name, "factors": row.factors}
                | {"means": {label: row.mean(label) for label in self.board.measures}}
                for row in self.board.reported
            ]
        if self.view.comparison:
            document |= {"comparisons": self.comparisons, "test": self.view.comparison.method}
        if self.pivot:
            document |= {"leaderboard": self.pivot.records(), "pattern": self.board.pattern}
        document |= {"signature": self.board.signature, "notes": self.worded_notes}
        if self.expectations:
            document["expectations"] = [
                {"system": row.system, "direction": row.direction, "answer": str(answer)}
                | {key: value for key, value in asdict(answer).items() if not key.startswith("_")}
                for row, answer in self.expectations
            ]
        return json.dumps(export.to_plain(document), indent=2, allow_nan=False)

    def _entry(self, row: Row) -> dict[str, Any]:
        result = row.result
        told = {"system": row.factors["system"]} | ({"dataset": row.dataset} if row.dataset else {})
        entry: dict[str, Any] = {
            "system": row.system,
            "direction": row.direction,
            **({"setting": row.beside} if row.beside else {}),
            **({"name": row.system, **told, "factors": row.factors} if self.pivot else {}),
            "queries": result.queries,
            "skipped": len(result.skipped),
            "missing": len(result.missing),
            "means": result.means,
            "intervals": result.intervals,
            "ties": {label: extremes._asdict() for label, extremes in result.ties.items()},
        }
        if self.board.settings.ranks:
            entry["per_query"] = tables.per_query(result, self.first_rank)
            entry |= {"skipped_ids": result.skipped, "missing_ids": result.missing}
        if result.curves:
            entry["curves"] = {name: curve.to_dict("list") for name, curve in result.curves.items()}
        for other, means in self.explanations:
            if other is row:
                entry["explained"] = means.to_dict("index")
        return entry

    def as_excel(self) -> bytes:
        whole = self.changed(analyses=(*self.view.analyses, "intervals")).in_full()
        frames = whole.tables()
        notes = whole.worded_notes
        if pivot := whole.pivot:
            first = {"leaderboard": leaderboard_table(pivot), "cells": frames.pop("leaderboard")}
            if pivot.test:
                first["against the baseline"] = pivot.comparisons()
            frames = first | frames
            notes = [*pivot.legend("Outcome"), *notes]
        return to_excel(frames, self.board.signature, notes)

    def as_markup(self, form: str) -> str:
        """Return the summary in Markdown or LaTeX, and then each other table that was asked for."""
        frames = self._printed_tables()
        sheets = []
        for name in ("summary", "leaderboard", "comparisons"):
            frames.pop(name, None)
        # Against a baseline, the summary's marks tell the outcome.
        if self.comparisons is not None and not (
            self.view.comparison and self.view.comparison.baseline
        ):
            frames = {"comparisons": changes_table(self.board, self.comparisons)} | frames
        for name in self.board.settings.curves:
            if f"{name} curve" in frames:
                frames[f"{name} curve"] = tables.curve_at_landmarks(self.board, name)
        for table in frames.values():
            sheets.append(self._sheet(table, lambda n: n if len(n) == 1 else heading_of(n)))
        return "\n\n".join([self.summary_markup(form), *map(writers.WRITERS[form], sheets)])

    def summary_markup(self, form: str, counts: bool = True, measures: Sequence[str] = ()) -> str:
        """Return the leaderboard, or else the summary: the best in bold, and differences marked."""
        board = self.board
        legend = []
        outcomes = {}
        if self.pivot:
            return pivot_markup(
                self.pivot, form, board.signature, self.view.percent, self.view.digits
            )
        if self.view.comparison and self.view.comparison.baseline and self.comparisons is not None:
            keyed = self.comparisons[["system", "direction", "measure", "outcome"]]
            outcomes = {(s, d, m): outcome for s, d, m, outcome in keyed.to_numpy()}
            baseline, method = self.view.comparison.baseline, self.view.comparison.method
            legend = [f"{writers.MARK_WORDS[form]}: better and worse than {baseline} ({method})."]
        if board.reported:
            legend.append(f"{writers.REPORTED_WORDS[form]} {ON_REPORTED}")
        shown = measures or board.measures
        sheet = summary_sheet(board, shown, outcomes, self.view.percent, self.view.digits, counts)
        return writers.with_legend(sheet, form, legend, board.signature)
