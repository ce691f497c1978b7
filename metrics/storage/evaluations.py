"""Keep an evaluation's files under an id that cannot be guessed, until it expires or is deleted."""

import json
import mmap
import secrets
import sqlite3
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import InputError
from ..home import Database
from ..inputs.description import Inputs
from ..inputs.given import Input, inputs_in
from ..inputs.spec import Entry, EvaluationSpec
from ..io.files import File
from ..limit import MEGABYTE
from . import contents

_FORMAT_1 = (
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

_FORMAT_2 = (
    "ALTER TABLE evaluations ADD COLUMN owner TEXT",  # the browser that made it
    "ALTER TABLE saved ADD COLUMN owner TEXT",
    "ALTER TABLE saved ADD COLUMN listed INTEGER NOT NULL DEFAULT 1",  # or else for its owner alone
    # The files that this database wrote. It removes no others, as a backup may count on them.
    "CREATE TABLE written (digest TEXT PRIMARY KEY)",
    "INSERT INTO written SELECT DISTINCT digest FROM holds",
)

DATABASE = Database("evaluations", (_FORMAT_1, _FORMAT_2))

DAYS_KEPT = 7

_SECONDS_KEPT = DAYS_KEPT * 24 * 3600
_SECONDS_BETWEEN_MARKS = 60  # so that most clicks write nothing
_LARGE = 8 * MEGABYTE
_UNNAMED = "id NOT IN (SELECT evaluation FROM saved)"
# Of one owner's evaluation: itself, the steps that led to it, and later ones that added no file.
_STEPS = """
    SELECT step.id FROM evaluations AS step JOIN evaluations AS own USING (family, owner)
    WHERE own.id = :key AND owner = :owner AND step.id NOT IN (SELECT evaluation FROM saved)
    AND (step.rowid <= own.rowid OR NOT EXISTS (
        SELECT digest FROM holds WHERE evaluation = step.id
        EXCEPT SELECT digest FROM holds WHERE evaluation = :key))
"""


@dataclass(frozen=True)
class Description:
    kind: str
    text: str  # JSON
    files: tuple[File, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, inputs: Inputs) -> "Description":
        """This is cheap after the first time, since a file keeps its digest."""
        files = []

        def locate(items: list[Input]) -> Entry:
            file = items[0].file
            assert file, "only what holds its files can be stored"
            files.append(file)
            roles = {item.part.member: inputs.roles[item.part] for item in items}
            return {"digest": file.digest, "roles": roles}

        entries = EvaluationSpec(inputs).entries(locate)
        return cls(inputs.kind, json.dumps(entries), tuple(files))

    def read(self) -> EvaluationSpec:
        """Guessed roles stay guesses, unless this version of Rankscope would guess others."""
        entries = json.loads(self.text)
        spec = EvaluationSpec.from_entries(
            self.kind, entries, lambda entry: contents.read(entry["digest"], entry["name"]), {}
        )
        by_file = {entry["name"]: entry["roles"] for entry in entries}
        roles = {part: by_file[part.file].get(part.member) for part in spec.inputs.roles}
        if spec.inputs.roles == roles:
            return spec
        given = (replace(item, role=roles[item.part]) for item in spec.inputs.given)
        return EvaluationSpec.of(self.kind, given, {})


def new_id() -> str:
    return secrets.token_hex(16)


def keep(description: Description, family: str, owner: str) -> str:
    """Store whatever is new in it, and give its id. If that fails, nothing is left behind."""
    tidy()
    with DATABASE.plain_errors(), ExitStack() as stack:
        # Noted first, so that a file is removed even if this process dies before its row is there.
        with DATABASE.transaction() as database:
            new = _to_write(database, description)
        drafts = {file.digest: stack.enter_context(contents.draft(file)) for file in new}
        with DATABASE.transaction() as database:
            # Another process may have added or removed files in the meantime.
            contents.publish(
                {
                    file.digest: drafts.get(file.digest)
                    or stack.enter_context(contents.draft(file))
                    for file in _to_write(database, description)
                }
            )
            return _insert(database, description, family, owner)


def _to_write(database: sqlite3.Connection, description: Description) -> list[File]:
    new = contents.missing(description.files)
    database.executemany(
        "INSERT OR IGNORE INTO written VALUES (?)", [[file.digest] for file in new]
    )
    return new


def _insert(database: sqlite3.Connection, description: Description, family: str, owner: str) -> str:
    row = [family, owner, description.kind, description.text]
    query = "SELECT id FROM evaluations WHERE (family, owner, page, files) = (?, ?, ?, ?)"
    key: str = (database.execute(query, row).fetchone() or [new_id()])[0]
    database.execute(
        "INSERT INTO evaluations (id, family, owner, page, files, used) VALUES (?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (id) DO UPDATE SET used = excluded.used",
        [key, *row, time.time()],
    )
    held = [(key, file.digest) for file in description.files]
    database.executemany("INSERT OR IGNORE INTO holds VALUES (?, ?)", held)
    return key


def use(key: str) -> bool:
    """Put off its expiry. False if it is no longer stored."""
    if not DATABASE.exists():
        return False
    with DATABASE.transaction() as database:
        return used(database, key) is not None


def used(database: sqlite3.Connection, key: str) -> Description | None:
    now = time.time()
    database.execute(
        "UPDATE evaluations SET used = ? WHERE id = ? AND used < ?",
        [now, key, now - _SECONDS_BETWEEN_MARKS],
    )
    row = database.execute("SELECT page, files FROM evaluations WHERE id = ?", [key]).fetchone()
    return Description(*row) if row else None


def open_evaluation(key: str) -> EvaluationSpec:
    """Return it without choices, which the address holds."""
    description = None
    if DATABASE.exists():
        tidy()
        with DATABASE.transaction() as database:
            description = used(database, key)
    if description is None:
        raise InputError(
            "This link leads to no evaluation on this server. It may be cut short, or the "
            f"evaluation was deleted, or it had no name and was not opened for {DAYS_KEPT} days."
        )
    try:
        return description.read()
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"The row {key} of the table evaluations, in {DATABASE.location().name}, is damaged. "
            "Restore that file from a backup, or upload the files again."
        ) from error


def deletable(key: str, owner: str) -> list[str]:
    """Return the ids that :func:`delete` would remove: none if it is another's, or has a name."""
    with DATABASE.transaction() as database:
        return _steps(database, key, owner)


def _steps(database: sqlite3.Connection, key: str, owner: str) -> list[str]:
    steps = [step for (step,) in database.execute(_STEPS, {"key": key, "owner": owner})]
    return steps if key in steps else []


def delete(key: str, owner: str) -> int:
    """Delete it, and return how many of its files stay because other evaluations use them."""
    digests: set[str] = set()
    with DATABASE.transaction() as database:
        if not (steps := _steps(database, key, owner)):
            raise InputError(
                "Nothing was deleted. Only the browser that made a link can delete it, and only "
                "while nobody has saved it under a name."
            )
        for step in steps:
            held = database.execute("SELECT digest FROM holds WHERE evaluation = ?", [step])
            digests.update(digest for (digest,) in held)
            database.execute("DELETE FROM evaluations WHERE id = ?", [step])
    return len(digests & tidy())


def tidy() -> set[str]:
    """Remove what has expired, with the files that nothing else uses. Gives those in use."""
    with DATABASE.transaction() as database:
        query = f"DELETE FROM evaluations WHERE used < ? AND {_UNNAMED}"
        database.execute(query, [time.time() - _SECONDS_KEPT])
    # Only now, so that a crash can leave a file without a row, but never a row without its file.
    with DATABASE.transaction() as database:
        held = {digest for (digest,) in database.execute("SELECT DISTINCT digest FROM holds")}
        for (digest,) in database.execute("SELECT digest FROM written").fetchall():
            if digest not in held and contents.removed(str(digest)):
                database.execute("DELETE FROM written WHERE digest = ?", [digest])
        contents.remove_abandoned_drafts()
    return held


def reopen_mapped(kind: str, inputs: Sequence[Input]) -> Sequence[Input]:
    """Return the inputs of one stored file, which now read a large one from the disk."""
    file = inputs[0].file
    if file is None or isinstance(file.data, mmap.mmap) or len(file.data) < _LARGE:
        return inputs
    stored = contents.read(file.digest, file.name, file.data)
    if not any(_is_view_of(item.part.content, file.data) for item in inputs):
        return [replace(item, file=stored) for item in inputs]
    fresh = inputs_in(stored, kind, [item.as_plain() for item in inputs])
    by_member = {item.part.member: item for item in fresh}
    return [by_member[item.part.member] for item in inputs]


def _is_view_of(content: object, data: bytes) -> bool:
    while isinstance(content, np.ndarray | memoryview):
        content = content.base if isinstance(content, np.ndarray) else content.obj
    return content is data
