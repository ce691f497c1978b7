"""The command line and the Python that give the same numbers as a scoreboard."""

import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from textwrap import indent
from typing import Any

from ..io.parts import Part, ReadOptions
from ..report.board import Board
from ..report.comparisons import Contest
from .systems import Plan

_CLASSES = {"run": "Run", "scores": "Matrix", "query": "Features", "ranked": "RankedIds"}


@dataclass(frozen=True)
class Recipe:
    kind: str
    plans: Mapping[str, Plan]
    scoring: Mapping[str, Any]  # the distance, or whether the values are distances
    board: Board
    contest: Contest | None

    @property
    def _systems(self) -> dict[str, dict[str, Part]]:
        return {name: dict(self.plans[name].parts) for name in self.board.systems}

    @property
    def _judgments(self) -> tuple[Part, ...]:
        return self.plans[self.board.systems[0]].judgments

    def command(self) -> str:
        """One command; or one a system, where they are too unlike to share it."""
        systems = self._systems
        first, *rest = systems.values()
        if all(set(parts) == set(first) and _same_qrels(first, parts) for parts in rest):
            return self._command(systems, self.contest)
        return "\n".join(self._command({name: parts}, None) for name, parts in systems.items())

    def _command(self, systems: dict[str, dict[str, Part]], contest: Contest | None) -> str:
        by_role: dict[str, list[Part]] = {}
        for parts in systems.values():
            for role, part in parts.items():
                by_role.setdefault(role, []).append(part)
        corrected = dict.fromkeys(part for parts in by_role.values() for part in parts)
        bare = [*by_role.pop("qrels", [])[:1], *by_role.pop("run", []), *by_role.pop("scores", [])]
        lines = [["rankscope", self.kind, *map(_location, bare)]]
        for role, files in by_role.items():
            shared = len(set(files)) == 1 and role not in ("query", "ranked", "reverse")
            flag = f"--{role.replace('_', '-')}"
            lines.append([f"{flag}={_location(part)}" for part in files[: 1 if shared else None]])
        lines.append([f"--judgments={_location(part)}" for part in self._judgments])
        lines.append(
            [word for part in (*corrected, *self._judgments) for word in _corrections(part)]
        )
        lines.append([f"--name={name}" for name in systems])
        lines += [self._settings(), [word for m in self.board.measures for word in ("-m", m)]]
        if contest:
            against = f"--baseline={contest.baseline}" if contest.baseline else "--all-pairs"
            lines.append([against, f"--test={contest.test}", f"--correction={contest.correction}"])
        return " \\\n  ".join(shlex.join(line) for line in lines if line)

    def _settings(self) -> list[str]:
        request = self.board.request
        words = [
            f"--{key}" if value is True else f"--{key}={value}"
            for key, value in self.scoring.items()
            if value
        ]
        words += [f"--direction={request.direction}"] * self.board.has_directions
        words.append(f"--preset={self.board.rows[0].result.settings['preset']}")
        for flag, settings in (("set", request.changes), ("beside", request.beside)):
            words += [f"--{flag}={key}={value}" for key, value in settings]
        return words

    def python(self) -> str:
        board, contest = self.board, self.contest
        built = [f"    {n!r}: {self._source(parts)}," for n, parts in self._systems.items()]
        lines = ["sources = {", *built, "}"]
        preset, changes = board.rows[0].result.settings["preset"], dict(board.request.changes)
        for name, settings in (
            *((f"with_{k}", changes | {k: v}) for k, v in board.request.beside),
            ("results", changes),
        ):
            arguments = ", ".join([repr(preset), *(f"{k}={v!r}" for k, v in settings.items())])
            lines += [
                f"{name} = {{",
                f"    name: metrics.evaluate(source, measures, {arguments})",
                "    for name, source in sources.items()",
                "}",
                f"for name, result in {name}.items():",
                "    print(name, result.means)",
            ]
        if contest:
            options = ", ".join(f"{key}={value!r}" for key, value in asdict(contest).items())
            lines.append(f"print(metrics.compare(results, {options}))")
        body = "\n".join(lines)
        if board.has_directions:
            body = f"for direction in {board.directions!r}:\n{indent(body, '    ')}"
        return f"from rankscope import metrics\n\nmeasures = {board.measures!r}\n{body}\n"

    def _source(self, parts: dict[str, Part]) -> str:
        lead, *others = parts
        arguments = [_opened(parts[lead]), *(f"{role}={_opened(parts[role])}" for role in others)]
        if lead == "ranked":
            arguments = [_opened(parts[r]) for r in (lead, "query_labels", "gallery_labels")]
        elif lead != "run":
            arguments += [f"{key}={value!r}" for key, value in self.scoring.items()]
            arguments += ["direction=direction"] * self.board.has_directions
        elif self._judgments:
            arguments.append(f"judgments=[{', '.join(map(_opened, self._judgments))}]")
        return f"metrics.{_CLASSES[lead]}({', '.join(arguments)})"


def _same_qrels(one: Mapping[str, Part], other: Mapping[str, Part]) -> bool:
    """Logs each bring their own, which are mostly equal."""
    mine, theirs = (parts["qrels"].content if "qrels" in parts else None for parts in (one, other))
    return mine is theirs or (isinstance(mine, dict) and mine == theirs)


def _location(part: Part) -> str:
    return f"./{part.name}" if part.name.startswith("-") else part.name


def changed_options(read_options: ReadOptions) -> dict[str, Any]:
    usual = asdict(ReadOptions())
    changed = {key: value for key, value in asdict(read_options).items() if value != usual[key]}
    return changed | ({"columns": dict(read_options.columns)} if read_options.columns else {})


def _corrections(part: Part) -> list[str]:
    words, where = [], _location(part)
    for fix, value in changed_options(part.read_options).items():
        flag = f"--{fix.replace('_', '-')}={where}"
        if fix == "columns":
            words += [f"--column={where}:{role}={column}" for role, column in value.items()]
        elif fix in ("header", "id_column"):
            words.append(f"{flag}={'yes' if value else 'no'}")
        else:
            words.append(flag if value is True else f"{flag}={value}")
    return words


def _opened(part: Part) -> str:
    read_options = "".join(
        f", {key}={value!r}" for key, value in changed_options(part.read_options).items()
    )
    return f"metrics.read({part.name!r}{read_options})" if read_options else repr(part.name)
