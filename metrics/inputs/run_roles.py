"""Tell runs from qrels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice

import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import counted
from ..io.entries import Entries, read_qrels, read_run
from ..io.entry_columns import QRELS, RUN, find_roles, has_grades, is_trec
from ..io.entry_lists import Log, as_table
from ..io.headers import NO_FIELD, column_for, has_header
from ..io.judgments import clashes, read_judgments
from ..io.parts import Part
from ..io.pieces import whole_of
from ..io.table import Table, id_of, is_number
from ..notes import Note, Remedy
from .clues import Roles, clues_of, own_words
from .extra_roles import is_texts

_SAMPLE = 200
_FEWEST_RANKED = 3


def run_roles(parts: Sequence[Part], roles: Roles) -> Roles:
    # Scores in a file of judgments, such as a judge's confidence, are no system.
    parts = [part for part in parts if part.piece != RUN or not _is_named_as_qrels(part, parts)]
    guesses = {part: "qrels" if is_pool(part) else _role_of(part) for part in parts}
    unsure = [part for part, role in guesses.items() if role is None]
    qrels = [part for part, role in guesses.items() if role == "qrels"]
    chosen = [part for part, role in roles.items() if role == "qrels"]
    if not chosen and all(map(is_pool, qrels)) and unsure and len(guesses) + len(roles) > 1:
        likeliest = min(unsure, key=_likeness_to_a_run)
        qrels.append(likeliest)
        sheets = [part for part in unsure if _is_next_sheet(part, likeliest)]
        if len(sheets) + 1 < len(guesses) + len(roles):
            guesses |= dict.fromkeys(sheets, "qrels")
    roles |= {part: "run" for part, role in guesses.items() if role != "qrels"}
    # All runs are held against one file of judgments; failing that, each log against its own.
    files = [part for part in qrels if QRELS not in (part.member, part.piece)]
    logs = [part for part in qrels if part not in files]
    whole = [part for part in files if not any(_adds_to(part, other) for other in qrels)]
    bases = chosen or whole[:1] or logs or files[:1]
    more = [part for part in files if any(_adds_to(part, base) for base in bases)]
    return roles | dict.fromkeys(more, "judgments") | dict.fromkeys(bases, "qrels")


def leads_as_qrels(parts: Sequence[Part]) -> bool:
    """True if the first may be the qrels, as its place says, and no other has a better claim."""
    if len(parts) < 2:
        return False
    first, *rest = parts
    if any(part.file == first.file and part.piece for part in rest):
        return False  # a log that judges itself is a system too
    role = _role_of(first)

    def has_better_claim(part: Part) -> bool:
        if _role_of(part) == "qrels":
            return role == "run" or not part.piece
        return role == "run" and _role_of(part) is None and _is_shorter(part, first)

    return role == "qrels" or not any(map(has_better_claim, rest))


def _is_shorter(part: Part, run: Part) -> bool:
    try:
        return _depth(read_qrels(part)) < _depth(read_run(run))
    except InputError:
        return False


def seems_qrels(part: Part) -> bool:
    """True also where only the shape says so, as of ``{query: {doc: grade}}`` and BEIR's table."""
    if isinstance(table := part.content, Table):
        names = (table.names or table.head(1)[0]) if has_header(part, table) else []
        if any(column_for(role, names) is None for role in ("query", "doc", "score")):
            return False
    elif not isinstance(table, Mapping):
        return False
    try:
        return _role_of(part) != "run" and len(read_qrels(part).query) > 0
    except InputError:
        return False


def _is_next_sheet(part: Part, other: Part) -> bool:
    """True for another sheet of one workbook, with the same first row."""
    one, two = part.content, other.content
    if part is other or part.file != other.file or part.piece or part.form != "Excel":
        return False
    return isinstance(one, Table) and isinstance(two, Table) and one.head(1) == two.head(1)


def spare_qrels(roles: Roles, idle: Iterable[Part]) -> list[Part]:
    """Those of the ``idle`` parts that were passed over because other qrels came first."""
    qrels = [part for part, role in roles.items() if role == "qrels"]
    return [
        part
        for part in idle
        if (_role_of(part) == "qrels" and not is_texts(part))
        or any(_is_next_sheet(part, other) for other in qrels)
    ]


def left_out_judgments(roles: Roles, spare: Sequence[Part]) -> list[Note]:
    """A warning for spare qrels that judge queries which the runs have and the qrels lack."""

    def queries(role: str, read: Callable[[Part], Entries]) -> set[str]:
        parts = (part for part in roles if roles[part] == role)
        return {query for part in parts for query in read(part).queries.to_pylist()}

    notes, unjudged = [], set[str]()
    with suppress(InputError):
        if spare:
            unjudged = queries("run", read_run) - queries("qrels", read_qrels)
    for part in spare if unjudged else ():
        try:
            more = len(unjudged.intersection(read_qrels(part).queries.to_pylist()))
            held = more and f"judges {counted(more, 'query')} that the qrels in use do not"
        except InputError:
            held = "may judge the queries that the qrels in use do not"
        if held:
            words = f"{part.name} is not used, but {held}. To use them together, "
            notes.append(Note.warning(words, Remedy("merge_judgments", True), "."))
    return notes


def doubtful_qrels(roles: Roles, guessed: Iterable[Part]) -> list[Note]:
    """A warning for bare lists that became the qrels, though they are as long as a run's."""
    notes = []
    for part in guessed:
        if roles[part] == "qrels" and not is_pool(part) and _role_of(part) is None:
            with suppress(InputError):
                listed = read_run(part)
                runs = (read_run(run) for run in roles if roles[run] == "run")
                depth = _depth(listed)
                is_long = depth >= _FEWEST_RANKED and any(2 * depth > _depth(r) for r in runs)
                if listed.value is None and is_long:
                    words = (
                        f"{part.name} was taken as the qrels, with all its documents relevant, but "
                        "it looks like a run. If it is one, add the qrels. If not, put the word "
                        "qrels in its name."
                    )
                    notes.append(Note.warning(words))
    return notes


def _depth(entries: Entries) -> float:
    return len(entries.query) / max(len(entries.queries), 1)


def _is_named_as_qrels(part: Part, parts: Sequence[Part]) -> bool:
    whole = whole_of(part)
    named = clues_of(whole).kind == "truth" or bool(own_words(whole) & {"pool", "judged"})
    return named and isinstance(part.content, Table) and any(p.file != part.file for p in parts)


def is_pool(part: Part) -> bool:
    """By its name: pairs that were sent out for grading."""
    words = own_words(part)
    return bool(words & {"pool", "judged"}) and _role_of(part) != "run" and "run" not in words


def _adds_to(part: Part, qrels: Part) -> bool:
    """Another split's judgments have other queries, and another version has other grades."""
    if is_pool(part) != is_pool(qrels):
        return is_pool(part)
    try:
        fewer, more = read_judgments(part), read_judgments(qrels)
    except InputError:
        return False
    inside = (
        len(fewer.query) < len(more.query) and pc.all(pc.is_in(fewer.queries, more.queries)).as_py()
    )
    return bool(inside) and not clashes(fewer, more)


def _likeness_to_a_run(part: Part) -> int:
    """Whole numbers that are no ranks are grades; and judgments are the shorter lists."""
    try:
        entries = read_run(part)
    except InputError:
        return 0
    return len(entries.query) if entries.value is None else 0


def _role_of(part: Part) -> str | None:
    """By its columns, else its name, else whether its numbers could be grades."""
    content = part.content
    numbers: Iterable[str] = []
    if part.piece:
        return "qrels" if part.piece == QRELS else "run" if _ranks(part) else None
    if isinstance(content, Log) and (role := _role_of_log(part, content)):
        return role
    chosen = {role for role, field in part.read_options.columns if field != NO_FIELD}
    if chosen & {"rank", "distance", "grade"}:
        return "qrels" if "grade" in chosen else "run"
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
        entries = (e for e in islice(content.values(), _SAMPLE) if isinstance(e, Mapping))
        numbers = (id_of(number) for entry in entries for number in entry.values())
    if named := {"truth": "qrels", "scores": "run"}.get(clues_of(part).kind or ""):
        return named
    return "run" if any(len(number.removeprefix("-")) > 1 for number in numbers) else None


def _ranks(part: Part) -> bool:
    """A table of qrels, too, may be cut by a column such as "model"."""
    names = part.content.names if isinstance(part.content, Table) else None
    if not names or part.read_options.columns:
        return True
    return any(column_for(role, names) is not None for role in ("rank", "score", "distance"))


def _role_of_log(part: Part, log: Log) -> str | None:
    if "results" not in log.roles:
        return "qrels"
    if log.is_ranking or "results" in dict(part.read_options.columns):
        return "run"
    with suppress(InputError):
        table = as_table(part.name, log)
        if table and has_grades(part, table):
            return "qrels"
        if table and clues_of(part).kind != "truth" and _is_scored(part, table):
            return "run"
    return None


def _is_scored(part: Part, table: Table) -> bool:
    """A score that is one digit may be a grade."""
    roles = find_roles(part, table, RUN)
    scores = table.texts(roles["score"], _SAMPLE).to_pylist() if "score" in roles else []
    is_graded = all(len(one.removeprefix("-").removesuffix(".0")) <= 1 for one in scores)
    return "rank" in roles or "distance" in roles or not is_graded
