"""The page's address holds its view, unless that rests on uploads, which only this session has."""

import json

import streamlit as st

from metrics.assembly.workspace import Placing
from metrics.examples import example_names

from .batch import Batch, Origin
from .desk import Desk

_EXAMPLE, _FILE, _ADJUST = "example", "file", "adjust"


def follow_link(desk: Desk) -> None:
    """Load what the address names, on the session's first visit to the page."""
    params = st.query_params
    if not desk.is_new or not (_EXAMPLE in params or _FILE in params):
        desk.is_new = False
        return
    batch = (
        Batch.example(desk.kind) if _EXAMPLE in params else Batch.from_folder(params.get_all(_FILE))
    )
    try:
        adjusted = json.loads(params.get(_ADJUST, "{}"))
        for loaded in batch.files:
            if (parts := adjusted.get(loaded.file.name)) is not None:
                loaded.placings = [Placing.from_plain(desk.kind, plain) for plain in parts]
    except (ValueError, TypeError, AttributeError, RecursionError):
        batch = Batch(batch.origin, refusals=["This link is damaged or cut short. Copy it again."])
    desk.add(batch)
    desk.choices.update({k: v for k, v in params.items() if k not in (_EXAMPLE, _FILE, _ADJUST)})


def has_link(desk: Desk) -> bool:
    return {item.origin for item in desk.items} in ({Origin.EXAMPLE}, {Origin.FOLDER})


def update_link(desk: Desk) -> None:
    params: dict[str, list[str]] = {}
    if has_link(desk):
        files = {file.name: items for file, items in desk.by_file().items()}
        params = {_EXAMPLE: ["1"]} if desk.holds_example else {_FILE: list(files)}
        adjusted = {
            name: [item.placing.as_plain() for item in items]
            for name, items in files.items()
            if len(items) < items[0].siblings
            or any(item.placing != Placing(item.part.member) for item in items)
        }
        if desk.holds_example:
            adjusted |= {name: [] for name in example_names(desk.kind) if name not in files}
        if adjusted:
            params[_ADJUST] = [json.dumps(adjusted, separators=(",", ":"))]
        params |= {name: [value] for name, value in desk.choices.items() if name not in params}
    if params != {name: st.query_params.get_all(name) for name in st.query_params}:
        st.query_params.from_dict(params)
