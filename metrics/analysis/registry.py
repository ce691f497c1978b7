"""The one list of analyses. The library, the command line, the tabs and the report all read it."""

from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

import pandas as pd

from ..engine.blocks import Progress, share_of
from ..errors import InputError
from ..formatting import a_few, one_of, quoted
from ..results import Results
from .answers import ANSWERS
from .confusions import CONFUSIONS
from .definition import WHAT_IF, Analysis, Finding, Focus
from .depth import DEPTH
from .fusion import FUSION
from .heat_map import HEAT_MAP
from .hubs import HUBS
from .intervals import INTERVALS
from .overlap import OVERLAP
from .scores import SCORES
from .slices import SLICES
from .sweep import SWEEP
from .threshold import THRESHOLD
from .unjudged import UNJUDGED
from .weights import WEIGHTS
from .what_if import COMPRESSION, RESCORING

if TYPE_CHECKING:
    import plotly.graph_objects as go


ANALYSES = {
    one.name: one
    for one in (
        SLICES,
        SWEEP,
        OVERLAP,
        UNJUDGED,
        ANSWERS,
        SCORES,
        HUBS,
        CONFUSIONS,
        INTERVALS,
        HEAT_MAP,
        RESCORING,
        COMPRESSION,
        WEIGHTS,
        FUSION,
        DEPTH,
        THRESHOLD,
    )
}
_CHOICES = ("system", "direction", "measure", "by")


def applicable(board: Results, tab: str | None = None) -> list[Analysis]:
    """Those that apply, and have something to show."""
    return [
        one
        for one in ANALYSES.values()
        if tab in (None, one.tab)
        and one.applies(_scope(board, one, Focus()))
        and worth_showing(board, one)
    ]


def worth_showing(board: Results, analysis: Analysis, baseline: str = "") -> dict[str, list[str]]:
    """The directions in which an analysis has something to show, each with its choices of by."""
    scope, found = _scope(board, analysis, Focus(baseline=baseline)), {}
    for direction in scope.directions:
        focus = Focus(direction=direction, baseline=baseline)
        bys = analysis.bys(scope, focus) or [""]
        if useful := [by for by in bys if analysis.shows(scope, replace(focus, by=by))]:
            found[direction] = useful
    return found


def offered(board: Results, analysis: Analysis, choice: str, focus: Focus) -> list[str]:
    """The values that one choice of a focus can have, given the choices before it."""
    if choice == "measure":
        return list(analysis.measures(board))
    if choice == "by":
        return list(analysis.bys(board, focus))
    if choice == "system":  # variants are tried on the systems as given
        return [
            name
            for name in board.given_systems
            if analysis.tab == WHAT_IF and name in board.systems
        ] or board.systems
    return board.directions


def title_of(name: str) -> str:
    return ANALYSES[name.partition("=")[0]].title


def _with_number(name: str, focus: Focus) -> tuple[str, Focus]:
    """An analysis may be asked for with its number, as in ``depth=0.95``."""
    bare, _, number = name.partition("=")
    return bare, replace(focus, at=number) if number else focus


def find(board: Results, name: str, focus: Focus, progress: Progress | None = None) -> Finding:
    """One finding. What the focus leaves open is the usual one."""
    name, focus = _with_number(name, focus)
    analysis, scope = _applying(board, name, focus)
    for choice in (c for c in _CHOICES if c in (*analysis.per, *analysis.picks)):
        values, chosen = offered(scope, analysis, choice, focus), getattr(focus, choice)
        # "relevant" will do for "relevant items".
        fitting = [value for value in values if chosen in (value, value.removesuffix(" items"))]
        if chosen and not fitting:
            what = f"to {name.removesuffix('s')} by" if choice == "by" else f"as a {choice}"
            raise InputError(f"There is no {quoted(chosen)} {what}. Choose {one_of(values)}.")
        usual = [
            value for value in values if choice == "measure" and value == scope.leading_measure
        ]
        focus = replace(focus, **{choice: [*fitting, *usual, *values, ""][0]})
    finding = analysis.find(scope, focus, progress)
    if left := [system for system in board.systems if system not in scope.systems]:
        why = f"Left out of {analysis.title}, for other queries or judgments: {a_few(left)}."
        return replace(finding, notes=[*finding.notes, why])
    return finding


def all_tables(
    board: Results, name: str, focus: Focus, progress: Progress | None = None
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """An analysis's tables and notes, over every system, direction or measure that is left open."""
    name, focus = _with_number(name, focus)
    analysis, scope = _applying(board, name, focus)
    values = [
        [chosen] if (chosen := getattr(focus, choice)) else offered(scope, analysis, choice, focus)
        for choice in analysis.per
    ]
    cases = [dict(zip(analysis.per, case, strict=True)) for case in product(*values)]
    pieces: dict[str, list[pd.DataFrame]] = {}
    notes: list[str] = []
    for at, case in enumerate(cases):
        finding = find(board, name, replace(focus, **case), share_of(progress, at, len(cases)))
        notes += finding.notes
        if not board.has_directions:
            case.pop("direction", None)
        for table in finding.tables:
            data = table.data.reset_index(drop=True)
            pieces.setdefault(table.name, []).append(pd.DataFrame(case, data.index).join(data))
    tables = {key: pd.concat(some, ignore_index=True) for key, some in pieces.items()}
    return tables, list(dict.fromkeys(notes))


def first_table(board: Results, name: str, focus: Focus | None = None) -> pd.DataFrame:
    tables, _ = all_tables(board, name, focus or Focus())
    return next(iter(tables.values()))


def first_figure(board: Results, name: str, focus: Focus) -> "go.Figure":
    for draw in find(board, name, focus).figures.values():
        return draw()
    raise InputError(f"The analysis {name} has nothing to draw here. Its table has what it found.")


def _applying(board: Results, name: str, focus: Focus) -> tuple[Analysis, Results]:
    if name not in ANALYSES:
        raise InputError(f"There is no analysis {quoted(name)}. Choose {one_of(list(ANALYSES))}.")
    analysis = ANALYSES[name]
    analysis.number_in(focus)
    if focus.baseline not in ("", *board.systems):
        raise InputError(
            f"The baseline {quoted(focus.baseline)} is none of {a_few(board.systems)}."
        )
    for choice in _CHOICES:
        if getattr(focus, choice) and choice not in (*analysis.per, *analysis.picks):
            raise InputError(f"The analysis {name} takes no {choice}.")
    if not analysis.applies(scope := _scope(board, analysis, focus)):
        raise InputError(f"The analysis {name} needs {analysis.needs}.")
    return analysis, scope


def _scope(board: Results, analysis: Analysis, focus: Focus) -> Results:
    """One that holds systems side by side takes only those that compare."""
    return board if analysis.apart or "system" in analysis.per else board.like(focus.baseline)
