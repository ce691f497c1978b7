"""Published figures, matched to the directions, datasets and other factors of some results."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from ..engine.rows import Row
from ..formatting import one_of, preview_list, quoted
from ..io.reported import Figure
from ..io.table import key_of
from ..measures.names import Measure, parse_measure
from ..notes import Note
from .factors import CHECKPOINTS, DIRECTION, SYSTEM, VARIANT, Factors, Value, title_of, value_named
from .name_hints import arrow_in

REPORTED = "reported"
ON_REPORTED = "give published figures, which were not computed here and are in no test."

# What papers call a direction, by what it retrieves.
_RETRIEVING = {"tr": "i2t", "textretrieval": "i2t", "ir": "t2i", "imageretrieval": "t2i"}


@dataclass(frozen=True, eq=False)
class ReportedRow:
    """What one method is said to score, in one direction and on one dataset."""

    name: str
    factors: Mapping[str, Value]  # as far as its table gives them
    peer: Row  # an evaluated row of the same task
    values: dict[Hashable, float] = field(default_factory=dict)

    def mean(self, label: str) -> float:
        return self.values.get(_identity(parse_measure(label)), math.nan)

    @property
    def title(self) -> str:
        """Its name, with the factors that a table of systems has no column for."""
        rest = (title_of(*pair) for pair in self.factors.items() if pair[0] != DIRECTION)
        return ", ".join([self.name, *rest])


def _identity(measure: Measure) -> Hashable:
    return measure.name, measure.k, measure.parameters, measure.fixed


def reported_rows(
    figures: Sequence[Figure], rows: Sequence[Row], factors: Factors
) -> tuple[list[ReportedRow], list[Note]]:
    """Return the figures that stand beside these rows, and why any others do not."""
    known = _values_by_factor(rows, factors)
    needed = [name for name in (factors.kinds.dataset, DIRECTION) if len(known.get(name, ())) > 1]
    reported: dict[Hashable, ReportedRow] = {}
    given: dict[Hashable, float] = {}
    left_out: dict[str, dict[str, None]] = {}  # by the reason
    for figure in figures:
        said, reason = _factors_of(figure, rows, known)
        both_ways = [DIRECTION] if figure.measure.parts else []
        if unsaid := [name for name in needed if name not in (*said, *both_ways)]:
            reason = reason or _to_say(unsaid[0], rows, known)
        if reason:
            left_out.setdefault(reason, {})[figure.heading] = None
            continue
        peers = [row for row in reversed(rows) if said.items() <= row.factors.items()]
        for peer in reversed({row.factors.get(DIRECTION): row for row in peers}.values()):
            own = said | {name: peer.factors[name] for name in needed}
            key = figure.name, frozenset(own.items())
            values = reported.setdefault(key, ReportedRow(figure.name, own, peer)).values
            measure = _identity(figure.measure)
            # A later file corrects an earlier one, but one file must not contradict itself.
            if given.setdefault((figure.file, key, measure), figure.value) == figure.value:
                values[measure] = figure.value
            else:
                values[measure] = given[figure.file, key, measure] = math.nan
                reason = f"{figure.name} has several. Keep one, or give each row its own name"
                left_out.setdefault(reason, {})[figure.heading] = None
    _add_rsum(list(reported.values()))
    is_any_shown = any(not math.isnan(v) for row in reported.values() for v in row.values.values())
    tell = Note if is_any_shown else Note.warning
    notes = [
        tell(
            f"Some published figures of {preview_list(headings)} are not shown: {reason}.",
            topic=REPORTED,
        )
        for reason, headings in left_out.items()
    ]
    return list(reported.values()), notes


def _add_rsum(reported: Sequence[ReportedRow]) -> None:
    """Many papers print the six recalls, and leave out their sum."""
    total = parse_measure("rSum")
    pairs: dict[str, list[ReportedRow]] = {}
    for row in reported:
        pairs.setdefault(row.title, []).append(row)
    for pair in (pair for pair in pairs.values() if len(pair) == 2):
        value = total.scale * math.fsum(row.mean(part) for row in pair for part in total.parts)
        for row in pair:
            row.values.setdefault(_identity(total), round(value, 10))


def _values_by_factor(rows: Sequence[Row], factors: Factors) -> dict[str, list[Value]]:
    """Return those of the whole study, of which the rows may be a few."""
    known: dict[str, dict[Value, None]] = {}
    for by_name in (*factors.values.values(), *(row.factors for row in rows)):
        for name, value in by_name.items():
            known.setdefault(name, {})[value] = None
    of_own_training = (SYSTEM, VARIANT, factors.kinds.seed, *CHECKPOINTS)
    return {name: list(values) for name, values in known.items() if name not in of_own_training}


def _to_say(factor: str, rows: Sequence[Row], known: Mapping[str, list[Value]]) -> str:
    values = [*map(str, known[factor])]
    if factor == DIRECTION:
        values = list(dict.fromkeys(row.arrow for row in rows))
    return f"a column or their heading must say which {factor} they are of, {one_of(values)}"


def _factors_of(
    figure: Figure, rows: Sequence[Row], known: Mapping[str, list[Value]]
) -> tuple[dict[str, Value], str]:
    """Return what its row and its heading say of the factors; and why it has no place, if so."""
    said: dict[str, Value] = {}
    names = {key_of(name).removesuffix("s"): name for name in known}
    if DIRECTION in known:
        names.setdefault("task", DIRECTION)  # as papers on cross-modal hashing call it
    for heading, text in figure.facts.items():
        if text and (name := names.get(key_of(heading).removesuffix("s"))):
            value = _direction(text, rows) if name == DIRECTION else _value(text, known[name])
            if value is None:
                return said, f"no {name} here is {quoted(text)}, only {preview_list(known[name])}"
            said[name] = value
    if not figure.qualifier:
        return said, ""
    in_heading: dict[str, Value] = {}
    if (direction := _direction(figure.qualifier, rows)) is not None:
        in_heading[DIRECTION] = direction
    for name in known.keys() - {DIRECTION}:
        spellings = (figure.qualifier, *_words(figure.qualifier))
        values = (_value(text, known[name]) for text in spellings)
        if (value := next((value for value in values if value is not None), None)) is not None:
            in_heading[name] = value
    names_bits = "bits" in known and "bit" in figure.qualifier.lower()
    named = {"bits": names_bits, DIRECTION: _sides(figure.qualifier)}
    if in_heading and all(name in in_heading for name in named if named[name]):
        return said | in_heading, ""
    arrows = dict.fromkeys(row.arrow for row in rows)
    here = [*arrows, *(title_of(n, v) for n in known if n != DIRECTION for v in known[n])]
    return said, f"their heading does not fit what is here: {preview_list(here, 12)}"


def _words(text: str) -> list[str]:
    return re.split(r"[\s_/:,()]+", text)


def _value(text: str, values: Sequence[Value]) -> Value | None:
    """A name may differ in its case and its marks, and a number may have its unit."""
    by_key = {key_of(value): value for value in values if isinstance(value, str)}
    exact = value_named(text.lower().removesuffix("s").removesuffix("bit").strip(" -"), values)
    return by_key.get(key_of(text), exact)


def _spellings(text: str) -> list[str]:
    return [key_of(text), *map(key_of, _words(text))]


def _sides(text: str) -> tuple[str, str] | None:
    return arrow_in(next((_RETRIEVING[k] for k in _spellings(text) if k in _RETRIEVING), text))


def _direction(text: str, rows: Sequence[Row]) -> Value | None:
    spellings, sides = _spellings(text), _sides(text)
    for row in rows:
        is_spelled_out = key_of(row.arrow) in spellings or row.direction in spellings
        if is_spelled_out or (sides and " → ".join(sides) == row.arrow.lower()):
            return row.factors.get(DIRECTION)
    return None
