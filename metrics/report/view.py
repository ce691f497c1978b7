"""What a reader has chosen to see of some results. Page, report and command all read it here.

A page, a link and a workspace hold choices as text by name. One that no longer applies, such as a
system that was removed, gives way to the usual one.
"""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..analysis import registry
from ..analysis.checkpoints import BEST
from ..analysis.comparison import baselines
from ..analysis.definition import Analysis, Focus
from ..analysis.layout import Layout, checkpoint_factors, filtered, values_of
from ..analysis.pivot import Key, Pivot, pivot_of
from ..analysis.reported import leaderboard
from ..charts.theme import styles_of
from ..engine.blocks import Progress
from ..engine.rows import Row
from ..errors import InputError
from ..inputs.factors import MEASURE, SYSTEM
from ..inputs.naming import SELECTED, names_in
from ..measures.names import parse_measure
from ..results import Results
from ..settings import Comparison
from ..statistics.paired import CORRECTIONS, TESTS
from .curve_figures import USUAL_CURVES

ALL_PAIRS = ""  # in place of a baseline
_MOST_USUAL = 6  # systems, whose curves can still be told apart


@dataclass(frozen=True)
class View:
    """What is left empty is the usual."""

    comparison: Comparison | None = None
    layout: Layout | None = None  # of the leaderboard, which then stands for the summary
    measure: str = ""  # that the sentences are about
    analyses: tuple[str, ...] = ()  # each perhaps with its number, as in depth=0.95
    slice_by: str = ""
    percent: bool = False
    digits: int | None = None
    ranks_from: int | None = None
    queries: tuple[str, ...] = ()  # to picture, in place of those that the choices pin
    note: str = ""  # the author's own paragraph
    choices: Mapping[str, str] = field(default_factory=dict)  # the rest, such as a focus

    @property
    def _of_analyses(self) -> Mapping[str, str]:
        """A grid's tabs are about a few of its systems, so the whole takes few of their choices."""
        if self.layout is None:
            return self.choices
        return {name: text for name, text in self.choices.items() if name == "slice"}

    def opened_analyses(self, board: Results) -> tuple[str, ...]:
        """Return those that the reader has picked or tuned, and that apply."""
        picked = picked_analyses(self._of_analyses)
        return tuple(a.name for a in picked if registry.is_applicable(board, a))

    def focus_of(self, board: Results, name: str) -> Focus:
        """Return what an analysis is to look at, as far as that was chosen."""
        analysis = registry.named(name)
        choices = self._of_analyses
        asked = (*analysis.per, *analysis.picks)
        focus = Focus(baseline=self._baseline(board, analysis))
        if analysis.number:
            focus = replace(focus, at=choices.get(f"{analysis.name}.at", ""))
        if "system" in asked and choices.keys() & {"row", "toward"}:
            row = row_of(choices, registry.scope_of(board, analysis, focus))
            focus = replace(focus, system=row.system, direction=row.direction)
        direction = choices.get("toward")
        by = choices.get(by_choice(analysis))
        if (direction or by) and "system" not in asked:
            worth = registry.worth_showing(board, analysis, focus.baseline)
            if "direction" in asked and direction in worth:
                focus = replace(focus, direction=direction)
            if by and by in worth.get(focus.direction or next(iter(worth), ""), ()):
                focus = replace(focus, by=by)
        if analysis.name == "slices" and self.slice_by:
            focus = replace(focus, by=self.slice_by)
        if "measure" in asked:
            wanted = [self.measure, *(self.layout.measures if self.layout else ())]
            offered = [label for label in wanted if label in analysis.measures(board)]
            focus = replace(focus, measure=next(iter(offered), ""))
        return focus

    def _baseline(self, board: Results, analysis: Analysis) -> str:
        if self.comparison is None:
            stored = self._of_analyses.get("baseline", "")
            return stored if stored in board.systems else ""
        if self.comparison.baseline is None:
            return board.systems[0] if analysis.has_baseline else ""
        return baselines(board, self.comparison.baseline)[0] or ""


def view_of(choices: Mapping[str, str], board: Results, as_grid: bool = False) -> View:
    view = View(
        measure=measure_of(choices, board),
        percent=choices.get("percent") == "1",
        ranks_from=first_rank_of(choices, board),
        note=choices.get("note", ""),
        choices=dict(choices),
    )
    if as_grid:
        return replace(view, layout=layout_of(choices, board))
    comparison = None if why_no_comparison(choices, board) else comparison_of(choices, board)
    return replace(view, comparison=comparison)


def picked_analyses(choices: Mapping[str, str]) -> list[Analysis]:
    touched = {name.partition(".")[0] for name in choices if "." in name}
    touched |= {"slices"} if "slice" in choices else set()
    titles = {choices.get("view"), choices.get("what_if")}
    return [a for a in registry.ANALYSES.values() if a.name in touched or a.title in titles]


def by_choice(analysis: Analysis) -> str:
    return "slice" if analysis.name == "slices" else f"{analysis.name}.by"


def first_rank_of(choices: Mapping[str, str], board: Results) -> int:
    return int(choices.get("from_one", str(int(board.of_runs))) == "1")


def row_of(choices: Mapping[str, str], board: Results) -> Row:
    """Return the chosen system and direction; or else the first in the chosen direction."""
    rows = {board.label(row): row for row in board.main_rows}
    label = choices.get("row", "")
    as_given = re.sub(r" \+ [^+,]*(?=,|$)", "", label)  # where its variant is not on offer
    directed = (row for row in board.main_rows if row.direction == choices.get("toward"))
    return rows.get(label) or rows.get(as_given) or next(directed, board.main_rows[0])


def comparison_of(choices: Mapping[str, str], board: Results) -> Comparison:
    def chosen(name: str, values: Sequence[str]) -> str:
        return choices[name] if choices.get(name) in values else values[0]

    baseline = chosen("baseline", [*board.systems, ALL_PAIRS]) or None
    return Comparison(baseline, chosen("test", [*TESTS]), chosen("correction", [*CORRECTIONS]))


def why_no_comparison(choices: Mapping[str, str], board: Results) -> str | None:
    if len(board.systems) < 2:
        return "Add a second system to see which is better, and on which queries."
    if not board.paired_measures:
        return "No measure has a value for every system."
    baseline = comparison_of(choices, board).baseline
    if not board.has_rivals(baseline):
        others = f"No other system has those of {baseline}" if baseline else "No two have the same"
        return f"Systems are compared only on the same queries and judgments. {others}."
    return None


def measure_of(
    choices: Mapping[str, str], board: Results, among: Sequence[str] | None = None
) -> str:
    """Return the chosen measure; once its K is gone, the same at the nearest K that there is."""
    offered = board.measures if among is None else among
    label = choices.get("measure", "")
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
        picked_on=measure_of(choices, board),
    )
    for name in board.factor_names:
        known = [*map(str, values_of(filtered(board, layout), name))]
        kept = names_in(choices, f"only.{name}", known) or names_in(choices, f"only.{name}", [BEST])
        if kept:
            layout = replace(layout, only=(*layout.only, (name, kept)))
    baseline = choices.get("against")
    if baseline and baseline in pivot_of(board, layout).row_titles:
        return replace(layout, baseline=baseline)
    return layout


def column_titles(pivot: Pivot) -> list[str]:
    return [" / ".join(titles) for titles in pivot.headings(True)]


def leaderboard_of(board: Results, view: View) -> Pivot:
    """Return it sorted as the reader chose: the best of a column first, and its gaps last."""
    pivot = leaderboard(board, view.layout or Layout())
    columns = dict(zip(column_titles(pivot), pivot.column_keys, strict=True))
    column = columns.get(view.choices.get("sort", ""))
    return pivot if column is None else replace(pivot, row_keys=_best_first(pivot, column))


def _best_first(pivot: Pivot, column: Key) -> list[Key]:
    def badness(row: Key) -> float:
        cell = pivot.cells.get((row, column))
        if cell is None or math.isnan(cell.mean):
            return math.inf
        return -parse_measure(cell.measure).sign * cell.mean

    return sorted(pivot.row_keys, key=badness)


def selected_results(
    choices: Mapping[str, str],
    board: Results,
    progress: Progress | None = None,
    layout: Layout | None = None,
) -> Results:
    """Return the systems that were picked in a grid, or else the usual, with curves and ranks."""
    names: Sequence[str] = names_in(choices, SELECTED, board.systems)
    names = names or _usual_selection(board, layout or layout_of(choices, board))
    sources = {name: board.sources[name] for name in names}
    few = board.changed(sources, progress, curves=USUAL_CURVES, ranks=True)
    few.styles = styles_of(few.systems)  # among all the systems, colours repeat
    return few


def _usual_selection(board: Results, layout: Layout) -> list[str]:
    """Return a system for each of the first column's best cells, at its best checkpoint."""
    checkpoints = [
        n for n in checkpoint_factors(filtered(board, layout)) if n not in dict(layout.only)
    ]
    pivot = pivot_of(board, replace(layout, baseline=None))
    has_methods = set(pivot.layout.rows) - {*checkpoints, SYSTEM}
    if checkpoints and has_methods and set(checkpoints).isdisjoint(layout.rows):
        only = (*layout.only, *((name, (BEST,)) for name in checkpoints))
        across = tuple(name for name in pivot.layout.columns or () if name not in checkpoints)
        pivot = pivot_of(board, replace(pivot.layout, columns=across, only=only))
    first = pivot.column_keys[0]
    best = _best_first(pivot, first)[:_MOST_USUAL]
    in_order = best if checkpoints and not pivot.picks else pivot.row_keys
    places = [(row, first) for row in in_order if row in best]
    if len(places) == 1:
        places = [(best[0], column) for column in pivot.column_keys]
    systems = (pivot.cells[place].systems[0] for place in places if place in pivot.cells)
    return list(dict.fromkeys(systems))[:_MOST_USUAL]
