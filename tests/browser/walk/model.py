"""The words in which features describe themselves, and what the user believes a page holds."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .datasets import DATASETS


@dataclass
class Held:
    """What the user has given one page, and chosen on it."""

    kind: str
    files: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)  # given to systems, by file
    chosen: dict[str, object] = field(default_factory=dict)
    tab: str | tuple[str, str] = "Summary"  # as place_of takes it

    @property
    def dataset(self):
        return DATASETS[self.kind]

    @property
    def systems(self):
        """Each system's file, by its name."""
        files = [file for file in self.files if file in self.dataset.systems]
        return {self.names.get(file, file.partition(".")[0]): file for file in files}

    @property
    def has_results(self):
        return bool(self.systems) and set(self.dataset.needed) <= set(self.files)


def place_of(name):
    """The tab and its view, which is None for the first."""
    views = {
        "Matrix": ("Queries", "Heat map"),
        "Conventions": ("What if", "Another tool gives another number?"),
    }
    return name if isinstance(name, tuple) else views.get(name, (name, None))


def always(held):
    return True


def on(*kinds):
    return lambda held: held.kind in kinds


def has_results(held):
    return held.has_results


def has_rivals(held):
    return held.has_results and len(held.systems) > 1


@dataclass(frozen=True)
class Overlay:
    """A popover or a dialog. Both functions take the browser's page."""

    open: Callable
    close: Callable


@dataclass(frozen=True)
class Control:
    """A widget. Its values are as the page shows them. Each of ``values``, ``default`` and ``key``
    may be a function of what is held."""

    label: str
    widget: str  # one of screen.SETTERS
    values: object
    default: object
    tab: str | None = None
    overlay: Overlay | None = None
    applies: Callable = always
    key: object = None  # under which the choice is remembered, if not its label
    means: Callable | None = None  # writes a value into the oracle's Question

    def options(self, held):
        return _given(self.values, held)

    def choose(self, held, value):
        held.chosen[_given(self.key, held) or self.label] = value

    def value(self, held):
        """A choice that is no longer on offer gives way to the default."""
        chosen = held.chosen.get(_given(self.key, held) or self.label)
        return chosen if chosen in self.options(held) else _given(self.default, held)


@dataclass(frozen=True)
class Step:
    """``take`` acts on the Walk's page, and keeps the Walk's ``held`` up to date."""

    take: Callable
    applies: Callable = has_results
    weight: float = 1


def _given(value, held):
    return value(held) if callable(value) else value
