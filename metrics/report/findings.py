"""All that was found about a scoreboard, as tables, as a JSON document and as text."""

import json
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from ..analysis.comparison import BETTER, WORSE
from ..engine.expectation import Expectation
from ..formatting import format_value, printable
from ..lazy import lazy
from . import export, tables
from .board import Board, Row
from .comparisons import MARKS, Contest, comparisons, marks
from .unknowns import reversals

_LATEX_MARKS = {BETTER: r"\rlap{$^\uparrow$}", WORSE: r"\rlap{$^\downarrow$}"}


@dataclass
class Findings:
    board: Board
    first_rank: int
    contest: Contest | None = None
    percent: bool = False
    more_notes: list[str] = field(default_factory=list)
    more_tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    explanations: list[tuple[Row, pd.DataFrame]] = field(default_factory=list)
    expectations: list[tuple[Row, Expectation]] = field(default_factory=list)

    @lazy
    def comparisons(self) -> pd.DataFrame | None:
        return None if self.contest is None else comparisons(self.board, self.contest)

    @property
    def notes(self) -> list[str]:
        compared = [] if self.comparisons is None else self.comparisons.attrs["notes"]
        return [*self.board.notes, *reversals(self.board), *compared, *self.more_notes]

    def tables(self) -> dict[str, pd.DataFrame]:
        board = self.board
        found = {"summary": tables.summary(board)}
        if self.comparisons is not None:
            found["comparisons"] = self.comparisons
        if board.request.ranks:
            found["per query"] = tables.all_per_query(board, self.first_rank)
        found |= {f"{name} curve": tables.curve(board, name) for name in board.request.curves}
        if self.explanations:
            explained = [(r, t.rename_axis("under").reset_index()) for r, t in self.explanations]
            found["conventions"] = tables.stacked(board, explained)
        return found | self.more_tables

    def as_json(self) -> str:
        document: dict[str, Any] = {
            "results": [self._entry(row) for row in self.board.rows],
            **self.more_tables,
        }
        if self.contest:
            document |= {"comparisons": self.comparisons, "test": self.contest.method}
        document |= {"signature": self.board.signature, "notes": self.notes}
        if self.expectations:
            document["expectations"] = [
                {"system": row.system, "direction": row.direction, "answer": str(answer)}
                | {key: value for key, value in asdict(answer).items() if not key.startswith("_")}
                for row, answer in self.expectations
            ]
        return json.dumps(export.to_plain(document), indent=2, allow_nan=False)

    def _entry(self, row: Row) -> dict[str, Any]:
        result = row.result
        entry = {
            "system": row.system,
            "direction": row.direction,
            **({"setting": row.beside} if row.beside else {}),
            "queries": result.queries,
            "skipped": len(result.skipped),
            "missing": len(result.missing),
            "means": result.means,
            "intervals": result.intervals,
            "ties": {label: extremes._asdict() for label, extremes in result.ties.items()},
        }
        if self.board.request.ranks:
            entry["per_query"] = tables.per_query(result, self.first_rank)
            entry |= {"skipped_ids": result.skipped, "missing_ids": result.missing}
        if result.curves:
            entry["curves"] = {name: curve.to_dict("list") for name, curve in result.curves.items()}
        for other, means in self.explanations:
            if other is row:
                entry["explained"] = means.to_dict("index")
        return entry

    def cells(self, table: pd.DataFrame) -> export.Cells:
        shown = {m: partial(tables.shown, m, percent=self.percent) for m in self.board.measures}
        return export.cells_of(table, shown | {"needed": lambda n: format_value(n, 0)})

    def as_markup(self, form: str, counts: bool = True) -> str:
        """The summary in Markdown or LaTeX: the best in bold, and real differences marked."""
        board, table = self.board, tables.summary(self.board)
        if not counts:
            table = table.drop(columns=list(tables.COUNTS), errors="ignore")
        if board.has_directions:
            table["direction"] = [row.source.arrow for row in board.rows]
        signs, legend = _LATEX_MARKS if form == "latex" else MARKS, []
        styles = {
            (number, label): export.BOLD[form]
            for number, row in enumerate(board.rows)
            for label in board.measures
            if tables.is_best(board, row, label)
        }
        if self.contest and self.contest.baseline and self.comparisons is not None:
            for place, outcome in marks(board, self.comparisons).items():
                styles[place] = styles.get(place, "%s") + signs[outcome]
            words = "Up and down arrows" if form == "latex" else "▲ and ▼"
            baseline = printable(self.contest.baseline)
            legend = [f"{words}: better and worse than {baseline} ({self.contest.method})."]
        if form == "latex":
            comments = (f"% {line}" for line in (*legend, board.signature))
            return "\n".join([export.to_latex(table, self.cells(table), styles), *comments])
        body = export.to_markdown(table, self.cells(table), styles)
        return "\n\n".join([body, *map(export.markdown_text, legend), f"`{board.signature}`"])
