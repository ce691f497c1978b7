"""The engine's front door."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..formatting import pluralize
from ..measures.curves import curve_named
from ..measures.names import Measure, checked_k, listed, parse_measure
from ..notes import Note
from ..sources.base import Source
from .blocks import Progress, share_of
from .cache import Cache
from .job import Job
from .passes import tally_jobs
from .result import Result, TieRange
from .suiting import DEFAULT_KS, usual_measures
from .summary import summarise, tie_notes

CUT = "cut"


def evaluate(
    source: Source,
    measures: str | Iterable[str] | None = None,
    preset: str | None = None,
    *,
    curves: str | Iterable[str] = (),
    max_rank: int | None = None,
    bands: bool = False,
    progress: Progress | None = None,
    scheduler: str | None = None,
    **conventions: object,
) -> Result:
    """Evaluate a :class:`Matrix`, :class:`Run`, :class:`Features` or :class:`RankedIds`.

    ``measures`` are names such as ``"Recall@10"``, ``"mAP"`` or ``"ndcg_cut_10"``; without them,
    the source's usual ones. ``preset`` names a set of conventions, by default the one that is usual
    for the source, and keywords such as ``gain="linear"`` change single ones. ``curves`` such as
    ``"precision"`` run to ``max_rank``, or to the end of the rankings; ``bands`` adds their 95%
    intervals. ``progress`` is called with the share of the work that is done. ``scheduler`` is the
    address of a Dask cluster to do the work on, for a source that was made from paths.

    >>> from rankscope import metrics
    >>> source = metrics.Run({"q": {"a": 2.0, "b": 1.0}}, {"q": {"a": 1, "b": 3}})
    >>> round(metrics.evaluate(source, ["nDCG"], gain="linear").means["nDCG"], 4)
    0.7967
    """
    labels = labels_for(source, measures, preset)
    job = job_for(source, labels, preset, conventions, curves, max_rank)
    return evaluate_job(source, replace(job, bands=bands, scheduler=scheduler), labels, progress)


def labels_for(
    source: Source, measures: str | Iterable[str] | None, preset: str | None = None
) -> list[str]:
    if not isinstance(source, Source):
        raise InputError(
            f"Give a Matrix, Run, Features or RankedIds to evaluate, not a {type(source).__name__}."
        )
    return listed(usual_measures(source, DEFAULT_KS, preset) if measures is None else measures)


def job_for(
    source: Source,
    labels: Sequence[str],
    preset: str | None,
    changes: Mapping[str, object],
    curves: str | Iterable[str] = (),
    max_rank: int | None = None,
) -> Job:
    job = Job(
        tuple(measure for measure in map(parse_measure, labels) if not measure.parts),
        *source.resolve_conventions(preset, changes),
        curves=tuple(map(curve_named, [curves] if isinstance(curves, str) else curves)),
        max_rank=None if max_rank is None else checked_k(max_rank, "The largest R"),
    )
    if not labels and not job.curves:
        raise InputError("Ask for at least one measure, such as Recall@10.")
    return job


def evaluate_job(
    source: Source,
    job: Job,
    labels: Sequence[str],
    progress: Progress | None,
    cache: Cache | None = None,
) -> Result:
    source = source.current()
    sums = sums_among(labels)
    if not sums:
        return run_jobs(source, [job], progress, cache)[0]
    other = source.reversed()
    parts = job_of_parts(job, sums)
    result, forwards = run_jobs(source, [job, parts], share_of(progress, 0, 2), cache)
    (backwards,) = run_jobs(other, [parts], share_of(progress, 1, 2), cache)
    for measure in sums:
        result = _with_sum(result, measure, [forwards, backwards])
    return replace(result, means={label: result.means[label] for label in labels})


def sums_among(labels: Iterable[str]) -> list[Measure]:
    """Return the measures that add up others over both directions."""
    return [measure for measure in map(parse_measure, labels) if measure.parts]


def job_of_parts(job: Job, sums: Iterable[Measure]) -> Job:
    """It keeps the ranks, so that one ranking of the other direction also serves its own row."""
    parts = dict.fromkeys(part for measure in sums for part in measure.parts)
    return replace(job, measures=tuple(map(parse_measure, parts)), curves=())


def run_jobs(
    source: Source,
    jobs: Sequence[Job],
    progress: Progress | None = None,
    cache: Cache | None = None,
) -> list[Result]:
    source = source.current()
    results = []
    jobs = [job.with_chance(source) for job in jobs]
    for job, tally in zip(jobs, tally_jobs(source, jobs, progress, cache), strict=True):
        result = summarise(source, job, tally)
        notes = [*_cut_notes(source, job), *_neighbour_notes(source, job), *result.notes]
        results.append(replace(result, notes=notes, digest=source.digest, cut=source.cut))
    return results


def beyond_cut(job: Job, cut: int | None) -> list[str]:
    """Return the measures that look deeper than rankings that were cut short."""
    if cut is None:
        return []
    return [m.label for m in job.measures if (m.needs(job.conventions).depth or math.inf) > cut]


def _cut_notes(source: Source, job: Job) -> list[Note]:
    if not (labels := beyond_cut(job, source.cut)):
        return []
    text = (
        f"{source.name} lists only the top {source.cut:,} of {source.gallery_size:,} items. A "
        f"ranking of them all could give another {', '.join(labels)}."
    )
    return [Note.warning(text, topic=CUT)]


def _neighbour_notes(source: Source, job: Job) -> list[Note]:
    known = source.listed_neighbours
    labels = [m.label for m in job.measures if m.is_cut and (m.k or 0) > known]
    if job.conventions.neighbours != "first" or not labels:
        return []
    text = (
        f"The ground truth lists only {pluralize(known, 'neighbour')} for a query, so that is all "
        f"that is looked for in {', '.join(labels)}."
    )
    return [Note.warning(text)]


def total(measure: Measure, directions: Iterable[Result]) -> float:
    means = (result.means.get(part, math.nan) for result in directions for part in measure.parts)
    return measure.scale * math.fsum(means)


def _with_sum(result: Result, measure: Measure, directions: list[Result]) -> Result:
    label, scale, parts = measure.label, measure.scale, measure.parts
    ranges = [result.ties[part] for result in directions for part in parts if part in result.ties]
    ties = {}
    if len(ranges) == len(directions) * len(parts):
        ties[label] = TieRange(*(scale * math.fsum(case) for case in zip(*ranges, strict=True)))
    units = tuple(
        result.detail.units(scale * np.sum([result.detail.values[part] for part in parts], axis=0))
        for result in directions
    )
    return replace(
        result,
        means=result.means | {label: total(measure, directions)},
        ties=result.ties | ties,
        notes=result.notes + tie_notes(ties),
        _sums=result._sums | {label: units},
    )
