"""From a scoreboard to what people read: tables, figures, exports and the report.

The command line and the pages take the names below from here.
"""

from ..analysis.comparison import board_comparisons, by_gain
from ..analysis.failures import failures, worst_first
from ..analysis.gate import Failure, Gate, changes_from, changes_since, compared
from ..analysis.headline import headlines
from ..analysis.heat_map import Window, has_matrix, heat_map
from ..analysis.pivot import Layout, Pivot, filtered, numeric, pivot_of, values_of, varying
from ..analysis.slices import members, useful_slicers
from ..analysis.summary import summary
from ..analysis.sweep import best_point, sweep_figure, sweep_of
from ..analysis.unjudged import REVERSAL, reversals
from ..engine.expectation import search
from ..engine.saved import Saved, as_saved
from ..engine.sensitivity import sorted_out
from . import comparison_figures, expected, export, findings, html, layouts, tables
from .curve_figures import (
    USUAL_CURVES,
    curve_figure,
    has_tie_band,
    possible_curves,
    rank_figure,
    usual_curves,
)
from .gallery import gallery
from .gate_text import changes_table, changes_text, failure_text, gate_markdown
from .html import notebook_html
from .leaderboard import cell_text
from .paper_figures import WIDTHS, FigureOptions, chart_file, paper_chart, paper_figure, usual_curve
from .paper_tables import pivot_markup
from .query_view import query_view, ranking_table
from .recipe import command_for, flags_for, python_for
from .report import Report, trec_eval_gap, usual_comparison
from .saving import check_outputs, save
from .table_view import TableView, optional_measures, usual_extras

__all__ = [
    "REVERSAL",
    "USUAL_CURVES",
    "WIDTHS",
    "Failure",
    "FigureOptions",
    "Gate",
    "Layout",
    "Pivot",
    "Report",
    "Saved",
    "TableView",
    "Window",
    "as_saved",
    "best_point",
    "board_comparisons",
    "by_gain",
    "cell_text",
    "changes_from",
    "changes_since",
    "changes_table",
    "changes_text",
    "chart_file",
    "check_outputs",
    "command_for",
    "compared",
    "comparison_figures",
    "curve_figure",
    "expected",
    "export",
    "failure_text",
    "failures",
    "filtered",
    "findings",
    "flags_for",
    "gallery",
    "gate_markdown",
    "has_matrix",
    "has_tie_band",
    "headlines",
    "heat_map",
    "html",
    "layouts",
    "members",
    "notebook_html",
    "numeric",
    "optional_measures",
    "paper_chart",
    "paper_figure",
    "pivot_markup",
    "pivot_of",
    "possible_curves",
    "python_for",
    "query_view",
    "rank_figure",
    "ranking_table",
    "reversals",
    "save",
    "search",
    "sorted_out",
    "summary",
    "sweep_figure",
    "sweep_of",
    "tables",
    "trec_eval_gap",
    "useful_slicers",
    "usual_comparison",
    "usual_curve",
    "usual_curves",
    "usual_extras",
    "values_of",
    "varying",
    "worst_first",
]
