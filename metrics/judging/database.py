"""The file of judging sets. docs/judging.md says where it is, and what it holds."""

import sqlite3
from typing import Any

from .schema import DATABASE

location, exists, transaction = DATABASE.location, DATABASE.exists, DATABASE.transaction


def insert(
    database: sqlite3.Connection, table: str, columns: list[str], rows: list[tuple[Any, ...]]
) -> None:
    marks = ", ".join("?" * len(columns))
    database.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)


def select(database: sqlite3.Connection, table: str, columns: list[str], key: str) -> list[Any]:
    """The rows of one set, the oldest first."""
    query = f"SELECT {', '.join(columns)} FROM {table} WHERE set_id = ? ORDER BY rowid"
    return database.execute(query, [key]).fetchall()
