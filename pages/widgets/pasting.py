"""A box to paste into, and boxes in which small files are edited."""

from collections.abc import Callable, Collection
from typing import Any

import streamlit as st

from metrics import InputError
from metrics.inputs.pasted import pasted_files, text_of
from metrics.notes import Note

from ..state.batch import Batch
from ..state.page_state import PageState
from .messages import show_error
from .uploads import hand_over

_HINTS = {
    "": "1 0 1 0 0, or cells from a spreadsheet, a printed tensor, JSON or TREC lines",
    "matrix": "Cells from a spreadsheet, a printed array or tensor, or JSON",
    "runs": "1 0 1 0 0, or documents with their grades, TREC lines or JSON",
    "features": "Features or labels: cells from a spreadsheet, or a printed array or tensor",
}
_LONGEST_EDITED = 20_000  # bytes
_MOST_IN_SIGHT = 4, 800  # files, and bytes in each
_MOST_LINES = 12


def paste_box(kind: str, taken: Collection[str], on_paste: Callable[[Batch], None]) -> None:
    """Text that cannot be read stays in the box, to be mended."""
    key, refused = f"{kind}.pasted", f"{kind}.refused"

    def take() -> None:
        if not (text := st.session_state[key]).strip():
            return
        batch = Batch.uploaded(pasted_files(text, taken, kind))
        st.session_state[refused] = batch.refusals
        if not batch.refusals:
            st.session_state[key] = ""
            hand_over(batch, on_paste)

    with st.form(f"{key}.form", border=False), st.container(key=f"typed-{kind}", gap="xsmall"):
        st.text_area("Or paste it", height=96, key=key, placeholder=_HINTS[kind])
        for refusal in st.session_state.pop(refused, []):
            show_error(refusal)
        st.form_submit_button("Evaluate", on_click=take, icon=":material/content_paste_go:")


def are_in_sight(state: PageState) -> bool:
    """True if the files are so few and small that their texts can all stand in the sidebar."""
    files = [next(iter(held.values())).file for held in state.by_file().values()]
    most, longest = _MOST_IN_SIGHT
    return len(files) <= most and all(text_of(file, longest) for file in files)


def offer_editing(state: PageState, number: int, **options: Any) -> None:
    item = state.items[number]
    name = item.part.file
    if (text := text_of(item.file, _LONGEST_EDITED)) is None:
        return
    # The box keeps what was typed, also where that could not be read.
    faults = st.session_state.setdefault(state.key("faults"), {})
    typed, fault = faults.get((name, text), (text, None))

    def store(new: str) -> None:
        faults.clear()
        try:
            state.rewrite(name, new)
        except InputError as error:
            faults[name, text] = new, error.note

    bound = state.choices.bindings.bind(f"text.{name}", typed, store)
    height = 26 + 21 * min(max(len(typed.splitlines()), 2), _MOST_LINES)
    with st.container(key=f"typed-{number}", gap=None):
        st.text_area(
            "Edit the file", typed, height, label_visibility="collapsed", **bound | options
        )
        if fault:
            show_error(Note("The numbers are those from before this change. ", fault))
