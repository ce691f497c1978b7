"""The options for a paper: the digits of its table, and its figure."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .. import InputError
from ..formatting import quoted
from ..notes import Note
from .options import choice, many, one

if TYPE_CHECKING:
    from ..report.report import Report

_OF_THE_FIGURE = ("panels", "sweep", "figure_width", "x_limits", "y_limits", "x_axis")
_OPTIONS = (
    click.option(
        "--digits",
        type=click.IntRange(0, 12),
        metavar="N",
        help="The decimals of each mean, except in JSON, CSV and Excel.",
    ),
    one("--figure", "FILE", "Also draw a --curve, a --sweep or --queries, as .pdf or .svg."),
    one("--sweep", "FACTOR", "Draw the measure against this factor, such as epoch."),
    many("--panels", "FACTOR", "Give each value a panel, or say none.  [default: the columns]"),
    choice("--figure-width", ["one", "two"], "In columns of the paper.", "two with panels"),
    one("--x-limits", "LOW,HIGH", "Where the figure's x axis starts and ends. One may be empty."),
    one("--y-limits", "LOW,HIGH", "The same for its y axis."),
    choice("--x-axis", ["linear", "log"], "The figure's scale.", "log for a long curve"),
)


def paper_options(command: Any) -> Any:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def for_paper(report: "Report", options: Mapping[str, Any]) -> "Report":
    """Write the figure, if one is asked for. Returns the report with any new notes."""
    from ..charts.examples import printed_examples, texts_in
    from ..charts.paper import on_undrawable
    from ..report.paper_figures import FigureOptions, chart_file, paper_chart
    from ..report.saving import save

    notes = list(report.more_notes)
    if options["digits"] is not None and options["format"] in ("json", "csv"):
        notes.append(Note("Not used: --digits, as JSON and CSV are never rounded."))
    if not (path := options["figure"]):
        return replace(report, more_notes=notes + _idle(options, "--figure"))
    plots = [*options["curve"], *(["sweep"] if options["sweep"] else [])]
    form = Path(path).suffix[1:].lower()
    if options["queries"] and not plots:
        save(path, printed_examples(report.cards, form), report.board.inputs)
        notes += map(Note, on_undrawable(texts_in(report.cards)))
        return replace(report, more_notes=notes + _idle(options, "a --curve or a --sweep"))
    if options["queries"] and not options["report"]:
        plots.append("queries")
    if len(plots) > 1:
        raise InputError("A figure holds one plot. Give one --curve, --sweep or --queries.")
    panels = tuple(name.strip() for text in options["panels"] for name in text.split(","))
    chosen = FigureOptions(
        "".join(plots),
        () if panels == ("none",) else panels or None,
        options["figure_width"] or "",
        _limits(options["x_limits"], "--x-limits"),
        _limits(options["y_limits"], "--y-limits"),
        options["x_axis"] and options["x_axis"] == "log",
        options["sweep"] or "",
    )
    chart = paper_chart(report.board, report.view.layout, chosen, report.progress)
    content = chart_file(chart, chosen.width, form)
    save(path, content, report.board.inputs)
    notes += map(Note, chart.notes)
    if chart.caption:
        notes.append(Note(f"The lines of {path}: {chart.caption}."))
    return replace(report, more_notes=notes, drawn=tuple(options["curve"]))


def _idle(options: Mapping[str, Any], companion: str) -> list[Note]:
    flags = (f"--{name.replace('_', '-')}" for name in _OF_THE_FIGURE if options[name])
    return [Note(f"Not used: {flag}, which acts along with {companion}.") for flag in flags]


def _limits(text: str | None, flag: str) -> tuple[float | None, float | None]:
    try:
        low, high = (float(end) if end.strip() else None for end in (text or ",").split(","))
        if math.isfinite(low or 0) and math.isfinite(high or 0):
            return low, high
    except ValueError:
        pass
    raise InputError(f"{flag} takes two numbers with a comma, as in 0,1, not {quoted(text)}.")
