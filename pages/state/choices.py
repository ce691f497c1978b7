"""Widgets whose values live in one plain mapping, which a link or a workspace can carry.

Only what the user has changed is stored, as text. A stored value that no longer applies, such as
a system that was removed, gives way to the default.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")


class Choices(dict[str, str]):
    def __init__(self, page: str) -> None:
        super().__init__()
        self._page = page

    def bound(self, name: str, value: T, spell: Callable[[T], str] = str) -> dict[str, Any]:
        """The arguments that make a widget show ``value``, and store what the user picks."""
        key = f"{self._page}.{name}"
        # Setting an equal value would still overwrite what the user is typing.
        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value
        return {"key": key, "on_change": lambda: self.update({name: spell(st.session_state[key])})}

    def is_on(self, name: str, default: bool = False) -> bool:
        return self.get(name, str(int(default))) == "1"

    def toggle(self, name: str, label: str, default: bool = False, **options: Any) -> bool:
        bound = self.bound(name, self.is_on(name, default), lambda on: str(int(on)))
        return st.toggle(label, **bound, **options)

    def text(self, name: str, label: str, default: str = "", **options: Any) -> str:
        return str(st.text_input(label, **self.bound(name, self.get(name, default)), **options))

    def number(
        self, name: str, label: str, default: int | None = None, most: int = 10**15, **options: Any
    ) -> int | None:
        """A whole number from 1. With no default, it may be left empty."""
        text = self.get(name, "")
        value = min(max(int(text), 1), most) if text.isdecimal() and len(text) < 20 else default
        bound = self.bound(name, value, lambda number: str(number or ""))
        start: Any = None if default is None else "min"
        number: int | None = st.number_input(label, 1, most, start, **bound, **options)
        return number

    def one_of(self, name: str, values: Sequence[str], default: str | None = None) -> str:
        stored = self.get(name, default)
        return stored if stored in values else default if default in values else values[0]  # type: ignore[return-value]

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
        bound = self.bound(name, self.one_of(name, values, default))
        return str(st.selectbox(label, values, format_func=shown, **bound, **options))

    def segments(
        self,
        name: str,
        label: str,
        titles: Sequence[str] | Mapping[str, str],
        default: str | None = None,
        **options: Any,
    ) -> str:
        """The titles are Markdown, so never a user's words."""
        values, shown = _shown(titles)
        options |= self.bound(name, self.one_of(name, values, default))
        return str(
            st.segmented_control(
                label, values, format_func=shown, required=True, size="large", **options
            )
        )

    def some_of(self, name: str, values: Sequence[str], default: Sequence[str]) -> list[str]:
        stored = dict.fromkeys(self.get(name, ",".join(default)).split(","))
        return [value for value in stored if value in values]

    def several(
        self, name: str, label: str, titles: Mapping[str, str], default: Sequence[str]
    ) -> list[str]:
        values, shown = _shown(titles)
        bound = self.bound(name, self.some_of(name, values, default), ",".join)
        return st.multiselect(label, values, format_func=shown, **bound)


def _shown(titles: Sequence[str] | Mapping[str, str]) -> tuple[list[str], Callable[[str], str]]:
    names = titles if isinstance(titles, Mapping) else {}
    return list(titles), lambda value: names.get(value, value)
