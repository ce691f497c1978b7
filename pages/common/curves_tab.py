"""Curves, with all systems overlaid."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics.measures.curves import CURVES
from metrics.report import tables
from metrics.report.board import Board, possible_curves
from metrics.report.figures import curve_figure

from .desk import Desk
from .progress import progress_bar
from .settings import KEPT
from .widgets import csv_button, show_figure

# Worked out along with the means, so that they are there at once.
USUAL_CURVES = ("precision", "recall")


def curve_options(desk: Desk, board: Board) -> tuple[bool, bool]:
    log_axis = st.toggle("Log axis", True, key=desk.key("log_axis"), **KEPT)
    tip = "Shade the precision between the worst and the best order of tied items."
    return log_axis, board.has_tie_band and st.toggle(
        "Tie band", key=desk.key("tie_band"), help=tip, **KEPT
    )


def show_curve(board: Board, name: str, log_axis: bool, tie_band: bool) -> None:
    figure = curve_figure(board, name, log_axis, tie_band)
    show_figure(figure, name, f"{CURVES[name].title}, with a line for each system")


def show_curves(desk: Desk, board: Board) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = st.multiselect(
            "Curves",
            possible_curves(board),
            USUAL_CURVES,
            format_func=lambda name: CURVES[name].title,
            key=desk.key("curves"),
            **KEPT,
        )
        options = curve_options(desk, board)
    more = board
    if others := tuple(name for name in names if name not in USUAL_CURVES):
        with progress_bar("Working out the curves") as progress:
            more = Board(board.sources, replace(board.request, curves=others, beside=()), progress)

    for index, name in enumerate(names):
        if index % 2 == 0:
            columns = st.columns(min(len(names), 2), gap="large")
        holder = board if name in USUAL_CURVES else more
        with columns[index % 2]:
            st.subheader(CURVES[name].title, anchor=False)
            show_curve(holder, name, *options)
            values = tables.curve_at_landmarks(holder, name)
            with st.expander("Values"):
                formats = {
                    str(c): st.column_config.NumberColumn(format="%.4f")
                    for c in values.select_dtypes("float")
                }
                st.dataframe(
                    values,
                    hide_index=True,
                    column_config=formats,
                    alt=f"Values of {CURVES[name].title}",
                )
            csv_button(board, f"{name}-curve", partial(tables.curve, holder, name))
