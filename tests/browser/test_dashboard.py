"""Upload files in a real browser, and read the numbers off the screen."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import adjust, click, downloaded, drop, expect_figures, settle, type_in

pytestmark = pytest.mark.browser

QRELS = b"q1 0 a 1\nq1 0 b 3\nq2 0 a 0\n"
RUN = b"q1 Q0 a 1 2 s\nq1 Q0 b 2 1 s\nq9 Q0 a 1 1 s\n"


def test_matrix(visit):
    page = visit("matrix")
    drop(page, {"sim.npy": samples.SCORES})
    expect_figures(page, {"Recall@1": "0.5000", "Recall@4": "1.0000"})
    type_in(page, "K", "2")
    expect_figures(page, {"Recall@2": "0.7500"})

    page.get_by_role("link", name="Features").click()
    expect(page.get_by_role("button", name="Try an example")).to_be_visible()
    page.get_by_role("link", name="Similarity matrix").click()
    expect_figures(page, {"Recall@2": "0.7500"})

    page.get_by_role("tab", name="Queries").click()
    expect(page.get_by_text("4 of 4 queries")).to_be_visible()
    rows = list(csv.DictReader(downloaded(page, "Download CSV").decode().splitlines()))
    assert [int(row["Rank (0 = top)"]) for row in rows[:4]] == samples.RANKS
    assert "preset=image-text" in rows[0]["signature"]


def test_runs(visit):
    page = visit("runs")
    drop(page, {"bm25.run": RUN, "qrels.txt": QRELS})
    expect_figures(page, {"Queries": "1", "Skipped": "1", "Missing": "1", "nDCG@10": "0.7098"})

    drop(page, {"broken.run": b""})
    expect(page.get_by_role("alert")).to_have_text(re.compile("broken.run is empty"))
    expect_figures(page, {"nDCG@10": "0.7098"})

    click(page, "Switch to trec_eval")
    page.locator(".headline", has_text="0.7967").evaluate("line => line.scrollIntoView(false)")
    expect_figures(page, {"nDCG@10": "0.7967"})
    page.get_by_role("button", name="Another tool gives another number?").click()
    expect(page.get_by_role("textbox", name="I expected")).to_be_in_viewport()
    assert page.locator(".stMain").evaluate("main => main.scrollTop") == 0
    type_in(page, "I expected", "39.84")
    expect(page.get_by_text("Found it: 39.84 is nDCG@10")).to_be_visible()
    page.get_by_role("button", name="Apply it").click()
    expect_figures(page, {"nDCG@10": "0.3984"})


def test_features(visit):
    page = visit("features")
    gallery = [[1, -1], [1, 1], [-1, -1]]
    drop(
        page,
        {
            "db.npy": gallery,
            "db_labels.txt": b"cat\ndog\ncat\n",
            "q.npy": [[1, 1], [1, 1]],
            "q_labels.txt": b"cat\ncat\n",
        },
    )
    expect_figures(page, {"mAP": "0.5833"})
    plot = page.locator(".js-plotly-plot")
    plot.scroll_into_view_if_needed()  # it stands under the working
    settle(page)  # a redraw would drop the hover
    plot.locator(".point").last.hover(force=True)
    expect(plot.locator(".hoverlayer")).to_contain_text("0.6667")


def test_the_start_page_routes_files_and_a_file_is_corrected_in_place(visit):
    page = visit("")
    drop(page, {"sim.npy": samples.SCORES, "truth.txt": b"1\n2\n3\n4\n"})
    expect(page.get_by_role("alert")).to_contain_text("seem to count from 1")
    adjust(page, "truth.txt")
    page.get_by_test_id("stPopoverBody").get_by_text("Indices count from 1", exact=True).click()
    expect_figures(page, {"Recall@1": "0.5000"})


@pytest.mark.parametrize(
    "name", ["<b>x<b>", "![a](b)", "=1+1", "50%_a&b", "**`$x$`**", "%{y} www.example.com"]
)
def test_names_show_as_typed(visit, name):
    page = visit("runs")
    query = name.replace(" ", "")
    drop(
        page, {f"{name}.run": RUN + f"{query} Q0 a 1 1 s\n".encode(), "qrels.txt": QRELS, name: b""}
    )
    expect(page.get_by_role("rowheader")).to_have_text(name)
    expect(page.locator(".legendtext")).to_have_text(name)
    expect(page.get_by_role("alert")).to_contain_text(f"{name} is empty.")
    expect(page.get_by_text("would give")).to_contain_text(f"would give {name} an nDCG")
    expect(page.get_by_text("with no judgments")).to_contain_text(f"q9, {query}")
    expect(page.get_by_role("alert").locator("a, img, b, strong, .katex")).to_have_count(0)
