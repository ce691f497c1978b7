"""A judging set: a pool, all that is needed to grade and score it, and its judgments."""

import hashlib
import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..analysis.pooled_runs import PAIR, PooledRuns
from ..conventions import Conventions
from ..errors import InputError
from ..inputs.captions import Caption, Captions, find
from ..lazy import lazy
from .database import exists, insert, select, transaction
from .scale import Step, scale_to

# Where a judgment comes from. A review settles a pair that people graded differently.
USER, AUDIT, REVIEW, MODEL = "user", "audit", "review", "model"

Shown = dict[tuple[str, str], Caption]  # by the column and the id

_COLUMNS = {
    "pool": PAIR,
    "qrels": [*PAIR, "grade"],
    "tops": ["system", *PAIR, "rank"],
    "captions": ["side", "id", "text", "picture"],
}
_HISTORY = ["number", "place", "grade", "source", "judge", "model", "fault", "tokens", "undone"]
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
    id: str  # whoever knows it can open the set
    pool: pd.DataFrame  # a pair goes by its place in here
    pooled_runs: PooledRuns
    captions: Shown

    @classmethod
    def create(
        cls, pool: pd.DataFrame, pooled_runs: PooledRuns, captions: Captions, resume: bool = False
    ) -> "JudgingSet":
        """With ``resume``, the same inputs lead to their earlier set, under these conventions."""
        frames = {"pool": pool, "qrels": pooled_runs.qrels, "tops": pooled_runs.tops}
        rows = {name: _rows(frame[_COLUMNS[name]]) for name, frame in frames.items()}
        shown = captions_of(pool, captions)
        rows["captions"] = [(*key, *caption) for key, caption in shown.items() if any(caption)]
        settings = pooled_runs.depth, json.dumps(pooled_runs.conventions.spelled())
        fingerprint = _fingerprint(rows, settings) if resume else None
        with transaction() as database:
            if key := resume and _made_before(database, rows, fingerprint):
                query = "UPDATE sets SET conventions = ?, fingerprint = ? WHERE id = ?"
                database.execute(query, [settings[1], fingerprint, key])
            else:
                key = secrets.token_urlsafe(18)
                columns = ["id", "depth", "conventions", "fingerprint"]
                insert(database, "sets", columns, [(key, *settings, fingerprint)])
                for name, columns in _COLUMNS.items():
                    insert(database, name, ["set_id", *columns], [(key, *r) for r in rows[name]])
        return cls.open(key)

    @classmethod
    def open(cls, key: str) -> "JudgingSet":
        if not exists():
            raise InputError(_GONE)
        with transaction() as database:
            depth, spelled = _settings(database, key)
            tables = {name: select(database, name, cols, key) for name, cols in _COLUMNS.items()}
        frames = {name: pd.DataFrame(tables[name], columns=_COLUMNS[name]) for name in tables}
        conventions = Conventions().changed(json.loads(spelled))
        pooled_runs = PooledRuns(frames["tops"], frames["qrels"], depth, conventions)
        captions = {(side, name): Caption(*shown) for side, name, *shown in tables["captions"]}
        return cls(key, frames["pool"], pooled_runs, captions)

    def delete(self) -> None:
        delete_set(self.id)

    @lazy
    def scale(self) -> list[Step]:
        return scale_to(self.pooled_runs.top_grade)

    def pair(self, place: int) -> list[tuple[str, Caption]]:
        """The id and the caption of the query, and of the document."""
        names = ((side, self.pool[side].iat[place]) for side in PAIR)
        return [
            (str(name), self.captions.get((side, str(name)), Caption())) for side, name in names
        ]

    @contextmanager
    def stored(self) -> Iterator[sqlite3.Connection]:
        """A transaction in which the set is known to exist."""
        with transaction() as database:
            _settings(database, self.id)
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
        rows = [(self.id, *one, *details.values()) for one in grades]
        insert(database, "judgments", ["set_id", "place", "grade", *details], rows)

    def history(self) -> pd.DataFrame:
        """The judgments that were not undone, the oldest first, with the name of each judge."""
        with self.stored() as database:
            rows = select(database, "judgments", _HISTORY, self.id)
            judges = select(database, "judges", ["judge", "name"], self.id)
        table = pd.DataFrame(rows, columns=_HISTORY)
        table = table.astype({"number": int, "place": int, "grade": float, "tokens": float})
        table["grade"] = table["grade"].where(table["fault"].isna())
        names = {judge: name or f"Judge {n}" for n, (judge, name) in enumerate(judges, 1)}
        table["graded_by"] = table["judge"].map(names).astype("string").fillna("")
        return table[table["undone"] == 0]


def delete_set(key: str) -> None:
    with transaction() as database:
        database.execute("DELETE FROM sets WHERE id = ?", [key])


def _fingerprint(rows: object, settings: tuple[int, str]) -> str:
    return hashlib.sha256(repr((rows, settings)).encode()).hexdigest()


def _made_before(database: sqlite3.Connection, rows: object, fingerprint: str | None) -> str | None:
    """The id of a set with these rows. Its grades hold whatever its conventions were."""
    stored = database.execute(
        "SELECT id, depth, conventions, fingerprint FROM sets WHERE fingerprint IS NOT NULL"
        " ORDER BY fingerprint != ?, rowid DESC",
        [fingerprint],
    ).fetchall()
    now = {settings: _fingerprint(rows, settings) for settings in {row[1:3] for row in stored}}
    return next((row[0] for row in stored if now[row[1:3]] == row[3]), None)


def _rows(frame: pd.DataFrame) -> list[tuple[Any, ...]]:
    return list(frame.astype(object).where(frame.notna(), None).itertuples(False, None))


def _settings(database: sqlite3.Connection, key: str) -> tuple[int, str]:
    found = database.execute("SELECT depth, conventions FROM sets WHERE id = ?", [key]).fetchone()
    if found is None:
        raise InputError(_GONE)
    return found[0], found[1]
