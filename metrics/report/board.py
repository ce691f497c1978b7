"""The scoreboard: several systems evaluated alike. The pages and the command line both show it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from ..conventions import Conventions
from ..engine.blocks import Progress, share_of
from ..engine.evaluation import DEFAULT_KS, evaluate_job, job_for
from ..engine.job import Job
from ..engine.result import Result, signature_of
from ..engine.sensitivity import is_allowed, means_under
from ..formatting import format_value
from ..lazy import lazy
from ..measures.curves import CURVES
from ..measures.names import RSUM, is_rsum, listed, parse_measure
from ..notes import Note
from ..sources.base import Source
from ..sources.run import Run

T = TypeVar("T")
Settings = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Request:
    ks: tuple[int, ...] = DEFAULT_KS
    measures: tuple[str, ...] = ()  # in place of the headline ones
    more_measures: tuple[str, ...] = ()  # after them
    preset: str | None = None
    changes: Settings = ()
    direction: str = "rows"  # or "columns", or "both"
    beside: Settings = ()  # for each, one more row with that switch changed
    curves: tuple[str, ...] = ()
    max_rank: int | None = None
    bands: bool = False
    ranks: bool = False
    scheduler: str | None = None


@dataclass(frozen=True)
class Row:
    system: str
    beside: str  # the switch that sets this row apart, such as "folds=5"
    source: Source
    conventions: Conventions
    result: Result

    @property
    def direction(self) -> str:
        return self.source.direction

    @property
    def settings(self) -> dict[str, Any]:
        """Its conventions, as keywords."""
        return dict(self.conventions.spelled())


class Board:
    def __init__(
        self, systems: Mapping[str, Source], request: Request, progress: Progress | None = None
    ) -> None:
        self.request, self.sources, self.systems = request, systems, list(systems)
        first = next(iter(systems.values()))
        headline = first.headline(list(request.ks))
        if request.direction == "both" and first.default_preset == "image-text":
            headline.append(RSUM)
        self.measures = listed([*(request.measures or headline), *request.more_measures])

        plan = [
            (name, directed, beside)
            for name, source in systems.items()
            for beside in (None, *request.beside)
            for directed in _directions(source, request.direction)
        ]
        self.rows = [
            self._row(name, source, beside, share_of(progress, step, len(plan)))
            for step, (name, source, beside) in enumerate(plan)
        ]

    def _row(
        self, name: str, source: Source, beside: tuple[str, str] | None, progress: Progress | None
    ) -> Row:
        request = self.request
        changes = dict([*request.changes, *([beside] if beside else [])])
        curves = () if beside else request.curves
        job = job_for(source, self.measures, request.preset, changes, curves, request.max_rank)
        job = replace(job, ranks=request.ranks, bands=request.bands, scheduler=request.scheduler)
        result = source.remembered(
            (job, *self.measures), lambda: evaluate_job(source, job, self.measures, progress)
        )
        return Row(name, "=".join(beside or ()), source, job.conventions, result)

    @property
    def main_rows(self) -> list[Row]:
        return [row for row in self.rows if not row.beside]

    @property
    def leading_measure(self) -> str:
        """The one that its users would name first."""
        first = self.rows[0].source
        usual = f"nDCG@{max(self.request.ks)}" if isinstance(first, Run) else None
        return usual if usual in self.measures else self.measures[0]

    def remembered(self, key: Hashable, find: Callable[[], T]) -> T:
        """A costly finding about all the systems together, worked out once."""
        first = self.rows[0]
        together = tuple((name, source.serial) for name, source in self.sources.items())
        return first.source.remembered((key, together, first.conventions), find)

    @property
    def directions(self) -> list[str]:
        return list(dict.fromkeys(row.direction for row in self.rows))

    def rows_in(self, direction: str) -> dict[str, Row]:
        return {row.system: row for row in self.main_rows if row.direction == direction}

    def results(self, direction: str) -> dict[str, Result]:
        return {name: row.result for name, row in self.rows_in(direction).items()}

    @property
    def has_directions(self) -> bool:
        return self.request.direction != "rows"

    @property
    def has_tie_band(self) -> bool:
        curves = [row.result.curves.get("precision") for row in self.rows]
        return any(
            (curve["Best"] > curve["Worst"] + 5e-5).any() for curve in curves if curve is not None
        )

    def label(self, row: Row) -> str:
        details = [row.source.arrow if self.request.direction == "both" else "", row.beside]
        return ", ".join(filter(None, [row.system, *details]))

    @property
    def signature(self) -> str:
        return signature_of([row.result.settings for row in self.rows])

    @lazy
    def notes(self) -> list[Note]:
        """Each note once; with its row's name, unless it holds for all or names its own file."""
        holders: dict[Note, list[Row]] = {}
        for row in self.rows:
            for note in row.result.notes:
                holders.setdefault(note, []).append(row)
        notes = []
        for note, rows in holders.items():
            if len(rows) < len(self.rows) and not note.startswith(rows[0].source.name):
                names = list(dict.fromkeys(row.system for row in rows))
                if len(rows) < sum(row.system in names for row in self.rows):
                    names = [self.label(row) for row in rows]
                note = note.about("; ".join(names))
            notes.append(note)
        if not self._same_queries():
            notes.append(
                Note.warning(
                    "The systems were evaluated on different queries, so their means do not "
                    "compare."
                )
            )
        return sorted(notes, key=lambda note: not Note.of(note).is_warning)

    def _same_queries(self) -> bool:
        rows = self.rows_in(self.directions[0]).values()
        return (
            len(rows) == 1
            or len({frozenset(row.result.detail.ids.astype(str).tolist()) for row in rows}) == 1
        )

    def trec_eval_gap(self) -> str | None:
        """A line on the nDCG that trec_eval would give, where the default gives another."""
        labels = [m for m in self.measures if not is_rsum(m) and parse_measure(m).name == "nDCG"]
        for row in self.main_rows:
            source = row.source
            if not (
                isinstance(source, Run)
                and labels
                and row.conventions == source.resolve_conventions(None, {})[1]
            ):
                continue
            trial = tuple(labels), source.resolve_conventions("trec_eval", {})[1]
            (means,) = source.remembered(trial, partial(means_under, source, [trial], None))
            for label in reversed(labels):
                theirs, ours = format_value(means[label]), format_value(row.result.means[label])
                if theirs != ours:
                    return f"trec_eval would give {row.system} an {label} of {theirs}, not {ours}."
        return None


def _directions(source: Source, direction: str) -> list[Source]:
    if direction == "both":
        return [source, source.reversed()]
    return [source if direction == source.direction else source.reversed()]


def possible_curves(board: Board) -> list[str]:
    """The curves that have a meaning for every system, under the board's conventions."""
    return [
        name
        for name in CURVES
        if all(
            is_allowed(row.source, Job((), "", row.conventions, (name,))) for row in board.main_rows
        )
    ]
