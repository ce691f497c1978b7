"""The slices of a grid: for each dataset, a mean over what the leaderboard averages."""

from typing import TYPE_CHECKING

import pandas as pd

from ..analysis import registry
from ..analysis.definition import Focus
from ..analysis.pivot import Pivot, varying
from ..engine.rows import Row
from ..inputs.factors import DATASET, DIRECTION, SYSTEM

if TYPE_CHECKING:
    from ..scoreboard import Scoreboard


def grid_slices(board: "Scoreboard", pivot: Pivot, focus: Focus) -> tuple[pd.DataFrame, list[str]]:
    """A row for each slice and each value of the factors, and the notes."""
    kept = [n for n in varying(pivot.rows) if n in (DATASET, DIRECTION) or n not in pivot.averaged]
    tasks: dict[tuple[str, str], dict[str, Row]] = {}
    for row in pivot.rows:
        tasks.setdefault((row.result.digest, row.direction), {})[row.system] = row
    tables, notes = [], list[str]()
    for (_, direction), rows in tasks.items():
        alike = board.changed({name: board.sources[name] for name in rows})
        own = Focus(direction=direction, measure=focus.measure, by=focus.by)
        finding = registry.find(alike, "slices", own)
        table = finding.tables[0].data[[SYSTEM, "slice", "queries", "mean"]]
        by = own.by or registry.offered(alike, registry.ANALYSES["slices"], "by", own)[0]
        factors = pd.DataFrame([rows[name].factors for name in table[SYSTEM]], table.index)[kept]
        tables.append(table.drop(columns=SYSTEM).assign(by=by, **factors.to_dict("series")))  # type: ignore[arg-type]
        notes += finding.notes
    groups = pd.concat(tables).groupby([*kept, "by", "slice"], sort=False, observed=True)
    means = groups.agg(queries=("queries", "max"), mean=("mean", "mean"), std=("mean", "std"))
    return means.reset_index().assign(measure=focus.measure), notes
