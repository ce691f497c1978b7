"""Which fields of a log's records hold the query, its results and the relevant documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..formatting import a_few, quoted
from ..notes import Remedy
from . import cells, limits
from .cells import is_prose
from .headers import (
    NO_FIELD,
    chosen_field,
    field_for,
    fields_for,
    has_header,
    id_field,
    key_field,
)
from .log_shapes import follow_pointers, join_columns, join_pairs
from .parts import Part
from .records import Fields, Records, fields_of, is_nested
from .table import Table, id_of, is_number, key_of

LOG_ROLES = ("query", "results", "relevant", "system")

_SAMPLE = 200
_WIDEST = 64


@dataclass
class LogFields:
    values: Fields
    query: str | None = None
    system: str | None = None
    results: list[str] = field(default_factory=list)  # each is a system
    relevant: str | None = None
    searched: str | None = None  # a list whose shape shows that a search returned it
    notes: dict[str, str] = field(default_factory=dict)  # on how a list was read

    @property
    def lists(self) -> list[str]:
        return [name for name, values in self.values.items() if is_nested(values)]

    @property
    def plain(self) -> list[str]:
        lists = self.lists
        return [name for name in self.values if name not in lists]

    @property
    def spare_lists(self) -> list[str]:
        return [name for name in self.lists if name not in (*self.results, self.relevant)]


def log_fields(whole: Part) -> LogFields | None:
    """The roles that were chosen, and the rest by their names. None if this is no log."""
    name, chosen = whole.name, dict(whole.read_options.columns)
    values = record_values(whole)
    if values is None:
        return None
    join_pairs(values)
    found = LogFields(values, searched=join_columns(values, chosen.get("results")))
    found.notes = follow_pointers(values, chosen)
    said = {
        r: chosen_field(name, values, chosen[r])
        for r in chosen
        if r in LOG_ROLES and r != "results"
    }
    free = [path for path in found.lists if path not in said.values()]
    if "results" in chosen:
        found.results = _chosen_results(name, values, chosen["results"])
    else:
        found.results = [found.searched] if found.searched else _known_results(values, free)
    plain = [path for path in found.plain if path not in (*found.results, *said.values())]
    found.relevant = said["relevant"] if "relevant" in said else _known_relevant(found, free, plain)
    if not (found.results or found.relevant):
        if "results" in chosen or not _has_unnamed_lists(found, whole):
            return None
        found.results = free if len(free) == 1 else []
    found.query = said["query"] if "query" in said else _key(values, plain)
    found.system = said["system"] if "system" in said else field_for("system", plain)
    if "results" not in chosen:
        stages = [path for path in fields_for("results", free) if path in found.spare_lists]
        found.results += [path for path in stages if _is_another_stage(found, path)]
    return found


def record_values(whole: Part) -> Fields | None:
    """Every field of some records, or of a table that has lists in its cells."""
    chosen = dict(whole.read_options.columns)
    lists = [*chosen.get("results", "").split(","), chosen.get("relevant", "")]
    if isinstance(whole.content, Records):
        values = fields_of(whole.name, whole.content.rows, lists)
    elif table := _table_with_lists(whole, [one for one in lists if one not in ("", NO_FIELD)]):
        values = _unpacked(whole.name, table, lists)
    else:
        return None
    plain = [path for path, column in values.items() if not is_nested(column)]
    joined = [one for one in lists if one in plain and "," not in chosen.get("results", "")]
    if "results" not in chosen and not field_for("doc", plain):
        joined += [one for one in fields_for("results", plain) if _is_joined(values[one])]
    for path in (*joined, *fields_for("relevant", plain), *fields_for("scores", plain)):
        if is_nested(values[path]):
            continue
        texts = [id_of(value) for value in values[path]]
        if cells.is_bracketed(texts):
            values[path] = [cells.unbracketed(f"{whole.name}, {path}", text) for text in texts]
        elif path in joined or _is_joined(texts):
            values[path] = cells.divided(texts, _separator(texts))
    return values


def _separator(texts: Sequence[str]) -> str | None:
    mark = cells.separator_of(texts)
    pieces = [piece for several in cells.divided(texts[:_SAMPLE], mark) for piece in several]
    in_sentences = (
        mark != "|" and any(" " in piece for piece in pieces) and is_prose(texts[:_SAMPLE])
    )
    return None if in_sentences else mark


def _is_joined(values: Sequence[Any]) -> bool:
    texts = [id_of(value) for value in values]
    return cells.is_bracketed(texts) or _separator(texts) is not None


def _table_with_lists(whole: Part, chosen: Sequence[str]) -> Table | None:
    table = whole.content
    if not isinstance(table, Table) or len(table) < 2 - bool(table.names):
        return None
    if not chosen and not 1 < table.width < _WIDEST:
        return None
    if has_header(whole, table):
        table = table.with_header(whole.name)
    elif not chosen:
        return None
    names = table.names or []
    head = dict(zip(names, zip(*table.head(_SAMPLE), strict=True), strict=False))
    per_result = field_for("doc", names) or "doc" in dict(whole.read_options.columns)
    named = [one for one in fields_for("relevant", names) if _names_documents(one)]
    named += [one for one in fields_for("results", names) if _is_joined(head[one])]
    bracketed = [one for one in names if cells.is_bracketed(head[one])]
    keyed = field_for("query", names) or "query" in dict(whole.read_options.columns)
    if any(field_for(role, bracketed) for role in ("results", "relevant")):
        return table
    return table if chosen or (not per_result and (named or (bracketed and keyed))) else None


def _unpacked(name: str, table: Table, whole: Sequence[str]) -> Fields:
    limits.check_items(name, len(table) * table.width)
    if table.widths is not None and table.widths.max() > sum(map(bool, table.names or "")) + 1 > 1:
        table.require_even(name)
    columns: Fields = {}
    for at in range(table.width):
        title = (table.names and table.names[at]) or str(at + 1)
        texts = columns[title] = table.texts(at).to_pylist()
        if cells.is_bracketed(texts):
            try:
                columns[title] = [
                    cells.unbracketed(f"{name}, {table.where(row, at)}", text)
                    for row, text in enumerate(texts)
                ]
            except InputError:
                if (
                    title in whole
                    or field_for("results", [title])
                    or field_for("relevant", [title])
                ):
                    raise
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return fields_of(name, rows, whole)


def _chosen_results(name: str, values: Fields, choice: str) -> list[str]:
    choices = [choice] if choice in values else choice.split(",")
    paths = [path for one in choices if (path := chosen_field(name, values, one.strip()))]
    if len(paths) > 1 and not any(is_nested(values[path]) for path in paths):  # top1,top2,top3
        columns = [[id_of(value) for value in values[path]] for path in paths]
        if not any(map(_is_joined, columns)):
            values[choice] = [[*filter(None, row)] for row in zip(*columns, strict=True)]
            return [choice]
        for path, texts in zip(paths, columns, strict=True):
            values[path] = cells.divided(texts, _separator(texts))
    return paths


def _known_results(values: Fields, lists: Sequence[str]) -> list[str]:
    """Ids go before the texts of the same results."""
    known = fields_for("results", lists)
    return sorted(known, key=lambda path: is_prose(sorted(_ids_in(values[path]))[:_SAMPLE]))[:1]


def _known_relevant(found: LogFields, lists: Sequence[str], plain: Sequence[str]) -> str | None:
    """One plain value may as well be the answer's text, so it must look like a document."""
    ranked = _ids_in(found.values[found.results[0]]) if found.results else set()
    known = [path for path in fields_for("relevant", [*lists, *plain]) if path not in found.results]
    met = [path for path in known if ranked & _ids_in(found.values[path])]
    per_result = not found.results and field_for("doc", plain)
    named = [p for p in known if p in lists or (_names_documents(p) and not per_result)]
    return next(
        (path for path in (*met, *named) if path in named or not _is_flag(found, path)), None
    )


def _is_flag(found: LogFields, path: str) -> bool:
    return {id_of(value).lower() for value in found.values[path]} <= {"0", "1", "true", "false"}


def _names_documents(path: str) -> bool:
    return any(word in key_of(path) for word in ("id", "doc", "chunk", "source", "passage", "file"))


def _has_unnamed_lists(found: LogFields, whole: Part) -> bool:
    """True for lists of ids or of records, as against vectors, labels and the tags of a text."""
    lists, plain = found.lists, found.plain
    if any(field_for(role, lists) for role in ("vector", "label")):
        return False
    values = [value for path in lists for value in found.values[path][:9]]
    firsts = [next(iter(value)) for value in values if value and is_nested([value])]
    if any(isinstance(first, Mapping) for first in firsts):
        return not (field_for("doc", plain) and field_for("query", plain))
    if field_for("doc", plain) or "doc" in dict(whole.read_options.columns):
        return False
    of_texts = field_for("text", plain) and not field_for("query", plain)
    ids = [
        one
        for one in firsts
        if not (isinstance(one, float) or ("." in str(one) and is_number(str(one))))
    ]
    return bool(ids) and not of_texts and (len(lists) > 1 or key_field(plain) is not None)


def _key(values: Fields, plain: Sequence[str]) -> str | None:
    """A name or a path that repeats is not the query's own."""
    key, query = key_field(plain), field_for("query", plain)
    if key and query and "id" not in key_of(key):
        return key if len(set(map(id_of, values[key]))) == len(values[key]) else query
    return key


def _ids_in(column: Sequence[Any]) -> set[str]:
    """Of the first records. A record in a list with no known id stands for all its texts."""
    ids: set[str] = set()
    for value in column[:_SAMPLE]:
        for item in value if isinstance(value, list | tuple | Mapping) else [value]:
            if isinstance(item, Mapping):
                key = id_field([str(k) for k, v in item.items() if v is not None])
                ids.update(
                    [id_of(item.get(key))]
                    if key
                    else (v for v in item.values() if isinstance(v, str))
                )
            else:
                ids.add(id_of(item[0] if isinstance(item, list | tuple) and item else item))
    return ids - {""}


def _shares_documents(found: LogFields, path: str) -> bool:
    known = next(iter(found.results), found.relevant or "")
    pairs = zip(found.values[known][:_SAMPLE], found.values[path], strict=False)
    return any(_ids_in([ranked]) & _ids_in([other]) for ranked, other in pairs)


def _is_another_stage(found: LogFields, path: str) -> bool:
    if found.values[path] == found.values[found.results[0]]:
        return "rerank" in key_of(path)
    return ("rerank" in key_of(path) and not field_for("texts", [path])) or _shares_documents(
        found, path
    )


def check_log(whole: Part, found: LogFields) -> None:
    """Ask about whatever is missing, and about any unused field that could change the number."""
    name, chosen = whole.name, dict(whole.read_options.columns)
    if not (found.results or found.relevant):
        lists = sorted(found.lists, key=lambda path: -_items(found.values[path]))
        guess = dict(zip(("results", "relevant"), lists, strict=False))
        if found.query is None:
            guess = {"query": _likely_query(found)} | guess
        raise InputError(
            f"{name} has lists under {a_few(found.lists, 12)}, and none is known as the results. "
            "If this is right, ",
            Remedy("columns", guess, name),
            ".",
        )
    if found.query is None and "query" not in chosen:
        raise InputError(
            f"{name} has no field that is known as the query: it has {a_few(found.values, 12)}. "
            "Name one query_id, or ",
            Remedy("columns", {"query": _likely_query(found)}, name),
            ".",
        )
    if found.relevant and not found.results and "results" not in chosen:
        for path in (one for one in found.spare_lists if _shares_documents(found, one)):
            raise InputError(
                f"{name} has no field that is known as the results. If they are {quoted(path)}, ",
                Remedy("columns", {"results": path}, name),
                ". If it holds only judgments, ",
                Remedy("columns", {"results": NO_FIELD}, name),
                ".",
            )
    if not found.results or ("results" in chosen and (found.relevant or "relevant" in chosen)):
        return
    for path in found.spare_lists:
        describes = any(field_for(role, [path]) for role in ("relevant", "scores", "texts"))
        same = found.values[path] == found.values[found.results[0]]
        if not (describes or same or path in chosen.values()) and _shares_documents(found, path):
            ranked = ",".join(found.results)
            raise InputError(
                f"{name} lists some of the same documents under {ranked} and under "
                f"{quoted(path)}. If those are the relevant ones, ",
                Remedy("columns", {"results": ranked, "relevant": path}, name),
                ". If they are another ranking, ",
                Remedy("columns", _settled(found, f"{ranked},{path}"), name),
                ". To leave them out, ",
                Remedy("columns", _settled(found, ranked), name),
                ".",
            )


def _settled(found: LogFields, results: str) -> dict[str, str]:
    return {"results": results} | ({} if found.relevant else {"relevant": NO_FIELD})


def _items(column: Sequence[Any]) -> int:
    return sum(len(value) for value in column if isinstance(value, list | tuple | Mapping))


def _likely_query(found: LogFields) -> str:
    """The field that best tells the records apart; without any, they are numbered."""
    plain = [path for path in found.plain if path != found.relevant]
    return max(plain, key=lambda p: len(set(map(id_of, found.values[p]))), default=NO_FIELD)
