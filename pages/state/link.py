"""The page's address holds its view: it names the files, and spells out the choices.

Uploads are named by the id of a stored description, which never changes. So each address keeps its
meaning, whatever is done with it later, and Back only has to follow it.
"""

import json
from contextlib import suppress
from urllib.parse import parse_qs, urlencode

import streamlit as st

from metrics import InputError, home
from metrics.examples import example_names
from metrics.notes import Note
from metrics.serving.handover import Handover
from metrics.storage import evaluations

from . import examples, streamlit_internals
from .batch import Batch, Origin
from .page_state import PageState

BOARD = "board"  # which of the scoreboards that a program has shown

_ID = "id"
_EXAMPLE = "example"
_FILE = "file"
_ADJUST = "adjust"
_OF_FILES = (_ID, _EXAMPLE, _FILE, _ADJUST, BOARD)

Params = dict[str, list[str]]


def names_files() -> bool:
    return any(name in st.query_params for name in (_ID, _EXAMPLE, _FILE))


def is_storing() -> bool:
    with suppress(InputError):  # a wrong setting is told where something is to be stored
        return home.is_storing()
    return True


def has_link(state: PageState) -> bool:
    if state.needs_storing:
        return state.keeping.id is not None
    return state.origins in ({Origin.EXAMPLE}, {Origin.FOLDER})


def follow_link(state: PageState) -> None:
    """Load what the address names, if it is new to this page, or if Back or Forward led to it.

    Otherwise the page knows better: a quick click arrives with the address before the last one.
    """
    params = {name: st.query_params.get_all(name) for name in st.query_params}
    named = _of_files(params)
    if streamlit_internals.came_by_history() or (named and named not in state.addresses):
        _follow(state, params)


def link_of(state: PageState) -> str:
    """Return what follows the question mark in its address."""
    return urlencode(_params_of(state), doseq=True)


def open_link(state: PageState, link: str) -> None:
    _follow(state, parse_qs(link, keep_blank_values=True))


def _of_files(params: Params) -> Params:
    return {name: params[name] for name in _OF_FILES if name in params}


def _follow(state: PageState, params: Params) -> None:
    named = _of_files(params)
    if named != _naming(state):
        could_return = has_link(state)
        state.clear_with_undo()
        _load(state, named)
        if could_return and not state.is_empty:
            state.forget_replaced()
    if named not in state.addresses:
        state.addresses.append(named)
    if state.items and named and BOARD not in named:
        state.choices.clear()
        state.choices.update({k: v[-1] for k, v in params.items() if k not in _OF_FILES})


def _load(state: PageState, named: Params) -> None:
    replaced = state.replaced
    last = {name: values[-1] for name, values in named.items()}
    try:
        described = json.loads(last.get(_ADJUST, "{}"))
        if _ID in named:
            spec = evaluations.open_evaluation(last[_ID])
            if spec.kind != state.kind:
                raise ValueError("another page's")
            state.open_stored(last[_ID], spec)
        elif _EXAMPLE in named:
            name = examples.named(state.kind, last[_EXAMPLE])
            state.add(Batch.example(state.kind, described, name))
        elif _FILE in named:
            state.add(Batch.from_folder(named[_FILE], state.kind, described))
        elif BOARD in named:
            handover = Handover.received(last[BOARD])
            if handover and handover.spec.kind == state.kind:
                state.add(Batch.handed_over(handover))
                state.board_key = handover.key
    except InputError as error:
        state.refusals = [error.note]
    except (ValueError, TypeError, AttributeError, RecursionError):
        state.refusals = [Note("This link is damaged or cut short. Copy it again.")]
    state.replaced = replaced


def update_link(state: PageState) -> None:
    if not state.items and state.refusals and names_files():
        return  # so that a reload tries again
    if is_storing():
        state.store()
    if (named := _naming(state)) not in state.addresses:
        state.addresses.append(named)
    params = _params_of(state)
    if params != {name: st.query_params.get_all(name) for name in st.query_params}:
        st.query_params.from_dict(params)


def _params_of(state: PageState) -> Params:
    choices = state.choices if has_link(state) else {}
    return _naming(state) | {k: [v] for k, v in choices.items() if k not in _OF_FILES}


def _naming(state: PageState) -> Params:
    """Return the part of the address that stands for the page's files."""
    if Origin.HANDOVER in state.origins and state.board_key:
        return {BOARD: [state.board_key]}
    if not has_link(state):
        return {}
    return {_ID: [str(state.keeping.id)]} if state.needs_storing else _by_name(state)


def _by_name(state: PageState) -> Params:
    files = state.spec.by_file()
    params = {_FILE: list(files)}
    adjusted = {
        name: [item.as_plain() for item in held]
        for name, held in files.items()
        if len(held) < held[0].siblings or any(item.is_described for item in held)
    }
    if state.holds_example:
        example = examples.held(state)
        params = {_EXAMPLE: ["1" if example == state.kind else example]}
        adjusted |= {name: [] for name in example_names(example) if name not in files}
    if adjusted:
        params[_ADJUST] = [json.dumps(adjusted, separators=(",", ":"))]
    return params
