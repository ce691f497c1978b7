"""The exceptions that bad input raises."""

from collections.abc import Mapping

from .notes import Note, Remedy


class InputError(ValueError):
    """Input that cannot be evaluated. The message names the file or argument, and the cause."""

    def __init__(self, *pieces: str | Remedy) -> None:
        self.note = Note.warning(*pieces)
        super().__init__(self.note)


class Question(InputError):  # noqa: N818
    """The data leaves readings that give different numbers, so there is none until one is chosen.

    ``answers`` holds each remedy under the words that lead to it, such as "If they are ranks".
    """

    def __init__(self, fact: str, answers: Mapping[str, Remedy] | None = None) -> None:
        self.fact = fact
        self.answers = dict(answers or {})
        pieces: list[str | Remedy] = [fact]
        for words, remedy in self.answers.items():
            pieces += [f" {words}, ", remedy, "."]
        super().__init__(*pieces)
