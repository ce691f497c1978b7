"""What has come of a model's run, in numbers and in words."""

import threading
from collections import Counter
from collections.abc import Iterable

from ..formatting import pluralize, quoted
from ..io.judgments import MODEL_LABELLED
from ..notes import Note
from .environment import TOKENS
from .prompt import CUT, REFUSED, UNREADABLE

GRADED, FAILED, STOPPED = "graded", "failed", "stopped"


def unfinished(notes: Iterable[Note]) -> bool:
    """Return whether a request failed or was cut off. A reply with no clear grade is no failure."""
    return any(note.topic in (FAILED, REFUSED, CUT, STOPPED) for note in notes)


class RunCounts:
    def __init__(self, pairs: int) -> None:
        self.pairs = pairs
        self.ending = ""  # why the run gave up, if it did
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._lock = threading.Lock()

    def add(self, outcome: str, pairs: int, example: str = "") -> None:
        with self._lock:
            self._counts[outcome] += pairs
            self._examples[outcome] = example

    @property
    def done(self) -> int:
        with self._lock:
            return self._counts.total()

    def notes(self, ended: bool) -> list[Note]:
        with self._lock:
            counts = self._counts.copy()
            examples = dict(self._examples)
        troubles = {
            CUT: f"as the reply was cut off at {TOKENS.value:,} tokens. Raise {TOKENS.variable}, "
            "and start again.",
            UNREADABLE: "as the reply gave no clear grade, such as "
            f"{quoted(examples.get(UNREADABLE, ''))}. Grade those yourself, or use another model.",
            REFUSED: f"and passed over from now on. {examples.get(REFUSED)} Grade those yourself.",
            FAILED: f"for lack of a reply. {examples.get(FAILED)}",
        }
        notes = [Note(f"{pluralize(counts[GRADED], 'pair')} {MODEL_LABELLED}.")]
        notes += [
            Note.warning(f"{pluralize(counts[kind], 'pair')} left unjudged, {words}", topic=kind)
            for kind, words in troubles.items()
            if counts[kind]
        ]
        left = self.pairs - counts.total()
        if self.ending:
            gave_up = f"The run gave up, with {pluralize(left, 'pair')} to go. {self.ending}"
            notes.append(Note.warning(gave_up, topic=FAILED))
        elif ended and left:
            notes.append(Note(f"Stopped, with {pluralize(left, 'pair')} to go.", topic=STOPPED))
        return notes
