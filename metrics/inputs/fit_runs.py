"""Tell runs from qrels by their fields and values, and leave out what shares no ids with them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations, product

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError, Question
from ..io.fields import column_for, has_header
from ..io.formats.base import Unread
from ..io.judgments import agree, merged, read_judgments
from ..io.logs import SAMPLE, log_in
from ..io.matching import has_hits, look_alike, matched, meet
from ..io.parts import NO_FIELD, NUMBER, QRELS, RUN, Listing, Part, once
from ..io.pieces import listing_of, whole_of
from ..io.records import Records
from ..io.runs import Entries, read_qrels, read_run
from ..io.schema import are_decimals, is_named
from ..io.table import Column, Table, is_number, texts_of
from ..sources.digest import qrels_digest
from .name_hints import hints_of, is_named_as_data, own_words
from .roles import Roles

_WIDEST = 24  # columns, of a table whose fields are not known
_FEWEST_RANKED = 3


def run_roles(parts: Sequence[Part], roles: Roles) -> Roles:
    """Return ``roles`` with those of the parts that fit. Each system then picks its qrels."""
    # Scores in a file of judgments, such as a judge's confidence, are no system.
    parts = [part for part in parts if part.piece != RUN or not _is_named_as_qrels(part, parts)]
    judges = [part for part in parts if is_judging(part)]
    others = [part for part in parts if part not in judges]
    chosen, chosen_runs = ([p for p in roles if roles[p] == role] for role in (QRELS, RUN))
    if not chosen and all(map(is_pool, judges)):
        judges += _likeliest_qrels(others, chosen_runs)
        others = [part for part in others if part not in judges]

    known = [*chosen, *judges]
    runs = [p for p in others if is_a_run(p) or any(_fits(p, q) for q in known)]
    if not (runs or chosen_runs):  # a name gives way if only that makes the files fit
        misnamed = [part for part in judges if _lists_results(part) and not _stated_role(part)]
        runs = [p for p in misnamed if any(q not in misnamed and _fits(p, q) for q in known)]
        judges, known = ([part for part in some if part not in runs] for some in (judges, known))
    if not (runs or chosen_runs):  # so that the likeliest say what is wrong with them
        runs = [part for part in others if _likely_role(part) == RUN] or others
    files = [part for part in judges if not _is_of_a_run(part)]
    more = [part for part in files if any(_adds_to(part, other) for other in known)]
    bases = [part for part in judges if part not in more]
    if chosen:
        unjudged = [run for run in (*chosen_runs, *runs) if not any(_fits(run, q) for q in chosen)]
        bases = [p for p in bases if p in files and any(_fits(run, p) for run in unjudged)]
    return (
        roles
        | dict.fromkeys(runs, RUN)
        | dict.fromkeys(more, "judgments")
        | dict.fromkeys(bases, QRELS)
    )


def suitability(run: Part, qrels: Part) -> tuple[int, bool]:
    """Return how well their ids meet; and whether the qrels are a file, which serves all runs."""
    try:
        ids_meet = 1 + has_hits(*matched(run, qrels))
    except Question:
        ids_meet = 1 if _entries(qrels) and _entries(run) else 2
    except InputError:  # nothing stands in for qrels that cannot be read
        ids_meet = 0 if _entries(qrels) and _entries(run) else 2
    if run.sheet is not None and qrels.sheet is run.sheet:
        ids_meet = 2
    return ids_meet, not _is_of_a_run(qrels)


def holds_runs(parts: Sequence[Part], plainly: bool) -> bool:
    """True if some part is a run: ``plainly``, or else as it ranks what another one judges."""
    if any(map(is_a_run, parts)):
        return True
    judges = [] if plainly else [part for part in parts if _likely_role(part) != RUN]
    runs = (
        part
        for part in parts
        if _likely_role(part) == RUN or _lists_results(part) or not _entries(part)
    )
    return any(run is not qrels and _fits(run, qrels) for run in runs for qrels in judges)


def _lists_results(part: Part) -> bool:
    listing = part.listing
    return listing is not None and listing.path in listing.schema.roles.get("results", ())


def _listing(part: Part) -> Listing | None:
    if part.listing or not isinstance(part.content, Mapping | list):
        return part.listing
    return _mapping_listing(part)


@once
def _mapping_listing(part: Part) -> Listing | None:
    with suppress(InputError):
        return listing_of(part, RUN)
    return None


def _sample(listing: Listing, *roles: str) -> list[str]:
    fields = (field for role in roles for field in listing.roles.get(role, ()))
    return [cell for field in fields for cell in listing.table.field(field, SAMPLE).to_pylist()]


@once
def _stated_role(part: Part) -> str | None:
    """Return the role that the user's choices or the file's own fields leave no doubt about."""
    listing = part.listing
    chosen = {role for role, field in part.chosen.items() if field != NO_FIELD}
    if listing and listing.says and (listing.path or is_named(listing.table) or chosen):
        has_ids = listing.path or part.piece or chosen or {"query", "doc"} <= listing.roles.keys()
        return listing.says if has_ids else None
    if listing and listing.says:  # by the number of its columns, which a training log has too
        is_trec = listing.table.texts(1, 1)[0].as_py().upper() in ("0", "Q0")
        return listing.says if is_trec else None
    if chosen & {"grade", "relevant"} and not chosen & {"results", "score"}:
        return QRELS
    return RUN if chosen & {"rank", "distance", "results"} else None


@once
def _likely_role(part: Part) -> str | None:
    """Return the role that its fields suggest, else its name, else its numbers."""
    if isinstance(part.content, Unread):
        return QRELS if hints_of(part).kind == "truth" and is_named_as_data(part) else None
    if role := _stated_role(part):
        return role
    listing = _listing(part)
    if role := {"truth": QRELS, "scores": RUN}.get(hints_of(part).kind or ""):
        return role
    if listing is None or not {"doc"} <= listing.roles.keys():
        return None
    numbers = _sample(listing, "score", NUMBER)
    is_scored = any(
        len(number.removeprefix("-")) > 1 for number in numbers if number[-1:].isdigit()
    )
    return RUN if is_scored or listing.says == RUN else None


@once
def _entries(part: Part) -> Entries | None:
    if isinstance(part.content, Unread):
        return None
    readers = (read_qrels, read_run) if _likely_role(part) == QRELS else (read_run, read_qrels)
    for read in readers:
        with suppress(InputError):
            return read(part)
    return None


@once
def _fields(part: Part) -> list[Column]:
    """Return the values of each field that could hold ids, even where none has a known role."""
    if entries := _entries(part):
        return [entries.queries, entries.doc]
    listing = _listing(part)
    whole = whole_of(part)
    with suppress(InputError):
        if isinstance(whole.content, Table | Records) and (log := log_in(whole)):
            fields = [texts_of([*set().union(*log.ids_in(path))]) for path in log.values]
            return (
                fields + [listing.table.field(name) for name in listing.table.fields]
                if listing
                else fields
            )
    table = listing.table if listing else part.content
    if not isinstance(table, Table) or table.width > _WIDEST:
        return []
    columns = (at for at, c in enumerate(table.columns) if not pa.types.is_floating(c.type))
    keys = [] if listing is None or listing.queries is None else [listing.queries]
    return [*keys, *(pc.unique(table.texts(at)) for at in columns)]


def _shares_ids(part: Part, other: Part) -> bool:
    """True if two fields of one have values of two of the other, as queries and documents do."""
    pairs = product(enumerate(_fields(part)), enumerate(_fields(other)))
    met = [(mine, theirs) for (mine, ids), (theirs, two) in pairs if _meet_as_ids(ids, two)]
    return any(a != c and b != d for (a, b), (c, d) in combinations(met, 2))


def _meet_as_ids(ids: Column, known: Column) -> bool:
    return len(ids) > 0 and meet(ids, known) and not are_decimals(ids[:SAMPLE].to_pylist())


def lists_documents(table: Part, parts: Sequence[Part]) -> bool:
    """True if a table that seems to be about queries has the documents of some run or qrels.

    Numbers may meet by chance, so they count only where a query has several rows, or no qrels are.
    """
    if not (table.listing and (key := table.listing.roles.get("query"))):
        return False
    queries = table.listing.table.field(key[0])
    numbers_count = len(pc.unique(queries)) < len(queries) or not any(map(is_judging, parts))
    for other in parts:
        entries = _entries(other)
        are_numbers = not entries or all(map(is_number, entries.doc[:SAMPLE].to_pylist()))
        if (numbers_count or not are_numbers) and _shares_ids(table, other):
            return True
    return False


def _fits(run: Part, qrels: Part) -> bool:
    """True if the two are about the same queries and documents, whatever else is wrong."""
    if isinstance(qrels.content, Unread):
        return False
    with suppress(InputError):
        if has_hits(*matched(run, qrels)):
            return True
    ranked, judged = _entries(run), _entries(qrels)
    if ranked is None or judged is None:
        return _shares_ids(run, qrels)
    same_queries, same_docs = meet(ranked.queries, judged.queries), meet(ranked.doc, judged.doc)
    if not same_docs and are_decimals(ranked.doc[:SAMPLE].to_pylist()):
        return False
    if _likely_role(run) == RUN:
        return same_queries or same_docs
    if not same_queries or _depth(ranked) <= 1:
        return False
    # Numbers meet by chance, as a log's epochs do. Names do not, but answers have them too.
    has_named_queries = not all(map(is_number, judged.queries[:SAMPLE].to_pylist()))
    return look_alike(ranked.doc, judged.doc) or (has_named_queries and not ranked.by_text)


def _likeliest_qrels(parts: Sequence[Part], runs: Sequence[Part]) -> list[Part]:
    """Return the likeliest where nothing is named as qrels: grades, or else the shortest lists."""
    unsure = [part for part in parts if _likely_role(part) is None]
    if not unsure or len(parts) + len(runs) < 2:
        return []
    fitting = [p for p in unsure if any(r is not p and _fits(r, p) for r in (*runs, *parts))]
    tables = [
        part
        for part in unsure
        if (listing := _listing(part)) and (listing.queries or listing.table.width > 1)
    ]
    if not (candidates := fitting or tables):
        return []
    likeliest = min(candidates, key=_likeness_to_a_run)
    sheets = [part for part in unsure if _is_next_sheet(part, likeliest)]
    return [likeliest, *(sheets if len(sheets) + 1 < len(parts) + len(runs) else ())]


def _likeness_to_a_run(part: Part) -> int:
    """Whole numbers that are no ranks are grades; and judgments are the shorter lists."""
    try:
        entries = read_run(part)
    except InputError:
        return 0
    return len(entries.query) if entries.value is None else 0


def may_be_a_run(qrels: Part, run: Part) -> bool:
    """True for bare lists that became the qrels for want of any, and are as long as a run's."""
    listed, ranked = _entries(qrels), _entries(run)
    if is_pool(qrels) or _likely_role(qrels) or not (listed and ranked) or listed.value is not None:
        return False
    return _depth(listed) >= _FEWEST_RANKED and 2 * _depth(listed) > _depth(ranked)


def leads_as_qrels(parts: Sequence[Part]) -> bool:
    """True if the first may be the qrels, as its place says, and no other has a better claim."""
    if len(parts) < 2:
        return False
    first, *rest = parts
    if any(part.file == first.file and part.piece for part in rest):
        return False  # a log that judges itself is a system too
    role = _likely_role(first)
    if any(_likely_role(part) == QRELS and not (part.piece or is_pool(part)) for part in rest):
        return False  # the ids decide between them, or else the user

    def has_better_claim(part: Part) -> bool:
        if _likely_role(part) == QRELS:
            return role == RUN or not part.piece
        listed, ranked = (_entries(part), _entries(first)) if role == RUN else (None, None)
        return bool(
            listed and ranked and not _likely_role(part) and _depth(listed) < _depth(ranked)
        )

    return role == QRELS or not any(map(has_better_claim, rest))


def seems_qrels(part: Part) -> bool:
    """True also where only the shape says so, as of ``{query: {doc: grade}}`` and BEIR's table."""
    if isinstance(table := part.content, Table):
        names = (table.names or table.head(1)[0]) if has_header(part, table) else []
        if any(column_for(role, names) is None for role in ("query", "doc", "score")):
            return False
    elif not isinstance(table, Mapping):
        return False
    try:
        return _likely_role(part) != RUN and len(read_qrels(part).query) > 0
    except InputError:
        return False


def is_a_run(part: Part) -> bool:
    return _stated_role(part) == RUN


def is_judging(part: Part) -> bool:
    return is_pool(part) or _likely_role(part) == QRELS


def is_pool(part: Part) -> bool:
    """True if it is named as pairs that were sent out for grading."""
    words = own_words(part)
    return bool(words & {"pool", "judged"}) and _likely_role(part) != RUN and "run" not in words


def _is_of_a_run(qrels: Part) -> bool:
    return QRELS in (qrels.member, qrels.piece)


def _is_next_sheet(part: Part, other: Part) -> bool:
    """True for another sheet of one workbook, with the same first row."""
    table, two = part.content, other.content
    if part is other or part.file != other.file or part.piece or part.form != "Excel":
        return False
    return isinstance(table, Table) and isinstance(two, Table) and table.head(1) == two.head(1)


def _is_named_as_qrels(part: Part, parts: Sequence[Part]) -> bool:
    whole = whole_of(part)
    named = hints_of(whole).kind == "truth" or bool(own_words(whole) & {"pool", "judged"})
    return named and isinstance(part.content, Table) and any(p.file != part.file for p in parts)


def _depth(entries: Entries) -> float:
    return len(entries.query) / max(len(entries.queries), 1)


def _adds_to(part: Part, qrels: Part) -> bool:
    """Another split's judgments have other queries, and another version repeats its pairs."""
    if part is qrels or is_pool(part) != is_pool(qrels):
        return is_pool(part) and not is_pool(qrels)
    if not (_entries(part) and _entries(qrels)):
        return False
    try:
        fewer, more = read_judgments(part), read_judgments(qrels)
    except InputError:
        return False
    is_inside = pc.all(pc.is_in(fewer.queries, more.queries)).as_py()
    return len(fewer.query) < len(more.query) and is_inside and not has_hits(fewer, more)


def agreeing(judgments: Sequence[Part]) -> list[list[Part]]:
    """Return each set of logs whose own judgments differ, but agree wherever they overlap."""
    sets: list[tuple[Entries, list[Part]]] = []
    for part in judgments:
        if not (_is_of_a_run(part) and (entries := _entries(part))):
            continue
        for at, (together, parts) in enumerate(sets):
            if agree(together, entries):
                sets[at] = merged(together, [entries]), [*parts, part]
                break
        else:
            sets.append((entries, [part]))
    return [parts for _, parts in sets if len({qrels_digest(read_qrels(p)) for p in parts}) > 1]
