"""Short names for the systems of a study, and the choices that follow a change of name."""

import json
import re
from collections.abc import Iterable, Mapping, MutableMapping
from itertools import permutations

from .factors import starts_with_a_factor, telling_paths
from .name_hints import relative
from .systems import System

SELECTED = "selected"  # the choice that holds the systems picked in a grid
_ONE_SYSTEM = ("baseline", "query.left", "query.right", "finder", "weights.by", "decided")
_SEVERAL_SYSTEMS = (SELECTED, "drawn", "pictured")


def short_names(systems: Mapping[str, System]) -> dict[str, str]:
    """Return a name for each that is only what varies in its path, if those are the better ones."""
    names = list(systems)
    short = telling_paths(relative([system.paths[0] for system in systems.values()]))
    is_cluttered = any(re.search("[:=]", name) for name in names)  # by a zip, an array or a loss
    are_pairs = all("gallery" in system.by_role and "/" in name for name, system in systems.items())
    pairs = zip(short, names, strict=True)
    is_shorter = all(step in name for path, name in pairs for step in path.split("/"))
    lack_their_method = all(map(starts_with_a_factor, names)) and all("/" in s for s in short)
    is_better = ((is_cluttered or are_pairs) and is_shorter) or lack_their_method
    are_distinct = len(set(short)) == len(names) > 1 and all(short)
    return dict(zip(names, short if is_better and are_distinct else names, strict=True))


def spelled(names: Iterable[str]) -> str:
    """Return several names as one choice. They are a user's, so they may hold any separator."""
    return json.dumps(list(names), ensure_ascii=False, separators=(",", ":"))


def names_in(choices: Mapping[str, str], choice: str, known: Iterable[str]) -> tuple[str, ...]:
    """Return the reverse of :func:`spelled`, without the names that are not ``known``."""
    try:
        names = json.loads(choices.get(choice, "[]"))
    except (ValueError, RecursionError):
        return ()
    if not isinstance(names, list):
        return ()
    offered = set(known)
    return tuple(dict.fromkeys(n for n in names if isinstance(n, str) and n in offered))


def pair_title(system: str, baseline: str) -> str:
    return f"{system} against {baseline}"


def follow_renames(choices: MutableMapping[str, str], names: Mapping[str, str]) -> None:
    """Change the choices that name systems. ``names`` holds each new name under the old one."""
    for choice in _ONE_SYSTEM:
        if choices.get(choice) in names:
            choices[choice] = names[choices[choice]]
    for choice in _SEVERAL_SYSTEMS:
        if old := names_in(choices, choice, names):
            choices[choice] = spelled(names[name] for name in old)
    in_pair = [name for name in names if name in choices.get("pair", "")]
    for system, baseline in permutations(in_pair, 2):
        if choices["pair"] == pair_title(system, baseline):
            choices["pair"] = pair_title(names[system], names[baseline])
            break
    # A row is its system's name, with any details after a comma.
    row = choices.get("row", "")
    if system := max((name for name in names if f"{row}, ".startswith(f"{name}, ")), default=""):
        choices["row"] = names[system] + row.removeprefix(system)
