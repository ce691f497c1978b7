"""One request to the engine, and what it takes from each block of hits."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..conventions import Conventions
from ..errors import InputError
from ..measures.curves import CURVES
from ..measures.definitions import Formula, first_rank
from ..measures.names import Measure
from ..measures.orders import NO_CUT
from ..measures.ties import BEST, CASES, EXPECTED, WORST
from ..measures.view import HitsView
from ..notes import Remedy
from ..ragged import Array
from ..ranking.hits import Hits, Needs
from ..sources.base import Source
from . import chance


@dataclass
class Tally:
    """Findings on some queries. Tallies of consecutive blocks merge in order."""

    per_query: dict[Hashable, list[Array]] = field(default_factory=dict)
    sums: dict[Hashable, Any] = field(default_factory=dict)

    def add(self, other: "Tally") -> None:
        for key, pieces in other.per_query.items():
            self.per_query.setdefault(key, []).extend(pieces)
        for key, values in other.sums.items():
            self.sums.setdefault(key, 0)
            self.sums[key] += values  # in place, once the 0 has made a copy

    def updated(self, other: "Tally") -> "Tally":
        """Return it with more findings on the same queries."""
        return Tally(self.per_query | other.per_query, self.sums | other.sums)

    @property
    def size(self) -> int:
        """The number of values for single queries."""
        return len(self.per_query) * sum(map(len, self.per_query["counted",]))

    def column(self, *key: Hashable) -> Array:
        return np.concatenate(self.per_query[key])


@dataclass(frozen=True)
class Job:
    measures: tuple[Measure, ...]
    preset: str
    conventions: Conventions
    curves: tuple[str, ...] = ()
    max_rank: int | None = None  # where the curves end
    bands: bool = False  # give the curves 95% intervals
    ranks: bool = False  # also find each query's first relevant position
    means_only: bool = False  # no tie ranges and no look at chance, for trying many conventions
    scheduler: str | None = None  # the address of a Dask cluster to run on
    chance: int | None = None  # the depth at which the ranking is held against chance

    @property
    def kind(self) -> "Job":
        """What jobs have in common that can share their findings."""
        return replace(self, measures=(), preset="", curves=(), ranks=False, chance=None)

    def with_chance(self, source: Source) -> "Job":
        if self.means_only or not source.gallery_size:
            return self
        size = source.gallery_size // self.conventions.folds
        return replace(self, chance=chance.depth_for(size, self.needs(source).depth))

    def without(self, known: Tally) -> "Job":
        """Return the work that is left."""
        drawn = {key[0] for key in known.sums if isinstance(key, tuple)}
        return replace(
            self,
            measures=tuple(m for m in self.measures if ("value", m.label) not in known.per_query),
            curves=tuple(name for name in self.curves if name not in drawn),
            ranks=self.ranks and ("rank",) not in known.per_query,
            chance=None if ("chance", self.chance) in known.sums else self.chance,
        )

    def split(self, top: int) -> tuple["Job | None", "Job | None"]:
        """Return the work that looks past the top of each ranking or draws curves, and the rest."""
        shallow = tuple(
            m for m in self.measures if 0 < (m.needs(self.conventions).depth or 0) <= top
        )
        if not shallow:
            return self, None
        chance = self.chance if (self.chance or 0) <= top else None
        deep = replace(self, measures=tuple(m for m in self.measures if m not in shallow))
        deep = replace(deep, chance=None) if chance else deep
        has_work = deep.measures or deep.curves or deep.ranks or deep.chance
        rest = replace(self, measures=shallow, curves=(), ranks=False, chance=chance)
        return deep if has_work else None, rest

    def depth(self, source: Source) -> int:
        longest = source.longest // self.conventions.folds
        return min(self.max_rank or longest, longest)

    def needs(self, source: Source) -> Needs:
        needs = Needs(None if self.ranks else self.chance or 1)
        for measure in self.measures:
            needs |= measure.needs(self.conventions)
        for name in self.curves:
            needs |= CURVES[name].needs(self.depth(source), self.conventions)
        return needs

    def check(self, source: Source) -> None:
        """Refuse what has no meaning for this source or under these conventions."""
        conventions = self.conventions
        asked = [
            (m.label, m.under(conventions), m.tie_cases(conventions), m.needs(conventions))
            for m in self.measures
        ]
        for curve in (CURVES[name] for name in self.curves):
            asked.append(
                (
                    curve.title,
                    conventions,
                    curve.tie_cases(conventions),
                    curve.needs(1, conventions),
                )
            )
        for label, applied, cases, needs in asked:
            if needs.balls and source.max_radius is None:
                raise InputError(
                    f"{label} needs Hamming distances, which {source.name} is not ranked by."
                )
            if conventions.ties in CASES and conventions.ties not in cases:
                why = "has no closed form"
                if applied.nohit == "skip" and applied.ap == "found":
                    why = "has no meaning under nohit=skip"
                raise InputError(
                    f"With ties={conventions.ties}, {label} {why}. Instead, ",
                    Remedy("ties", "index"),
                    ".",
                )
        for measure in self.measures:
            top = dict(measure.parameters).get("G")
            if top is not None and source.grades.max(initial=0) > top:
                raise InputError(
                    f"In {measure.label}, G is below the top grade, {source.grades.max():g}."
                )

    def tally(self, source: Source, hits: Hits, rows: slice) -> Tally:
        conventions = self.conventions
        is_ranked = ~source.missing_queries[rows] | (conventions.missing == "zero")
        eligible = ~source.unjudged_queries[rows] & is_ranked
        view = HitsView(hits, conventions)
        tied = not self.means_only and hits.any_ties
        views = {case: HitsView(hits, conventions, case) if tied else view for case in CASES}

        def counted(graded: bool, view: HitsView = view) -> Array:
            relevant = view.all_graded if graded else view.all_relevant
            return eligible & ((relevant[:, 0] > 0) | (conventions.empty == "zero"))

        columns: dict[Hashable, Array] = {
            ("relevant",): view.all_relevant[:, 0],
            ("counted",): counted(False),
        }
        if self.ranks:
            columns[("rank",)] = first_rank(view, NO_CUT)[:, 0]
        for measure in self.measures:
            measure_view = measure.seeing(view)
            tie_views = {c: measure.seeing(v) for c, v in views.items() if tied}
            kinds = self._columns(source, measure, measure_view, tie_views)
            kinds["counted"] = counted(measure.definition.graded, measure_view)
            columns |= {(kind, measure.label): values for kind, values in kinds.items()}

        sums: dict[Hashable, Any] = {("tied", m.label): int(tied) for m in self.measures}
        for name in self.curves:
            curve = CURVES[name]
            points = curve.points(self.depth(source), source.max_radius)
            by_column = curve.sums(view, points, counted)
            sums |= {(name, column): values for column, values in by_column.items()}
            if curve.tie_band and not self.means_only:
                for case in (WORST, BEST):
                    band = curve.sums(views[case], points, counted) if tied else by_column
                    sums[name, case.title()] = next(iter(band.values()))
            if self.bands:
                sparse = curve.with_squares()
                points = sparse.points(self.depth(source), source.max_radius)
                squared = by_column if sparse is curve else sparse.sums(view, points, counted)
                *_, sums["band", name] = squared.values()
        if source.gallery_size and self.chance:
            size = source.gallery_size // conventions.folds
            sums["chance", self.chance] = chance.evidence(views[EXPECTED], size, self.chance)
        return Tally({key: [values] for key, values in columns.items()}, sums)

    def _columns(
        self, source: Source, measure: Measure, view: HitsView, tie_views: dict[str, HitsView]
    ) -> dict[str, Array]:
        """Return a measure's value for each query, the same over ties, and what deserves a note."""
        definition = measure.definition
        parameters = measure.parameters_for(source.grades)

        def column(formula: Formula, view: HitsView) -> Array:
            return formula(view, measure.cut, **parameters)[:, 0]

        value = column(definition.formula, view)
        columns = {"value": value}
        if definition.case:
            applies = definition.case.applies(view, measure.cut)
            columns["case"] = np.broadcast_to(applies, (len(value), 1))[:, 0]
        if self.means_only:
            return columns
        for case in measure.tie_cases(self.conventions):
            columns[case] = column(definition.formula, tie_views[case]) if tie_views else value
        if caveat := measure.caveat:
            theirs = column(caveat.theirs, view) if caveat.theirs else np.nan
            columns["caveat"] = ~np.isclose(value, theirs)
        return columns
