"""Whether a model is at work on a set. It is in the database, for every process to see and stop."""

import json
import secrets
import sqlite3
import time
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError
from ..notes import Note
from .sets import JudgingSet

SILENT_SECONDS = 15  # after which the process of a run counts as dead

_DIED = "The model's last run broke off when its process ended. Start again to go on."


class RunStatus(NamedTuple):
    running: bool = False
    stopping: bool = False
    done: int = 0
    pairs: int = 0
    notes: Sequence[Note] = ()  # what has come of it so far


def run_status(judging: JudgingSet) -> RunStatus:
    """Return the status of the present run, or else of the last."""
    with judging.stored() as database:
        return _status(database, judging.id)


def stop_run(judging: JudgingSet) -> None:
    with judging.stored() as database:
        database.execute("UPDATE model_runs SET stopping = 1 WHERE set_id = ?", [judging.id])


def _status(database: sqlite3.Connection, key: str) -> RunStatus:
    query = "SELECT beat, ended, stopping, done, pairs, notes FROM model_runs WHERE set_id = ?"
    if not (row := database.execute(query, [key]).fetchone()):
        return RunStatus()
    beat, ended, stopping, done, pairs, stored = row
    notes = [Note.warning(text) if warns else Note(text) for text, warns in json.loads(stored)]
    died = not ended and time.time() - beat > SILENT_SECONDS
    if died:
        notes.append(Note.warning(_DIED))
    return RunStatus(not (ended or died), bool(stopping), done, pairs, notes)


class Lease:
    """The right to have a model judge a set, which one run holds at a time."""

    def __init__(self, judging: JudgingSet, pairs: int) -> None:
        self._set = judging
        self._key = [judging.id, secrets.token_hex(8)]
        with judging.stored() as database:
            if _status(database, judging.id).running:
                raise InputError(
                    "A model is already judging this set. Wait for it to finish, or for "
                    f"{SILENT_SECONDS} seconds if its process was killed."
                )
            database.execute(
                "REPLACE INTO model_runs (set_id, owner, beat, pairs) VALUES (?, ?, ?, ?)",
                [*self._key, time.time(), pairs],
            )

    def may_send(self) -> bool:
        query = "SELECT 1 FROM model_runs WHERE set_id = ? AND owner = ? AND NOT stopping"
        with self._set.stored() as database:
            return bool(database.execute(query, self._key).fetchone())

    def report(self, done: int, notes: Sequence[Note], ended: bool = False) -> None:
        stored = json.dumps([(note, note.is_warning) for note in notes])
        with self._set.stored() as database:
            database.execute(
                "UPDATE model_runs SET beat = ?, done = ?, notes = ?, ended = ?"
                " WHERE set_id = ? AND owner = ?",
                [time.time(), done, stored, ended, *self._key],
            )
