"""What a cell of a leaderboard lacks, without which its mean would not compare with the others."""

from collections.abc import Mapping, Sequence

from ..engine.rows import Row
from ..inputs.factors import DIRECTION, SYSTEM, VARIANT, Value
from ..results import Results
from .cell_means import Experiment

Place = tuple[tuple[Value, ...], str]  # a cell's values of all the shown factors, and its measure


def needed_factors(varying: Sequence[str], shown: Sequence[str], board: Results) -> list[str]:
    """The hidden ones of which a cell needs every value. A missing seed only makes it less sure."""
    hidden = [name for name in varying if name not in (*shown, board.kinds.seed)]
    if f"{{{SYSTEM}}}" in board.pattern:
        return hidden
    # Otherwise the system is a whole name, which spells out the factors of its path.
    if SYSTEM in shown:
        return [name for name in hidden if name in (board.kinds.dataset, DIRECTION, VARIANT)]
    return [name for name in hidden if name != SYSTEM]


def lacking_in_columns(
    cells: Mapping[Place, Sequence[Row]], factors: Sequence[str], down: int
) -> dict[Place, list[Experiment]]:
    """For each cell, the values of these factors that only others in its column have.

    The first ``down`` values of a place say its row.
    """
    held = {
        place: [tuple((name, row.factors[name]) for name in factors) for row in rows]
        for place, rows in cells.items()
    }
    needed: dict[Place, dict[Experiment, None]] = {}
    for (key, label), own in held.items():
        needed.setdefault((key[down:], label), {}).update(dict.fromkeys(own))
    return {
        (key, label): [values for values in needed[key[down:], label] if values not in own]
        for (key, label), own in held.items()
    }


def lacking_in_margins(
    lacking: Mapping[Place, list[Experiment]], at: int, margin: str, dataset: str
) -> dict[Place, list[Experiment]]:
    """A mean over datasets lacks what its cells lack. ``at`` is the dataset's index in a place."""
    margins: dict[Place, list[Experiment]] = {}
    for (key, label), own in lacking.items():
        place = (*key[:at], margin, *key[at + 1 :]), label
        margins.setdefault(place, []).extend(((dataset, key[at]), *values) for values in own)
    return margins


def lacking_datasets(rows: Sequence[Row], datasets: Sequence[Value]) -> list[Experiment]:
    held = {row.dataset for row in rows}
    return [((rows[0].kinds.dataset, name),) for name in datasets if name not in held]
