"""The database of evaluations. Its format also covers the descriptions and the stored files."""

import sqlite3

from ..errors import InputError
from ..home import Database

FORMAT = 1

_TABLES = (
    # A row's files never change. Those that one browser tab made in turn share their family.
    "CREATE TABLE evaluations (id TEXT PRIMARY KEY, family TEXT NOT NULL, page TEXT NOT NULL,"
    " files TEXT NOT NULL, used REAL NOT NULL)",
    "CREATE INDEX evaluations_by_family ON evaluations (family)",
    "CREATE TABLE holds (evaluation TEXT NOT NULL REFERENCES evaluations ON DELETE CASCADE,"
    " digest TEXT NOT NULL, PRIMARY KEY (evaluation, digest))",
    "CREATE TABLE saved (id TEXT PRIMARY KEY, evaluation TEXT NOT NULL REFERENCES evaluations,"
    " name TEXT NOT NULL, notes TEXT NOT NULL, headline TEXT NOT NULL, systems TEXT NOT NULL,"
    " choices TEXT NOT NULL, created TEXT DEFAULT CURRENT_TIMESTAMP)",
)


def _bring_up_to_date(database: sqlite3.Connection) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise InputError(
            f"The stored evaluations have format {version}, and this Rankscope reads up to "
            f"{FORMAT}. Open them with a newer one."
        )
    if not version:
        for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT}"):
            database.execute(statement)


DATABASE = Database("evaluations", _bring_up_to_date)
