"""Errors and notes in the page's own words, with none of a user's text taken for markup."""

import re
from collections.abc import Iterable, Sequence

import streamlit as st

from metrics import InputError
from metrics.formatting import printable
from metrics.notes import Note
from metrics.report import html

from ..state.page_state import PageState
from .remedies import cure, wording

# A word that Markdown leaves alone: no emphasis, link, tag, emoji code or formula can start in it.
_PLAIN = re.compile(r'[("“]*(?:[^\W_]+(?:[-\'@=/][^\W_]+|[.,]\d+)*|[×…≥→+])?%?[\')"”]*[.,;:?]?')
_LIST_MARKER = re.compile(r"\d+[.)]|\+")

_MOST_ERRORS = 3


def literal(text: str) -> str:
    """Return Markdown that shows the text as it is.

    Backslashes would not do: Streamlit sees past them.
    """
    words = printable(text).split(" ")
    plain = [bool(_PLAIN.fullmatch(word)) for word in words]
    plain[0] &= not _LIST_MARKER.fullmatch(words[0])
    return " ".join(
        word if is_plain else _code(word) for word, is_plain in zip(words, plain, strict=True)
    )


def _code(word: str) -> str:
    body = word.rstrip(".,;:") or word
    fence = "`" * (1 + max(map(len, re.findall("`+", body)), default=0))
    return f"{fence} {body} {fence}{word[len(body) :]}"


def worded(message: InputError | str) -> str:
    return (message.note if isinstance(message, InputError) else Note.of(message)).worded(wording)


def show_error(error: InputError | str, state: PageState | None = None) -> None:
    st.error(literal(worded(error)), icon=":material/error:")
    offer_cures(error, state)


def show_errors(notes: Sequence[Note], state: PageState | None = None) -> None:
    """A folder can bring many, which must not push the results off the screen."""
    for note in notes[:_MOST_ERRORS]:
        show_error(note, state)
    if rest := notes[_MOST_ERRORS:]:
        with st.expander(f"And {len(rest):,} more"):
            show_list(rest)


def show_warning(note: str, state: PageState | None = None) -> None:
    st.warning(literal(worded(note)), icon=":material/warning:")
    offer_cures(note, state)


def offer_cures(message: InputError | str, state: PageState | None) -> None:
    note = message.note if isinstance(message, InputError) else Note.of(message)
    if state is None:
        return
    if buttons := dict(filter(None, (cure(state, remedy) for remedy in note.remedies))):
        with st.container(horizontal=True):
            for label, apply in buttons.items():
                key = state.key("cure", note, label)
                st.button(literal(label), key, on_click=apply, size="small")


def show_list(notes: Iterable[str]) -> None:
    if lines := [*map(worded, notes)]:
        st.html(html.note_list(lines))
