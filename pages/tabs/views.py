"""The six tabs, and the views within each. The choice ``tab`` names the view that is open."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from metrics.analysis import registry
from metrics.analysis.definition import COMPARE, QUERIES, WHAT_IF
from metrics.analysis.heat_map import systems_with_a_matrix
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import show_tabs
from .analysis import show_analysis
from .closer_look import selected_board, show_selection
from .compare import show_comparison
from .conventions import show_conventions
from .curves import show_curves
from .export import show_export
from .heat_map import show_matrix
from .leaderboard import show_leaderboard
from .queries import show_queries
from .saved_results import show_since_saved
from .summary import show_summary

CONVENTIONS, ANOTHER_NUMBER = "Conventions", "Another tool gives another number?"
_SUMMARY, _CURVES, _EXPORT = "Summary", "Curves", "Export"
_TABS = (_SUMMARY, _CURVES, QUERIES, COMPARE, WHAT_IF, _EXPORT)
_TAB_OF = {
    **{analysis.title: analysis.tab for analysis in registry.ANALYSES.values()},
    **{"Matrix": QUERIES, "Since saved": COMPARE, CONVENTIONS: WHAT_IF},
    **{tab: tab for tab in _TABS},
}


class _View(NamedTuple):
    title: str
    show: Callable[[PageState, Results], None]
    of_all: bool = False  # of a grid's systems, and not of the few that are selected


def show_views(state: PageState, board: Results) -> None:
    choose = state.choices
    asked = choose.get("tab", "")
    # Stored links may name an analysis in a second choice.
    if asked == "Breakdown":
        asked = choose.get("view", "Slices")
    elif asked == WHAT_IF:
        asked = choose.get("what_if", asked)
    tabs = {tab: partial(_show_tab, state, board, tab, asked) for tab in _TABS}
    show_tabs(choose, tabs, chosen=_TAB_OF.get(asked) or _SUMMARY)


def _show_tab(state: PageState, board: Results, tab: str, asked: str) -> None:
    @cache
    def few() -> Results:
        return selected_board(state, board) if board.is_grid else board

    views = _views_in(tab, state, board)
    listed = registry.applicable(few(), tab) if tab in (QUERIES, COMPARE, WHAT_IF) else []
    views |= {each.title: _View(each.title, partial(show_analysis, each)) for each in listed}
    if tab == WHAT_IF:
        views[CONVENTIONS] = _View(ANOTHER_NUMBER, show_conventions)
    view = next(iter(views.values()))
    if len(views) > 1:
        titles = {name: each.title for name, each in views.items()}
        seen = {each.title: f"{each.name}.seen" for each in listed}  # which the report takes
        options = {"label_visibility": "collapsed", "size": "small"}
        view = views[state.choices.segments("tab", "View", titles, asked, seen, **options)]
    if board.is_grid and not view.of_all:
        show_selection(state, board, few())
    view.show(state, board if view.of_all else few())


def _views_in(tab: str, state: PageState, board: Results) -> dict[str, _View]:
    """Return the views that are no analyses."""
    if tab == _SUMMARY and board.is_grid:
        return {
            tab: _View("Leaderboard", show_leaderboard, of_all=True),
            "Selected": _View("Selected systems", show_summary),
        }
    views = {
        _SUMMARY: {tab: _View(tab, show_summary)},
        _CURVES: {tab: _View(tab, show_curves)},
        QUERIES: {tab: _View("Failures", show_queries)},
        COMPARE: {tab: _View("Which is better", show_comparison)},
        _EXPORT: {tab: _View(tab, show_export, of_all=True)},
    }.get(tab, {})
    if tab == QUERIES and systems_with_a_matrix(board):
        views["Matrix"] = _View("Heat map", show_matrix)
    if tab == COMPARE and state.inputs.extras.saved:
        if len(board.systems) == 1:
            views.clear()
        views["Since saved"] = _View("Since saved", show_since_saved, of_all=True)
    return views
