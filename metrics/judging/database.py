"""The file of judging sets. Each is made as format 1, and then takes every later step."""

import sqlite3
from typing import Any

from ..home import Database
from .prompt import CUT, is_bare, looks_finished

_OF_A_SET = "set_id TEXT NOT NULL REFERENCES sets ON DELETE CASCADE"

_FORMAT_1 = (
    "CREATE TABLE sets (id TEXT PRIMARY KEY, depth INTEGER NOT NULL, conventions TEXT NOT NULL,"
    " fingerprint TEXT UNIQUE, created TEXT DEFAULT CURRENT_TIMESTAMP)",
    f"CREATE TABLE pool ({_OF_A_SET}, query_id TEXT, doc_id TEXT)",
    f"CREATE TABLE qrels ({_OF_A_SET}, query_id TEXT, doc_id TEXT, grade REAL)",
    f"CREATE TABLE tops ({_OF_A_SET}, system TEXT, query_id TEXT, doc_id TEXT, rank INTEGER)",
    f"CREATE TABLE captions ({_OF_A_SET}, side TEXT, id TEXT, text TEXT, picture TEXT)",
    f"CREATE TABLE judgments (number INTEGER PRIMARY KEY, {_OF_A_SET}, place INTEGER NOT NULL,"
    " grade REAL, source TEXT NOT NULL, model TEXT, prompt TEXT, reply TEXT,"
    " undone INTEGER NOT NULL DEFAULT 0, created TEXT DEFAULT CURRENT_TIMESTAMP)",
    *(
        f"CREATE INDEX {table}_by_set ON {table} (set_id)"
        for table in ("pool", "qrels", "tops", "captions", "judgments")
    ),
)

_FORMAT_2 = (
    "ALTER TABLE sets ADD COLUMN name TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE sets ADD COLUMN notes TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE judgments ADD COLUMN judge TEXT",
    "ALTER TABLE judgments ADD COLUMN fault TEXT",  # why a model's reply is no grade
    "ALTER TABLE judgments ADD COLUMN tokens INTEGER",  # the most that the reply could have had
    "ALTER TABLE judgments ADD COLUMN reusable INTEGER NOT NULL DEFAULT 0",
    f"CREATE TABLE judges ({_OF_A_SET}, judge TEXT NOT NULL, name TEXT NOT NULL DEFAULT '',"
    " place INTEGER, until REAL, PRIMARY KEY (set_id, judge))",  # with the pair that each holds
    f"CREATE TABLE model_runs ({_OF_A_SET} PRIMARY KEY, owner TEXT NOT NULL, beat REAL NOT NULL,"
    " done INTEGER NOT NULL DEFAULT 0, pairs INTEGER NOT NULL, notes TEXT NOT NULL DEFAULT '[]',"
    " stopping INTEGER NOT NULL DEFAULT 0, ended INTEGER NOT NULL DEFAULT 0)",
    # Format 1 did not keep why a reply ended, so only its words can tell whether it was cut off.
    "UPDATE judgments SET reusable = is_bare(reply) WHERE reply IS NOT NULL",
    f"UPDATE judgments SET fault = '{CUT}' WHERE reply IS NOT NULL AND grade IS NOT NULL"
    " AND NOT looks_finished(coalesce(reply, ''))",
)

_FORMAT_3 = (
    "ALTER TABLE sets ADD COLUMN owner TEXT",  # the browser that made it, if one did
    "ALTER TABLE judgments ADD COLUMN address TEXT",  # of the server that a model's reply came from
    "ALTER TABLE judges ADD COLUMN seen REAL",  # when that browser last opened the set
    "ALTER TABLE judges ADD COLUMN runs TEXT",  # the link to what it then had on the Runs page
    "UPDATE judges SET seen = until",
)

DATABASE = Database("judgments", (_FORMAT_1, _FORMAT_2, _FORMAT_3), (is_bare, looks_finished))

location, exists, transaction = DATABASE.location, DATABASE.exists, DATABASE.transaction


def insert(
    database: sqlite3.Connection, table: str, columns: list[str], rows: list[tuple[Any, ...]]
) -> None:
    marks = ", ".join("?" * len(columns))
    database.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)


def select(database: sqlite3.Connection, table: str, columns: list[str], key: str) -> list[Any]:
    """Return the rows of one set, the oldest first."""
    query = f"SELECT {', '.join(columns)} FROM {table} WHERE set_id = ? ORDER BY rowid"
    return database.execute(query, [key]).fetchall()
