"""One HTML file that holds a whole result, and needs no network."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ..io.files import File
from ..measures.curves import CURVES
from . import comparison_figures, export
from .board import Board
from .comparisons import by_gain
from .curve_figures import curve_figure, rank_figure
from .findings import Findings
from .html_lists import note_list, verdict_table
from .html_tables import legend, summary_table, table_style

_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b2430; background: #fff; max-width: 72rem; margin: 2rem auto; padding: 0 1.5rem; }
h2 { margin: 2.2rem 0 0.6rem; font-size: 1.25rem; }
summary { cursor: pointer; font-weight: 600; margin-top: 0.6rem; }
pre, code { white-space: pre-wrap; overflow-wrap: anywhere; font-size: 0.85rem; }
pre { background: #f4f6f9; padding: 0.8rem; border-radius: 6px; }
.aside { font-size: 0.88rem; opacity: 0.75; }
"""  # noqa: E501
_MOST_PAIRS = 6
_MOST_ROWS = 200


def html_report(findings: Findings, inputs: Sequence[File], command: str) -> str:
    title = escape(f"Rankscope: {', '.join(findings.board.systems)}")
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{_STYLE}{table_style()}</style><script>{get_plotlyjs()}</script></head>"
        f"<body><h1>{title}</h1>{''.join(_sections(findings, inputs, command))}</body></html>"
    )


def _sections(findings: Findings, inputs: Sequence[File], command: str) -> Iterator[str]:
    board = findings.board
    yield summary_table(board, findings.percent)
    yield f'<p class="aside">{escape(legend(board))}</p>'
    if findings.notes:
        yield f"<h2>Notes</h2>{note_list(findings.notes)}"
    yield from _comparisons(findings)

    request = replace(board.request, curves=board.request.curves or ("precision", "recall"))
    plotted = Board(board.sources, replace(request, ranks=True))
    for name in request.curves:
        yield f"<h2>{CURVES[name].title}</h2>{_plot(curve_figure(plotted, name, log_axis=True))}"
    for direction in board.directions:
        rows = list(plotted.rows_in(direction).values())
        figure = rank_figure(plotted, rows, findings.first_rank)
        yield f"<h2>Ranks{_toward(board, direction)}</h2>{_plot(figure, 300)}"
    for name, table in findings.more_tables.items():
        yield f"<h2>{name.replace('_', ' ').capitalize()}</h2>{_table(name, table)}"

    files = [(file.name, len(file.data), file.digest) for file in inputs]
    yield "<h2>How this was made</h2>"
    yield _table("inputs", pd.DataFrame(files, columns=["File", "Bytes", "SHA-256"]))
    yield f"<p><code>{escape(board.signature)}</code></p><pre>{escape(command)}</pre>"


def _toward(board: Board, direction: str) -> str:
    arrow = board.rows_in(direction)[board.systems[0]].source.arrow
    return f", {arrow}" * board.has_directions


def _comparisons(findings: Findings) -> Iterator[str]:
    board, table = findings.board, findings.comparisons
    if table is None or findings.contest is None:
        return
    labels = list(dict.fromkeys(table["measure"]))
    lead = board.leading_measure if board.leading_measure in labels else labels[0]
    for direction in board.directions:
        own = table[table["direction"] == direction]
        first = own[own["measure"] == lead]
        yield f"<h2>Comparison on {escape(lead)}{_toward(board, direction)}</h2>"
        yield verdict_table(first)
        yield f'<p class="aside">A {findings.contest.method}.</p>'
        for label in (label for label in labels if label != lead):
            verdicts = verdict_table(own[own["measure"] == label])
            yield f"<details><summary>{escape(label)}</summary>{verdicts}</details>"
        yield _plot(comparison_figures.interval_figure(first), 130 + 36 * len(first))
        for system, baseline in first[["system", "baseline"]].to_numpy()[:_MOST_PAIRS]:
            gains = by_gain(board, direction, baseline, system, lead)
            if len(gains):
                yield f"<h3>{escape(system)} against {escape(baseline)}</h3>"
                yield _plot(comparison_figures.difference_figure(gains, lead), 300)


def _plot(figure: go.Figure, height: int = 380) -> str:
    figure.update_layout(template="plotly_white", height=height)
    config = {"displaylogo": False, "toImageButtonOptions": {"format": "svg"}}
    return str(
        figure.to_html(config, include_plotlyjs=False, full_html=False, default_height=height)
    )


def _table(name: str, table: pd.DataFrame) -> str:
    kinds = ["" if number else ' class="words"' for number in export.numeric_columns(table)]

    def row(tag: str, cells: list[str]) -> str:
        inner = (f"<{tag}{kind}>{escape(c)}</{tag}>" for kind, c in zip(kinds, cells, strict=True))
        return f"<tr>{''.join(inner)}</tr>"

    body = "".join(row("td", cells) for cells in export.cells_of(table.head(_MOST_ROWS), {}))
    more = f'<p class="aside">The first {_MOST_ROWS} of {len(table):,} rows.</p>'
    return (
        f'<div class="scores"><table aria-label="{name}"><thead>{row("th", [*map(str, table)])}'
        f"</thead><tbody>{body}</tbody></table></div>{more * (len(table) > _MOST_ROWS)}"
    )
