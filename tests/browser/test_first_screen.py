"""An example's first screen tells its story without scrolling."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import click, drop, expect_figures, settle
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


def drop_a_large_gallery(page, watched):
    """Each query's 50 right answers are its own code. The first text with ``watched`` is kept."""
    codes = np.unpackbits(np.arange(2000, dtype=">u2")[:, None].view(np.uint8), axis=1) * 2.0 - 1
    classes = np.arange(100_000) % 2000
    arrays = {"query": codes, "query_labels": np.arange(2000)}
    arrays |= {"gallery": codes[classes].astype(np.int8), "gallery_labels": classes}
    watch = """watched => new MutationObserver(() => {
        const text = document.querySelector(".stMain").textContent;
        if (text.includes(watched)) window.seen ??= text;
    }).observe(document.body, {subtree: true, childList: true})"""
    page.evaluate(watch, watched)
    drop(page, {f"{name}.npy": samples.npy(values) for name, values in arrays.items()})
    expect_figures(page, {"mAP": "1.0000", "P@100": "0.5000"})


def test_of_a_large_gallery_the_measures_with_a_cut_come_first(visit):
    page = visit("features")
    drop_a_large_gallery(page, "Still to come")
    expect(page.get_by_text("Still to come")).to_have_count(0)
    early = page.evaluate("window.seen")
    assert "0.5000" in early
    assert "Still to come: mAP, the ranks and the curves." in early


def test_a_click_does_not_wait_for_a_long_analysis(visit):
    page = visit("features")
    drop_a_large_gallery(page, "dims=N keeps")
    page.get_by_role("tab", name="What if").click()
    page.get_by_role("progressbar").wait_for()
    page.get_by_role("tab", name="Export").click()
    expect(page.get_by_text("Reproduce it")).to_be_visible()
    settle(page)
    assert page.evaluate("window.seen") is None
    page.get_by_role("tab", name="What if").click()
    page.wait_for_function("window.seen")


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


def test_the_scripts_that_draw_plots_and_tables_are_fetched_before_there_is_one(visit):
    page = visit("runs")
    fetched = "name => performance.getEntriesByType('resource').some(r => r.name.includes(name))"
    for name in ("PlotlyChart", "DataFrame"):
        page.wait_for_function(fetched, arg=name)
    expect(page.locator(".st-key-unseen-warm-up")).to_be_hidden()
    expect(page.get_by_test_id("stPlotlyChart")).to_have_count(0)
