"""A control shows what the page holds whenever it appears, and nothing changes it but the user."""

import re

import pytest
from playwright.sync_api import expect

from metrics.inputs.given import inputs_in
from metrics.inputs.spec import EvaluationSpec
from metrics.inputs.workspace import write_workspace
from metrics.io.files import File
from tests import samples
from tests.browser.actions import (
    adjust,
    click,
    close_dialog,
    close_popover,
    drop,
    expect_figures,
    pick,
    remove,
    settle,
    type_in,
)
from tests.browser.test_comparing import FILES as TWO_RUNS
from tests.browser.test_dashboard import QRELS, RUN

pytestmark = pytest.mark.browser

CODES = {
    "db.npy": [[1, -1], [1, 1], [-1, -1]],
    "db_labels.txt": b"cat\ndog\ncat\n",
    "q.npy": [[1, 1], [1, 1]],
    "q_labels.txt": b"cat\ncat\n",
}


def test_a_look_into_more_changes_nothing(visit):
    page = visit("runs")
    drop(page, {"bm25.run": RUN, "qrels.txt": QRELS})
    click(page, "Switch to trec_eval")
    click(page, "Curves", "tab")
    click(page, "More")
    expect(page.get_by_role("combobox", name="Gain of a grade")).to_have_value("linear")
    expect(page.get_by_role("combobox", name="Order of ties")).to_have_value("by id")
    close_popover(page)
    click(page, "Queries", "tab")
    click(page, "Summary", "tab")
    expect_figures(page, {"nDCG@10": "0.7967"})


def test_new_files_start_from_their_own_defaults(visit):
    page = visit("features?example=1&ks=2&distance=dot")
    click(page, "Remove all")
    drop(page, CODES)
    expect_figures(page, {"mAP": "0.5833"})
    expect(page.get_by_role("textbox", name="K, the R")).to_have_value("3")
    expect(page.get_by_role("combobox", name="Distance")).to_have_value("Hamming")
    expect(page.get_by_role("combobox", name="Preset")).to_have_value("hashing")


def test_choices_outlast_the_swap_of_one_file(visit):
    page = visit("runs")
    drop(page, {"bm25.run": RUN, "qrels.txt": QRELS})
    type_in(page, "K", "2")
    pick(page, "Preset", "trec_eval")
    remove(page, "bm25.run")
    expect(page.get_by_text("Now add a run")).to_be_visible()
    drop(page, {"other.run": RUN})
    click(page, "Curves", "tab")
    click(page, "Summary", "tab")
    expect(page.get_by_role("textbox", name="K", exact=True)).to_have_value("2")
    expect_figures(page, {"nDCG@2": "0.7967"})


def test_a_closed_popover_does_not_undo_a_workspace(visit):
    page = visit("matrix")
    drop(page, {"sim.npy": samples.SCORES})
    click(page, "More")
    page.get_by_text("Show percentages").click()
    close_popover(page)
    expect_figures(page, {"Recall@1": "50.00"})
    files = inputs_in(File("saved.npy", samples.npy(samples.SCORES)))
    drop(
        page,
        {
            "w.zip": write_workspace(
                EvaluationSpec.of("matrix", files, {"ks": "2", "tab": "Export"})
            )
        },
    )
    expect_figures(page, {"Recall@2": "0.7500"})
    click(page, "Curves", "tab")
    click(page, "Summary", "tab")
    expect_figures(page, {"Recall@2": "0.7500"})


def test_a_run_does_not_overwrite_typing(visit):
    page = visit("matrix")
    drop(page, {"sim.npy": samples.SCORES})
    field = page.get_by_role("textbox", name="K", exact=True)
    field.fill("2")
    page.get_by_role("tab", name="Curves").evaluate(
        "tab => { const focus = tab.focus; tab.focus = () => {}; tab.click(); tab.focus = focus; }"
    )
    expect(page.get_by_role("combobox", name="Curves")).to_be_visible()
    settle(page)
    expect(field).to_be_focused()
    page.keyboard.type("3")
    expect(field).to_have_value("23")


def test_the_baseline_follows_its_new_name(visit):
    page = visit("runs")
    drop(page, TWO_RUNS)
    click(page, "Compare", "tab")
    pick(page, "Baseline", "new")
    adjust(page, "new.json")
    type_in(page, "System name", "mine")
    table = page.get_by_role("table", name="comparison")
    expect(table).to_contain_text("mine")
    expect(table).to_contain_text("against mine")


def test_each_click_opens_its_own_query_once(visit):
    page = visit("runs")
    drop(page, TWO_RUNS)
    dialog = page.get_by_role("dialog")

    def opens(target, query, **where):
        target.click(force=True, **where)
        expect(dialog.locator(".query")).to_contain_text(query, timeout=10_000)
        close_dialog(page)

    click(page, "Compare", "tab")
    bars = page.locator(".barlayer .point")
    for bar, query in ((bars.last, "q1"), (bars.last, "q1"), (bars.first, "q3")):
        opens(bar, query)
    opens(page.get_by_role("button", name="Greatest gain"), "q1")
    click(page, "Queries", "tab")
    for y, query in ((85, "q2"), (85, "q2"), (50, "q1")):
        opens(page.locator(".stDataFrame"), query, position={"x": 32, "y": y})


def test_next_follows_the_order_that_the_query_was_opened_from(visit):
    page = visit("runs")
    drop(page, TWO_RUNS)
    shown = page.get_by_role("dialog").locator(".query")

    def goes_through(*queries):
        for at, query in enumerate(queries):
            if at:
                click(page, "Next")
            expect(shown).to_contain_text(query)
            settle(page)
        close_dialog(page)

    click(page, "Compare", "tab")
    click(page, "Greatest gain")
    goes_through("q1", "q2", "q3")
    click(page, "Queries", "tab")
    for falls in "01":
        settle(page)
        page.locator(".stDataFrame").click(position={"x": 76, "y": 15})
        page.wait_for_url(re.compile(f"queries.falls={falls}"))
    settle(page)
    page.locator(".stDataFrame").click(position={"x": 32, "y": 50})
    goes_through("q3", "q2", "q1")


def test_no_menu_sorts_the_queries_behind_the_servers_back(visit):
    page = visit("runs?example=1&tab=Queries")
    settle(page)
    menu_button = {"position": {"x": 106, "y": 15}}
    page.locator(".stDataFrame").hover(**menu_button)
    page.wait_for_timeout(500)  # the canvas draws the button
    page.locator(".stDataFrame").click(**menu_button)
    menu = page.get_by_test_id("stDataFrameColumnMenu")
    expect(menu.get_by_text("Hide column")).to_be_visible()
    expect(menu.get_by_text("Sort ascending")).to_be_hidden()
    expect(menu.get_by_text("Sort descending")).to_be_hidden()
