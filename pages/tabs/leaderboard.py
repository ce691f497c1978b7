"""A grid's answer: a measure by some factors down and others across."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics.analysis.checkpoints import BEST
from metrics.analysis.layout import (
    Layout,
    best_of,
    checkpoint_factors,
    filtered,
    numeric,
    values_of,
    varying,
)
from metrics.analysis.pivot import Pivot
from metrics.analysis.sweep import best_point, sweep_figure, sweep_of
from metrics.inputs.naming import spelled
from metrics.report.view import leaderboard_of, view_of
from metrics.results import Results

from ..state import selection
from ..state.page_state import PageState
from ..widgets.display import (
    choose_measure,
    choose_names,
    controls,
    csv_button,
    footer,
    show_figure,
    small_print,
)
from ..widgets.messages import literal, show_warning
from ..widgets.pivot_table import show_pivot
from ..widgets.published import offer_published, show_left_out
from .closer_look import selected_board, show_selection
from .curves import show_leading_curve


def show_leaderboard(state: PageState, board: Results) -> None:
    pivot = leaderboard_of(board, view_of(state.choices, board, as_grid=True))
    selected = selection.selected(state.choices, board.systems)
    with controls():
        _choose_factors(state, board, pivot.layout)
        measure = choose_measure(state, board, board.measures, 130)
        baselines = {"": "None"} | {title: title for title in pivot.own_titles}
        tip = "Marks the cells that differ from this row's by more than chance."
        state.choices.select("against", "Baseline row", baselines, width=170, help=tip)
        _choose_filters(state, board, pivot.layout, measure)
    show_pivot(state, pivot, selected)
    with footer():
        small_print(_legend(pivot))
        _offer_the_best(state, board, pivot)
        offer_published(state, board, pivot.layout.measures)
        csv_button(board, "leaderboard", pivot.records)
    with st.container():
        show_left_out(board)
        for note in pivot.notes:
            show_warning(note)
        if selected:
            few = selected_board(state, board)
            show_selection(state, board, few)
            show_leading_curve(state, few)
    _show_sweep(state, board, replace(pivot.layout, measures=(measure,)))


def _legend(pivot: Pivot) -> str:
    sentences = pivot.legend()
    if any(cell.best for cell in pivot.cells.values()):
        sentences.append("The best of those that compare is in bold.")
    hint = "Click a cell for its curves and queries, with Shift for several, or a heading to sort."
    return " ".join([*sentences, hint])


def _choose_factors(state: PageState, board: Results, layout: Layout) -> None:
    """A factor that is put on one side leaves the other."""
    shown = {"rows": list(layout.rows), "columns": list(layout.columns or ())}
    names = [*varying(board.main_rows), "system", *shown["rows"], *shown["columns"]]
    checkpoints = checkpoint_factors(board.main_rows)
    picked = best_of(board, layout)

    def place(side: str, chosen: list[str]) -> None:
        for other, held in shown.items():
            kept = chosen if other == side else [name for name in held if name not in chosen]
            state.choices[other] = spelled(kept)
        # Nobody wants a mean over checkpoints, so one that is taken off gives way to the best.
        for name in checkpoints:
            if name in shown[side] and name not in chosen:
                state.choices.setdefault(f"only.{name}", spelled([BEST]))
            if name in chosen and name not in shown[side] and name in picked:
                del state.choices[f"only.{name}"]

    for side, held in shown.items():
        options = list(dict.fromkeys(names))
        bound = state.choices.bindings.bind(side, held, partial(place, side), options)
        st.multiselect(
            side.title(), options, held, placeholder="None", select_all=False, wrap=True, **bound
        )


def _offer_the_best(state: PageState, board: Results, pivot: Pivot) -> None:
    choose = state.choices
    sides = {"rows": pivot.layout.rows, "columns": pivot.layout.columns or ()}

    def switch(name: str, is_on: bool) -> None:
        if is_on:
            choose[f"only.{name}"] = spelled([BEST])
            for side in sides.keys() & choose.keys():
                choose[side] = spelled(other for other in sides[side] if other != name)
        else:
            del choose[f"only.{name}"]
            if "columns" in choose and name not in sides["rows"]:
                choose["columns"] = spelled([*sides["columns"], name])

    for name in checkpoint_factors(board.main_rows):
        is_on = name in pivot.picked
        bound = choose.bindings.bind(f"best.{name}", is_on, partial(switch, name))
        st.toggle(f"Best {name}", is_on, help=f"Show each row at its best {name} alone.", **bound)


def _choose_filters(state: PageState, board: Results, layout: Layout, measure: str) -> None:
    choose = state.choices
    factors = varying(board.main_rows)
    numbers = numeric(board.main_rows)
    label = f"Filter ({len(layout.only)})" if layout.only else "Filter"
    icon = ":material/filter_list:"
    with st.popover(label, icon=icon, key=state.key("filter")), st.container(width=420):
        for at, name in enumerate(board.factor_names):
            if name in factors or name in dict(layout.only):
                earlier = tuple(kept for kept in layout.only if kept[0] in board.factor_names[:at])
                values = values_of(filtered(board, Layout(only=earlier)), name)
                title = literal(f"Only this {name}")
                best = [BEST] if name in best_of(board, layout) or name in numbers else []
                choose_names(state, f"only.{name}", title, [*map(str, values), *best], "All")
        others = [other for other in board.measures if other != measure]
        choose_names(state, "also", "Other measures to show", others, "None")
        if board.kinds.dataset in factors:
            choose.toggle("dataset_mean", "Show the mean over datasets", True)
        if "direction" in factors:
            choose.toggle("average_directions", "Average the two directions")


def _show_sweep(state: PageState, board: Results, layout: Layout) -> None:
    if not (factors := numeric(filtered(board, layout))):
        return
    factor = state.choices.one_of("sweep", factors)
    sweep = sweep_of(board, factor, layout)
    with footer():
        st.markdown(f":material/trophy: {literal(best_point(sweep))}", wrap=True)
        if len(factors) > 1:
            state.choices.select("sweep", "Plot against", factors, width=150)
    show_figure(state, sweep_figure(sweep), "sweep", "The measure against a numeric factor", 300)
