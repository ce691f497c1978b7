"""From the loaded runs to a pool: to judge here, or to take elsewhere."""

import streamlit as st

from metrics import InputError
from metrics.analysis.pooling import USUAL_DEPTH, PooledRuns, pooled, pooled_runs_for
from metrics.formatting import pluralize, preview_list
from metrics.inputs.choices import settings_of
from metrics.judging.forms import form_of, texts_of
from metrics.judging.graded_files import checked_grades
from metrics.judging.scale import scale_to
from metrics.judging.sets import JudgingSet

from ..state import site
from ..state.batch import Batch
from ..state.link import follow_link, update_link
from ..state.page_state import PageState
from ..state.visitor import this_browser
from ..widgets.display import controls, footer
from ..widgets.messages import literal, show_errors
from ..widgets.uploads import drop_zone
from .current import earlier_sets, enter
from .files import ask_for_grades, offer_form
from .offers import add_as_grades


def show_pool_form() -> None:
    state = PageState.of("runs")
    st.markdown(site.PAGES["judge"].gives)
    for key, judging in earlier_sets().items():
        size = pluralize(len(judging.pool), "pair")
        systems = preview_list(judging.pooled_runs.systems)
        label = f"Back to the set of {size} from {literal(systems)}"
        st.button(label, key, on_click=enter, args=(judging,), type="tertiary")
    follow_link(state)
    state.refresh()
    update_link(state)
    show_errors(state.refusals)

    def add(batch: Batch) -> None:
        state.add(batch)
        site.send_to("runs")

    if state.lacking:
        drop_zone("Drop the qrels, the runs and their texts", "judge", add)
        if not state.items:
            icon = ":material/play_arrow:"
            st.button("Try an example", on_click=state.load_example, type="primary", icon=icon)
        return
    if state.holds_example:
        label = "This is the example. To judge your own runs, load them on the Runs page."
        st.page_link(site.page("runs"), label=label, icon=site.PAGES["runs"].icon)
    pooled_runs = _show_pool(state)
    if not state.inputs.extras.captions.columns:
        drop_zone("No texts are loaded, so you would see only ids. Drop them here", "judge", add)

    def take(batch: Batch) -> None:
        for item in batch.inputs:
            checked_grades(item.part, pooled_runs)
        add_as_grades(state, batch)
        site.send_to("runs")

    ask_for_grades("Graded elsewhere? Drop the file here, and it adds to the qrels", take)


def _show_pool(state: PageState) -> PooledRuns:
    systems, errors = state.sources()
    if errors:
        raise InputError(errors[0])
    choose, captions = state.choices, state.inputs.extras.captions
    settings = settings_of(choose, systems)
    with controls():
        tip = "How far down each run."
        depth = choose.number("pool.depth", "Depth", USUAL_DEPTH, width=130, help=tip)
        tip = "Keeps those that matter most. Raise Depth to pick them from more."
        budget = choose.number("pool.budget", "Most pairs", placeholder="all", width=130, help=tip)
        everything = choose.toggle("pool.all", "Also queries with no judgments")
    with st.spinner("Pooling"):
        pooled_runs = pooled_runs_for(
            systems, depth, budget, settings.preset, dict(settings.changes)
        )
        pool = pooled(pooled_runs, budget, everything)
    where = literal(f"the top {pooled_runs.depth} of {preview_list(systems)}")
    if pool.empty:
        st.success(f"Everything in {where} is judged.")
        return pooled_runs
    st.markdown(
        f"**{pluralize(len(pool), 'unjudged pair')}** from {where}. Those that could move the "
        "comparison most come first."
    )
    with footer():
        if st.button("Start judging", type="primary", icon=site.PAGES["judge"].icon):
            with st.spinner("Storing the set"):
                enter(JudgingSet.create(pool, pooled_runs, captions, this_browser()))
            st.rerun()
        scale = scale_to(pooled_runs.top_grade)
        offer_form(
            "Download the pool", lambda: form_of(pool, texts_of(pool, captions), scale), scale
        )
        st.caption(
            "Starting stores the pool, its texts, the qrels and the runs' tops on this server."
        )
    return pooled_runs
