"""Tables of means as HTML, with a tooltip on each measure."""

import math
from collections.abc import Iterable
from html import escape
from pathlib import Path

import pandas as pd

from ..conventions import PRESETS, SWITCHES, Conventions
from ..engine.sensitivity import CURRENT
from ..engine.summary import moves_visibly
from ..measures.names import describe, is_rsum
from .board import Board, Row
from .tables import counts_of, is_best, is_rank, shown
from .theme import colour_of

_BESIDE = {"average=classes": "mean over classes", "folds=5": "five-fold mean"}


def table_style() -> str:
    return Path(__file__).with_name("tables.css").read_text("utf-8")


def summary_table(board: Board, percent: bool, intervals: bool = True) -> str:
    both = board.request.direction == "both"
    heads = ["System", *(["Direction"] if board.has_directions else [])]
    counts = [counts_of(board, row) for row in board.rows]
    body = []
    for index, row in enumerate(board.rows):
        continues = both and index % 2 == 1
        span = ' rowspan="2"' if both else ""
        dot = f'<span class="dot" style="background:{colour_of(board, row.system)}"></span>'
        beside = (
            f"<small>{escape(_BESIDE.get(row.beside, row.beside))}</small>" if row.beside else ""
        )
        cells = (
            [] if continues else [f'<th scope="row"{span}>{dot}{escape(row.system)}{beside}</th>']
        )
        if board.has_directions:
            cells.append(f'<td class="words">{row.source.arrow}</td>')
        cells += [f'<td class="count">{number:,}</td>' for number in counts[index].values()]
        for label in board.measures:
            if not (is_rsum(label) and continues):
                figure = _figure(board, row, label, percent, intervals)
                cells.append(f"<td{span if is_rsum(label) else ''}>{figure}</td>")
        body.append(f"<tr>{''.join(cells)}</tr>")
    tallies = [name.title() for name in counts[0]]
    return _table("summary", heads, board.measures, board.rows[0].conventions, body, tallies)


def legend(board: Board, intervals: bool = True) -> str:
    """How to read the summary table."""
    changes = "".join(f", {key}={value}" for key, value in board.request.changes)
    ties = (extremes for row in board.rows for extremes in row.result.ties.values())
    sentences = {
        f"Conventions: {board.rows[0].result.settings['preset']}{changes}.": True,
        "The best is in bold.": len(board.systems) > 1,
        "Median and mean rank count from 1.": any(map(is_rank, board.measures)),
        "Brackets hold 95% intervals.": intervals,
        "Ties could move a value as far as shown.": any(map(moves_visibly, ties)),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _figure(board: Board, row: Row, label: str, percent: bool, interval: bool) -> str:
    text = shown(label, row.result.means[label], percent)
    text = f"<b>{text}</b>" if is_best(board, row, label) else f"<span>{text}</span>"
    if interval and not math.isnan(row.result.intervals[label].low):
        low, high = (shown(label, end, percent) for end in row.result.intervals[label])
        tip = f"95% interval: from {low} to {high}."
        low, high = (_rough(label, end, percent) for end in row.result.intervals[label])
        text += f'<small title="{tip}">[{low}, {high}]</small>'
    extremes = row.result.ties.get(label)
    if extremes and moves_visibly(extremes):
        low, high = (shown(label, v, percent) for v in sorted([extremes.worst, extremes.best]))
        expected = shown(label, extremes.expected, percent)
        if low != high:
            tip = f"Over all orders of tied items: from {low} to {high}, and {expected} on average."
            text += f'<small title="{tip}">ties {_bare(low)}–{_bare(high)}</small>'
    return text


def _rough(label: str, value: float, percent: bool) -> str:
    """With a decimal less and no leading zero, to fit under the figure."""
    text = shown(label, value, percent)
    decimals = min(len(text.partition(".")[2]) - 1, 1 if is_rank(label) else 3)
    return _bare(f"{float(text):.{decimals}f}")


def _bare(text: str) -> str:
    return text[1:] if text.startswith("0.") else text


def settings_table(
    name: str, means: pd.DataFrame, settings: Iterable[str], conventions: Conventions, percent: bool
) -> str:
    """Some rows of :func:`explain`; a figure that equals the current one is greyed."""
    labels = [str(label) for label in means]
    current = [shown(label, means.at[CURRENT, label], percent) for label in labels]  # type: ignore[arg-type]
    body = []
    for setting in (CURRENT, *settings):
        figures = [shown(label, means.at[setting, label], percent) for label in labels]  # type: ignore[arg-type]
        cells = [
            f'<td class="same">{text}</td>'
            if text == now and setting != CURRENT
            else f"<td>{text}</td>"
            for text, now in zip(figures, current, strict=True)
        ]
        title, meaning = escape(setting.removeprefix("preset=")), escape(_meaning(setting))
        head = f'<th scope="row">{title}<small>{meaning}</small></th>'
        body.append(f"<tr>{head}{''.join(cells)}</tr>")
    return _table(name, [name.capitalize()], labels, conventions, body)


def _meaning(setting: str) -> str:
    key, _, value = setting.partition("=")
    if key == "preset":
        return PRESETS[value].purpose
    if key not in SWITCHES:
        return ""
    switch = SWITCHES[key]
    return f"{switch.question}: {switch.meanings[value]}" if switch.meanings else switch.question


def _table(
    name: str,
    heads: list[str],
    labels: list[str],
    conventions: Conventions,
    body: list[str],
    counts: Iterable[str] = (),
) -> str:
    cells = [f'<th scope="col" class="words">{head}</th>' for head in heads]
    cells += [f'<th scope="col" class="count">{head}</th>' for head in counts]
    for label in labels:
        breakable = escape(label).replace("@", "<wbr>@").replace("Rank", "<wbr>Rank")
        tip = escape(describe(label, conventions))
        cells.append(f'<th scope="col"><abbr title="{tip}">{breakable}</abbr></th>')
    return (
        f'<div class="scores"><table aria-label="{name}"><thead><tr>{"".join(cells)}</tr></thead>'
        f"<tbody>{''.join(body)}</tbody></table></div>"
    )
