"""``rankscope pool``."""

from collections.abc import Mapping
from typing import Any

import click
import pandas as pd

from ..analysis.pooling import PooledRuns, pooled, pooled_runs_for
from ..formatting import pluralize
from ..inputs.description import Inputs
from ..judging.forms import as_csv, as_workbook, form_of, texts_of
from ..judging.scale import scale_to
from ..report import export
from ..report.saving import save
from .inputs import spec_of, split
from .output import progress_bar, write_notes


def gathered(options: Mapping[str, Any]) -> tuple[pd.DataFrame, PooledRuns, Inputs]:
    changes = dict(split(text, "set", "KEY=VALUE") for text in options["set"])
    with progress_bar("Reading"):
        inputs = spec_of("runs", options).inputs
        runs = inputs.sources()
        depth, budget = options["depth"], options["budget"]
        pooled_runs = pooled_runs_for(runs, depth, budget, options["preset"], changes)
        pool = pooled(pooled_runs, budget, options["all_queries"])
    notes = [
        *inputs.notes,
        *(n for run in runs.values() for n in run.notes(pooled_runs.conventions)),
    ]
    if not options["all_queries"] and (left := pooled_runs.unjudged_queries):
        notes.append(
            f"Left out: {pluralize(left, 'query')} with no judgments. --all-queries adds them."
        )
    if budget is not None and depth is None:
        notes.append(f"With a budget, the pairs come from each run's top {pooled_runs.depth}.")
    write_notes(list(dict.fromkeys(notes)))
    return pool, pooled_runs, inputs


def run(options: Mapping[str, Any]) -> int:
    pool, pooled_runs, inputs = gathered(options)
    scale = scale_to(pooled_runs.top_grade)
    path = options["output"]
    if path or options["query_texts"] or options["gallery_texts"]:
        pool = form_of(pool, texts_of(pool, inputs.extras.captions), scale)
    if not path:
        click.echo(export.to_bare_csv(pool), nl=False)
    elif path.lower().endswith(".xlsx"):
        save(path, as_workbook(pool, scale), inputs)
    else:
        save(path, as_csv(pool), inputs)
    return 0
