"""Name a set, delete it, and list the sets that have names."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics import InputError
from metrics.formatting import pluralize
from metrics.judging.listing import NamedSet, name_set, named_sets
from metrics.judging.sets import JudgingSet

from ..state.visitor import this_browser
from ..widgets.feedback import attempt, show_feedback
from ..widgets.messages import literal, show_error
from .current import discard, go_to

_LONGEST_NAME, _LONGEST_NOTES = 80, 200
_MENU = "judge.menu"


def show_named_sets() -> None:
    """List the sets that have a name, on any page. It shows nothing while no set has a name."""
    show_feedback()
    try:
        if sets := named_sets():
            st.subheader("Judging sets", anchor=False)
        for named_set in sets:
            _show_listed(named_set)
    except InputError as error:
        show_error(error)


def _show_listed(named_set: NamedSet) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.text(named_set.name)
            about = [
                named_set.date,
                f"{named_set.judged:,} of {named_set.pairs:,} judged",
                named_set.notes,
            ]
            st.caption(" · ".join(literal(words) for words in about if words))
        arguments = (lambda: go_to(JudgingSet.open(named_set.id)),)
        st.button("Open the set", f"judge.open.{named_set.id}", on_click=attempt, args=arguments)
        offer_naming(named_set.id, named_set.name, named_set.notes)
        offer_deleting(named_set.id, named_set.owner, named_set.judged)


def offer_naming(key: str, name: str, notes: str) -> None:
    # A new name gives new fields, which show a colleague's change. The menu stays, so that the
    # click that opens it is not lost.
    menu = f"naming.{key}"
    form = f"judge.naming.{key}.{hash((name, notes))}"
    fields = f"{form}.name", f"{form}.notes"

    def save() -> None:
        name_set(key, *(st.session_state[field] for field in fields))
        st.session_state[f"{_MENU}.{menu}"] = False

    label = "Rename" if name else "Name this set"
    with _menu(label, ":material/edit:", menu), st.form(form, border=False, width=340):
        st.text_input("Name of the set", name, _LONGEST_NAME, fields[0])
        st.text_input("Notes", notes, _LONGEST_NOTES, fields[1])
        st.caption(
            "Everyone on this server will see a set that has a name, and can open, grade or "
            "rename it. An empty name takes it off the list."
        )
        st.form_submit_button("Save the name", on_click=attempt, args=(save,), type="primary")


def offer_deleting(key: str, owner: str | None, judged: int) -> None:
    if owner not in (None, this_browser()):
        return
    with _menu("Delete", ":material/delete:", f"bin.{key}"):
        st.markdown(
            f"This deletes the set and its {pluralize(judged, 'grade')}, whoever gave them."
        )
        options = {"on_click": attempt, "args": (discard, key), "type": "primary"}
        st.button("Delete this set", f"judge.delete.{key}", **options)  # type: ignore[arg-type]


def _menu(label: str, icon: str, key: str) -> DeltaGenerator:
    # Only a popover that reruns the page tells the server whether it is open.
    return st.popover(label, type="tertiary", icon=icon, key=f"{_MENU}.{key}", on_change="rerun")


def is_asking() -> bool:
    """True while the page asks for a set's name, or whether to delete it."""
    return any(st.session_state[key] for key in st.session_state if str(key).startswith(_MENU))
