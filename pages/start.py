import streamlit as st

from metrics.examples import EXAMPLES
from metrics.inputs.kinds import guess_kind
from metrics.inputs.roles import ROLES
from pages.judging.named import show_named_sets
from pages.state import examples, site
from pages.state.batch import Batch, Origin
from pages.state.page_state import PageState
from pages.widgets.display import footer
from pages.widgets.messages import show_error
from pages.widgets.pasting import paste_box
from pages.widgets.saved import show_saved_evaluations
from pages.widgets.uploads import drop_zone

st.title("Rankscope", anchor=False)
st.markdown(
    "See how good a retrieval system is, whether it beats another, and where it fails. "
    "Every number says how it was made, so you can tell why another tool's differs."
)


def route(batch: Batch) -> None:
    if batch.inputs:
        kind = guess_kind([item.part for item in batch.inputs])
        PageState.of(kind).add(batch, afresh=True)
        site.send_to(kind)
    else:
        st.session_state["start.refusals"] = batch.refusals


dropping, pasting = st.columns(2, gap="large")
with dropping:
    label = "Drop your files, a folder or a workspace, and they open on the page that fits"
    drop_zone(label, "start", route)
with pasting:
    paste_box("", (), route)
if any(PageState.of(kind).items for kind in ROLES):
    st.caption("They replace what that page holds. To add to it, drop them on the page itself.")
for refusal in st.session_state.pop("start.refusals", []):
    show_error(refusal)

for column, kind in zip(st.columns(len(ROLES), border=True), ROLES, strict=True):
    entry = site.PAGES[kind]
    state = PageState.of(kind)
    column.image(site.picture(kind), width="stretch", alt=entry.pictured)
    column.subheader(f"{entry.icon} {entry.title}", anchor=False)
    column.markdown(entry.gives)
    column.caption(f"Example: {EXAMPLES[kind]}")
    column.space("stretch")
    label = "Try an example" if state.is_empty else "Open"
    if column.button(label, key=state.key("open"), type="primary", icon=":material/play_arrow:"):
        if state.is_empty:
            state.load_example()
        st.switch_page(site.page(kind))

with footer():
    in_use = PageState.of(examples.GRID_KIND).origins - {Origin.EXAMPLE}
    tip = "Remove your files from the Features page first." if in_use else None
    if st.button("Try a grid", help=tip, icon=":material/table_chart:", disabled=bool(in_use)):
        examples.load_grid()
        st.switch_page(site.page(examples.GRID_KIND))
    grid = examples.DESCRIPTIONS[examples.GRID]
    st.caption(f"A folder of experiments becomes a leaderboard. Example: {grid}")

show_saved_evaluations()
show_named_sets()
