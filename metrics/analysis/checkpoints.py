"""Each method at its best checkpoint, or at the best value of any other factor."""

import math
from collections.abc import Sequence

from ..engine.rows import Row, score_of
from ..inputs.factors import SYSTEM, Value
from .cells import cell_mean

BEST = "best"  # in place of a value of a factor


def at_best(
    rows: Sequence[Row], factors: Sequence[str], apart: Sequence[str], label: str
) -> list[Row]:
    """Return the rows with the best values of ``factors``, picked for each value of ``apart``.

    A value that lacks some results of the others could win on the easy ones, and so does not run.
    """
    groups: dict[tuple[Value, ...], dict[tuple[Value, ...], list[Row]]] = {}
    for row in rows:
        candidates = groups.setdefault(_values(row, apart), {})
        candidates.setdefault(_values(row, factors), []).append(row)
    ignored = (*factors, SYSTEM, rows[0].kinds.seed)
    others = [name for name in rows[0].factors if name not in ignored]

    def merit(candidate: Sequence[Row]) -> tuple[int, float]:
        score = score_of(label, cell_mean(candidate, label))
        results = {_values(row, others) for row in candidate}
        return len(results), -math.inf if math.isnan(score) else score

    kept: set[Row] = set()
    for candidates in groups.values():
        earliest_first = (candidates[values] for values in sorted(candidates))
        kept.update(max(earliest_first, key=merit))
    return [row for row in rows if row in kept]


def _values(row: Row, factors: Sequence[str]) -> tuple[Value, ...]:
    return tuple(row.factors[name] for name in factors)
