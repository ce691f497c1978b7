"""The leaderboard and the summary as tables, for a terminal, a workbook or a paper."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from ..analysis.comparison import p_text, signed
from ..analysis.pivot import BOTH, Cell, Key, Pivot, figure_text
from ..analysis.reported import by_method, marked
from ..analysis.summary import COUNTS, summary
from ..engine.rows import Row
from ..formatting import printable
from ..inputs.factors import DIRECTION, MEASURE
from ..inputs.reported import ReportedRow
from ..measures.names import parse_measure
from ..results import Results
from .sheet import GAP, Column, Entry, Sheet, frame_sheet, heading_of
from .writers import MARK_WORDS, REPORTED_WORDS, to_text, with_legend

Outcomes = Mapping[tuple[str, str, str], str]  # by system, direction and measure
_MANY_RECALLS = 6


def _rows_of(
    pivot: Pivot, names: Iterable[Sequence[str]], percent: bool, digits: int | None
) -> list[list[Entry]]:
    def entry(cell: Cell | None) -> Entry:
        mean, deviation = cell.figures(percent, digits) if cell else ("", "")
        return Entry(mean, deviation, cell.best, cell.outcome) if cell and mean else Entry(GAP)

    def stubs(row: Key, titles: Sequence[str]) -> list[Entry]:
        name = pivot.reported.get(row, "")
        entries = [
            Entry(name, is_reported=True) if name and title == marked(name) else Entry(title)
            for title in titles
        ]
        return entries + [Entry(text) for text in pivot.picks_of(row)]

    return [
        [*stubs(row, titles), *(entry(pivot.cells.get((row, key))) for key in pivot.column_keys)]
        for row, titles in zip(pivot.row_keys, names, strict=True)
    ]


def leaderboard_table(pivot: Pivot) -> pd.DataFrame:
    """Return the means and then the deviations, for a spreadsheet."""
    titles = [", ".join(headings) for headings in pivot.headings(True)]
    blocks = [
        pd.DataFrame(
            [[*row, *pivot.picks_of(row)] for row in pivot.row_keys],
            columns=[*pivot.layout.rows, *pivot.hidden_picks],
        ),
        pd.DataFrame(pivot.frame().to_numpy(), columns=titles),
        pd.DataFrame(pivot.frame("std").to_numpy(), columns=[f"± {title}" for title in titles]),
    ]
    return pd.concat(blocks if pivot.averaged else blocks[:2], axis=1)


def leaderboard_text(pivot: Pivot, percent: bool, digits: int | None = None) -> str:
    """Return it for a terminal, where the factors are spelled as the flags take them."""
    columns = [
        *(Column([name], "l") for name in (*pivot.layout.rows, *pivot.hidden_picks)),
        *map(Column, pivot.headings(True)),
    ]
    table = to_text(Sheet(columns, _rows_of(pivot, pivot.headings(False), percent, digits)))
    starred = ["A star marks the best."] if any(cell.best for cell in pivot.cells.values()) else []
    return f"{table}\n\n{printable(' '.join([*pivot.legend(), *starred]))}"


def _direction(arrow: str) -> str:
    """Return an arrow as a paper writes it, such as "Image→Text"."""
    return "→".join(side[:1].upper() + side[1:] for side in arrow.split(" → "))


def pivot_sheet(pivot: Pivot, percent: bool, digits: int | None) -> Sheet:
    down = pivot.layout.rows
    across = pivot.layout.columns or ()

    def titles(factors: Sequence[str], key: Key) -> list[str]:
        return [
            _direction(pivot.title(name, value)) if name == DIRECTION else pivot.title(name, value)
            for name, value in zip(factors, key, strict=True)
        ]

    def column(key: Key) -> Column:
        headings = titles(across, key) or [pivot.layout.measures[0]]
        if MEASURE in across and dict(zip(across, key, strict=True)).get(DIRECTION) == BOTH:
            headings[across.index(DIRECTION)] = ""
        return Column(headings, "c" if pivot.averaged else "r")

    rows = _rows_of(pivot, (titles(down, row) for row in pivot.row_keys), percent, digits)
    names = [Column([heading_of(name)], "l") for name in down]
    picks = [Column([heading_of(name)], "c") for name in pivot.hidden_picks]
    return Sheet([*names, *picks, *map(column, pivot.column_keys)], rows, len(down))


def difference_sheet(pivot: Pivot) -> Sheet:
    """Return the leaderboard again, with differences in place of means."""

    def entry(cell: Cell | None) -> Entry:
        if cell is None or math.isnan(cell.difference):
            return Entry(GAP)
        return Entry(
            f"{signed(cell.difference)} (p\xa0{p_text(cell.p_value)})", outcome=cell.outcome
        )

    sheet = pivot_sheet(pivot, False, None)
    down = len(pivot.layout.rows) + len(pivot.hidden_picks)
    rows = [
        [*entries[:down], *(entry(pivot.cells.get((key, column))) for column in pivot.column_keys)]
        for key, entries, title in zip(pivot.row_keys, sheet.rows, pivot.row_titles, strict=True)
        if title != pivot.layout.baseline and key not in pivot.reported
    ]
    return replace(sheet, rows=rows)


def _narrowed(sheet: Sheet) -> Sheet:
    """Six columns of recall fit a page only as papers write them."""
    if sum(column.titles[-1].startswith("Recall@") for column in sheet.columns) < _MANY_RECALLS:
        return sheet
    columns = [
        column._replace(titles=[re.sub("^Recall@", "R@", title) for title in column.titles])
        for column in sheet.columns
    ]
    return replace(sheet, columns=columns)


def pivot_markup(
    pivot: Pivot, form: str, signature: str, percent: bool = False, digits: int | None = None
) -> str:
    sheet = pivot_sheet(pivot, percent, digits)
    sheet = _narrowed(sheet) if form == "latex" else sheet
    return with_legend(sheet, form, pivot.legend(MARK_WORDS[form], REPORTED_WORDS[form]), signature)


def summary_sheet(
    board: Results,
    measures: Sequence[str],
    outcomes: Outcomes,
    percent: bool,
    digits: int | None,
    counts: bool,
) -> Sheet:
    def entry(row: Row, label: str) -> Entry:
        text = figure_text(label, row.result.means[label], percent, digits) or "n/a"
        outcome = "" if row.beside else outcomes.get((row.system, row.direction, label), "")
        return Entry(text, "", row in board.best[label], outcome)

    def published(row: ReportedRow | None, label: str) -> Entry:
        text = figure_text(label, row.mean(label), percent, digits) if row else ""
        return Entry(text or GAP, "", row in board.best[label])

    if board.settings.direction != "both":
        table = summary(board).drop(columns=board.measures)
        if not counts:
            differ = len({row.result.queries for row in board.rows}) > 1
            dropped = [name for name in COUNTS if not (differ and name == "queries")]
            table = table.drop(columns=dropped, errors="ignore")
        if board.has_directions:
            table["direction"] = [row.arrow for row in board.rows]
        names = frame_sheet(table)
        rows = [
            [*entries, *(entry(row, label) for label in measures)]
            for entries, row in zip(names.rows, board.rows, strict=True)
        ]
        above = [
            [Entry(row.title, is_reported=True)]
            + [Entry(row.peer.arrow if name == DIRECTION else "") for name in table.columns[1:]]
            + [published(row, label) for label in measures]
            for row in board.reported
        ]
        return Sheet([*names.columns, *(Column([label]) for label in measures)], above + rows)

    # One row a model, with the directions side by side, and a sum over both only once.
    sums = [label for label in measures if parse_measure(label).parts]
    places = [(at, label) for at in (0, 1) for label in measures if label not in sums]
    columns = [Column([_direction(board.rows[at].arrow), label]) for at, label in places]
    places += [(0, label) for label in sums]
    stubs = ["System", "Setting"] if board.settings.beside else ["System"]
    rows = [
        [Entry(pair[0].system), Entry(pair[0].beside)][: len(stubs)]
        + [entry(pair[at], label) for at, label in places]
        for pair in zip(board.rows[::2], board.rows[1::2], strict=True)
    ]
    above = [
        [Entry(title, is_reported=True), Entry("")][: len(stubs)]
        + [published(pair[at], label) for at, label in places]
        for title, pair in by_method(board).items()
    ]
    columns = [*(Column([s], "l") for s in stubs), *columns, *(Column([m]) for m in sums)]
    return Sheet(columns, above + rows, len(stubs))
