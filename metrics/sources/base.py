"""What the engine asks of an input."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any, Self, TypeVar

import numpy as np

from ..conventions import PRESETS, Conventions, preset_named
from ..errors import InputError
from ..formatting import pluralize, printable
from ..io.parts import Part
from ..io.table import Column
from ..lazy import forget, lazy
from ..ragged import Array
from ..ranking.hits import Hits, Needs
from ..ranking.lists import Lists
from .arguments import Arguments, keywords
from .variants import Variant

T = TypeVar("T")
_SERIALS = count()


class Source(ABC):
    """Only the constructors of its subclasses are public."""

    name: str
    default_preset: str
    direction = "rows"
    repeats = 0  # the repeated results that were removed
    log: Part | None = None  # what else a RAG log says about each query
    variant: Variant | None = None  # another way of scoring the same data
    _sides = ("queries", "gallery")
    _checksum_now: Callable[[], Hashable] | None = None  # set by current()

    def __init__(self, arguments: Arguments) -> None:
        self.serial = next(_SERIALS)  # names it in a key, without keeping its data alive
        self.arguments = arguments  # shared with its twins

    def __repr__(self) -> str:
        facts = [f"{key}={value}" for key, value in self.facts().items() if key != "input"]
        said = ", ".join([pluralize(len(self.query_ids), "query"), *self._summary(), *facts])
        return printable(f"<{type(self).__name__} {self.name!r}: {said}>")

    @abstractmethod
    def _summary(self) -> list[str]:
        """Return what it holds besides queries, in a few words."""

    def options(self) -> dict[str, Any]:
        """Return the arguments of its constructor that are not data."""
        return {}

    def current(self) -> Self:
        """Return the source as its arrays are now: they are not copied, so they may have changed.

        It serves one piece of work, in which neither it nor its twins look at them anew.
        """
        arguments = self.arguments
        if self._checksum_now or not arguments.changeable:
            return self
        given = keywords((arguments.fixed | arguments.changeable).items())
        source = type(self)(**given, **self.options())
        source.name, source.serial, source.arguments = self.name, self.serial, arguments
        source.variant = self.variant
        source._checksum_now = cache(arguments.checksum)
        return source

    def checksum(self) -> Hashable:
        """Return a value that changes when the values of one of its arrays do."""
        return (self._checksum_now or self.arguments.checksum)()

    @property
    @abstractmethod
    def digest(self) -> str:
        """Equal for sources with the same queries and judgments, where the same side asks."""

    @property
    def cut(self) -> int | None:
        """The depth at which the rankings of a larger gallery were cut short."""
        return None

    @property
    @abstractmethod
    def query_ids(self) -> Array: ...

    @lazy
    def query_names(self) -> Array:
        """The ids as text."""
        return self.query_ids.astype(str)

    @property
    @abstractmethod
    def longest(self) -> int:
        """The length of the longest ranking."""

    @property
    @abstractmethod
    def grades(self) -> Array:
        """The distinct grades above 0, ascending."""

    @property
    def max_radius(self) -> int | None:
        """The largest Hamming distance, where the scores are such distances."""
        return None

    @property
    def gallery_size(self) -> int | None:
        """The number of items that a query could retrieve, where that is known."""
        return None

    @lazy
    def unjudged_queries(self) -> Array:
        return np.zeros(len(self.query_ids), dtype=bool)

    @lazy
    def missing_queries(self) -> Array:
        """Marks the judged queries that have no ranking."""
        return np.zeros(len(self.query_ids), dtype=bool)

    @property
    def arrow(self) -> str:
        """The direction in words."""
        return " → ".join(self.in_direction(*self._sides))

    def in_direction(self, of_rows: T, of_columns: T) -> tuple[T, T]:
        """Return what belongs to the side that asks, and then what belongs to the other."""
        return (of_rows, of_columns) if self.direction == "rows" else (of_columns, of_rows)

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """Return what the signature says of this source."""

    @abstractmethod
    def notes(self, conventions: Conventions) -> list[str]: ...

    @abstractmethod
    def tiles(self) -> list[slice]:
        """Return consecutive ranges of queries that can be ranked apart, in any thread."""

    @property
    def tile_bytes(self) -> int:
        """About the most memory that ranking and measuring one tile takes."""
        return min((self.gallery_size or self.longest) * len(self.query_ids), 1 << 20) * 100

    @abstractmethod
    def hits(self, tile: slice, conventions: Conventions, needs: Needs) -> Iterator[Hits]:
        """Yield the hits of a tile or of a part of one, in consecutive blocks."""

    @abstractmethod
    def lists(self, rows: slice, conventions: Conventions, depth: int | None) -> Iterator[Lists]:
        """Yield the rankings of some queries of one tile, in consecutive blocks."""

    @abstractmethod
    def judged_items(self, query: int, conventions: Conventions) -> tuple[Array, Array]:
        """Return a query's items with a grade above 0, ranked or not, and their grades."""

    @abstractmethod
    def item_ids(self, items: Array) -> Column:
        """Return what items are called, as Arrow text."""

    def repeats_of(self, query: int) -> list[str]:
        """Return the id of each repeated result that was removed from a query's list."""
        return []

    def query_classes(self) -> tuple[Array, Array] | None:
        """Return (query, class name) pairs, where the queries have labels."""
        return None

    def no_op_switches(self) -> set[str]:
        """Return the switches that are known to change nothing on this data."""
        return {"gain"} if set(self.grades.tolist()) <= {1} else set()

    def variations(self) -> dict[str, dict[str, "Source"]]:
        """Return the same data scored another way, by the fact that differs and its value."""
        return {}

    def why_not(self, variant: Variant) -> str | None:
        """Return why a variant does not suit it, if it does not."""
        return "has no score for every item"

    @property
    def has_scores(self) -> bool:
        return False

    @property
    def lower_is_better(self) -> bool:
        """Of the scores in its lists."""
        return False

    def reversed(self) -> "Source":
        raise InputError(f"{self.name} has one direction only, and rSum needs both.")

    def resolve_conventions(
        self, preset: str | None, changes: Mapping[str, object]
    ) -> tuple[str, Conventions]:
        """Return the preset's name, and its conventions as they apply here after the changes."""
        name = preset_named(self.default_preset if preset is None else preset)
        conventions = self._adapted(name, PRESETS[name].conventions)
        if not PRESETS[name].follows_tool:
            conventions = self._suited(conventions)
        conventions = conventions.changed(changes)
        self.check(conventions)
        return name, conventions

    def _adapted(self, preset: str, conventions: Conventions) -> Conventions:
        return replace(conventions, cameras="keep")

    def _suited(self, conventions: Conventions) -> Conventions:
        """Return them with the changes that keep the means from flattering this kind of data."""
        return replace(conventions, identical="drop") if self.searches_itself else conventions

    @property
    @abstractmethod
    def searches_itself(self) -> bool:
        """True if the queries are among the items, and finding themselves is no achievement."""

    def check(self, conventions: Conventions) -> None:
        """Refuse the conventions that need something this source lacks."""
        if conventions.cameras == "drop" and not self.has_cameras:
            raise InputError(
                f"For cameras=drop, {self.name} needs labels and camera ids for the queries and "
                "the gallery."
            )
        if conventions.average == "classes" and not self.has_labels:
            raise InputError(f"For average=classes, {self.name} needs labels.")
        if conventions.neighbours == "first" and not self.listed_neighbours:
            raise InputError(
                f"For neighbours=first, {self.name} needs ground truth that lists each row's "
                "neighbours in order."
            )
        if conventions.folds > 1 and (problem := self.fold_problem(conventions.folds)):
            raise InputError(f"For folds={conventions.folds}, {self.name} {problem}.")

    @property
    def has_labels(self) -> bool:
        return False

    @property
    def has_cameras(self) -> bool:
        return False

    @property
    def listed_neighbours(self) -> int:
        """The most neighbours that the ground truth lists in order for one query."""
        return 0

    def fold_problem(self, folds: int) -> str | None:
        """Return why it cannot be cut into so many folds, if it cannot."""
        return "needs to be a matrix or features with pairs"

    def groups(self, conventions: Conventions) -> tuple[Array, Array] | None:
        """Return (query, group) pairs, where the mean is over folds or classes instead."""
        return None

    def varied(self, **changes: Any) -> Self:
        """Return a twin with some attributes changed.

        It shares the data, and derives the rest anew.
        """
        twin = copy.copy(self)
        forget(twin)
        vars(twin).update(changes)
        return twin
