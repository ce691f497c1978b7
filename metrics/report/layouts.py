"""The leaderboard that the choices of a page, a link or a workspace ask for.

A choice that no longer applies, such as a factor that was renamed, gives way to the usual one.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ..analysis.pivot import Key, Layout, Pivot, filtered, pivot_of, values_of
from ..errors import InputError
from ..inputs.factors import MEASURE, SYSTEM
from ..measures.names import parse_measure
from ..results import Results

_MOST_USUAL = 6  # systems, whose curves can still be told apart


def spelled(names: Iterable[str]) -> str:
    """Several names as one choice. They are a user's, so they may hold any separator."""
    return json.dumps(list(names), ensure_ascii=False, separators=(",", ":"))


def names_in(choices: Mapping[str, str], choice: str, known: Iterable[str]) -> tuple[str, ...]:
    """The reverse of :func:`spelled`, without the names that are not ``known``."""
    try:
        names = json.loads(choices.get(choice, "[]"))
    except (ValueError, RecursionError):
        return ()
    offered = list(known)
    return tuple(dict.fromkeys(n for n in names if n in offered)) if isinstance(names, list) else ()


def measure_of(
    choices: Mapping[str, str], board: Results, among: Sequence[str] | None = None
) -> str:
    """The chosen measure; once its K is gone, the same measure at the nearest K that there is."""
    offered, label = board.measures if among is None else among, choices.get("measure", "")
    if label in offered:
        return label
    with suppress(InputError):  # a link may hold any text
        chosen = parse_measure(label)
        distances = {
            other.label: abs(other.k - chosen.k)
            for other in map(parse_measure, offered)
            if other.k is not None and chosen.k is not None
            if other.uncut_label == chosen.uncut_label
        }
        if distances:
            return min(distances, key=distances.__getitem__)
    return board.leading_measure


def layout_of(choices: Mapping[str, str], board: Results) -> Layout:
    more = names_in(choices, "also", board.measures)
    chosen = {measure_of(choices, board), *more}
    measures = tuple(label for label in board.measures if label in chosen)
    factors = [*board.factor_names, *([MEASURE] if len(measures) > 1 else [])]
    rows = names_in(choices, "rows", factors)
    free = [name for name in factors if name not in (rows or [SYSTEM])]
    layout = Layout(
        rows,
        names_in(choices, "columns", free) if "columns" in choices else None,
        measures,
        average_directions=choices.get("average_directions") == "1",
        mean_over_datasets=choices.get("dataset_mean") != "0",
    )
    for name in board.factor_names:
        known = map(str, values_of(filtered(board, layout), name))
        if kept := names_in(choices, f"only.{name}", known):
            layout = replace(layout, only=(*layout.only, (name, kept)))
    baseline = choices.get("against")
    if baseline and baseline in pivot_of(board, layout).row_titles:
        return replace(layout, baseline=baseline)
    return layout


def column_titles(pivot: Pivot) -> list[str]:
    return [" / ".join(titles) for titles in pivot.headings(True)]


def sorted_by(pivot: Pivot, title: str | None) -> Pivot:
    """With the best of that column first, and its gaps last."""
    column = dict(zip(column_titles(pivot), pivot.column_keys, strict=True)).get(title or "")
    return pivot if column is None else replace(pivot, row_keys=_best_first(pivot, column))


def _best_first(pivot: Pivot, column: Key) -> list[Key]:
    def badness(row: Key) -> float:
        cell = pivot.cells.get((row, column))
        if cell is None or math.isnan(cell.mean):
            return math.inf
        return -parse_measure(cell.measure).sign * cell.mean

    return sorted(pivot.row_keys, key=badness)


def usual_selection(pivot: Pivot) -> list[str]:
    """A few systems worth a closer look: one for each of the first column's best cells."""
    first = pivot.column_keys[0]
    best = _best_first(pivot, first)[:_MOST_USUAL]
    places = [(row, first) for row in pivot.row_keys if row in best]
    if len(places) == 1:
        places = [(best[0], column) for column in pivot.column_keys]
    systems = (pivot.cells[place].systems[0] for place in places if place in pivot.cells)
    return list(dict.fromkeys(systems))[:_MOST_USUAL]
