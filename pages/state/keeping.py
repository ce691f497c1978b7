"""Keep what a page holds in the server's storage, under a new id whenever its files change."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import streamlit as st

from metrics import InputError
from metrics.inputs.description import Inputs
from metrics.notes import Note
from metrics.results import Results
from metrics.storage import evaluations, named

from .visitor import this_browser

_FAMILIES = "keeping.families"  # of the ids that this tab made


@dataclass
class StoredLink:
    id: str | None = None
    problem: Note | None = None  # why it has none
    _described: evaluations.Description | None = None
    _family: str = field(default_factory=evaluations.new_id)

    @classmethod
    def opened(cls, key: str, inputs: Inputs) -> "StoredLink":
        """What another tab stored is the start of a new family, so that neither deletes both."""
        family = st.session_state.get(_FAMILIES, {}).get(key) or evaluations.new_id()
        return cls(key, None, evaluations.Description.of(inputs), family)

    def update(self, inputs: Inputs, once_stored: Callable[[], None] = lambda: None) -> None:
        """A failure is tried again only when the files change, or after :meth:`try_again`."""
        described = evaluations.Description.of(inputs)
        try:
            if described != self._described:
                with st.spinner("Storing"):
                    self.id = evaluations.keep(described, self._family, this_browser())
                    self.problem = None
                    st.session_state.setdefault(_FAMILIES, {})[self.id] = self._family
                    once_stored()
            elif self.id and not evaluations.use(self.id):
                raise InputError("Its stored copy was deleted, or has expired.")
        except InputError as error:
            self.id = None
            self.problem = error.note
        # Without the files, whose bytes may just have left the memory.
        self._described = evaluations.Description(described.kind, described.text)

    def save(
        self, inputs: Inputs, name: str, notes: str, board: Results, choices: Mapping[str, str]
    ) -> None:
        """This also stores what needs no storing for its link, such as the shared folder's."""
        if not (self.id and evaluations.use(self.id)):
            self.try_again()
        self.update(inputs)
        if not self.id:
            raise InputError("The evaluation was not saved. ", self.problem or "")
        named.save(self.id, name, notes, board, choices, this_browser())

    def drop_if_outdated(self, inputs: Inputs) -> None:
        if self.id and evaluations.Description.of(inputs) != self._described:
            self.id = self._described = None

    def try_again(self) -> None:
        self._described = None
