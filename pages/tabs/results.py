"""The results area that all three input pages share."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics import InputError
from metrics.engine.blocks import Progress, share_of
from metrics.formatting import pluralize
from metrics.inputs import folders
from metrics.inputs.distances import RANKED_BY
from metrics.report import html
from metrics.report.curve_figures import usual_curves
from metrics.results import Results, quick_part, results_of
from metrics.sources.base import Source

from ..judging.offers import offer_new_grades
from ..state.page_state import PageState
from ..widgets.display import controls, footer, small_print
from ..widgets.factors import choose_factors
from ..widgets.messages import show_error, show_errors, show_warning
from ..widgets.progress import meanwhile, progress_bar
from ..widgets.redrawing import redrawn_alone
from ..widgets.settings import choose_ranking, choose_settings
from .closer_look import selected_board
from .query_dialog import show_open_query
from .views import ANOTHER_NUMBER, CONVENTIONS, show_views

_MOST_WITHOUT_FACTORS = 3


def show_results(state: PageState, factors: DeltaGenerator) -> None:
    """Draw the settings, evaluate the page's systems, and show the tabs.

    ``factors`` is the place for their controls, which can be filled only after evaluating.
    """
    with st.container(key="settings"), (row := controls()):
        if state.kind in RANKED_BY:
            choose_ranking(state)
    with st.spinner("Reading"):
        sources, errors = state.sources()
    # One container however many messages there are, so that the tabs below keep their place.
    messages = st.container()
    try:
        with messages:
            show_errors([*errors, *(error.note for error in state.inputs.extras.errors)], state)
            if not sources:
                return
            with row:
                state.settings = choose_settings(state, sources)
            board = _evaluated(state, sources)
            state.pattern = board.pattern if board.is_grid else ""
            if board.is_grid or len(sources) > _MOST_WITHOUT_FACTORS or "pattern" in state.choices:
                with factors:
                    choose_factors(state.choices, board)
            for note in board.notes:
                if note.is_warning:
                    show_warning(note, state)
            offer_new_grades(state, board)
        _show_board(state, board)
    except InputError as error:
        show_error(error, state)


def _evaluated(state: PageState, sources: dict[str, Source]) -> Results:
    """A grid gets no curves or ranks until some of its systems are looked at."""
    settings = state.settings
    curves = usual_curves(sources.values(), state.settings)
    if not folders.may_be_grid(state.inputs):
        settings = replace(settings, curves=curves, ranks=True)
    title = f"Evaluating {pluralize(len(sources), 'system')}"
    with progress_bar(title) as progress, meanwhile(at_once=True) as show:
        evaluate = partial(results_of, sources, inputs=state.inputs, cache=state.cache)
        rest: Progress | None = progress
        is_first = settings.ranks and state.drawn is None  # later, the last results stay in sight
        if is_first and (quick := quick_part(sources, settings)):
            first, rest = (share_of(progress, step, 2) for step in range(2))
            with suppress(InputError):  # which the whole evaluation tells
                early = evaluate(quick.settings, progress=first)
                if not any(note.is_warning for note in early.notes):  # or else they wait for it
                    show(html.early_table(early, state.choices.is_on("percent"), quick.later))
        try:
            board = evaluate(settings, progress=rest)
        except InputError as error:
            if not settings.pattern:
                raise
            board = evaluate(replace(settings, pattern=""), progress=rest)  # other faults recur
            show_error(error)
        if board.is_grid or settings.ranks:
            return board
        return board.changed(None, progress, curves=curves, ranks=True)


def _show_board(state: PageState, board: Results) -> None:
    of_a_few = board.is_grid and "query" in state.choices
    # First, as it is what the user is waiting for.
    show_open_query(state, selected_board(state, board) if of_a_few else board)
    redrawn_alone(state, partial(show_views, state, board))
    with footer():
        small_print(html.short_signature(board))
        with st.popover("Signature", type="tertiary", icon=":material/fingerprint:"):
            st.markdown("Every convention behind these numbers. Each export carries it.")
            st.caption(f"`{board.signature}`", width=460)
        st.button(
            ANOTHER_NUMBER,
            "another-number",
            on_click=state.choices.update,
            args=({"tab": CONVENTIONS},),
            type="tertiary",
            icon=":material/help:",
        )
