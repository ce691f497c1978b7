"""Each system's answer score and latency for each query: from tables, or from RAG logs."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ..errors import InputError
from ..formatting import preview_list, quoted
from .fields import chosen_fields, field_for
from .parts import Part
from .table import id_of, is_number, key_of
from .texts import read_fields

# Latencies are compared across systems, so those that name their unit are all made milliseconds.
_IN_SECONDS = re.compile(r"latency(s|sec|seconds)")


def has_answers(part: Part, is_log: bool = True) -> bool:
    """False for a log or a table that has latencies at most."""
    fields = read_fields(part).columns
    has_bare_score = not is_log and field_for("score", fields) is not None
    return has_bare_score or _field(part, fields, "answer_score") is not None


def has_latency(part: Part) -> bool:
    return _field(part, read_fields(part).columns, "latency") is not None


def _field(part: Part, fields: Iterable[str], role: str) -> str | None:
    if role not in part.chosen:
        return field_for(role, fields)
    return next(iter(chosen_fields(part.name, list(fields), part.chosen[role])), None)


def read_answers(
    tables: Sequence[Part], logs: Mapping[str, Part], systems: Sequence[str]
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Return the columns ``answer`` and ``latency`` by query, of each system that has answers."""
    both, notes = _read(tables, logs, systems)
    by_system = {name: table for name, table in both.items() if table["answer"].notna().any()}
    if not by_system:
        raise InputError(
            " ".join([*notes, f"There are no answer scores for {preview_list(systems, 12)}."])
            + " Give a table with the columns query_id, system and answer_score."
        )
    if without := [name for name in systems if name not in by_system]:
        notes.append(f"There are no answer scores for {preview_list(without, 12)}.")
    return by_system, notes


def read_latencies(
    tables: Sequence[Part], logs: Mapping[str, Part], systems: Sequence[str]
) -> dict[str, "pd.Series[float]"]:
    """Return the milliseconds by query, of each system that has any."""
    timed = {name: log for name, log in logs.items() if has_latency(log)}
    both = _read([*filter(has_latency, tables)], timed, systems)[0]
    latencies = {name: table["latency"].dropna() for name, table in both.items()}
    return {name: times for name, times in latencies.items() if len(times)}


def _read(
    tables: Sequence[Part], logs: Mapping[str, Part], systems: Sequence[str]
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """A table's values go before those of a log."""
    by_system = {
        name: _scores(log, read_fields(log), is_log=True)
        for name, log in logs.items()
        if has_answers(log) or has_latency(log)
    }
    notes = []

    def take(name: str, scores: pd.DataFrame) -> None:
        earlier = by_system.get(name)
        by_system[name] = scores if earlier is None else scores.combine_first(earlier)

    for part in tables:
        fields = read_fields(part)
        if (column := _field(part, fields.columns, "system")) is None:
            take(_owner(part, systems), _scores(part, fields))
            continue
        by_key = {key_of(name): name for name in systems}
        for label, rows in fields.groupby(fields[column].fillna("").map(id_of), sort=False):
            name = str(label) if label in systems else by_key.get(key_of(str(label)))
            if name is None:
                notes.append(f"{part.name}: {quoted(label)} is none of the systems.")
            else:
                take(name, _scores(part, rows))
    return {name: by_system[name] for name in systems if name in by_system}, notes


def _owner(part: Part, systems: Sequence[str]) -> str:
    named = [name for name in systems if key_of(name) in key_of(part.name.rsplit("/", 1)[-1])]
    if not named and len(systems) > 1:
        raise InputError(
            f"{part.name} does not say whose answers it holds. Add a column named system, with "
            f"{preview_list(systems, 12)}."
        )
    return max(named or systems, key=len)


def _scores(part: Part, fields: pd.DataFrame, is_log: bool = False) -> pd.DataFrame:
    answer = _field(part, fields.columns, "answer_score")
    if not is_log:
        answer = answer or field_for("score", fields.columns)
    latency = _field(part, fields.columns, "latency")
    for column, name in ((fields.index.name, "query_id"), (answer or latency, "answer_score")):
        if column is None:
            raise InputError(
                f"{part.name} has no column named {name}: it has {preview_list(fields, 12)}."
            )
    if not fields.index.is_unique:
        twice = quoted(fields.index[fields.index.duplicated()][0])
        raise InputError(f"{part.name} has two rows for the query {twice} and one system.")
    scores = pd.DataFrame({"answer": _numbers(part, fields, answer)}, fields.index)
    unit = 1000 if _IN_SECONDS.fullmatch(key_of((latency or "").rpartition(".")[2])) else 1
    return scores.assign(latency=_numbers(part, fields, latency) * unit)


def _numbers(part: Part, fields: pd.DataFrame, column: str | None) -> "pd.Series[float]":
    values = pd.Series(np.nan, fields.index) if column is None else fields[column]
    filled = values.dropna()
    if values.dtype.kind == "f" or filled.empty:
        odd = filled[np.isinf(filled.astype(float))]
    else:
        odd = filled[~filled.map(is_number).astype(bool)]
        grouped = filled[filled.str.contains(r"[.,]\d{3}$")]
        odd = next(cells for cells in (odd, grouped, filled) if len(cells))
    if len(odd):
        raise InputError(
            f"{part.name} holds {quoted(odd.iloc[0])} as the {column} of the query "
            f"{quoted(odd.index[0])}, where a number belongs."
        )
    return values.astype(float)
