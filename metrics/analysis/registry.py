"""The one list of analyses. The library, the command line, the tabs and the report all read it."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

import pandas as pd

from ..engine.blocks import Progress, share_of
from ..errors import InputError
from ..formatting import one_of, preview_list, quoted
from ..results import Results
from .answers import ANSWERS
from .confusions import CONFUSIONS
from .definition import WHAT_IF, Analysis, Finding, FindingTable, Focus
from .depth import DEPTH
from .failures import CAUSES
from .fusion import FUSION
from .heat_map import HEAT_MAP
from .hubs import HUBS
from .overlap import OVERLAP
from .scores import SCORES
from .slices import SLICES
from .summary import INTERVALS
from .sweep import SWEEP
from .threshold import THRESHOLD
from .unjudged import UNJUDGED
from .weights import WEIGHTS
from .what_if import COMPRESSION, RESCORING

if TYPE_CHECKING:
    import plotly.graph_objects as go


ANALYSES = {
    analysis.name: analysis
    for analysis in (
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
        CAUSES,
        # What if opens on the first of these that applies.
        COMPRESSION,
        RESCORING,
        DEPTH,
        WEIGHTS,
        FUSION,
        THRESHOLD,
    )
}
Tables = tuple[dict[str, pd.DataFrame], list[str]]  # by name, and their notes
_CHOICES = ("system", "direction", "measure", "by")


def named(name: str) -> Analysis:
    """Return the analysis of a name, which may have its number, as in ``depth=0.95``."""
    bare = name.partition("=")[0]
    if bare not in ANALYSES:
        raise InputError(f"There is no analysis {quoted(bare)}. Choose {one_of(list(ANALYSES))}.")
    return ANALYSES[bare]


def applicable(board: Results, tab: str | None = None) -> list[Analysis]:
    return [
        analysis
        for analysis in ANALYSES.values()
        if tab in (None, analysis.tab) and is_applicable(board, analysis)
    ]


def is_applicable(board: Results, analysis: Analysis) -> bool:
    """True if it applies, and has something to show."""
    applies = analysis.applies(scope_of(board, analysis, Focus()))
    return bool(applies and worth_showing(board, analysis))


def worth_showing(board: Results, analysis: Analysis, baseline: str = "") -> dict[str, list[str]]:
    """Return the directions in which there is something to show, each with its choices of by."""
    scope = scope_of(board, analysis, Focus(baseline=baseline))
    worth = {}
    for direction in scope.directions:
        focus = Focus(direction=direction, baseline=baseline)
        group_options = analysis.group_options(scope, focus) or [""]
        if useful := [by for by in group_options if analysis.shows(scope, replace(focus, by=by))]:
            worth[direction] = useful
    return worth


def offered(board: Results, analysis: Analysis, choice: str, focus: Focus) -> list[str]:
    """Return the values that one choice of a focus can have, given the choices before it."""
    if choice == "measure":
        return list(analysis.measures(board))
    if choice == "by":
        return list(analysis.group_options(board, focus))
    return board.systems if choice == "system" else board.directions


def completed(board: Results, name: str, focus: Focus) -> Focus:
    """Return the focus with the usual value of each open choice: the first worth showing."""
    return _completed(*_applying(board, name, focus))


def _completed(analysis: Analysis, scope: Results, focus: Focus) -> Focus:
    asked = [choice for choice in _CHOICES if choice in (*analysis.per, *analysis.picks)]
    is_open = "by" in asked and not focus.by
    worth = worth_showing(scope, analysis, focus.baseline) if is_open else {}
    for choice in asked:
        values = offered(scope, analysis, choice, focus)
        chosen = getattr(focus, choice)
        # "relevant" will do for "relevant items".
        fitting = [value for value in values if chosen in (value, value.removesuffix(" items"))]
        if chosen and not fitting:
            what = (
                f"to {analysis.name.removesuffix('s')} by" if choice == "by" else f"as a {choice}"
            )
            raise InputError(f"There is no {quoted(chosen)} {what}. Choose {one_of(values)}.")
        likeliest = {
            "direction": list(worth),
            "measure": [scope.leading_measure],
            "by": worth.get(focus.direction or scope.directions[0], []),
        }
        usual = [value for value in likeliest.get(choice, ()) if value in values]
        focus = replace(focus, **{choice: [*fitting, *usual, *values, ""][0]})
    return focus


def find(board: Results, name: str, focus: Focus, progress: Progress | None = None) -> Finding:
    """Return one finding. What the focus leaves open is the usual one."""
    analysis, scope, focus = _applying(board, name, focus)
    focus = _completed(analysis, scope, focus)
    finding = analysis.find(_ready(scope, analysis, progress), focus, progress)
    finding = replace(finding, sentence=_subject(scope, focus, finding.sentence) + finding.sentence)
    systems = board.given_systems if analysis.tab == WHAT_IF else board.systems
    if left := [system for system in systems if system not in scope.systems]:
        why = f"Left out of {analysis.title}, for other queries or judgments: {preview_list(left)}."
        return replace(finding, notes=[*finding.notes, why])
    return finding


def _ready(board: Results, analysis: Analysis, progress: Progress | None) -> Results:
    return board.with_ranks(progress) if analysis.needs_ranks else board


def so_far(
    board: Results, name: str, focus: Focus, progress: Progress | None
) -> Iterable[FindingTable]:
    """Yield what there is to show on the way to that finding."""
    analysis, scope, focus = _applying(board, name, focus)
    return analysis.so_far(scope, _completed(analysis, scope, focus), progress)


def _subject(board: Results, focus: Focus, sentence: str) -> str:
    """Return the system and the direction that a sentence is about, where it could be others."""
    names = []
    if focus.system and len(board.systems) > 1 and focus.system not in sentence:
        names.append(focus.system)
    if focus.direction and len(board.directions) > 1:
        names.append(focus.row_of(board).arrow)
    return f"{', '.join(names)}: " if names else ""


def all_tables(board: Results, name: str, focus: Focus, progress: Progress | None = None) -> Tables:
    """Return an analysis's tables and notes, over each open system, direction or measure."""
    return _stacked(board, name, focus, _cases(board, name, focus), progress)


def first_rows(
    board: Results, name: str, focus: Focus, enough: int, progress: Progress | None
) -> Tables:
    """Return the focus's own rows, and then others until each table has more than ``enough``."""
    per = named(name).per
    own = completed(board, name, focus)
    cases = _cases(board, name, replace(focus, **dict.fromkeys(per, "")))
    cases.sort(key=lambda case: [case[choice] != getattr(own, choice) for choice in per])
    return _stacked(board, name, focus, cases, progress, enough)


def _cases(board: Results, name: str, focus: Focus) -> list[dict[str, str]]:
    analysis, scope, focus = _applying(board, name, focus)
    values = [
        [chosen] if (chosen := getattr(focus, choice)) else offered(scope, analysis, choice, focus)
        for choice in analysis.per
    ]
    cases = [dict(zip(analysis.per, case, strict=True)) for case in product(*values)]
    if focus.by:  # the queries of one direction may have fields that the other's lack
        having = [
            c for c in cases if focus.by in analysis.group_options(scope, replace(focus, **c))
        ]
        return having or cases
    return cases


def _stacked(
    board: Results,
    name: str,
    focus: Focus,
    cases: list[dict[str, str]],
    progress: Progress | None,
    enough: float = math.inf,
) -> Tables:
    pieces: dict[str, list[pd.DataFrame]] = {}
    notes: list[str] = []
    board = _ready(board, named(name), progress)  # once, and not for each case
    for at, case in enumerate(cases):
        finding = find(board, name, replace(focus, **case), share_of(progress, at, len(cases)))
        notes += finding.notes
        if not board.has_directions:
            case.pop("direction", None)
        for table in finding.tables:
            data = table.data.reset_index(drop=True)
            pieces.setdefault(table.name, []).append(pd.DataFrame(case, data.index).join(data))
        if pieces and all(sum(map(len, some)) > enough for some in pieces.values()):
            break
    tables = {key: pd.concat(some, ignore_index=True) for key, some in pieces.items()}
    return tables, list(dict.fromkeys(notes))


def first_table(board: Results, name: str, focus: Focus | None = None) -> pd.DataFrame:
    tables, _ = all_tables(board, name, focus or Focus())
    return next(iter(tables.values()))


def first_figure(board: Results, name: str, focus: Focus) -> "go.Figure":
    for draw in find(board, name, focus).figures.values():
        return draw()
    raise InputError(f"The analysis {name} has nothing to draw here. Its table has what it found.")


def _applying(board: Results, name: str, focus: Focus) -> tuple[Analysis, Results, Focus]:
    """Return the analysis, the systems that it is about, and the focus with the name's number."""
    analysis = named(name)
    name, _, number = name.partition("=")
    focus = replace(focus, at=number or focus.at)
    analysis.number_in(focus)
    if focus.baseline not in ("", *board.systems):
        raise InputError(
            f"The baseline {quoted(focus.baseline)} is none of {preview_list(board.systems)}."
        )
    for choice in _CHOICES:
        if getattr(focus, choice) and choice not in (*analysis.per, *analysis.picks):
            raise InputError(f"The analysis {name} takes no {choice}.")
    if not analysis.applies(scope := scope_of(board, analysis, focus)):
        raise InputError(f"The analysis {name} needs {analysis.needs}.")
    return analysis, scope, focus


def scope_of(board: Results, analysis: Analysis, focus: Focus) -> Results:
    """Variants are tried on the systems as given. Only systems that compare stand side by side."""
    if analysis.tab == WHAT_IF and board.given_systems != board.systems:
        board = board.changed(variants=())
    return board if analysis.apart or "system" in analysis.per else board.like(focus.baseline)
