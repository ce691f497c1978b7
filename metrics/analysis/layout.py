"""Which factors of a grid go down a table and across it, and which of their values are kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..engine.rows import Row
from ..errors import InputError
from ..formatting import one_of, preview_list, quoted
from ..inputs.factors import CHECKPOINTS, DIRECTION, MEASURE, SYSTEM, Value, value_named
from ..inputs.name_hints import natural_order
from ..results import Results
from .checkpoints import BEST

_MOST_ACROSS = 6  # values of a number that still fit as columns


@dataclass(frozen=True)
class Layout:
    """What is left empty is chosen to suit the factors."""

    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] | None = None
    measures: tuple[str, ...] = ()
    only: tuple[tuple[str, tuple[str, ...]], ...] = ()  # for some factors, the values to keep
    baseline: str | None = None  # a row's title, or one of its systems
    average_directions: bool = False
    mean_over_datasets: bool = True
    # Where ``only`` asks for the best: on which measure, and for the values of which factors.
    picked_on: str = ""
    picked_for: tuple[str, ...] | None = None


def usual_layout(board: Results) -> Layout | None:
    return Layout(measures=board.settings.measures) if board.is_grid else None


def values_of(rows: Sequence[Row], factor: str) -> list[Value]:
    """Return a factor's values in their natural order; directions stay as they come."""
    values = list(dict.fromkeys(row.factors[factor] for row in rows if factor in row.factors))
    if factor == DIRECTION:
        return values
    return sorted(values, key=lambda v: natural_order(v) if isinstance(v, str) else v)


def varying(rows: Sequence[Row]) -> list[str]:
    """Return the factors with several values.

    The system is one only if the others do not tell it.
    """
    names = dict.fromkeys(name for row in rows for name in row.factors)
    factors = [name for name in names if name != SYSTEM and len(values_of(rows, name)) > 1]
    distinct = {tuple(row.factors.get(name) for name in factors) for row in rows}
    return factors if len(distinct) == len(rows) else [SYSTEM, *factors]


def numeric(rows: Sequence[Row]) -> list[str]:
    """Return the factors that can be swept."""
    return [
        n
        for n in varying(rows)
        if n != rows[0].kinds.seed and not isinstance(values_of(rows, n)[0], str)
    ]


def best_of(board: Results, layout: Layout) -> list[str]:
    """Return the factors whose best value is wanted. A value that is called "best" is itself."""
    asked = (name for name, wanted in layout.only if wanted == (BEST,))
    return [name for name in asked if BEST not in values_of(board.main_rows, name)]


def checkpoint_factors(rows: Sequence[Row]) -> list[str]:
    return [name for name in numeric(rows) if name in CHECKPOINTS]


def picking_measure(board: Results, layout: Layout) -> str:
    """Image-text papers pick their checkpoint on rSum."""
    if board.settings.direction == "both" and board.rows[0].source.default_preset == "image-text":
        return "rSum"
    return layout.picked_on or next(iter(layout.measures), board.leading_measure)


def filtered(board: Results, layout: Layout) -> list[Row]:
    """Return the rows that fit the pattern, and that the layout keeps before it picks the best."""
    names = board.factor_names
    for name in (*layout.rows, *(layout.columns or ()), *dict(layout.only)):
        if name not in (*names, MEASURE):
            raise InputError(f"There is no factor {quoted(name)}. Choose {one_of(names)}.")
    rows = [row for row in board.main_rows if len(row.factors) == len(names)]
    to_pick = best_of(board, layout)
    for name, wanted in layout.only:
        if name in to_pick:
            continue
        known = values_of(rows, name)
        kept = {text: value_named(text, known) for text in wanted}
        if absent := [text for text, value in kept.items() if value is None]:
            raise InputError(
                f"No {name} is {quoted(absent[0])}. There is {preview_list(known, 12)}."
            )
        rows = [row for row in rows if row.factors[name] in kept.values()]
    return rows


def _changes_the_task(rows: Sequence[Row], factor: str) -> bool:
    """True if rows that differ in this factor alone have other queries or judgments."""
    others = [name for name in varying(rows) if name != factor]
    tasks = {(tuple(map(row.factors.get, others)), row.result.digest) for row in rows}
    return len(tasks) > len(dict(tasks))


def completed(board: Results, rows: Sequence[Row], layout: Layout) -> Layout:
    kinds = board.kinds
    to_pick = best_of(board, layout)
    placed = (kinds.seed, *layout.rows, *(layout.columns or ()), *to_pick)
    free = [name for name in varying(rows) if name not in placed]
    across = [name for name in (kinds.dataset, DIRECTION) if name in free]
    across += [n for n in numeric(rows) if n in free and len(values_of(rows, n)) <= _MOST_ACROSS]
    down = layout.rows or [name for name in free if name not in across]
    if not down:
        has_others = set(across) - {kinds.dataset, DIRECTION}
        down = [across.pop()] if has_others else to_pick or [SYSTEM]
    columns = list(across if layout.columns is None else layout.columns)
    if layout.average_directions:
        columns = [name for name in columns if name != DIRECTION]
    elif DIRECTION in free and DIRECTION not in columns:
        columns.insert(kinds.dataset in columns[:1], DIRECTION)
    unshown = [name for name in free if name not in (*down, *columns, kinds.dataset, DIRECTION)]
    columns[:0] = [name for name in unshown if name != SYSTEM and _changes_the_task(rows, name)]
    measures = layout.measures or (board.leading_measure,)
    if len(measures) > 1 and MEASURE not in (*down, *columns):
        columns.append(MEASURE)
    if twice := [name for name in (*down, *columns) if (*down, *columns).count(name) > 1]:
        raise InputError(f"The factor {twice[0]} can be shown only once.")
    if to_pick and layout.picked_for is None:
        together = (*to_pick, kinds.seed, kinds.dataset, DIRECTION, MEASURE)
        layout = replace(layout, picked_for=tuple(n for n in down if n not in together))
    return replace(layout, rows=tuple(down), columns=tuple(columns), measures=measures)
