"""What orders a run. The order of a list is its ranking, and so is a rank that scores confirm."""

import re
from contextlib import suppress

import numpy as np

from ..errors import InputError, Question
from ..formatting import pluralize, preview_list
from ..notes import Note
from ..ragged import Array, run_starts
from .doubts import ask, spare_fields
from .parts import NO_FIELD, Listing, Part
from .table import is_number, key_of

_SAMPLE = 5000
_FEWEST_STEPS = 3  # fewer may rise by chance
_NEARLY_ALL = 0.9
_HIGHEST_USUAL_GRADE = 5


def rank_or_score(name: str, query: Array, numbers: Array) -> str:
    """MS MARCO's third column is a rank, lower first; others write a score there, higher first."""
    if (numbers != np.rint(numbers)).any() or numbers.min() < 0:
        return "score"
    steps = np.diff(numbers)[query[1:] == query[:-1]]
    falls = len(steps) > 0 and (steps <= 0).all()
    order = np.lexsort((numbers, query))
    starts = run_starts(query[order])
    are_distinct = len(run_starts(query[order], numbers[order])) == len(numbers)
    if are_distinct and not falls and np.median(numbers[order][starts]) <= 1:
        return "rank"
    longest = np.diff(starts, append=len(numbers)).max()
    if falls and numbers.max() > max(longest, _HIGHEST_USUAL_GRADE):
        return "score"
    firsts = preview_list(f"{number:g}" for number in numbers[:6])
    fact = f"The third column of {name} ({firsts}) could be a rank or a score."
    if not are_distinct:
        fact += " If these are grades, the run and the qrels are swapped."
    raise ask(name, fact, {"For a rank": {"rank": "3"}, "For a score": {"score": "3"}})


def check_ranked_once(part: Part, listing: Listing, query: Array, rank: Array) -> None:
    """Ask if a query's ranks start again, as when a second run was written under the first."""
    firsts = np.flatnonzero(rank[:-1] == rank.min(initial=1))
    starts = firsts[(rank[firsts + 1] == rank[firsts] + 1) & (query[firsts + 1] == query[firsts])]
    again = np.setdiff1d(starts, starts[np.unique(query[starts], return_index=True)[1]])
    if len(again):
        raise ask(
            part.name,
            f"{part.name}, {listing.table.where(again[0])} starts a query's ranks again. If that "
            "is another run, keep one in each file, or add a column named system.",
            {"To take both as one ranking": {"rank": listing.roles["rank"][0]}},
        )


def _steps(query: Array, score: Array, rank: Array | None) -> tuple[int, int, int]:
    """Count the steps down a list on which the score falls and rises; and the queries that rise."""
    if rank is not None:
        order = np.lexsort((rank, query))
        query, score, rank = query[order], score[order], rank[order]
    follows = query[1:] == query[:-1]
    if rank is not None:
        follows &= rank[1:] > rank[:-1]
    rises = follows & (score[1:] > score[:-1])
    falls = follows & (score[1:] < score[:-1])
    return int(falls.sum()), int(rises.sum()), len(np.unique(query[1:][rises]))


def direction_of_scores(
    part: Part, listing: Listing, query: Array, score: Array, rank: Array | None
) -> tuple[int, tuple[str, ...]]:
    """Return 1 to go by the scores, -1 by their opposite, or 0 to drop them; and notes.

    ``score`` is higher first by its field's name, and so the negative of a distance.
    """
    role = "score" if "score" in listing.roles else "distance"
    if not part.form or part.chosen.get(role, NO_FIELD) != NO_FIELD:
        return 1, ()
    name = part.name
    field = listing.roles.get(role, ("3",))[0]
    if not listing.is_ordered:  # one step the right way settles a table, mostly in its first rows
        first = slice(_SAMPLE)
        if (
            _steps(query[first], score[first], None if rank is None else rank[first])[0]
            and rank is None
        ):
            return 1, ()
        falls, rises, _ = _steps(query[first], score[first], None if rank is None else rank[first])
        if falls > rises:
            return 1, ()
    falls, rises, queries = _steps(query, score, rank)
    other, moves = ("distance", "rise") if role == "score" else ("score", "fall")
    meaning = "distances" if role == "score" else "similarities"
    is_stated = listing.is_ordered or rank is not None
    if rises and not falls and is_stated:
        return -1, (
            f"{name}: its {role}s {moves} along every list, so they were read as {meaning}.",
        )
    if not listing.is_ordered:
        if rises < _FEWEST_STEPS or (
            falls if rank is None else rises < _NEARLY_ALL * (falls + rises)
        ):
            return 1, ()
        raise _which_way(
            name, f"The {role}s of {name} {moves} along its lists.", field, role, other
        )
    if not rises:
        return 1, ()
    where = pluralize(queries if rises < falls else len(np.unique(query)), "query")
    if rank is not None or max(falls, rises) >= _NEARLY_ALL * (falls + rises):
        return 0, (
            f"{name}: its order is the ranking. Its {role}s do not follow it, and are not used.",
        )
    raise ask(
        name,
        f"The {role}s of {name} do not follow the order of its results, in {where}.",
        {
            "If the order is the ranking": {role: NO_FIELD},
            f"To rank by the {role}s": {role: field},
        },
    )


def _which_way(name: str, fact: str, field: str, role: str, other: str) -> Question:
    best = {"score": "If higher is better", "distance": "If lower is better"}
    return ask(name, fact, {best[other]: {other: field}, best[role]: {role: field}})


def second_scores(part: Part, listing: Listing, query: Array) -> tuple[Note, ...]:
    """Ask about a reranker's score next to the first stage's, unless the file is in its order."""
    if not part.form or "score" not in listing.roles or "score" in part.chosen:
        return ()
    (first,) = listing.roles["score"]
    for field in spare_fields(listing):
        is_score = re.search("score|rerank(?!.*(rank|pos))", key_of(field))
        if is_score and all(map(is_number, listing.table.field(field, 9).to_pylist())):
            answers = {
                "To compare the two as systems": {"score": f"{first},{field}"},
                f"To go by {field} alone": {"score": field},
            }
            if "rerank" in key_of(field) and not _is_in_order_of(part, listing, query, field):
                answers[f"To go by {first} alone"] = {"score": first}
                raise ask(part.name, f"{part.name} has two scores, {first} and {field}.", answers)
            fact = f"{part.name} is ordered by {first}, and {field} is not used."
            return (Note(ask(part.name, fact, answers).note),)
    return ()


def _is_in_order_of(part: Part, listing: Listing, query: Array, field: str) -> bool:
    """True if the file states its order, by ranks or as lists, and the field never rises in it."""
    table = listing.table
    ranks = listing.roles.get("rank", ())
    if not (listing.is_ordered or ranks):
        return False
    with suppress(InputError):  # a reranker may have scored only the top
        score, *rank = table.numbers(part.name, [*map(table.fields.index, (field, *ranks))]).T
        return not _steps(query, score, rank[0] if rank else None)[1]
    return True
