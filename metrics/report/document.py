"""One HTML file that holds a whole result, and needs no network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from ..analysis import registry
from ..analysis.comparison import by_gain
from ..analysis.definition import FindingTable
from ..analysis.pivot import Pivot
from ..formatting import pluralize, preview_list, printable
from ..measures.curves import CURVES
from ..measures.names import parse_measure
from . import html
from .comparison_figures import difference_figure, interval_figure
from .curve_figures import USUAL_CURVES, curve_figure, rank_figure
from .decision import decision_of
from .findings import MOST_ROWS, finding_table
from .gallery import gallery
from .grid_slices import slice_sheets
from .paper_figures import usual_curve
from .paper_tables import difference_sheet, pivot_sheet
from .recipe import command_for
from .report import Report
from .sheet import frame_sheet, heading_of
from .writers import macros, table_style, to_html

_MOST_PAIRS = 6
_MOST_NAMED = 6


@dataclass(frozen=True)
class _Section:
    title: str
    blocks: list[Markup]
    sentence: str = ""
    folded: dict[str, Markup] = field(default_factory=dict)


def html_document(report: Report) -> str:
    from plotly.offline import get_plotlyjs

    asked = report.view
    report = replace(report.in_full(), enough_rows=MOST_ROWS)
    board = report.board
    command = command_for(board, replace(asked, layout=report.view.layout))
    files = board.inputs.files() if board.inputs else []
    listed = pd.DataFrame(
        [(file.name, len(file.data), file.digest) for file in files],
        columns=["File", "Bytes", "SHA-256"],
    )
    named = len(board.systems) <= _MOST_NAMED
    title = ", ".join(board.systems) if named else pluralize(len(board.systems), "system")
    if pivot := report.pivot:
        summary = to_html(pivot_sheet(pivot, asked.percent, asked.digits), "leaderboard")
        bold = ["The best is in bold."] if any(cell.best for cell in pivot.cells.values()) else []
        legend = " ".join([*pivot.legend(), *bold])
        sections = [*_of_a_grid(report, pivot)]
    else:
        summary = Markup(html.summary_table(board, report.view.percent))
        legend = html.legend(board)
        sections = [
            *_comparisons(report),
            *_plots(report),
            *_analyses(report, report.view.analyses),
        ]
    if report.cards:
        cards = Markup('<div class="gallery">{}</div>').format(gallery(report.cards))
        sections.insert(0, _Section("Examples", [cards]))
    sections += [
        _Section(heading_of(name), [finding_table(board, FindingTable(name, data))])
        for name, data in report.more_tables.items()
    ]
    return str(
        macros("report").report(
            title=f"Rankscope: {title}",
            style=table_style(),
            plotly=Markup(get_plotlyjs()),
            headline=Markup(html.headline(report.headlines) + html.meaning(report.meaning)),
            note=[
                printable(" ".join(text.split()))
                for text in asked.note.split("\n\n")
                if text.strip()
            ],
            decision=None if pivot else decision_of(report),
            summary=summary,
            is_long=len(board.rows) > _MOST_NAMED,
            legend=legend,
            warnings=[note.worded(report.wording) for note in report.notes if note.is_warning],
            lines=[note.worded(report.wording) for note in report.notes if not note.is_warning],
            sections=sections,
            files=to_html(frame_sheet(listed), "inputs") if files else "",
            signature=board.signature,
            command=command,
        )
    )


def _of_a_grid(report: Report, pivot: Pivot) -> Iterator[_Section]:
    """What holds a row for each file is folded away."""
    board = report.board
    if pivot.test:
        sentence = f"Each cell less the baseline's, with its p: {pivot.test}."
        table = to_html(difference_sheet(pivot), "comparison")
        yield _Section(f"Comparison with {pivot.layout.baseline}", [table], sentence)
    names = board.settings.curves or [usual_curve(board)]
    curves = board.with_curves(names, board.settings.bands)
    for name in names:
        figure = curve_figure(curves, name, log_axis=True, layout=report.view.layout)
        yield _Section(CURVES[name].title, [_plot(figure)])
    if "slices" in report.view.analyses:
        slices = report.analysed["slices"][0]["slices"]
        tables = {title: to_html(s, "slices") for title, s in slice_sheets(slices, pivot).items()}
        label = slices["measure"].iat[0]
        if len(tables) == 1:
            yield _Section("Slices", [*tables.values()], f"{label}, {next(iter(tables))}.")
        else:
            yield _Section("Slices", [], f"{label} in each slice of the queries.", tables)
    yield from _analyses(report, [name for name in report.view.analyses if name != "slices"])
    if closer := report.closer_look():
        systems = preview_list(closer.board.systems, _MOST_NAMED)
        for section in _analyses(closer, closer.view.analyses):
            yield replace(section, title=f"{section.title}, for {systems}")
    folded = {
        "The means, with their intervals": Markup(html.summary_table(board, report.view.percent))
    }
    if report.comparisons is not None and report.view.comparison:
        for label in pivot.layout.measures:
            if len(of_measure := report.comparisons[report.comparisons["measure"] == label]):
                folded[f"{label}, by a {report.view.comparison.method}"] = Markup(
                    html.verdict_table(of_measure)
                )
    yield _Section("Each system", [], html.legend(board), folded)


def _toward(report: Report, direction: str) -> str:
    arrow = next(iter(report.board.rows_in(direction).values())).arrow
    return f", {arrow}" if report.board.has_directions else ""


def _comparisons(report: Report) -> Iterator[_Section]:
    board, table = report.board, report.comparisons
    if table is None or report.view.comparison is None:
        return
    labels = list(dict.fromkeys(table["measure"]))
    lead = next(m for m in (report.view.measure, board.leading_measure, *labels) if m in labels)
    for direction in board.directions:
        of_direction = table[table["direction"] == direction]
        results = board.results(direction)
        verdicts = {
            m: Markup(html.verdict_table(of_direction[of_direction["measure"] == m]))
            for m in labels
        }
        first = of_direction[of_direction["measure"] == lead]
        blocks = [verdicts.pop(lead), _plot(interval_figure(first), 130 + 36 * len(first))]
        title = f"Comparison on {lead}{_toward(report, direction)}"
        yield _Section(title, blocks, f"A {report.view.comparison.method}.", verdicts)
        words = ""
        if len(first) > _MOST_PAIRS:
            words = f"One of the {_MOST_PAIRS} greatest gains among {len(first):,} pairs."
            first = first.sort_values("difference", ascending=parse_measure(lead).sign < 0)
        for system, baseline in first[["system", "baseline"]].to_numpy()[:_MOST_PAIRS]:
            if len(gains := by_gain(results[baseline], results[system], lead)):
                title = f"{system} against {baseline}{_toward(report, direction)}"
                yield _Section(title, [_plot(difference_figure(gains, lead), 300)], words)


def _plots(report: Report) -> Iterator[_Section]:
    board = report.board.changed(curves=report.board.settings.curves or USUAL_CURVES, ranks=True)
    for name in board.settings.curves:
        yield _Section(CURVES[name].title, [_plot(curve_figure(board, name, log_axis=True))])
    for direction in board.directions:
        figure = rank_figure(board, list(board.rows_in(direction).values()), report.first_rank)
        yield _Section(f"Ranks{_toward(report, direction)}", [_plot(figure, 300)])


def _analyses(report: Report, names: Sequence[str]) -> Iterator[_Section]:
    for name in names:
        finding = report.finding(name)
        plots = {name: _plot(draw()) for name, draw in finding.figures.items()}
        first = [plots.pop(next(iter(plots)))] if plots else []
        folded = {f"Plot: {heading_of(name)}": plot for name, plot in plots.items()}
        described = {table.name: table for table in finding.tables}
        for key, data in report.analysed[name][0].items():
            table = described.get(key, FindingTable(key, data))
            caption = macros("tables").aside(table.caption)
            folded[table.title or "The numbers"] = (
                finding_table(report.board, table, data) + caption
            )
        sentence = f"{finding.sentence} {finding.detail}".strip()
        yield _Section(registry.named(name).title, first, sentence, folded)


def _plot(figure: go.Figure, height: int = 380) -> Markup:
    height = figure.layout.height or height
    figure.update_layout(template="plotly_white", height=height)
    config = {"displaylogo": False, "toImageButtonOptions": {"format": "svg"}}
    return Markup(
        figure.to_html(config, include_plotlyjs=False, full_html=False, default_height=height)
    )
