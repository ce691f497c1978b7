"""Results go to standard output; notes go to standard error."""

import json
import shutil
import sys
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import click
import pandas as pd
from rich.cells import cell_len

from ..errors import Alert
from ..phrases import printable
from ..report import export, tables
from ..report.board import Board, Row
from ..report.expectation import Expectation


@dataclass
class Findings:
    board: Board
    notes: list[str]
    first_rank: int
    explanations: list[tuple[Row, pd.DataFrame]] = field(default_factory=list)
    expectations: list[tuple[Row, Expectation]] = field(default_factory=list)


def write(findings: Findings, form: str) -> None:
    board = findings.board
    answers = [
        printable(f"{board.label(row)}: {answer}" if len(board.rows) > 1 else str(answer))
        for row, answer in findings.expectations
    ]
    if form == "json":
        click.echo(json.dumps(export.to_plain(_document(findings)), indent=2, allow_nan=False))
    elif form == "csv":
        click.echo(export.to_csv(_tables(findings)[-1], board.signature), nl=False)
    else:
        summary, *others = _tables(findings)
        best = {
            (n, m)
            for n, row in enumerate(board.rows)
            for m in board.measures
            if tables.is_best(board, row, m)
        }
        blocks = [
            _text(summary, board, form, best),
            *(_text(table, board, form, set()) for table in others),
        ]
        signature = {"table": "{}", "markdown": "`{}`", "latex": "% {}"}[form].format(
            board.signature
        )
        click.echo("\n\n".join([*blocks, *(answers if form == "table" else []), signature]))
    for line in answers if form != "table" else []:
        click.echo(line, err=True)
    for note in findings.notes:
        click.echo(
            f"{'Warning' if isinstance(note, Alert) else 'Note'}: {printable(note)}", err=True
        )


def _tables(findings: Findings) -> list[pd.DataFrame]:
    board = findings.board
    found = [tables.summary(board)]
    if board.request.ranks:
        found.append(tables.all_per_query(board, findings.first_rank))
    found += [tables.curve(board, name) for name in board.request.curves]
    if findings.explanations:
        explained = [
            (row, table.rename_axis("under").reset_index()) for row, table in findings.explanations
        ]
        found.append(tables.stacked(board, explained))
    return found


def _document(findings: Findings) -> dict[str, Any]:
    board, entries = findings.board, []
    for row in board.rows:
        result = row.result
        entry = {
            "system": row.system,
            "direction": row.direction,
            **({"setting": row.beside} if row.beside else {}),
            "queries": result.queries,
            "skipped": len(result.skipped),
            "missing": len(result.missing),
            "means": result.means,
            "ties": {label: extremes._asdict() for label, extremes in result.ties.items()},
        }
        if board.request.ranks:
            table = tables.per_query(result, findings.first_rank)
            entry |= {
                "per_query": table,
                "skipped_ids": result.skipped,
                "missing_ids": result.missing,
            }
        if result.curves:
            entry["curves"] = {name: curve.to_dict("list") for name, curve in result.curves.items()}
        for other, means in findings.explanations:
            if other is row:
                entry["explained"] = means.to_dict("index")
        entries.append(entry)
    document = {"results": entries, "signature": board.signature, "notes": findings.notes}
    if findings.expectations:
        document["expectations"] = [
            {"system": row.system, "direction": row.direction, "answer": str(answer)}
            | {key: value for key, value in asdict(answer).items() if not key.startswith("_")}
            for row, answer in findings.expectations
        ]
    return document


def _text(table: pd.DataFrame, board: Board, form: str, best: set[tuple[int, str]]) -> str:
    cells = export.cells_of(
        table, {label: partial(tables.shown, label) for label in board.measures}
    )
    if form != "table":
        return (export.to_markdown if form == "markdown" else export.to_latex)(table, cells, best)
    rows = [[printable(str(column)) for column in table], *cells]
    text = _aligned(rows, export.numeric_columns(table))
    too_wide = (
        sys.stdout.isatty()
        and cell_len(text.partition("\n")[0]) > shutil.get_terminal_size().columns
    )
    if too_wide and len(rows) < len(rows[0]):
        return _aligned(
            [list(row) for row in zip(*rows, strict=True)], [False] + [True] * len(cells)
        )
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
