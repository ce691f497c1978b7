"""What is said about an input or a result, and the remedy that each front end words for itself."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Self


class Severity(Enum):
    WARNING = "Warning"  # the result may be wrong
    INFO = "Note"


@dataclass(frozen=True)
class Remedy:
    """A setting to change: a read option of ``file``; or else a convention, the preset and so on.

    The option "role" gives the file its role. With no ``value``, the user must choose one.
    """

    option: str
    value: Any = None
    file: str | None = None
    other_files: tuple[str, ...] = ()  # which have the same fault

    def __str__(self) -> str:
        """Word it as a Python program would apply it."""
        argument = f"{self.option}={'…' if self.value is None else repr(self.value)}"
        if self.file is None:
            return f"pass {argument}"
        if self.option == "role" and self.value == "unused":
            return f"leave {self.file!r} out"
        if self.option == "role":
            return f"pass {self.value}={self.file!r} to a Matrix, Run or Features"
        reading = f"metrics.read({self.file!r}, {argument})"
        return f"open each as in {reading}" if self.other_files else f"open it with {reading}"

    @property
    def is_complete(self) -> bool:
        """True if it leaves the user nothing to fill in."""
        values = self.value.values() if isinstance(self.value, dict) else [self.value]
        return not any(value is None or value == "…" for value in values)

    @property
    def files(self) -> tuple[str, ...]:
        return () if self.file is None else (self.file, *self.other_files)


class Note(str):
    """A message made of words and remedies. As text, it is worded for a Python program.

    A remedy reads as a command in lower case, so write ``Note("If so, ", remedy, ".")``. The
    ``topic`` lets a front end gather or leave out the notes of one kind.
    """

    pieces: tuple[str | Remedy, ...]
    severity: Severity
    topic: str

    def __new__(
        cls, *pieces: str | Remedy, severity: Severity = Severity.INFO, topic: str = ""
    ) -> Self:
        note = super().__new__(cls, "".join(map(str, pieces)))
        note.pieces = tuple(
            inner
            for piece in pieces
            for inner in (piece.pieces if isinstance(piece, Note) else [piece])
        )
        note.severity, note.topic = severity, topic
        return note

    @classmethod
    def warning(cls, *pieces: str | Remedy, topic: str = "") -> Self:
        return cls(*pieces, severity=Severity.WARNING, topic=topic)

    @classmethod
    def of(cls, text: str) -> "Note":
        """Plain text is a note with no remedy."""
        return text if isinstance(text, Note) else cls(text)

    @property
    def is_warning(self) -> bool:
        return self.severity is Severity.WARNING

    @property
    def remedies(self) -> list[Remedy]:
        return [piece for piece in self.pieces if isinstance(piece, Remedy)]

    def about(self, subject: str) -> "Note":
        return Note(f"{subject}: ", self, severity=self.severity, topic=self.topic)

    def worded(self, wording: Callable[[Remedy], str]) -> str:
        return "".join(wording(p) if isinstance(p, Remedy) else p for p in self.pieces)
