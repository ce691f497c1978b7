"""The factors that the paths give, and the controls that rename or correct them."""

from functools import partial

import streamlit as st

from metrics.analysis.layout import values_of
from metrics.formatting import preview_list
from metrics.inputs.factors import names_in_pattern, with_factor_renamed
from metrics.inputs.naming import names_in, spelled
from metrics.results import Results

from ..state.choices import Choices
from .display import small_print

_TIP = (
    "Write the end of a file's path, with each factor's name in braces, as in "
    "`{dataset}/{method}/{bits}bit_seed{seed}.mat`. A `*` stands for text that does not matter. "
    "Empty it to have one proposed."
)


def choose_factors(choose: Choices, board: Results) -> None:
    """Show the factors, open until the user says that they are right or while they are refused."""
    typed = choose.get("pattern", "")
    is_open = typed != board.settings.pattern or (board.is_grid and not choose.is_on("factors_ok"))
    names = names_in_pattern(board.pattern)
    with st.expander("Factors", is_open, icon=":material/account_tree:"):
        for at, name in enumerate(names, 1):
            bound = choose.bindings.bind(
                f"factor.{at}", name, partial(_rename, choose, board, name)
            )
            with st.container(gap="xxsmall"):
                st.text_input(f"Name of factor {at}", name, label_visibility="collapsed", **bound)
                small_print(preview_list(map(str, values_of(board.main_rows, name)), 3))
        pattern = typed or board.pattern
        bound = choose.bindings.bind("pattern", pattern, partial(_set_pattern, choose))
        st.text_input("Pattern", pattern, placeholder="{method}_{size}", help=_TIP, **bound)
        if is_open:
            done = ({"factors_ok": "1"},)
            st.button("These are right", on_click=choose.update, args=done, size="small")


def _set_pattern(choose: Choices, pattern: str) -> None:
    """Other factors call for another layout."""
    for name in ("pattern", "rows", "columns"):
        choose.pop(name, None)
    if pattern.strip():
        choose["pattern"] = pattern.strip()


def _rename(choose: Choices, board: Results, old: str, typed: str) -> None:
    new = typed.strip() or old
    choose["pattern"] = with_factor_renamed(board.pattern, old, new)
    for side in {"rows", "columns"} & set(choose):
        names = names_in(choose, side, [*board.factor_names, "measure"])
        choose[side] = spelled(new if name == old else name for name in names)
    if f"only.{old}" in choose:
        choose[f"only.{new}"] = choose.pop(f"only.{old}")
