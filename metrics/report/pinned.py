"""The queries that a reader has pinned, as cards for a page, a report or a figure."""

from collections.abc import Mapping, Sequence

from ..charts.examples import Card
from ..engine.rows import Row, best_first
from ..errors import InputError
from ..formatting import preview_list, quoted
from ..inputs.factors import CHECKPOINTS, DIRECTION, SYSTEM, title_of
from ..inputs.naming import names_in
from ..results import Results
from .gallery import cards_of
from .view import View

MOST_PINNED = 24
PINNED = "pinned"  # begins the name of each choice that holds pins
PICTURED = "pictured"  # the choice that holds the systems to show
_MOST_USUAL = 3  # systems


def pin_choice(row: Row) -> str:
    """Return the choice that holds its pins. Each dataset and direction has queries of its own."""
    direction = row.factors.get(DIRECTION, "rows")
    task = [row.dataset, None if direction == "rows" else direction]
    return ".".join([PINNED, *(str(name) for name in task if name is not None)])


def pinned_in(choices: Mapping[str, str], row: Row) -> tuple[str, ...]:
    if pin_choice(row) not in choices:
        return ()
    return names_in(choices, pin_choice(row), row.source.query_names)[:MOST_PINNED]


def pinned_cards(board: Results, view: View) -> list[Card]:
    """Return those of the view's queries; or else of those that its choices pin."""
    tasks: dict[str, list[Row]] = {}
    for row in board.main_rows:
        tasks.setdefault(pin_choice(row), []).append(row)
    label = view.measure or board.leading_measure
    groups = [_pictured(rows, view.choices, label) for rows in tasks.values()]
    if view.queries:
        return _named(board, groups, view.queries, label)
    cards = []
    for rows in groups:
        for query in pinned_in(view.choices, rows[0]):
            cards.append(_card(board, _having(rows, query), query, label))
    return cards


def _pictured(rows: Sequence[Row], choices: Mapping[str, str], label: str) -> list[Row]:
    """Return the systems that were chosen, or else the best few."""
    chosen = names_in(choices, PICTURED, [row.system for row in rows])
    if chosen:
        return sorted((r for r in rows if r.system in chosen), key=lambda r: chosen.index(r.system))
    best = best_first(rows, label)[:_MOST_USUAL]
    return [row for row in rows if row in best]


def _card(board: Results, rows: Sequence[Row], query: str, label: str) -> Card:
    """A paper calls a system by its method, where the checkpoint is not needed to tell it."""
    (card,) = cards_of(board, rows, [query], label)
    unsaid = (SYSTEM, DIRECTION, board.kinds.seed, *CHECKPOINTS)
    factors = [name for name in rows[0].factors if name not in unsaid]
    telling = [name for name in factors if len({row.factors.get(name) for row in rows}) > 1]
    titles = [
        ", ".join(title_of(name, row.factors.get(name, "")) for name in telling) for row in rows
    ]
    if not telling or len(set(titles)) < len(rows):
        return card
    strips = zip(card.strips, titles, strict=True)
    return card._replace(strips=[strip._replace(system=title) for strip, title in strips])


def _having(rows: Sequence[Row], query: str) -> list[Row]:
    return [row for row in rows if query in row.source.query_names]


def _named(
    board: Results, groups: Sequence[Sequence[Row]], queries: Sequence[str], label: str
) -> list[Card]:
    """An id is that of the first dataset and direction that have it."""
    if len(queries) > MOST_PINNED:
        raise InputError(f"At most {MOST_PINNED} queries are pictured, not {len(queries):,}.")
    cards = []
    for query in queries:
        rows = next(filter(None, (_having(rows, query) for rows in groups)), None)
        if rows is None:
            known = preview_list(groups[0][0].source.query_ids, 3)
            raise InputError(f"There is no query {quoted(query)}. The ids are {known}.")
        cards.append(_card(board, rows, query, label))
    return cards
