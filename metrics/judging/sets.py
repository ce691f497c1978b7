"""A judging set: a pool, all that is needed to grade and score it, and its judgments."""

import hashlib
import json
import secrets
import sqlite3
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..analysis.pooled_runs import PAIR, PooledRuns
from ..conventions import Conventions
from ..errors import InputError
from ..inputs.captions import Caption, Captions, find
from ..io.texts import Texts
from ..lazy import lazy
from .database import location, transaction
from .scale import Step, scale_to

USER, AUDIT, MODEL = "user", "audit", "model"

_COLUMNS = {
    "pool": PAIR,
    "qrels": [*PAIR, "grade"],
    "tops": ["system", *PAIR, "rank"],
    "captions": ["side", "id", "text", "picture"],
}
_GONE = "This server has no judging set with that id. It was deleted, or the link is cut short."


def with_texts(pool: pd.DataFrame, captions: Captions) -> pd.DataFrame:
    """The pool as a form to fill in elsewhere: an empty grade, and each text on one line."""
    form = pool.assign(grade="")
    for side, corpora in zip(PAIR, (captions.rows, captions.columns), strict=True):
        found = find([s for s in corpora if isinstance(s, Texts)], pool[side].tolist())
        form[side.replace("_id", "_text")] = [" ".join((text or "").split()) for text, _ in found]
    return form


@dataclass(frozen=True, eq=False)
class JudgingSet:
    id: str  # whoever knows it can open the set
    pool: pd.DataFrame  # a pair goes by its place in here
    pooled_runs: PooledRuns
    captions: dict[tuple[str, str], Caption]  # by the column and the id

    @classmethod
    def create(
        cls, pool: pd.DataFrame, pooled_runs: PooledRuns, captions: Captions, resume: bool = False
    ) -> "JudgingSet":
        """With ``resume``, the same inputs lead to the set that they made before."""
        shown = [
            (side, name, *caption)
            for side, corpora in zip(PAIR, (captions.rows, captions.columns), strict=True)
            for names in [pool[side].unique().tolist()]
            for name, caption in zip(names, find(corpora, names), strict=True)
            if any(caption)
        ]
        frames = {"pool": pool, "qrels": pooled_runs.qrels, "tops": pooled_runs.tops}
        rows = {name: _rows(frame[_COLUMNS[name]]) for name, frame in frames.items()}
        rows["captions"] = shown
        settings = pooled_runs.depth, json.dumps(pooled_runs.conventions.spelled())
        fingerprint = (
            hashlib.sha256(repr((rows, settings)).encode()).hexdigest() if resume else None
        )
        with transaction() as database:
            query = "SELECT id FROM sets WHERE fingerprint = ?"
            (key,) = database.execute(query, [fingerprint]).fetchone() or [None]
            if key is None:
                key = secrets.token_urlsafe(18)
                columns = ["id", "depth", "conventions", "fingerprint"]
                _insert(database, "sets", columns, [(key, *settings, fingerprint)])
                for name, columns in _COLUMNS.items():
                    _insert(database, name, ["set_id", *columns], [(key, *r) for r in rows[name]])
        return cls.open(key)

    @classmethod
    def open(cls, key: str) -> "JudgingSet":
        if not location().exists():
            raise InputError(_GONE)
        with transaction() as database:
            depth, spelled = _settings(database, key)
            tables = {name: _select(database, name, cols, key) for name, cols in _COLUMNS.items()}
        frames = {name: pd.DataFrame(tables[name], columns=_COLUMNS[name]) for name in tables}
        conventions = Conventions().changed(json.loads(spelled))
        pooled_runs = PooledRuns(frames["tops"], frames["qrels"], depth, conventions)
        captions = {(side, name): Caption(*shown) for side, name, *shown in tables["captions"]}
        return cls(key, frames["pool"], pooled_runs, captions)

    def delete(self) -> None:
        with transaction() as database:
            database.execute("DELETE FROM sets WHERE id = ?", [self.id])

    @lazy
    def scale(self) -> list[Step]:
        return scale_to(self.pooled_runs.top_grade)

    def pair(self, place: int) -> list[tuple[str, Caption]]:
        """The id and the caption of the query, and of the document."""
        names = ((side, self.pool[side].iat[place]) for side in PAIR)
        return [
            (str(name), self.captions.get((side, str(name)), Caption())) for side, name in names
        ]

    def record(self, place: int, grade: float | None, source: str, **details: str) -> int:
        """Returns the judgment's number. No grade is a skip, or a reply that could not be read."""
        values = {"set_id": self.id, "place": place, "grade": grade, "source": source, **details}
        with transaction() as database:
            _settings(database, self.id)
            _insert(database, "judgments", list(values), [tuple(values.values())])
            return int(database.execute("SELECT last_insert_rowid()").fetchone()[0])

    def undo(self, number: int) -> None:
        with transaction() as database:
            query = "UPDATE judgments SET undone = 1 WHERE set_id = ? AND number = ?"
            database.execute(query, [self.id, number])

    def history(self) -> pd.DataFrame:
        """The judgments that were not undone, the oldest first."""
        columns = ["number", "place", "grade", "source", "model", "undone"]
        with transaction() as database:
            _settings(database, self.id)
            rows = _select(database, "judgments", columns, self.id)
        table = pd.DataFrame(rows, columns=columns).astype({"place": int, "grade": float})
        return table[table["undone"] == 0]


def _rows(frame: pd.DataFrame) -> list[tuple[Any, ...]]:
    return list(frame.astype(object).where(frame.notna(), None).itertuples(False, None))


def _settings(database: sqlite3.Connection, key: str) -> tuple[int, str]:
    found = database.execute("SELECT depth, conventions FROM sets WHERE id = ?", [key]).fetchone()
    if found is None:
        raise InputError(_GONE)
    return found[0], found[1]


def _insert(
    database: sqlite3.Connection, table: str, columns: list[str], rows: list[tuple[Any, ...]]
) -> None:
    marks = ", ".join("?" * len(columns))
    database.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)


def _select(database: sqlite3.Connection, table: str, columns: list[str], key: str) -> list[Any]:
    query = f"SELECT {', '.join(columns)} FROM {table} WHERE set_id = ? ORDER BY rowid"
    return database.execute(query, [key]).fetchall()
