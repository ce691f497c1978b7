"""Several systems evaluated alike. Every analysis, report and page is a function of these."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from .charts.theme import styles_of
from .engine.blocks import Progress, share_of
from .engine.cache import Cache
from .engine.evaluation import evaluate_job, job_for
from .engine.passes import KEPT_TOP
from .engine.result import Result, signature_of
from .engine.rows import (
    Contender,
    FactorKinds,
    Row,
    best_among,
    contender,
    gathered_notes,
    score_of,
    unlike_notes,
    unsure_of_ties,
)
from .engine.suiting import graded_measures, has_rsum, leading_measure, usual_ks, usual_measures
from .inputs.description import Inputs
from .inputs.extras import Extras
from .inputs.factors import Factors, Value
from .inputs.labelling import are_opposite, found_factors, labelled
from .inputs.questions import ask_if_misread, ask_if_most_are_missing
from .inputs.reported import ReportedRow, reported_rows
from .inputs.varying import given_name, unsuited_notes, with_variants, without_variants
from .lazy import lazy
from .measures.names import listed, parse_measure
from .notes import Note
from .settings import Settings
from .sources.base import Source
from .sources.run import Run

T = TypeVar("T")
_MOST_PLAIN = 3  # systems, whose factors need no leaderboard
_AT_ONCE_ON_A_CLUSTER = 8
_FEWEST_SLOW_SCORES = 100_000_000


class Results:
    """A row for each system and direction, under one set of measures and conventions."""

    def __init__(
        self,
        sources: Mapping[str, Source],
        settings: Settings,
        inputs: Inputs | None,
        cache: Cache,
        progress: Progress | None,
        factors: Factors | None = None,
    ) -> None:
        first = next(iter(sources.values()))
        self.sources = sources
        self.systems = list(sources)
        self.inputs = inputs
        sides = inputs.sides if inputs else {}
        if settings.sides:
            sides = dict.fromkeys(sources, (settings.sides[0], settings.sides[1]))
        if settings.direction == "both" and first.query_classes() and are_opposite(sides):
            settings = replace(settings, direction=None)  # cross-modal codes come with both
        self.settings = settings = replace(settings, ks=settings.ks or usual_ks(first))
        self.styles = styles_of(self.systems)
        self.cache = cache
        self.measures = _measures_for(first, settings)
        wanted = [
            (name, *directed, beside)
            for name, source in sources.items()
            for beside, directed in product(
                (None, *settings.beside), _directed_with_current(source, settings.direction)
            )
        ]
        rows = []
        # A cluster has room for several systems at once; this machine takes one after another.
        with ThreadPoolExecutor(_AT_ONCE_ON_A_CLUSTER) as pool:
            started = [pool.submit(self._row, *case, None) for case in wanted if settings.scheduler]
            for step, wanted_row in enumerate(wanted):
                share = share_of(progress, step, len(wanted))
                rows.append(started[step].result() if started else self._row(*wanted_row, share))
                if share:
                    share(1)
        self._factors = factors or found_factors(rows, inputs, settings.pattern)
        self.rows = labelled(rows, self._factors, sides, not self.of_runs)

    def _row(
        self,
        name: str,
        source: Source,
        now: Source,
        beside: tuple[str, str] | None,
        progress: Progress | None,
    ) -> Row:
        settings = self.settings
        changes = dict([*settings.changes, *([beside] if beside else [])])
        curves = () if beside else settings.curves
        job = job_for(source, self.measures, settings.preset, changes, curves, settings.max_rank)
        job = replace(job, ranks=settings.ranks, bands=settings.bands, scheduler=settings.scheduler)
        many = self.inputs is not None and self.inputs.are_many
        result = self.cache.cached(
            now,
            (job, *self.measures),
            lambda: evaluate_job(now, job, self.measures, progress, None if many else self.cache),
        )
        if self.inputs:
            self.inputs.release(given_name(name, source), source)
        return Row(name, "=".join(beside or ()), source.arrow, source, job.conventions, result)

    @property
    def signature(self) -> str:
        """One line that names the version and every convention."""
        return signature_of([row.result.settings for row in self.rows])

    @lazy
    def notes(self) -> list[Note]:
        """What was assumed, skipped or looks wrong, the warnings first."""
        could_merge = bool(self.inputs and self.inputs.has_several_qrels)
        tasks: dict[object, list[Row]] = {}
        for row in self.rows_in(self.directions[0]).values():
            # In a grid, datasets and directions stand apart anyway.
            shown = (row.kinds.dataset, "direction") if self.is_grid else ()
            tasks.setdefault(tuple(map(row.factors.get, shown)), []).append(row)
        notes = [
            *(note for rows in tasks.values() for note in unlike_notes(rows, could_merge)),
            *unsuited_notes(self.sources, self.settings.variants),
            *gathered_notes(self.rows, self.label),
            *self._reported[1],
            *(self.inputs.notes if self.inputs else ()),
        ]
        return sorted(notes, key=lambda note: not note.is_warning)

    def changed(
        self,
        sources: Mapping[str, Source] | None = None,
        progress: Progress | None = None,
        **changes: Any,
    ) -> "Results":
        """Return them with other systems or settings.

        It shares the cache, and each system keeps its colour.
        """
        settings = replace(self.settings, **changes)
        factors = self._factors if settings.pattern == self.settings.pattern else None
        sources = sources or self.sources
        if "variants" in changes:
            sources = with_variants(without_variants(sources), settings.variants)
        board = Results(sources, settings, self.inputs, self.cache, progress, factors)
        board.styles = styles_of([*dict.fromkeys([*self.styles, *board.systems])])
        return board

    def with_measures(self, labels: Iterable[str]) -> "Results":
        """Return them with these measures too."""
        if absent := [label for label in labels if label not in self.measures]:
            return self.changed(more_measures=(*self.settings.more_measures, *absent))
        return self

    def with_ranks(self, progress: Progress | None = None) -> "Results":
        return self if self.settings.ranks else self.changed(None, progress, ranks=True)

    def with_curves(
        self, names: Iterable[str], bands: bool = False, progress: Progress | None = None
    ) -> "Results":
        curves = tuple(names)
        if set(curves) <= set(self.settings.curves) and bands == self.settings.bands:
            return self
        least = {"measures": ("P@1",), "more_measures": (), "beside": (), "ranks": False}
        return self.changed(None, progress, curves=curves, bands=bands, **least)

    def cached(self, key: Hashable, find: Callable[[], T]) -> T:
        """Return a costly finding about all the systems together, worked out once."""
        first = self.rows[0]
        together = tuple((n, s.serial, *s.facts().values()) for n, s in self.sources.items())
        return self.cache.cached(first.source, (key, together, first.conventions), find)

    @lazy
    def extras(self) -> Extras:
        return self.inputs.extras_for(self.given_systems) if self.inputs else Extras()

    @property
    def pattern(self) -> str:
        """That names the factors: the one that was given, or else the one that was proposed."""
        return self._factors.pattern

    @property
    def kinds(self) -> FactorKinds:
        return self._factors.kinds

    @property
    def shared_factors(self) -> dict[str, Value]:
        """What all these systems have in common, and others of their study lack."""
        study = self._factors.values.values()
        return {
            name: value
            for name, value in self.rows[0].factors.items()
            if all(row.factors.get(name) == value for row in self.rows)
            and any(values.get(name, value) != value for values in study)
        }

    @lazy
    def factor_names(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.factors))

    @property
    def is_grid(self) -> bool:
        """True where a leaderboard tells more than a row for each system would."""
        datasets = {row.dataset for row in self.rows} - {None}
        factored = bool(self._factors.values) and len(self.given_systems) > _MOST_PLAIN
        return len(datasets) > 1 or factored or bool(self.settings.pattern)

    @property
    def given_systems(self) -> list[str]:
        """Without their variants."""
        return list(dict.fromkeys(given_name(*pair) for pair in self.sources.items()))

    def name_of(self, spelling: str) -> str:
        """Return a system's name, given that or its full one."""
        return (self.inputs.names_by_spelling if self.inputs else {}).get(spelling, spelling)

    @property
    def is_of_files(self) -> bool:
        """True if a command could name all that it was made from."""
        return self.inputs is not None and set(self.given_systems) <= set(self.inputs.systems)

    @property
    def of_runs(self) -> bool:
        return all(isinstance(source, Run) for source in self.sources.values())

    @property
    def main_rows(self) -> list[Row]:
        return [row for row in self.rows if not row.beside]

    @lazy
    def _reported(self) -> tuple[list[ReportedRow], list[Note]]:
        return reported_rows(self.extras.reported, self.main_rows, self._factors)

    @property
    def reported(self) -> list[ReportedRow]:
        """The published figures that stand beside the rows."""
        return self._reported[0]

    @lazy
    def best(self) -> dict[str, set[Row | ReportedRow]]:
        """The rows to mark as the best, by measure."""
        return {label: best_among(self._contenders(label)) for label in self.measures}

    def _contenders(self, label: str) -> dict[Row | ReportedRow, Contender]:
        contenders: dict[Row | ReportedRow, Contender] = {
            row: contender(row, label) for row in self.rows
        }
        for reported in self.reported:
            score = score_of(label, reported.mean(label))
            contenders[reported] = contenders[reported.peer]._replace(score=score)
        return contenders

    @lazy
    def unsure(self) -> dict[str, set[Row]]:
        """Those of the best that another order of ties could unseat, by measure."""
        return {
            label: {row for row in unsure_of_ties(self.rows, label) if row in self.best[label]}
            for label in self.measures
        }

    @property
    def leading_measure(self) -> str:
        """The one that its users would name first."""
        return leading_measure(self.rows[0].source, self.settings.ks, self.measures)

    @property
    def paired_measures(self) -> list[str]:
        """Those that are a mean over queries, and that every system has a value for."""
        return [
            label
            for label in self.measures
            if parse_measure(label).is_paired
            and not any(pd.isna(row.result.means[label]) for row in self.main_rows)
        ]

    @property
    def directions(self) -> list[str]:
        return list(dict.fromkeys(row.direction for row in self.rows))

    @property
    def has_directions(self) -> bool:
        return self.directions != ["rows"]

    def rows_in(self, direction: str) -> dict[str, Row]:
        return {row.system: row for row in self.main_rows if row.direction == direction}

    def results(self, direction: str) -> dict[str, Result]:
        return {name: row.result for name, row in self.rows_in(direction).items()}

    def like(self, system: str | None = None) -> "Results":
        """Return only the systems that share queries and judgments with one, or the first."""
        digests = {row.system: row.result.digest for row in self.main_rows}
        digest = digests[system or self.systems[0]]
        alike = {name: self.sources[name] for name in digests if digests[name] == digest}
        return self if len(alike) == len(digests) else self.changed(alike)

    def has_rivals(self, baseline: str | None) -> bool:
        """True if some system compares with the baseline; or, with none, with any other."""
        digests = {row.system: row.result.digest for row in self.main_rows}
        sizes = Counter(digests.values())
        return sizes[digests[baseline]] > 1 if baseline else max(sizes.values()) > 1

    def key_of(self, row: Row) -> dict[str, str]:
        """Return what tells a row from the others."""
        factors = {"system": row.system}
        if self.has_directions:
            factors["direction"] = row.direction
        if self.settings.beside:
            factors["setting"] = row.beside
        return factors

    def label(self, row: Row) -> str:
        arrow = row.arrow if self.settings.direction == "both" else ""
        return ", ".join(filter(None, [row.system, arrow, row.beside]))


def results_of(
    sources: Mapping[str, Source],
    settings: Settings,
    inputs: Inputs | None = None,
    cache: Cache | None = None,
    progress: Progress | None = None,
) -> Results:
    """Evaluate the systems and their variants, or ask if they seem to be misread."""
    ask_if_most_are_missing(sources, settings)
    varied = with_variants(sources, settings.variants)
    board = Results(varied, settings, inputs, cache or Cache(), progress)
    if inputs:
        is_set = inputs.distance is not None or inputs.distances is not None
        ask_if_misread(board.main_rows, inputs.systems, is_set)
    return board


class QuickPart(NamedTuple):
    settings: Settings  # for the measures with a cut
    later: list[str]  # the other measures


def quick_part(sources: Mapping[str, Source], settings: Settings) -> QuickPart | None:
    """Return what to show first, where it takes long to place whole classes in large galleries."""
    scored = [s for s in sources.values() if s.has_labels and s.has_scores]
    if sum(len(s.query_ids) * s.longest for s in scored) < _FEWEST_SLOW_SCORES:
        return None
    first = next(iter(sources.values()))
    conventions = first.resolve_conventions(settings.preset, dict(settings.changes))[1]
    labels = _measures_for(first, settings)
    quick = [m for m in labels if 0 < (parse_measure(m).needs(conventions).depth or 0) <= KEPT_TOP]
    early = replace(settings, measures=tuple(quick), more_measures=(), curves=(), ranks=False)
    return QuickPart(early, [label for label in labels if label not in quick]) if quick else None


def _measures_for(source: Source, settings: Settings) -> list[str]:
    ks = settings.ks or usual_ks(source)
    usual = usual_measures(source, ks, settings.preset)
    if not settings.measures:
        conventions = source.resolve_conventions(settings.preset, dict(settings.changes))[1]
        usual += graded_measures(source, ks, conventions)
    if settings.direction == "both" and has_rsum(source):
        usual.append("rSum")
    return listed([*(settings.measures or usual), *settings.more_measures])


def _directed(source: Source, direction: str | None) -> list[Source]:
    if direction in (None, source.direction):
        return [source]
    if direction != "both":
        return [source.reversed()]
    return sorted([source, source.reversed()], key=lambda twin: twin.direction != "rows")


def _directed_with_current(source: Source, direction: str | None) -> list[tuple[Source, Source]]:
    """Return each direction as it is kept, and as its arrays are now, checked once for all."""
    kept = _directed(source, direction)
    now = source.current()
    return list(zip(kept, kept if now is source else _directed(now, direction), strict=True))
