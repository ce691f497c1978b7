"""Find the fewest changes that reproduce a number from elsewhere."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

from ..conventions import Conventions, spell
from ..errors import InputError
from ..formatting import format_value, pluralize, quoted
from ..measures.definitions import DEFINITIONS, Cut
from ..measures.names import Measure, parse_measure
from ..sources.base import Source
from .blocks import Progress, share_of
from .evaluation import job_for, labels_for
from .sensitivity import means_under
from .suiting import switch_values

# Past some hundreds of tries, a four-digit match says little.
_MOST_TRIED = 400
_MOST_LISTED = 8
_USUAL_CUTS = (1, 5, 10, 20, 50, 100, 1000, 5000)
_NUMBER = re.compile(r"(\d*)(?:[.,](\d*))?\s*(%?)")
_READ_BY_SOME = {key for definition in DEFINITIONS.values() for key in definition.switches}

CUT, MEASURE, SYSTEM, NO_CUT = "cut", "measure", "system", "none"

Changes = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Match:
    changes: dict[str, str]
    """Conventions, and ``distance``, ``values``, ``direction`` or ``cut``, as changed."""
    value: float

    def __str__(self) -> str:
        cut = "the cut left off" if self.changes.get(CUT) == NO_CUT else "a cut at {}"
        parts = [cut.format(v) if k == CUT else f"{k}={v}" for k, v in self.changes.items()]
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
            f"{pluralize(self.tried, 'combination')} of up to "
            f"{pluralize(self._most_changes, 'change')}"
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
    return search({"": source}, (measure,), value, preset, progress=progress, **conventions)


class _Candidate(NamedTuple):
    """A measure that the number may be of."""

    label: str
    named: Changes  # how it differs from the one that was asked for
    options: dict[str, list[str]]
    most_changes: float  # besides its cut


def search(
    sources: Mapping[str, Source],
    measures: Sequence[str],
    value: str | float,
    preset: str | None = None,
    *,
    progress: Progress | None = None,
    **conventions: object,
) -> Expectation:
    """:func:`expect` for the first system and measure. The others get the same search."""
    first = next(iter(sources))
    label, *others = labels_for(sources[first], measures)
    job_for(sources[first], [label], preset, conventions).check(sources[first])
    target, decimals = _target(value, parse_measure(label).is_share)
    settled = {name: s.resolve_conventions(preset, conventions)[1] for name, s in sources.items()}
    levels = {
        name: _levels(_candidates(source, settled[name], label, others), settled[name])
        for name, source in sources.items()
    }
    deepest = max(map(len, levels.values()))

    def miss(match: Match) -> float:
        """Return how far off it is, in units of the last digit that was typed."""
        wanted, digits = _target(value, parse_measure(label_of(label, match)).is_share)
        return float(abs(match.value - wanted) * 10**digits)

    tried_so_far: list[Match] = []
    # A cut costs no pass of its own, so each level also finds some of the next one's matches.
    for number in range(deepest + 1):
        for at, (name, source) in enumerate(sources.items()):
            level = levels[name][number] if number < len(levels[name]) else {}
            share = share_of(share_of(progress, number, deepest), at, len(sources))
            whose = {} if name == first else {SYSTEM: name}
            for match in _tried(source, settled[name], level, share):
                tried_so_far.append(Match(match.changes | whose, match.value))
        tried = [match for match in tried_so_far if _cost(match) <= number]
        if matches := [match for match in tried if miss(match) <= 0.5 + 1e-8]:
            break
    if matches:
        least = min(map(_remoteness, matches))
        matches = [match for match in matches if _remoteness(match) == least]
    of_measure = [match for match in tried if MEASURE not in match.changes]
    nearest = min(matches or of_measure, key=lambda match: round(miss(match), 8), default=None)
    most = max(map(_cost, tried), default=0)
    return Expectation(label, target, matches, nearest, len(tried), decimals, most)


def label_of(asked: str, match: Match) -> str:
    """Return the measure that gives a match's value."""
    label = match.changes.get(MEASURE, asked)
    return _with_cut(label, match.changes[CUT]) if CUT in match.changes else label


def _with_cut(label: str, cut: str) -> str:
    measure = parse_measure(label)
    bare = label.removesuffix(f"@{measure.k}")
    if measure.spelling or (measure.k is not None and bare == label):
        bare = measure.uncut_label
    return bare if cut == NO_CUT else f"{bare}@{cut}"


def _cost(match: Match) -> int:
    return len(match.changes.keys() - {MEASURE, SYSTEM})


def _remoteness(match: Match) -> tuple[bool, bool]:
    """Return a key by which matches that keep the measure and add no cut come first."""
    return MEASURE in match.changes, match.changes.get(CUT, NO_CUT) != NO_CUT


def _candidates(
    source: Source, conventions: Conventions, asked: str, others: Sequence[str]
) -> list[_Candidate]:
    given = {label: parse_measure(label) for label in (asked, *others)}
    cuts = sorted({*_USUAL_CUTS, *(m.k for m in given.values() if m.k and m.is_cut)})
    plain, recut = [], []
    for label, measure in given.items():
        options = _options(source, conventions, measure)
        named: Changes = () if label == asked else ((MEASURE, label),)
        plain.append(_Candidate(label, named, options, math.inf))
        optional = measure.definition.cut is Cut.OPTIONAL
        if optional or measure.definition.cut is Cut.REQUIRED:
            within = [str(k) for k in cuts if k <= source.longest - optional]
            if optional:
                within.insert(0, NO_CUT)
            for cut in within:
                most = math.inf if cut == NO_CUT else 1
                recut.append(_Candidate(_with_cut(label, cut), (*named, (CUT, cut)), options, most))
    distinct: dict[object, _Candidate] = {}
    for candidate in (*plain, *recut):  # a measure on screen gets the whole search
        measure = parse_measure(candidate.label)
        distinct.setdefault((measure.uncut_label, measure.k), candidate)
    return list(distinct.values())


def _levels(
    candidates: list[_Candidate], conventions: Conventions
) -> list[dict[Changes, list[_Candidate]]]:
    """Return for each number of changes each combination of them, with the measures to try."""
    levels: list[dict[Changes, list[_Candidate]]] = []
    while True:
        number = len(levels)
        level = dict[Changes, list[_Candidate]]()
        for candidate in (c for c in candidates if number <= c.most_changes):
            for changes in _combinations(candidate.options, number, conventions):
                level.setdefault(changes, []).append(candidate)
        if not level or (number > 2 and sum(map(len, levels)) + len(level) > _MOST_TRIED):
            return levels
        levels.append(level)


def _target(value: str | float, is_share: bool) -> tuple[float, int]:
    """Return the number on the measure's own scale, and its decimals there."""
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
    """Return every change that could bear on the measure."""
    variations = source.variations()
    if measure.parts:
        variations.pop("direction", None)
        measure = parse_measure(measure.parts[0])
    inert = source.no_op_switches()
    for others in variations.values():
        for other in others.values():
            inert &= other.no_op_switches()
    inert |= _READ_BY_SOME - set(measure.definition.switches)
    inert |= {"level"} if measure.definition.graded else set()
    options = {
        key: [spell(value) for value in values if value != getattr(conventions, key)]
        for key, values in switch_values(source).items()
        if key not in inert
    }
    return options | {key: list(others) for key, others in variations.items()}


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
    conventions: Conventions,
    level: dict[Changes, list[_Candidate]],
    progress: Progress | None,
) -> list[Match]:
    facts = set(source.variations())
    by_source: dict[Changes, list[Changes]] = {}
    for changes in level:
        by_source.setdefault(tuple(c for c in changes if c[0] in facts), []).append(changes)

    matches = []
    for step, (variation, group) in enumerate(by_source.items()):
        if (varied := _varied(source, variation)) is None:
            continue
        trials = [
            (
                [candidate.label for candidate in level[changes]],
                conventions.changed({key: value for key, value in changes if key not in facts}),
            )
            for changes in group
        ]
        means = means_under(varied, trials, share_of(progress, step, len(by_source)))
        matches += [
            Match(dict((*changes, *candidate.named)), by_label[candidate.label])
            for changes, by_label in zip(group, means, strict=True)
            for candidate in level[changes]
            if not math.isnan(by_label[candidate.label])
        ]
    return matches


def _varied(source: Source, variation: Changes) -> Source | None:
    """Return the source with these changes, or None where one rules out another."""
    for key, value in variation:
        if (twin := source.variations()[key].get(value)) is None:
            return None
        source = twin
    return source
