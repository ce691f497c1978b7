"""What is asked of a scoreboard, and how its systems are compared."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from .conventions import is_for_neighbours, spell
from .errors import InputError
from .formatting import one_of, quoted
from .measures.names import checked_k, listed, parse_ks
from .statistics.paired import CORRECTIONS, TESTS

Changes = tuple[tuple[str, str], ...]  # conventions, as (key, value)

DIRECTIONS = ("rows", "columns", "both")


@dataclass(frozen=True)
class Settings:
    """What is left empty is chosen to suit the systems."""

    ks: tuple[int, ...] = ()
    measures: tuple[str, ...] = ()  # in place of the usual ones
    more_measures: tuple[str, ...] = ()  # after them
    preset: str | None = None
    changes: Changes = ()
    direction: str | None = None
    beside: Changes = ()  # for each, one more row with that convention changed
    variants: tuple[str, ...] = ()  # for each, one more row after each system that it suits
    pattern: str = ""  # that names the factors in the files' paths
    sides: tuple[str, ...] = ()  # what the rows and the columns are, such as image and text
    curves: tuple[str, ...] = ()
    max_rank: int | None = None
    bands: bool = False
    ranks: bool = False
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.sides and (len(self.sides) != 2 or not all(self.sides)):
            raise InputError("Name the two sides with a comma between them, as in image,text.")
        if self.direction not in (None, *DIRECTIONS):
            raise InputError(
                f"direction must be {one_of(DIRECTIONS)}, not {quoted(self.direction)}."
            )

    @classmethod
    def from_arguments(
        cls,
        measures: str | Iterable[str] | None,
        ks: int | str | Iterable[int] | None,
        direction: str | None,
        preset: str | None,
        variants: str | Iterable[str],
        conventions: dict[str, object],
    ) -> "Settings":
        for wrong, right in (("measure", "measures"), ("k", "ks"), ("variant", "variants")):
            if wrong in conventions:
                raise InputError(f"There is no argument {wrong}. Did you mean {right}?")
        if measures is not None and not (measures := listed(measures)):
            raise InputError("Ask for at least one measure, such as Recall@10.")
        if isinstance(ks, str):
            ks = parse_ks(ks)
        if not isinstance(ks, Iterable):
            ks = [] if ks is None else [ks]
        return cls(
            ks=tuple(dict.fromkeys(map(checked_k, ks))),
            measures=tuple(listed(measures or ())),
            preset=preset,
            changes=tuple((key, spell(value)) for key, value in conventions.items()),
            direction=direction,
            variants=(variants,) if isinstance(variants, str) else tuple(variants or ()),
        )

    def over(self, stored: "Settings") -> "Settings":
        """Return these settings, with a workspace's wherever they say nothing."""
        said: dict[str, Any] = {key: value for key, value in vars(self).items() if value}
        if self.measures:
            said["more_measures"] = self.more_measures
        if self.preset in (None, stored.preset):
            said["changes"] = tuple(dict([*stored.changes, *self.changes]).items())
        else:
            said["changes"] = self.changes
        if is_for_neighbours(self.preset):
            said["direction"] = self.direction
        return replace(stored, **said)


@dataclass(frozen=True)
class Comparison:
    """How to compare. With no baseline, all pairs are."""

    baseline: str | None = None
    test: str = "t"
    correction: str = "holm"

    @property
    def method(self) -> str:
        return f"two-sided {TESTS[self.test][0]}, {CORRECTIONS[self.correction]}, at 5%"
