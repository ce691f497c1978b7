"""The one file that a server writes. docs/judging.md says where it is, and what it holds."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from ..errors import InputError

FORMAT = 1

_BUSY_SECONDS = 30
_OF_A_SET = "set_id TEXT NOT NULL REFERENCES sets ON DELETE CASCADE"
_SCHEMA = (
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
    f"PRAGMA user_version = {FORMAT}",
)


def location() -> Path:
    home = os.environ.get("RANKSCOPE_HOME") or click.get_app_dir("rankscope")
    return Path(home) / "judgments.sqlite3"


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """When the block ends, its changes are on the disk."""
    path = location()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():  # closing any handle of the file would drop other threads' locks
            path.touch(0o600)
        with closing(
            sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        ) as database:
            for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL"):
                database.execute(f"PRAGMA {pragma}")
            with database:
                database.execute("BEGIN IMMEDIATE")
                _prepare(database)
                yield database
    except (OSError, sqlite3.DatabaseError) as error:
        raise InputError(
            f"The judgments cannot be kept in {path}: {error}. To use another folder, set "
            "RANKSCOPE_HOME."
        ) from error


def _prepare(database: sqlite3.Connection) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise InputError(
            f"The judgments database has format {version}, and this Rankscope reads up to "
            f"{FORMAT}. Open it with a newer one."
        )
    for statement in () if version else _SCHEMA:
        database.execute(statement)
