"""Keep each widget showing what the page holds, and tell the page only what the user picks.

The browser starts a widget from its default whenever it mounts it: in a popover, or after a run
that stopped short of it. It also keeps, and sends back, the last value of a widget that it has
unmounted. So the page's value is always the widget's default, and a value that changes by other
means gets a new widget. Nothing is written into a widget, so nothing overwrites the user's typing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

_serials = count()


@dataclass
class _Widget:
    key: str
    value: object
    titles: list[str]


class Bindings:
    def __init__(self, page: str) -> None:
        self._page = page
        self._widgets: dict[str, _Widget] = {}

    def bind(
        self, name: str, value: T, store: Callable[[T], object], titles: Iterable[str] = ()
    ) -> dict[str, Any]:
        """The arguments for a widget whose default is ``value``, and whose options ``titles``."""
        titles, known = list(titles), self._widgets.get(name)
        if known is None or (known.value, known.titles) != (value, titles):
            self._widgets[name] = _Widget(f"{self._page}.{name}#{next(_serials)}", value, titles)
        widget = self._widgets[name]

        def changed() -> None:
            if (picked := st.session_state[widget.key]) != widget.value:
                widget.value = picked
                store(picked)

        return {"key": widget.key, "on_change": changed}


def sent(value: object, bound: dict[str, Any]) -> dict[str, Any]:
    """For the few widgets whose default cannot follow the value: each run sends it instead."""
    st.session_state[bound["key"]] = value
    return bound
