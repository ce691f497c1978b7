"""What each row of a scoreboard stands for: its direction in words, and its factors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..engine.rows import Row
from .description import Inputs
from .factors import DATASET, DIRECTION, SYSTEM, VARIANT, Factors, Value, factors_of
from .name_hints import located, relative
from .roles import RELEVANCE
from .varying import AS_GIVEN, given_name


def found_factors(rows: Sequence[Row], inputs: Inputs | None, pattern: str) -> Factors:
    """Return the factors in the paths of the systems' files; or else in their names."""
    tasks: dict[str, object] = {
        given_name(r.system, r.source): r.result.digest for r in reversed(rows)
    }
    paths = {name: [name] for name in reversed(tasks)}
    systems = {name: inputs.systems[name] for name in paths if inputs and name in inputs.systems}
    leads = relative([system.paths[0] for system in systems.values()])
    bundles = {path for system in systems.values() for path in system.paths}
    judged_by = {}
    for (name, system), lead in zip(systems.items(), leads, strict=True):
        paths[name] = [lead if len(set(leads)) > 1 else name, *system.paths, name]
        files = {located(part)[0] for role, part in system.parts if role in RELEVANCE}
        judged_by[name] = frozenset(files - bundles)
    # A folder whose systems share a file of judgments is a dataset, even if another's is equal.
    if len(set(judged_by.values())) < len(judged_by):
        tasks |= {name: (tasks[name], files) for name, files in judged_by.items()}
    # A system that brought its own judgments came to be compared, and is no further dataset.
    laid_out = {
        name: of_system
        for name, of_system in paths.items()
        if not (inputs and name in inputs.apart)
    }
    of_codes = rows[0].source.default_preset == "hashing"
    proposal = factors_of(laid_out or paths, tasks, of_codes=of_codes)
    if not pattern.strip():
        return proposal
    given = factors_of(paths, tasks, pattern)

    def tells_datasets(factor: str) -> bool:
        pairs = {
            (values[factor], proposal.values.get(n, {}).get(DATASET))
            for n, values in given.values.items()
        }
        return len(pairs) == len(dict(pairs))

    if DATASET in proposal.names and not any(map(tells_datasets, given.names)):
        for name in given.values.keys() & proposal.values.keys():
            given.values[name].setdefault(given.kinds.dataset, proposal.values[name][DATASET])
    return given


def are_opposite(sides: Mapping[str, Sequence[str]]) -> bool:
    """True if one system's queries are, say, images for texts, and another's texts for images."""
    pairs = set(map(tuple, sides.values()))
    return any(first != other and (other, first) in pairs for first, other in pairs)


def labelled(
    rows: Sequence[Row], factors: Factors, sides: Mapping[str, Sequence[str]], directed: bool
) -> list[Row]:
    """Rows of two datasets, or of opposite sides, may share their labels, yet not compare."""
    opposite = len({tuple(pair) for pair in sides.values()}) > 1
    named_rows = []
    for row in rows:
        name = given_name(row.system, row.source)
        arrow = row.arrow
        of_system = factors.values.get(name, {})
        if any(other.source.variant for other in rows):
            of_system = of_system | {VARIANT: str(row.source.variant or AS_GIVEN)}
        if name in sides:
            arrow = " → ".join(row.source.in_direction(*sides[name]))
        task = [arrow] if opposite and name in sides else []
        if task:
            name = name.removesuffix("→".join(sides[name])).strip() or "codes"
        dataset = of_system.get(factors.kinds.dataset)
        if dataset is not None:
            name = _without(name, str(dataset))
        values: dict[str, Value] = {SYSTEM: name}
        if directed:
            values[DIRECTION] = arrow if task else row.direction
        task += [] if dataset is None else [str(dataset)]
        result = (
            replace(row.result, digest=" ".join([row.result.digest, *task])) if task else row.result
        )
        named_rows.append(
            replace(
                row, arrow=arrow, result=result, factors=values | of_system, kinds=factors.kinds
            )
        )
    return named_rows


def _without(name: str, dataset: str) -> str:
    for joint in "/_-.":
        if (rest := name.removeprefix(dataset + joint).removesuffix(joint + dataset)) != name:
            return rest
    return name
