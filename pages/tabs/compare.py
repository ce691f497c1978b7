"""Is one system better than another, and on which queries?"""

import streamlit as st

from metrics.analysis.comparison import UNCLEAR, board_comparisons, by_gain
from metrics.inputs.naming import pair_title
from metrics.report import comparison_figures, html
from metrics.report.view import ALL_PAIRS, comparison_of, why_no_comparison
from metrics.results import Results
from metrics.statistics.paired import CORRECTIONS, TESTS

from ..state.page_state import PageState
from ..widgets.display import (
    choose_direction,
    choose_measure,
    controls,
    csv_button,
    footer,
    show_figure,
)
from ..widgets.messages import literal, show_list
from .query_dialog import on_point, opener


def choose_baseline(state: PageState, board: Results, all_pairs: bool = False) -> str:
    """Draw the page's one choice of baseline, next to a result that uses it."""
    titles = {name: name for name in board.systems}
    if all_pairs:
        titles[ALL_PAIRS] = "All pairs"
    tip = "What the other systems are held against, on every tab."
    return state.choices.select("baseline", "Baseline", titles, width=220, help=tip)


def show_comparison(state: PageState, board: Results) -> None:
    if len(board.systems) < 2 or not board.paired_measures:
        st.info(why_no_comparison(state.choices, board))
        return
    choose = state.choices
    with controls():
        choose_baseline(state, board, all_pairs=True)
        label = choose_measure(state, board)
        direction = choose_direction(state, board)
        with st.popover("Test", icon=":material/science:"):
            choose.select("test", "Test", {name: title for name, (title, _) in TESTS.items()})
            choose.select("correction", "For several pairs", CORRECTIONS)
    comparison = comparison_of(choose, board)
    if reason := why_no_comparison(choose, board):
        st.info(literal(reason))
        return
    table = board_comparisons(board, comparison, label, direction)
    st.html(html.verdict_table(table))
    with footer():
        is_unclear = UNCLEAR in set(table["outcome"])
        power = " The queries that it would take are for 80% power." if is_unclear else ""
        st.caption(literal(f"A {comparison.method}.{power}"))
        csv_button(board, "comparisons", lambda: board_comparisons(board, comparison))
    show_list(table.attrs["notes"])

    pairs = {pair_title(a, b): (a, b) for a, b in table[["system", "baseline"]].to_numpy()}
    _show_queries(state, board, pairs, direction, label)
    for title, figure, name, rows in (
        ("Differences", comparison_figures.interval_figure(table), "intervals", len(table)),
        (
            "Every query",
            comparison_figures.heat_figure(
                board.like(table["baseline"][0]).results(direction), label
            ),
            "heat-map",
            len(board.systems),
        ),
    ):
        st.subheader(title, anchor=False)
        show_figure(state, figure, name, f"{title}, for each system", 110 + 36 * rows)


def _show_queries(
    state: PageState,
    board: Results,
    pairs: dict[str, tuple[str, str]],
    direction: str,
    label: str,
) -> None:
    with controls():
        pair = next(iter(pairs))
        if len(pairs) > 1:
            options = {"width": 380, "label_visibility": "collapsed"}
            pair = state.choices.select("pair", "Pair", list(pairs), None, **options)
        system, baseline = pairs[pair]
        results = board.results(direction)
        gains = by_gain(results[baseline], results[system], label)
        if gains.empty:
            return
        open_query = opener(state, direction, baseline, system, "gains", gains.index.tolist())
        for title, icon, order, exists in (
            ("Worst regression", "trending_down", gains.index, gains["gain"].iloc[0] < 0),
            ("Greatest gain", "trending_up", gains.index[::-1], gains["gain"].iloc[-1] > 0),
        ):
            st.button(
                title,
                on_click=opener(state, direction, baseline, system, icon, order.tolist()),
                args=(order[0],),
                icon=f":material/{icon}:",
                disabled=not exists,
            )
        drawn = (
            " A sample is drawn, with the extremes."
            if len(gains) > comparison_figures.MOST_BARS
            else ""
        )
        st.caption(f"Or click a bar or a point.{drawn}")
    plots = {
        "differences": comparison_figures.difference_figure(gains, label),
        "scatter": comparison_figures.scatter_figure(gains, baseline, system, label),
    }
    for column, (name, figure) in zip(st.columns(2, gap="large"), plots.items(), strict=True):
        with column:
            clickable = on_point(state.key(name), open_query)
            show_figure(state, figure, name, f"The {name} of the two, by query", 310, **clickable)
