import streamlit as st

from metrics.assembly.roles import ROLES, guess_kind
from pages.common import site
from pages.common.desk import Batch, Desk
from pages.common.text import show_error
from pages.common.uploads import drop_zone

st.title("Rankscope", anchor=False)
st.markdown(
    "See how good a retrieval system is, from its similarity matrix, its run or its features. "
    "Every number says how it was made, so you can tell why another tool's differs."
)


def keep(batch: Batch) -> None:
    st.session_state["start.batch"] = batch


drop_zone("Drop your files, all at once, and they open on the page that fits", "start", keep)
if batch := st.session_state.pop("start.batch", None):
    if batch.parts:
        kind = guess_kind([part for parts in batch.parts.values() for part in parts])
        Desk.of(kind).add(batch)
        st.switch_page(site.page(kind))
    for refusal in batch.refusals:
        show_error(refusal)

for column, kind in zip(st.columns(len(ROLES), border=True), ROLES, strict=True):
    entry, desk = site.PAGES[kind], Desk.of(kind)
    column.subheader(f"{entry.icon} {entry.title}", anchor=False)
    column.markdown(entry.gives)
    if column.button("Open" if desk.items else "Try an example", key=desk.key("open")):
        if not desk.items:
            desk.load_example()
        st.switch_page(site.page(kind))
