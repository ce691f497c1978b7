"""The leaderboard: a measure by some factors down and others across, as a mean over the rest."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import pandas as pd

from ..engine.rows import Contender, FactorKinds, Row, best_among, cut_short, score_of
from ..errors import InputError
from ..formatting import pluralize, preview_list, quoted
from ..inputs.factors import DIRECTION, MEASURE, SYSTEM, Value, title_of
from ..inputs.reported import ON_REPORTED, REPORTED
from ..measures.names import parse_measure
from ..notes import Note
from ..results import Results
from ..statistics.intervals import ALPHA
from ..statistics.paired import holm
from .cells import (
    Experiment,
    Place,
    cell_mean,
    cell_test,
    lacking_datasets,
    lacking_in_columns,
    lacking_in_margins,
    missing_seeds,
    needed_factors,
    seed_means,
)
from .checkpoints import at_best
from .comparison import BETTER, UNCLEAR, WORSE
from .layout import Layout, best_of, completed, filtered, picking_measure, values_of, varying

Key = tuple[Value, ...]
BOTH = "both"  # in place of a direction, for a sum over them
_MOST_PANELS_ACROSS = 4
_MOST_NAMED = 8  # experiments in one note


@dataclass(frozen=True)
class Cell:
    measure: str
    rows: tuple[Row, ...]
    mean: float  # NaN where something is lacking
    std: float  # NaN for a single value
    task: Hashable  # equal for cells that compare
    judged_by: Hashable  # equal also where only some answered queries or a list's length differ
    lacking: tuple[Experiment, ...] = ()  # without which its mean would not compare
    best: bool = False
    outcome: str = ""  # better or worse than the baseline, by more than chance
    difference: float = math.nan  # from the baseline
    p_value: float = math.nan  # of that, corrected

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(row.system for row in self.rows))

    def figures(self, percent: bool = False, digits: int | None = None) -> tuple[str, str]:
        """Return the mean and the deviation as text; each empty where there is none."""
        mean, std = (figure_text(self.measure, v, percent, digits) for v in (self.mean, self.std))
        return mean, std


def figure_text(label: str, value: float, percent: bool, digits: int | None) -> str:
    """Return a value as text, which is empty for NaN."""
    measure = parse_measure(label)
    if math.isnan(value) or digits is None:
        return "" if math.isnan(value) else measure.format(value, percent)
    return f"{value * (100 if percent and measure.is_share else 1):.{digits}f}"


@dataclass(frozen=True)
class Pivot:
    layout: Layout  # with nothing left empty
    row_keys: list[Key]
    column_keys: list[Key]
    cells: dict[tuple[Key, Key], Cell]  # a gap has none
    averaged: list[str]  # the factors that vary within a cell
    titles: dict[Value, str] = field(default_factory=dict)  # of the directions
    margin: str | None = None  # stands in place of a dataset for the mean over them, if any does
    test: str = ""  # how the cells were held against the baseline
    notes: list[str] = field(default_factory=list)
    picks: dict[Key, dict[str, Value]] = field(default_factory=dict)  # each row's best values
    reported: dict[Key, str] = field(default_factory=dict)  # the rows of published figures, named

    def title(self, factor: str, value: Value) -> str:
        """Return a factor's value as a heading."""
        if factor == DIRECTION:
            return self.titles.get(value, str(value))
        return title_of(factor, value)

    def cell_title(self, place: tuple[Key, Key]) -> str:
        names = (*self.layout.rows, *(self.layout.columns or ()))
        return " / ".join(map(self.title, names, (*place[0], *place[1])))

    def what_it_lacks(self, cell: Cell) -> str:
        titles = (" at ".join(self.title(*pair) for pair in values) for values in cell.lacking)
        return preview_list(titles, 3)

    def headings(self, across: bool) -> list[list[str]]:
        """Return for each row, or each column, its title under each factor."""
        factors, keys = (
            (self.layout.columns, self.column_keys) if across else (self.layout.rows, self.row_keys)
        )
        return [[*map(self.title, factors or (), key)] or [self.layout.measures[0]] for key in keys]

    @property
    def kinds(self) -> FactorKinds:
        return next(cell.rows[0] for cell in self.cells.values() if cell.rows).kinds

    @property
    def picked(self) -> list[str]:
        """The factors of which each row has its best value."""
        return list(next(iter(self.picks.values()), ()))

    @property
    def hidden_picks(self) -> list[str]:
        """Those of them that no heading shows."""
        shown = (*self.layout.rows, *(self.layout.columns or ()))
        return [name for name in self.picked if name not in shown]

    def picks_of(self, row: Key) -> list[str]:
        """Return a row's values of those factors."""
        return [str(self.picks.get(row, {}).get(name, "")) for name in self.hidden_picks]

    @property
    def own_titles(self) -> list[str]:
        """Those of the rows that were evaluated here."""
        titles = zip(self.row_keys, self.row_titles, strict=True)
        return [title for key, title in titles if key not in self.reported]

    @property
    def row_titles(self) -> list[str]:
        return [" / ".join(titles) for titles in self.headings(False)]

    @property
    def rows(self) -> list[Row]:
        """Those of the scoreboard that it is made of."""
        return list(dict.fromkeys(row for cell in self.cells.values() for row in cell.rows))

    def frame(self, value: str = "mean") -> pd.DataFrame:
        numbers = [
            [getattr(self.cells.get((row, column)), value, math.nan) for column in self.column_keys]
            for row in self.row_keys
        ]
        across = self.layout.columns
        columns = _index(self.column_keys, across) if across else pd.Index(self.layout.measures)
        return pd.DataFrame(numbers, _index(self.row_keys, self.layout.rows), columns)

    def records(self) -> pd.DataFrame:
        """Return a row for each cell."""
        names = [*self.layout.rows, *(self.layout.columns or ())]
        return pd.DataFrame(
            dict(zip(names, (*row, *column), strict=True))
            | {
                MEASURE: cell.measure,
                "mean": cell.mean,
                "std": cell.std,
                "systems": len(cell.systems),
            }
            | {"best": cell.best, "outcome": cell.outcome}
            | self.picks.get(row, {})
            | ({REPORTED: row in self.reported} if self.reported else {})
            for (row, column), cell in self.cells.items()
        )

    def comparisons(self) -> pd.DataFrame:
        """Return a row for each cell that was held against the baseline's."""
        table = self.records().drop(columns=["std", "systems", "best", "outcome"])
        cells = self.cells.values()
        return table.assign(
            baseline=self.layout.baseline,
            difference=[cell.difference for cell in cells],
            p_adjusted=[cell.p_value for cell in cells],
            outcome=[
                cell.outcome or ("" if math.isnan(cell.p_value) else UNCLEAR) for cell in cells
            ],
        ).dropna(subset="difference")

    def legend(self, marks: str = "▲ and ▼", reported: str = "Reported rows") -> list[str]:
        """Return how to read it, as sentences."""
        over = " and ".join(self.averaged)
        shown = (*self.layout.rows, *(self.layout.columns or ()))
        unsaid = ((n, of) for n, of in self.layout.only if n not in (*shown, *self.picked))
        kept = [f"{name} {', '.join(of)}" for name, of in unsaid]
        picked = f"{' and '.join(self.picked)} with its best {self.layout.picked_on}"
        sentences = {
            f"{', '.join(self.layout.measures)}.": MEASURE not in shown,
            f"Only {'; '.join(kept)}.": kept,
            f"Each row is at the {picked}, which was picked on these same queries.": self.picks,
            f"Each cell is the mean over {over}, ± the sample deviation.": over,
            "Each dataset counts equally.": self.kinds.dataset in self.averaged or self.margin,
            f"{marks}: better and worse than {self.layout.baseline} ({self.test}).": self.test,
            f"{reported} {ON_REPORTED}": self.reported,
        }
        said = [sentence for sentence, applies in sentences.items() if applies]
        return said + self._on_missing_queries()

    def on_picks(self) -> list[str]:
        """Return each row's best values in words, for a table that has no column for them."""
        titles = dict(zip(self.row_keys, self.row_titles, strict=True))
        picks = [
            f"{titles[key]} is at {' and '.join(self.title(*pair) for pair in values.items())}"
            for key, values in self.picks.items()
        ]
        how = f"Each was picked by its {self.layout.picked_on} on these same queries."
        return [f"{'; '.join(picks)}. {how}"] if picks else []

    def _on_missing_queries(self) -> list[str]:
        lacking = [row for row in self.rows if row.result.missing]
        if not lacking:
            return []
        counts = (
            f"{row.system} lacks {pluralize(len(row.result.missing), 'query')}" for row in lacking
        )
        if lacking[0].conventions.missing == "skip":
            rule = "Missing queries are left out, and such a cell is not held against the others"
        else:
            rule = "Missing queries count as 0"
        return [f"{rule}: {_listed([*counts])}."]


def _index(keys: Sequence[Key], names: Sequence[str]) -> "pd.Index[str]":
    if len(names) == 1:
        return pd.Index([value for (value,) in keys], name=names[0])
    return pd.MultiIndex.from_tuples(keys, names=list(names))


def panel_columns(pivot: Pivot, panels: Sequence[str]) -> int:
    """Return how many panels go in a row: the values of the last factor, if they fit."""
    count = len(values_of(pivot.rows, panels[-1])) if panels else 1
    return count if 1 < count <= _MOST_PANELS_ACROSS else _MOST_PANELS_ACROSS - 1


def pivot_of(board: Results, layout: Layout) -> Pivot:
    """It evaluates nothing, unless a measure is not on the board."""
    if to_pick := best_of(board, layout):
        layout = replace(layout, picked_on=picking_measure(board, layout))
    board = board.with_measures([*layout.measures, *([layout.picked_on] if to_pick else [])])
    kinds = board.kinds
    rows = filtered(board, layout)
    layout = completed(board, rows, layout)
    if to_pick:
        rows = at_best(rows, to_pick, layout.picked_for or (), layout.picked_on)
    shown = (*layout.rows, *(layout.columns or ()))
    datasets = values_of(rows, kinds.dataset)
    margin = None
    if layout.mean_over_datasets and kinds.dataset in shown and len(datasets) > 1:
        margin = "Mean of all datasets" if "Mean" in datasets else "Mean"
    members = _members(rows, layout, margin)
    orders = {name: [*values_of(rows, name), *layout.measures, BOTH, margin] for name in shown}

    def order(names: Sequence[str], key: Key) -> list[int]:
        return [orders[name].index(value) for name, value in zip(names, key, strict=True)]

    def is_margin(key: Key) -> bool:
        return margin is not None and key[shown.index(kinds.dataset)] == margin

    plain = {place: cell_rows for place, cell_rows in members.items() if not is_margin(place[0])}
    down = len(layout.rows)
    needed = needed_factors(varying(rows), (*shown, *to_pick), board)
    lacking = lacking_in_columns(plain, needed, down)
    if margin:
        lacking |= lacking_in_margins(lacking, shown.index(kinds.dataset), margin, kinds.dataset)
    cells = {}
    for key, label in sorted(members, key=lambda place: order(shown, place[0])):
        in_cell, lacks = members[key, label], lacking[key, label]
        if is_margin(key) or kinds.dataset not in shown:
            lacks = lacking_datasets(in_cell, datasets) or lacks
        cells[key[:down], key[down:]] = _cell(in_cell, label, lacks, is_margin(key))
    across = sorted({column for _, column in cells}, key=lambda key: order(shown[down:], key))
    inner = dict.fromkeys(name for cell_rows in plain.values() for name in varying(cell_rows))
    odd = [row.system for row in board.main_rows if len(row.factors) < len(board.factor_names)]
    pivot = Pivot(
        layout,
        list(dict.fromkeys(row for row, _ in cells)),
        across,
        with_best(cells),
        list(inner),
        {row.factors[DIRECTION]: row.arrow for row in rows if DIRECTION in row.factors}
        | {BOTH: "both directions"},
        margin,
        notes=[
            "Not in the leaderboard, as the pattern does not fit: "
            f"{preview_list(dict.fromkeys(odd))}."
        ]
        if odd
        else [],
        picks={
            row: {name: cell.rows[0].factors[name] for name in to_pick}
            for (row, _), cell in cells.items()
            if to_pick
        },
    )
    pivot.notes.extend(_on_gaps(pivot))
    if kinds.seed in inner:
        pivot.notes.extend(_on_missing_seeds(pivot, rows))
    return _against_baseline(pivot) if layout.baseline else pivot


def _members(rows: Sequence[Row], layout: Layout, margin: str | None) -> dict[Place, list[Row]]:
    shown = (*layout.rows, *(layout.columns or ()))
    members = dict[Place, list[Row]]()
    for row, label in product(rows, layout.measures):
        values = {**row.factors, MEASURE: label}
        if parse_measure(label).parts:  # both directions hold the same sum
            if row.direction != rows[0].direction:
                continue
            values[DIRECTION] = BOTH
        placings = [values]
        if margin:
            placings.append(values | {row.kinds.dataset: margin})
        for placing in placings:
            members.setdefault((tuple(placing[name] for name in shown), label), []).append(row)
    return members


def _listed(clauses: Sequence[str]) -> str:
    more = [f"and {len(clauses) - _MOST_NAMED:,} more"] if len(clauses) > _MOST_NAMED else []
    return "; ".join([*clauses[:_MOST_NAMED], *more])


def _on_gaps(pivot: Pivot) -> list[str]:
    gaps = [
        f"{pivot.cell_title(place)} lacks {pivot.what_it_lacks(cell)}"
        for place, cell in pivot.cells.items()
        if cell.lacking
    ]
    if not gaps:
        return []
    return [Note.warning(f"No mean is given where results are missing: {_listed(gaps)}.")]


def _on_missing_seeds(pivot: Pivot, rows: Sequence[Row]) -> list[str]:
    named = [name for name in varying(rows) if name != DIRECTION]
    gaps = dict.fromkeys(
        " / ".join(pivot.title(name, value) for name, value in experiment if name in named)
        + f" lacks seed {preview_list(seeds)}"
        for experiment, seeds in missing_seeds(rows).items()
    )
    if not gaps:
        return []
    rule = "The seeds that are there are averaged first."
    return [Note.warning(f"Seeds are missing: {_listed([*gaps])}. {rule}")]


def _cell(rows: Sequence[Row], label: str, lacking: list[Experiment], is_margin: bool) -> Cell:
    mean = math.nan if lacking else cell_mean(rows, label)
    values = seed_means(rows, label) if is_margin else [row.result.means[label] for row in rows]
    std = float(np.std(values, ddof=1)) if not lacking and len(values) > 1 else math.nan
    task = frozenset((row.evaluated, cut_short(row.result, label)) for row in rows)
    # Along a row, a mean over 16 and 32 bits does not compare with one over 16, 32 and 64.
    hidden = [name for name in varying(rows) if name not in (rows[0].kinds.seed, SYSTEM)]
    averaged = frozenset(tuple(map(row.factors.get, hidden)) for row in rows)
    judged_by = label, frozenset(row.judged_by for row in rows), averaged
    return Cell(label, tuple(rows), mean, std, (label, task, averaged), judged_by, tuple(lacking))


def with_best(cells: dict[tuple[Key, Key], Cell]) -> dict[tuple[Key, Key], Cell]:
    """Mark the best down each column; or along each row, if the cells that compare lie so."""
    scored = {place: cell for place, cell in cells.items() if not math.isnan(cell.mean)}
    for axis in (1, 0):
        contenders = {
            place: Contender(
                score_of(cell.measure, cell.mean),
                (place[axis], cell.task),
                (place[axis], cell.judged_by),
            )
            for place, cell in scored.items()
        }
        if len({entry.judged_by for entry in contenders.values()}) < len(contenders):
            break
    best = best_among(contenders)
    return {place: replace(cell, best=place in best) for place, cell in cells.items()}


def _on_single_seeds(pivot: Pivot) -> list[str]:
    single = [
        pivot.cell_title(place)
        for place, cell in pivot.cells.items()
        if not math.isnan(cell.mean) and len(seed_means(cell.rows, cell.measure)) < 2
    ]
    if not single:
        return []
    return [
        "Not tested, as fewer than two seeds have every result: "
        f"{preview_list(single, _MOST_NAMED)}."
    ]


def _against_baseline(pivot: Pivot) -> Pivot:
    wanted = pivot.layout.baseline
    titles = dict(zip(pivot.row_keys, pivot.row_titles, strict=True))
    named = [key for key in titles if wanted in (titles[key], " / ".join(map(str, key)))]
    named += [
        key
        for (key, _), cell in pivot.cells.items()
        if any(wanted in (row.system, row.factors[SYSTEM]) for row in cell.rows)
    ]
    if not named:
        raise InputError(
            f"The baseline {quoted(wanted)} is none of the rows: "
            f"{preview_list(titles.values(), 12)}."
        )
    cells = dict(pivot.cells)
    samples = dict[str, None]()
    over_seeds = (
        pivot.kinds.seed in pivot.averaged
    )  # one test for the whole table, so that its marks compare
    for column in pivot.column_keys:
        base = cells.get((named[0], column))
        tests = {
            (row, column): cell_test(base.rows, cell.rows, cell.measure, over_seeds)
            for row in pivot.row_keys
            if base and (cell := cells.get((row, column))) and cell is not base
            if cell.task == base.task and not math.isnan(cell.mean)
        }
        adjusted = holm(np.array([test.p_value for test in tests.values()]))
        for (place, test), p in zip(tests.items(), adjusted, strict=True):
            samples |= {} if math.isnan(p) else {test.sample: None}
            cells[place] = replace(cells[place], difference=test.difference, p_value=float(p))
            if p < ALPHA:
                gain = parse_measure(cells[place].measure).sign * test.difference
                cells[place] = replace(cells[place], outcome=BETTER if gain > 0 else WORSE)
    method = f"two-sided {' or '.join(samples)}, Holm's correction in each column, at 5%"
    notes = [] if samples else [f"Nothing could be tested against {titles[named[0]]}."]
    if over_seeds:
        notes += _on_single_seeds(pivot)
    layout = replace(pivot.layout, baseline=titles[named[0]])
    return replace(
        pivot, layout=layout, cells=cells, test=method if samples else "", notes=pivot.notes + notes
    )
