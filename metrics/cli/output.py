"""Results go to standard output; notes go to standard error."""

import shutil
import sys
from pathlib import Path

import click
import pandas as pd
from rich.cells import cell_len

from ..analysis.comparison import signed
from ..errors import InputError
from ..formatting import printable
from ..notes import Note
from ..report import export
from ..report.findings import Findings

_COMPARED = [
    "system",
    "baseline",
    "direction",
    "measure",
    "interval",
    "wins",
    "ties",
    "losses",
    "verdict",
]


def write(findings: Findings, form: str) -> None:
    board = findings.board
    answers = [
        printable(f"{board.label(row)}: {answer}" if len(board.rows) > 1 else str(answer))
        for row, answer in findings.expectations
    ]
    if form == "json":
        click.echo(findings.as_json())
    elif form == "csv":
        *_, table = findings.tables().values()
        click.echo(export.to_csv(table, board.signature), nl=False)
    else:
        click.echo("\n\n".join(_blocks(findings, form, answers)))
    for line in answers if form != "table" else []:
        click.echo(line, err=True)
    write_notes(findings.notes)


def write_notes(notes: list[str]) -> None:
    for note in notes:
        kind = "Warning" if Note.of(note).is_warning else "Note"
        click.echo(f"{kind}: {printable(note)}", err=True)


def save(path: str, content: str | bytes) -> None:
    try:
        Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def _blocks(findings: Findings, form: str, answers: list[str]) -> list[str]:
    tables = findings.tables()
    if (compared := tables.pop("comparisons", None)) is not None and form == "table":
        spans = [f"{signed(a)} to {signed(b)}" for a, b in compared[["low", "high"]].to_numpy()]
        shown = [name for name in _COMPARED if name != "direction" or findings.board.has_directions]
        tables["comparisons"] = compared.assign(interval=spans)[shown]
    if form == "table":
        blocks = [as_columns(table, findings.cells(table)) for table in tables.values()]
        method = [f"Compared by a {findings.contest.method}."] if findings.contest else []
        return [*blocks, *answers, *method, findings.board.signature]
    markup = export.to_markdown if form == "markdown" else export.to_latex
    _, *others = tables.values()
    return [findings.as_markup(form), *(markup(t, findings.cells(t), {}) for t in others)]


def as_columns(table: pd.DataFrame, cells: export.Cells) -> str:
    """A short table that is too wide for the terminal is turned on its side."""
    rows = [[printable(str(column)) for column in table], *cells]
    text = _aligned(rows, export.numeric_columns(table))
    width = cell_len(text.partition("\n")[0])
    too_wide = sys.stdout.isatty() and width > shutil.get_terminal_size().columns
    if too_wide and len(rows) < len(rows[0]) and "verdict" not in table:
        turned = [list(row) for row in zip(*rows, strict=True)]
        return _aligned(turned, [False] + [True] * len(cells))
    return text


def _aligned(rows: export.Cells, to_right: list[bool]) -> str:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def line(row: list[str]) -> str:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = (
            gap + cell if right else cell + gap
            for cell, gap, right in zip(row, gaps, to_right, strict=True)
        )
        return "  ".join(cells).rstrip()

    return "\n".join(map(line, [rows[0], ["-" * width for width in widths], *rows[1:]]))
