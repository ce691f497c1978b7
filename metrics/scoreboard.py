"""What a program sees of some results: their tables, plots and report."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from .analysis import registry
from .analysis.comparison import board_comparisons
from .analysis.definition import Focus
from .analysis.layout import Layout, usual_layout
from .analysis.reported import leaderboard, with_reported_means
from .analysis.summary import with_factors
from .analysis.unjudged import reversals
from .engine.blocks import Progress
from .engine.evaluation import labels_for
from .engine.result import Result
from .errors import InputError
from .formatting import one_of, preview_list, printable, quoted
from .inputs.choices import settings_of
from .inputs.given import Input
from .inputs.opening import PathOrPart, open_spec
from .io.objects import Data
from .io.opening import part_of
from .lazy import lazy
from .measures.curves import CURVES
from .notes import Note
from .report.curve_figures import curve_figure
from .report.document import html_document
from .report.html import notebook_html
from .report.report import Report, usual_comparison
from .report.saving import save
from .report.view import View
from .results import Results, results_of
from .serving.showing import show
from .settings import Comparison, Settings
from .sources.base import Source

if TYPE_CHECKING:
    import plotly.graph_objects as go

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


class Scoreboard(Results):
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
        vars(self).update(vars(results_of(sources, settings, progress=progress)))

    @classmethod
    def _of(cls, results: Results) -> "Scoreboard":
        board = cls.__new__(cls)
        vars(board).update(vars(results))
        return board

    def table(self, analysis: str | None = None, **focus: str | float) -> pd.DataFrame:
        """Return a row for each system and direction, and a column for each factor and measure.

        With the name of an ``analysis``, such as ``"intervals"``, ``"slices"`` or ``"hubs"``, its
        table. ``system``, ``direction``, ``measure``, ``baseline`` and ``by`` narrow that down,
        and ``at`` is the number that some take, such as the target recall of ``"depth"``.
        """
        if analysis is not None:
            return registry.first_table(self, analysis, Focus.of(focus))
        if focus:
            raise InputError(f"{next(iter(focus))} applies to an analysis, so name one.")
        table = with_factors(
            self, pd.DataFrame([self.key_of(row) | row.result.means for row in self.rows])
        )
        table = with_reported_means(self, table)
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
        """Return the table of :func:`compare`, for each direction."""
        return board_comparisons(self, Comparison(baseline, test, correction), measures, seed=seed)

    def pivot(
        self,
        measure: str | None = None,
        rows: str | Iterable[str] = (),
        columns: str | Iterable[str] | None = None,
        value: str = "mean",
        **only: object,
    ) -> pd.DataFrame:
        """Return a measure by some factors down and others across, as numbers.

        A cell is the ``"mean"`` over the factors that are not shown, with equal weight for each
        dataset, or their sample deviation, ``"std"``. It is NaN if it lacks results that the rest
        of its column has, and ``attrs["notes"]`` says which. A keyword such as ``bits=64`` or
        ``bits=[16, 32]`` keeps only those values, and ``epoch="best"`` each row's best. Two
        directions stay apart, unless ``direction="mean"``.
        """
        if value not in ("mean", "std"):
            raise InputError(f'value must be "mean" or "std", not {quoted(value)}.')
        averaged = only.get("direction") == "mean"
        if averaged:
            del only["direction"]
        down = _several(rows)
        kept = tuple((name, _several(v)) for name, v in only.items())
        if columns is None and not down:
            across = None  # both sides are then chosen to suit the factors
        else:
            across = _several(() if columns is None else columns)
        layout = Layout(down, across, _several(measure or ()), kept, None, averaged, False)
        pivot = leaderboard(self, layout)
        table = pivot.frame(value)
        table.attrs["notes"] = [*pivot.notes, *pivot.on_picks()]
        return table

    def plot(self, name: str = "precision", **focus: str | float) -> "go.Figure":
        """Return a curve, such as ``"precision"`` or ``"recall"``, or an analysis, as a figure.

        An analysis takes what :meth:`table` takes.
        """
        if name.partition("=")[0] in registry.ANALYSES:
            return registry.first_figure(self, name, Focus.of(focus))
        if name not in CURVES:
            known = one_of([*CURVES, *registry.ANALYSES])
            raise InputError(f"There is no plot {quoted(name)}. Choose {known}.")
        if focus:
            raise InputError(f"A curve shows every system, so it takes no {next(iter(focus))}.")
        return curve_figure(self.with_curves([name]), name, log_axis=True)

    def flat(self) -> dict[str, float]:
        """Return each mean under a name such as ``"bm25/nDCG@10"``, for a training loop's logger.

        With both directions, the names are like ``"clip/rows/Recall@1"``.
        """
        return {
            "/".join([*filter(None, self.key_of(row).values()), label]): mean
            for row in self.rows
            for label, mean in row.result.means.items()
        }

    def report(self, path: str | os.PathLike[str], baseline: str | None = None) -> Path:
        """Write one HTML file that opens offline. ``baseline`` is by default the first system."""
        view = View(usual_comparison(self, baseline), usual_layout(self))
        return save(path, html_document(Report(self, view)), self.inputs)

    def show(self, *, browser: bool = True) -> str:
        """Open this board in the dashboard, and return its address. The program goes on.

        The server listens on 127.0.0.1 only, serves later calls too, and ends when Python does.
        """
        return show(self, browser)

    def __getitem__(self, system: str | tuple[str, str]) -> Result:
        """Return a system's :class:`Result`; with two directions, ``board["clip", "columns"]``."""
        name, direction = (system, self.directions[0]) if isinstance(system, str) else system
        name = self.name_of(name)
        if name not in (results := self.results(direction)):
            raise InputError(
                f"There is no {quoted(system)}. The systems are {preview_list(self.systems, 12)}."
            )
        return results[name]

    def __dir__(self) -> list[str]:
        return [*_PUBLIC]

    def __repr__(self) -> str:
        shown = Report(self, View(layout=usual_layout(self)))
        warnings = [f"Warning: {printable(note)}" for note in shown.notes if note.is_warning]
        return "\n".join(["\n\n".join(shown.text_blocks()), *warnings])

    def _repr_html_(self) -> str:
        return notebook_html(self)

    @lazy
    def notes(self) -> list[Note]:
        """What was assumed, skipped or looks wrong, the warnings first."""
        return [*reversals(self), *super().notes]


def _several(names: object) -> tuple[str, ...]:
    return tuple(
        map(str, names if isinstance(names, Iterable) and not isinstance(names, str) else [names])
    )


def load(
    *paths: PathOrPart | Iterable[PathOrPart],
    measures: str | Iterable[str] | None = None,
    ks: Ks = None,
    direction: str | None = None,
    preset: str | None = None,
    distance: str | None = None,
    distances: bool | None = None,
    merge_judgments: bool = False,
    pattern: str | None = None,
    reported: Data | None = None,
    variants: str | Iterable[str] = (),
    progress: Progress | None = None,
    **conventions: object,
) -> Scoreboard:
    """Evaluate files, folders, zips or a workspace, as the dashboard would if they were dropped.

    Each file gets its role from its name and content, and the board's ``notes`` say which. A path
    may be the result of :func:`read`, to correct how it is read. ``distance`` ranks features, and
    ``distances`` says that a matrix's lower values are better. ``merge_judgments`` holds several
    logs against all their judgments together. ``pattern`` names the factors in the paths, as in
    ``"{dataset}/{method}/{bits}bit_seed{seed}.mat"``; without it, they are proposed. ``reported``
    is a table of published figures, to show as rows. The rest is as for :class:`Scoreboard`.
    """
    asked = Settings.from_arguments(measures, ks, direction, preset, variants, conventions)
    asked = replace(asked, pattern=pattern or "")
    given = [] if reported is None else [Input(part_of(reported, "reported"), "reported")]
    spec = open_spec(
        paths, given, distance=distance, distances=distances, merge_judgments=merge_judgments
    )
    sources = spec.inputs.sources()
    settings = asked.over(settings_of(spec.choices, sources))
    return Scoreboard._of(results_of(sources, settings, spec.inputs, progress=progress))
