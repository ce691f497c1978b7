"""The folder in which Rankscope stores things, and the SQLite files in it."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import click

from .errors import InputError

SWITCH = "RANKSCOPE_STORE"

_BUSY_SECONDS = 30


def folder() -> Path:
    return Path(os.environ.get("RANKSCOPE_HOME") or click.get_app_dir("rankscope"))


def is_storing() -> bool:
    setting = os.environ.get(SWITCH) or "on"
    if setting not in ("on", "off"):
        raise InputError(f"{SWITCH} must be on or off, not {setting!r}.")
    return setting == "on"


@dataclass(frozen=True)
class Database:
    holds: str  # a plural noun, which also names the file
    formats: Sequence[Sequence[str]]  # for each, the statements that make it from the one before
    functions: Sequence[Callable[[str], bool]] = ()  # that those statements call

    def location(self) -> Path:
        return folder() / f"{self.holds}.sqlite3"

    def exists(self) -> bool:
        """Ask before only reading, so that looking leaves nothing behind."""
        return is_storing() and os.path.exists(self.location())

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Yield the database, to one process at a time.

        When the block ends, its changes are on the disk.
        """
        if not is_storing():
            raise InputError(f"This server stores no {self.holds}, as {SWITCH} is off.")
        path = self.location()
        with self.plain_errors():
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():  # closing any handle of the file would drop other threads' locks
                path.touch(0o600)
            with closing(
                sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
            ) as database:
                # So that one damaged row can be read, and named, among the others.
                database.text_factory = lambda text: text.decode(errors="replace")
                for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL"):
                    database.execute(f"PRAGMA {pragma}")
                with database:
                    database.execute("BEGIN IMMEDIATE")
                    self._bring_up_to_date(database)
                    yield database

    def _bring_up_to_date(self, database: sqlite3.Connection) -> None:
        """Migrate it inside the transaction, so that the steps are taken whole or not at all."""
        (version,) = database.execute("PRAGMA user_version").fetchone()
        newest = len(self.formats)
        if version > newest:
            raise InputError(
                f"The stored {self.holds} have format {version}, and this Rankscope reads up to "
                f"{newest}. Open them with a newer one."
            )
        if version == newest:
            return
        for function in self.functions:
            database.create_function(function.__name__, 1, function)
        for statement in chain(*self.formats[version:], [f"PRAGMA user_version = {newest}"]):
            database.execute(statement)

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(
                f"The {self.holds} cannot be kept in {self.location()}: {error}. To use another "
                "folder, set RANKSCOPE_HOME."
            ) from error
