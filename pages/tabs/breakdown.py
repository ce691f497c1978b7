"""Where the systems do well and badly, one view at a time."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics import analysis
from metrics.formatting import counted
from metrics.report import breakdown_figures as figures
from metrics.report import tables
from metrics.report.board import Board
from metrics.report.comparisons import comparable_measures
from metrics.report.unknowns import any_answers, cut_measures
from metrics.sources.scored import ScoredSource

from ..state.page_state import PageState
from ..widgets.display import (
    choose_direction,
    choose_measure,
    choose_row,
    controls,
    csv_button,
    footer,
    show_figure,
    show_table,
    worked_out,
)
from .answers import show_answers
from .compare import contest_of
from .overlap import show_likeness
from .unjudged import show_unjudged

_MOST_HUBS = 50


def show_breakdown(state: PageState, board: Board) -> None:
    sources = list(board.sources.values())
    views: dict[str, tuple[Callable[..., None], object]] = {
        "Slices": (_show_slices, comparable_measures(board)),
        "Overlap": (show_likeness, len(sources) > 1),
        "Unjudged": (show_unjudged, cut_measures(board)),
        "Answers": (show_answers, any_answers(board, state.extras().answers)),
        "Scores": (_show_scores, all(isinstance(s, ScoredSource) for s in sources)),
        "Hubs": (_show_hubs, sources[0].gallery_size),
        "Confusions": (_show_confusions, all(s.query_classes() for s in sources)),
    }
    names = [name for name, (_, applies) in views.items() if applies]
    if not names:
        st.info("No measure has a value to break down.")
        return
    with (row := controls()):
        name = state.choices.segments("view", "View", names)
    views[name][0](state, board, row)


def _show_slices(state: PageState, board: Board, row: DeltaGenerator) -> None:
    with row:
        direction = choose_direction(state, board)
        slicers = state.extras().slicers(board.rows_in(direction)[board.systems[0]].source)
        tip = "To slice by anything else, add a table with a query_id column, named attributes.csv."
        by = state.choices.select("slice", "Slice by", list(slicers), width=200, help=tip)
        label = choose_measure(state, board)
    baseline = contest_of(state, board).baseline if len(board.systems) > 1 else None
    table = analysis.slices(board.results(direction), label, slicers[by], baseline)
    show_figure(
        state, figures.slice_figure(board, table, by, label), "slices", "The mean of each slice"
    )
    show_table(table, "Each slice's count, mean and interval")
    with footer():
        many = table["slice"].nunique() > figures.MOST_SLICES
        st.caption(
            "Low and high bound a 95% interval."
            + " Differences are paired, from the baseline of the Compare tab." * bool(baseline)
            + f" The plot shows the {figures.MOST_SLICES} largest slices." * many
        )
        csv_button(board, "slices", lambda: table)


def _show_scores(state: PageState, board: Board, row: DeltaGenerator) -> None:
    with row:
        system = choose_row(state, board)
    table = worked_out(system, "Sampling the scores", analysis.score_distribution)
    name = system.source.facts().get("distance", "score").capitalize()
    figure = figures.distribution_figure(table, name)
    show_figure(state, figure, "scores", "The scores of relevant and of other items", 400)
    with footer():
        sample = " From a random sample of the pairs." * table.attrs["sampled"]
        st.caption(
            f"The less the two overlap, the better one threshold serves all queries.{sample}"
        )
        csv_button(board, "scores", lambda: table)


def _show_hubs(state: PageState, board: Board, row: DeltaGenerator) -> None:
    with row:
        system = choose_row(state, board)
    k = max(board.request.ks)
    table = worked_out(system, "Counting the top lists", analysis.hubs, k)
    st.markdown(tables.hub_summary(table, k))
    top = tables.with_captions(table.head(_MOST_HUBS), system, state.extras().captions)
    columns = {
        "picture": st.column_config.ImageColumn("", width=60),
        "lists": st.column_config.NumberColumn(f"Top-{k} lists"),
        "wrong": st.column_config.NumberColumn("Of them, not relevant"),
    }
    show_table(
        top, "The items in the most top lists", columns, row_height=44 if "picture" in top else None
    )
    with footer():
        st.caption(f"The first {counted(len(top), 'item')}. The download has all.")
        csv_button(board, "hubs", lambda: table)


def _show_confusions(state: PageState, board: Board, row: DeltaGenerator) -> None:
    with row:
        system = choose_row(state, board)
    k = max(board.request.ks)
    table = worked_out(system, "Counting the top lists", analysis.confusions, k)
    if table.empty:
        st.info(f"No top {k} holds an item of a wrong class.")
        return
    plot, numbers = st.columns([3, 2], gap="large")
    with plot:
        show_figure(
            state, figures.confusion_figure(table), "confusions", "Classes against classes", 460
        )
    with numbers:
        show_table(table, "The confusions, the largest first", height=460)
    with footer():
        st.caption(f"The share of a class's top-{k} results that is wrong, and of the other class.")
        csv_button(board, "confusions", lambda: table)
