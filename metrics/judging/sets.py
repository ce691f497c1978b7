"""A judging set: a pool, all that is needed to grade and score it, and its judgments."""

import hashlib
import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import msgspec
import pandas as pd

from ..analysis.pooling import PAIR, PooledRuns
from ..conventions import Conventions
from ..errors import InputError
from ..inputs.captions import Caption, Captions, find
from ..lazy import lazy
from .database import exists, insert, select, transaction
from .endpoint import Endpoint
from .scale import Step, scale_to

# Where a judgment comes from. A review settles a pair that people graded differently.
USER = "user"
AUDIT = "audit"
REVIEW = "review"
MODEL = "model"

Shown = dict[tuple[str, str], Caption]  # by the column and the id

_COLUMNS = {
    "pool": PAIR,
    "qrels": [*PAIR, "grade"],
    "tops": ["system", *PAIR, "rank"],
    "captions": ["side", "id", "text", "picture"],
}
_HISTORY = [
    "number",
    "place",
    "grade",
    "source",
    "judge",
    "model",
    "address",
    "fault",
    "tokens",
    "undone",
]
_GONE = "This server has no judging set with that id. It was deleted, or the link is cut short."


def captions_of(pool: pd.DataFrame, captions: Captions) -> Shown:
    return {
        (side, name): caption
        for side, corpora in zip(PAIR, (captions.rows, captions.columns), strict=True)
        for names in [pool[side].unique().tolist()]
        for name, caption in zip(names, find(corpora, names), strict=True)
    }


@dataclass(frozen=True, eq=False)
class JudgingSet:
    id: str  # whoever knows it can open the set; empty until it is stored
    pool: pd.DataFrame  # a pair goes by its place in here
    pooled_runs: PooledRuns
    captions: Shown
    owner: str | None = None  # the browser that made it

    @classmethod
    def planned(
        cls, pool: pd.DataFrame, pooled_runs: PooledRuns, captions: Captions, model: Endpoint
    ) -> "JudgingSet":
        """Return the set that :meth:`create` would go on with, or else one that is not stored."""
        draft = cls("", pool.reset_index(drop=True), pooled_runs, captions_of(pool, captions))
        if not exists():
            return draft
        with transaction() as database:
            key = _made_before(database, draft._rows(), draft._settings(), model)
        return cls.open(key) if key else draft

    @classmethod
    def create(
        cls,
        pool: pd.DataFrame,
        pooled_runs: PooledRuns,
        captions: Captions,
        owner: str | None = None,
        model: Endpoint | None = None,
    ) -> "JudgingSet":
        """For one ``model``, the same inputs lead to their earlier set, under these conventions."""
        draft = cls("", pool, pooled_runs, captions_of(pool, captions))
        rows = draft._rows()
        settings = draft._settings()
        fingerprint = model and _fingerprint(rows, (*settings, model.model, model.place))
        with transaction() as database:
            if key := model and _made_before(database, rows, settings, model):
                query = "UPDATE sets SET conventions = ?, fingerprint = ? WHERE id = ?"
                database.execute(query, [settings[1], fingerprint, key])
            else:
                key = secrets.token_urlsafe(18)
                columns = ["id", "depth", "conventions", "fingerprint", "owner"]
                insert(database, "sets", columns, [(key, *settings, fingerprint, owner)])
                for name, columns in _COLUMNS.items():
                    insert(database, name, ["set_id", *columns], [(key, *r) for r in rows[name]])
        return cls.open(key)

    @classmethod
    def open(cls, key: str) -> "JudgingSet":
        if not exists():
            raise InputError(_GONE)
        with transaction() as database:
            depth, spelled, owner = _row_of(database, key)
            tables = {name: select(database, name, cols, key) for name, cols in _COLUMNS.items()}
        frames = {name: pd.DataFrame(tables[name], columns=_COLUMNS[name]) for name in tables}
        try:
            conventions = Conventions().changed(msgspec.json.decode(spelled, type=dict[str, str]))
        except msgspec.DecodeError as error:
            raise InputError(f"The row {key} of the table sets is damaged: {error}.") from error
        pooled_runs = PooledRuns(frames["tops"], frames["qrels"], depth, conventions)
        captions = {(side, name): Caption(*shown) for side, name, *shown in tables["captions"]}
        return cls(key, frames["pool"], pooled_runs, captions, owner)

    def _rows(self) -> dict[str, list[tuple[Any, ...]]]:
        """Return the set's rows, by table."""
        frames = {"pool": self.pool, "qrels": self.pooled_runs.qrels, "tops": self.pooled_runs.tops}
        rows = {name: _tuples(frame[_COLUMNS[name]]) for name, frame in frames.items()}
        shown = [(*key, *caption) for key, caption in self.captions.items() if any(caption)]
        return rows | {"captions": shown}

    def _settings(self) -> tuple[int, str]:
        return self.pooled_runs.depth, json.dumps(self.pooled_runs.conventions.spelled())

    @lazy
    def scale(self) -> list[Step]:
        return scale_to(self.pooled_runs.top_grade)

    def pair(self, place: int) -> list[tuple[str, Caption]]:
        """Return the id and the caption of the query, and of the document."""
        names = ((side, self.pool[side].iat[place]) for side in PAIR)
        return [
            (str(name), self.captions.get((side, str(name)), Caption())) for side, name in names
        ]

    @contextmanager
    def stored(self) -> Iterator[sqlite3.Connection]:
        """Yield a transaction in which the set is known to exist."""
        with transaction() as database:
            _row_of(database, self.id)
            yield database

    def record(self, place: int, grade: float | None, source: str, **details: object) -> None:
        """No grade is a skip, or a reply that gave none."""
        with self.stored() as database:
            self.append(database, [(place, grade)], source=source, **details)

    def append(
        self,
        database: sqlite3.Connection,
        grades: Iterable[tuple[int, float | None]],
        **details: object,
    ) -> None:
        """Add grades, by place, that share their other columns."""
        rows = [(self.id, *grade, *details.values()) for grade in grades]
        insert(database, "judgments", ["set_id", "place", "grade", *details], rows)

    def history(self) -> pd.DataFrame:
        """Return the judgments that were not undone, the oldest first, with each judge's name."""
        rows, judges = [], []
        if self.id:
            with self.stored() as database:
                rows = select(database, "judgments", _HISTORY, self.id)
                judges = select(database, "judges", ["judge", "name"], self.id)
        table = pd.DataFrame(rows, columns=_HISTORY)
        table = table.astype({"number": int, "place": int, "grade": float, "tokens": float})
        table["grade"] = table["grade"].where(table["fault"].isna())
        names = {judge: name or f"Judge {n}" for n, (judge, name) in enumerate(judges, 1)}
        table["graded_by"] = table["judge"].map(names).astype("string").fillna("")
        return table[table["undone"] == 0]


def delete_set(key: str, browser: str) -> None:
    """One that no browser made, or not a known one, is anyone's to delete."""
    with transaction() as database:
        if _row_of(database, key)[2] not in (None, browser):
            raise InputError("Only the browser that made a set can delete it.")
        database.execute("DELETE FROM sets WHERE id = ?", [key])


def _fingerprint(rows: object, settings: tuple[object, ...]) -> str:
    return hashlib.sha256(repr((rows, settings)).encode()).hexdigest()


def _made_before(
    database: sqlite3.Connection, rows: object, settings: tuple[int, str], model: Endpoint
) -> str | None:
    """Return the id of this model's set with these rows. Its grades hold under any conventions."""
    stored = database.execute(
        "SELECT id, fingerprint, depth, conventions FROM sets WHERE fingerprint IS NOT NULL"
        " ORDER BY (depth, conventions) != (?, ?), rowid DESC",
        settings,
    ).fetchall()
    fingerprint_of = cache(partial(_fingerprint, rows))
    others = "SELECT 1 FROM judgments WHERE set_id = ? AND model != ?"
    for key, fingerprint, *contents in stored:
        if fingerprint == fingerprint_of((*contents, model.model, model.place)):
            return str(key)
        # Before format 3, a fingerprint left out the model.
        is_older = fingerprint == fingerprint_of(tuple(contents))
        if is_older and not database.execute(others, [key, model.model]).fetchone():
            return str(key)
    return None


def _tuples(frame: pd.DataFrame) -> list[tuple[Any, ...]]:
    return list(frame.astype(object).where(frame.notna(), None).itertuples(False, None))


def _row_of(database: sqlite3.Connection, key: str) -> tuple[int, str, str | None]:
    query = "SELECT depth, conventions, owner FROM sets WHERE id = ?"
    if (row := database.execute(query, [key]).fetchone()) is None:
        raise InputError(_GONE)
    return row[0], str(row[1]), row[2]
