"""Systems that bring their own judgments or labels: all their inputs bear the system's name."""

from collections.abc import Iterable

from ..io.parts import Part
from .clues import Roles
from .roles import EXTRAS, UNUSED
from .systems import NAMED


def systems_apart(said: Iterable[tuple[Part, str | None, str]]) -> dict[str, Roles]:
    """Each one's roles, by its name. ``said`` gives every input's role and system, if any."""
    named: dict[str, Roles] = {}
    for part, role, system in said:
        if system and role and role not in (UNUSED, *EXTRAS):
            named.setdefault(system, {})[part] = role
    return {
        name: roles
        for name, roles in named.items()
        if {role in NAMED for role in roles.values()} == {True, False}
    }
