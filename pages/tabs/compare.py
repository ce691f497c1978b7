"""Is one system better than another, and on which queries?"""

import streamlit as st

from metrics.analysis.comparison import pairs_of
from metrics.report import comparison_figures as figures
from metrics.report.board import Board
from metrics.report.comparisons import Contest, by_gain, comparable_measures, comparisons
from metrics.report.html_lists import verdict_table
from metrics.statistics.paired import CORRECTIONS, TESTS

from ..state.page_state import PageState
from ..state.renaming import pair_title
from ..widgets.display import (
    choose_direction,
    choose_measure,
    controls,
    csv_button,
    footer,
    show_figure,
)
from ..widgets.text import literal, show_list
from .query_dialog import on_point, opener

_ALL_PAIRS = ""


def contest_of(state: PageState, board: Board) -> Contest:
    choose = state.choices
    return Contest(
        choose.one_of("baseline", [*board.systems, _ALL_PAIRS]) or None,
        choose.one_of("test", list(TESTS)),
        choose.one_of("correction", list(CORRECTIONS)),
    )


def show_comparison(state: PageState, board: Board) -> None:
    if len(board.systems) < 2:
        st.info("Add a second system to see which is better, and on which queries.")
        return
    if not comparable_measures(board):
        st.info("No measure has a value for every system.")
        return
    choose = state.choices
    with controls():
        baselines = {name: name for name in board.systems} | {_ALL_PAIRS: "All pairs"}
        choose.select("baseline", "Baseline", baselines, width=260)
        label, direction = choose_measure(state, board), choose_direction(state, board)
        with st.popover("Test", icon=":material/science:"):
            choose.select("test", "Test", {name: title for name, (title, _) in TESTS.items()})
            choose.select("correction", "For several pairs", CORRECTIONS)
    contest = contest_of(state, board)
    table = comparisons(board, contest, label, direction)
    st.html(verdict_table(table))
    with footer():
        st.caption(literal(f"A {contest.method}. The queries needed are for 80% power."))
        csv_button(board, "comparisons", lambda: comparisons(board, contest))
    show_list(table.attrs["notes"])

    pairs = {
        pair_title(a, b): (a, b) for a, b in pairs_of(board.results(direction), contest.baseline)
    }
    _show_queries(state, board, pairs, direction, label)
    for title, figure, name, rows in (
        ("Differences", figures.interval_figure(table), "intervals", len(table)),
        (
            "Every query",
            figures.heat_figure(board, direction, label),
            "heat-map",
            len(board.systems),
        ),
    ):
        st.subheader(title, anchor=False)
        show_figure(state, figure, name, f"{title}, for each system", 110 + 36 * rows)


def _show_queries(
    state: PageState, board: Board, pairs: dict[str, tuple[str, str]], direction: str, label: str
) -> None:
    with controls():
        pair = next(iter(pairs))
        if len(pairs) > 1:
            options = {"width": 380, "label_visibility": "collapsed"}
            pair = state.choices.select("pair", "Pair", list(pairs), None, **options)
        system, baseline = pairs[pair]
        gains = by_gain(board, direction, baseline, system, label)
        if gains.empty:
            return
        open_query = opener(state, direction, baseline, system)
        for title, icon, at, exists in (
            ("Worst regression", "trending_down", 0, gains["gain"].iloc[0] < 0),
            ("Greatest gain", "trending_up", -1, gains["gain"].iloc[-1] > 0),
        ):
            query = (gains.index[at],)
            st.button(
                title,
                on_click=open_query,
                args=query,
                icon=f":material/{icon}:",
                disabled=not exists,
            )
        drawn = " A sample is drawn, with the extremes." * (len(gains) > figures.MOST_BARS)
        st.caption(f"Or click a bar or a point.{drawn}")
    plots = {
        "differences": figures.difference_figure(gains, label),
        "scatter": figures.scatter_figure(gains, baseline, system, label),
    }
    for column, (name, figure) in zip(st.columns(2, gap="large"), plots.items(), strict=True):
        with column:
            clickable = on_point(state.key(name), open_query)
            show_figure(state, figure, name, f"The {name} of the two, by query", 310, **clickable)
