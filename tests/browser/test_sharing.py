import pytest
from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import downloaded, drop, expect_figures, type_in
from tests.browser.driver import DASHBOARD, serving

pytestmark = pytest.mark.browser


def test_a_deep_link_on_a_cold_server_and_a_reload(
    visit, save, tmp_path, monkeypatch, pytestconfig
):
    save("a b/sim.npy", samples.SCORES)
    monkeypatch.setenv("RANKSCOPE_DATA", str(tmp_path))
    with serving(DASHBOARD, pytestconfig.rootpath) as address:
        page = visit(f"{address}/matrix?file=a+b/sim.npy&ks=2")
        expect_figures(page, {"Recall@2": "0.7500"})
        type_in(page, "K", "4")
        expect_figures(page, {"Recall@4": "1.0000"})
        page.reload()
        expect_figures(page, {"Recall@4": "1.0000"})


def test_the_report_opens_offline_and_the_workspace_restores_the_view(visit, browser, tmp_path):
    page = visit("matrix")
    drop(page, {"<b>x.npy": samples.SCORES, "%{y}<img src=x>.npy": samples.SCORES.T})
    type_in(page, "K", "2")
    expect_figures(page, {"Recall@2": "0.7500"})
    page.get_by_role("tab", name="Export").click()
    (tmp_path / "report.html").write_bytes(downloaded(page, "Report"))
    workspace = downloaded(page, "Workspace")

    report, problems = browser.new_page(offline=True), []
    report.on("pageerror", lambda error: problems.append(error))
    report.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))
    report.goto((tmp_path / "report.html").as_uri())
    expect_figures(report, {"Recall@2": "0.7500"})
    expect(report.get_by_role("table", name="comparison").first).to_contain_text("against <b>x")
    plot = report.locator(".js-plotly-plot").last
    plot.locator(".point").first.hover(force=True)
    expect(plot.locator(".hoverlayer")).to_contain_text("%{y}<img src=x>")
    assert not problems
    report.close()

    again = visit("")
    drop(again, {"workspace.zip": workspace})
    expect_figures(again, {"Recall@2": "0.7500"})


@pytest.mark.parametrize(("form", "start"), [("svg", b"<svg"), ("png", b"\x89PNG")])
def test_a_figure_is_saved(visit, form, start):
    page = visit(f"features?example=1&picture={form}")
    page.locator(".js-plotly-plot").hover()
    assert downloaded(page, "Download plot").startswith(start)
