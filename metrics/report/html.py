"""Tables and lists as HTML. The templates escape whatever they are given."""

import math
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd
from markupsafe import Markup

from ..analysis.headline import Headline, headlines
from ..analysis.pivot import figure_text
from ..analysis.reported import by_method
from ..analysis.summary import counts
from ..analysis.working import mean_of, working_of
from ..conventions import PRESETS, SWITCHES, Conventions, in_words
from ..engine.rows import Row, cut_short
from ..engine.sensitivity import CURRENT
from ..engine.summary import moves_visibly
from ..formatting import pluralize
from ..inputs.captions import Caption
from ..inputs.reported import ON_REPORTED, REPORTED, ReportedRow
from ..measures.names import describe, parse_measure
from ..results import Results
from .query_view import Panel, whole_lists
from .sheet import GAP, MARKS, Column, Entry, Sheet
from .table_view import TableView, best_first
from .writers import macros, table_style, to_html

_BESIDE = {"average=classes": "mean over classes", "folds=5": "five-fold mean"}


def note_list(lines: Sequence[str]) -> str:
    return str(macros("tables").notes(lines))


def headline(lines: Sequence[Headline]) -> str:
    return str(macros("tables").headline(lines))


def meaning(words: str) -> str:
    return str(Markup('<div class="meaning">{}</div>').format(words))


def early_table(board: Results, percent: bool, later: Sequence[str]) -> str:
    """Return the means that are known before the ``later`` ones."""
    coming = f"Still to come: {', '.join([*later, 'the ranks'])} and the curves."
    aside = macros("tables").aside(f"{coming} {legend(board, False)}")
    return summary_table(board, percent, False) + str(aside)


def notebook_html(board: Results) -> str:
    top = Markup(headline([] if board.is_grid else headlines(board)))
    table = top + Markup(summary_table(board, False, False)), legend(board, False)
    notes = [f"Warning: {note}" if note.is_warning else note for note in board.notes]
    return str(macros("tables").notebook(table_style(), *table, notes, board.signature))


def summary_table(
    board: Results, percent: bool, intervals: bool = True, view: TableView | None = None
) -> str:
    """Without ``intervals``, they and the ranges over ties come on hover."""
    labels = view.measures if view else board.measures
    numbers = counts(board)
    if view and _query_counts(board):
        numbers = numbers.drop(columns="queries", errors="ignore")
    rows: list[dict[str, object]] = [
        {
            "system": row.system,
            "style": board.styles[row.system],
            "beside": _BESIDE.get(row.beside, row.beside),
            "arrow": row.arrow,
            "counts": row_counts,
            "cells": [
                _cell(board, row, label, percent, intervals)
                | {"bar": _bar(board, row, label) if view and label == view.main else None}
                for label in labels
            ],
        }
        for row, row_counts in zip(board.rows, numbers.to_numpy().tolist(), strict=True)
    ]
    span = 2 if board.settings.direction == "both" else 1
    if view and view.is_sorted:
        rows = [rows[at] for at in best_first(board, view.main, span)]
    rows += _reported_rows(board, labels, percent, len(numbers.columns))
    tips = _tips(labels, board.rows[0].conventions)
    return str(
        macros("tables").summary(rows, tips, list(numbers), board.has_directions, span, view)
    )


def _reported_rows(
    board: Results, labels: Sequence[str], percent: bool, counts: int
) -> Iterator[dict[str, object]]:
    def cell(row: ReportedRow | None, label: str) -> dict[str, object]:
        text = figure_text(label, row.mean(label), percent, None) if row else ""
        return {
            "text": text or GAP,
            "best": row in board.best[label],
            "spans": bool(parse_measure(label).parts),
            "tip": "As published.",
            **dict.fromkeys(("unsure", "details", "bar"), ()),
        }

    for title, rows in by_method(board).items():
        for row, direction in zip(rows, board.directions, strict=True):
            yield {
                "system": title,
                "style": None,
                "beside": REPORTED,
                "arrow": next(iter(board.rows_in(direction).values())).arrow,
                "counts": [None] * counts,
                "cells": [cell(row, label) for label in labels],
            }


def _query_counts(board: Results) -> str:
    """Return the number of queries in words, unless it varies or some are left out."""
    sizes = dict.fromkeys((row.direction, row.result.queries) for row in board.rows)
    if len(sizes) > len(board.directions) or list(counts(board)) != ["queries"]:
        return ""
    *first, last = dict.fromkeys(size for _, size in sizes)
    return " and ".join([*(f"{size:,}" for size in first), pluralize(last, "query")])


def short_signature(board: Results) -> str:
    """Return the preset, and what differs from it."""
    first = board.rows[0]
    preset = first.result.settings["preset"]
    base = PRESETS[preset].conventions.spelled()
    changes = [in_words(k, v) for k, v in first.conventions.spelled().items() if v != base[k]]
    return " ".join(f"{piece}." for piece in (f"Preset {preset}", *changes))


def legend(board: Results, intervals: bool = True, view: TableView | None = None) -> str:
    """Return how to read the summary table."""
    labels = view.measures if view else board.measures
    queries = _query_counts(board)
    cells = [(row, label) for row in board.rows for label in labels]
    ties = (row.result.ties[label] for row, label in cells if label in row.result.ties)
    sentences = {
        f"{queries}.": view and queries,
        short_signature(board): not view or board.settings.changes,
        "The best is in bold.": not view and any(board.best[label] for label in labels),
        "Mean and median rank count from 1.": any(parse_measure(label).is_rank for label in labels),
        "Brackets hold 95% intervals.": intervals,
        "Ties could move a value as far as shown.": intervals and any(map(moves_visibly, ties)),
        f"Reported rows {ON_REPORTED}": board.reported,
        "† Ties could change who leads.": any(board.unsure[label] for label in labels),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _bar(board: Results, row: Row, label: str) -> float | None:
    """Return the length of a mean's bar, as a share of the longest."""
    means = [mean for other in board.rows if not math.isnan(mean := other.result.means[label])]
    value = row.result.means[label]
    return value / max(means) if parse_measure(label).sign > 0 and value > 0 else None


def _cell(board: Results, row: Row, label: str, percent: bool, interval: bool) -> dict[str, object]:
    measure = parse_measure(label)
    result = row.result

    def shown(value: float) -> str:
        return measure.format(value, percent)

    def rough(value: float) -> str:
        """Write it with a decimal less, to fit under the figure."""
        decimals = min(len(shown(value).partition(".")[2]) - 1, 1 if measure.is_rank else 3)
        return _bare(figure_text(label, value, percent, decimals))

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
        "best": row in board.best[label],
        "unsure": row in board.unsure[label],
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
    """Return some rows of :func:`explain`; a figure that equals the current one is greyed."""
    texts = {
        setting: [parse_measure(str(m)).format(value, percent) for m, value in row.items()]
        for setting, row in means.iterrows()
    }
    rows = []
    for setting in (CURRENT, *settings):
        figures = (
            Entry(text, is_faint=text == now and setting != CURRENT)
            for text, now in zip(texts[setting], texts[CURRENT], strict=True)
        )
        rows.append([Entry(_title(setting), detail=_meaning(setting)), *figures])
    measures = (Column([str(label)], tip=describe(str(label), conventions)) for label in means)
    return to_html(Sheet([Column([name.capitalize()], "l"), *measures], rows, stubs=1), name)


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
    """Return rows of :func:`compare`: the words first, then the figures."""
    corrected = not table["p_adjusted"].equals(table["p_value"])
    return str(macros("tables").verdicts(table.to_dict("records"), MARKS, corrected))


def captioned(kind: str, name: str, caption: Caption, longest: int) -> str:
    """Return a query or a document, in a box with that ``kind`` as its class."""
    return str(macros("lists").boxed(kind, name, caption, longest))


def ranked_list(board: Results, query: str, panel: Panel, label: str, title: str = "") -> Markup:
    """Return what one system returned, with a line at the measure's cut, and then the working."""
    measure = parse_measure(label)
    has_value = not math.isnan(panel.values.get(label, math.nan))
    value = f"{label} {measure.format(panel.values[label])}" if has_value else "not evaluated"
    rows = list(zip(panel.table.to_dict("records"), panel.captions, strict=True))
    top, past = ([pair for pair in rows if pair[0]["top"] == wanted] for wanted in (True, False))
    colour = None if title else board.styles[panel.row.system].colour
    source = panel.row.source
    lists = macros("lists")
    listed = lists.ranking(
        title or panel.row.system,
        "Distance" if source.lower_is_better else "Score",
        top,
        past,
        panel.table.attrs["missed"],
        measure.k if measure.is_cut else None,
        source.grades.tolist() not in ([], [1]),
    )
    working = lists.working(*working_of(panel.row, query, label, panel.table))
    if not title:  # titled lists stand side by side, under one mean
        working += _mean_working(panel.row, label)
    heading = lists.heading(title or panel.row.system, colour, value, panel.answer)
    return Markup(heading + lists.abreast([listed, working], "worked"))


def _mean_working(row: Row, label: str) -> Markup:
    return Markup(macros("lists").working([], [mean_of(row, label)], "mean"))


def whole_working(board: Results, row: Row, label: str) -> Markup:
    """Return each query's list and working side by side, and then their mean."""
    lists = whole_lists(board, row)
    cards = [ranked_list(board, query, panel, label, title) for query, title, panel in lists]
    mean = _mean_working(row, label) if len(cards) > 1 else Markup()
    return mean + Markup(macros("lists").abreast(cards))
