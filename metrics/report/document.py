"""One HTML file that holds a whole result, and needs no network."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from ..analysis import registry
from ..analysis.comparison import by_gain
from ..measures.curves import CURVES
from . import html
from .comparison_figures import difference_figure, interval_figure
from .curve_figures import USUAL_CURVES, curve_figure, rank_figure
from .recipe import command_for

if TYPE_CHECKING:
    from .report import Report

_MOST_PAIRS = 6


@dataclass(frozen=True)
class _Section:
    title: str
    blocks: list[Markup]
    sentence: str = ""
    folded: dict[str, Markup] = field(default_factory=dict)


def html_document(report: "Report") -> str:
    from plotly.offline import get_plotlyjs

    board = report.board
    files = [
        (f.name, len(f.data), f.digest) for f in (board.inputs.files() if board.inputs else [])
    ]
    listed = html.frame_table(
        "inputs", pd.DataFrame(files, columns=["File", "Bytes", "SHA-256"]), {}
    )
    return str(
        html.macros("report").report(
            title=f"Rankscope: {', '.join(board.systems)}",
            style=html.table_style(),
            plotly=Markup(get_plotlyjs()),
            summary=Markup(html.summary_table(board, report.percent)),
            legend=html.legend(board),
            lines=report.worded_notes,
            sections=[*_comparisons(report), *_plots(report), *_analyses(report)],
            files=Markup(listed if files else ""),
            signature=board.signature,
            command=command_for(board, report.comparison) if board.inputs else "",
        )
    )


def _toward(report: "Report", direction: str) -> str:
    arrow = next(iter(report.board.rows_in(direction).values())).arrow
    return f", {arrow}" if report.board.has_directions else ""


def _comparisons(report: "Report") -> Iterator[_Section]:
    board, table = report.board, report.comparisons
    if table is None or report.comparison is None:
        return
    labels = list(dict.fromkeys(table["measure"]))
    lead = board.leading_measure if board.leading_measure in labels else labels[0]
    for direction in board.directions:
        own, results = table[table["direction"] == direction], board.results(direction)
        verdicts = {m: Markup(html.verdict_table(own[own["measure"] == m])) for m in labels}
        first = own[own["measure"] == lead]
        blocks = [verdicts.pop(lead), _plot(interval_figure(first), 130 + 36 * len(first))]
        title = f"Comparison on {lead}{_toward(report, direction)}"
        yield _Section(title, blocks, f"A {report.comparison.method}.", verdicts)
        for system, baseline in first[["system", "baseline"]].to_numpy()[:_MOST_PAIRS]:
            if len(gains := by_gain(results[baseline], results[system], lead)):
                title = f"{system} against {baseline}{_toward(report, direction)}"
                yield _Section(title, [_plot(difference_figure(gains, lead), 300)])


def _plots(report: "Report") -> Iterator[_Section]:
    board = report.board.changed(curves=report.board.settings.curves or USUAL_CURVES, ranks=True)
    for name in board.settings.curves:
        yield _Section(CURVES[name].title, [_plot(curve_figure(board, name, log_axis=True))])
    for direction in board.directions:
        figure = rank_figure(board, list(board.rows_in(direction).values()), report.first_rank)
        yield _Section(f"Ranks{_toward(report, direction)}", [_plot(figure, 300)])


def _analyses(report: "Report") -> Iterator[_Section]:
    for name in report.analyses:
        finding = registry.find(report.board, name, report.focus_of(name))
        headings = {key: text for table in finding.tables for key, text in table.headings.items()}
        titles = {table.name: table.title or "The table" for table in finding.tables}
        tables = {
            titles.get(key, key): Markup(html.frame_table(key, table, headings))
            for key, table in report.analysed[name][0].items()
        }
        plots = [_plot(draw()) for draw in finding.figures.values()]
        yield _Section(registry.ANALYSES[name].title, plots, finding.sentence, tables)
    for name, table in report.more_tables.items():
        yield _Section(html.heading_of(name), [Markup(html.frame_table(name, table, {}))])


def _plot(figure: go.Figure, height: int = 380) -> Markup:
    figure.update_layout(template="plotly_white", height=height)
    config = {"displaylogo": False, "toImageButtonOptions": {"format": "svg"}}
    return Markup(
        figure.to_html(config, include_plotlyjs=False, full_html=False, default_height=height)
    )
