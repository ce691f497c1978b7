"""Curves, with all systems overlaid."""

from functools import partial

import streamlit as st

from metrics.inputs.naming import names_in
from metrics.report import tables
from metrics.report.curve_figures import (
    USUAL_CURVES,
    curve_figure,
    curve_for,
    has_tie_band,
    possible_curves,
    why_another_curve,
)
from metrics.report.view import measure_of
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import (
    Height,
    choose_names,
    controls,
    csv_button,
    show_figure,
    show_table,
    small_print,
)
from ..widgets.progress import progress_bar

_FEW_SYSTEMS = 3


def curve_options(state: PageState, board: Results) -> None:
    choose = state.choices
    if len(board.systems) > _FEW_SYSTEMS or _drawn(state, board):
        with st.container(width=340):
            choose_names(state, "drawn", "Systems to draw", board.systems, "All")
    tip = "The largest R or K that is drawn. It changes no measure: their cut is K, at the top."
    choose.number("max_rank", "Curves end at", width=130, placeholder="the last", help=tip)
    choose.toggle("log_axis", "Log axis", True)
    choose.toggle("bands", "95% band", help="Shade the interval of the mean at each point.")
    if has_tie_band(board):
        tip = "Shade the precision between the worst and the best order of tied items."
        choose.toggle("tie_band", "Tie band", help=tip)


def _drawn(state: PageState, board: Results) -> tuple[str, ...]:
    return names_in(state.choices, "drawn", board.systems)


def holding(state: PageState, board: Results, curve: str) -> Results:
    """Return a board of the systems to draw that has the curve, with a band if one is wanted."""
    with progress_bar("Working out the curves") as progress:
        if names := _drawn(state, board):
            board = board.changed({name: board.sources[name] for name in names}, progress)
        return board.with_curves([curve], state.choices.is_on("bands"), progress)


def show_curve(
    state: PageState, board: Results, name: str, height: Height = 330, by_system: bool = False
) -> None:
    on = state.choices.is_on
    figure = curve_figure(board, name, on("log_axis", True), on("tie_band"), by_system=by_system)
    alt = f"{possible_curves(board)[name]}, with a line for each system"
    show_figure(state, figure, name, alt, height)


def show_leading_curve(
    state: PageState, board: Results, height: Height = 330, by_system: bool = False
) -> None:
    label = measure_of(state.choices, board)
    if name := curve_for(board, label):
        show_curve(state, holding(state, board, name), name, height, by_system)
        if why := why_another_curve(name, label):
            small_print(why)


def chosen_curves(state: PageState, board: Results) -> list[str]:
    return state.choices.some_of("curves", list(possible_curves(board)), USUAL_CURVES)


def show_curves(state: PageState, board: Results) -> None:
    with controls():
        titles = possible_curves(board)
        names = state.choices.several("curves", "Curves", titles, USUAL_CURVES)
        curve_options(state, board)

    # A grid's figures have panels of their own, and two directions a legend that takes a side.
    abreast = 1 if board.is_grid or len(board.main_rows) > len(board.systems) > 1 else 2
    for index, name in enumerate(names):
        if index % abreast == 0:
            columns = st.columns(min(len(names), abreast), gap="large")
        with columns[index % abreast]:
            st.subheader(titles[name], anchor=False)
            holder = holding(state, board, name)
            show_curve(state, holder, name)
            # A table is slow to draw, even where it is folded away.
            with (fold := st.expander("Values", key=state.key("values", name), on_change="rerun")):
                if fold.open:
                    show_table(tables.curve_at_landmarks(holder, name), f"Values of {titles[name]}")
            csv_button(board, f"{name}-curve", partial(tables.curve, holder, name))
