"""One analysis: its controls, its conclusion and its plot."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from metrics.analysis import registry
from metrics.analysis.definition import Analysis, Finding, FindingTable, Focus
from metrics.notes import Note
from metrics.report import export, findings
from metrics.report.sheet import heading_of
from metrics.report.view import by_choice, view_of
from metrics.results import Results

from ..judging.offers import offer_judging
from ..state.page_state import PageState
from ..widgets.display import (
    choose_row,
    controls,
    csv_button,
    download,
    footer,
    show_figure,
)
from ..widgets.messages import literal, show_list, show_warning
from ..widgets.progress import meanwhile, progress_bar
from .compare import choose_baseline


def show_analysis(analysis: Analysis, state: PageState, board: Results) -> None:
    focus = view_of(state.choices, board).focus_of(board, analysis.name)
    with controls():
        _choose_focus(state, board, analysis, focus)
    with progress_bar(f"Working out {analysis.title}") as progress, meanwhile() as show:
        for table in registry.so_far(board, analysis.name, focus, progress):
            show(findings.finding_table(board, table))
        finding = registry.find(board, analysis.name, focus, progress)
    _show_finding(state, board, finding)
    if analysis.name == "unjudged":
        offer_judging(board)


def _choose_focus(state: PageState, board: Results, analysis: Analysis, focus: Focus) -> None:
    """Draw the controls, which only store choices."""
    asked = (*analysis.per, *analysis.picks)
    if len(board.systems) > 1 and analysis.has_baseline:
        choose_baseline(state, board)
    focus = registry.completed(board, analysis.name, replace(focus, at=""))
    worth = registry.worth_showing(board, analysis, focus.baseline)
    if "system" in asked:
        choose_row(state, registry.scope_of(board, analysis, focus))
    elif "direction" in asked and board.settings.direction == "both" and worth:
        arrows = {row.direction: row.arrow for row in board.rows if row.direction in worth}
        state.choices.select("toward", "Direction", arrows, focus.direction, width=190)
    names = worth.get(focus.direction or board.directions[0], [])
    if "by" in asked and names and (len(names) > 1 or analysis.by_help):
        options = {"width": 200, "help": analysis.by_help}
        state.choices.select(by_choice(analysis), analysis.by_title, names, focus.by, **options)
    if number := analysis.number:
        usual = "" if number.usual is None else f"{number.usual:g}"
        options = {"placeholder": usual or "the best", "width": 130, "help": number.help}
        state.choices.text(f"{analysis.name}.at", number.title, usual, **options)
    if "measure" in asked and (labels := analysis.measures(board)):
        state.choices.select("measure", "Measure", labels, focus.measure, width=160)


def _show_finding(state: PageState, board: Results, finding: Finding) -> None:
    """Show the conclusion and one plot, and fold the rest away."""
    st.html(findings.conclusion(finding.sentence, finding.detail))
    figures = list(finding.figures.items())
    notes = [*map(Note.of, finding.notes)]
    for name, draw in figures[:1]:
        show_figure(state, draw(), name, f"A plot of the {name}", 310)
    warnings = [note for note in notes if note.is_warning]
    for note in warnings[:1]:
        show_warning(note, state)
    if finding.variants:
        titles = {name: name for name in (*finding.variants, *board.settings.variants)}
        state.choices.several("variants", "Keep as rows of every table and plot", titles, ())
    for name, run in finding.runs.items():
        download(f"Download the {name} run", f"{name}.run", partial(_as_run, run, name))
    for name, draw in figures[1:]:
        with st.expander(f"Plot: {heading_of(name)}"):
            show_figure(state, draw(), name, f"A plot of the {name}", 310)
    for table in finding.tables:
        with st.expander(table.title or "The numbers"):
            _show_table(board, table)
    show_list(note for note in notes if note not in warnings[:1])


def _as_run(make: Callable[[], pd.DataFrame], name: str) -> str:
    return export.to_trec(make(), name)


def _show_table(board: Results, table: FindingTable) -> None:
    st.html(findings.finding_table(board, table))
    with footer():
        if table.caption:
            st.caption(literal(table.caption))
        csv_button(board, table.name.replace("_", "-"), lambda: table.data)
