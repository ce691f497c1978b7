"""Curves, with all systems overlaid."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics.measures.curves import CURVES
from metrics.report import tables
from metrics.report.board import Board, possible_curves
from metrics.report.curve_figures import curve_figure

from ..state.page_state import PageState
from ..widgets.display import controls, csv_button, show_figure, show_table
from ..widgets.progress import progress_bar

# Worked out along with the means, so that they are there at once.
USUAL_CURVES = ("precision", "recall")


def curve_options(state: PageState, board: Board) -> None:
    choose = state.choices
    choose.toggle("log_axis", "Log axis", True)
    choose.toggle("bands", "95% band", help="Shade the interval of the mean at each point.")
    if board.has_tie_band:
        tip = "Shade the precision between the worst and the best order of tied items."
        choose.toggle("tie_band", "Tie band", help=tip)


def holding(state: PageState, board: Board, curve: str) -> Board:
    """A board that has the curve, with a band if one is wanted."""
    bands = state.choices.is_on("bands")
    if curve in USUAL_CURVES and not bands:
        return board
    request = replace(board.request, curves=(curve,), beside=(), bands=bands, ranks=False)
    with progress_bar("Working out the curves") as progress:
        return Board(board.sources, replace(request, measures=("P@1",), more_measures=()), progress)


def show_curve(state: PageState, board: Board, name: str) -> None:
    on = state.choices.is_on
    figure = curve_figure(board, name, on("log_axis", True), on("tie_band"))
    show_figure(state, figure, name, f"{CURVES[name].title}, with a line for each system", 330)


def chosen_curves(state: PageState, board: Board) -> list[str]:
    return state.choices.some_of("curves", possible_curves(board), USUAL_CURVES)


def show_curves(state: PageState, board: Board) -> None:
    with controls():
        titles = {name: CURVES[name].title for name in possible_curves(board)}
        names = state.choices.several("curves", "Curves", titles, USUAL_CURVES)
        curve_options(state, board)

    for index, name in enumerate(names):
        if index % 2 == 0:
            columns = st.columns(min(len(names), 2), gap="large")
        with columns[index % 2]:
            st.subheader(titles[name], anchor=False)
            holder = holding(state, board, name)
            show_curve(state, holder, name)
            with st.expander("Values"):
                show_table(tables.curve_at_landmarks(holder, name), f"Values of {titles[name]}")
            csv_button(board, f"{name}-curve", partial(tables.curve, holder, name))
