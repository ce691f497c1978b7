import numpy as np


def test_files_move_to_another_page_in_one_click(page):
    shown = page("features").drop({"model.npy": np.eye(3) + 0.5})
    assert "Now add" in shown.test.info[0].value
    shown.click("features.move.matrix")
    assert not shown.state.items
    assert shown.figures()["Recall@1"] == "1.0000"


def test_the_control_sets_the_systems_that_it_suits(page):
    scores = np.eye(3) + 0.5
    shown = (
        page("matrix").drop({"sim.npy": scores, "distmat.npy": -scores}).set("direction", "rows")
    )
    assert [shown.figures(row)["Recall@1"] for row in (1, 2)] == ["1.0000", "1.0000"]
    shown.set("values", "distances")
    assert [shown.figures(row)["Recall@1"] for row in (1, 2)] == ["0.0000", "1.0000"]
