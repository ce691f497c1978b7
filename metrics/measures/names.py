"""From a name such as ``ndcg_cut_10`` to the measure that it asks for."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real

import numpy as np

from ..conventions import SWITCHES, Conventions
from ..errors import InputError
from ..formatting import format_value, nearest, one_of, quoted
from ..ragged import Array
from ..ranking.hits import Needs
from .definitions import DEFINITIONS, Cut, Definition
from .orders import NO_CUT
from .other_tools import SPELLINGS, Caveat, translated, translated_argument
from .view import HitsView

_LARGEST_K = 10**15
_BRACKETS = re.compile(r"\((.*?)\)")
_WITH_CUT = re.compile(r"(.+?)(?:@(-?[\d.]+)|[_.-]?(\d+))")


@dataclass(frozen=True)
class Measure:
    """A definition with its cut and parameters, under the name by which it was asked for."""

    label: str
    name: str
    k: int | None = None
    parameters: tuple[tuple[str, float], ...] = ()
    fixed: tuple[tuple[str, str], ...] = ()  # the conventions that it sets for itself alone
    spelling: str | None = None  # its key in SPELLINGS, if the name is another tool's

    @property
    def definition(self) -> Definition:
        return DEFINITIONS[self.name]

    @property
    def cut(self) -> Array:
        return NO_CUT if self.k is None else np.array([[self.k]])

    @property
    def parts(self) -> tuple[str, ...]:
        """The measures that a sum adds over both directions. It has no value for one query."""
        return self.definition.parts

    @property
    def scale(self) -> float:
        """What the sum of the parts is multiplied by."""
        return self.definition.scale

    @property
    def is_paired(self) -> bool:
        """It is a mean of per-query values, so two systems can be tested query by query."""
        return not (self.parts or self.definition.by_median)

    @property
    def sign(self) -> int:
        """1 where higher is better, and -1 where lower is."""
        return -1 if self.definition.lower_is_better else 1

    @property
    def is_share(self) -> bool:
        return self.definition.is_share

    @property
    def is_rank(self) -> bool:
        return self.definition.is_rank

    @property
    def is_cut(self) -> bool:
        """It looks only at the top k, and not at the whole list."""
        if self.parts:
            return all(parse_measure(part).is_cut for part in self.parts)
        return self.k is not None and self.definition.cut is not Cut.RADIUS

    @property
    def top(self) -> str:
        """The part of a ranking that it looks at, in words."""
        return f"the top {self.k:,}" if self.k and self.is_cut else "the list"

    def format(self, value: float, percent: bool = False) -> str:
        """Return a value with the decimals that this measure always gets."""
        if self.is_rank:
            return format_value(value, 1 if self.definition.by_median else 3)
        if percent and self.is_share:
            return format_value(100 * value, 2)
        return format_value(value, 2) if self.scale == 100 else format_value(value)

    @property
    def caveat(self) -> Caveat | None:
        return None if self.spelling is None else SPELLINGS[self.spelling].caveat

    def under(self, conventions: Conventions) -> Conventions:
        """Return the conventions that it is computed with, when these are asked for."""
        return conventions.changed(dict(self.fixed)) if self.fixed else conventions

    def seeing(self, view: HitsView) -> HitsView:
        """Return some hits under its own conventions and cut."""
        return view.changed(dict(self.fixed)).at_cut(self.k if self.is_cut else None)

    def parameters_for(self, grades: Array) -> dict[str, float]:
        """G is the top grade, unless the name gives it."""
        usual = {"G": grades.max(initial=0)} if "G" in self.definition.parameters else {}
        return usual | dict(self.parameters)

    def needs(self, conventions: Conventions) -> Needs:
        if self.definition.cut is Cut.RADIUS:
            return Needs(balls=True)
        looks_past_cut = "ap" in self.definition.switches and self.under(conventions).ap == "first"
        return Needs(None if looks_past_cut else self.k)

    def tie_cases(self, conventions: Conventions) -> tuple[str, ...]:
        """Return which of worst, expected and best have a value."""
        conventions = self.under(conventions)
        case = (conventions.ap, conventions.nohit)
        # With nohit=skip, the order of ties decides which queries count at all.
        skips = "nohit" in self.definition.switches and case == ("found", "skip")
        return () if skips else self.definition.tie_cases

    @property
    def uncut_label(self) -> str:
        arguments = ",".join(f"{key}={value}" for key, value in (*self.parameters, *self.fixed))
        return f"{self.name}({arguments})" if arguments else self.name


def parse_measure(label: str) -> Measure:
    if not isinstance(label, str):
        raise InputError(f'A measure is a name such as "nDCG@10", not {quoted(label)}.')
    return _parsed(label)


@lru_cache(maxsize=1024)
def _parsed(label: str) -> Measure:
    ours, spelling = translated(label)
    text = _BRACKETS.sub("", ours).strip()
    arguments = _arguments(label, ours)
    if spelling:
        arguments = {**SPELLINGS[spelling].conventions, **arguments}
    known = {_plain(name): d for name, d in _spellings().items()}

    name = text
    cut = None
    if _plain(text) not in known and (match := _WITH_CUT.fullmatch(text)):
        name = match[1]
        cut = match[2] or match[3]
    definition = known.get(_plain(name))
    if definition is None:
        raise _unknown(label, name, cut)
    k = _cut_of(label, definition, cut or arguments.pop("cutoff", None))
    fixed = _fixed(
        label, {key: arguments.pop(key) for key in definition.fixable if key in arguments}
    )
    return Measure(
        label, definition.name, k, _parameters(label, definition, arguments), fixed, spelling
    )


def checked_k(k: object, what: str = "K") -> int:
    if isinstance(k, str):
        try:
            k = float(k)
        except ValueError:
            raise InputError(f"{what} must be a whole number, not {quoted(k)}.") from None
    if isinstance(k, bool) or not isinstance(k, Real) or not float(k).is_integer():
        raise InputError(f"{what} must be a whole number, not {k}.")
    if not 1 <= float(k) <= _LARGEST_K:
        bound = "at least 1" if float(k) < 1 else f"at most {_LARGEST_K:,}"
        raise InputError(f"{what} must be {bound}, not {float(k):.0f}.")
    return int(float(k))


def parse_ks(text: str) -> list[int]:
    """Return the distinct Ks in text such as "1, 5, 10", in the order given."""
    words = re.findall(r"[^\s,;]+", text)
    if not words:
        raise InputError("Give at least one K, such as 1, 5, 10.")
    return list(dict.fromkeys(checked_k(word) for word in words))


def usage(definition: Definition) -> str:
    parameters = ",".join(f"{key}=…" for key in definition.parameters)
    return definition.name + definition.cut.value + (f"[({parameters})]" if parameters else "")


def what_it_tells(label: str, conventions: Conventions) -> str:
    measure = parse_measure(label)
    is_success = measure.name == "Recall" and measure.under(conventions).recall == "any"
    definition = DEFINITIONS["Success"] if is_success else measure.definition
    return definition.tells.format(top=measure.top)


def describe(label: str, conventions: Conventions) -> str:
    """Return what a measure tells, then how it is computed under these conventions."""
    measure = parse_measure(label)
    definition = measure.definition
    sentences = [what_it_tells(label, conventions), definition.description]
    if measure.name == "Recall":  # its convention says it all
        sentences.pop()
    for key in definition.switches[:1]:
        meaning = SWITCHES[key].meanings[getattr(measure.under(conventions), key)]
        sentences.append(f"{SWITCHES[key].title}: {meaning}.")
    if level := dict(measure.fixed).get("level"):
        grades = "above 0" if level == "any" else f"from {level} up"
        sentences.append(f"Grades {grades} count as relevant.")
    return " ".join(sentences).strip()


def listed(measures: str | Iterable[str]) -> list[str]:
    labels = [measures] if isinstance(measures, str) else list(measures)
    for label in labels:
        parse_measure(label)
    return list(dict.fromkeys(labels))


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _spellings() -> dict[str, Definition]:
    return {name: d for d in DEFINITIONS.values() for name in (d.name, *d.aliases)}


def _unknown(label: str, name: str, cut: str | None) -> InputError:
    spellings = _spellings()
    suggestions = [
        f"{close}@{cut}" if cut and spellings[close].cut in (Cut.OPTIONAL, Cut.REQUIRED) else close
        for close in nearest(name, spellings)
    ]
    if suggestions:
        return InputError(
            f"There is no measure {quoted(label)}. Did you mean {one_of(suggestions)}?"
        )
    known = ", ".join(map(usage, DEFINITIONS.values()))
    return InputError(f"There is no measure {quoted(label)}. The measures are {known}.")


def _cut_of(label: str, definition: Definition, cut: str | None) -> int | None:
    if definition.cut is Cut.RADIUS:
        if cut is None or not cut.isdigit():
            raise InputError(f"{label} needs a radius, as in {definition.name}2.")
        return min(int(cut), _LARGEST_K)
    if cut is None:
        if definition.cut is Cut.REQUIRED:
            raise InputError(f"{label} needs a K, as in {definition.name}@10.")
        return None
    if definition.cut is Cut.NONE:
        raise InputError(f"{definition.name} takes no K, but {label} gives one.")
    return checked_k(cut, f"The K of {label}")


def _arguments(label: str, text: str) -> dict[str, str]:
    """Return what stands in the brackets of a name, by key in lower case."""
    arguments = {}
    for argument in (piece for inside in _BRACKETS.findall(text) for piece in inside.split(",")):
        key, _, value = (piece.strip(" '\"") for piece in argument.lower().partition("="))
        key, value = translated_argument(key, value)
        if key in arguments:
            raise InputError(f"{label} gives {key} twice.")
        arguments[key] = value
    return arguments


def _fixed(label: str, texts: dict[str, str]) -> tuple[tuple[str, str], ...]:
    try:
        spelled = Conventions().changed(texts).spelled()
    except InputError as error:
        raise InputError(f"In {label}, ", error.note) from None
    return tuple((key, spelled[key]) for key in texts)


def _parameters(
    label: str, definition: Definition, texts: dict[str, str]
) -> tuple[tuple[str, float], ...]:
    values = {key: value for key, value in definition.parameters.items() if value is not None}
    keys = {key.lower(): key for key in definition.parameters}
    for written, text in texts.items():
        key = keys.get(written)
        if key is None:
            allowed = [*definition.parameters, *definition.fixable]
            takes = f"only {one_of(allowed)}" if allowed else "nothing"
            raise InputError(
                f"{label} does not fit the form {usage(definition)}: {definition.name} takes "
                f"{takes} in brackets."
            )
        try:
            values[key] = float(text)
        except ValueError:
            values[key] = math.nan
        if not 0 < values[key] < (1 if key == "p" else math.inf):
            bounds = "between 0 and 1" if key == "p" else "above 0"
            raise InputError(f"In {label}, {key} must be a number {bounds}.")
    return tuple(values.items())
