"""The file of judging sets. docs/judging.md says where it is, and what it holds."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click

from ..errors import InputError
from .schema import bring_up_to_date

_BUSY_SECONDS = 30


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
                bring_up_to_date(database)
                yield database
    except (OSError, sqlite3.DatabaseError) as error:
        raise InputError(
            f"The judgments cannot be kept in {path}: {error}. To use another folder, set "
            "RANKSCOPE_HOME."
        ) from error


def insert(
    database: sqlite3.Connection, table: str, columns: list[str], rows: list[tuple[Any, ...]]
) -> None:
    marks = ", ".join("?" * len(columns))
    database.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)


def select(database: sqlite3.Connection, table: str, columns: list[str], key: str) -> list[Any]:
    """The rows of one set, the oldest first."""
    query = f"SELECT {', '.join(columns)} FROM {table} WHERE set_id = ? ORDER BY rowid"
    return database.execute(query, [key]).fetchall()
