"""The slices of a grid: for each dataset, a mean over what the leaderboard averages."""

from dataclasses import replace

import pandas as pd

from ..analysis import registry
from ..analysis.cells import weights
from ..analysis.definition import Focus
from ..analysis.layout import varying
from ..analysis.pivot import Pivot, figure_text
from ..charts.plots import MOST_GROUPS
from ..engine.rows import Row
from ..inputs.factors import DIRECTION, SYSTEM
from ..results import Results
from .sheet import GAP, Column, Entry, Sheet


def grid_slices(board: Results, pivot: Pivot, focus: Focus) -> tuple[pd.DataFrame, list[str]]:
    """Return a row for each slice and each value of the factors, and the notes."""
    apart = (board.kinds.dataset, DIRECTION)
    kept = [n for n in varying(pivot.rows) if n in apart or n not in pivot.averaged]
    tasks: dict[tuple[str, str], dict[str, Row]] = {}
    for row in pivot.rows:
        tasks.setdefault((row.result.digest, row.direction), {})[row.system] = row
    tables = []
    notes = list[str]()
    for (_, direction), rows in tasks.items():
        alike = board.changed({name: board.sources[name] for name in rows})
        task_focus = Focus(direction=direction, measure=focus.measure)
        is_offered = focus.by in registry.offered(alike, registry.named("slices"), "by", task_focus)
        task_focus = registry.completed(
            alike, "slices", replace(task_focus, by=focus.by if is_offered else "")
        )
        finding = registry.find(alike, "slices", task_focus)
        table = finding.tables[0].data[[SYSTEM, "slice", "queries", "mean"]]
        factors = pd.DataFrame([rows[name].factors for name in table[SYSTEM]], table.index)[kept]
        weight = table[SYSTEM].map(dict(zip(rows, weights([*rows.values()]), strict=True)))
        weight = weight.astype(float).where(table["mean"].notna())
        table = table.assign(weight=weight, weighted=weight * table["mean"])
        levels = {factor: factors[factor] for factor in kept}
        tables.append(table.drop(columns=SYSTEM).assign(by=task_focus.by, **levels))
        notes += finding.notes
    groups = pd.concat(tables).groupby([*kept, "by", "slice"], sort=False, observed=True)
    means = groups.agg(queries=("queries", "max"), mean=("mean", "mean"), std=("mean", "std"))
    means["mean"] = groups["weighted"].sum() / groups["weight"].sum()
    return means.reset_index().assign(measure=focus.measure), notes


def slice_sheets(table: pd.DataFrame, pivot: Pivot) -> dict[str, Sheet]:
    """Return a table of slices down and systems across, for each dataset and direction."""
    factors = list(table.columns[: list(table.columns).index("by")])
    apart = [name for name in factors if name in (pivot.kinds.dataset, DIRECTION)]
    apart.sort(key=(pivot.kinds.dataset, DIRECTION).index)
    across = [name for name in factors if name not in apart]
    label = table["measure"].iat[0]
    cells: dict[str, dict[tuple[str, int], dict[tuple[str, ...], Entry]]] = {}
    for row in table.to_dict("records"):
        title = ", ".join([*(pivot.title(name, row[name]) for name in apart), f"by {row['by']}"])
        column = tuple(pivot.title(name, row[name]) for name in across) or (str(label),)
        mean, std = (figure_text(str(label), row[key], False, None) for key in ("mean", "std"))
        of_slice = cells.setdefault(title, {}).setdefault((row["slice"], row["queries"]), {})
        of_slice[column] = Entry(mean or GAP, std)
    tables = {}
    for title, slices in cells.items():
        columns = list(
            dict.fromkeys(column for by_column in slices.values() for column in by_column)
        )
        largest = set(sorted(slices, key=lambda key: -key[1])[:MOST_GROUPS])
        rows = [
            [Entry(str(name)), Entry(f"{size:,}"), *(by_column.get(c, Entry(GAP)) for c in columns)]
            for (name, size), by_column in slices.items()
            if (name, size) in largest
        ]
        headings = [Column(["Slice"], "l"), Column(["Queries"]), *map(Column, columns)]
        cut = f": the {MOST_GROUPS} largest of {len(slices):,}" if len(rows) < len(slices) else ""
        tables[title + cut] = Sheet(headings, rows, stubs=1)
    return tables
