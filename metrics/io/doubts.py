"""Ask about what a schema lacks, and about any unused field that could change the number."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from ..errors import InputError, Question
from ..formatting import pluralize, preview_list, quoted
from ..notes import Note, Remedy
from . import cells
from .fields import field_for, fields_for
from .logs import SAMPLE, Log
from .parts import COLUMN_ROLES, NO_FIELD, NUMBER, QRELS, RUN, Listing, Part, Schema
from .schema import (
    ORDER_ROLES,
    are_decimals,
    distinct,
    fields_in,
    is_named,
    is_trec,
    share_documents,
    tells_systems_apart,
)
from .table import Table, factorize, is_constant, is_number, key_of

GUESSES = "guesses"  # the topic of notes that a list of the files makes needless
SWAPPED = "Are the run and the qrels swapped?"
_NO_COLUMN = "no column that is known as"
_MOST_GRADE_WORDS = 8
_TIMESTAMPS_FROM = 1e9
_ID_WORDS = {
    "query": ("quer", "question", "topic"),
    "doc": ("correct", "expected", "relevant", "gold", "doc", "passage", "chunk", "source", "id"),
}


def ask(file: str, fact: str, answers: Mapping[str, Mapping[str, str]]) -> Question:
    """Return a question whose every answer gives some fields their roles."""
    return Question(fact, {k: Remedy("columns", dict(roles), file) for k, roles in answers.items()})


def check_log(whole: Part, log: Log, schema: Schema) -> None:
    name, chosen, roles = whole.name, whole.chosen, schema.roles
    results, relevant = roles.get("results", ()), roles.get("relevant", ())
    spare = [path for path in log.lists if path not in ",".join(fields_in(roles)).split(",")]
    if not (results or relevant):
        longest = sorted(log.lists, key=lambda path: -sum(log.lengths(path)))
        guess = dict(zip(("results", "relevant"), longest, strict=False))
        fact = (
            f"{name} has lists under {preview_list(log.lists, 12)}, and none is known as the "
            "results."
        )
        meant = " and ".join(f"{path} is the {role} list" for role, path in guess.items())
        alone = {"results": longest[0], "relevant": NO_FIELD}
        raise ask(name, fact, {f"If {meant}": guess, "If it holds no judgments": alone})
    if not results:
        if "results" not in chosen and (lists := _rankings_among(log, schema, spare)):
            answers = {
                f"If they are {preview_list(map(quoted, lists))}": {"results": ",".join(lists)}
            }
            answers["If it holds only judgments"] = {"results": NO_FIELD}
            raise ask(name, f"{name} has no field that is known as the results.", answers)
        return
    _check_scores_fit(whole, log, results[0], spare)
    if "results" in chosen and (relevant or "relevant" in chosen):
        return
    ranked = ",".join(results)
    settled = {} if relevant else {"relevant": NO_FIELD}
    for path in spare:
        describes = any(field_for(role, [path]) for role in ("relevant", "scores", "texts"))
        repeats = log.values[path] == log.values[results[0]]
        repeats |= any(
            f.startswith(f"{path}.")
            for f in log.documents(results[0], RUN, schema.beside[results[0]]).fields
        )
        if not (describes or repeats or path in chosen.values()) and share_documents(
            log, results[0], path
        ):
            raise ask(
                name,
                f"{name} lists some of the same documents under {ranked} and under {quoted(path)}.",
                {
                    "If those are the relevant ones": {"results": ranked, "relevant": path},
                    "If they are another ranking": {"results": f"{ranked},{path}"} | settled,
                    "To leave them out": {"results": ranked} | settled,
                },
            )


def _rankings_among(log: Log, schema: Schema, lists: Sequence[str]) -> list[str]:
    """Return the lists, and the cells of several ids, that have some of the relevant documents."""
    (relevant,) = schema.roles["relevant"]
    rankings = [path for path in lists if share_documents(log, relevant, path)]
    for path in (path for path in log.plain if path not in fields_in(schema.roles)):
        texts = log.texts(path)[:SAMPLE]
        if separator := cells.list_separator(texts):
            pairs = zip(cells.divided(texts, separator), log.ids_in(relevant), strict=True)
            if any(known.intersection(listed) for listed, known in pairs):
                rankings.append(path)
    return rankings


def which_list(log: Log, kind: str) -> Question:
    """Return the question for records given as a run or qrels that look like labels or vectors."""
    role = "results" if kind == RUN else "relevant"
    fact = (
        f"{log.name} has a list under {preview_list(log.lists)}, but no field is known as the "
        f"{role}."
    )
    return ask(log.name, fact, {f"If it is {path}": {role: path} for path in log.lists[:3]})


def _check_scores_fit(whole: Part, log: Log, results: str, spare: Sequence[str]) -> None:
    scores = None if "score" in whole.chosen else field_for("scores", spare)
    if not scores or not any(isinstance(row, list) and row for row in log.values[scores]):
        return
    pairs = zip(log.lengths(results), log.lengths(scores), strict=True)
    for record, (ids, numbers) in enumerate(pairs, 1):
        if ids != numbers:
            fact = f"{whole.name}, record {record:,} has {ids} ids but {numbers} scores."
            raise ask(whole.name, fact, {"To go by their order": {"score": NO_FIELD}})


def could_name_queries(log: Log, schema: Schema) -> list[str]:
    """Return the fields that could be the query, those that best tell the records apart first."""
    free = [
        path
        for path in log.plain
        if path not in fields_in(schema.roles) - {*schema.roles.get("question", ())}
    ]
    free = [path for path in free if not are_decimals(log.texts(path)[:SAMPLE])]
    return sorted(free, key=lambda path: -len(set(log.texts(path))))


def repeated_query(
    log: Log, schema: Schema, ids: Sequence[str], records: Sequence[int], repeat: int
) -> InputError:
    """Return the question why a query has two records, with the fields that would explain it."""
    fact = (
        f"{log.name}, record {repeat + 1:,} repeats the id {quoted(ids[repeat])} with other values."
    )
    fact += " If one is a retry, keep only the record that counts."
    free = could_name_queries(log, schema)[::-1][:12]
    answers: dict[str, tuple[str, dict[str, str]]] = {}
    for fields in (*combinations(free, 1), *combinations(free, 2)):
        values = log.texts(*fields)
        if len({(ids[record], values[record]) for record in records}) == len(records):
            names = {values[record] for record in records}
            role = "system" if len(names) < len(records) else "query"
            has_most_queries = 2 * len(records) > len(names) * len({ids[r] for r in records})
            if role == "system" and ("" in names or not has_most_queries):
                continue
            choice = ",".join(
                (*schema.roles.get(role, ()), *fields) if role == "system" else fields
            )
            answers.setdefault(
                role,
                (f"If {' and '.join(map(quoted, fields))} can name the {role}", {role: choice}),
            )
    return ask(log.name, fact, dict(answers.values()))


def spare_fields(listing: Listing) -> list[str]:
    """Return the columns with a name and no role. The index that pandas writes does not count."""
    table = listing.table
    if not is_named(table):
        return []
    named = [name for name in table.fields if name in (table.names or [])]
    named = [name for name in named if key_of(name) not in ("", "unnamed0", "indexlevel0")]
    return [name for name in named if name not in fields_in(listing.roles)]


def check_listing(part: Part, listing: Listing, kind: str) -> None:
    table, roles, chosen = listing.table, listing.roles, part.chosen
    is_table = listing.queries is None
    if is_table and not is_named(table):
        _check_width(part, listing, kind)
    _check_ids(part, listing, kind)
    if not is_named(table):
        return
    name = part.name
    spare = spare_fields(listing)
    if is_table and "doc" in roles and "doc" not in chosen:
        _check_single_ids(name, listing, kind)
    if kind == QRELS and "grade" not in {*roles, *chosen}:
        if "rank" in roles and is_table:
            raise InputError(f"{name} has a rank column, as a run has. {SWAPPED}")
        likely = [field for field in spare if could_be_grade(listing, field)]
        if likely and "score" not in roles:
            fact = f"{name} has values under {preview_list(likely)}, but {_NO_COLUMN} the grade."
            answers = {f"If {field} is the grade": {"grade": field} for field in likely[:3]}
            for page in (field for field in likely if "page" in key_of(field) and is_table):
                paged = ",".join((*roles["doc"], page))
                answers = {"If each page is a document": {"doc": paged}} | answers
            raise ask(name, fact, answers | {"To take all as relevant": {"grade": NO_FIELD}})
    if kind == RUN and is_table:
        if not {*roles, *chosen} & set(ORDER_ROLES):
            _check_unordered(name, listing, spare)
        if "system" in {*roles, *chosen}:
            return
        for field in spare:
            if tells_systems_apart(table, roles, field):
                raise ask(
                    name,
                    f"{name} repeats a query's documents or ranks, with other values under "
                    f"{quoted(field)}.",
                    {
                        "If those name systems": {"system": field},
                        "To read it as one ranking": {"system": NO_FIELD},
                    },
                )


def _check_width(part: Part, listing: Listing, kind: str) -> None:
    """A table with no header has the columns of TREC, ColBERT or MS MARCO, or the user's."""
    table = listing.table
    has_ids = {"query", "doc"} <= listing.roles.keys()
    if has_ids and (listing.says in (None, kind) or {"query", "doc"} <= part.chosen.keys()):
        return
    usual = "a run has 6: query, Q0, document, rank, score, name"
    if kind == QRELS:
        usual = "qrels have 4: query, 0, document, grade"
    fact = f"{part.name} has {pluralize(table.width, 'column')}, but {usual}."
    if table.width == 1:
        raise InputError(fact)
    if has_ids and (listing.says == RUN or is_trec(table)):
        raise InputError(f"{fact} {SWAPPED}")
    raise ask(part.name, fact, {"To say which is which": {"query": "…", "doc": "…"}})


def _check_ids(part: Part, listing: Listing, kind: str) -> None:
    is_table = listing.queries is None
    needed = ("query", "doc") if is_table else ("doc",)
    missing = [role for role in needed if role not in listing.roles]
    spare = spare_fields(listing)
    # In a table of nothing but scores and grades, each row is a document.
    is_by_rows = (part.piece and not spare) or part.chosen.get("doc") == NO_FIELD
    if not missing or (missing == ["doc"] and is_table and is_by_rows):
        return
    spare += listing.roles.get("answer_score", ())  # "Correct" may head the documents
    free = [field for field in spare if not are_decimals(distinct(listing.table, field))]
    likely = {}
    for role in missing:
        named = [
            f for word in _ID_WORDS[role] for f in free if word in f.lower() and key_of(f) != "id"
        ]
        likely[role] = next(iter(named or free), "…")
        free = [field for field in free if field != likely[role]]
    if is_table and (lists := _as_list_of(listing.table, likely.get("doc", ""))):
        del likely["doc"]
        likely["results" if kind == RUN else "relevant"] = lists
    noun = "document" if missing[0] == "doc" else "query"
    fact = (
        f"{part.name} has {_NO_COLUMN} the {noun}: it has {preview_list(listing.table.fields, 12)}."
    )
    raise ask(part.name, fact, {"To say which it is": likely})


def _as_list_of(table: Table, field: str) -> str | None:
    """Return the fields that together list a query's documents: doc_1, doc_2, or one of lists."""
    if field not in table.fields:
        return None
    stem = re.sub(r"\d+$", "", key_of(field))
    alike = [name for name in table.fields if re.sub(r"\d+$", "", key_of(name)) == stem]
    is_list = len(alike) > 1 or cells.hold_lists(table.field(field, SAMPLE).to_pylist())
    return ",".join(alike) if stem and is_list else None


def _check_single_ids(name: str, listing: Listing, kind: str) -> None:
    field, *_ = listing.roles["doc"]
    table = listing.table
    queries = table.field(listing.roles["query"][0], 10 * SAMPLE).to_pylist()
    docs = table.field(field, 10 * SAMPLE).to_pylist()
    mark = cells.separator_of(docs)
    role = "results" if kind == RUN else "relevant"
    if "," in (alike := _as_list_of(table, field) or "") and len(set(queries)) == len(queries):
        answers = {"If all name documents": {role: alike}, f"If only {field} does": {"doc": field}}
        raise ask(name, f"{name} has the columns {preview_list(alike.split(','))}.", answers)
    if cells.is_bracketed(docs) or (mark and len(set(queries)) == len(queries)):
        example = next(doc for doc in docs if doc and (mark or doc[:1]) in doc)
        raise ask(
            name,
            f"{name} has cells such as {quoted(example)} under {field}.",
            {
                "If each is a list of ids": {role: field},
                "If each is one id": {"doc": field},
            },
        )


def _check_unordered(name: str, listing: Listing, spare: Sequence[str]) -> None:
    if "grade" in listing.roles:
        raise InputError(f"{name} has grades but no scores, as qrels have. {SWAPPED}")
    table = listing.table
    numbers = [field for field in spare if _are_measures(distinct(table, field))]
    likely = [field for field in numbers if not (field_for("id", [field]) or field.endswith("_id"))]
    if likely:
        fact = (
            f"{name} has numbers under {preview_list(likely)}, but {_NO_COLUMN} the rank or score."
        )
        ways = [(field, role) for field in likely[:3] for role in _likely_orders(listing, field)]
        answers = {f"If {field} is the {role}": {role: field} for field, role in ways}
        raise ask(name, fact, answers | {"To keep the order of the rows": {"score": NO_FIELD}})


def _likely_orders(listing: Listing, field: str) -> tuple[str, ...]:
    first = listing.table.field(field, 2).to_pylist()
    if "rank" in field.lower().replace("rerank", "") or first in (["1", "2"], ["0", "1"]):
        return ("rank",)
    if "dist" in field.lower():
        return ("distance",)
    return ("score",) if re.search("score|sim|bm25", field.lower()) else ("score", "distance")


def _are_measures(values: list[str]) -> bool:
    def is_time(cell: str) -> bool:
        return cell.replace(".", "", 1).isdecimal() and float(cell) > _TIMESTAMPS_FROM

    return bool(values) and all(map(is_number, values)) and not all(map(is_time, values))


def could_be_grade(listing: Listing, field: str) -> bool:
    """True for numbers, flags or a few words. What is the same for all tells no document apart."""
    table = listing.table
    leaf = field.rpartition(".")[2]
    values = distinct(table, field)
    if any(
        field_for(role, [leaf])
        for role in ("query", "doc", "text", "source", "system", "attribute")
    ):
        return False
    if len(table) > 1 and is_constant(table.field(field)):
        return False
    if field_for("id", [leaf]) and len(values) == min(len(table), 10 * SAMPLE):
        return False
    in_words = all(len(cell.split()) < 4 and sum(map(str.isdigit, cell)) < 4 for cell in values)
    return _are_measures(values) or (0 < len(values) <= _MOST_GRADE_WORDS and in_words)


def facts_about_queries(table: Table, query: np.ndarray, fields: Sequence[str]) -> list[str]:
    """Return the fields that have one value for each query."""

    def has_one_each(field: str, rows: int | None) -> bool:
        values, value = factorize(table.field(field, rows))
        pairs = query[:rows].astype(np.int64) * len(values) + value
        return len(np.unique(pairs)) == len(np.unique(query[:rows]))

    return [field for field in fields if has_one_each(field, SAMPLE) and has_one_each(field, None)]


def account(part: Part, listing: Listing) -> tuple[Note, ...]:
    """Return which field plays which role, if there is any that plays none."""
    roles = listing.roles | listing.schema.roles
    unused = spare_fields(listing)
    if isinstance(log := part.content, Log):
        used = {*listing.table.fields, *",".join(fields_in(roles)).split(",")}
        unused += [
            p for p in log.values if p not in used and not any(f.startswith(f"{p}.") for f in used)
        ]
        roles = {
            role: fields
            for role, fields in roles.items()
            if fields != (listing.path,) or role != "doc"
        }
    if not unused or not part.form or part.piece == QRELS:
        return ()
    played = ", ".join(f"{r} = {','.join(roles[r])}" for r in (*COLUMN_ROLES, NUMBER) if r in roles)
    words = (
        f"{part.name} is read with {played}. Not used for the score: {preview_list(unused, 12)}."
    )
    return (Note(words, topic=GUESSES),)


def where_judgments_may_be(run: Part) -> Note:
    """For a log that came with no qrels, return the likeliest field to hold its own."""
    log, listing = run.content, run.listing
    if not (isinstance(log, Log) and listing and "doc" in listing.roles):
        return Note()
    listed = set(pc.unique(listing.table.field(listing.roles["doc"][0])).to_pylist())
    free = [path for path in log.values if path not in fields_in(listing.schema.roles)]
    met = [path for path in free if listed & set().union(*log.ids_in(path))]
    flags = [
        f for f in spare_fields(listing) if "page" not in key_of(f) and could_be_grade(listing, f)
    ]
    choices = [*({"relevant": path} for path in met), *({"grade": field} for field in flags)]
    choices += [{"relevant": "…"} for path in free if not fields_for("scores", [path])]
    if not choices:
        return Note()
    remedy = Remedy("columns", choices[0], run.name)
    return Note(f" If a field of {run.name} says which are relevant, ", remedy, ".")
