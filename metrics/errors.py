"""The exception that bad input raises."""

from .notes import Note, Remedy


class InputError(ValueError):
    """Input that cannot be evaluated. The message names the file or argument, and the cause."""

    def __init__(self, *pieces: str | Remedy) -> None:
        self.note = Note.warning(*pieces)
        super().__init__(self.note)
