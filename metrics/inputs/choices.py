"""What the choices of a page, a link or a workspace ask for, and the usual ones where none is made.

Choices are text by name. One that does not apply, such as another page's preset, gives way.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from ..conventions import PRESETS, SWITCHES, is_for_neighbours, spell
from ..engine.evaluation import job_for
from ..engine.sensitivity import applicable
from ..engine.suiting import switch_values, usual_ks
from ..errors import InputError
from ..measures.names import parse_ks
from ..ranking.scoring import DISTANCES
from ..settings import DIRECTIONS, Settings
from ..sources.base import Source
from ..sources.scored import ScoredSource
from ..sources.variants import parse_variant
from .varying import with_variants

# The conventions that are offered as one more row, and not in place of the usual one.
BESIDE = {"folds": "5", "average": "classes"}
_MEASURE = re.compile(r"(?:[^,;\s(]|\([^)]*\)|\()+")
_LARGEST_R = 10**15


def _also_offered(choices: Mapping[str, str]) -> dict[str, str]:
    """Return what a command or a program asked for, even if a page would not suggest it."""
    return dict(pair.partition("=")[::2] for pair in choices.get("offered", "").split(","))


def presets_for(source: Source, choices: Mapping[str, str]) -> list[str]:
    asked = _also_offered(choices).get("preset")
    return [name for name in PRESETS if name == asked or name in applicable(source)]


def conventions_for(source: Source, choices: Mapping[str, str]) -> dict[str, list[str]]:
    """Return the values to choose from, for each convention that has a control."""
    offered = {
        k: [*map(spell, values)] for k, values in switch_values(source).items() if k not in BESIDE
    }
    for key, value in _also_offered(choices).items():
        if key in SWITCHES:
            offered[key] = list(dict.fromkeys([*offered.get(key, []), value]))
    return offered


def reading_of(choices: Mapping[str, str], kind: str) -> dict[str, Any]:
    """Return the choices that are fields of :class:`Inputs`."""
    distance = choices.get("distance")
    by_kind: dict[str, dict[str, Any]] = {
        "features": {"distance": distance if distance in DISTANCES else None},
        "matrix": {
            "distances": {"distances": True, "similarities": False}.get(choices.get("values", ""))
        },
        "runs": {"merge_judgments": choices.get("merge_judgments") == "1"},
    }
    return by_kind[kind]


def choices_of_reading(
    distance: str | None, distances: bool | None, merge_judgments: bool
) -> dict[str, str]:
    return {
        "distance": distance or "",
        "values": {None: "", True: "distances", False: "similarities"}[distances],
        "merge_judgments": str(int(merge_judgments)),
    }


def settings_of(choices: Mapping[str, str], sources: Mapping[str, Source]) -> Settings:
    """A bad K raises, since it is typed."""
    source = next(iter(sources.values()))
    preset = choices.get("preset")
    if preset not in presets_for(source, choices):
        preset = source.default_preset
    direction = None
    if isinstance(source, ScoredSource) and not is_for_neighbours(preset):
        usual = "both" if source.default_preset == "image-text" else "rows"
        direction = choices["direction"] if choices.get("direction") in DIRECTIONS else usual
    offered = conventions_for(source, choices)
    chosen = {key: choices.get(f"{preset}.{key}", "") for key in offered}
    largest = choices.get("max_rank", "")
    measures = tuple(_MEASURE.findall(choices.get("measures", "")))
    only = choices.get("only_measures") == "1"
    sides = tuple(
        filter(None, (choices.get(f"side.{side}", "").strip() for side in DIRECTIONS[:2]))
    )
    return Settings(
        variants=_suiting(choices.get("variants", "").split(","), sources.values()),
        pattern=choices.get("pattern", ""),
        sides=sides if len(sides) == 2 else (),
        ks=tuple(parse_ks(choices["ks"])) if "ks" in choices else usual_ks(source),
        measures=measures if only else (),
        more_measures=() if only else measures,
        preset=preset,
        changes=tuple((k, v) for k, v in chosen.items() if v in offered[k]),
        direction=direction,
        beside=tuple(
            (key, value)
            for key, value in BESIDE.items()
            if value in map(spell, switch_values(source).get(key, []))
            and choices.get(f"beside.{key}") == "1"
        ),
        max_rank=min(max(int(largest), 1), _LARGEST_R)
        if largest.isdecimal() and len(largest) < 20
        else None,
    )


def _suiting(variants: list[str], sources: Collection[Source]) -> tuple[str, ...]:
    kept = []
    for name in variants:
        with suppress(InputError):
            variant = parse_variant(name)
            if not all(source.why_not(variant) for source in sources):
                kept.append(name)
    return tuple(kept)


def choices_for(sources: Mapping[str, Source], settings: Settings) -> dict[str, str]:
    """Return the choices that :func:`settings_of` reads as these settings, or raise if none are."""
    first = next(iter(sources.values()))
    changes = dict(settings.changes)
    with_variants(sources, settings.variants)  # refuses one that suits none
    measures = [*settings.measures, *settings.more_measures]
    for source in sources.values():
        job_for(source, measures or ["P@1"], settings.preset, changes)  # refuses a bad one
    preset, conventions = first.resolve_conventions(settings.preset, changes)
    changed = {key: conventions.spelled()[key] for key in changes}
    choices = {
        "ks": ", ".join(map(str, settings.ks or usual_ks(first))),
        "measures": ", ".join(measures),
        "only_measures": str(int(bool(settings.measures))),
        "preset": preset,
        "pattern": settings.pattern,
        "direction": _direction(sources, settings),
        "variants": ",".join(settings.variants),
        "max_rank": str(settings.max_rank or ""),
        "offered": ",".join(f"{k}={v}" for k, v in ({"preset": preset} | changed).items()),
        **{f"{preset}.{key}": value for key, value in changed.items()},
        **dict(zip(("side.rows", "side.columns"), settings.sides, strict=False)),
        **{f"beside.{key}": "1" for key, _ in settings.beside if key in BESIDE},
    }
    held = settings_of(choices, sources)
    if lost := [
        f"{key}={value}" for key, value in settings.beside if (key, value) not in held.beside
    ]:
        raise InputError(f"The dashboard cannot add rows with {lost[0]} to these systems.")
    for name, source in sources.items():
        wanted, got = (
            source.resolve_conventions(side.preset, dict(side.changes)) for side in (settings, held)
        )
        if wanted != got:
            raise InputError(
                f"The dashboard holds all systems to one set of conventions, and those of {name} "
                "differ from the others'. Name one preset for all."
            )
    return choices


def _direction(sources: Mapping[str, Source], settings: Settings) -> str:
    if settings.direction not in (None, "rows"):
        for source in sources.values():
            source.reversed()  # refuses if it has only one
    directions = {source.direction for source in sources.values()}
    if settings.direction is None and len(directions) > 1:
        raise InputError(
            "The dashboard searches in the same direction with every system, and these differ. "
            'Pass direction="both".'
        )
    return settings.direction or directions.pop()
