"""Tables and lists as HTML. The templates escape whatever they are given."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from ..analysis.comparison import BETTER, UNCLEAR, WORSE, p_text, signed
from ..analysis.headline import Headline, headlines
from ..analysis.summary import counts
from ..conventions import PRESETS, SWITCHES, Conventions, in_words
from ..engine.rows import Row, cut_short, is_best, ties_could_unseat
from ..engine.sensitivity import CURRENT
from ..engine.summary import moves_visibly
from ..formatting import pluralize, shortened
from ..inputs.captions import Caption
from ..measures.names import describe, parse_measure
from ..results import Results
from . import export
from .query_view import Panel
from .table_view import TableView, best_first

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
    jinja.filters |= {"count": "{:,}".format, "pluralize": pluralize, "shortened": shortened}
    jinja.filters |= {"signed": signed, "p": p_text}
    jinja.tests |= {"missing": pd.isna}
    return jinja.get_template(f"{template}.html").module


def table_style() -> Markup:
    return Markup((_TEMPLATES / "tables.css").read_text("utf-8"))


def note_list(lines: Sequence[str]) -> str:
    return str(macros("tables").notes(lines))


def headline(lines: Sequence[Headline]) -> str:
    return str(macros("tables").headline(lines))


def notebook_html(board: Results) -> str:
    top = Markup(headline([] if board.is_grid else headlines(board)))
    table = top + Markup(summary_table(board, False, False)), legend(board, False)
    notes = [f"Warning: {note}" if note.is_warning else note for note in board.notes]
    return str(macros("tables").notebook(table_style(), *table, notes, board.signature))


def summary_table(
    board: Results, percent: bool, intervals: bool = True, view: TableView | None = None
) -> str:
    """Without ``intervals``, they and the ranges over ties come on hover."""
    labels, numbers = view.measures if view else board.measures, counts(board)
    if view and _query_counts(board):
        numbers = numbers.drop(columns="queries", errors="ignore")
    rows = [
        {
            "system": row.system,
            "style": board.styles[row.system],
            "beside": _BESIDE.get(row.beside, row.beside),
            "arrow": row.arrow,
            "counts": own,
            "cells": [
                _cell(board, row, label, percent, intervals)
                | {"bar": _bar(board, row, label) if view and label == view.main else None}
                for label in labels
            ],
        }
        for row, own in zip(board.rows, numbers.to_numpy().tolist(), strict=True)
    ]
    span = 2 if board.settings.direction == "both" else 1
    if view and view.is_sorted:
        rows = [rows[at] for at in best_first(board, view.main, span)]
    tips = _tips(labels, board.rows[0].conventions)
    return str(
        macros("tables").summary(rows, tips, list(numbers), board.has_directions, span, view)
    )


def _query_counts(board: Results) -> str:
    """In words, unless they differ between systems, or some were left out."""
    sizes = dict.fromkeys((row.direction, row.result.queries) for row in board.rows)
    if len(sizes) > len(board.directions) or list(counts(board)) != ["queries"]:
        return ""
    *first, last = dict.fromkeys(size for _, size in sizes)
    return " and ".join([*(f"{size:,}" for size in first), pluralize(last, "query")])


def short_signature(board: Results) -> str:
    """The preset, and what differs from it."""
    first = board.rows[0]
    preset = first.result.settings["preset"]
    base = PRESETS[preset].conventions.spelled()
    changes = [in_words(k, v) for k, v in first.conventions.spelled().items() if v != base[k]]
    return " ".join(f"{piece}." for piece in (f"Preset {preset}", *changes))


def legend(board: Results, intervals: bool = True, view: TableView | None = None) -> str:
    """How to read the summary table."""
    labels, queries = view.measures if view else board.measures, _query_counts(board)
    cells = [(row, label) for row in board.rows for label in labels]
    ties = (row.result.ties[label] for row, label in cells if label in row.result.ties)
    sentences = {
        f"{queries}.": view and queries,
        short_signature(board): not view or board.settings.changes,
        "The best is in bold.": not view and any(is_best(board.rows, *cell) for cell in cells),
        "Ranks count from 1.": any(parse_measure(label).is_rank for label in labels),
        "Brackets hold 95% intervals.": intervals,
        "Ties could move a value as far as shown.": intervals and any(map(moves_visibly, ties)),
        "† Ties could change who leads.": any(ties_could_unseat(board.rows, *c) for c in cells),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _bar(board: Results, row: Row, label: str) -> float | None:
    """The length of a mean's bar, as a share of the longest."""
    means = [mean for other in board.rows if not math.isnan(mean := other.result.means[label])]
    own = row.result.means[label]
    return own / max(means) if parse_measure(label).sign > 0 and own > 0 else None


def _cell(board: Results, row: Row, label: str, percent: bool, interval: bool) -> dict[str, object]:
    measure, result = parse_measure(label), row.result

    def shown(value: float) -> str:
        return measure.format(value, percent)

    def rough(value: float) -> str:
        """With a decimal less, to fit under the figure."""
        decimals = min(len(shown(value).partition(".")[2]) - 1, 1 if measure.is_rank else 3)
        return _bare(f"{float(shown(value)):.{decimals}f}")

    warnings, ranges, tips = [], [], []
    if depth := cut_short(result, label):
        warnings.append(f"top {depth:,} only")
        tips.append("Its lists end there, so this does not compare with a whole ranking.")
    if not math.isnan(result.intervals[label].low):
        low, high = result.intervals[label]
        ranges.append(f"[{rough(low)}, {rough(high)}]")
        tips.append(f"95% interval: from {shown(low)} to {shown(high)}.")
    if (ties := result.ties.get(label)) and moves_visibly(ties):
        least, most = map(shown, sorted([ties.worst, ties.best]))
        if least != most:
            ranges.append(f"ties {_bare(least)}–{_bare(most)}")
            average = shown(ties.expected)
            tips.append(f"Over all orders of tied items: {least} to {most}; {average} on average.")
    return {
        "text": shown(result.means[label]),
        "best": is_best(board.rows, row, label),
        "unsure": ties_could_unseat(board.rows, row, label),
        "spans": bool(measure.parts),
        "details": warnings + ranges if interval else warnings,
        "tip": " ".join(tips),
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
            _title(setting),
            _meaning(setting),
            [
                (text, text == now and setting != CURRENT)
                for text, now in zip(texts[setting], texts[CURRENT], strict=True)
            ],
        )
        for setting in (CURRENT, *settings)
    ]
    return str(macros("tables").settings(name, rows, _tips(map(str, means), conventions)))


def _title(setting: str) -> str:
    key, _, value = setting.partition("=")
    return in_words(key, value) if key in SWITCHES else setting.removeprefix("preset=")


def _meaning(setting: str) -> str:
    key, _, value = setting.partition("=")
    if key == "preset":
        return PRESETS[value].purpose
    if key not in SWITCHES:
        return ""
    switch = SWITCHES[key]
    meaning = f"{switch.question}: {switch.meanings[value]}" if switch.meanings else switch.question
    return f"{meaning} ({setting})"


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


def ranked_list(board: Results, panel: Panel, label: str, first_rank: int) -> str:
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
