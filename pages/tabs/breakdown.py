"""The tabs that show one analysis at a time: where the systems fail, and what would help."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from metrics.analysis import registry
from metrics.analysis.registry import Analysis, Finding, Focus, Table
from metrics.notes import Note
from metrics.report import export
from metrics.scoreboard import Scoreboard

from ..judging.offers import offer_judging
from ..state.page_state import PageState
from ..widgets.display import (
    choose_direction,
    choose_measure,
    choose_row,
    controls,
    csv_button,
    download,
    footer,
    show_figure,
    show_table,
)
from ..widgets.messages import show_list, show_warning
from ..widgets.progress import progress_bar
from ..widgets.text import literal
from .compare import comparison_of


def show_breakdown(state: PageState, board: Scoreboard) -> None:
    _show_analyses(state, board, registry.BREAKDOWN, "view")


def show_what_if(state: PageState, board: Scoreboard) -> None:
    _show_analyses(state, board, registry.WHAT_IF, "what_if")


def _show_analyses(state: PageState, board: Scoreboard, tab: str, choice: str) -> None:
    analyses = {one.title: one for one in registry.applicable(board, tab)}
    with controls():
        analysis = analyses[state.choices.segments(choice, "View", list(analyses))]
        focus = _choose_focus(state, board, analysis)
    with progress_bar(f"Working out {analysis.title}") as progress:
        finding = registry.find(board, analysis.name, focus, progress)
    _show_finding(state, board, finding)
    if analysis.name == "unjudged":
        offer_judging(board)


def _choose_focus(state: PageState, board: Scoreboard, analysis: Analysis) -> Focus:
    asked, focus = (*analysis.per, *analysis.picks), Focus()
    if len(board.systems) > 1:
        focus = Focus(baseline=comparison_of(state, board).baseline or "")
    if "system" in asked:
        given = board.changed(variants=()) if analysis.tab == registry.WHAT_IF else board
        row = choose_row(state, given)
        focus = replace(focus, system=row.system, direction=row.direction)
    elif "direction" in asked:
        focus = replace(focus, direction=choose_direction(state, board))
    if "by" in asked and len(names := registry.offered(board, analysis, "by", focus)) > 1:
        choice = "slice" if analysis.name == "slices" else f"{analysis.name}.by"
        by = state.choices.select(
            choice, analysis.by_title, names, width=200, help=analysis.by_help
        )
        focus = replace(focus, by=by)
    if number := analysis.number:
        usual = "" if number.usual is None else f"{number.usual:g}"
        options = {"placeholder": "the best", "width": 130, "help": number.help}
        focus = replace(
            focus, at=state.choices.text(f"{analysis.name}.at", number.title, usual, **options)
        )
    if "measure" in asked and (labels := registry.offered(board, analysis, "measure", focus)):
        focus = replace(focus, measure=choose_measure(state, board, labels))
    return focus


def _show_finding(state: PageState, board: Scoreboard, finding: Finding) -> None:
    st.markdown(literal(finding.sentence))
    notes = [*map(Note.of, finding.notes)]
    for note in notes:
        if note.is_warning:
            show_warning(note, state)
    columns = st.columns(len(finding.figures), gap="large") if finding.figures else []
    for column, (name, draw) in zip(columns, finding.figures.items(), strict=True):
        with column:
            show_figure(state, draw(), name, f"A plot of the {name}")
    for table in finding.tables:
        _show_table(board, table)
    for name, run in finding.runs.items():
        download(f"Download the {name} run", f"{name}.run", partial(_as_run, run, name))
    if finding.variants:
        titles = {name: name for name in (*finding.variants, *board.settings.variants)}
        state.choices.several("variants", "Keep as rows of every table and plot", titles, ())
    show_list(note for note in notes if not note.is_warning)


def _as_run(make: Callable[[], pd.DataFrame], name: str) -> str:
    return export.to_trec(make(), name)


def _show_table(board: Scoreboard, table: Table) -> None:
    shown = (table.excerpt() if table.excerpt else table.data).dropna(axis=1, how="all")
    if table.title:
        st.subheader(table.title, anchor=False)
    show_table(shown, table.title or f"The table of {table.name}", headings=table.headings)
    with footer():
        st.caption(literal(table.caption))
        csv_button(board, table.name.replace("_", "-"), lambda: table.data)
