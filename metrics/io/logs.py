"""A log as the runs and the judgments that it holds: each is a list of documents for each query."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..formatting import a_few, quoted
from ..notes import Remedy
from . import limits
from .cells import is_prose
from .entry_columns import ENTRY_ROLES, QRELS, RUN, find_roles, has_grades
from .entry_lists import Log, as_table
from .headers import NO_FIELD, choose_columns, field_for, fields_for, path_in
from .log_fields import LogFields, check_log
from .parts import Part
from .records import is_nested
from .table import Table, id_of, key_of

_SAMPLE = 200
_RANKING_WORDS = (
    *("retriev", "rank", "result", "hits", "predict", "ctxs", "match", "returned", "topk"),
    *("sourcedocuments", "sourcenodes"),
)


def logs_in(whole: Part, found: LogFields) -> dict[str, Log]:
    """By the name of each system, and "qrels" for the judgments."""
    check_log(whole, found)
    size = len(next(iter(found.values.values())))
    ids = [*map(id_of, found.values[found.query] if found.query else range(size))]
    if "" in ids:
        raise InputError(f"{whole.name}, record {ids.index('') + 1:,} has no id.")
    rows_of: dict[str, list[int]] = {}
    for row in range(size):
        rows_of.setdefault(
            id_of(found.values[found.system][row]) if found.system else "", []
        ).append(row)
    limits.check_members(whole.name, len(rows_of))

    logs: dict[str, Log] = {}
    for label, rows in rows_of.items():
        for path in found.results:
            title = " ".join(filter(None, [label, path if len(found.results) > 1 else ""]))
            log = logs[title or RUN] = _log(whole, found, path, ids, rows)
            is_named_so = any(word in key_of(path) for word in _RANKING_WORDS)
            log.is_ranking = is_named_so or path == found.searched
    runs = list(logs.values())
    if found.relevant:
        logs[QRELS] = _log(whole, found, found.relevant, ids, range(size))
    _share_choices(whole, list(logs.values()), logs.get(QRELS))
    if found.relevant:
        _match_by_text(whole, runs, logs[QRELS])
    elif runs and "relevant" not in dict(whole.read_options.columns):
        logs |= _flags(whole, runs)
    return logs


def _log(whole: Part, found: LogFields, path: str, ids: list[str], rows: Sequence[int]) -> Log:
    column, first = found.values[path], dict[str, int]()
    for row in rows:
        if column[first.setdefault(ids[row], row)] != column[row]:
            raise _repeated(whole.name, found, ids, rows, row)
    kept = list(first.values())
    log = Log({ids[row]: None if column[row] == "" else column[row] for row in kept})
    log.path, log.lines = path, [row + 1 for row in kept]
    log.notes = (f"{whole.name}: {found.notes[path]}",) if path in found.notes else ()
    log.beside = {
        other: [found.values[other][row] for row in kept]
        for other in _lists_beside(whole, found, path, ids)
    }
    facts = [one for one in found.plain if one not in (found.query, found.system, found.relevant)]
    columns = ([found.values[fact][row] for row in kept] for fact in facts)
    names = ["query_id", *(fact if fact != "query_id" else "query_id (2)" for fact in facts)]
    log.fields = Table.of_values([list(log), *columns], names=names, unit="record")
    if asked := field_for("text", facts):
        log.query_texts = {ids[row]: id_of(found.values[asked][row]) for row in kept}
    roles = {"query": found.query, "system": found.system, "relevant": found.relevant}
    log.roles = {role: one for role, one in roles.items() if one}
    log.roles |= {"results": path} if path in found.results else {}
    log.unused = [one for one in found.spare_lists if one not in log.beside] + facts
    return log


def _repeated(
    name: str, found: LogFields, ids: list[str], rows: Sequence[int], row: int
) -> InputError:
    said = f"{name}, record {row + 1:,} repeats the id {quoted(ids[row])} with other values."
    for path in found.plain:
        values = [id_of(found.values[path][one]) for one in rows]
        if len({(ids[one], value) for one, value in zip(rows, values, strict=True)}) == len(rows):
            role = "system" if len(set(values)) < len(rows) else "query"
            remedy = Remedy("columns", {role: path}, name)
            return InputError(f"{said} If {quoted(path)} names the {role}, ", remedy, ".")
    return InputError(f"{said} To say which field is which, ", choose_columns(name, "query"), ".")


def _lists_beside(whole: Part, found: LogFields, path: str, ids: list[str]) -> list[str]:
    """The lists with one value for each document of ``path``, such as their scores."""

    def uneven(one: str, other: str) -> int | None:
        pairs = enumerate(zip(found.values[one], found.values[other], strict=True))
        return next((row for row, (a, b) in pairs if _length(a) != _length(b)), None)

    chosen = dict(whole.read_options.columns)
    spare = [
        other
        for other in found.spare_lists
        if all(isinstance(v, list | None) and not is_nested(v or []) for v in found.values[other])
    ]
    if found.results and path == found.results[0]:
        scores = chosen.get("score") or chosen.get("distance") or field_for("scores", spare)
        is_given = scores in spare and any(found.values[scores])
        if scores and is_given and (row := uneven(path, scores)) is not None:
            counts = [_length(found.values[one][row]) for one in (path, scores)]
            raise InputError(
                f"{whole.name}: the query {quoted(ids[row])} has {counts[0]} ids but "
                f"{counts[1]} scores. To go by their order, ",
                Remedy("columns", {"score": NO_FIELD}, whole.name),
                ".",
            )
        spare = [
            one for one in spare if one not in fields_for("relevant", spare) or not found.relevant
        ]
    elif path == found.relevant:
        ranking = {
            one for role in ("scores", "texts", "results") for one in fields_for(role, spare)
        }
        spare = [
            one
            for one in spare
            if one == chosen.get("grade") or (one not in ranking and one not in chosen.values())
        ]
    else:
        return []
    return [other for other in spare if uneven(path, other) is None]


def _length(value: Any) -> int:
    return len(value) if isinstance(value, list | tuple | Mapping) else int(value not in (None, ""))


def _share_choices(whole: Part, logs: Sequence[Log], relevant: Log | None) -> None:
    """A chosen field applies in each list that has it."""
    choices = [(r, c) for r, c in whole.read_options.columns if r in ENTRY_ROLES and r != "query"]
    names = [_names(whole, log) if choices else [] for log in logs]
    for role, choice in choices:
        is_taken = choice == NO_FIELD
        for log, own in zip(logs, names, strict=True):
            path = path_in(own, choice) or path_in(own, choice.removeprefix(f"{log.path}."))
            if (path or choice == NO_FIELD) and (log is not relevant or role in ("doc", "grade")):
                log.chosen, is_taken = log.chosen | {role: path or NO_FIELD}, True
        if not is_taken:
            present = a_few(dict.fromkeys(one for own in names for one in own), 12)
            raise InputError(
                f"The documents of {whole.name} have no field {quoted(choice)}: only {present}."
            )


def _names(whole: Part, log: Log) -> list[str]:
    table = as_table(whole.name, log)
    return list(table.names or []) if table else []


def _match_by_text(whole: Part, runs: Sequence[Log], relevant: Log) -> None:
    """Where the relevant passages are known only by their texts, the results go by theirs."""
    items = [
        one
        for value in list(relevant.values())[:_SAMPLE]
        if isinstance(value, list)
        for one in value
    ]
    given = [one.get(field_for("text", one)) if isinstance(one, Mapping) else one for one in items]
    texts = [text for text in given if isinstance(text, str)]
    if len(texts) < len(items) or not is_prose(texts):
        return
    wanted = _values(whole, relevant, "doc") or set(texts)
    for log in runs:
        ids, own = _values(whole, log, "doc"), _values(whole, log, "text")
        if "doc" not in log.chosen and not ids & wanted and own & set(texts):
            log.by_text = relevant.by_text = True


def _values(whole: Part, log: Log, role: str) -> set[str]:
    table = as_table(whole.name, log)
    at = find_roles(replace(whole, content=log), table, RUN).get(role) if table else None
    return set() if table is None or at is None else set(table.texts(at).to_pylist())


def _flags(whole: Part, runs: Sequence[Log]) -> dict[str, Log]:
    """A flag or a grade on each result is its judgment."""
    graded = []
    for log in runs:
        part, table = replace(whole, content=log), as_table(whole.name, log)
        if table and has_grades(part, table):
            graded.append(log)
            ranks = {"rank", "score", "distance"} & set(find_roles(part, table, RUN))
            if len(runs) == 1 and not (ranks or log.is_ranking):
                return {}  # a list of judgments, and no ranking
    if not graded:
        return {}
    flags = Log()
    vars(flags).update(vars(graded[0]), is_ranking=False, of_results=True, lines=None)
    beside = {name: dict[str, list[Any]]() for name in graded[0].beside}
    for log in (log for log in graded if log.beside.keys() == beside.keys()):
        for at, (query, listed) in enumerate(log.items()):
            flags[query] = [*flags.get(query, []), *(listed or [])]
            for name, lists in beside.items():
                lists.setdefault(query, []).extend(log.beside[name][at] or [])
    flags.beside = {name: list(lists.values()) for name, lists in beside.items()}
    return {QRELS: flags}
