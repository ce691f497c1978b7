"""What the choices of a page, a link or a workspace ask for, and the usual ones where none is made.

Choices are text by name. One that does not apply, such as another page's preset, gives way.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from ..conventions import PRESETS, SWITCHES, is_for_neighbours, spell
from ..engine.evaluation import DEFAULT_KS
from ..engine.sensitivity import applicable
from ..errors import InputError
from ..measures.names import parse_ks
from ..ranking.scoring import DISTANCES
from ..settings import DIRECTIONS, Settings
from ..sources.base import Source
from ..sources.scored import ScoredSource
from ..sources.variants import parse_variant

# The conventions that are offered as one more row, and not in place of the usual one.
BESIDE = {"folds": "5", "average": "classes"}
_MEASURE = re.compile(r"(?:[^,;\s(]|\([^)]*\)|\()+")
_LARGEST_R = 10**15


def usual_ks(source: Source) -> tuple[int, ...]:
    if source.default_preset == "ann":
        known = min(source.listed_neighbours, source.longest)
        return tuple(dict.fromkeys(min(k, known) for k in (1, 10, 100)))
    return (10, 100) if source.default_preset == "hashing" else DEFAULT_KS


def _also_offered(choices: Mapping[str, str]) -> dict[str, str]:
    """What a command or a program asked for, even if a page would not suggest it."""
    return dict(one.partition("=")[::2] for one in choices.get("offered", "").split(","))


def presets_for(source: Source, choices: Mapping[str, str]) -> list[str]:
    asked = _also_offered(choices).get("preset")
    return [name for name in PRESETS if name == asked or name in applicable(source)]


def conventions_for(source: Source, choices: Mapping[str, str]) -> dict[str, list[str]]:
    """The values to choose from, for each convention that has a control."""
    offered = {
        k: [*map(spell, values)] for k, values in source.choices().items() if k not in BESIDE
    }
    for key, value in _also_offered(choices).items():
        if key in SWITCHES:
            offered[key] = list(dict.fromkeys([*offered.get(key, []), value]))
    return offered


def reading_of(choices: Mapping[str, str], kind: str) -> dict[str, Any]:
    """Those that are fields of :class:`Inputs`."""
    distance = choices.get("distance")
    by_kind: dict[str, dict[str, Any]] = {
        "features": {"distance": distance if distance in DISTANCES else None},
        "matrix": {
            "distances": {"distances": True, "similarities": False}.get(choices.get("values", ""))
        },
        "runs": {"merge_judgments": choices.get("merge_judgments") == "1"},
    }
    return by_kind[kind]


def settings_of(choices: Mapping[str, str], sources: Mapping[str, Source]) -> Settings:
    """A bad K raises, since it is typed."""
    source, preset = next(iter(sources.values())), choices.get("preset")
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
            if value in map(spell, source.choices().get(key, []))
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
