"""The same ranking under other conventions: each preset, and each switch on its own."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..conventions import PRESETS, Conventions, spell
from ..errors import InputError
from ..formatting import format_value
from ..measures.names import parse_measure
from ..sources.base import Source
from .blocks import Progress, share_of
from .cache import Cache
from .evaluation import job_for, job_of_parts, labels_for, run_jobs, sums_among, total
from .job import Job
from .suiting import switch_values

if TYPE_CHECKING:
    import pandas as pd

CURRENT = "as set"

Trial = tuple[Sequence[str], Conventions]


def explain(
    source: Source,
    measures: str | Iterable[str] | None = None,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: object,
) -> "pd.DataFrame":
    """Return the means as set, under each preset that applies, and with each single switch changed.

    Takes what :func:`evaluate` takes. The rows are named ``"as set"``, ``"preset=trec_eval"``,
    ``"gain=linear"`` and so on; a measure that has no meaning under a row is NaN there.

    >>> from rankscope import metrics
    >>> source = metrics.Run({"q": ["a", "b"]}, {"q": {"a": 1, "b": 3}})
    >>> table = metrics.explain(source, ["nDCG"])
    >>> table.loc[["as set", "gain=linear"], "nDCG"].round(4).tolist()
    [0.7098, 0.7967]
    """
    import pandas as pd

    labels = labels_for(source, measures, preset)
    job = job_for(source, labels, preset, conventions)
    job.check(source)
    rows = {CURRENT: job.conventions} | {f"preset={n}": c for n, c in applicable(source).items()}
    for key, values in switch_values(source).items():
        for value in values:
            if value != getattr(job.conventions, key):
                rows[f"{key}={spell(value)}"] = job.conventions.changed({key: value})
    means = means_under(source, [(labels, setting) for setting in rows.values()], progress)
    return pd.DataFrame(means, index=pd.Index(list(rows), name="setting"), columns=labels)


def applicable(source: Source) -> dict[str, Conventions]:
    """Return the presets that have a meaning for a source."""
    presets = {}
    for name in PRESETS:
        try:
            presets[name] = source.resolve_conventions(name, {})[1]
        except InputError:
            continue
    return presets


def sorted_out(means: "pd.DataFrame") -> tuple[list[str], list[str], list[str]]:
    """Return the rows of :func:`explain`: presets, switches that move a figure, and the rest."""
    figures = {str(name): [*map(format_value, row)] for name, row in means.iterrows()}
    presets = [name for name in figures if name.startswith("preset=")]
    switches = [name for name in figures if name not in (CURRENT, *presets)]
    moving = [name for name in switches if figures[name] != figures[CURRENT]]
    return presets, moving, [name for name in switches if name not in moving]


def means_under(
    source: Source, trials: Sequence[Trial], progress: Progress | None, cache: Cache | None = None
) -> list[dict[str, float]]:
    """Return the means of many trials from the fewest rankings; NaN where one has no meaning."""
    jobs = []
    for labels, conventions in trials:
        parts = [part for label in labels for part in parse_measure(label).parts or [label]]
        job = Job((), source.default_preset, conventions, means_only=True)
        measures = map(parse_measure, dict.fromkeys(parts))
        usable = tuple(m for m in measures if is_allowed(source, replace(job, measures=(m,))))
        jobs.append(replace(job, measures=usable))
    distinct = [job for job in dict.fromkeys(jobs) if job.measures]

    sums = sums_among(dict.fromkeys(label for labels, _ in trials for label in labels))
    results = run_jobs(source, distinct, share_of(progress, 0, 2 if sums else 1), cache)
    forwards = dict(zip(distinct, results, strict=True))
    means = {job: dict(result.means) for job, result in forwards.items()}
    if sums:
        other = source.reversed()
        both = [job for job in distinct if is_allowed(other, job_of_parts(job, sums))]
        of_parts = [job_of_parts(job, sums) for job in both]
        backwards = run_jobs(other, of_parts, share_of(progress, 1, 2), cache)
        for job, back in zip(both, backwards, strict=True):
            means[job] |= {measure.label: total(measure, [forwards[job], back]) for measure in sums}
    return [
        {label: means.get(job, {}).get(label, math.nan) for label in labels}
        for (labels, _), job in zip(trials, jobs, strict=True)
    ]


def is_allowed(source: Source, job: Job) -> bool:
    try:
        source.check(job.conventions)
        job.check(source)
    except InputError:
        return False
    return True
