"""Tables and lists as HTML. The templates escape whatever they are given."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from ..analysis.comparison import BETTER, UNCLEAR, WORSE, p_text, signed
from ..analysis.summary import counts
from ..conventions import PRESETS, SWITCHES, Conventions
from ..engine.rows import Row, cut_short, is_best
from ..engine.sensitivity import CURRENT
from ..engine.summary import moves_visibly
from ..formatting import counted, shortened
from ..inputs.captions import Caption
from ..measures.names import describe, parse_measure
from . import export
from .query_view import Panel

if TYPE_CHECKING:
    from ..scoreboard import Scoreboard

# Gains and losses differ by shape, as not everyone sees their colours.
MARKS = {BETTER: "▲", WORSE: "▼", UNCLEAR: "●"}
_TEMPLATES = Path(__file__).with_name("templates")
_BESIDE = {"average=classes": "mean over classes", "folds=5": "five-fold mean"}
_MOST_ROWS = 200


@cache
def macros(template: str) -> Any:
    def one_line(name: str) -> str:
        return "".join(map(str.strip, (_TEMPLATES / name).read_text("utf-8").splitlines()))

    jinja = Environment(loader=FunctionLoader(one_line), autoescape=True, undefined=StrictUndefined)
    jinja.filters |= {"count": "{:,}".format, "counted": counted, "shortened": shortened}
    jinja.filters |= {"signed": signed, "p": p_text}
    jinja.tests |= {"missing": pd.isna}
    return jinja.get_template(f"{template}.html").module


def table_style() -> Markup:
    return Markup((_TEMPLATES / "tables.css").read_text("utf-8"))


def note_list(lines: Sequence[str]) -> str:
    return str(macros("tables").notes(lines))


def notebook_html(board: "Scoreboard") -> str:
    table = Markup(summary_table(board, False, False)), legend(board, False)
    return str(macros("tables").notebook(table_style(), *table, board.notes, board.signature))


def summary_table(board: "Scoreboard", percent: bool, intervals: bool = True) -> str:
    numbers = counts(board)
    rows = [
        {
            "system": row.system,
            "colour": board.styles[row.system].colour,
            "beside": _BESIDE.get(row.beside, row.beside),
            "arrow": row.arrow,
            "counts": own,
            "cells": [_cell(board, row, label, percent, intervals) for label in board.measures],
        }
        for row, own in zip(board.rows, numbers.to_numpy().tolist(), strict=True)
    ]
    tips = _tips(board.measures, board.rows[0].conventions)
    span = 2 if board.settings.direction == "both" else 1
    return str(macros("tables").summary(rows, tips, list(numbers), board.has_directions, span))


def legend(board: "Scoreboard", intervals: bool = True) -> str:
    """How to read the summary table."""
    changes = "".join(f", {key}={value}" for key, value in board.settings.changes)
    ties = (extremes for row in board.rows for extremes in row.result.ties.values())
    marked = (is_best(board.rows, row, label) for row in board.rows for label in board.measures)
    sentences = {
        f"Conventions: {board.rows[0].result.settings['preset']}{changes}.": True,
        "The best is in bold.": any(marked),
        "Median and mean rank count from 1.": any(parse_measure(m).is_rank for m in board.measures),
        "Brackets hold 95% intervals.": intervals,
        "Ties could move a value as far as shown.": any(map(moves_visibly, ties)),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _cell(
    board: "Scoreboard", row: Row, label: str, percent: bool, interval: bool
) -> dict[str, object]:
    measure, result = parse_measure(label), row.result

    def shown(value: float) -> str:
        return measure.format(value, percent)

    def rough(value: float) -> str:
        """With a decimal less, to fit under the figure."""
        decimals = min(len(shown(value).partition(".")[2]) - 1, 1 if measure.is_rank else 3)
        return _bare(f"{float(shown(value)):.{decimals}f}")

    details = []
    if depth := cut_short(result, label):
        tip = "Its lists end there, so this does not compare with a whole ranking."
        details.append((f"top {depth:,} only", tip))
    if interval and not math.isnan(result.intervals[label].low):
        low, high = result.intervals[label]
        tip = f"95% interval: from {shown(low)} to {shown(high)}."
        details.append((f"[{rough(low)}, {rough(high)}]", tip))
    if (ties := result.ties.get(label)) and moves_visibly(ties):
        least, most = map(shown, sorted([ties.worst, ties.best]))
        tip = (
            f"Over all orders of tied items: {least} to {most}; {shown(ties.expected)} on average."
        )
        if least != most:
            details.append((f"ties {_bare(least)}–{_bare(most)}", tip))
    return {
        "text": shown(result.means[label]),
        "best": is_best(board.rows, row, label),
        "spans": bool(measure.parts),
        "details": details,
    }


def _bare(text: str) -> str:
    return text[1:] if text.startswith("0.") else text


def _tips(labels: Iterable[str], conventions: Conventions) -> dict[str, str]:
    return {label: describe(label, conventions) for label in labels}


def settings_table(
    name: str, means: pd.DataFrame, settings: Iterable[str], conventions: Conventions, percent: bool
) -> str:
    """Some rows of :func:`explain`; a figure that equals the current one is greyed."""
    texts = {
        setting: [parse_measure(str(m)).format(value, percent) for m, value in row.items()]
        for setting, row in means.iterrows()
    }
    rows = [
        (
            setting.removeprefix("preset="),
            _meaning(setting),
            [
                (text, text == now and setting != CURRENT)
                for text, now in zip(texts[setting], texts[CURRENT], strict=True)
            ],
        )
        for setting in (CURRENT, *settings)
    ]
    return str(macros("tables").settings(name, rows, _tips(map(str, means), conventions)))


def _meaning(setting: str) -> str:
    key, _, value = setting.partition("=")
    if key == "preset":
        return PRESETS[value].purpose
    if key not in SWITCHES:
        return ""
    switch = SWITCHES[key]
    return f"{switch.question}: {switch.meanings[value]}" if switch.meanings else switch.question


def verdict_table(table: pd.DataFrame) -> str:
    """Rows of :func:`compare`: the words first, then the figures."""
    corrected = not table["p_adjusted"].equals(table["p_value"])
    return str(macros("tables").verdicts(table.to_dict("records"), MARKS, corrected))


def heading_of(column: object) -> str:
    """A column's name as a reader would write it."""
    name = str(column)
    return name.replace("_", " ").capitalize() if name.islower() else name


def frame_table(name: str, table: pd.DataFrame, headings: Mapping[str, str]) -> str:
    titles = [headings.get(str(column), heading_of(column)) for column in table]
    columns = list(zip(titles, export.numeric_columns(table), strict=True))
    cells = export.cells_of(table.head(_MOST_ROWS), {})
    return str(macros("tables").frame(name, columns, cells, len(table)))


def captioned(kind: str, name: str, caption: Caption, longest: int) -> str:
    """A query or a document, in a box with that ``kind`` as its class."""
    return str(macros("lists").boxed(kind, name, caption, longest))


def ranked_list(board: "Scoreboard", panel: Panel, label: str, first_rank: int) -> str:
    """What one system returned, under its value of a measure."""
    value, system = "not evaluated", panel.row.system
    if label in panel.values:
        value = f"{label} {parse_measure(label).format(panel.values[label])}"
    rows = list(zip(panel.table.to_dict("records"), panel.captions, strict=True))
    top, past = ([one for one in rows if one[0]["top"] == wanted] for wanted in (True, False))
    colour, missed = board.styles[system].colour, panel.table.attrs["missed"]
    lists = macros("lists")
    return str(
        lists.ranking(system, colour, value, panel.answer, top, past, missed, first_rank - 1)
    )
