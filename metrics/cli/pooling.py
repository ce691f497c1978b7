"""``rankscope pool``."""

from collections.abc import Mapping
from typing import Any

import click
import pandas as pd

from ..formatting import counted
from ..inputs import Captions
from ..judging import PooledRuns, pooled, pooled_runs_for, with_texts
from ..report import export
from .inputs import inputs_of, split
from .output import write_notes
from .progress import progress_bar


def gathered(options: Mapping[str, Any]) -> tuple[pd.DataFrame, PooledRuns, Captions]:
    changes = dict(split(text, "set", "KEY=VALUE") for text in options["set"])
    with progress_bar("Reading"):
        inputs = inputs_of("runs", options)[0]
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
            f"Left out: {counted(left, 'query')} with no judgments. --all-queries adds them."
        )
    write_notes(list(dict.fromkeys(notes)))
    return pool, pooled_runs, inputs.extras.captions


def run(options: Mapping[str, Any]) -> int:
    pool, _, captions = gathered(options)
    has_texts = options["query_texts"] or options["gallery_texts"]
    click.echo(export.to_bare_csv(with_texts(pool, captions) if has_texts else pool), nl=False)
    return 0
