"""Infer what the fields of a table or log are: by the user's choice, their names and their values.

Nothing is asked here. A role that nothing plays is left out, and doubts.py asks about it.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise

import numpy as np
import pyarrow.compute as pc

from .. import ragged
from ..errors import InputError
from ..formatting import preview_list, quoted
from . import cells, limits
from .fields import (
    chosen_fields,
    field_for,
    fields_for,
    has_header,
    id_field,
    key_field,
    names_relevance,
)
from .logs import SAMPLE, Log, names_documents
from .parts import NO_FIELD, NUMBER, QRELS, RUN, Part, Roles, Schema
from .table import Table, factorize, id_of, is_constant, is_number, key_of

RECORD_ROLES = ("query", "results", "relevant", "system", "question", "answer_score", "latency")
DOCUMENT_ROLES = ("doc", "rank", "score", "distance", "grade", "passage")
ORDER_ROLES = ("rank", "score", "distance")
_ITERATION = re.compile(r"[Qq]?0|\d+[.,]\d+")  # the second column of TREC's files
_TREC_TAG = "6"


def fields_in(roles: Roles) -> set[str]:
    return set(chain.from_iterable(roles.values()))


def are_decimals(values: Iterable[str]) -> bool:
    """True for measurements, which name no query, document or system."""
    return any(is_number(value) and re.search(r"[.,]\d*[1-9]", value) for value in values)


def _by_name(fields: Sequence[str], roles: Iterable[str]) -> Roles:
    by_role: Roles = {}
    for role in roles:
        free = [name for name in fields if name not in fields_in(by_role)]
        is_anywhere = role in ("answer_score", "latency")
        if (
            name := next(iter(fields_for(role, free)), None)
            if is_anywhere
            else field_for(role, free)
        ):
            by_role[role] = (name,)
    return by_role


def _overridden(inferred: Roles, chosen: Roles) -> Roles:
    """A chosen field has no other role, and one way to order the results replaces the others."""
    replaced = {*chosen}
    if both := set(chosen.get("score", ())) & set(chosen.get("distance", ())):
        raise InputError(f"{quoted(both.pop())} is chosen as the score and as the distance.")
    if chosen.get("score") or chosen.get("distance"):
        replaced |= {"score", "distance"}
    if replaced & {*ORDER_ROLES, "grade"}:
        replaced.add(NUMBER)
    taken = fields_in(chosen)
    kept = {
        r: fields
        for r, fields in inferred.items()
        if r not in replaced and taken.isdisjoint(fields)
    }
    return kept | {role: fields for role, fields in chosen.items() if fields}


def table_schema(whole: Part, table: Table) -> tuple[Schema, Table]:
    """Return the schema of a table with a row for each document, and the table under its header."""
    is_headed = has_header(whole, table)
    table = table.with_header(whole.name) if is_headed else table
    fields = table.fields
    chosen = {
        role: chosen_fields(whole.name, fields, choice)
        for role, choice in whole.chosen.items()
        if role in (*RECORD_ROLES, *DOCUMENT_ROLES)
    }
    if not is_named(table):
        roles = _overridden(_by_position(table), chosen)
        is_tagged = len(fields) >= int(_TREC_TAG) and is_trec(table) and "system" not in chosen
        if is_tagged and tells_systems_apart(table, roles, _TREC_TAG):
            roles["system"] = (_TREC_TAG,)
        return Schema(roles, has_header=is_headed), table
    free = [name for name in fields if name not in fields_in(chosen)]
    wanted = (
        "query",
        "doc",
        *ORDER_ROLES,
        "grade",
        "system",
        "question",
        "answer_score",
        "latency",
    )
    roles = _by_name(free, [role for role in wanted if role not in chosen])
    free = [name for name in free if name not in fields_in(roles)]
    if passage := field_for("text", free):
        roles["passage"] = (passage,)
    if key_of(roles.get("question", ("",))[0]) == "text":  # beside a document, it is the document's
        roles["passage"] = roles.pop("question")
    if words := {word.casefold() for word, _ in whole.read_options.grades}:
        graded = (name for name in free if words & {w.casefold() for w in distinct(table, name)})
        roles.setdefault("grade", tuple(graded)[:1])
    return Schema(_overridden({r: names for r, names in roles.items() if names}, chosen)), table


def is_named(table: Table) -> bool:
    return table.names is not None and not all(map(str.isdecimal, table.names))


def distinct(table: Table, field: str) -> list[str]:
    """Return the values among the first rows of a column."""
    return [cell for cell in pc.unique(table.field(field, 10 * SAMPLE)).to_pylist() if cell]


def is_trec(table: Table) -> bool:
    """True if the second column is TREC's filler, such as 0 or Q0."""
    second = table.texts(1, 50).to_pylist()
    never_varies = len(second) > 1 and len(set(second)) == 1
    return never_varies or all(map(_ITERATION.fullmatch, second))


def _is_colbert(table: Table) -> bool:
    """True for four columns: query, document, a rank that counts up, and score."""
    rows = table.head(50)
    if len(rows) < 2 or not all(row[2].isdecimal() and is_number(row[3]) for row in rows):
        return False
    steps = {int(b[2]) - int(a[2]) for a, b in pairwise(rows) if a[0] == b[0]}
    is_scored = any(not row[3].lstrip("-").isdecimal() or int(row[3]) > 9 for row in rows)
    return rows[0][2] in ("0", "1") and steps == {1} and is_scored and not is_trec(table)


def _by_position(table: Table) -> Roles:
    order: Sequence[str] = ()
    if table.width in (2, 3):
        order = ("query", "doc", NUMBER)
    elif table.width == 4:
        order = (
            ("query", "doc", "rank", "score")
            if _is_colbert(table)
            else ("query", "", "doc", "grade")
        )
    elif table.width == 6 or (table.width > 4 and is_trec(table)):
        order = ("query", "", "doc", "rank", "score")
    return {role: (name,) for role, name in zip(order, table.fields, strict=False) if role}


def tells_systems_apart(table: Table, roles: Roles, field: str) -> bool:
    """True if a column has a few values, and under each the first queries have their own lists."""
    if "query" not in roles or is_constant(table.field(field)):
        return False
    queries = table.field(roles["query"][0])
    first = pc.is_in(queries, pc.unique(queries.slice(0, 10 * SAMPLE))[:20])
    some = table.rows(np.asarray(first))
    labels, label = factorize(some.field(field))
    if not 1 < len(labels) <= min(limits.MEMBERS.value, len(some) - 1):
        return False
    if are_decimals(labels.to_pylist()):
        return False
    query = factorize(some.field(roles["query"][0]))[1]
    lists = query * len(labels) + label
    present = len(np.unique(lists))
    possible = len(labels) * (query.max() + 1)
    if possible > 8 and present <= possible / 2:  # such as a timestamp
        return False
    for role in {"doc", "rank"} & set(roles):
        item = factorize(some.field(roles[role][0]))[1]
        together = len(np.unique(ragged.first_of_equals(query, item)))
        apart = len(np.unique(ragged.first_of_equals(lists, item)))
        if together < apart and apart - together > len(some) - apart:
            return True
    # Systems may have no document in common. Then each has all the queries, in one stretch of rows.
    has_all = present == possible and possible < len(some)
    return bool(has_all and query.max() > 0 and np.count_nonzero(np.diff(label)) < len(labels))


def log_schema(whole: Part, log: Log) -> Schema | None:
    """Return None for records that are no log, such as vectors or the texts of a corpus."""
    chosen = {
        role: chosen_fields(whole.name, list(log.values), choice)
        for role, choice in whole.chosen.items()
        if role in RECORD_ROLES
    }
    lists = [path for path in log.lists if path not in fields_in(chosen)]
    plain = [path for path in log.plain if path not in fields_in(chosen)]
    results = chosen["results"] if "results" in chosen else _known_results(log, lists)
    relevant = (
        chosen["relevant"] if "relevant" in chosen else _known_relevant(log, results, lists, plain)
    )
    is_open = not (relevant or chosen.keys() & {"results", "relevant"})
    if is_open and results and _is_golden(whole, results[0]):
        results, relevant = (), results
    if not (results or relevant):
        if "results" in chosen or not _has_unnamed_lists(whole, log):
            return None
        results = tuple(lists) if len(lists) == 1 else ()
    if results and "results" not in chosen:
        stages = (
            path for path in fields_for("results", lists) if path not in (*results, *relevant)
        )
        results += tuple(path for path in stages if _is_another_stage(log, results[0], path))
    results, relevant = (_as_lists(log, results, apart=True), _as_lists(log, relevant))
    plain = [path for path in plain if path not in relevant]
    query = chosen["query"] if "query" in chosen else _key(log, plain)
    others = [path for path in plain if path not in query]
    roles = _by_name(others, ("system", "question", "answer_score", "latency")) | chosen
    roles |= {"query": query, "results": results, "relevant": relevant}
    roles = {role: paths for role, paths in roles.items() if paths}

    spare = [path for path in log.lists if path not in (*results, *relevant)]
    beside = {path: _lists_beside(whole, log, path, spare, roles) for path in (*results, *relevant)}
    tables = {
        p: log.documents(p, RUN if p in results else QRELS, others) for p, others in beside.items()
    }
    choices = _choices_by_list(whole, tables, relevant)
    inner = {
        path: _overridden(_document_roles(table, path, beside[path]), choices[path])
        for path, table in tables.items()
    }
    for path in results:
        is_open = bool(relevant) and "doc" not in choices[path]
        if is_open and _meet_only_by_text(tables, inner, path, relevant[0]):
            for of_list in (inner[path], inner[relevant[0]]):
                of_list["doc"] = of_list.get("passage", of_list["doc"])
    return Schema(roles, inner, beside)


def _known_results(log: Log, lists: Sequence[str]) -> tuple[str, ...]:
    """Ids go before the texts of the same results."""
    if log.searched:
        return (log.searched,)
    known = fields_for("results", lists)
    return tuple(sorted(known, key=lambda path: _are_passages(log, path))[:1])


def _is_golden(whole: Part, path: str) -> bool:
    """In a table that is named as a golden set, "source documents" are the expected ones."""
    is_named_so = names_relevance(whole.file) and isinstance(whole.content, Table)
    return is_named_so and not re.search("retriev|rank|result|hit|predict|return|top", key_of(path))


def _are_passages(log: Log, path: str) -> bool:
    return cells.is_prose(sorted(set().union(*log.ids_in(path)))[:SAMPLE])


def _known_relevant(
    log: Log, results: Sequence[str], lists: Sequence[str], plain: Sequence[str]
) -> tuple[str, ...]:
    """One plain value may as well be the answer's text or a flag, so it must look like an id."""
    ranked = set().union(*log.ids_in(results[0])) if results else set()
    has_row_for_each_result = not results and field_for("doc", plain)

    def is_named_so(path: str) -> bool:
        return path in lists or (names_documents(path) and not has_row_for_each_result)

    def is_flag(path: str) -> bool:
        return {text.lower() for text in log.texts(path)} <= {"0", "1", "true", "false"}

    known = [path for path in fields_for("relevant", [*lists, *plain]) if path not in results]
    met = [path for path in known if ranked & set().union(*log.ids_in(path))]
    met = [path for path in met if is_named_so(path) or not is_flag(path)]
    return tuple([*met, *filter(is_named_so, known)][:1])


def _has_unnamed_lists(whole: Part, log: Log) -> bool:
    """True for lists of ids or of records, as against vectors, labels and the tags of a text."""
    if field_for("vector", log.lists) or field_for("label", log.lists):
        return False
    values = [value for path in log.lists for value in log.values[path][:9]]
    firsts = [next(iter(value)) for value in values if value and isinstance(value, list | Mapping)]
    if any(isinstance(first, Mapping) for first in firsts):
        return not (field_for("doc", log.plain) and field_for("query", log.plain))
    if field_for("doc", log.plain) or "doc" in whole.chosen:
        return False
    if all(isinstance(first, float) or are_decimals([str(first)]) for first in firsts):
        return False
    if _key(log, log.plain) and any(key_of(path).endswith("ids") for path in log.lists):
        return True
    are_texts = field_for("text", log.plain) and not field_for("query", log.plain)
    return not are_texts and (len(log.lists) > 1 or key_field(log.plain) is not None)


def share_documents(log: Log, path: str, other: str) -> bool:
    return any(
        mine & theirs for mine, theirs in zip(log.ids_in(path), log.ids_in(other), strict=True)
    )


def _is_another_stage(log: Log, first: str, path: str) -> bool:
    is_reranked = "rerank" in key_of(path)
    if log.values[path] == log.values[first]:
        return is_reranked
    if is_reranked and not field_for("texts", [path]):
        return True
    return share_documents(log, first, path) and not _repeats(log, first, path)


def _repeats(log: Log, path: str, other: str) -> bool:
    """True if the records of the ``other`` list have a field that is the first list over again."""
    items = (row[0] for row in log.values[other] if isinstance(row, list) and row)
    if not isinstance(next(items, None), Mapping) or log.lengths(path) != log.lengths(other):
        return False
    ids = [id_of(doc) for row in log.values[path] if isinstance(row, list) for doc in row]
    records = log.documents(other, RUN)
    return any(records.field(name).to_pylist() == ids for name in records.fields)


def _as_lists(log: Log, paths: tuple[str, ...], apart: bool = False) -> tuple[str, ...]:
    """Several fields, such as top1 and top2, become one list, unless they are lists kept apart."""
    if len(paths) < 2 or (apart and any(path in log.lists for path in paths)):
        return paths
    joined = ",".join(paths)
    rows = zip(*(log.values[path] for path in paths), strict=True)
    log.values[joined] = [
        [doc for cell in row for doc in (cell if isinstance(cell, list) else [cell]) if id_of(doc)]
        for row in rows
    ]
    return (joined,)


def _key(log: Log, plain: Sequence[str]) -> tuple[str, ...]:
    """Return the field that names each record's query. A name that repeats is not its own id."""

    def is_distinct(path: str) -> bool:
        return len(set(log.texts(path))) == len(log)

    key = key_field(plain)
    query = field_for("query", plain)
    if key and query and "id" not in key_of(key) and not is_distinct(key):
        return (query,)
    if key:
        return (key,)
    ids = [path for path in plain if re.search(r"[\W_]id$|[a-z]Id$", path) and is_distinct(path)]
    return tuple(ids) if len(ids) == 1 else ()


def _lists_beside(
    whole: Part, log: Log, path: str, spare: Sequence[str], roles: Roles
) -> tuple[str, ...]:
    """Return the lists with a value for each document of ``path``, such as their scores."""
    alike = [other for other in spare if log.lengths(other) == log.lengths(path)]
    flat = [other for other in alike if _is_flat(log, other)]
    if path == roles.get("results", ("",))[0]:
        of_judgments = fields_for("relevant", flat) if "relevant" in roles else []
        repeating = [other for other in alike if _repeats(log, path, other)]
        return (*(other for other in flat if other not in of_judgments), *repeating)
    if path not in roles.get("relevant", ()):
        return ()
    of_results = {p for role in ("scores", "texts", "results") for p in fields_for(role, flat)}
    of_results |= set(whole.chosen.values())
    return tuple(p for p in flat if p == whole.chosen.get("grade") or p not in of_results)


def _is_flat(log: Log, path: str) -> bool:
    rows = log.values[path]
    kinds = {type(item) for row in rows if isinstance(row, list) for item in row}
    return all(isinstance(row, list | None) for row in rows) and not kinds & {list, dict}


def _choices_by_list(
    whole: Part, tables: Mapping[str, Table], relevant: Sequence[str]
) -> dict[str, Roles]:
    """A chosen field of the documents applies in each list that has it."""
    choices: dict[str, Roles] = {path: {} for path in tables}
    for role, choice in whole.chosen.items():
        if role not in DOCUMENT_ROLES:
            continue
        paths = [path for path in tables if path not in relevant or role in ("doc", "grade")]
        for path in paths:
            inner_choice = ",".join(
                name.strip().removeprefix(f"{path}.") for name in choice.split(",")
            )
            for spelling in (inner_choice, choice):
                if all(_names_a_field(name, tables[path]) for name in spelling.split(",")):
                    choices[path][role] = chosen_fields(whole.name, tables[path].fields, spelling)
        if choice != NO_FIELD and not any(role in roles for roles in choices.values()):
            present = preview_list(dict.fromkeys(chain(*(t.fields for t in tables.values()))), 12)
            raise InputError(
                f"The documents of {whole.name} have no field {quoted(choice)}: only {present}."
            )
    return choices


def _names_a_field(name: str, table: Table) -> bool:
    return name == NO_FIELD or key_of(name) in map(key_of, table.fields)


def _document_roles(table: Table, path: str, beside: Sequence[str]) -> Roles:
    """The lists beside the documents have plural names. Outer fields go before inner ones."""
    inner = [name for name in table.fields if name not in beside]
    plurals = {name.removesuffix("s"): name for name in beside}
    numbers = (*ORDER_ROLES, "grade")
    roles: Roles = {r: (plurals[name],) for r, (name,) in _by_name([*plurals], numbers).items()}
    for role, plural in (("score", "scores"), ("passage", "texts")):
        if name := field_for(plural, beside):
            roles[role] = (name,)
    roles |= _by_name([name for name in inner if name != path], numbers)
    if path in inner:  # bare ids
        roles["doc"] = (path,)
    for depth in sorted({name.count(".") for name in inner}):
        leaves = {name.rpartition(".")[2]: name for name in inner[::-1] if name.count(".") == depth}
        ids = [leaf for leaf in leaves if field_for("id", [leaf]) or field_for("doc", [leaf])]
        if "doc" not in roles and (key := id_field([i for i in ids if _is_id(table, leaves[i])])):
            roles["doc"] = (leaves[key],)
        others = [leaf for leaf in leaves if (leaves[leaf],) != roles.get("doc")]
        if "passage" not in roles and (text := field_for("text", others)):
            roles["passage"] = (leaves[text],)
    if "doc" not in roles and "passage" in roles:
        roles["doc"] = roles["passage"]
    return roles


def _is_id(table: Table, field: str) -> bool:
    """A field that holds lists, or is the same for all the documents of every list, is no id."""
    values = table.field(field)
    is_repeated = len(np.unique(table.lines)) < len(table) and is_constant(values)
    return not is_repeated and not cells.is_bracketed(values[:SAMPLE].to_pylist())


def _meet_only_by_text(
    tables: Mapping[str, Table], roles: Mapping[str, Roles], results: str, relevant: str
) -> bool:
    """True if the relevant passages are known by their texts, and the results have those too."""

    def values(path: str, role: str) -> set[str]:
        fields = roles[path].get(role)
        return set(tables[path].field(fields[0]).to_pylist()) if fields else set()

    ids = values(relevant, "doc")
    if "passage" not in roles[results] or not ids or ids & values(results, "doc"):
        return False
    has_only_texts = (
        roles[relevant].get("passage", roles[relevant]["doc"]) == roles[relevant]["doc"]
    )
    if has_only_texts:
        return cells.is_prose(sorted(ids)[:SAMPLE])
    return bool(values(relevant, "passage") & values(results, "passage"))


def grades_its_results(table: Table, roles: Roles, chosen: Mapping[str, str]) -> bool:
    """Fractions under a name such as "relevance" are a ranking's scores, and no grades."""
    if "grade" not in roles or "grade" in chosen:
        return "grade" in roles
    grades = pc.unique(table.field(roles["grade"][0])).to_pylist()
    return any(grades) and not are_decimals(grades)
