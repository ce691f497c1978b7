"""The page's address holds its view, unless that rests on uploads, which only this session has."""

import json

import streamlit as st

from metrics.examples import example_names
from metrics.notes import Note

from . import examples
from .batch import Batch, Origin
from .page_state import PageState

BOARD = "board"  # which of the scoreboards that a program has shown

_EXAMPLE, _FILE, _ADJUST = "example", "file", "adjust"


def names_files() -> bool:
    return _EXAMPLE in st.query_params or _FILE in st.query_params


def follow_link(state: PageState) -> None:
    """Load what the address names, on the session's first visit to the page."""
    params = st.query_params
    if not state.is_new or not names_files():
        state.is_new = False
        return
    try:
        described = json.loads(params.get(_ADJUST, "{}"))
        if _EXAMPLE in params:
            batch = Batch.example(
                state.kind, described, examples.named(state.kind, params[_EXAMPLE])
            )
        else:
            batch = Batch.from_folder(params.get_all(_FILE), state.kind, described)
    except (ValueError, TypeError, AttributeError, RecursionError):
        damaged = Note("This link is damaged or cut short. Copy it again.")
        batch = Batch(Origin.FOLDER, refusals=[damaged])
    state.add(batch)
    state.choices.update({k: v for k, v in params.items() if k not in (_EXAMPLE, _FILE, _ADJUST)})


def has_link(state: PageState) -> bool:
    return state.origins in ({Origin.EXAMPLE}, {Origin.FOLDER})


def update_link(state: PageState) -> None:
    params: dict[str, list[str]] = {}
    if has_link(state):
        files = {name: list(held.values()) for name, held in state.by_file().items()}
        params = {_FILE: list(files)}
        adjusted = {
            name: [one.as_plain() for one in held]
            for name, held in files.items()
            if len(held) < held[0].siblings or any(one.is_described for one in held)
        }
        if state.holds_example:
            example = examples.held(state)
            params = {_EXAMPLE: ["1" if example == state.kind else example]}
            adjusted |= {name: [] for name in example_names(example) if name not in files}
        if adjusted:
            params[_ADJUST] = [json.dumps(adjusted, separators=(",", ":"))]
        params |= {name: [value] for name, value in state.choices.items() if name not in params}
    elif state.items and (board := st.session_state.get(state.key(BOARD))):
        params = {BOARD: [board]}  # so that reloading the page brings back the same one
    if params != {name: st.query_params.get_all(name) for name in st.query_params}:
        st.query_params.from_dict(params)
