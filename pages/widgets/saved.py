"""Saved evaluations, and results that were saved to a file."""

from collections.abc import Callable

import streamlit as st

from metrics import InputError
from metrics.engine.saved import SavedResults
from metrics.inputs.roles import ROLES
from metrics.storage import evaluations, joining, named

from ..state import site
from ..state.page_state import PageState
from ..state.visitor import this_browser
from .display import mount, show_table
from .feedback import attempt, show_feedback, tell
from .messages import literal, show_error, show_warning

_LONGEST_NAME, _LONGEST_NOTES = 80, 200
_MOST_UNFOLDED = 5
_REMOVES_OWN = (
    "This removes the name. The link and its files stay, until they have not been used for "
    f"{evaluations.DAYS_KEPT} days."
)
_REMOVES_ANOTHERS = "This takes it off the list. The browser that saved it will still have it."


def name_form(
    key: str, caption: str, save: Callable[[str, str], None], name: str = "", notes: str = ""
) -> None:
    fields = f"{key}.name", f"{key}.notes"

    def submit() -> None:
        attempt(save, *(st.session_state[field] for field in fields))

    with st.form(key, border=False, width=340):
        st.text_input("Name of the evaluation", name, _LONGEST_NAME, fields[0])
        st.text_input("Notes", notes, _LONGEST_NOTES, fields[1])
        st.caption(caption)
        st.form_submit_button(
            "Save the name" if name else "Save it", on_click=submit, type="primary"
        )


def show_saved_evaluations() -> None:
    """List them on the Start page. It shows nothing while none is saved."""
    mount("address", key="start.history")
    saved: list[named.NamedEvaluation] = []
    attempt(lambda: saved.extend(named.saved_evaluations(this_browser(), tidied=True)))
    if saved:
        st.subheader("Saved evaluations", anchor=False)
    show_feedback()
    for entry in saved[:_MOST_UNFOLDED]:
        _show_listed(entry)
    if older := saved[_MOST_UNFOLDED:]:
        fold = st.expander("Older ones", key="saved.older", on_change="rerun")
        if fold.open:
            with fold:
                for entry in older:
                    _show_listed(entry)


def _show_listed(entry: named.NamedEvaluation) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.text(entry.name)
            about = [literal(words) for words in (entry.headline, entry.notes) if words]
            st.caption(" · ".join([entry.date, *about]))
            if entry.is_damaged:
                show_warning(f"This entry is damaged: it is the row {entry.id} of the table saved.")
            if not entry.is_listed:
                st.caption("Someone took this off the list, so only you see it.")
        if not entry.is_listed:
            arguments = named.list_again, entry
            st.button("List it again", f"saved.list.{entry.id}", None, attempt, arguments)
        if entry.kind in ROLES:
            st.button(
                "Open the evaluation", f"saved.open.{entry.id}", None, attempt, (_open, entry)
            )
        # A new name gives new widgets, which closes the popover and shows a colleague's change.
        key = f"saved.naming.{entry.id}.{hash((entry.name, entry.notes))}"
        with st.popover("Rename", type="tertiary", icon=":material/edit:", key=f"{key}.popover"):
            caption = "Everyone on this server will see the new name."
            name_form(key, caption, lambda *new: named.rename(entry, *new), entry.name, entry.notes)
        bin_key = f"saved.bin.{entry.id}"
        with st.popover("Delete", type="tertiary", icon=":material/delete:", key=bin_key):
            st.markdown(_REMOVES_OWN if entry.is_own else _REMOVES_ANOTHERS, width=340)
            key = f"saved.delete.{entry.id}"
            st.button("Delete this entry", key, None, attempt, (_delete, entry), type="primary")


def _open(entry: named.NamedEvaluation) -> None:
    PageState.of(entry.kind).open_stored(entry.evaluation, named.open_saved(entry))
    site.send_to(entry.kind)


def _delete(entry: named.NamedEvaluation) -> None:
    named.delete_saved(entry, this_browser())
    tell("The entry is off the list. Its link still works.")


def offer_saved_systems(state: PageState) -> None:
    """Offer them only where an evaluation of this kind has been saved."""
    entries: list[named.NamedEvaluation] = []
    attempt(lambda: entries.extend(named.saved_evaluations(this_browser())))
    saved = {e.id: e for e in entries if e.kind == state.kind and not e.is_damaged}
    if not saved:
        return
    # A new key closes the popover once the system is added.
    key = state.key("join", len(state.items))
    icon = ":material/history:"
    menu = st.popover("Add a saved system", type="tertiary", icon=icon, key=key, on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=340):
        titles = named.titles_of([*saved.values()])
        entry = saved[st.selectbox("From", list(saved), 0, titles.__getitem__, f"{key}.from")]
        system = st.selectbox("Saved system", entry.systems, key=f"{key}.{entry.id}")

        def add() -> None:
            joined = joining.with_saved_system(state.inputs, entry, system)
            state.join(joined)
            state.choices["baseline"] = joined[-1].system

        st.button("Add this system", on_click=attempt, args=(add,), type="primary")


def show_saved(state: PageState) -> None:
    for part in state.inputs.extras.saved:
        try:
            saved = SavedResults.of(part)
        except InputError as error:
            show_error(error)
            continue
        st.subheader(literal(f"The results saved in {saved.name}"), anchor=False)
        show_table(saved.means(), "The saved means")
        with st.expander("Each query's values"):
            show_table(saved.per_query(), "The saved values of each query")
        st.caption(literal(saved.signature))
