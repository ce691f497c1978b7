"""The answer to "I expected", in words, and the page's choices that would give that number."""

from collections.abc import Mapping
from typing import NamedTuple

from ..conventions import SWITCHES, in_words
from ..engine.blocks import Progress
from ..engine.expectation import CUT, MEASURE, SYSTEM, Expectation, Match, label_of, search
from ..engine.rows import Row
from ..formatting import pluralize
from ..inputs.choices import BESIDE
from ..measures.names import parse_measure
from ..ranking.scoring import DISTANCES
from ..results import Results
from ..settings import Settings

_MOST_WAYS = 4


def answer_for(
    board: Results, row: Row, measure: str, typed: str, progress: Progress | None = None
) -> Expectation:
    """Search every system and every measure on screen, starting from this row and measure."""
    rows = {row.system: row} | board.rows_in(row.direction)
    sources = {name: other.source for name, other in rows.items()}
    measures = tuple(dict.fromkeys([measure, *board.measures]))
    key = search, row.system, row.direction, measures, typed
    return board.cached(
        key, lambda: search(sources, measures, typed, progress=progress, **row.keywords)
    )


class Way(NamedTuple):
    label: str  # the measure
    words: str
    match: Match


def ways(answer: Expectation, asked_of: str = "") -> list[Way]:
    """Return the likeliest matches; or, with none, the nearest miss.

    ``asked_of`` names the first system, if there are several.
    """
    listed = []
    for match in answer.matches[:_MOST_WAYS] or filter(None, [answer.nearest]):
        label = label_of(answer.measure, match)
        settings = {k: v for k, v in match.changes.items() if k not in (CUT, MEASURE, SYSTEM)}
        changes = [_in_words(key, value) for key, value in settings.items()]
        system = match.changes.get(SYSTEM, asked_of)
        subject = f"{system}'s {label}" if system else label
        how = f"with {' and '.join(changes)}" if changes else "with the settings as they are"
        listed.append(
            Way(label, f"{subject} is {parse_measure(label).format(match.value)} {how}.", match)
        )
    return listed


def verdict(answer: Expectation, typed: str) -> tuple[str, str]:
    """Return the sentence, and what backs it."""
    tried = pluralize(answer.tried, "combination")
    number = typed.strip()
    if not answer.matches:
        nearest = " This is the nearest." if answer.nearest else ""
        return (
            f"Nothing gives {number}.",
            f"{tried} of system, measure, cut and setting were tried.{nearest}",
        )
    first = answer.matches[0]
    if len(answer.matches) > 1:
        sentence = (
            f"{len(answer.matches)} settings give {number}. More digits would tell them apart."
        )
    else:
        sentence = f"Found it: {number} is {label_of(answer.measure, first)}."
    if not first.changes.keys() - {MEASURE, SYSTEM}:
        return sentence, ""
    return sentence, f"{tried} were tried, so a match can be chance."


def _in_words(key: str, value: str) -> str:
    if key in SWITCHES:
        return f"“{in_words(key, value)}”"
    return {
        "distance": f"{DISTANCES[value].title if value in DISTANCES else value} as the distance",
        "values": f"the values read as {value}",
        "direction": "the search in the other direction",
        "variant": f"the scores changed by {value}",
    }[key]


def choices_to_show(
    way: Way, settings: Settings, measures: list[str], chosen: Mapping[str, str]
) -> dict[str, str]:
    """Return what to choose on a page that has these settings and measures, to see that number."""
    choices = {"measure": way.label}
    if way.label not in measures:
        choices["measures"] = ", ".join(filter(None, [chosen.get("measures"), way.label]))
    for key, value in way.match.changes.items():
        if key in BESIDE:
            choices[f"beside.{key}"] = str(int(value == BESIDE[key]))
        elif key in SWITCHES:
            choices[f"{settings.preset}.{key}"] = value
        elif key == "variant":
            choices["variants"] = ",".join(dict.fromkeys([*settings.variants, value]))
        elif key in ("distance", "values") or (key == "direction" and settings.direction != "both"):
            choices[key] = value
    return choices
