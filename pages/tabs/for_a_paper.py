"""The table as LaTeX or Markdown, and a figure as PDF or SVG."""

import math
from functools import partial

import streamlit as st

from metrics import InputError
from metrics.analysis.layout import Layout, filtered, numeric, varying
from metrics.formatting import quoted
from metrics.inputs.naming import names_in
from metrics.report.curve_figures import possible_curves
from metrics.report.paper_figures import WIDTHS, FigureOptions, chart_file, paper_chart, usual_curve
from metrics.report.paper_tables import pivot_markup
from metrics.report.report import Report
from metrics.results import Results

from ..state.choices import Choices
from ..state.page_state import PageState
from ..widgets.display import choose_names, controls, download, footer
from ..widgets.messages import show_error, show_list
from ..widgets.progress import progress_bar

_MARKUP = {"latex": ("LaTeX", "tex"), "markdown": ("Markdown", "md")}
_MOST_DIGITS = 8
_SCALES = {"": "Automatic", "linear": "Linear", "log": "Log"}


def show_markup(state: PageState, report: Report) -> tuple[bool, int | None]:
    """Show the table. Return whether it has percentages, and its decimals if they were chosen."""
    choose = state.choices
    board = report.board
    pivot = report.pivot
    with controls():
        titles = {form: title for form, (title, _) in _MARKUP.items()}
        form = choose.segments("markup", "Form", titles, label_visibility="collapsed")
        percent = choose.toggle("markup.percent", "Percentages", report.view.percent)
        marked = report.view.comparison and choose.toggle(
            "markup.marks", "Significance marks", True
        )
        with st.popover("Columns and digits"), st.container(width=420):
            digits = choose.number("digits", "Decimals", None, _MOST_DIGITS, placeholder="usual")
            if pivot:
                others = [label for label in board.measures if label != report.view.measure]
                choose_names(state, "also", "Other measures to show", others, "None")
                st.caption("The rows, columns and marks are those of the leaderboard.")
            else:
                choose_names(state, "markup.measures", "Measures", board.measures, "All")
            if not board.of_runs:
                st.caption("To name the directions, open More.")
    if pivot:
        text = pivot_markup(pivot, form, board.signature, percent, digits)
    else:
        comparison = report.view.comparison if marked else None
        shown = report.changed(percent=percent, comparison=comparison, digits=digits)
        measures = names_in(choose, "markup.measures", board.measures)
        text = shown.summary_markup(form, False, measures)
    st.code(text, form)
    with footer():
        st.caption("It needs the booktabs package." if form == "latex" else "")
        download(f"Download {titles[form]}", f"rankscope-summary.{_MARKUP[form][1]}", lambda: text)
    return percent, digits


def show_paper_figure(state: PageState, board: Results, layout: Layout | None) -> None:
    """Draw it only on request, since it needs every system's curve."""
    if not state.choices.toggle("figure", "Draw a figure, to save as PDF or SVG"):
        return
    try:
        options = _choose_figure(state, board, layout)
        with progress_bar("Working out the curves") as progress:
            chart = paper_chart(board, layout, options, progress)
        drawn = partial(chart_file, chart, options.width)
        st.image(drawn("png"), width=760 if len(chart.panels) > 1 else 420, alt="The figure")
    except InputError as error:
        show_error(error)
        return
    with footer():
        for form in ("pdf", "svg"):
            download(f"Download {form.upper()}", f"rankscope-figure.{form}", partial(drawn, form))
    show_list(chart.notes)


def _choose_figure(state: PageState, board: Results, layout: Layout | None) -> FigureOptions:
    choose = state.choices
    rows = filtered(board, layout or Layout())
    sweeps = {f"sweep.{name}": f"Against {name}" for name in numeric(rows)} if layout else {}
    with controls():
        plots = possible_curves(board) | sweeps
        plot = choose.select("figure.plot", "Plot", plots, usual_curve(board), width=220)
        plot, _, by = plot.partition(".")
        panels = {"": "Automatic", "none": "One panel"}
        panels |= {f"by.{name}": f"One for each {name}" for name in varying(rows) if name != by}
        panel = choose.select("figure.panels", "Panels", panels, width=190)
        width = choose.select("figure.width", "Width", {"": "Automatic"} | WIDTHS, width=150)
        with st.popover("Axes"), st.container(width=320):
            scale = choose.select("figure.scale", "Scale of x", _SCALES)
            typed = [_type_limits(choose, axis) for axis in "xy"]
    x_limits, y_limits = ((_limit(low), _limit(high)) for low, high in typed)
    factors = {"": None, "none": ()}.get(panel, (panel.removeprefix("by."),))
    log = scale == "log" if scale else None
    return FigureOptions(plot, factors, width, x_limits, y_limits, log, by)


def _type_limits(choose: Choices, axis: str) -> list[str]:
    with controls():
        return [choose.text(f"figure.{axis}_{end}", f"{axis} {end}") for end in ("from", "to")]


def _limit(text: str) -> float | None:
    if not text.strip():
        return None
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise InputError(f"An axis ends at a number, not at {quoted(text)}.")
