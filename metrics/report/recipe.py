"""The command line and the Python that give the same numbers as a scoreboard of files."""

import os
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..analysis.pivot import Layout
from ..errors import InputError
from ..inputs.description import Inputs
from ..inputs.distances import usual_distance
from ..inputs.factors import MEASURE
from ..inputs.given import Input, corrections_of
from ..inputs.opening import kind_of
from ..inputs.systems import System
from ..io.parts import Part
from ..notes import Remedy
from ..results import Results
from ..settings import Comparison

Lines = list[list[str]]  # of one command, each as its words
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
    """A setting as the command line takes it."""
    if remedy.other_files and remedy.option != "chunk_separator":
        each = (replace(remedy, file=file, other_files=()) for file in remedy.files)
        return [flag for one in each for flag in flags_for(one)]
    option, value, file = remedy.option, "…" if remedy.value is None else remedy.value, remedy.file
    flag = f"--{option.replace('_', '-')}"
    if file is None or option == "chunk_separator":
        if option not in _FLAGS:
            return [f"--set={option}={value}"]
        return [flag] if value is True else [] if value is False else [f"{flag}={value}"]
    where = _location(file)
    if option == "role":
        return [f"--{value.replace('_', '-')}={where}"]
    if option == "columns":
        pairs = value.items() if isinstance(value, Mapping) else [("ROLE", "…")]
        return [f"--column={where}:{role}={column}" for role, column in pairs]
    if isinstance(value, Mapping):
        return [f"{flag}={where}:{','.join(f'{key}={one}' for key, one in value.items())}"]
    if option in ("header", "id_column") or value is False:
        value = ("no", "yes")[value] if isinstance(value, bool) else "yes|no"
    return [f"{flag}={where}" if value is True else f"{flag}={where}={value}"]


def _location(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def _whole_files(inputs: Inputs) -> list[str] | None:
    """The files' names, if reading them whole and guessing their roles gives these systems."""
    given = tuple(Input(one.part) for one in inputs.given)
    held = Counter(one.part.file for one in given)
    if any(one.siblings != held[one.part.file] for one in inputs.given):
        return None
    try:
        guessed = replace(inputs, given=given, names=(), in_order=False)
        same = kind_of(given, _scoring(inputs)) == inputs.kind and not guessed.lacking
        same = same and list(guessed.systems.values()) == list(inputs.systems.values())
    except InputError:
        return None
    folders = all(map(os.path.isdir, inputs.paths)) and not inputs.unread
    return None if not same else list(inputs.paths) if inputs.paths and folders else list(held)


def _is_renamed(inputs: Inputs) -> bool:
    return bool(inputs.names) or any(one.system for one in inputs.given)


def _scoring(inputs: Inputs) -> dict[str, Any]:
    """What was chosen for all systems; or what they are all ranked by, so that it is on record."""
    said = {key: getattr(inputs, key) for key in ("distance", "distances", "merge_judgments")}
    if len(each := {system.scoring for system in inputs.systems.values()}) == 1:
        said |= dict(each.pop())
    return {key: value for key, value in said.items() if value}


def _naming(board: Results) -> dict[str, str]:
    named = {"pattern": board.settings.pattern, "sides": ",".join(board.settings.sides)}
    return {key: text for key, text in named.items() if text}


def _own_rankings(systems: Iterable[System]) -> list[str]:
    """For each system, what it is ranked by, unless one flag says it for all."""
    scored = [system for system in systems if system.ranked_by]
    usual = all(
        s.ranked_by != "similarities" or usual_distance(s.by_role) == "similarities" for s in scored
    )
    if usual and len({system.ranked_by for system in scored}) == 1:
        return []
    remedies = (Remedy("ranked_by", one.ranked_by, one.parts[0][1].name) for one in scored)
    return [word for remedy in remedies for word in flags_for(remedy)]


def _pivoting(layout: Layout | None) -> list[str]:
    if layout is None:
        return []
    only = [*layout.only, *([("direction", ("mean",))] if layout.average_directions else [])]
    sides = {"rows": layout.rows, "columns": layout.columns}
    return [
        *(f"--{side}={','.join(names)}" for side, names in sides.items() if names),
        *(f"--only={name}={','.join(values)}" for name, values in only),
        *([f"--baseline={layout.baseline}"] if layout.baseline else []),
    ]


def command_for(
    board: Results,
    comparison: Comparison | None,
    layout: Layout | None = None,
    percent: bool = False,
    digits: int | None = None,
) -> str:
    """One command; or one a system, where they are too unlike to share it."""
    shown = ["--percent"] if percent else []
    if digits is not None:
        shown.append(f"--digits={digits}")
    return "\n".join(_joined([*lines, shown]) for lines in _commands(board, comparison, layout))


def _commands(board: Results, comparison: Comparison | None, layout: Layout | None) -> list[Lines]:
    inputs = board.inputs
    assert inputs, "only files can be named in a command"
    systems = {name: inputs.systems[name] for name in board.given_systems}
    if systems == inputs.systems and (files := _whole_files(inputs)):
        lines = [["rankscope", "evaluate", *map(_location, files)]]
        lines.append(_corrections(one.part for one in inputs.given))
        lines.append(_own_rankings(systems.values()))
        lines.append([f"--name={name}" for name in systems if _is_renamed(inputs)])
        scoring = _scoring(inputs) | _naming(board)
        lines += _settings(board, scoring, comparison, layout.measures if layout else ())
        return [[*lines, _pivoting(layout)]]
    first, *rest = (system.by_role for system in systems.values())
    if all(set(parts) == set(first) and _same_qrels(first, parts) for parts in rest):
        return [_by_role(board, inputs.kind, systems, comparison)]
    return [_by_role(board, inputs.kind, {n: one}, None) for n, one in systems.items()]


def _by_role(
    board: Results, kind: str, systems: dict[str, System], comparison: Comparison | None
) -> Lines:
    """With the command for one kind of input, which is told every role."""
    first = next(iter(systems.values()))
    by_role: dict[str, list[Part]] = {}
    for system in systems.values():
        for role, part in system.parts:
            by_role.setdefault(role, []).append(part)
    if "qrels" in by_role:
        del by_role["qrels"][1:]
    parts = [*(part for held in by_role.values() for part in held), *first.judgments]
    lines = [["rankscope", kind]]
    for role, held in (*by_role.items(), ("judgments", list(first.judgments))):
        shared = len(set(held)) == 1 and role not in ("scores", "run", "query", "ranked", "reverse")
        flag = f"--{role.replace('_', '-')}"
        lines.append([f"{flag}={_location(part.name)}" for part in held[: 1 if shared else None]])
    lines += [
        _corrections(parts),
        _own_rankings(systems.values()),
        [f"--name={name}" for name in systems],
    ]
    return [*lines, *_settings(board, dict(first.scoring), comparison)]


def _same_qrels(one: Mapping[str, Part], other: Mapping[str, Part]) -> bool:
    """Logs each bring their own, which are mostly equal."""
    mine, theirs = (parts["qrels"].content if "qrels" in parts else None for parts in (one, other))
    return mine is theirs or (isinstance(mine, dict) and mine == theirs)


def _read_options(part: Part) -> dict[str, Any]:
    return {key: value for key, value in corrections_of(part).items() if key != "ranked_by"}


def _corrections(parts: Iterable[Part]) -> list[str]:
    remedies = (Remedy(k, v, part.name) for part in parts for k, v in _read_options(part).items())
    return list(dict.fromkeys(word for remedy in remedies for word in flags_for(remedy)))


def _asked(board: Results) -> dict[str, Any]:
    """What decides the numbers, apart from the files and the measures."""
    direction = board.settings.direction
    preset = board.rows[0].result.settings["preset"]
    return (
        ({"direction": direction} if direction else {})
        | {"preset": preset}
        | dict(board.settings.changes)
    )


def _settings(
    board: Results,
    scoring: dict[str, Any],
    comparison: Comparison | None,
    measures: tuple[str, ...] = (),
) -> Lines:
    asked = scoring | _asked(board)
    if board.of_runs:
        asked.pop("direction", None)
    words = [word for key, value in asked.items() for word in flags_for(Remedy(key, value))]
    words += [f"--beside={key}={value}" for key, value in board.settings.beside]
    words += [f"--variant={variant}" for variant in board.settings.variants]
    lines = [words, [word for label in measures or board.measures for word in ("-m", label)]]
    if comparison:
        against = f"--baseline={comparison.baseline}" if comparison.baseline else "--all-pairs"
        lines.append(
            [against, f"--test={comparison.test}", f"--correction={comparison.correction}"]
        )
    return lines


def _joined(lines: Lines) -> str:
    return " \\\n  ".join(shlex.join(line) for line in lines if line)


def _pivot_call(layout: Layout, label: str) -> str:
    rows, columns = (
        [name for name in names or () if name != MEASURE] for names in (layout.rows, layout.columns)
    )
    only: dict[str, object] = {name: list(values) for name, values in layout.only}
    only |= {"direction": "mean"} if layout.average_directions else {}
    kept = f", **{only!r}" if only else ""
    return f"print(board.pivot({label!r}, {rows!r}, {columns!r}{kept}))"


def python_for(board: Results, comparison: Comparison | None, layout: Layout | None = None) -> str:
    inputs = board.inputs
    assert inputs, "only files can be named in a program"
    lines, asked = (
        ["from rankscope import metrics", "", f"measures = {board.measures!r}"],
        _asked(board),
    )
    asked |= {"variants": list(board.settings.variants)} if board.settings.variants else {}
    plain = board.given_systems == list(inputs.systems) and not _is_renamed(inputs)
    plain = plain and not _own_rankings(inputs.systems.values())
    if (
        plain
        and not any(one.corrections for one in inputs.given)
        and (files := _whole_files(inputs))
    ):
        lines.append(f"files = {files!r}")
        call, asked = "metrics.load(files, measures=measures", _scoring(inputs) | asked
        asked |= {"pattern": board.settings.pattern} if board.settings.pattern else {}
    else:
        lines += [
            "systems = {",
            *(f"    {n!r}: {_source(inputs.systems[n])}," for n in board.given_systems),
            "}",
        ]
        call = "metrics.Scoreboard(systems, measures"
    for name, more in (("board", {}), *((f"with_{k}", {k: v}) for k, v in board.settings.beside)):
        lines += [f"{name} = {call}, {_keywords(asked | more)})", f"print({name}.table())"]
    if layout and call.startswith("metrics.load"):  # only paths tell the factors
        lines += [_pivot_call(layout, label) for label in layout.measures]
    if comparison:
        lines.append(f"print(board.compare({_keywords(vars(comparison))}))")
    return "\n".join(lines) + "\n"


def _source(system: System) -> str:
    arguments = filter(None, [_spelled(system.parts[0][1]), _keywords(system.keywords)])
    return f"metrics.{system.source_class.__name__}({', '.join(arguments)})"


def _keywords(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={_spelled(value)}" for key, value in values.items())


def _spelled(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    if not isinstance(value, Part):
        return repr(value)
    corrections = _keywords(_read_options(value))
    return f"metrics.read({value.name!r}, {corrections})" if corrections else repr(value.name)
