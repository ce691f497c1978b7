"""Find the fewest changes that reproduce a number from elsewhere."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from ..conventions import Conventions, spell
from ..errors import InputError
from ..formatting import counted, format_value, quoted
from ..measures.definitions import DEFINITIONS, Cut
from ..measures.names import Measure, parse_measure
from ..sources.base import Source
from .blocks import Progress, share_of
from .evaluation import job_for, labels_for
from .sensitivity import means_under

# Past some hundreds of tries, a four-digit match says little.
_MOST_TRIED = 400
_MOST_LISTED = 8
_CUT = "cut"
_NUMBER = re.compile(r"(\d*)(?:[.,](\d*))?\s*(%?)")
_READ_BY_SOME = {key for definition in DEFINITIONS.values() for key in definition.switches}

Changes = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Match:
    changes: dict[str, str]
    """Conventions, and ``distance``, ``values``, ``direction`` or ``cut``, as changed."""
    value: float

    def __str__(self) -> str:
        parts = ["the cut left off" if k == _CUT else f"{k}={v}" for k, v in self.changes.items()]
        return " + ".join(parts) or "no change"


@dataclass(frozen=True)
class Expectation:
    """The outcome of :func:`expect`. As text, it is the answer in words."""

    measure: str
    expected: float
    matches: list[Match]
    """Every way to get the number with the fewest changes; empty if none does."""
    nearest: Match | None
    tried: int
    _decimals: int
    _most_changes: int

    def __str__(self) -> str:
        target = f"{self.measure} = {format_value(self.expected, self._decimals)}"
        shown = max(self._decimals, 4)
        tried = (
            f"{counted(self.tried, 'combination')} of up to {counted(self._most_changes, 'change')}"
        )
        if not self.matches:
            near = self.nearest
            nearest = (
                f" The nearest is {format_value(near.value, shown)}, from {near}." if near else ""
            )
            return f"Which setting gives {target}? None does, of {tried}.{nearest}"
        if not self.matches[0].changes:
            return f"{target} is what the current settings give."
        ways = "; ".join(
            f"{m} ({format_value(m.value, shown)})" for m in self.matches[:_MOST_LISTED]
        )
        ways += "; …" if len(self.matches) > _MOST_LISTED else ""
        lead = (
            "is reproduced by" if len(self.matches) == 1 else f"fits {len(self.matches)} settings:"
        )
        return f"{target} {lead} {ways}. Tried {tried}; a match can be chance."


def expect(
    source: Source,
    measure: str,
    value: str | float,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: object,
) -> Expectation:
    """Find the fewest changes of convention, distance, direction or cut that give ``value``.

    ``value`` is matched to the digits that it has, so pass text to keep trailing zeros. For a
    measure between 0 and 1, a value above 1 or with a % sign is a percentage.

    >>> from rankscope import metrics
    >>> source = metrics.Run({"q": ["a", "b"]}, {"q": {"a": 1, "b": 3}})
    >>> metrics.expect(source, "nDCG", "79.67").matches[0].changes
    {'gain': 'linear'}
    """
    (label,) = labels_for(source, [measure])
    job = job_for(source, [label], preset, conventions)
    job.check(source)
    asked = parse_measure(label)
    target, decimals = _target(value, asked.is_share)
    options = _options(
        source, job.conventions, parse_measure(asked.parts[0]) if asked.parts else asked
    )
    if asked.parts:
        options.pop("direction", None)

    levels: list[list[Changes]] = []
    for number in range(len(options) + 1):
        level = list(_combinations(options, number, job.conventions))
        if not level or (number > 2 and sum(map(len, levels)) + len(level) > _MOST_TRIED):
            break
        levels.append(level)

    found: list[Match] = []
    for number, level in enumerate(levels):
        step = share_of(progress, number, len(levels))
        found += _tried(source, label, job.conventions, level, step)
        matches = [m for m in found if abs(m.value - target) <= 0.5 * 10**-decimals + 1e-12]
        if matches:
            break
    nearest = min(found, key=lambda match: round(abs(match.value - target), 12), default=None)
    return Expectation(label, target, matches, nearest, len(found), decimals, number)


def _target(value: str | float, is_share: bool) -> tuple[float, int]:
    """The number on the measure's own scale, and its decimals there."""
    text = value.strip() if isinstance(value, str) else f"{value:.12f}".rstrip("0")
    written = _NUMBER.fullmatch(text)
    if written is None or not (written[1] or written[2]):
        raise InputError(
            f"The expected value must be a number such as 0.5767 or 57.67, not {quoted(value)}."
        )
    digits = written[2] or ""
    number = float(f"{written[1] or 0}.{digits or 0}")
    if is_share and (written[3] or number > 1):
        return round(number / 100, len(digits) + 2), len(digits) + 2
    return number, len(digits)


def _options(source: Source, conventions: Conventions, measure: Measure) -> dict[str, list[str]]:
    """Every change that could bear on the measure."""
    variations = source.variations()
    inert = source.no_op_switches()
    for others in variations.values():
        for other in others.values():
            inert &= other.no_op_switches()
    inert |= _READ_BY_SOME - set(measure.definition.switches)
    inert |= {"level"} if measure.definition.graded else set()
    options = {
        key: [spell(value) for value in values if value != getattr(conventions, key)]
        for key, values in source.choices().items()
        if key not in inert
    }
    options |= {key: list(others) for key, others in variations.items()}
    if measure.k is not None and measure.definition.cut is Cut.OPTIONAL:
        options[_CUT] = ["none"]
    return options


def _combinations(
    options: dict[str, list[str]], number: int, current: Conventions
) -> Iterator[Changes]:
    for keys in combinations(options, number):
        for values in product(*(options[key] for key in keys)):
            changes = dict(zip(keys, values, strict=True))
            if "nohit" not in changes or changes.get("ap", current.ap) == "found":
                yield tuple(changes.items())


def _tried(
    source: Source,
    label: str,
    conventions: Conventions,
    level: list[Changes],
    progress: Progress | None,
) -> list[Match]:
    facts = set(source.variations())
    by_source: dict[Changes, list[Changes]] = {}
    for changes in level:
        by_source.setdefault(tuple(c for c in changes if c[0] in facts), []).append(changes)

    found = []
    for step, (variation, group) in enumerate(by_source.items()):
        varied = source
        for key, value in variation:
            varied = varied.variations()[key][value]
        trials = []
        for changes in group:
            name = parse_measure(label).uncut_label if _CUT in dict(changes) else label
            switches = {k: v for k, v in changes if k != _CUT and k not in facts}
            trials.append(([name], conventions.changed(switches)))
        means = means_under(varied, trials, share_of(progress, step, len(by_source)))
        for tried, (value_found,) in zip(group, (one.values() for one in means), strict=True):
            if not math.isnan(value_found):
                found.append(Match(dict(tried), value_found))
    return found
