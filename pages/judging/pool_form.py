"""From the loaded runs to a pool: to judge here, or to take elsewhere."""

import streamlit as st

from metrics import InputError
from metrics.formatting import a_few, counted
from metrics.judging import (
    DEPTH_FOR_A_BUDGET,
    USUAL_DEPTH,
    JudgingSet,
    pooled,
    pooled_runs_for,
    with_texts,
)
from metrics.report import export

from ..state import site
from ..state.batch import Batch
from ..state.page_state import PageState
from ..widgets.display import controls, download, footer
from ..widgets.text import literal
from ..widgets.uploads import drop_zone
from .current import PARAMETER, earlier_sets, enter


def show_pool_form() -> None:
    state = PageState.of("runs")
    st.markdown(site.PAGES["judge"].gives)
    for key, size in earlier_sets().items():
        label, address = f"Back to the set of {counted(size, 'pair')}", {PARAMETER: key}
        st.button(label, key, on_click=st.query_params.update, args=(address,), type="tertiary")
    state.refresh()

    def add(batch: Batch) -> None:
        state.add(batch)
        site.send_to("runs")

    if state.inputs.lacking:
        drop_zone("Drop the qrels, the runs and their texts", "judge", add)
        if not state.items:
            icon = ":material/play_arrow:"
            st.button("Try an example", on_click=state.load_example, type="primary", icon=icon)
        return
    _show_pool(state)
    drop_zone("Graded elsewhere? Drop the file here, and it adds to the qrels", "judge", add)


def _show_pool(state: PageState) -> None:
    systems, errors = state.sources()
    if errors:
        raise InputError(errors[0])
    choose, settings, captions = state.choices, state.settings, state.inputs.extras.captions
    with controls():
        usual = DEPTH_FOR_A_BUDGET if choose.get("pool.budget") else USUAL_DEPTH
        depth = choose.number(
            "pool.depth", "Depth", usual, width=130, help="How far down each run."
        )
        budget = choose.number("pool.budget", "Most pairs", placeholder="all", width=130)
        everything = choose.toggle("pool.all", "Also queries with no judgments")
    with st.spinner("Pooling"):
        pooled_runs = pooled_runs_for(
            systems, depth, budget, settings.preset, dict(settings.changes)
        )
        pool = pooled(pooled_runs, budget, everything)
    where = literal(f"the top {pooled_runs.depth} of {a_few(systems)}")
    if pool.empty:
        st.success(f"Everything in {where} is judged.")
        return
    st.markdown(
        f"**{counted(len(pool), 'unjudged pair')}** from {where}. Those that could move the "
        "comparison most come first."
    )
    if not captions.columns:
        st.info("No texts are loaded, so you would see only ids. Add them below.")
    with footer():
        if st.button("Start judging", type="primary", icon=site.PAGES["judge"].icon):
            with st.spinner("Storing the set"):
                enter(JudgingSet.create(pool, pooled_runs, captions))
            st.rerun()
        download(
            "Download the pool",
            "rankscope-pool.csv",
            lambda: export.to_bare_csv(with_texts(pool, captions)),
        )
        st.caption(
            "Starting stores the pool, its texts, the qrels and the runs' tops on this server."
        )
