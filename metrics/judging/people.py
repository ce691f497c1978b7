"""One person at work on a set: the pair that they hold, their grades, and taking those back."""

import sqlite3
import time
from dataclasses import dataclass
from typing import NamedTuple

from .log import JudgmentLog
from .sets import JudgingSet

HOLD_MINUTES = 5
LONGEST_NAME = 60


class Given(NamedTuple):
    number: int
    place: int
    name: str | None  # of the grade; None for a skip


@dataclass(frozen=True)
class Judge:
    """Each method acts on the set as it is now, knowing that ``log`` is what the judge saw."""

    log: JudgmentLog
    id: str  # a browser's secret, which is never shown or exported

    @property
    def name(self) -> str:
        query = "SELECT name FROM judges WHERE set_id = ? AND judge = ?"
        with self.log.set.stored() as database:
            return str((database.execute(query, self._key).fetchone() or [""])[0])

    def rename(self, name: str) -> None:
        with self.log.set.stored() as database:
            enrol(database, self.log.set, self.id, name)

    def deal(self, waiting: list[int], shared: bool = False) -> int | None:
        """Return the pair that the judge holds, or else the first that nobody holds.

        With ``shared``, one that another holds will do if there is no other.
        """
        with self.log.set.stored() as database:
            now = time.time()
            key = self.log.set.id
            query = "SELECT judge, place FROM judges WHERE set_id = ? AND until > ?"
            held = dict(database.execute(query, [key, now]).fetchall())
            query = "SELECT place FROM judgments WHERE set_id = ? AND number > ? AND NOT undone"
            done = {place for (place,) in database.execute(query, [key, self.log.newest])}
            left = [place for place in waiting if place not in done]
            taken = set(held.values())
            place: int | None = held.get(self.id)
            if place not in left:
                place = next((place for place in left if place not in taken), None)
            if place is None and shared and left:
                place = left[0]
            if place is not None:
                self._hold(database, place)
            return place

    def grade(self, place: int, grade: float | None, source: str) -> None:
        """No grade is a skip. A second press on what the judge saw only once is dropped."""
        query = (
            "SELECT 1 FROM judgments WHERE set_id = ? AND judge = ? AND place = ? AND number > ?"
            " AND NOT undone AND (grade IS NOT NULL OR ?)"
        )
        with self.log.set.stored() as database:
            again = [*self._key, place, self.log.newest, grade is None]
            if not database.execute(query, again).fetchone():
                self._hold(database, None)
                self.log.set.append(database, [(place, grade)], source=source, judge=self.id)

    def last(self, source: str) -> Given | None:
        history = self.log.history
        mine = history[(history["judge"] == self.id) & (history["source"] == source)]
        if mine.empty:
            return None
        row = mine.iloc[-1]
        names = {step.grade: step.name for step in self.log.set.scale}
        return Given(int(row["number"]), int(row["place"]), names.get(row["grade"]))

    def undo(self, given: Given) -> None:
        """Take back the judge's own grade, and deal its pair again."""
        query = "UPDATE judgments SET undone = 1 WHERE set_id = ? AND judge = ? AND number = ?"
        with self.log.set.stored() as database:
            if database.execute(query, [*self._key, given.number]).rowcount:
                self._hold(database, given.place)

    @property
    def _key(self) -> list[str]:
        return [self.log.set.id, self.id]

    def _hold(self, database: sqlite3.Connection, place: int | None) -> None:
        database.execute(
            "INSERT INTO judges (set_id, judge, place, until) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (set_id, judge) DO UPDATE"
            " SET place = excluded.place, until = excluded.until",
            [*self._key, place, time.time() + 60 * HOLD_MINUTES],
        )


def enrol(database: sqlite3.Connection, judging: JudgingSet, judge: str, name: str) -> None:
    database.execute(
        "INSERT INTO judges (set_id, judge, name) VALUES (?, ?, ?)"
        " ON CONFLICT (set_id, judge) DO UPDATE SET name = excluded.name",
        [judging.id, judge, " ".join(name.split())[:LONGEST_NAME]],
    )
