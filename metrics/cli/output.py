"""Results go to standard output; notes go to standard error."""

import shlex
import shutil
import sys
from collections.abc import Iterable

import click

from ..formatting import printable
from ..notes import Note, Remedy
from ..report import export
from ..report.gate_text import changes_text, failure_text, gate_markdown
from ..report.recipe import flags_for
from ..report.report import Report
from .gate import Outcome


def wording(remedy: Remedy) -> str:
    if flags := flags_for(remedy):
        return f"add {shlex.join(flags)}"
    return f"leave out --{remedy.option.replace('_', '-')}"


def write(report: Report, form: str, gate: Outcome | None) -> None:
    if form == "json":
        click.echo(report.as_json())
    elif form == "csv":
        tables = report.tables()
        if not ((layout := report.view.layout) and (layout.rows or layout.columns)):
            tables.pop("leaderboard", None)
        *_, table = tables.values()
        click.echo(export.to_csv(table, report.board.signature), nl=False)
    elif form == "table":
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
        click.echo(report.as_text(width))
        if gate and gate.stands_apart and gate.comparisons is not None:
            click.echo(f"\n{changes_text(report.board, gate.comparisons)}")
    elif gate and form == "markdown":
        comment = gate_markdown(report.board, gate.failures, gate.comparisons)
        click.echo(f"{comment}\n\n{report.changed(comparison=None).as_markup(form)}")
    else:
        click.echo(report.as_markup(form))
    for line in report.answers() if form != "table" else []:
        click.echo(line, err=True)
    write_notes(report.notes)
    write_notes(map(failure_text, (gate and gate.failures) or []), "Failed")


def write_notes(notes: Iterable[str], kind: str | None = None) -> None:
    for note in map(Note.of, notes):
        click.echo(f"{kind or note.severity.value}: {printable(note.worded(wording))}", err=True)
