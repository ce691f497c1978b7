"""What a report's first page says of the leader: its K and latency, and where and why it fails."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from markupsafe import Markup

from ..analysis.answers import latencies
from ..analysis.comparison import compare, signed, why_unlike
from ..analysis.depth import advice_for, milliseconds, on_chunks
from ..analysis.failures import Failures, failures
from ..analysis.headline import Headline
from ..analysis.slices import weakest_slice
from ..charts.examples import Card, Item
from ..engine.rows import Row, best_first, best_rival
from ..errors import InputError
from ..formatting import pluralize, shortened
from ..results import Results
from .gallery import cards_of, cause_bar
from .report import Report
from .sheet import GAP, Column, Entry, Sheet
from .writers import to_html

DECIDED = "decided"  # the choice that holds the system to speak of, if not the leader
_CHOSEN = "What follows is about {}, which the author chose."
_FAILURES = 5
_LONGEST_TEXT = 90


class Decision(NamedTuple):
    facts: dict[str, str]  # each answer in words, by its question
    causes: Markup
    failures: Markup


def decision_of(report: Report) -> Decision:
    """It is about the first direction, and says so where there are two."""
    board = report.board.with_ranks()
    label = report.view.measure or board.leading_measure
    leader = _leader(board, report.headlines[0], label)
    row = board.rows_in(leader.direction).get(report.view.choices.get(DECIDED, ""), leader)
    failed = failures(board, row, label)
    by = report.view.focus_of(board, "slices").by

    def or_why_not(answer: Callable[..., str], *arguments: object) -> str:
        try:
            return answer(*arguments)
        except InputError as error:
            return f"This is not known. {error.note.worded(report.wording)}"

    facts = {
        "The choice": "" if row is leader else _CHOSEN.format(row.system),
        "How surely": or_why_not(_on_its_lead, board, row, label),
        "How many results": or_why_not(_on_depth, report, row) if board.of_runs else "",
        "How fast": or_why_not(_on_latency, board, row),
        "Where it is weakest": or_why_not(weakest_slice, board, row, label, by),
    }
    toward = f"{row.arrow}: " if board.has_directions else ""
    facts["Why it fails"] = toward + failed.sentence
    examples = Markup()
    with suppress(InputError):  # queries whose ids repeat cannot be shown
        examples = _five_failures(board, row, label, failed)
    answers = {question: answer.strip() for question, answer in facts.items() if answer}
    return Decision(answers, cause_bar(failed.causes), examples)


def _on_depth(report: Report, row: Row) -> str:
    table = report.finding("depth").tables[0].data
    return f"{advice_for(report.board, table, row.system)} {on_chunks(report.board)}"


def _five_failures(board: Results, row: Row, label: str, failed: Failures) -> Markup:
    """Every cause gets its worst query before any gets a second."""
    causes = failed.by_query[~failed.by_query.index.duplicated()]
    worst = causes.reindex(list(dict.fromkeys(failed.queries))).dropna()
    turns = worst.groupby(worst, observed=True).cumcount().sort_values(kind="stable")
    examples = worst.loc[turns.index[:_FAILURES]].sort_values(kind="stable")
    if examples.empty:
        return Markup()
    cards = cards_of(board, [row], list(examples.index), label)
    return to_html(_failure_sheet(cards, list(examples)), "failures", "failures")


def _leader(board: Results, headline: Headline, label: str) -> Row:
    """Return the system that the headline names; or else the best that compares with the first."""
    rows = board.rows_in(board.directions[0])
    if headline.row and headline.row.system in rows:
        return rows[headline.row.system]
    return best_rival(board.main_rows, label)


def _on_its_lead(board: Results, row: Row, label: str) -> str:
    alike = (other for other in board.main_rows if not why_unlike(row.result, other.result, label))
    others = [other for other in alike if other is not row]
    if not others or label not in board.paired_measures:
        return ""
    second = best_first(others, label)[0]
    results = {other.system: other.result for other in (row, second)}
    lead = compare(results, second.system, label).iloc[0]
    if math.isnan(lead["low"]):
        return ""
    return (
        f"Against {second.system}, {row.system} wins on {pluralize(lead['wins'], 'query')} and "
        f"loses on {lead['losses']:,}. The 95% interval of the difference in {label} is "
        f"{signed(lead['low'])} to {signed(lead['high'])}."
    )


def _on_latency(board: Results, row: Row) -> str:
    times = latencies(board)
    if row.system not in times.index:
        return ""
    median, slowest = map(milliseconds, times.T[row.system])
    sentence = f"Its median latency is {median}, and 95% of its queries take at most {slowest}."
    others = times["median_latency"].drop(row.system).nsmallest(3)
    medians = [f"{milliseconds(ms)} for {system}" for system, ms in others.items()]
    return f"{sentence} The median is {', '.join(medians)}." if medians else sentence


def _failure_sheet(cards: list[Card], causes: list[str]) -> Sheet:
    def entry(item: Item | None, detail: str = "") -> Entry:
        if item is None:
            return Entry(GAP)
        about = (item.name if item.text or item.picture else "", item.classes, detail)
        text = shortened(" ".join(item.text.split()) or item.name, _LONGEST_TEXT)
        return Entry(text, detail=shortened(" · ".join(filter(None, about))), picture=item.picture)

    rows = []
    for card, cause in zip(cards, causes, strict=True):
        (strip,) = card.strips
        right = next((item for item in strip.top if item.is_right), strip.missed)
        place = f"ranked {right.place}" if right and right.place else "not returned"
        first = next(iter(strip.top), None)
        rows.append([entry(card.asked), Entry(cause), entry(first), entry(right, place)])
    titles = ("Query", "Cause", "Its first result", "A right answer")
    return Sheet([Column([title], "l") for title in titles], rows)
