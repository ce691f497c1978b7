"""What the engine asks of an input."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any, Self

import numpy as np

from ..conventions import PRESETS, SWITCHES, Conventions, is_for_neighbours, preset_named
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

_MOST_LEVELS = 5
_LARGE_CELLS = 5_000_000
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
        """What it holds besides queries, in a few words."""

    def options(self) -> dict[str, Any]:
        """The arguments of its constructor that are not data."""
        return {}

    def current(self) -> Self:
        """The source as its arrays are now: they are not copied, so their owner can change them.

        It serves one piece of work, in which neither it nor its twins look at them anew.
        """
        arguments = self.arguments
        if self._checksum_now or not arguments.changeable:
            return self
        given = keywords((arguments.fixed | arguments.changeable).items())
        source = type(self)(**given, **self.options())
        source.name, source.serial, source.arguments = self.name, self.serial, arguments
        source.variant, source._checksum_now = self.variant, cache(arguments.checksum)
        return source

    def checksum(self) -> Hashable:
        """Changes when the values of one of its arrays do."""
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
    def is_large(self) -> bool:
        """True if ranking it several times over would keep a user waiting."""
        return len(self.query_ids) * self.longest > _LARGE_CELLS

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
        return " → ".join(self._sides[:: 1 if self.direction == "rows" else -1])

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """What the signature says of this source."""

    @abstractmethod
    def notes(self, conventions: Conventions) -> list[str]: ...

    @abstractmethod
    def headline(self, ks: list[int]) -> list[str]:
        """The measures that its users look at first."""

    def leading_measure(self, k: int) -> str | None:
        """The one that its users would name first, where that is not the first of the table."""
        return None

    def usual_measures(self, ks: list[int], preset: str | None) -> list[str]:
        if is_for_neighbours(preset or self.default_preset):
            return [f"Recall@{k}" for k in ks]
        return self.headline(ks)

    @abstractmethod
    def tiles(self) -> list[slice]:
        """Consecutive ranges of queries that can be ranked apart, in any thread."""

    @property
    def tile_bytes(self) -> int:
        """About the most memory that ranking and measuring one tile takes."""
        return min((self.gallery_size or self.longest) * len(self.query_ids), 1 << 20) * 100

    @abstractmethod
    def hits(self, tile: slice, conventions: Conventions, needs: Needs) -> Iterator[Hits]:
        """The hits of a tile, in consecutive blocks."""

    @abstractmethod
    def lists(self, rows: slice, conventions: Conventions, depth: int | None) -> Iterator[Lists]:
        """The rankings of some queries of one tile, in consecutive blocks."""

    @abstractmethod
    def judged_items(self, query: int, conventions: Conventions) -> tuple[Array, Array]:
        """A query's items with a grade above 0, ranked or not, and their grades."""

    @abstractmethod
    def item_ids(self, items: Array) -> Column:
        """What items are called, as Arrow text."""

    def query_classes(self) -> tuple[Array, Array] | None:
        """(query, class name) pairs, where the queries have labels."""
        return None

    def choices(self) -> dict[str, list[Any]]:
        """The values of each switch that have a meaning here."""
        choices: dict[str, list[Any]] = {
            key: list(SWITCHES[key].meanings)
            for key in ("ties", "gain", "recall", "ap", "empty", "nohit", "precision")
        }
        if len(self.grades) > 1:
            choices["level"] = [None, *self.grades[1:_MOST_LEVELS].tolist()]
        return choices

    def no_op_switches(self) -> set[str]:
        """The switches that are known to change nothing on this data."""
        return {"gain"} if set(self.grades.tolist()) <= {1} else set()

    def variations(self) -> dict[str, dict[str, "Source"]]:
        """The same data scored another way, by the fact that differs and its value."""
        return {}

    def why_not(self, variant: Variant) -> str | None:
        """Why a variant does not suit it, if it does not."""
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
        """The preset's name, and its conventions as they apply here with the changes made."""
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
        """With the changes that keep the means from flattering this kind of data."""
        return replace(conventions, identical="drop") if self.searches_itself else conventions

    @property
    @abstractmethod
    def searches_itself(self) -> bool:
        """True if the queries are among the items, and finding themselves is no achievement."""

    def check(self, conventions: Conventions) -> None:
        """Refuse the conventions that need something this source lacks."""
        for key, value, needed in (
            ("cameras", "drop", "labels and camera ids for the queries and the gallery"),
            ("average", "classes", "labels"),
            ("neighbours", "first", "ground truth that lists each row's neighbours in order"),
        ):
            if getattr(conventions, key) == value and value not in self.choices().get(key, []):
                raise InputError(f"For {key}={value}, {self.name} needs {needed}.")
        if conventions.folds > 1:
            self.check_folds(conventions.folds)

    @property
    def listed_neighbours(self) -> int:
        """The most neighbours that the ground truth lists in order for one query."""
        return 0

    def check_folds(self, folds: int) -> None:
        raise InputError(
            f"For folds={folds}, {self.name} needs to be a matrix or features with pairs."
        )

    def groups(self, conventions: Conventions) -> tuple[Array, Array] | None:
        """(query, group) pairs, where the mean is over folds or classes and not over queries."""
        return None

    def varied(self, **changes: Any) -> Self:
        """A twin with some attributes changed. It shares the data, and derives the rest anew."""
        twin = copy.copy(self)
        forget(twin)
        vars(twin).update(changes)
        return twin
