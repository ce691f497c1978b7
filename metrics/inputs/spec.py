"""One evaluation as a value, and the one form in which it is written down.

A link, a workspace, the store and ``rankscope open`` all hold the same entries. They differ only in
where each file's bytes lie.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ..io.disk import MANY_FILES, release_pages
from ..io.files import File
from .choices import reading_of
from .description import Inputs
from .given import Input, inputs_in, moved_to_disk
from .roles import ROLES

Entry = dict[str, Any]  # a file's name, where its bytes lie, and what was said of each part


@dataclass(frozen=True)
class EvaluationSpec:
    """The files with their roles and corrections, and every other choice as text by name.

    ``choices.py`` reads the settings from those choices, and ``report/view.py`` the view.
    """

    inputs: Inputs
    choices: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, kind: str, given: Iterable[Input], choices: Mapping[str, str]) -> Self:
        return cls(Inputs(kind, tuple(given), **reading_of(choices, kind)), dict(choices))

    @classmethod
    def from_entries(
        cls,
        kind: str,
        entries: Sequence[Entry],
        open_file: Callable[[Entry], File],
        choices: Mapping[str, str],
    ) -> Self:
        """Read the files again. Damaged entries raise whatever they lead to."""
        if kind not in ROLES:
            raise ValueError(f"no page {kind}")
        given = []
        for entry in entries:
            file = open_file(entry)
            of_file = inputs_in(file, kind, entry["parts"])
            if len(entries) >= MANY_FILES:
                of_file = moved_to_disk(of_file)
                release_pages(file.data)
            given += of_file
        return cls.of(kind, given, {str(name): str(text) for name, text in choices.items()})

    @property
    def kind(self) -> str:
        return self.inputs.kind

    def by_file(self) -> dict[str, list[Input]]:
        files: dict[str, list[Input]] = {}
        for item in self.inputs.given:
            files.setdefault(item.part.file, []).append(item)
        return files

    def entries(self, locate: Callable[[list[Input]], Entry]) -> list[Entry]:
        """Return an entry for each file. ``locate`` says where the file of some inputs lies."""
        return [
            {"name": name, **locate(items), "parts": [item.as_plain() for item in items]}
            for name, items in self.by_file().items()
        ]

    def with_choices(self, choices: Mapping[str, str]) -> Self:
        return self.of(self.kind, self.inputs.given, choices)

    def with_roles_spelled_out(self) -> Self:
        """Return it so that it opens alike if the guessing changes. A question stays open."""
        if self.inputs.has_questions:
            return self
        roles = self.inputs.roles
        given = (replace(item, role=roles[item.part]) for item in self.inputs.given)
        return self.of(self.kind, given, self.choices)
