"""Several systems evaluated alike. A notebook, a command, a page and a report all show this."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from . import report, serving
from .analysis import registry
from .analysis.comparison import board_comparisons
from .analysis.definition import Focus
from .analysis.pivot import Layout, pivot_of
from .analysis.summary import with_factors
from .charts.theme import styles_of
from .engine.blocks import Progress, share_of
from .engine.cache import Cache
from .engine.evaluation import evaluate_job, job_for, labels_for
from .engine.result import Result, signature_of
from .engine.rows import Row, gathered_notes, unlike_notes
from .errors import InputError
from .formatting import a_few, one_of, printable, quoted
from .inputs import Extras, Inputs, Location, open_inputs, settings_of, usual_ks
from .inputs.factors import Factors
from .inputs.labelling import are_opposite, found_factors, labelled
from .inputs.questions import ask_if_misread, ask_if_most_are_missing
from .inputs.varying import given_name, unsuited_notes, with_variants, without_variants
from .lazy import lazy
from .measures.curves import CURVES
from .measures.names import listed, parse_measure
from .notes import Note
from .settings import Comparison, Settings
from .sources.base import Source
from .sources.run import Run

if TYPE_CHECKING:
    import plotly.graph_objects as go

__all__ = ["Cache", "Progress", "Row", "Scoreboard", "Source", "load", "scoreboard_of"]

T = TypeVar("T")
_MOST_PLAIN = 3  # systems, whose factors need no leaderboard
_AT_ONCE_ON_A_CLUSTER = 8
_PUBLIC = (
    "table",
    "compare",
    "pivot",
    "plot",
    "flat",
    "report",
    "show",
    "systems",
    "measures",
    "notes",
    "pattern",
    "signature",
)
Ks = int | str | Iterable[int] | None


class Scoreboard:
    """Several systems, evaluated under the same measures and conventions.

    ``systems`` maps each name to a :class:`Matrix`, :class:`Run`, :class:`Features` or
    :class:`RankedIds`. Without ``measures``, the usual ones are cut at each of ``ks``.
    ``direction`` is ``"rows"``, ``"columns"`` or ``"both"``; by default, each system's own. The
    ``preset`` and single conventions such as ``gain="linear"`` are those of :func:`evaluate`.
    Each of ``variants``, such as ``"csls"`` or ``"dims=128"``, adds a row after each system.

    Its public part is :meth:`table`, :meth:`compare`, :meth:`pivot`, :meth:`plot`, :meth:`flat`,
    :meth:`report`, :meth:`show`, ``systems``, ``measures``, ``notes``, ``pattern`` and
    ``signature``. ``board["bm25"]`` is one system's :class:`Result`.

    >>> from rankscope import metrics
    >>> qrels = {"q1": ["a"], "q2": ["b"]}
    >>> old, new = {"q1": ["x", "a"], "q2": ["b"]}, {"q1": ["a"], "q2": ["b"]}
    >>> runs = {"old": metrics.Run(old, qrels), "new": metrics.Run(new, qrels)}
    >>> metrics.Scoreboard(runs, ["MRR"]).flat()
    {'old/MRR': 0.75, 'new/MRR': 1.0}
    """

    sources: Mapping[str, Source]
    systems: list[str]
    measures: list[str]
    settings: Settings

    def __init__(
        self,
        systems: Mapping[str, Source],
        measures: str | Iterable[str] | None = None,
        *,
        ks: Ks = None,
        direction: str | None = None,
        preset: str | None = None,
        variants: str | Iterable[str] = (),
        progress: Progress | None = None,
        **conventions: object,
    ) -> None:
        if not (isinstance(systems, Mapping) and systems):
            raise InputError('Give the systems by name, as in {"bm25": metrics.Run(run, qrels)}.')
        settings = Settings.from_arguments(measures, ks, direction, preset, variants, conventions)
        sources = {str(name): source for name, source in systems.items()}
        for source in sources.values():
            labels_for(source, ())
        ask_if_most_are_missing(sources, settings)
        self._evaluate(with_variants(sources, settings.variants), settings, None, Cache(), progress)

    def _evaluate(
        self,
        sources: Mapping[str, Source],
        settings: Settings,
        inputs: Inputs | None,
        cache: Cache,
        progress: Progress | None,
        factors: Factors | None = None,
    ) -> None:
        first = next(iter(sources.values()))
        self.sources, self.systems, self.inputs = sources, list(sources), inputs
        sides = inputs.sides if inputs else {}
        if settings.sides:
            sides = dict.fromkeys(sources, (settings.sides[0], settings.sides[1]))
        if settings.direction == "both" and first.query_classes() and are_opposite(sides):
            settings = replace(settings, direction=None)  # cross-modal codes come with both
        self.settings = settings = replace(settings, ks=settings.ks or usual_ks(first))
        self.styles, self.cache = styles_of(self.systems), cache
        usual = first.usual_measures(list(settings.ks), settings.preset)
        if settings.direction == "both" and first.default_preset == "image-text":
            usual.append("rSum")
        self.measures = listed([*(settings.measures or usual), *settings.more_measures])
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
            started = [pool.submit(self._row, *one, None) for one in wanted if settings.scheduler]
            for step, one in enumerate(wanted):
                share = share_of(progress, step, len(wanted))
                rows.append(started[step].result() if started else self._row(*one, share))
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
            self.inputs.let_go(given_name(name, source), source)
        return Row(name, "=".join(beside or ()), source.arrow, source, job.conventions, result)

    def table(self, analysis: str | None = None, **focus: str | float) -> pd.DataFrame:
        """A row for each system and direction, and a column for each factor and measure.

        With the name of an ``analysis``, such as ``"intervals"``, ``"slices"`` or ``"hubs"``, its
        table. ``system``, ``direction``, ``measure``, ``baseline`` and ``by`` narrow that down,
        and ``at`` is the number that some take, such as the target recall of ``"depth"``.
        """
        if analysis is not None:
            return next(iter(registry.all_tables(self, analysis, Focus.of(focus))[0].values()))
        if focus:
            raise InputError(f"{next(iter(focus))} applies to an analysis, so name one.")
        table = with_factors(
            self, pd.DataFrame([self.key_of(row) | row.result.means for row in self.rows])
        )
        table.attrs["signature"] = self.signature
        return table

    def compare(
        self,
        baseline: str | None = None,
        measures: str | Iterable[str] | None = None,
        *,
        test: str = "t",
        correction: str = "holm",
        seed: int = 0,
    ) -> pd.DataFrame:
        """The table of :func:`compare`, for each direction."""
        return board_comparisons(self, Comparison(baseline, test, correction), measures, seed=seed)

    def pivot(
        self,
        measure: str | None = None,
        rows: str | Iterable[str] = (),
        columns: str | Iterable[str] | None = None,
        value: str = "mean",
        **only: object,
    ) -> pd.DataFrame:
        """A measure by some factors down and others across, as numbers.

        A cell is the ``"mean"`` over the factors that are not shown, with equal weight for each
        dataset, or their sample deviation, ``"std"``. It is NaN if it lacks results that the rest
        of its column has, and ``attrs["notes"]`` says which. A keyword such as ``bits=64`` or
        ``bits=[16, 32]`` keeps only those values. Two directions stay apart, unless
        ``direction="mean"``.
        """
        if value not in ("mean", "std"):
            raise InputError(f'value must be "mean" or "std", not {quoted(value)}.')
        averaged = only.get("direction") == "mean" and bool(only.pop("direction"))
        down, kept = _several(rows), tuple((name, _several(v)) for name, v in only.items())
        across = _several(columns) if columns is not None else () if down else None
        layout = Layout(down, across, _several(measure or ()), kept, None, averaged, False)
        pivot = pivot_of(self, layout)
        table = pivot.frame(value)
        table.attrs["notes"] = pivot.notes
        return table

    def plot(self, name: str = "precision", **focus: str | float) -> "go.Figure":
        """A curve, such as ``"precision"`` or ``"recall"``, or an analysis, as a Plotly figure.

        An analysis takes what :meth:`table` takes.
        """
        if name.partition("=")[0] in registry.ANALYSES:
            return registry.first_figure(self, name, Focus.of(focus))
        if name not in CURVES:
            known = one_of([*CURVES, *registry.ANALYSES])
            raise InputError(f"There is no plot {quoted(name)}. Choose {known}.")
        if focus:
            raise InputError(f"A curve shows every system, so it takes no {next(iter(focus))}.")
        return report.curve_figure(self.with_curves([name]), name, log_axis=True)

    def flat(self) -> dict[str, float]:
        """Each mean under a name such as ``"bm25/nDCG@10"``, for a training loop's logger.

        With both directions, the names are like ``"clip/rows/Recall@1"``.
        """
        return {
            "/".join([*filter(None, self.key_of(row).values()), label]): mean
            for row in self.rows
            for label, mean in row.result.means.items()
        }

    def report(self, path: str | os.PathLike[str], baseline: str | None = None) -> Path:
        """Write one HTML file that opens offline. ``baseline`` is by default the first system."""
        whole = report.Report(
            self, report.usual_comparison(self, baseline), layout=self.usual_layout
        )
        return report.save(path, whole.as_html(), self.inputs)

    def show(self, *, browser: bool = True) -> str:
        """Open this board in the dashboard, and return its address. The program goes on.

        The server listens on 127.0.0.1 only, serves later calls too, and ends when Python does.
        """
        return serving.show(self, browser)

    def __getitem__(self, system: str | tuple[str, str]) -> Result:
        """One system's :class:`Result`; with two directions, as ``board["clip", "columns"]``."""
        name, direction = (system, self.directions[0]) if isinstance(system, str) else system
        if name not in (results := self.results(direction)):
            raise InputError(
                f"There is no {quoted(system)}. The systems are {a_few(self.systems, 12)}."
            )
        return results[name]

    def __dir__(self) -> list[str]:
        return [*_PUBLIC]

    def __repr__(self) -> str:
        shown = report.Report(self, layout=self.usual_layout)
        warnings = [f"Warning: {printable(note)}" for note in shown.notes if note.is_warning]
        return "\n".join([shown.as_text(), *warnings])

    def _repr_html_(self) -> str:
        return report.notebook_html(self)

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
            shown = ("dataset", "direction") if self.is_grid else ()
            tasks.setdefault(tuple(map(row.factors.get, shown)), []).append(row)
        notes = [
            *report.reversals(self),
            *(note for rows in tasks.values() for note in unlike_notes(rows, could_merge)),
            *unsuited_notes(self.sources, self.settings.variants),
            *gathered_notes(self.rows, self.label),
            *(self.inputs.notes if self.inputs else ()),
        ]
        return sorted(notes, key=lambda note: not note.is_warning)

    # The rest serves the package's own analyses, reports and pages.

    def changed(
        self,
        sources: Mapping[str, Source] | None = None,
        progress: Progress | None = None,
        **changes: Any,
    ) -> "Scoreboard":
        """With other systems or settings. It shares the cache, and each system keeps its colour."""
        settings = replace(self.settings, **changes)
        board, same = Scoreboard.__new__(Scoreboard), settings.pattern == self.settings.pattern
        factors, sources = self._factors if same else None, sources or self.sources
        if "variants" in changes:
            sources = with_variants(without_variants(sources), settings.variants)
        board._evaluate(sources, settings, self.inputs, self.cache, progress, factors)
        board.styles = styles_of([*dict.fromkeys([*self.styles, *board.systems])])
        return board

    def with_curves(
        self, names: Iterable[str], bands: bool = False, progress: Progress | None = None
    ) -> "Scoreboard":
        curves = tuple(names)
        if set(curves) <= set(self.settings.curves) and bands == self.settings.bands:
            return self
        least = {"measures": ("P@1",), "more_measures": (), "beside": (), "ranks": False}
        return self.changed(None, progress, curves=curves, bands=bands, **least)

    def cached(self, key: Hashable, find: Callable[[], T]) -> T:
        """A costly finding about all the systems together, worked out once."""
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

    @lazy
    def factor_names(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.factors))

    @property
    def is_grid(self) -> bool:
        """True where a leaderboard tells more than a row for each system would."""
        datasets = {row.factors.get("dataset") for row in self.rows} - {None}
        factored = bool(self._factors.values) and len(self.given_systems) > _MOST_PLAIN
        return len(datasets) > 1 or factored or bool(self.settings.pattern)

    @property
    def usual_layout(self) -> Layout | None:
        return Layout(measures=self.settings.measures) if self.is_grid else None

    @property
    def given_systems(self) -> list[str]:
        """Without their variants."""
        return list(dict.fromkeys(given_name(*pair) for pair in self.sources.items()))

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

    @property
    def leading_measure(self) -> str:
        """The one that its users would name first."""
        usual = self.rows[0].source.leading_measure(max(self.settings.ks))
        return usual if usual in self.measures else self.measures[0]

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

    def like(self, system: str | None = None) -> "Scoreboard":
        """Only the systems that share their queries and judgments with one, or with the first."""
        digests = {row.system: row.result.digest for row in self.main_rows}
        own = digests[system or self.systems[0]]
        alike = {name: self.sources[name] for name in digests if digests[name] == own}
        return self if len(alike) == len(digests) else self.changed(alike)

    def has_rivals(self, baseline: str | None) -> bool:
        """True if some system compares with the baseline; or, with none, with any other."""
        digests = {row.system: row.result.digest for row in self.main_rows}
        sizes = Counter(digests.values())
        return sizes[digests[baseline]] > 1 if baseline else max(sizes.values()) > 1

    def key_of(self, row: Row) -> dict[str, str]:
        """What tells a row from the others."""
        factors = {"system": row.system}
        if self.has_directions:
            factors["direction"] = row.direction
        if self.settings.beside:
            factors["setting"] = row.beside
        return factors

    def label(self, row: Row) -> str:
        arrow = row.arrow if self.settings.direction == "both" else ""
        return ", ".join(filter(None, [row.system, arrow, row.beside]))


def scoreboard_of(
    sources: Mapping[str, Source],
    settings: Settings,
    inputs: Inputs | None = None,
    cache: Cache | None = None,
    progress: Progress | None = None,
) -> Scoreboard:
    """The way in for the command line and the pages, which know more than a program need say."""
    ask_if_most_are_missing(sources, settings)
    board = Scoreboard.__new__(Scoreboard)
    board._evaluate(
        with_variants(sources, settings.variants), settings, inputs, cache or Cache(), progress
    )
    if inputs:
        is_set = inputs.distance is not None or inputs.distances is not None
        ask_if_misread(board.main_rows, inputs.systems, is_set)
    return board


def _several(names: object) -> tuple[str, ...]:
    return tuple(
        map(str, names if isinstance(names, Iterable) and not isinstance(names, str) else [names])
    )


def _directed(source: Source, direction: str | None) -> list[Source]:
    if direction in (None, source.direction):
        return [source]
    if direction != "both":
        return [source.reversed()]
    return sorted([source, source.reversed()], key=lambda one: one.direction != "rows")


def _directed_with_current(source: Source, direction: str | None) -> list[tuple[Source, Source]]:
    """Each direction as it is kept, and as its arrays are now: they are checked once for all."""
    kept, now = _directed(source, direction), source.current()
    return list(zip(kept, kept if now is source else _directed(now, direction), strict=True))


def load(
    *paths: Location | Iterable[Location],
    measures: str | Iterable[str] | None = None,
    ks: Ks = None,
    direction: str | None = None,
    preset: str | None = None,
    distance: str | None = None,
    distances: bool | None = None,
    merge_judgments: bool = False,
    pattern: str | None = None,
    variants: str | Iterable[str] = (),
    progress: Progress | None = None,
    **conventions: object,
) -> Scoreboard:
    """Evaluate files, folders, zips or a workspace, as the dashboard would if they were dropped.

    Each file gets its role from its name and content, and the board's ``notes`` say which. A path
    may be the result of :func:`read`, to correct how it is read. ``distance`` ranks features, and
    ``distances`` says that a matrix's lower values are better. ``merge_judgments`` holds several
    logs against all their judgments together. ``pattern`` names the factors in the paths, as in
    ``"{dataset}/{method}/{bits}bit_seed{seed}.mat"``; without it, they are proposed. The rest is
    as for :class:`Scoreboard`.
    """
    asked = Settings.from_arguments(measures, ks, direction, preset, variants, conventions)
    asked = replace(asked, pattern=pattern or "")
    inputs, choices = open_inputs(
        paths, distance=distance, distances=distances, merge_judgments=merge_judgments
    )
    sources = inputs.sources()
    usual = settings_of(choices, sources)
    return scoreboard_of(sources, asked.over(usual), inputs, progress=progress)
