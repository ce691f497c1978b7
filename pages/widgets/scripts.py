"""The few controls that Streamlit lacks. Each is a script of that name in this folder."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text("utf-8")


def mount(name: str, **arguments: Any) -> None:
    # Declared on each use, since a declaration lasts only as long as the runtime that took it.
    st.components.v2.component(name, js=_source(name), isolate_styles=False)(**arguments)
