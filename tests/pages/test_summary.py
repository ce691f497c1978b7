import numpy as np
import pytest

from tests import samples


def headline(shown):
    return next(element.value for element in shown.test.html if 'class="headline' in element.value)


@pytest.mark.parametrize("kind", ["matrix", "runs", "features"])
def test_an_example_says_who_leads_in_few_figures(page, kind):
    shown = page(kind, example="1")
    assert " leads on " in headline(shown)
    assert 10 <= sum(cell[0].isdigit() and "." in cell for r in shown.table() for cell in r) <= 16
    assert not shown.test.warning
    assert not any("Unjudged" in element.value for element in shown.test.html)


def test_a_typed_k_keeps_the_table_short_and_a_links_k_shows_all(page):
    typed = page("features", example="1").set("ks", "20")
    assert typed.table()[0] == ["System", "mAP@20", "mAP", "P@20", "Recall@20"]
    assert typed.set("extras", ["Success@20"]).table()[0][2:] == ["Recall@20", "Success@20"]
    assert len(page("features", example="1", ks="20").table()[0]) == 6


def test_sorting_moves_the_rows_and_the_sentence(page):
    shown = page("runs", example="1", measure="Recall@5", sorted="1")
    assert [row[0] for row in shown.table()[1:]] == ["cross-encoder", "minilm", "bm25"]
    assert "cross-encoder leads on Recall@5" in headline(shown)


def test_the_sides_can_be_named(page):
    shown = page("matrix").drop({"sim.npy": samples.SCORES}).set("side.rows", "clip")
    assert shown.set("side.columns", "<b>").figures()["Direction"] == "clip → <b>"
    assert "image → text" in headline(page("matrix", example="1"))


def test_only_the_chosen_systems_are_drawn(page):
    shown = page("matrix").drop({f"{name}.npy": np.eye(4) / 2 for name in ("ab", "cd", "ef", "gh")})
    (plot,) = shown.set("direction", "rows").set("drawn", ["ef"]).plots()
    assert [trace["name"] for trace in plot["data"]] == ["ef"]


_RANDOM = np.random.default_rng(0)
_SHIFTED = _RANDOM.random((60, 90)) + np.eye(60, 90)


@pytest.mark.parametrize(
    ("files", "button"),
    [
        ({"d.npy": -_SHIFTED[:, :60]}, "Rank ` d.npy ` by distances"),
        ({"s.npy": _SHIFTED, "truth.json": [*range(1, 61)]}, "Indices count from 1"),
        ({"s.npy": _SHIFTED[:, :60], "truth.json": [*range(1, 61)]}, "Indices count from 1"),
        ({"s.npy": _SHIFTED.T, "truth.json": [*range(60)]}, "Transpose"),
    ],
)
def test_a_common_mistake_is_cured_by_one_button(page, files, button):
    files = {k: samples.as_json(v) if isinstance(v, list) else v for k, v in files.items()}
    shown = page("matrix").drop(files).click(button)
    assert shown.figures()["Recall@1"] == "1.0000"
    assert not shown.test.warning
