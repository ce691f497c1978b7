"""Tell runs from qrels."""

from collections.abc import Mapping, Sequence
from itertools import islice

from ..errors import InputError
from ..reading.entries import read_run
from ..reading.entry_columns import has_header, is_trec
from ..reading.headers import column_for
from ..reading.parts import Part
from ..reading.table import Table, id_of, is_number
from .clues import Roles, clues_of

_SAMPLE = 200


def run_roles(parts: Sequence[Part], roles: Roles) -> Roles:
    guesses = {part: _role_of(part) for part in parts}
    unsure = [part for part, role in guesses.items() if role is None]
    qrels = [part for part, role in guesses.items() if role == "qrels"]
    if "qrels" in roles.values():
        qrels = []
    elif not qrels and unsure and len(guesses) + len(roles) > 1:
        qrels = [min(unsure, key=_likeness_to_a_run)]
    # All runs are held against one file of judgments; failing that, each log against its own.
    files = [part for part in qrels if part.member != "qrels"]
    roles |= {part: "run" for part, role in guesses.items() if role != "qrels"}
    return roles | dict.fromkeys(files[:1] or qrels, "qrels")


def _likeness_to_a_run(part: Part) -> int:
    """Whole numbers that are no ranks are grades; and judgments are the shorter lists."""
    try:
        entries = read_run(part)
    except InputError:
        return 0
    return len(entries.query) if entries.value is None else 0


def _role_of(part: Part) -> str | None:
    """By its columns, else its name, else whether its numbers could be grades."""
    content, numbers = part.content, []
    if isinstance(content, Table):
        if has_header(part, content):
            names = content.names or content.head(1)[0]
            for column, role in (("rank", "run"), ("grade", "qrels")):
                if column_for(column, names) is not None:
                    return role
        elif content.width >= 4:
            return "qrels" if content.width == 4 and is_trec(content) else "run"
        if content.width > 2:
            numbers = [row[-1] for row in content.head(_SAMPLE) if is_number(row[-1])]
    elif isinstance(content, Mapping):
        entries = [e for e in islice(content.values(), _SAMPLE) if isinstance(e, Mapping)]
        numbers = [id_of(number) for entry in entries for number in entry.values()]
    if named := {"truth": "qrels", "scores": "run"}.get(clues_of(part).kind or ""):
        return named
    return "run" if any(len(number.removeprefix("-")) > 1 for number in numbers) else None
