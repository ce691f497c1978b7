"""Results go to standard output. Notes and the progress bar go to standard error."""

import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from ..engine.blocks import Progress
from ..formatting import printable
from ..notes import Note
from ..report import export
from ..report.gate_text import changes_text, failure_text, gate_markdown
from ..report.recipe import wording
from ..report.report import Report
from .gate import Outcome

_QUIET_SECONDS = 1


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
        *blocks, last = report.text_blocks(width)
        for block in blocks:
            click.echo(block)
            click.echo()
        click.echo(last)
        if gate and gate.stands_apart and gate.comparisons is not None:
            click.echo(f"\n{changes_text(report.board, gate.comparisons)}")
    elif gate and form == "markdown":
        comment = gate_markdown(report.board, gate.failures, gate.comparisons)
        click.echo(f"{comment}\n\n{report.changed(comparison=None).as_markup(form)}")
    else:
        click.echo(report.as_markup(form))
    if form != "table":
        for line in report.answers():
            click.echo(line, err=True)
    write_notes(report.notes)
    write_notes(map(failure_text, (gate and gate.failures) or []), "Failed")


def write_notes(notes: Iterable[str], kind: str | None = None) -> None:
    for note in map(Note.of, notes):
        click.echo(f"{kind or note.severity.value}: {printable(note.worded(wording))}", err=True)


@contextmanager
def progress_bar(text: str) -> Iterator[Progress | None]:
    """It pulses until it is told how much is done."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    bar = progress.Progress(console=console.Console(stderr=True), transient=True)
    task = bar.add_task(text, total=None)
    timer = threading.Timer(_QUIET_SECONDS, bar.start)
    timer.start()
    try:
        yield lambda done: bar.update(task, completed=done, total=1)
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
