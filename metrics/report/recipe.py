"""The command line and the Python that give the same numbers and sentences as a view.

Each names the files where reading them again is found to give the same systems. What flags cannot
say, the workspace can, and so it is named in their place.
"""

import os
import shlex
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..analysis import registry
from ..analysis.layout import Layout, best_of
from ..engine.suiting import leading_measure, usual_ks
from ..errors import InputError
from ..inputs.description import Inputs
from ..inputs.distances import usual_distance
from ..inputs.factors import MEASURE
from ..inputs.given import Input, corrections_of
from ..inputs.opening import kind_of
from ..inputs.roles import FLAGGED_ROLES
from ..io.parts import Part
from ..notes import Remedy
from ..results import Results
from .view import View

WORKSPACE = "rankscope-workspace.zip"
_FLAGS = {
    "preset",
    "distance",
    "distances",
    "direction",
    "merge_judgments",
    "baseline",
    "pattern",
    "sides",
    "chunk_separator",
}  # the rest is --set


def flags_for(remedy: Remedy) -> list[str]:
    """Return a setting as the command line takes it."""
    if remedy.other_files and remedy.option != "chunk_separator":
        each = (replace(remedy, file=file, other_files=()) for file in remedy.files)
        return [flag for for_file in each for flag in flags_for(for_file)]
    option = remedy.option
    value = "…" if remedy.value is None else remedy.value
    file = remedy.file
    flag = f"--{option.replace('_', '-')}"
    if file is None or option == "chunk_separator":
        if option not in _FLAGS:
            return [f"--set={option}={value}"]
        if isinstance(value, bool):
            return [flag] if value else []
        return [f"{flag}={value}"]
    where = _location(file)
    if option == "role":
        return [f"--{value.replace('_', '-')}={where}"]
    if option == "columns":
        pairs = value.items() if isinstance(value, Mapping) else [("ROLE", "…")]
        return [f"--column={where}:{role}={column}" for role, column in pairs]
    if isinstance(value, Mapping):
        return [f"{flag}={where}:{','.join(f'{key}={number}' for key, number in value.items())}"]
    if option in ("header", "id_column") or value is False:
        spelled: dict[Any, str] = {True: "yes", False: "no"}
        value = spelled.get(value, "yes|no")
    return [f"{flag}={where}" if value is True else f"{flag}={where}={value}"]


def wording(remedy: Remedy) -> str:
    """Return a remedy as the command line would apply it."""
    if flags := flags_for(remedy):
        return f"add {shlex.join(flags)}"
    return f"leave out --{remedy.option.replace('_', '-')}"


def _location(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


class _Reading(NamedTuple):
    """How a command or a program names the inputs."""

    paths: list[str]
    flagged: list[Input]  # those whose role is said
    parts: list[Part]  # all that are read
    names: list[str]  # of the systems, unless they are the usual ones


def _reading_of(board: Results) -> _Reading | None:
    """Return the shortest that gives these systems, if any does."""
    inputs = board.inputs
    assert inputs, "only files can be named"
    systems = [inputs.systems[name] for name in board.given_systems]
    in_use = {part for system in systems for part in system.all_parts}
    of_others = {part for system in inputs.systems.values() for part in system.all_parts} - in_use
    idle = of_others | set(inputs.unused)
    files = {item.part.file for item in inputs.given if item.part not in idle}
    given = [item for item in inputs.given if item.part.file in files]
    said = {item.role for item in given if item.role in FLAGGED_ROLES}
    roles = {item.part: inputs.roles[item.part] for item in given if item.part not in idle}
    for flags in (set(), *({role} for role in sorted(map(str, said))), said):
        flagged = [item for item in given if item.role in flags]
        flagged.sort(key=lambda item: FLAGGED_ROLES.index(str(item.role)))
        rest = [item for item in given if item.role not in flags]
        again = _read_again(inputs, flagged, rest)
        if again and roles.items() <= again.roles.items() and [*again.systems.values()] == systems:
            names = [] if list(again.systems) == board.given_systems else board.given_systems
            is_whole = not (said or of_others or inputs.unread)
            paths = _folders(inputs) if is_whole else []
            return _Reading(paths or _paths(rest), flagged, [item.part for item in given], names)
    return None


def _read_again(inputs: Inputs, flagged: list[Input], rest: list[Input]) -> Inputs | None:
    """Return the inputs as a command would find them, unless they make no systems."""
    given = (
        *(Input(item.part, item.role) for item in flagged),
        *(Input(item.part) for item in rest),
    )
    again = replace(inputs, given=given, names=(), in_order=not rest)
    try:
        is_alike = kind_of(given, _scoring(inputs)) == inputs.kind and again.systems
        return again if is_alike and (again.in_order or not again.lacking) else None
    except InputError:
        return None


def _folders(inputs: Inputs) -> list[str]:
    return list(inputs.paths) if all(map(os.path.isdir, inputs.paths)) else []


def _paths(inputs: Collection[Input]) -> list[str]:
    """A file goes by its name if all that it holds is meant, and else each input by its own."""
    held = Counter(item.part.file for item in inputs)
    names = (
        item.part.file if item.siblings == held[item.part.file] else item.part.name
        for item in inputs
    )
    return list(dict.fromkeys(names))


def _scoring(inputs: Inputs) -> dict[str, Any]:
    """Return what was chosen for all systems; or what they are all ranked by, for the record."""
    said = {key: getattr(inputs, key) for key in ("distance", "distances", "merge_judgments")}
    if len(each := {system.scoring for system in inputs.systems.values()}) == 1:
        said |= dict(each.pop())
    return {key: value for key, value in said.items() if value}


def _asked(board: Results) -> dict[str, Any]:
    """Return what decides the numbers, apart from the files and the measures."""
    assert board.inputs, "only files can be named"
    settings = board.settings
    asked = {
        "pattern": settings.pattern,
        "direction": None if board.of_runs else settings.direction,
        "preset": board.rows[0].result.settings["preset"],
    }
    said = {key: value for key, value in asked.items() if value}
    return _scoring(board.inputs) | said | dict(settings.changes)


def _flags(values: Mapping[str, Any], file: str | None = None) -> list[str]:
    return [word for key, value in values.items() for word in flags_for(Remedy(key, value, file))]


def _corrections(board: Results, part: Part) -> dict[str, Any]:
    """Return its read options. No flag says of all matrices that they hold similarities."""
    assert board.inputs, "only files can be named"
    for system in board.inputs.systems.values():
        is_its_own = system.by_role.get("scores") is part and system.ranked_by == "similarities"
        if is_its_own and usual_distance(system.by_role) == "distances":
            return corrections_of(part) | {"ranked_by": "similarities"}
    return corrections_of(part)


def command_for(board: Results, view: View) -> str:
    """Return nothing if neither files nor a workspace would give these systems."""
    if not (board.inputs and board.is_of_files):
        return ""
    in_flags, analysing = _with_analyses_as_flags(board, view)
    reading = _reading_of(board) if in_flags else None
    if not (reading or all(item.file for item in board.inputs.given)):
        return ""
    paths = reading.paths if reading else board.inputs.paths or [WORKSPACE]
    lines = [["rankscope", "evaluate", *map(_location, paths)]]
    if reading:
        corrections = (w for p in reading.parts for w in _flags(_corrections(board, p), p.name))
        lines += [
            [
                word
                for item in reading.flagged
                for word in _flags({"role": item.role}, item.part.name)
            ],
            list(dict.fromkeys(corrections)),
            [f"--name={name}" for name in reading.names],
        ]
    lines += [*_settings(board, view, bool(analysing)), _pivoting(view.layout), analysing]
    return " \\\n  ".join(shlex.join(line) for line in lines if line)


def _with_analyses_as_flags(board: Results, view: View) -> tuple[bool, list[str]]:
    """Return whether flags can say what each analysis looks at; and those flags."""
    named = {registry.named(name).name: name for name in view.analyses}
    names = {name: name for name in view.opened_analyses(board)} | named
    words = []
    in_flags = True
    for name in names.values():
        focus = view.focus_of(board, name)
        slice_by = focus.by if name == "slices" else ""
        number = f"={focus.at}" if focus.at and "=" not in name else ""
        words += [f"--analyse={name}{number}", *([f"--slice={slice_by}"] if slice_by else [])]
        by_flags = replace(view, slice_by=slice_by, choices={}).focus_of(board, name)
        shown = registry.completed(board, name, replace(focus, at=""))
        in_flags &= shown == registry.completed(board, name, by_flags)
    return in_flags, words


def _settings(board: Results, view: View, has_analyses: bool) -> list[list[str]]:
    settings, comparison = board.settings, view.comparison
    words = _flags(_asked(board))
    words += [f"--sides={','.join(settings.sides)}"] if settings.sides else []
    words += [f"--beside={key}={value}" for key, value in settings.beside]
    words += [f"--variant={variant}" for variant in settings.variants]
    labels = (view.layout and view.layout.measures) or board.measures
    measures = [word for label in labels for word in ("-m", label)]
    source = board.rows[0].source
    ks = settings.ks if has_analyses else usual_ks(source)  # an analysis looks at the largest K
    measures += ["-k", ",".join(map(str, ks))] if has_analyses else []
    if view.layout is None:
        headline = view.measure or board.leading_measure
        usual = leading_measure(source, ks, labels)
    else:  # only the pick of a best value goes by one measure
        headline = view.measure if best_of(board, view.layout) else ""
        usual = labels[0]
    if headline and headline != usual:
        measures.append(f"--headline={headline}")
    shown = ["--percent"] if view.percent else []
    shown += [] if view.digits is None else [f"--digits={view.digits}"]
    if comparison:
        shown.append(f"--baseline={comparison.baseline}" if comparison.baseline else "--all-pairs")
        shown += [f"--test={comparison.test}", f"--correction={comparison.correction}"]
    return [words, measures, shown]


def _pivoting(layout: Layout | None) -> list[str]:
    if layout is None:
        return []
    only = [*layout.only, *([("direction", ("mean",))] if layout.average_directions else [])]
    sides = {"rows": layout.rows, "columns": layout.columns}
    return [
        *(f"--{side}={','.join(names)}" for side, names in sides.items() if names),
        *(f"--only={name}={','.join(values)}" for name, values in only),
        *([f"--baseline={layout.baseline}"] if layout.baseline else []),
        *([] if layout.mean_over_datasets else ["--no-mean"]),
    ]


def python_for(board: Results, view: View) -> str:
    asked = _asked(board)
    asked |= {"variants": list(board.settings.variants)} if board.settings.variants else {}
    lines = [
        "from rankscope import metrics",
        "",
        f"files = [{', '.join(_files(board))}]",
        f"measures = {board.measures!r}",
    ]
    for name, more in (("board", {}), *((f"with_{k}", {k: v}) for k, v in board.settings.beside)):
        lines.append(f"{name} = metrics.load(files, measures=measures, {_keywords(asked | more)})")
        lines.append(f"print({name}.table())")
    if (layout := view.layout) and best_of(board, layout) and len(layout.measures) > 1:
        main_first = dict.fromkeys(filter(None, [view.measure, *layout.measures]))
        lines.append(_pivot_call(layout, list(main_first)))
    elif layout:
        lines += [_pivot_call(layout, label) for label in layout.measures]
    if view.comparison:
        lines.append(f"print(board.compare({_keywords(vars(view.comparison))}))")
    return "\n".join(lines) + "\n"


def _files(board: Results) -> list[str]:
    """``load`` takes corrections, but no roles and no names."""
    reading = _reading_of(board)
    if reading is None or reading.flagged or reading.names:
        return [repr(WORKSPACE)]
    files = []
    for path in reading.paths:
        parts = [part for part in reading.parts if path in (part.file, part.name)]
        corrections = [_keywords(_corrections(board, part)) for part in parts]
        if not any(corrections):
            files.append(repr(path))
        elif len({id(part.sheet or part) for part in parts}) == 1:
            files.append(f"metrics.read({path!r}, {corrections[0]})")
        else:
            return [repr(WORKSPACE)]
    return files


def _pivot_call(layout: Layout, label: str | list[str]) -> str:
    rows = [name for name in layout.rows if name != MEASURE]
    columns = [name for name in layout.columns or () if name != MEASURE]
    only: dict[str, object] = {name: list(values) for name, values in layout.only}
    only |= {"direction": "mean"} if layout.average_directions else {}
    kept = f", **{only!r}" if only else ""
    return f"print(board.pivot({label!r}, {rows!r}, {columns!r}{kept}))"


def _keywords(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in values.items())
