"""An example's first screen tells its story without scrolling."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import click, settle
from tests.browser.walk.screen import read_summary

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("kind", ["matrix", "runs", "features"])
def test_the_sentence_the_table_and_the_plot_fit_and_a_failure_is_one_click_away(visit, kind):
    page = visit(f"{kind}?example=1")
    expect(page.locator(".headline")).to_contain_text("leads on")
    plot = page.locator(".js-plotly-plot .main-svg").first
    for width, height in ((1440, 900), (1280, 720)):
        page.set_viewport_size({"width": width, "height": height})
        for part in (page.locator(".headline"), page.get_by_role("table", name="summary"), plot):
            expect(part).to_be_in_viewport(ratio=0.99)
        assert page.get_by_test_id("stPlotlyChart").bounding_box()["height"] > 220
    click(page, "See where it fails")
    expect(page.locator(".gallery img").first).to_be_in_viewport()


def test_a_heading_sorts_the_table_and_a_pill_adds_a_measure(visit):
    page = visit("runs?example=1")
    expect(page.locator(".headline")).to_contain_text("cross-encoder leads on nDCG@10")
    expect(page.locator(".js-plotly-plot")).to_be_visible()  # the headings' script is in by then
    settle(page)
    page.get_by_role("table", name="summary").locator("button[value='Recall@5']").click()
    expect(page.locator(".headline")).to_contain_text("cross-encoder leads on Recall@5")
    settle(page)
    assert [system for system, _ in read_summary(page)] == ["cross-encoder", "minilm", "bm25"]
    click(page, "Measures")
    page.get_by_test_id("stPopoverBody").get_by_text("nDCG@5", exact=True).click()
    expect(page.locator("thead button[value='nDCG@5']")).to_be_visible()


def test_the_script_that_draws_plots_is_fetched_before_there_is_one(visit):
    page = visit("runs")
    page.wait_for_function(
        "performance.getEntriesByType('resource').some(one => one.name.includes('PlotlyChart'))"
    )
    expect(page.locator(".st-key-unseen-warm-up")).to_be_hidden()
    expect(page.get_by_test_id("stPlotlyChart")).to_have_count(0)
