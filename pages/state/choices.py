"""Widgets whose values live in one plain mapping, which a link or a workspace can carry.

Only what the user has changed is stored, as text. A stored value that no longer applies, such as
a system that was removed, gives way to the default.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

_serials = count()


class Choices(dict[str, str]):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.bindings = Bindings(page)

    def bound(
        self, name: str, value: T, spell: Callable[[T], str] = str, titles: Iterable[str] = ()
    ) -> dict[str, Any]:
        """Return the arguments that store what the user picks.

        Make ``value`` the widget's default.
        """
        return self.bindings.bind(name, value, lambda new: self.update({name: spell(new)}), titles)

    def is_on(self, name: str, default: bool = False) -> bool:
        return self.get(name, str(int(default))) == "1"

    def toggle(self, name: str, label: str, default: bool = False, **options: Any) -> bool:
        value = self.is_on(name, default)
        st.toggle(label, value, **self.bound(name, value, lambda on: str(int(on))), **options)
        return value

    def text(self, name: str, label: str, default: str = "", **options: Any) -> str:
        value = self.get(name, default)
        st.text_input(label, value, **self.bound(name, value), **options)
        return value

    def number(
        self, name: str, label: str, default: int | None = None, most: int = 10**15, **options: Any
    ) -> int | None:
        """Ask for a whole number from 1. With no default, it may be left empty."""
        text = self.get(name, "")
        value = min(max(int(text), 1), most) if text.isdecimal() and len(text) < 20 else default
        bound = self.bound(name, value, lambda number: str(number or ""))
        if default is None:  # only a field that starts empty can be emptied
            st.number_input(label, 1, most, None, **sent(value, bound), **options)
        else:
            st.number_input(label, 1, most, value, **bound, **options)
        return value

    def one_of(self, name: str, values: Sequence[str], default: str | None = None) -> str:
        for value in (self.get(name), default):
            if value is not None and value in values:
                return value
        return values[0]

    def select(
        self,
        name: str,
        label: str,
        titles: Sequence[str] | Mapping[str, str],
        default: str | None = None,
        **options: Any,
    ) -> str:
        """``titles`` are the values, or what each is shown as."""
        values, shown = _shown(titles)
        if options.get("accept_new_options") and self.get(name, values[0]) not in values:
            values.append(self[name])
        value = self.one_of(name, values, default)
        options |= self.bound(name, value, titles=map(shown, values))
        st.selectbox(label, values, values.index(value), shown, **options)
        return value

    def segments(
        self,
        name: str,
        label: str,
        titles: Sequence[str] | Mapping[str, str],
        default: str | None = None,
        marks: Mapping[str, str] | None = None,
        **options: Any,
    ) -> str:
        """The titles are Markdown, so never a user's words.

        ``marks`` has for some values a choice that stays on once the value has been picked.
        """
        values, shown = _shown(titles)
        value = self.one_of(name, values, default)

        def store(picked: str) -> None:
            self[name] = picked
            if marks and picked in marks:
                self[marks[picked]] = "1"

        options = (
            {"size": "large"} | options | self.bindings.bind(name, value, store, map(shown, values))
        )
        st.segmented_control(
            label, values, default=value, format_func=shown, required=True, **options
        )
        return value

    def some_of(self, name: str, values: Sequence[str], default: Sequence[str]) -> list[str]:
        stored = dict.fromkeys(self.get(name, ",".join(default)).split(","))
        return [value for value in stored if value in values]

    def several(
        self, name: str, label: str, titles: Mapping[str, str], default: Sequence[str]
    ) -> list[str]:
        values, shown = _shown(titles)
        chosen = self.some_of(name, values, default)
        bound = self.bound(name, chosen, ",".join, map(shown, values))
        st.multiselect(label, values, chosen, shown, **bound)
        return chosen


def _shown(titles: Sequence[str] | Mapping[str, str]) -> tuple[list[str], Callable[[str], str]]:
    names = titles if isinstance(titles, Mapping) else {}
    return list(titles), lambda value: names.get(value, value)


@dataclass
class _Widget:
    key: str
    value: object
    titles: list[str]


class Bindings:
    """Keep each widget showing what the page holds, and tell the page only what the user picks.

    The browser starts a widget from its default whenever it mounts it: in a popover, or after a run
    that stopped short of it. It also sends back the last value of a widget that it has unmounted.
    So the page's value is always the widget's default, and a value that changes by other means gets
    a new widget. Nothing is written into a widget, so nothing overwrites the user's typing.
    """

    def __init__(self, page: str) -> None:
        self._page = page
        self._widgets: dict[str, _Widget] = {}

    def bind(
        self, name: str, value: T, store: Callable[[T], object], titles: Iterable[str] = ()
    ) -> dict[str, Any]:
        """Return the arguments of a widget with the default ``value`` and options ``titles``."""
        titles = list(titles)
        known = self._widgets.get(name)
        if known is None or (known.value, known.titles) != (value, titles):
            self._widgets[name] = _Widget(f"{self._page}.{name}#{next(_serials)}", value, titles)
        widget = self._widgets[name]

        def changed() -> None:
            if (picked := st.session_state[widget.key]) != widget.value:
                widget.value = picked
                store(picked)

        return {"key": widget.key, "on_change": changed}


def sent(value: object, bound: dict[str, Any]) -> dict[str, Any]:
    """Send the value with each run, for the few widgets whose default cannot follow it."""
    st.session_state[bound["key"]] = value
    return bound
